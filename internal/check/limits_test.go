package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
)

func TestInputPastALimitIsRefusedWithItsPlace(t *testing.T) {
	const loop = "[map(range(0, 9999), lambda('a', empty(padLeft(lambdaVariables('a'), 999999))))]"
	for want, text := range map[string]string{
		"a.json:2: the JSON has more than the limit": "{\"lineage\": [\n" + strings.Repeat("1,", arm.MaxValues),
		"a.json:2: this array has more than the limit of 5000": "{\"name\": \"c\", \"agentPoolProfiles\":\n[" +
			strings.Repeat("{},", 5000) + "{}]}",
		"a.json:2: the template takes more than the limit": "{\"contentVersion\": \"1\", \"resources\": [],\n" +
			`"outputs": {"o": {"type": "array", "value": "` + loop + `"}}}`,
	} {
		input := check.Input{Path: "a.json", Overlay: map[string][]byte{"a.json": []byte(text)}}
		if _, err := check.Run(t.Context(), check.Job{Input: input}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTooManyClustersAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it plans 1,101 clusters twice")
	}
	changes := make([]string, 1101)
	for i := range changes {
		changes[i] = fmt.Sprintf(`{"address": "azurerm_kubernetes_cluster.c[%d]", "provider_name": "hashicorp/azurerm",
			"change": {"actions": ["create"], "after": {"name": "c%[1]d", "resource_group_name": "rg"}}}`, i)
	}
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"root/main.tf": "resource \"azurerm_kubernetes_cluster\" \"c\" {\ncount = 90000\nname = \"c${count.index}\"\n}",
		"plan.json": `{"format_version": "1.2", "planned_values": {}, "resource_changes": [` +
			strings.Join(changes, ",") + "]}",
	})
	for path, place := range map[string]string{"root": "main.tf:1: ", "plan.json": "plan.json"} {
		_, err := check.Run(t.Context(), check.Job{Input: check.Input{Path: path}})
		if got := fmt.Sprint(err); !strings.Contains(got, place) || !strings.Contains(got, "limit of 3300 node pools") {
			t.Errorf("%s: got %v, want the limit and its place", path, err)
		}
	}
}
