package cli

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/slipway-aks/slipway/internal/check"
)

func TestTheNextCommandNamesAnEnvironmentOnce(t *testing.T) {
	for root, want := range map[string]string{
		"main.json":            "slipway check main.json --env prod --before -",
		"main.prod.bicepparam": "slipway check main.prod.bicepparam --before -",
	} {
		for _, args := range [][]string{nil, {"--env", "*"}} {
			flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
			flags.StringArray("env", nil, "")
			if err := flags.Parse(args); err != nil {
				t.Fatal(err)
			}
			result := &check.Result{Path: root, Environment: "prod", Unchecked: []check.Unchecked{{Need: check.NeedsCluster}}}
			if got := nextCommand("check", []*check.Result{result}, nil, flags); !strings.HasSuffix(got, want) {
				t.Errorf("with %q got %q, want %q", args, got, want)
			}
		}
	}
}
