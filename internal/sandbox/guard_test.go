package sandbox_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/sandbox"
)

func stateOf(id string) string {
	return `{"version": 4, "resources": [{"mode": "managed", "instances": [{"attributes": {"id": "` + id + `"}}]}]}`
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		mustSucceed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		mustSucceed(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestGuard(t *testing.T) {
	type files = map[string]string
	const remote = "terraform {\n  backend \"azurerm\" {}\n}\n"
	foreign := stateOf("/subscriptions/" + otherSubscription + "/resourceGroups/prod")
	a := startAzure(t, sandbox.Options{})
	for name, test := range map[string]struct {
		files        files
		command, env []string
		refusal      string
	}{
		"nothing":       {},
		"its own state": {files: files{"terraform.tfstate": stateOf(clusterID)}},
		"a data source": {files: files{"terraform.tfstate": strings.Replace(foreign, "managed", "data", 1)}},
		"a comment":     {files: files{"main.tf": "/* " + remote + " */"}},
		"broken files": {files: files{"a.tf": "terraform {", "b.tf.json": "[", "c.tf": "\"",
			"terraform.tfstate": ""}},
		"deep nesting": {
			files:   files{"main.tf": "a = " + strings.Repeat("[", 100_000)},
			refusal: "main.tf:1: this nests deeper than the limit",
		},
		"a local override": {files: files{"main.tf": remote,
			"local_override.tf": strings.Replace(remote, "azurerm", "local", 1)}},
		"another folder": {files: files{"prod/main.tf": remote}},
		"a backend":      {files: files{"main.tf": remote}, refusal: "main.tf keeps the state remotely (azurerm)"},
		"a byte-order mark": {
			files: files{"main.tofu": "\ufeff" + strings.ReplaceAll(remote, "\n", "\r\n")}, refusal: "remotely",
		},
		"a cloud in JSON": {
			files: files{"main.tf.json": `{"terraform": {"cloud": {}}}`}, refusal: "remotely (cloud)",
		},
		"an earlier init": {
			files: files{".terraform/terraform.tfstate": `{"backend": {"type": "s3"}}`}, refusal: "remotely (s3)",
		},
		"a data folder": {
			files: files{"d/terraform.tfstate": `{"backend": {"type": "s3"}}`},
			env:   []string{"TF_DATA_DIR=d"}, refusal: "remotely",
		},
		"terragrunt":      {files: files{"terragrunt.hcl": ""}, refusal: "remotely"},
		"a foreign state": {files: files{"terraform.tfstate": foreign}, refusal: otherSubscription},
		"a workspace": {
			files: files{"terraform.tfstate.d/prod/terraform.tfstate": foreign}, refusal: otherSubscription,
		},
		"a local path": {files: files{"main.tf": "terraform {\n backend \"local\" { path = \"s/x\" }\n}",
			"s/x": foreign}, refusal: otherSubscription},
		"encrypted":  {files: files{"terraform.tfstate": `{"encrypted_data": "AA=="}`}, refusal: "encrypted"},
		"unreadable": {files: files{"terraform.tfstate": foreign[:40]}, refusal: "cannot be read"},
		"-chdir": {
			files:   files{"my prod/main.tf": remote},
			command: []string{"tofu", "-chdir=my prod", "apply"}, refusal: "remotely",
		},
		"-chdir in a shell": {
			files:   files{"prod/main.tf": remote},
			command: []string{"sh", "-c", `tofu -chdir="prod" apply`}, refusal: "remotely",
		},
		"cd in a shell": {
			files:   files{"prod/main.tf": remote},
			command: []string{"sh", "-c", `cd prod&&tofu apply`}, refusal: "remotely",
		},
		"-state": {
			files:   files{"prod/x": foreign},
			command: []string{"tofu", "-chdir=prod", "apply", "-state", "x"}, refusal: otherSubscription,
		},
		"TF_CLI_ARGS": {
			files: files{"x": foreign}, env: []string{"TF_CLI_ARGS_apply=-state=x"}, refusal: otherSubscription,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if err := a.Guard(writeFiles(t, test.files), test.command, test.env); test.refusal == "" {
				mustSucceed(t, err)
			} else {
				wantError(t, err, test.refusal)
			}
		})
	}
}

func TestGuardUnderABorrowedSubscription(t *testing.T) {
	const groups = "/subscriptions/" + otherSubscription + "/resourceGroups/"
	a := startAzure(t, sandbox.Options{Subscription: otherSubscription})
	mustSucceed(t, a.Guard(writeFiles(t, map[string]string{"terraform.tfstate": stateOf(groups + "rg")}), nil, nil))
	wantError(t, a.Guard(writeFiles(t, map[string]string{"terraform.tfstate": stateOf(groups + "prod")}), nil, nil),
		"which the sandbox does not")
}
