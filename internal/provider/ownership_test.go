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

var infra = providertest.NamedPool("infra", `mode = "System"`, bigger)

const (
	infraPool  = "infra:System:3*Standard_D8s_v5"
	systemPool = "system:System:2*Standard_D4s_v5"
	workPool   = "work:User:3*Standard_D4s_v5"
	biggerWork = "work:User:3*Standard_D8s_v5"
)

func TestADefaultPoolThatIsGoneIsCreatedAgain(t *testing.T) {
	for name, test := range map[string]struct {
		arguments    []string
		noRefresh    bool
		writes, pool string
	}{
		"as it was": {writes: "PUT system", pool: systemPool},
		"with a temporary name that another pool has": {
			arguments: []string{`pool.temporary_name_for_rotation = "infra"`}, writes: "PUT system", pool: systemPool,
		},
		"resized, without a refresh": {
			arguments: []string{"pool." + bigger}, noRefresh: true,
			writes: "PUT system", pool: "system:System:2*Standard_D8s_v5",
		},
		"renamed": {
			arguments: []string{`pool.name = "main"`}, writes: "PUT main", pool: "main:System:2*Standard_D4s_v5",
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.SampleIfShort(t)
			r := deploy(t, cluster()+infra)
			r.Call(http.MethodDelete, r.ClusterID.Pool("system"), "")
			config := cluster(test.arguments...) + infra
			r.NoRefresh = test.noRefresh
			r.MustApply(config)
			r.NoRefresh = false
			wantWrites(t, r, test.writes)
			wantPools(t, r, infraPool, test.pool)
			r.WantNoChanges(config)
		})
	}
}

func TestAPoolThatAnImportGuessedIsNotRotatedAway(t *testing.T) {
	r := deploy(t, cluster()+infra)
	r.Call(http.MethodDelete, r.ClusterID.Pool("system"), "")
	r.Import(providertest.TheCluster, string(r.ClusterID))
	if result := r.MustApply(cluster() + infra); !result.Says("leaves infra running") {
		t.Error(result)
	}
	wantWrites(t, r, "PUT system")
	wantPools(t, r, infraPool, systemPool)

	r.MustApply(cluster(`pool.name = "main"`) + infra) // that apply has confirmed the pool
	wantWrites(t, r, "PUT main, DELETE system, PUT main")
}

func TestNothingIsDeletedForANameThatIsTaken(t *testing.T) {
	other := providertest.NamedPool
	r := deploy(t, cluster()+pool()+other("batch"))
	second := r.ClusterID.Parent().Resource(arm.Clusters, "second")
	r.Put(second, aks.Writable(arm.Clusters, r.Get(r.ClusterID)).
		Without("properties.nodeResourceGroup").Without("properties.identityProfile"))
	for name, config := range map[string]string{
		"another resource's": cluster() + pool(`name = "batch"`) + other("batch"),
		"the default pool's": cluster() + pool(`name = "system"`) + other("batch"),
		"one for two pools":  cluster() + pool(`name = "next"`) + other("batch", `name = "next"`),
		"in another cluster": cluster() + pool(fmt.Sprintf("kubernetes_cluster_id = %q", second)) + other("batch"),
		"another cluster's":  cluster(`name = "second"`) + mayReplace,
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, r.Plan(config), "resource-already-exists", "and then fail to create")
		})
	}
}

func TestTheDefaultPoolCannotTakeAPoolThatAResourceManages(t *testing.T) {
	r := deploy(t, cluster()+infra)
	wantError(t, r.Plan(cluster(`pool.name = "infra"`)+infra), "pool-name-taken", "Both resources")
	delete(r.State, providertest.PoolAt("infra"))
	if result := r.MustApply(cluster(`pool.name = "infra"`)); !result.Says("default-pool-switched") {
		t.Error(result)
	}
	wantWrites(t, r, "")
}

func TestPoolsMayShareATemporaryName(t *testing.T) {
	config := func(size string) string {
		const shared = `temporary_name_for_rotation = "spare"`
		return cluster() + pool(shared, size) + providertest.NamedPool("batch", shared, size)
	}
	r := deploy(t, config(`vm_size = "Standard_D4s_v5"`))
	r.Inject("error,status=400,method=DELETE,times=all")
	r.Apply(config(bigger))
	wantWrites(t, r, "PUT spare, DELETE batch, PUT wortmp, DELETE work")
	r.ClearFaults()
	r.MustApply(config(bigger))
	wantPools(t, r, "batch:User:3*Standard_D8s_v5", systemPool, biggerWork)
}

func TestAClusterUpdateKeepsAPoolChangeMadeInBetween(t *testing.T) {
	r := deploy(t, cluster()+pool())
	// The request is made, and waits. It is sent again once the pool has changed.
	waiting := r.Inject("hang,method=PUT")
	done := make(chan *providertest.Result)
	go func() { done <- r.Apply(cluster(`tags = { a = "b" }`) + pool()) }()
	<-waiting
	r.Edit(r.ClusterID.Pool("work"), "properties.count", arm.Int(7))
	r.ClearFaults()
	if result := <-done; result.Failed() {
		t.Fatal(result)
	}
	wantPools(t, r, systemPool, "work:User:7*Standard_D4s_v5")
}

func TestADefaultPoolThatIsAlsoAResourceIsNotRotatedAway(t *testing.T) {
	r := deploy(t, cluster()+infra)
	r.Call(http.MethodDelete, r.ClusterID.Pool("system"), "")
	r.Import(providertest.TheCluster, string(r.ClusterID))
	adopted := r.State[providertest.TheCluster]
	adopted.Private = nil // as a refresh by release 0.1.0 left it
	r.State[providertest.TheCluster] = adopted
	wantError(t, r.Apply(cluster()+infra), "import it again")
	wantWrites(t, r, "")

	r.Import(providertest.TheCluster, string(r.ClusterID))
	r.MustApply(cluster() + infra)
	wantPools(t, r, infraPool, systemPool)
}

func TestAGuessedPoolKeepsItsOwnRotation(t *testing.T) {
	r := deploy(t, cluster()+infra)
	config := cluster() + providertest.NamedPool("infra", `mode = "System"`, `vm_size = "Standard_D16s_v5"`)
	r.Inject("error,status=400,method=DELETE")
	r.Apply(config)
	r.ClearFaults()
	r.Call(http.MethodDelete, r.ClusterID.Pool("system"), "")
	r.Import(providertest.TheCluster, string(r.ClusterID))
	r.MustApply(config)
	wantPools(t, r, "infra:System:3*Standard_D16s_v5", systemPool)
}

func TestTakingOverAPoolThatTheApplyDeletesKeepsTheOldOne(t *testing.T) {
	r := deploy(t, cluster()+infra)
	wantError(t, r.Apply(cluster(`pool.name = "infra"`)), "plan again")
	wantWrites(t, r, "DELETE infra")
	if result := r.MustApply(cluster(`pool.name = "infra"`)); !result.Says("pool-rotation") {
		t.Error(result)
	}
}
