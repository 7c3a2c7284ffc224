package check_test

import (
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/snapshot"
)

func withNodes(count string) []string {
	return []string{"node_count                  = 2", "node_count = " + count}
}

func TestQuotaOfWhatIsUndecided(t *testing.T) {
	const mayBeRenamed = "undecided apps; "
	renamed := append(withNodes("3"), `= "apps"`, `= "web"`)
	runSnapshotCases(t, map[string]snapshotCase{
		"clusters that were not read": {live: func(a *azure) { a.denied = []arm.Type{arm.Clusters}; a.leave(0) },
			want: "undecided shop; undecided apps; warning quota-exceeded apps; incomplete"},
		"a rename would fit": {edits: renamed, live: func(a *azure) { a.leave(8) },
			want: mayBeRenamed + "warning pool-not-declared shop; warning quota-exceeded apps; incomplete",
			says: "if all that is undecided is new"},
		"not even a rename would fit": {edits: renamed, live: func(a *azure) { a.leave(7) },
			want: mayBeRenamed + "error quota-exceeded apps; warning pool-not-declared shop; incomplete"},
		"a user pool beside the only system pool": {source: poolAlone, want: "create apps",
			live: func(a *azure) { a.bodies[shopCluster] = a.bodies[shopCluster].Without(appsPool) }},
		"spot quota that was not read": {want: "create apps", says: "Its quota was not counted",
			edits: []string{`"appsnew"` + "\n  upgrade_settings { max_surge = \"10%\" }", `"appsnew"
				priority = "Spot"
				eviction_policy = "Delete"
				node_labels = {"kubernetes.azure.com/scalesetpriority" = "spot"}
				node_taints = ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"]`},
			live: func(a *azure) { a.bodies[shopCluster], a.usages = a.bodies[shopCluster].Without(appsPool), nil }},
	})
}

func TestLocksOnNodes(t *testing.T) {
	const scaled, locked = "update apps node_count", "; warning scope-locked apps"
	nodeGroup := arm.GroupID(subscription, "MC_shop")
	lock := func(scope arm.ID, level string) func(*azure) { return func(a *azure) { a.lock(scope, level) } }
	cases := map[string]snapshotCase{
		"scaling out under ReadOnly":     {edits: withNodes("3"), live: lock(nodeGroup, "ReadOnly"), want: scaled + locked},
		"scaling out under CanNotDelete": {edits: withNodes("3"), live: lock(nodeGroup, "CanNotDelete"), want: scaled},

		"scaling in": {edits: withNodes("1"), live: lock(nodeGroup, "CanNotDelete"), want: scaled + locked},
		"scaling in under the subscription's lock": {edits: withNodes("1"), want: scaled + locked,
			live: lock(nodeGroup.Parent(), "CanNotDelete")},
		"scaling in beside a locked address": {edits: withNodes("1"), want: scaled,
			live: lock(nodeGroup.Resource("Microsoft.Network/publicIPAddresses", "ingress"), "CanNotDelete")},
		"locks that were not read": {edits: withNodes("1"), want: scaled, says: "could not read the locks",
			live: func(a *azure) { a.denied, a.bodies[nodeGroup] = []arm.Type{arm.Locks}, arm.Object() }},
	}
	for name, test := range cases {
		test.hasBase = true
		cases[name] = test
	}
	runSnapshotCases(t, cases)
}

func TestLiveRoles(t *testing.T) {
	const assignment = `
resource "azurerm_role_assignment" "network" {
  scope                = data.azurerm_subnet.nodes.id
  role_definition_name = "Network Contributor"
  principal_id         = azurerm_user_assigned_identity.shop.principal_id
}`
	customRole := func(action string) func(*azure) {
		return func(a *azure) {
			id := arm.SubscriptionID(subscription).Resource(arm.RoleDefinitions, "44444444-4444-4444-8444-444444444444")
			a.set(shopRole, "properties.roleDefinitionId", arm.String(id))
			a.bodies[id] = arm.MustParseJSON(`{"properties": {"roleName": "Own", "permissions": [{"actions": ["` +
				action + `"]}]}}`)
		}
	}
	const lacks = "warning subnet-role-missing shop"
	runSnapshotCases(t, map[string]snapshotCase{
		"one that the change keeps": {source: shopRoot + assignment, hasBase: true},
		"one that the change deletes": {source: shopRoot + assignment, hasBase: true, edits: []string{assignment, ""},
			want: lacks},
		"a custom role that is enough": {live: customRole("Microsoft.Network/*")},
		"a custom role that is not":    {live: customRole("*/read"), want: lacks},
	})
}

func TestWhatElseASnapshotShows(t *testing.T) {
	const ownAddresses = 5 * 31
	upgrade := []string{`"1.33.2"`, `"1.35"`}
	runsOld := func(offered string) func(*azure) {
		return func(a *azure) {
			for _, path := range []arm.Path{
				"properties.kubernetesVersion", "properties.currentKubernetesVersion",
				systemPool.Key("orchestratorVersion"), systemPool.Key("currentOrchestratorVersion"),
				appsPool.Key("orchestratorVersion"), appsPool.Key("currentOrchestratorVersion"),
			} {
				a.set(shopCluster, path, arm.String("1.33.2"))
			}
			a.set(snapshot.UpgradeProfileID(shopCluster), "properties.controlPlaneProfile", arm.MustParseJSON(
				`{"kubernetesVersion": "1.33.2", "upgrades": [{"kubernetesVersion": "`+offered+`"}]}`))
		}
	}
	old := string(edited(t, shopRoot, `"1.35"`, `"1.33.2"`))
	mesh := func(revision string) []string {
		return []string{"# cluster", "service_mesh_profile {\n mode = \"Istio\"\n revisions = [\"" + revision + "\"]\n}"}
	}
	listsMesh := func(a *azure) {
		a.region.MeshRevisions = snapshot.Known([]snapshot.MeshRevision{
			{Revision: "asm-1-26", CompatibleWith: map[string][]string{"kubernetes": {"1.34", "1.35"}}},
			{Revision: "asm-1-40", CompatibleWith: map[string][]string{"kubernetes": {"1.36", "1.37"}}},
		})
	}
	const meshed = "update shop service_mesh_profile service_mesh_profile.mode service_mesh_profile.revisions"
	runSnapshotCases(t, map[string]snapshotCase{
		"a subnet with room beside others": {edits: withNodes("3"), hasBase: true, want: "update apps node_count",
			live: func(a *azure) { a.used = ownAddresses + 290 }},
		"a subnet that others fill": {edits: withNodes("4"), hasBase: true, says: "since others use 291",
			live: func(a *azure) { a.used = ownAddresses + 291 },
			want: "update apps node_count; warning subnet-taken-by-others apps"},

		"an upgrade that is offered": {source: old, edits: upgrade, hasBase: true, live: runsOld("1.35.1"),
			want: "update shop kubernetes_version"},
		"an upgrade that is not": {source: old, edits: upgrade, hasBase: true, live: runsOld("1.34.1"),
			want: "update shop kubernetes_version; error upgrade-skips-minor-version shop"},

		"a listed revision": {edits: mesh("asm-1-26"), hasBase: true, live: listsMesh, want: meshed},
		"an unlisted revision": {edits: mesh("asm-1-30"), hasBase: true, live: listsMesh,
			want: meshed + "; error istio-revision-retired shop", says: "did not list"},
		"a revision that may have arrived": {edits: mesh("asm-1-41"), hasBase: true, live: listsMesh,
			want: meshed + "; warning istio-revision-retired shop"},
		"a revision for newer clusters": {edits: mesh("asm-1-40"), hasBase: true, live: listsMesh,
			want: meshed + "; error istio-revision-incompatible shop"},

		"a pool whose upgrade failed": {want: "warning provisioning-not-succeeded apps",
			live: func(a *azure) { a.set(shopCluster, appsPool.Key("provisioningState"), arm.String("Failed")) }},
		"a pool of a cluster that is not there": {source: poolAlone,
			edits: []string{"data.azurerm_kubernetes_cluster.shop.id", `"` + string(shopCluster) + `2"`},
			want:  "create apps; warning reference-not-found apps"},
		"a cluster that a data source does not find": {source: poolAlone,
			live: func(a *azure) { delete(a.bodies, shopCluster) }, want: "create apps; warning data-source-not-found shop"},
		"a new cluster in a group that is not there": {source: newClusterIn(`"other"`),
			want: "create new; warning reference-not-found new", says: "resourceGroups/other"},
		"a new cluster in a group that is there": {source: newClusterIn(`"SHOP"`), want: "create new",
			live: func(a *azure) { delete(a.bodies, shopCluster) }},
		"the identities that AKS makes for a new cluster": {want: "create new", source: newClusterUnderAzapi,
			live: func(a *azure) { delete(a.bodies, shopCluster) }},
		"a new cluster in a group that the plan makes": {want: "create new", source: newClusterIn("azurerm_resource_group.other.name") + `
			resource "azurerm_resource_group" "other" {
				name     = "other"
				location = "westeurope"
			}`},
		"a subnet that is not there": {source: poolAlone,
			edits: []string{"data.azurerm_subnet.nodes.id", `"` + string(shopSubnet) + `2"`},
			live:  func(a *azure) { a.bodies[shopCluster] = a.bodies[shopCluster].Without(appsPool) },
			want:  "create apps; warning reference-not-found apps"},
		"a cluster deleted by hand": {hasBase: true, live: func(a *azure) { delete(a.bodies, shopCluster) },
			want: "create shop; create apps; warning drift-undone shop"},
		"a state's ID of two parts": {hasState: true, source: poolAlone + `
			resource "azurerm_monitor_diagnostic_setting" "logs" { name = "logs" }
			resource "terraform_data" "x" { count = azurerm_monitor_diagnostic_setting.logs.id == "" ? 0 : 1 }`,
			state: string(edited(t, shopState, `"resources": [`, `"resources": [{
				"mode": "managed", "type": "azurerm_monitor_diagnostic_setting", "name": "logs",
				"provider": "provider[\"registry.terraform.io/hashicorp/azurerm\"]",
				"instances": [{"attributes": {"id": "`+string(shopCluster)+`|logs", "name": "logs"}}]},`))},
		"a tag that Azure has in decomposed Unicode": {source: shopRoot, edits: []string{"# cluster", `tags = { "clé" = "café" }`},
			live: func(a *azure) { a.set(shopCluster, "tags", decomposedTags) }},
		"the same, under azapi": {source: tagsUnderAzapi, hasBase: true,
			want: "warning pool-not-declared shop; warning pool-not-declared shop",
			live: func(a *azure) { a.set(shopCluster, "tags", decomposedTags) }},
		"a secret tag added by hand": {hasBase: true, want: "update shop tags(drift); warning drift-undone shop",
			live: func(a *azure) { a.set(shopCluster, "tags.token", arm.String(arm.Redacted)) }},
		"locks and roles that were denied": { // as for an identity that may read only other groups
			live: func(a *azure) { a.bodies, a.denied = nil, []arm.Type{arm.Locks, arm.RoleAssignments} },
			want: "undecided shop; undecided apps; warning subnet-role-missing shop; incomplete"},
	})
}

// newClusterIn declares a cluster that does not run yet.
func newClusterIn(group string) string {
	return `resource "azurerm_kubernetes_cluster" "new" {
  name                = "new"
  resource_group_name = ` + group + `
  location            = "westeurope"
  dns_prefix          = "new"
  identity { type = "SystemAssigned" }
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4ds_v5"
    node_count = 2
    upgrade_settings { max_surge = "10%" }
  }
}`
}

var decomposedTags = arm.MustParseJSON(`{"cle\u0301": "cafe\u0301"}`)

const tagsUnderAzapi = `resource "azapi_resource" "shop" {
  type      = "Microsoft.ContainerService/managedClusters@2025-10-01"
  name      = "shop"
  location  = "westeurope"
  parent_id = "` + string(shopGroup) + `"
  tags      = { "clé" = "café" }
  body      = { properties = { dnsPrefix = "shop" } }
}`

const newClusterUnderAzapi = `resource "azapi_resource" "new" {
  type      = "Microsoft.ContainerService/managedClusters@2025-10-01"
  name      = "new"
  location  = "westeurope"
  parent_id = "` + string(shopGroup) + `"
  identity { type = "SystemAssigned" }
  body = { properties = {
    dnsPrefix         = "new"
    addonProfiles     = { azurepolicy = { enabled = true } }
    agentPoolProfiles = [{ name = "system", mode = "System", vmSize = "Standard_D4ds_v5", count = 2 }]
  } }
}`
