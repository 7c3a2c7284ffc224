package provider_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/testenv"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
)

func TestARotationTriesEachCreationThreeTimes(t *testing.T) {
	r := deploy(t, cluster()+pool())
	r.Inject("fail,method=PUT,path=wortmp,times=2")
	r.Inject("error,status=400,method=PUT,path=agentPools/work,times=2")
	r.MustApply(cluster() + pool(bigger))
	wantWrites(t, r, "PUT wortmp, PUT wortmp, PUT wortmp, DELETE work, PUT work, PUT work, PUT work, DELETE wortmp")
}

func TestAStandInThatCannotBeProvisionedIsRemoved(t *testing.T) {
	for standIn, config := range map[string]string{
		"wortmp": cluster() + pool(bigger),
		"systmp": cluster("pool."+bigger) + pool(),
		"main":   cluster(`pool.name = "main"`) + pool(),
	} {
		r := deploy(t, cluster()+pool())
		r.Inject("fail,method=PUT,code=QuotaExceeded,times=all")
		wantError(t, r.Apply(config), "QuotaExceeded", "has deleted pool "+standIn)
		wantPools(t, r, systemPool, workPool)
		r.WantNoChanges(cluster() + pool())
	}
}

func TestARotationStopsIfThePoolCannotBeDeleted(t *testing.T) {
	r := deploy(t, cluster()+pool())
	r.Inject("fail,method=DELETE,code=PodDrainFailure")
	wantError(t, r.Apply(cluster()+pool(bigger)), "PodDrainFailure")
	wantWrites(t, r, "PUT wortmp, DELETE work")
	r.MustApply(cluster() + pool())
	wantWrites(t, r, "PUT work, DELETE wortmp")
}

// Destroy plans first, and does not go on after an error.
func TestThePlanOfACutOffChangeDoesNotFail(t *testing.T) {
	r := deploy(t, cluster())
	r.Inject("error,status=400,method=DELETE")
	r.Apply(cluster("pool." + bigger))
	r.Call(http.MethodPost, r.ClusterID+"/stop", "")
	if result := r.Plan(cluster("pool." + bigger)); result.Failed() || !result.Says(aks.RuleClusterStopped) {
		t.Error(result)
	}
	wantError(t, r.Apply(cluster("pool."+bigger)), aks.RuleClusterStopped)
	r.MustApply("")
}

func TestAFailedRoutePutsNetworkPolicyBack(t *testing.T) {
	const (
		profile = "network_profile { network_plugin = %q; network_policy = %q%s }"
		back    = "has put it back"
		warning = "Take cluster demo to be without network policy"
	)
	before := cluster(fmt.Sprintf(profile, "azure", "azure", ""))
	overlay := cluster(fmt.Sprintf(profile, "azure", "calico", `; network_plugin_mode = "overlay"`))
	calico := cluster(fmt.Sprintf(profile, "azure", "calico", ""))
	for _, test := range []struct{ after, fault, says, policy string }{
		{overlay, "error,status=400,nth=2", back, "azure"},
		{overlay, "error,status=400,nth=3", back, "azure"},
		{overlay, "fail,nth=1", back, "azure"},
		{calico, "error,status=400,nth=2", back, "azure"},
		{calico, "fail,nth=2", warning, "calico"},
		{overlay, "error,status=400,nth=2,times=all", warning, "none"},
		{overlay, "fail,code=Canceled,nth=2", warning, "none"},
	} {
		t.Run(test.fault, func(t *testing.T) {
			testenv.SampleIfShort(t)
			r := deploy(t, before)
			r.Inject(test.fault + ",method=PUT")
			wantError(t, r.Apply(test.after+mayDisrupt), test.says)
			if got := r.Get(r.ClusterID).Get("properties.networkProfile.networkPolicy"); !got.Is(test.policy) {
				t.Errorf("the policy is %s, want %s", got, test.policy)
			}
			r.ClearFaults()
			converge(t, r, test.after+mayDisrupt)
		})
	}
}

func TestAFailedRoutePutsAutoProvisioningBack(t *testing.T) {
	config := func(dataPlane string) string {
		return cluster(`node_provisioning_profile { mode = "Auto" }`, fmt.Sprintf(`network_profile { `+
			`network_plugin = "azure"; network_plugin_mode = "overlay"; network_data_plane = %q }`, dataPlane))
	}
	r := deploy(t, config("azure"))
	r.Inject("error,status=400,method=PUT,nth=2")
	wantError(t, r.Apply(config("cilium")+mayDisrupt), "has put it back")
	r.WantNoChanges(config("azure"))
}

func TestAnAbortedOperationIsNotSentAgainUnasked(t *testing.T) {
	r := deploy(t, cluster()+pool())
	for id, withConsent := range map[arm.ID]string{
		r.ClusterID.Pool("work"): "PUT work", r.ClusterID.Pool("system"): "PUT system",
		r.ClusterID: "PUT demo, PUT system", // the sandbox cancels a cluster's pools with it
	} {
		r.Abort(id)
		r.TakeWrites()
		if result := r.MustApply(cluster() + pool()); !result.Says("operation-aborted") {
			t.Error(result)
		}
		wantWrites(t, r, "")
		r.MustApply(cluster() + pool() + mayDisrupt)
		wantWrites(t, r, withConsent)
	}
	r.Abort(r.ClusterID.Pool("work"))
	r.MustApply(cluster() + pool("node_count = 4"))
	r.WantNoChanges(cluster() + pool("node_count = 4"))
}

func TestAnAbortedRotationGoesOnOnlyWithConsent(t *testing.T) {
	before, after := cluster()+pool(), cluster()+pool(bigger)
	for step := 1; step <= 4; step++ {
		for way, config := range map[string]string{"on": after + mayDisrupt, "back": before} {
			t.Run(fmt.Sprint("step ", step, " and ", way), func(t *testing.T) {
				testenv.SampleIfShort(t)
				r := deploy(t, before)
				r.Inject(fmt.Sprint("fail,code=Canceled,nth=", step))
				r.Apply(after)
				if writes := r.TakeWrites(); len(writes) != step {
					t.Errorf("sent %s", writes)
				}
				wantError(t, r.Apply(after), "aborted a step")
				wantWrites(t, r, "")
				r.MustApply(config)
				r.WantNoChanges(config)
			})
		}
	}
}

// oldRotation returns the writes with which release 0.1.0 gives a pool the size Standard_D8s_v5.
// If the stand-in has the pool's new name, it is a rename.
func oldRotation(r *providertest.Root, name, standIn string, isRename bool) []func() {
	id, standInID := r.ClusterID.Pool(name), r.ClusterID.Pool(standIn)
	wanted := aks.Writable(arm.Pools, r.Get(id)).With("properties.vmSize", arm.String("Standard_D8s_v5"))
	drainAndDelete := func(id arm.ID) []func() {
		return []func(){
			func() {
				pool := aks.Writable(arm.Pools, r.Get(id))
				was := fmt.Sprintf("%s %s false null null",
					pool.Get("properties.mode").Text(), pool.Get("properties.count"))
				r.Put(id, pool.With("properties.tags.slipway-draining", arm.String(was)).
					With("properties.mode", arm.String("User")))
			},
			func() { r.Edit(id, "properties.count", arm.Int(0)) },
			func() { r.Call(http.MethodDelete, id, "") },
		}
	}
	steps := append([]func(){func() { r.Put(standInID, wanted.With(standInTag, arm.String(name))) }},
		drainAndDelete(id)...)
	if isRename {
		return steps // the last, which takes the tag off, leaves nothing unfinished
	}
	return append(append(steps, func() { r.Put(id, wanted) }), drainAndDelete(standInID)[:2]...)
}

func TestARotationOfRelease010IsTakenUpAtEveryStep(t *testing.T) {
	before := cluster() + pool()
	for _, test := range []struct {
		name, standIn, after string
		steps                int
		pools                []string
	}{
		{
			"system", "systmp", cluster("pool."+bigger) + pool(), 7,
			[]string{"system:System:2*Standard_D8s_v5", workPool},
		},
		{"work", "wortmp", cluster() + pool(bigger), 7, []string{systemPool, biggerWork}},
		{
			"system", "main", cluster("pool."+bigger, `pool.name = "main"`) + pool(), 4,
			[]string{"main:System:2*Standard_D8s_v5", workPool},
		},
	} {
		deployed := deploy(t, before)
		for done := 1; done <= test.steps; done++ {
			for way, want := range map[string]struct {
				config string
				pools  []string
			}{"on": {test.after, test.pools}, "back": {before, []string{systemPool, workPool}}, "destroy": {}} {
				if testing.Short() && way != "on" && done != 3 {
					continue
				}
				t.Run(fmt.Sprint(test.standIn, " after ", done, " and ", way), func(t *testing.T) {
					testenv.SampleIfShort(t)
					r := deployed.Fork(t)
					r.Quick = true
					for _, step := range oldRotation(r, test.name, test.standIn, test.standIn == "main")[:done] {
						step()
					}
					r.MustApply(want.config)
					wantPools(t, r, want.pools...)
					r.WantNoChanges(want.config)
				})
			}
		}
	}
}

func TestTheRestOfAnAbortedChangeIsSentOnlyWithConsent(t *testing.T) {
	const old, next = `kubernetes_version = "1.34"`, `kubernetes_version = "1.35"`
	principal := func(secret string) string {
		return cluster(`service_principal { client_id = "00000000-0000-0000-0000-000000000001"; client_secret = "` +
			secret + `" }`)
	}
	for name, test := range map[string]struct{ before, after, selector string }{
		"settings before an upgrade": {cluster(old), cluster(next, `tags = { a = "b" }`), "method=PUT"},
		"a control plane before its pool": {
			cluster(old, `pool.orchestrator_version = "1.34"`), cluster(next, `pool.orchestrator_version = "1.35"`),
			"method=PUT",
		},
		"a new secret": {principal("first-secret"), principal("second-secret"), "method=POST,path=resetService"},
		"a deletion":   {cluster() + pool(), cluster(), "method=DELETE"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.SampleIfShort(t)
			r := deploy(t, test.before)
			r.Inject("fail,code=Canceled," + test.selector)
			wantError(t, r.Apply(test.after), "Canceled")
			r.TakeWrites()
			wantError(t, r.Apply(test.after), "aborted this same change")
			wantWrites(t, r, "")

			r.Env["SLIPWAY_ALLOW_DISRUPTIVE_CHANGES"] = "demo"
			r.MustApply(test.after)
			r.WantNoChanges(test.after)
		})
	}
}

func TestAStandInWithWorkloadsGoesOnlyWhenAnotherIsReady(t *testing.T) {
	r := deploy(t, cluster())
	r.Inject("fail,method=DELETE,code=PodDrainFailure")
	wantError(t, r.Apply(cluster(`pool.name = "main"`)), "PodDrainFailure")
	r.TakeWrites()
	r.MustApply(cluster(`pool.name = "main"`, "pool."+bigger))
	wantWrites(t, r, "PUT systmp, DELETE main, PUT main, DELETE system, DELETE systmp, PUT main")
}
