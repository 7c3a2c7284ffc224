package estate

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/terraform"
)

func TestSettingsOfRelease020OpenWhole(t *testing.T) {
	t.Chdir("testdata")
	const file = "release-0.2.0.hcl"
	got, err := ReadSettings(terraform.Disk(), file)
	if err != nil || len(got.Environments) == 0 || len(got.Environments[0].Vars) != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
	zones := got.Environments[0].Vars[0]
	value, _ := zones.Value.Value(nil)
	if zones.Name != "zones" || !value.RawEquals(cty.TupleVal([]cty.Value{cty.StringVal("1"), cty.StringVal("2")})) {
		t.Errorf("the variable %s is %#v", zones.Name, value)
	}
	got.Environments[0].Vars = nil
	want := &Settings{
		dir: ".", exclude: []string{"legacy", "**/scratch.tfvars"},
		Environments: []Environment{{
			Name: "prod", Declared: true, Root: "aks", VarFiles: []string{"common.tfvars", "prod.tfvars"},
			Workspace: "production", State: "prod.tfstate",
			ModuleDirs: map[string]string{"aks@9.4.1": join(".", "vendor/aks")},
		}, {
			Name: "prod", Declared: true, Root: "main.bicep", Parameters: "prod.bicepparam",
			Subscription: "00000000-0000-0000-0000-000000000001", ResourceGroup: "shop", Location: "westeurope",
		}},
		Waivers: []Waiver{{
			Rule: "rotation", Address: "module.aks", Reason: "Agreed.",
			Expires: time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC), Origin: arm.Origin{File: file, Line: 22},
		}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Settings{})); diff != "" {
		t.Error(diff)
	}
}
