package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/testenv"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
)

func lock(r *providertest.Root, scope arm.ID, level string) (unlock func()) {
	id := scope.Resource(arm.Locks, "keep")
	r.Put(id, arm.Object().With("properties.level", arm.String(level)))
	return func() { r.Call(http.MethodDelete, id, "") }
}

func TestALockRefusesThePlan(t *testing.T) {
	r := deploy(t, cluster(window)+pool())
	group, work := r.ClusterID.Parent(), r.ClusterID.Pool("work")
	nodeGroup := arm.GroupID(r.Subscription, r.Get(r.ClusterID).Get("properties.nodeResourceGroup").Text())
	rotated, scaled := cluster(window)+pool(bigger), cluster(window)+pool("node_count = 4")
	for name, test := range map[string]struct {
		scope         arm.ID
		level, config string
		refused       bool
	}{
		"default pool's rotation": {group, "CanNotDelete", cluster(window, "pool."+bigger) + pool(), true},
		"default pool's rename":   {r.ClusterID, "CanNotDelete", cluster(window, `pool.name = "main"`) + pool(), true},
		"subscription":            {group.Parent(), "CanNotDelete", rotated, true},
		"pool":                    {work, "CanNotDelete", rotated, true},
		"node resource group":     {nodeGroup, "CanNotDelete", rotated, true},
		"replacement":             {group, "CanNotDelete", cluster(window) + pool(`name = "other"`), true},
		"window's removal":        {group, "CanNotDelete", cluster(`tags = { a = "b" }`) + pool(), true},
		"read-only":               {work, "ReadOnly", scaled, true},
		"no deletion":             {group, "CanNotDelete", scaled, false},
		"another pool":            {r.ClusterID.Pool("system"), "ReadOnly", rotated, false},
	} {
		t.Run(name, func(t *testing.T) {
			defer lock(r, test.scope, test.level)()
			result := r.Plan(test.config)
			if result.Failed() != test.refused || result.Says("scope-locked") != test.refused {
				t.Error(result)
			}
		})
	}
}

func TestWhatComesAfterThePlanStopsTheFirstWrite(t *testing.T) {
	stopCluster := func(r *providertest.Root) { r.Call(http.MethodPost, r.ClusterID+"/stop", "") }
	lockGroup := func(r *providertest.Root) { lock(r, r.ClusterID.Parent(), "CanNotDelete") }
	for name, test := range map[string]struct {
		config, says string
		interfere    func(*providertest.Root)
	}{
		"lock":                 {cluster("pool."+bigger, `tags = { a = "b" }`) + pool(), "scope-locked", lockGroup},
		"lock, for a deletion": {cluster(), "scope-locked", lockGroup},
		"lock, with rights on the group": {cluster() + pool(bigger), "scope-locked", func(r *providertest.Root) {
			lockGroup(r)
			r.Inject("error,status=403,times=all,path=" + r.Subscription + "/providers/" + string(arm.Locks))
		}},
		"stopped cluster":         {cluster("pool."+bigger) + pool(), aks.RuleClusterStopped, stopCluster},
		"stopped cluster, a pool": {cluster() + pool(bigger), aks.RuleClusterStopped, stopCluster},
		"stopped pool": {cluster() + pool(bigger), "pool-stopped", func(r *providertest.Root) {
			r.Edit(r.ClusterID.Pool("work"), powerState, arm.String("Stopped"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.SampleIfShort(t)
			r := deploy(t, cluster()+pool())
			hooks := providertest.Hooks{AfterPlan: func() { test.interfere(r) }}
			wantError(t, r.ApplyWith(t.Context(), test.config, hooks), test.says)
			wantWrites(t, r, "")
		})
	}
}

func TestLocksThatCannotBeReadStopNothing(t *testing.T) {
	r := deploy(t, cluster())
	r.Inject("error,status=403,times=all,path=locks")
	r.MustApply(cluster("pool." + bigger))
}

func TestAStoppedPoolStaysStopped(t *testing.T) {
	r := deploy(t, cluster()+pool())
	work := r.ClusterID.Pool("work")
	// A recording of AKS shows a count of 0 for a stopped pool.
	r.Put(work, aks.Writable(arm.Pools, r.Get(work)).
		With(powerState, arm.String("Stopped")).With("properties.count", arm.Int(0)))
	r.WantNoChanges(cluster() + pool())
	for _, argument := range []string{bigger, `name = "other"`, `priority = "Spot"`} {
		wantError(t, r.Plan(cluster()+pool(argument)), "pool-stopped", "az aks nodepool start")
	}
	r.MustApply(cluster(`tags = { a = "b" }`) + pool(`tags = { a = "b" }`))
	if !isStopped(r.Get(work)) {
		t.Error("the pool runs")
	}
}

func TestWhatNeedsAStepByHandIsRefused(t *testing.T) {
	const proxy = `http_proxy_config { http_proxy = "http://proxy.example.com:3128/" }`
	kms := func(access string) string {
		return cluster(`identity { type = "UserAssigned"; identity_ids = ["`+identities+`/control"] }`,
			`api_server_access_profile { virtual_network_integration_enabled = true }`,
			fmt.Sprintf(`key_management_service { key_vault_network_access = %q; `+
				`key_vault_key_id = "https://vault1.vault.azure.net/keys/k/0123456789abcdef0123456789abcdef" }`,
				access))
	}
	for name, test := range map[string]struct{ before, after, says string }{
		"vault to private": {kms("Public"), kms("Private"), "two applies"},
		"vault to public":  {kms("Private"), kms("Public"), "kubectl replace"},
		"proxy removed":    {cluster(proxy), cluster(), "--disable-http-proxy"},
		"proxy emptied":    {cluster(proxy), cluster(`http_proxy_config { no_proxy = ["a.test"] }`), "az aks update"},
	} {
		t.Run(name, func(t *testing.T) {
			r := providertest.NewRoot(t)
			r.Put(r.ClusterID.Parent().Resource("Microsoft.KeyVault/vaults", "vault1"),
				arm.MustParseJSON(`{"location": "westeurope"}`))
			r.MustApply(test.before)
			wantError(t, r.Plan(test.after+mayDisrupt), "change-needs-manual-step", test.says)
		})
	}
}

func TestTheImageUpgradeIsNamedAtPlanAndAfterTheApply(t *testing.T) {
	const (
		outbound  = `network_profile { network_plugin = "azure"; outbound_type = %q }`
		principal = `service_principal { client_id = "00000000-0000-0000-0000-000000000001"; client_secret = "s3cr3t" }`
		command   = "az aks nodepool upgrade --node-image-only --resource-group 'rg' --cluster-name 'demo'"
	)
	for before, after := range map[string]string{
		cluster(fmt.Sprintf(outbound, "loadBalancer")): cluster(fmt.Sprintf(outbound, "managedNATGateway")),
		cluster(principal): cluster(),
		cluster():          cluster(`bootstrap_profile { artifact_source = "Cache" }`),
	} {
		if result := deploy(t, before).MustApply(after + mayDisrupt); strings.Count(result.String(), command) != 2 {
			t.Error(result)
		}
	}
}

func TestOnlyAControlPlaneThatIsUpgradedAloneIsWarnedOf(t *testing.T) {
	config := func(controlPlane, pool string) string {
		return cluster(`automatic_upgrade_channel = "patch"`,
			fmt.Sprintf("kubernetes_version = %q", controlPlane), fmt.Sprintf("pool.orchestrator_version = %q", pool))
	}
	r := deploy(t, config("1.34", "1.34"))
	for pool, warns := range map[string]bool{"1.34": true, "1.35": false} {
		if result := r.Plan(config("1.35", pool)); result.Says("control-plane-upgrade-under-channel") != warns {
			t.Errorf("with the pool at %s: %s", pool, result)
		}
	}
}

func TestAReplacementNeedsRoomInTheSubnet(t *testing.T) {
	r := providertest.NewRoot(t)
	addNetwork(r, "10.1.0.0/24")
	subnet := `vnet_subnet_id = "` + network + `/subnets/nodes"`
	flat := cluster(inSubnet, `network_profile { network_plugin = "azure" }`)
	r.MustApply(flat + pool(subnet))
	r.TakeWrites()
	wantError(t, r.Apply(flat+pool(subnet, `name = "next"`, "max_pods = 110")), "subnet-too-small")
	wantWrites(t, r, "")

	r.MustApply(flat + pool(subnet, `name = "next"`, "max_pods = 45")) // it fits once the old pool is gone
	wantWrites(t, r, "DELETE work, PUT next")
}
