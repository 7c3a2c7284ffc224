package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/testenv"
)

// verdicts returns the verdict on each environment of the working directory, and all that was not checked.
func verdicts(t *testing.T, job check.Job, paths ...string) (got map[string]check.Verdict, unchecked string) {
	t.Helper()
	job.Date, job.Input.Azurerm = testenv.Date(), "4.74"
	batch, err := check.NewBatch(job, paths)
	if err != nil {
		t.Fatal(err)
	}
	results, err := batch.Run(t.Context(), func() {})
	if err != nil {
		t.Fatal(err)
	}
	got = map[string]check.Verdict{}
	for _, result := range results {
		got[result.Environment] = check.VerdictOf([]*check.Result{result}, check.FailOnError)
		for _, u := range result.Unchecked {
			unchecked += fmt.Sprintln(u.Reason)
		}
	}
	return got, filepath.ToSlash(unchecked)
}

// rootWithRange fails unless its DNS address is in its service range.
func rootWithRange() string {
	return strings.Replace(rootWithVariable(), "  identity", `network_profile {
		network_plugin = "azure"
		service_cidr   = var.range
		dns_service_ip = var.dns
	}
	count = var.clusters
	identity`, 1) + `
	variable "clusters" { default = 1 }
	variable "range" { default = "10.0.0.0/16" }
	variable "dns" { default = "10.0.0.10" }`
}

func TestAGuessAtVarFilesProvesNoError(t *testing.T) {
	const (
		otherRange, otherDNS = `range = "10.9.0.0/16"` + "\n", `dns = "10.9.0.10"` + "\n"
		wrongDNS, usualDNS   = `dns = "10.1.0.10"` + "\n", `dns = "10.0.0.10"` + "\n"
		owner                = `owner = "us"` + "\n"
		pass, doubt, fail    = check.Pass, check.Incomplete, check.Fail
	)
	type files = map[string]string
	type want = map[string]check.Verdict
	for name, test := range map[string]struct {
		files files
		want  want
	}{
		"a shared file by its name": {files{"common.tfvars": otherRange, "prod.tfvars": otherDNS}, want{"prod": pass}},
		"a layer with no telling name": {
			files{"network.tfvars": otherRange, "prod.tfvars": otherDNS}, want{"network": doubt, "prod": doubt},
		},
		"a stage's second file": {
			files{"prod.tfvars": otherRange + owner, "prod-eu.tfvars": otherDNS + owner},
			want{"prod": doubt, "prod-eu": doubt},
		},
		"a stage's second deployment": {
			files{"prod.tfvars": otherRange + prefix("a"), "prod-dr.tfvars": otherDNS + prefix("b")},
			want{"prod": fail, "prod-dr": doubt},
		},
		"a stage with no telling name": {
			files{"live.tfvars": wrongDNS + owner + prefix("a"), "dev.tfvars": usualDNS + prefix("b")},
			want{"live": fail, "dev": pass},
		},
		"a stage with no telling name, and no variable that names it": {
			files{"lab.tfvars": wrongDNS + owner, "dev.tfvars": usualDNS}, want{"lab": fail, "dev": pass},
		},
		"two regions, of which one sets more": {
			files{"prod-eu.tfvars": wrongDNS + owner, "prod-us.tfvars": usualDNS},
			want{"prod-eu": fail, "prod-us": pass},
		},
		"automatic files that are a deployment": {
			files{"terraform.tfvars": wrongDNS + prefix("a"), "prod.tfvars": usualDNS + prefix("b")},
			want{"": fail, "prod": pass},
		},
		"a layer that brings another error": {
			files{"network.tfvars": otherRange + prefix("not a prefix!"), "prod.tfvars": otherDNS},
			want{"network": fail, "prod": fail},
		},
		"a layer that switches the cluster off": {
			files{"blue.tfvars": wrongDNS, "green.tfvars": "clusters = 0"}, want{"blue": fail, "green": pass},
		},
		"automatic files that each stage overrides": {
			files{"terraform.tfvars": otherRange + `dns = "10.1.0.10"`, "prod.tfvars": otherDNS},
			want{"": doubt, "prod": pass},
		},
		"an error that no layer mends": {
			files{"network.tfvars": otherRange + otherDNS + `owner = "us"`, "prod.tfvars": prefix("not a prefix!")},
			want{"network": pass, "prod": fail},
		},
		"two stages": {files{"dev.tfvars": otherRange, "prod.tfvars": otherDNS}, want{"dev": fail, "prod": fail}},
		"the same variables": {
			files{"eu.tfvars": otherRange + otherDNS, "us.tfvars": otherRange + `dns = "10.1.0.10"`},
			want{"eu": pass, "us": fail},
		},
		"a declared environment": {
			files{
				"network.tfvars": otherRange, "prod.tfvars": otherDNS,
				".slipway.hcl": `environment "prod" { var_files = ["prod.tfvars"] }`,
			},
			want{"prod": fail},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			test.files["main.tf"] = rootWithRange()
			writeFiles(t, test.files)
			if got, unchecked := verdicts(t, check.Job{}); !cmp.Equal(got, test.want) {
				t.Errorf("got %v, want %v\n%s", got, test.want, unchecked)
			}
		})
	}
}

func TestBothSidesOfAChangeGetTheSameLayers(t *testing.T) {
	t.Chdir(t.TempDir())
	guarded := strings.Replace(rootWithVariable(), "  identity", "lifecycle { prevent_destroy = true }\nidentity", 1)
	for _, dir := range []string{"old/", "new/"} {
		writeFiles(t, map[string]string{
			dir + "main.tf": guarded, dir + "company.tfvars": prefix("a"),
			dir + "prod.tfvars": prefix("a") + "\nowner = 1",
		})
	}
	commitAll(t)
	writeFiles(t, map[string]string{"new/prod.tfvars": "owner = 1"})
	for _, job := range []check.Job{{Base: "HEAD"}, {Before: check.Input{Path: "old"}}} {
		job.Environments = []string{"prod"}
		got, unchecked := verdicts(t, job, "new")
		if got["prod"] != check.Incomplete || !strings.Contains(unchecked, "new/company.tfvars and new/prod.tfvars") {
			t.Errorf("got %v\n%s", got, unchecked)
		}
	}
}

func TestVarFilesBehindALinkAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"repo/main.tf": rootWithVariable(), "repo/values/dev.tfvars": prefix("a"),
		"outside/eu/prod.tfvars": prefix("b"), "outside/example.tfvars": prefix("c"), "outside/aws.tfvars": "region = 1",
	})
	t.Chdir("repo")
	for link, target := range map[string]string{"envs": "../outside", "alias": "values", "loop": ".", "broken": "none"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	got, unchecked := verdicts(t, check.Job{})
	if got["dev"] != check.Incomplete || strings.Count(unchecked, "\n") != 1 ||
		!strings.HasPrefix(unchecked, "envs/eu/prod.tfvars is behind a link") {
		t.Errorf("got %v\n%s", got, unchecked)
	}
	for _, settings := range []string{
		`exclude = ["envs"]`,
		`environment "all" { var_files = ["values/dev.tfvars", "envs/eu/prod.tfvars"] }`,
	} {
		writeFiles(t, map[string]string{".slipway.hcl": settings})
		if _, unchecked := verdicts(t, check.Job{}); unchecked != "" {
			t.Errorf("with %s: %s", settings, unchecked)
		}
	}
}
