package provider_test

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/testenv"
)

// The fixture is the state and the sandbox's data that release 0.1.0 left, with the credentials blanked.
func TestARotationOfRelease010IsFinished(t *testing.T) {
	testenv.Program(t, "tofu")
	w := testenv.New(t)
	w.Copy(".", testenv.Root("e2e", "provider", "testdata", "rotation-0.1.0"))
	packed, err := gzip.NewReader(strings.NewReader(w.Read("sandbox.db.gz")))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(packed)
	if err != nil {
		t.Fatal(err)
	}
	w.Write(".slipway/sandbox.db", string(data))
	w.Write("terraform.tfstate", w.Read("state.json"))
	shown := []arm.Path{"maxCount", "tags.team", "tags.slipway-draining", "tags.slipway-stands-in-for"}
	wantPools := func(want ...string) {
		t.Helper()
		clusters := arm.MustParseJSON(w.Run("slipway", "sandbox", "list", "--format", "json").Stdout)
		var got []string
		for _, pool := range clusters.Get("[0].properties.agentPoolProfiles").Items() {
			words := []string{pool.Field("name").Text(), pool.Field("vmSize").Text()}
			for _, path := range shown {
				if value := pool.Get(path); value.IsSet() {
					words = append(words, value.String())
				}
			}
			got = append(got, strings.Join(words, " "))
		}
		if strings.Join(got, "\n") != strings.Join(want, "\n") {
			t.Fatalf("the pools are %q, want %q", got, want)
		}
	}
	const system = "system Standard_D4s_v5"
	wantPools(system, `work Standard_D4s_v5 "shop" "User 2 true 2 5"`, `spare Standard_D8s_v5 5 "shop" "work"`)

	w.Run("slipway", "provider", "install")
	w.Run("tofu", "init")
	w.Run("slipway", "sandbox", "run", "--", "tofu", "apply", "-auto-approve")
	wantPools(system, `work Standard_D8s_v5 5 "shop"`)
	w.Run("slipway", "sandbox", "run", "--", "tofu", "plan", "-detailed-exitcode")
}
