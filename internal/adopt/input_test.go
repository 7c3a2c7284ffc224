package adopt_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/adopt"
	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/snapshot"
)

// printed is what `az aks show` 2.45 printed for a cluster in the sandbox.
func printed(t testing.TB) arm.Value {
	t.Helper()
	text, err := os.ReadFile("testdata/az-aks-show.json")
	if err != nil {
		t.Fatal(err)
	}
	return arm.MustParseJSON(string(text))
}

func textOf(t testing.TB, v arm.Value) []byte {
	t.Helper()
	text, err := v.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// An old az hides a data plane and a drain timeout, and azurerm replaces a cluster whose code lacks either.
func TestWhatAnOldAzCannotShowIsLeftAlone(t *testing.T) {
	shown := printed(t)
	adopted := write(t, textOf(t, shown), schema.Reference)
	for _, line := range []string{`scan_interval = "30s"`, `sku_tier = "Standard"`, `priority = "Spot"`} {
		if !strings.Contains(strings.Join(strings.Fields(string(adopted.Source)), " "), line) {
			t.Errorf("the code lacks %s:\n%s", line, adopted.Source)
		}
	}
	live := aks.Project(arm.Clusters, aks.Unflatten(arm.Clusters, shown), schema.APIVersion).
		With("properties.networkProfile.networkDataplane", arm.String("cilium")).
		With("properties.autoUpgradeProfile.nodeOSUpgradeChannel", arm.String("None")).
		With("properties.agentPoolProfiles[0].upgradeSettings.drainTimeoutInMinutes", arm.Int(5))
	windows := arm.MustParseJSON(`{"default": {"properties": {"timeInWeek": [{"day": "Sunday", "hourSlots": [1]}]}}}`)
	checkChangesNothing(t, adopted, snapshotOf(t, live, windows, snapshot.Complete), schema.Reference)
}

func TestOutputWithoutNullsHidesOnlyWindows(t *testing.T) {
	cluster := running(arm.Object()).With("id", arm.String(shop))
	flat := cluster.Without("properties").Merge(cluster.Field("properties"))
	want := write(t, snapshotOf(t, cluster, arm.Value{}, snapshot.Denied), schema.Reference).Source
	for name, input := range map[string]arm.Value{
		"show": flat, "list": arm.List(flat), "rest": cluster, "rest list": arm.Object().With("value", arm.List(cluster)),
	} {
		if got := write(t, textOf(t, input), schema.Reference).Source; !bytes.Equal(got, want) {
			t.Errorf("%s gives\n%s\nand a snapshot\n%s", name, got, want)
		}
	}
}

func TestSecretsThatAzPrintsBecomeVariables(t *testing.T) {
	shown := printed(t).Merge(arm.MustParseJSON(`{"tags": {"db_password": "hunter2"},
		"httpProxyConfig": {"httpProxy": "http://me:hunter2@proxy:3128/"},
		"windowsProfile": {"adminUsername": "operator", "adminPassword": "hunter2"},
		"addonProfiles": {"other": {"enabled": true, "config": {"apiKey": "hunter2"}}}}`))
	source := string(write(t, textOf(t, shown), schema.Reference).Source)
	if strings.Contains(source, "hunter2") || strings.Count(source, "\nvariable ") != 3 {
		t.Error(source)
	}
}

func TestATagWithAHarmlessNameIsCopiedUnlessItsFormSaysSecret(t *testing.T) {
	shown := printed(t).Merge(arm.MustParseJSON(`{"tags": {"build": "9f86d081884c7d659a2feaa0c55ad015",
		"logs": "https://logs.example/c?sv=1&sig=hunter2", "store": "AccountName=a;AccountKey=hunter2"}}`))
	source := string(write(t, textOf(t, shown), schema.Reference).Source)
	if strings.Contains(source, "hunter2") || !strings.Contains(source, `"9f86d081884c7d659a2feaa0c55ad015"`) {
		t.Error(source)
	}
}

func TestChoosesACluster(t *testing.T) {
	in := func(group, name string) arm.Value {
		return printed(t).With("id", arm.String(arm.GroupID("s", group).Resource(arm.Clusters, name)))
	}
	list := textOf(t, arm.List(in("dev", "shop"), in("prod", "shop"), in("prod", "pay")))
	for wanted, want := range map[string]string{
		"PAY": "prod/pay", "dev/shop": "dev/shop", in("prod", "shop").Field("id").Text(): "prod/shop",
		"":     `holds 3 clusters, so name one with --cluster: "dev/shop", "prod/shop", "prod/pay"`,
		"shop": `holds 2 clusters called "shop"`, "web": `has no cluster "web"`,
	} {
		cluster, err := adopt.Read("list.json", list, wanted)
		if got := cluster.ID.ResourceGroup() + "/" + cluster.ID.Name(); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("--cluster %q gives %s and %v, want %s", wanted, got, err, want)
		}
	}
}

func TestRefusesWhatIsNoCluster(t *testing.T) {
	with := func(path arm.Path, value arm.Value) string { return string(textOf(t, printed(t).With(path, value))) }
	pool := printed(t).Get("agentPoolProfiles[0]")
	var pools []arm.Value
	for i := range 501 {
		pools = append(pools, pool.With("name", arm.String(fmt.Sprint("p", i))))
	}
	for _, test := range []struct{ input, want string }{
		{" \n", "aks.json is empty"},
		{"[]", "holds no cluster"},
		{"Name  Location\n----  --------\n", "-o json"},
		{"{\n\"id\": ", "aks.json:2"},
		{"[\n\n" + with("id", arm.String(shop.Pool("apps"))) + "]", "aks.json:3"},
		{`{"slipway_snapshot": 1}`, "damaged"},
		{with("agentPoolProfiles[0].availabilityZones", arm.String("1 2 3")), "-Depth"},
		{with("agentPoolProfiles[0].upgradeSettings", arm.String("@{maxSurge=10%}")), "aks.json:1"},
		{with("agentPoolProfiles", arm.Null()), "lists no system pool"},
		{with("agentPoolProfiles", arm.List(pool, pool)), "without a name of its own"},
		{with("agentPoolProfiles", arm.List(pools...)), "more than 500 pools"},
		{with("tags", arm.List(slices.Repeat([]arm.Value{arm.Null()}, 5001)...)), "more than 5000 in one list"},
		{"[" + strings.Repeat(" ", 64<<20) + "]", "64 M"},
	} {
		if _, err := adopt.Read("aks.json", []byte(test.input), ""); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
