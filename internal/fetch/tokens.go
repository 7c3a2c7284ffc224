package fetch

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/slipway-aks/slipway/internal/hcltext"
	"github.com/slipway-aks/slipway/internal/textfile"
)

// tokens holds the user's token for each registry.
type tokens map[svchost.Hostname]string

// readTokens looks where Terraform and OpenTofu do. It returns what it found even if a file cannot be read.
func readTokens(environ []string) (tokens, error) {
	found, variables := tokens{}, map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	var unreadable error
	for _, path := range configFiles(variables) {
		if err := found.addFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			unreadable = err
		}
	}
	for name, token := range variables {
		if host, ok := strings.CutPrefix(name, "TF_TOKEN_"); ok {
			found.add(svchost.ForDisplay(strings.NewReplacer("__", "-", "_", ".").Replace(host)), token)
		}
	}
	return found, unreadable
}

// configFiles returns the files that may hold tokens. A later one wins.
func configFiles(variables map[string]string) []string {
	if file := variables["TF_CLI_CONFIG_FILE"]; file != "" {
		return []string{file}
	}
	home := variables["HOME"]
	files := []string{
		".config/opentofu/credentials.tfrc.json", ".config/opentofu/tofurc", ".tofurc",
		".terraformrc", ".terraform.d/credentials.tfrc.json",
	}
	if runtime.GOOS == "windows" {
		home, files = variables["APPDATA"], []string{"tofu.rc", "terraform.rc", "terraform.d/credentials.tfrc.json"}
	}
	if home == "" {
		return nil
	}
	for i, file := range files {
		files[i] = filepath.Join(home, file)
	}
	return files
}

func (t tokens) add(host, token string) {
	if name, err := svchost.ForComparison(host); err == nil && token != "" {
		t[name] = token
	}
}

func (t tokens) addFile(path string) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	body, diags := hcltext.ParseFile(text, path)
	if hcltext.IsPastLimit(diags) {
		return fmt.Errorf("the tokens in %s cannot be read: %s", path, diags[0].Summary)
	}
	var config struct {
		Credentials []struct {
			Host  string   `hcl:"host,label"`
			Token string   `hcl:"token,optional"`
			Rest  hcl.Body `hcl:",remain"`
		} `hcl:"credentials,block"`
		Rest hcl.Body `hcl:",remain"`
	}
	if diags.HasErrors() || gohcl.DecodeBody(body, nil, &config).HasErrors() {
		return fmt.Errorf("the tokens in %s cannot be read", path) // a diagnostic might quote one
	}
	for _, credentials := range config.Credentials {
		t.add(credentials.Host, credentials.Token)
	}
	return nil
}
