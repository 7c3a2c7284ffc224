package check_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/check"
)

func TestWhatInitWroteIsFoundThroughTFDataDir(t *testing.T) {
	call := func(value string) string {
		return `module "aks" {
			source = "git::https://example.com/aks.git"
			prefix = "` + value + `"
		}`
	}
	for _, dataDir := range []string{".data", "data/prod", "../data", "ABSOLUTE"} {
		t.Run(dataDir, func(t *testing.T) {
			top := t.TempDir()
			t.Chdir(top)
			dataDir := strings.Replace(dataDir, "ABSOLUTE", filepath.Join(top, "data"), 1)
			writeFiles(t, map[string]string{"aks/main.tf": call("blue")})
			commitAll(t)
			writeFiles(t, map[string]string{"aks/main.tf": call("${terraform.workspace}")})
			t.Chdir("aks")
			writeFiles(t, map[string]string{
				".terraform/environment": "stale",
				dataDir + "/environment": "blue",
				dataDir + "/modules/modules.json": fmt.Sprintf(`{"Modules": [{"Key": "", "Dir": "."},
					{"Key": "aks", "Source": "git::https://example.com/aks.git", "Dir": %q}]}`, dataDir+"/modules/aks"),
				dataDir + "/modules/aks/main.tf":         rootWithVariable(),
				dataDir + "/modules/aks/example/main.tf": rootWithVariable(),
			})
			t.Chdir(top)
			job := check.Job{Base: "HEAD", Input: check.Input{Environ: []string{"TF_DATA_DIR=" + dataDir}}}
			wantActions(t, map[string]string{"aks": "none"}, job, "./...")
			wantActions(t, map[string]string{"aks": "not read"}, check.Job{}, "./...")
		})
	}
}

func TestTheStateThatInitChoseIsFoundThroughTFDataDir(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"main.tf":                rootWithPrefix("a") + "\nterraform {\nbackend \"local\" {}\n}",
		"data/terraform.tfstate": `{"backend": {"type": "local", "config": {"path": "prod.tfstate"}}}`,
		"prod.tfstate":           `{"version": 4, "terraform_version": "1.9.0", "lineage": "a", "resources": []}`,
	})
	input := check.Input{Path: ".", Azurerm: "4.74", Environ: []string{"TF_DATA_DIR=data"}}
	result, err := check.Run(t.Context(), check.Job{Input: input})
	if err != nil || result.Baseline != "prod.tfstate" {
		t.Errorf("got %+v, %v", result, err)
	}
}
