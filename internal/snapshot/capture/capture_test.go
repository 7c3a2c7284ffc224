package capture_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/sandbox"
	"github.com/slipway-aks/slipway/internal/snapshot"
	"github.com/slipway-aks/slipway/internal/snapshot/capture"
	"github.com/slipway-aks/slipway/internal/testenv"
)

func TestASnapshotReadsEverythingAndOnlyReads(t *testing.T) {
	l := startLive(t)
	s := l.take(subscription)
	if missing := s.Missing(); len(missing) > 0 {
		t.Errorf("it lacks %+v", missing)
	}
	journal := l.Journal()
	if len(journal) < len(s.Reads) ||
		slices.ContainsFunc(journal, func(entry sandbox.Entry) bool { return entry.Method != http.MethodGet }) {
		t.Errorf("the journal of %d reads is %+v", len(s.Reads), journal)
	}

	pool := cluster.Child("agentPools", "system")
	wantPresence(t, s, arm.Present, group, cluster, pool, window, lock, subnet, routes, snapshot.UpgradeProfileID(cluster))
	wantPresence(t, s, arm.Absent, group.Resource(arm.Clusters, "other"), cluster.Child("agentPools", "other"))
	wantPresence(t, s, arm.NotRead, network.Parent().Resource(arm.VirtualNetworks, "other"))

	region := s.Region(subscription, "westeurope")
	sizes, _ := region.Sizes.Get()
	size, _ := sizes.Lookup("Standard_D4s_v5")
	usages, _ := region.ComputeUsages.Get()
	if usage, _ := usages.Lookup(size.Family); size.VCPUs() != 4 || usage != (snapshot.Usage{Used: 12, Limit: 40}) {
		t.Errorf("%+v has the usage %+v", size, usage)
	}
	if zones, _ := region.Zones.Get(); !slices.Equal(zones, []string{"1", "2", "3"}) {
		t.Errorf("the zones are %v", zones)
	}
	if usage, _ := s.SubnetUsages.Lookup(string(subnet)); usage != (snapshot.Usage{Used: 3, Limit: 251}) {
		t.Errorf("the subnet's usage is %+v", usage)
	}
}

func TestTroubleThatPassesLeavesTheSameFile(t *testing.T) {
	l := startLive(t)
	want := textOf(t, l.take(subscription, hub).File)
	for _, fault := range []string{
		"throttle,retry-after=0s,path=managedClusters,times=20", // more than the client's retries
		"drop,nth=9,times=3",
		"drop,late=true,path=skus,times=2",
		"error,status=503,path=virtualNetworks,times=2",
	} {
		t.Run(fault, func(t *testing.T) {
			testenv.SampleIfShort(t)
			defer l.ClearFaults()
			occurred := l.inject(fault)
			got := take(t, l.reader, capture.Scope{Subscriptions: []string{hub, subscription, hub}})
			if diff := cmp.Diff(want, textOf(t, got.File)); diff != "" {
				t.Error(diff)
			}
			select {
			case <-occurred:
			default:
				t.Error("the fault never occurred")
			}
		})
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	l := startLive(t)
	for fault, status := range map[string]snapshot.Status{
		"error,status=403": snapshot.Denied, "error,status=500": snapshot.Failed, "drop": snapshot.Failed,
	} {
		for path, id := range map[string]arm.ID{
			"managedClusters": cluster, "maintenanceConfigurations": window, "locks": lock, "virtualNetworks": subnet,
		} {
			t.Run(fault+" "+path, func(t *testing.T) {
				testenv.SampleIfShort(t)
				defer l.ClearFaults()
				l.inject(fault + ",times=all,path=" + path)
				l.inject(fault + ",times=all,path=skus")
				s := take(t, l.reader, capture.Scope{Subscriptions: []string{subscription}})
				wantPresence(t, s, arm.NotRead, id)
				wantPresence(t, s, arm.Present, group)
				if _, known := s.Region(subscription, "westeurope").Sizes.Get(); known {
					t.Error("the sizes are known")
				}
				missing := s.Missing()
				if len(missing) < 2 || slices.ContainsFunc(missing, func(read snapshot.Read) bool {
					return read.Status != status || read.Reason == ""
				}) {
					t.Errorf("the missing reads are %+v", missing)
				}
			})
		}
	}
}

func TestAListWithAMissingPageIsNotKept(t *testing.T) {
	l := start(t, sandbox.Options{ResourceGroups: []string{"shop"}})
	const count = 250
	for i := range count {
		l.put(group.Resource(routes.Type(), fmt.Sprint("r", i)), `{"location": "westeurope"}`)
	}
	if got := len(l.take(subscription).IDs(routes.Type())); got != count {
		t.Errorf("it holds %d of %d", got, count)
	}
	l.inject("error,status=403,path=routeTables,nth=2")
	wantPresence(t, l.take(subscription), arm.NotRead, group.Resource(routes.Type(), "r0"))
}

func TestChosenGroupsSayNothingOfOthers(t *testing.T) {
	l := startLive(t)
	nodeLock := arm.GroupID(subscription, "MC_shop_shop_westeurope").Resource(arm.Locks, "keep")
	l.put(nodeLock, `{"properties": {"level": "CanNotDelete"}}`)
	s := take(t, l.reader, capture.Scope{
		Subscriptions: []string{subscription}, Groups: []string{"SHOP"}, Regions: []string{"North Europe"},
	})
	wantPresence(t, s, arm.Present, cluster, lock, nodeLock, subnet)
	wantPresence(t, s, arm.Absent, group.Resource(arm.Clusters, "other"))
	wantPresence(t, s, arm.NotRead, arm.GroupID(subscription, "network").Resource(arm.Clusters, "other"))
	if _, known := s.Region(subscription, "northeurope").Sizes.Get(); !known {
		t.Error("the region that was asked for was not read")
	}
}

func TestAReaderOfSomeGroupsSaysNothingOfOthers(t *testing.T) {
	l := startLive(t)
	unseen := arm.GroupID(subscription, "unseen").Resource(arm.Clusters, "other")
	l.inject("error,status=403,times=all,path=locks")
	wantPresence(t, l.take(subscription), arm.Absent, unseen)
	l.inject("error,status=403,times=all,path=roleAssignments")
	s := l.take(subscription)
	wantPresence(t, s, arm.NotRead, unseen, unseen.Parent())
	wantPresence(t, s, arm.Absent, group.Resource(arm.Clusters, "other"))
}

func TestScopesThatGiveNoSnapshot(t *testing.T) {
	l := startLive(t)
	const mistyped = "99999999-2222-3333-4444-555555555555"
	own := []string{subscription}
	for want, scope := range map[string]capture.Scope{
		"nothing could be read in the subscription " + mistyped: {Subscriptions: []string{subscription, mistyped}},
		`no resource group "shoop"`:                             {Subscriptions: own, Groups: []string{"shoop"}},
		`no region "westeuropa"`:                                {Subscriptions: own, Regions: []string{"westeuropa"}},
		`"a/b" is not the name`:                                 {Subscriptions: own, Groups: []string{"a/b"}},
	} {
		if _, err := capture.Take(t.Context(), l.reader, scope, new(capture.Progress)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	l.inject("error,status=404,code=SubscriptionNotFound,times=all")
	if _, err := capture.Take(t.Context(), l.reader, capture.Scope{Subscriptions: own}, new(capture.Progress)); err == nil {
		t.Error("a subscription that does not exist has a snapshot")
	}
}

func TestAnInterruptGivesNoSnapshot(t *testing.T) {
	l := startLive(t)
	ctx, cancel := context.WithCancel(t.Context())
	hanging := l.inject("hang,path=skus")
	go func() {
		<-hanging
		cancel()
	}()
	_, err := capture.Take(ctx, l.reader, capture.Scope{Subscriptions: []string{subscription}}, new(capture.Progress))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestASeededSandboxGivesTheSameSnapshot(t *testing.T) {
	original := startLive(t).take(subscription, hub)
	seed, err := sandbox.SeedOf(original)
	mustSucceed(t, err)
	copied := start(t, sandbox.Options{Seed: seed}).take(subscription, hub)
	if diff := cmp.Diff(textOf(t, original.File), textOf(t, copied.File)); diff != "" {
		t.Error(diff)
	}
}
