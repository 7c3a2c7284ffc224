package provider_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
)

func TestCreateNeverAdopts(t *testing.T) {
	r := providertest.NewRoot(t)
	r.MustApply(cluster())
	clear(r.State)
	start := len(r.Requests())
	wantError(t, r.Apply(cluster(`tags = { a = "b" }`)), "exists already", "terraform import")
	if r.WritesSince(start).String() != "" || len(r.State) > 0 {
		t.Errorf("it sent %q, and stored %d resources", r.WritesSince(start).String(), len(r.State))
	}
}

func TestUpdatesKeepWhatOthersSet(t *testing.T) {
	const foreign arm.Path = "properties.nodeResourceGroupProfile.restrictionLevel" // no argument stands for it
	r := providertest.NewRoot(t)
	r.MustApply(cluster())
	result := r.ApplyWith(t.Context(), cluster(`tags = { a = "b" }`), providertest.Hooks{AfterPlan: func() {
		r.Edit(r.ClusterID, foreign, arm.String("ReadOnly"))
		r.Edit(r.ClusterID, "sku.tier", arm.String("Standard"))
		r.Inject("error,method=PUT,status=412,code=PreconditionFailed")
	}})
	live := r.Get(r.ClusterID)
	kept := live.Get(foreign).Is("ReadOnly") && live.Get("sku.tier").Is("Standard")
	if result.Failed() || !kept || !live.Get("tags.a").Is("b") {
		t.Errorf("%s\n%s", result, live)
	}
}

func TestWhatAKSChangesByItselfIsNoDrift(t *testing.T) {
	config := cluster(`kubernetes_version = "1.35.1"`, `automatic_upgrade_channel = "patch"`) +
		pool("auto_scaling_enabled = true", "min_count = 1", "max_count = 9")
	r := providertest.NewRoot(t)
	r.MustApply(config)
	r.Edit(r.ClusterID, "properties.kubernetesVersion", arm.String("1.35.2"))
	r.Edit(r.ClusterID.Pool("work"), "properties.count", arm.Int(7))
	r.WantNoChanges(config)
}

func TestAWrongPredictionOnlyWarns(t *testing.T) {
	r := providertest.NewRoot(t)
	result := r.ApplyWith(t.Context(), cluster(), providertest.Hooks{EditPlan: func(planned arm.Value) arm.Value {
		return planned.With("default_node_pool.max_pods", arm.Int(17))
	}})
	if result.Failed() || r.State[providertest.TheCluster].Tainted || !result.Says("but Azure chose 250") {
		t.Fatal(result)
	}
	r.MustApply(cluster())
	if got := r.Attributes(providertest.TheCluster).Get("default_node_pool.max_pods"); !got.Equal(arm.Int(250)) {
		t.Errorf("after a refresh max_pods is %s", got)
	}
}

func TestAnInterruptedCreateSaysHowToRecover(t *testing.T) {
	t.Parallel() // it waits for a timeout
	configs := map[string]string{"nterrupted": cluster(), "imed out": cluster(`timeouts { create = "1s" }`)}
	for cause, config := range configs {
		r := providertest.NewRoot(t)
		ctx, interrupt := context.WithCancel(t.Context())
		r.Inject("stuck")
		polling := r.Inject("hang,method=GET,path=operations")
		go func() {
			<-polling
			if cause == "nterrupted" {
				interrupt()
			}
		}()
		wantError(t, r.ApplyWith(ctx, config, providertest.Hooks{}), cause, "terraform import")
		interrupt()
		r.ClearFaults()
		converge(t, r, config)
	}
}

func TestRotationLeavesOtherPoolsAlone(t *testing.T) {
	r := providertest.NewRoot(t)
	r.MustApply(cluster() + pool())
	start := len(r.Requests())
	result := r.Apply(cluster("pool."+bigger, `pool.temporary_name_for_rotation = "work"`) + pool())
	wantError(t, result, "did not make")
	if r.WritesSince(start).String() != "" {
		t.Errorf("it sent %s", r.WritesSince(start).String())
	}
}

func TestRotationNeedsRoomInTheSubnet(t *testing.T) {
	flat := []string{"pool.node_count = 3", `network_profile { network_plugin = "azure" }`, inSubnet}
	r := providertest.NewRoot(t)
	addNetwork(r, "10.1.0.0/25")
	r.MustApply(cluster(flat...))
	start := len(r.Requests())
	wantError(t, r.Apply(cluster(append(flat, "pool."+bigger)...)), "subnet")
	if r.WritesSince(start).String() != "" {
		t.Errorf("it sent %s", r.WritesSince(start).String())
	}
}

func TestAPoolsRotationNeedsRoomInTheSubnet(t *testing.T) {
	flat := cluster("pool.node_count = 1", `network_profile { network_plugin = "azure" }`, inSubnet)
	subnet := strings.TrimPrefix(inSubnet, "pool.")
	r := providertest.NewRoot(t)
	addNetwork(r, "10.1.0.0/25")
	r.MustApply(flat + pool(subnet, "node_count = 2"))
	r.TakeWrites()
	wantError(t, r.Apply(flat+pool(subnet, "node_count = 2", bigger)), "subnet-too-small")
	wantWrites(t, r, "")
}

func TestARefusalNeverLeadsToDeleting(t *testing.T) {
	r := providertest.NewRoot(t)
	r.MustApply(cluster())
	r.Inject("error,method=PUT,status=400,code=QuotaExceeded,times=all")
	wantError(t, r.Apply(cluster("pool."+bigger)+mayReplace), "QuotaExceeded")
	if strings.Contains(r.WritesSince(0).String(), http.MethodDelete) {
		t.Errorf("it sent %s", r.WritesSince(0).String())
	}
}

func TestSubscriptions(t *testing.T) {
	r := providertest.NewRoot(t)
	r.MustApply(cluster())
	r.Env["ARM_SUBSCRIPTION_ID"] = "99999999-9999-9999-9999-999999999999"
	r.MustApply(cluster(`tags = { a = "b" }`)) // its own ID says where it is
	clear(r.State)
	r.Env["ARM_SUBSCRIPTION_ID"] = ""
	wantError(t, r.Plan(cluster()), "subscription_id")
}

func TestANetworkThatCannotBeReadStopsNothing(t *testing.T) {
	r := providertest.NewRoot(t)
	addNetwork(r, "10.1.0.0/20")
	denied := r.Inject("error,method=GET,path=virtualNetworks,status=403,code=AuthorizationFailed,times=all")
	r.MustApply(cluster(inSubnet))
	select {
	case <-denied:
	default:
		t.Error("the provider did not try to read the network")
	}
}

func TestARotationChecksItsTagBeforeEachWrite(t *testing.T) {
	r := providertest.NewRoot(t)
	r.MustApply(cluster())
	// Someone takes the tag off the stand-in while the provider waits to delete the old pool.
	waiting := r.Inject("hang,method=DELETE,path=agentPools/system")
	done := make(chan *providertest.Result)
	go func() { done <- r.Apply(cluster("pool." + bigger)) }()
	<-waiting
	r.Edit(r.ClusterID.Pool("systmp"), "properties.tags", arm.Object())
	r.ClearFaults()
	wantError(t, <-done, "lacks the tag slipway-stands-in-for")
	if r.Get(r.ClusterID.Pool("systmp")).IsAbsent() {
		t.Error("the pool was deleted")
	}
}
