package provider_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// mishaps are the ways in which one call goes wrong. One that lasts outlives every retry.
var mishaps = []struct {
	name, fault string
	kills       bool
}{
	{name: "429", fault: "throttle,retry-after=0s"},
	{name: "500", fault: "error"},
	{name: "lasting 500", fault: "error,times=all"},
	{name: "dropped connection", fault: "drop"},
	{name: "lost answer", fault: "drop,late=true"},
	{name: "failed operation", fault: "fail"},
	{name: "killed before the call", fault: "hang", kills: true},
	{name: "killed after the call", fault: "hang,late=true", kills: true},
}

// TestEveryCallMayFail strikes each call of each change in turn, until one
// run ends without reaching the call that it was to strike.
func TestEveryCallMayFail(t *testing.T) {
	const window = `maintenance_window { allowed { day = "Sunday"; hours = [1, 2] } }`
	changes := []struct{ name, before, after, pools string }{
		{"create", "", cluster(window) + pool(), "system:System:2*Standard_D4s_v5 work:User:3*Standard_D4s_v5"},
		{
			"update", cluster(`kubernetes_version = "1.34"`) + pool(),
			cluster(`kubernetes_version = "1.35"`, `tags = { a = "b" }`, "pool.node_count = 4", window) + pool("node_count = 5"),
			"system:System:4*Standard_D4s_v5 work:User:5*Standard_D4s_v5",
		},
		{"rotate the default pool", cluster(), cluster("pool." + bigger), "system:System:2*Standard_D8s_v5"},
		{"rename the default pool", cluster(), cluster("pool."+bigger, `pool.name = "main"`), "main:System:2*Standard_D8s_v5"},
		{"rotate a pool", cluster() + pool(), cluster() + pool(bigger), "system:System:2*Standard_D4s_v5 work:User:3*Standard_D8s_v5"},
		{"delete", cluster() + pool(), "", ""},
	}
	stride := 1
	if testing.Short() {
		stride = 13
	}
	var struck atomic.Int64
	t.Cleanup(func() { t.Logf("%d faults struck", struck.Load()) })
	for _, change := range changes {
		for _, mishap := range mishaps {
			t.Run(change.name+"/"+mishap.name, func(t *testing.T) {
				t.Parallel()
				for nth, reached := 1, true; reached && !t.Failed(); nth += stride {
					t.Run(fmt.Sprint(nth), func(t *testing.T) {
						reached = false
						r := newRoot(t)
						r.mustApply(change.before)
						if reached = r.applyWithFault(change.after, fmt.Sprintf("%s,nth=%d", mishap.fault, nth), mishap.kills); reached {
							struck.Add(1)
						} else if nth == 1 {
							t.Fatal("the fault never struck")
						}
						r.converge(change.after)
						if got := r.pools(); got != change.pools {
							t.Errorf("the pools are %q, want %q", got, change.pools)
						}
						if deleted := strings.Contains(r.writes(0), http.MethodDelete+" demo"); deleted != (change.after == "") {
							t.Errorf("deleting the cluster: %t, in %s", deleted, r.writes(0))
						}
					})
				}
			})
		}
	}
}

// applyWithFault reports whether the fault struck.
func (r *root) applyWithFault(config, fault string, kills bool) bool {
	ctx, kill := context.WithCancel(r.t.Context())
	defer kill()
	struck := r.Inject(fault)
	defer r.ClearFaults()
	if kills {
		go func() {
			select {
			case <-struck:
				kill()
			case <-ctx.Done():
			}
		}()
	}
	r.applyUntil(ctx, config, kills, func() {})
	select {
	case <-struck:
		return true
	default:
		return false
	}
}

// converge applies once more, after the one import that a message may ask for.
func (r *root) converge(config string) {
	r.t.Helper()
	if result := r.apply(config); result.failed() {
		_, id, advised := strings.Cut(errorsIn(result.diagnostics)[0].Detail, "terraform import ADDRESS '")
		id, _, _ = strings.Cut(id, "'")
		block := "cluster"
		if strings.Contains(id, "/agentPools/") {
			block = "pool"
		}
		if !advised || r.importBlock(block, id).failed() {
			r.t.Fatalf("the next apply fails, and names no command that recovers: %s", result)
		}
		r.mustApply(config)
	}
	r.mustBeSettled(config)
}
