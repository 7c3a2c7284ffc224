package forecast

import (
	"slices"
	"testing"
	"time"

	"github.com/slipway-aks/slipway/internal/aks/support"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/snapshot"
	"github.com/slipway-aks/slipway/internal/testenv"
)

func date(text string) time.Time {
	day, _ := time.Parse(time.DateOnly, text)
	return day
}

func TestTheMostUrgentItemGivesTheStatus(t *testing.T) {
	on := func(day string) support.Deadline { return support.Deadline{Date: date(day)} }
	due, overdue := Item{Deadline: on("2027-03-31")}, Item{Deadline: on("2026-07-31"), Overdue: true}
	left := Item{Deadline: on("2026-06-30"), Overdue: true, ByChannel: true}
	unknown := []string{"Its version is not known."}
	for name, test := range map[string]struct {
		cluster Cluster
		status  Status
		due     time.Time
	}{
		"nothing":               {Cluster{}, NothingDue, time.Time{}},
		"something unknown":     {Cluster{Unknown: unknown}, NotKnown, time.Time{}},
		"left to the channel":   {Cluster{Items: []Item{left}, Unknown: unknown}, ByChannel, left.Date},
		"later, but by hand":    {Cluster{Items: []Item{left, due}}, Due, due.Date},
		"overdue among several": {Cluster{Items: []Item{left, overdue, due}}, Overdue, overdue.Date},
	} {
		if status, day := test.cluster.Status(), test.cluster.Due(); status != test.status || !day.Equal(test.due) {
			t.Errorf("%s: got %s on %s, want %s on %s", name, status, day, test.status, test.due)
		}
	}
}

// running returns a snapshot of one cluster.
func running(version, channel string) *check.Snapshot {
	id := arm.GroupID("00000000-0000-0000-0000-000000000001", "shop").Resource(arm.Clusters, "shop")
	body := arm.MustParseJSON(`{"name": "shop", "location": "westeurope", "identity": {"type": "SystemAssigned"},
		"properties": {"dnsPrefix": "shop", "networkProfile": {"networkPlugin": "azure", "networkPluginMode": "overlay"},
		"kubernetesVersion": "` + version + `", "autoUpgradeProfile": {"upgradeChannel": "` + channel + `"},
		"agentPoolProfiles": [{"name": "system", "mode": "System", "count": 2, "vmSize": "Standard_D4s_v5",
		"osType": "Linux", "osSKU": "AzureLinux", "orchestratorVersion": "` + version + `"}]}}`)
	return check.NewSnapshot("live.json", snapshot.New(snapshot.File{
		Taken: testenv.Date(), Documents: []snapshot.Document{{ID: id, Body: snapshot.Known(body)}},
	}))
}

// Support for 1.33 ends on 2026-07-31, for 1.34 on 2026-11-30, and for 1.35 on 2027-03-31.
func TestWhoMakesEachHop(t *testing.T) {
	for name, test := range map[string]struct {
		version, channel string
		status           Status
		route            []How
	}{
		"supported for the period":    {"1.35", "none", NothingDue, nil},
		"no channel":                  {"1.34", "none", Due, []How{ByCommand}},
		"a channel that only patches": {"1.34", "patch", Due, []How{ByCommand}},
		"a channel that upgrades":     {"1.34", "stable", ByChannel, []How{ByUpgrade}},
		"two versions behind":         {"1.33", "none", Overdue, []How{ByCommand, ByCommand}},
		"a channel that fell behind":  {"1.33", "stable", Overdue, []How{ByCommand, ByUpgrade}},
	} {
		f := Make(Input{
			Snapshots: []*check.Snapshot{running(test.version, test.channel)},
			AsOf:      date("2026-08-01"), Until: date("2026-12-31"),
		})
		if len(f.Clusters) != 1 || !f.IsComplete() {
			t.Fatalf("%s: got %d clusters, complete: %t", name, len(f.Clusters), f.IsComplete())
		}
		var route []How
		for _, hop := range f.Clusters[0].Route {
			route = append(route, hop.How)
		}
		if status := f.Clusters[0].Status(); status != test.status || !slices.Equal(route, test.route) {
			t.Errorf("%s: got %s by %v, want %s by %v", name, status, route, test.status, test.route)
		}
	}
}

func TestASnapshotsVersionsAreUsedForThirtyDays(t *testing.T) {
	taken, err := check.LoadSnapshot(testenv.Root("internal", "snapshot", "testdata", "format-1.json"))
	if err != nil {
		t.Fatal(err)
	}
	for days, want := range map[int]bool{0: true, 30: true, 31: false} {
		offers := offersOn(taken, taken.Taken.AddDate(0, 0, days))
		if _, known := offers.Versions(taken.Subscriptions[0].ID, "westeurope"); known != want {
			t.Errorf("after %d days, its versions are used: %t", days, known)
		}
	}
}
