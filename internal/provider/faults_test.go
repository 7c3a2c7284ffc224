package provider_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/slipway-aks/slipway/internal/testenv"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
)

// fault is one way in which a call goes wrong.
type fault struct {
	name, spec string // spec is as for the sandbox's --fault
	kills      bool   // Terraform is killed when it strikes
}

var faults = []fault{
	{name: "lost answer", spec: "drop,late=true"},
	{name: "lasting 500", spec: "error,times=20"}, // more than a call is retried; a poll outlasts it
	{name: "killed after the call", spec: "hang,late=true", kills: true},
	{name: "failed operation", spec: "fail"},
	{name: "killed before the call", spec: "hang", kills: true},
	{name: "429", spec: "throttle,retry-after=0s"},
	{name: "500", spec: "error"},
	{name: "dropped connection", spec: "drop"},
}

// scenario is a change that faults interrupt.
type scenario struct {
	name, before, after string
	pools               string // in the end
	midway              string // selects a write at which the change is half made
}

var scenarios = []scenario{
	{
		name: "create", after: cluster(window) + pool(), midway: "method=PUT,nth=1",
		pools: "system:System:2*Standard_D4s_v5 work:User:3*Standard_D4s_v5",
	},
	{
		name: "update", before: cluster(`kubernetes_version = "1.34"`) + pool(), midway: "method=PUT,nth=3",
		after: cluster(`kubernetes_version = "1.35"`, `tags = { a = "b" }`, "pool.node_count = 4", window) +
			pool("node_count = 5"),
		pools: "system:System:4*Standard_D4s_v5 work:User:5*Standard_D4s_v5",
	},
	{
		name: "rotate the default pool", before: cluster(), after: cluster("pool." + bigger),
		midway: "method=DELETE,nth=1", pools: "system:System:2*Standard_D8s_v5",
	},
	{
		name: "rename the default pool", before: cluster(), after: cluster("pool."+bigger, `pool.name = "main"`),
		midway: "method=PUT,nth=2", pools: "main:System:2*Standard_D8s_v5",
	},
	{
		name: "rotate a pool", before: cluster() + pool(), after: cluster() + pool(bigger),
		midway: "method=PUT,nth=2", pools: "system:System:2*Standard_D4s_v5 work:User:3*Standard_D8s_v5",
	},
	{name: "delete", before: cluster() + pool(), midway: "method=DELETE,nth=2"},
}

// TestAChangeRecoversFromAFault is a sample of [TestEveryCallMayFail] that has each fault and each scenario.
func TestAChangeRecoversFromAFault(t *testing.T) {
	for i, fault := range faults {
		scenario := scenarios[i%len(scenarios)]
		t.Run(scenario.name+"/"+fault.name, func(t *testing.T) {
			testenv.SampleIfShort(t)
			t.Parallel()
			if !scenario.run(t, fault, scenario.midway) {
				t.Error("the fault never struck")
			}
		})
	}
}

// TestEveryCallMayFail strikes each call of each change in turn, until one
// run ends without reaching the call that it was to strike.
func TestEveryCallMayFail(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes some thousand applies")
	}
	var struck atomic.Int64
	t.Cleanup(func() { t.Logf("%d faults struck", struck.Load()) })
	for _, scenario := range scenarios {
		for _, fault := range faults {
			t.Run(scenario.name+"/"+fault.name, func(t *testing.T) {
				t.Parallel()
				for nth, reached := 1, true; reached && !t.Failed(); nth++ {
					reached = false
					t.Run(fmt.Sprint(nth), func(t *testing.T) {
						reached = scenario.run(t, fault, fmt.Sprint("nth=", nth))
						if reached {
							struck.Add(1)
						} else if nth == 1 {
							t.Error("the fault never struck")
						}
					})
				}
			})
		}
	}
}

// run applies the change with a fault on the selected call, checks that a further
// apply finishes it, and reports whether the fault struck.
func (s scenario) run(t *testing.T, f fault, selector string) bool {
	r := providertest.NewRoot(t)
	r.MustApply(s.before)
	f.spec += "," + selector
	_, struck := applyWithFault(t, r, s.after, f, providertest.Hooks{})
	converge(t, r, s.after)
	if got := r.Pools(); got != s.pools {
		t.Errorf("the pools are %q, want %q", got, s.pools)
	}
	writes := r.WritesSince(0).String()
	if deleted := strings.Contains(writes, http.MethodDelete+" demo"); deleted != (s.after == "") {
		t.Errorf("deleting the cluster: %t, in %s", deleted, writes)
	}
	return struck
}

// applyWithFault also reports whether the fault struck.
func applyWithFault(
	t *testing.T, r *providertest.Root, config string, f fault, hooks providertest.Hooks,
) (*providertest.Result, bool) {
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	struck := r.Inject(f.spec)
	defer r.ClearFaults()
	if f.kills {
		go func() {
			select {
			case <-struck:
				kill()
			case <-ctx.Done():
			}
		}()
	}
	hooks.Kill = f.kills
	result := r.ApplyWith(ctx, config, hooks)
	select {
	case <-struck:
		return result, true
	default:
		return result, false
	}
}

// converge applies once more, after the one import that a message may ask for.
func converge(t *testing.T, r *providertest.Root, config string) {
	t.Helper()
	if result := r.Apply(config); result.Failed() {
		_, id, advised := strings.Cut(result.Errors()[0].Detail, "terraform import ADDRESS '")
		id, _, _ = strings.Cut(id, "'")
		resource := providertest.TheCluster
		if strings.Contains(id, "/agentPools/") {
			resource = providertest.ThePool
		}
		if !advised || r.Import(resource, id).Failed() {
			t.Fatalf("the next apply fails, and names no command that recovers: %s", result)
		}
		r.MustApply(config)
	}
	r.WantNoChanges(config)
}
