package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/spf13/cobra"

	"github.com/slipway-aks/slipway/internal/provider"
)

// ServeProvider serves the plugin protocol until Terraform is done, and returns an exit code.
func ServeProvider(stderr io.Writer) int {
	go provider.Preload() // during the plugin handshake
	date, err := new(dateFlag).orToday()
	if err == nil {
		server := provider.New(provider.Options{Version: Version, Date: date, Getenv: os.Getenv})
		err = tf5server.Serve(provider.Address, func() tfprotov5.ProviderServer { return server })
	}
	if err != nil {
		fmt.Fprintln(stderr, "slipway:", err)
		return exitUsage
	}
	return 0
}

func newProviderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "provider",
		Short: "Manage the drop-in provider for Terraform and OpenTofu",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	command.AddCommand(newProviderInstallCommand())
	return command
}

func newProviderInstallCommand() *cobra.Command {
	var dir string
	var force bool
	command := &cobra.Command{
		Use:   "install",
		Short: "Make the provider available to init",
		Long: `Copy this program to where Terraform and OpenTofu look for providers, as
` + provider.Address + `. Earlier versions stay, since projects may be locked to them.`,
		Example: `  slipway provider install
  slipway provider install --dir plugins && tofu init -plugin-dir=plugins`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return installProvider(cmd.OutOrStdout(), cmd.ErrOrStderr(), dir, force)
		},
	}
	command.Flags().StringVar(&dir, "dir", "", "lay out a mirror in `DIR`, in place of your own plugin folder")
	command.Flags().BoolVar(&force, "force", false, "replace another build of the same version")
	_ = command.MarkFlagDirname("dir") // the flag exists
	return command
}

func installProvider(stdout, stderr io.Writer, dir string, force bool) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	mirror := dir
	if dir == "" {
		mirror, err = provider.UserMirror()
		if err != nil {
			return fmt.Errorf("%w: name a folder with --dir", err)
		}
	}
	path, err := provider.Install(program, mirror, Version, force)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, `Installed %s

Add this to required_providers, and "provider = slipway" to each cluster and pool:

  slipway = { source = %q }
`, path, provider.Address)
	if dir != "" {
		fmt.Fprintf(stdout, "\nThen run init with -plugin-dir=%s\n", dir)
	} else if config := provider.ConfigThatHides(mirror); config != "" {
		fmt.Fprintf(stderr, `
%s has a provider_installation block, so init will not look in that folder by itself. Add to the block:

  filesystem_mirror {
    path    = %q
    include = [%q]
  }

and list the same address under exclude in its direct block, if it has one.
`, config, mirror, provider.Address)
	}
	return nil
}
