package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slipway-aks/slipway/internal/sandbox"
)

func newSandboxEnvCommand() *cobra.Command {
	var data, format string
	cmd := &cobra.Command{
		Use:   "env",
		Short: "Print the variables that point a shell at a running sandbox",
		Example: `  eval "$(slipway sandbox env)"
  slipway sandbox env --format powershell | Invoke-Expression
  slipway sandbox env --format dotenv >> "$GITHUB_ENV"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			session, _, err := findSandbox(cmd, data)
			if errors.Is(err, sandbox.ErrNotRunning) {
				return fmt.Errorf("%w for %s: start one with `slipway sandbox serve`", err, data)
			} else if err != nil {
				return err
			}
			return printEnv(cmd.OutOrStdout(), format, session.Env(os.Environ()))
		},
	}
	registerSandboxData(cmd, &data)
	cmd.Flags().StringVar(&format, "format", "sh", "sh, fish, powershell, dotenv or json")
	return cmd
}

// findSandbox connects to the sandbox that --data names, else to the one that
// this shell points at, else to this folder's.
func findSandbox(cmd *cobra.Command, data string) (sandbox.Session, *sandbox.Client, error) {
	if current := os.Getenv(sandbox.SessionVariable); current != "" && !cmd.Flags().Changed("data") {
		if session, client, err := connectSandbox(current); err == nil {
			return session, client, nil
		}
	}
	file, err := sandbox.SessionFile(data)
	if err != nil {
		return sandbox.Session{}, nil, err
	}
	return connectSandbox(file)
}

func connectSandbox(sessionFile string) (sandbox.Session, *sandbox.Client, error) {
	session, err := sandbox.ReadSession(sessionFile)
	if err != nil {
		return session, nil, err
	}
	client, err := session.Connect()
	return session, client, err
}

func printEnv(w io.Writer, format string, env []string) error {
	variables := map[string]string{}
	var lines strings.Builder
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		switch format {
		case "sh":
			fmt.Fprintf(&lines, "export %s=%s\n", name, quoteForSh(value))
		case "fish":
			fmt.Fprintf(&lines, "set -gx %s '%s';\n", name, strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(value))
		case "powershell":
			fmt.Fprintf(&lines, "$env:%s = '%s'\n", name, strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(value))
		case "dotenv":
			fmt.Fprintln(&lines, variable)
		case "json":
			variables[name] = value
		default:
			return fmt.Errorf("--format must be sh, fish, powershell, dotenv or json, not %q", format)
		}
	}
	if format == "json" {
		return json.NewEncoder(w).Encode(variables)
	}
	_, err := io.WriteString(w, lines.String())
	return err
}

func quoteForSh(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
