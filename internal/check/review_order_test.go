package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/testenv/checkcase"
)

type (
	cases = map[string]checkcase.Case
	edits = []checkcase.Edit
)

const (
	groupPath   = "/subscriptions/s/resourceGroups/rg/providers/"
	subnetsPath = groupPath + "Microsoft.Network/virtualNetworks/net/subnets/"
	clusterType = "Microsoft.ContainerService/managedClusters"

	onCluster    = `"dependsOn": ["c"]`
	clusterInARM = `{"type": "` + clusterType + `", "apiVersion": "2025-10-01", "name": "c", "location": "westeurope",
		"identity": {"type": "SystemAssigned"}, "properties": {"dnsPrefix": "c", "agentPoolProfiles": [
		{"name": "system", "mode": "System", "count": 2, "vmSize": "Standard_D4s_v5"}]}}`
	clusterIDInARM = "resourceId('" + clusterType + "', 'c')"
)

var plainCluster = checkcase.Cluster("", "")

func templateOf(resources ...string) string {
	return `{"contentVersion": "1.0.0.0", "resources": [` + strings.Join(resources, ",") + "]}"
}

func moduleOf(name, members string, resources ...string) string {
	return fmt.Sprintf(`{"type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01", "name": %q, %s,
		"properties": {"expressionEvaluationOptions": {"scope": "inner"}, "template": %s}}`,
		name, members, templateOf(resources...))
}

func poolInARM(name, members, properties string) string {
	return fmt.Sprintf(`{"type": "`+clusterType+`/agentPools", "apiVersion": "2025-10-01", "name": %q, %s,
		"properties": {%s "count": 1, "vmSize": "Standard_D4s_v5"}}`, name, members, properties)
}

// amendment declares an azapi_update_resource of the cluster.
func amendment(properties string) string {
	return `resource "azapi_update_resource" "u" {; type = "` + clusterType + `@2025-10-01"
		resource_id = azurerm_kubernetes_cluster.c.id; body = { properties = { ` + properties + " } }; }; "
}

func TestMissingDependencies(t *testing.T) {
	const unordered = `"dependsOn": []`
	reader := `{"type": "A.B/things", "apiVersion": "2020-01-01", "name": "t",
		"properties": {"host": "[reference(` + clusterIDInARM + `, '2025-10-01').fqdn]"}}`
	checkcase.Run(t, cases{
		"a pool beside its cluster": {
			Source: templateOf(clusterInARM, poolInARM("c/work", unordered, "")),
			Want:   "error dependency-missing", Says: "dependsOn", Mends: edits{{Old: unordered, New: onCluster}},
		},
		"a cluster that a later module writes again": {
			Source: templateOf(moduleOf("c", `"comments": ""`, clusterInARM),
				moduleOf("pool", unordered, poolInARM("c/work", `"comments": ""`, "")),
				moduleOf("again", `"dependsOn": ["c", "pool"]`, clusterInARM)),
			Want: "error dependency-missing", Says: "belongs to", Mends: edits{{Old: unordered, New: onCluster}},
		},
		"a module that reads the cluster": {
			Source: templateOf(moduleOf("c", `"comments": ""`, clusterInARM), moduleOf("m", unordered, reader)),
			Want:   "error dependency-missing", Says: "properties.fqdn", Mends: edits{{Old: unordered, New: onCluster}},
		},
		"a data source of a new group": {
			Source: plainCluster + `resource "azurerm_resource_group" "g" {; name = "other"; location = "westeurope"; }
				locals { group = azurerm_resource_group.g.name }
				data "azurerm_resource_group" "d" { name = local.group }`,
			Want: "error dependency-missing", Says: "before azurerm_resource_group.g creates it",
			Mends: edits{
				{Old: "= local.group", New: "= azurerm_resource_group.g.name"},
				{Old: "= local.group", New: `= "third"`},
			},
		},
		"a data source": {
			Source: plainCluster + `data "azurerm_kubernetes_cluster" "d" {; resource_group_name = "rg"; name = "c"; }`,
			Want:   "error dependency-missing", Says: "read during the plan",
			Mends: edits{
				{Old: `"rg"; name = "c"`, New: `"rg"; name = azurerm_kubernetes_cluster.c.name`},
				{Old: `"rg"; name = "c"`, New: `"rg"; name = "other"`},
			},
		},
		"a resource group by its name": {
			Source: plainCluster + `resource "azurerm_resource_group" "g" {; name = "rg"; location = "westeurope"; }`,
			Want:   "warning dependency-missing", Says: "lies in the resource group",
			Mends: edits{{Old: `_name = "rg"`, New: "_name = azurerm_resource_group.g.name"}},
		},
	})
}

func TestATemplateWaitsThroughAnyChain(t *testing.T) {
	thing := func(name, dependencies string) string {
		return fmt.Sprintf(`{"type": "A.B/things", "apiVersion": "2020-01-01", "name": %q, "dependsOn": [%s]}`,
			name, dependencies)
	}
	chain := []string{clusterInARM, thing("aside", ""), thing("t0", `"aside", "c"`)}
	for i := range 70 { // more than the bits of a word
		chain = append(chain, thing(fmt.Sprint("t", i+1), fmt.Sprintf(`"t%d"`, i)))
	}
	const unordered = `"dependsOn": [ "aside" ]`
	pool := poolInARM("c/work", unordered, "")
	checkcase.Run(t, cases{
		"of resources": {
			Source: templateOf(append(chain, pool)...), Want: "error dependency-missing", Says: "dependsOn",
			Mends: edits{
				{Old: unordered, New: `"dependsOn": ["t0"]`}, {Old: unordered, New: `"dependsOn": ["aside", "t70"]`},
				{Old: `"aside", "dependsOn": []`, New: `"aside", ` + onCluster},
			},
		},
		"of modules": {
			Source: templateOf(moduleOf("c", `"comments": ""`, clusterInARM), thing("aside", ""),
				moduleOf("m", onCluster, thing("inner", "")),
				moduleOf("pool", unordered, poolInARM("c/work", `"comments": ""`, ""))),
			Want: "error dependency-missing", Says: "belongs to", Mends: edits{{Old: unordered, New: `"dependsOn": ["m"]`}},
		},
	})
}

func TestRaces(t *testing.T) {
	extension := func(name, members string) string {
		return fmt.Sprintf(`{"type": "Microsoft.KubernetesConfiguration/extensions", "apiVersion": "2023-05-01",
			"scope": "`+clusterType+`/c", "name": %[1]q, %[2]s, "properties": {"extensionType": "microsoft.%[1]s"}}`,
			name, members)
	}
	inSubnets := func(nodes, pods string) string {
		return fmt.Sprintf("vnet_subnet_id = %q; pod_subnet_id = %q", subnetsPath+nodes, subnetsPath+pods)
	}
	rotated := func(name, maxPods, temporary string) string {
		return checkcase.Pool(name, fmt.Sprintf("max_pods = %s; temporary_name_for_rotation = %q", maxPods, temporary))
	}
	const loop = `"count": 3`
	checkcase.Run(t, cases{
		"an update and a pool": {
			Source: plainCluster + checkcase.Pool("work", "") + amendment("enableNamespaceResources = true"),
			Want:   "warning writes-race", Says: "azurerm_kubernetes_cluster_node_pool.work",
			Mends: edits{
				{Old: "body =", New: "depends_on = [azurerm_kubernetes_cluster_node_pool.work]; body ="},
				{Old: "body =", New: `retry = { error_message_regex = ["EtagMismatch"] }; body =`},
			},
		},
		"two extensions": {
			Source: templateOf(clusterInARM, extension("flux", onCluster), extension("dapr", `"dependsOn": [ "c" ]`)),
			Want:   "warning writes-race", Says: "EtagMismatch", Mends: edits{{Old: `[ "c" ]`, New: `["flux"]`}},
		},
		"pod subnets in a loop": {
			Source: templateOf(clusterInARM, poolInARM("[concat('c/work', copyIndex())]",
				onCluster+`, "copy": {"name": "pools", `+loop+"}",
				`"podSubnetID": "[concat('`+subnetsPath+`pods', copyIndex())]",`)),
			Want: "warning writes-race", Says: "@batchSize(1)",
			Mends: edits{
				{Old: loop, New: loop + `, "mode": "serial", "batchSize": 1`}, {Old: "pods', copyIndex()", New: "pods'"},
			},
		},
		"pod subnets under azurerm": {
			Source: plainCluster + checkcase.Pool("a", inSubnets("a", "podsa")) + checkcase.Pool("b", inSubnets("b", "podsb")),
			Want:   "warning writes-race", Says: "SetVNetOwnershipFailed",
			Mends: edits{{Old: "subnets/b", New: "subnets/a"}, {Old: "net/subnets/podsb", New: "other/subnets/podsb"}},
		},
		"its own name for the temporary one": {
			Source: plainCluster + rotated("a", "30", "a"), Want: "warning temporary-name-taken", Says: "next rotation",
			Mends: edits{{Old: `rotation = "a"`, New: `rotation = "temp"`}},
		},
		"one temporary name": {
			Before: plainCluster + rotated("a", "30", "temp") + rotated("b", "30", "temp"),
			Source: plainCluster + rotated("a", "50", "temp") + rotated("b", "60", "temp"),
			Want:   "warning writes-race", Says: "temporary pool",
			Mends: edits{{Old: rotated("b", "60", "temp"), New: rotated("b", "60", "tempb")}, {Old: "60", New: "30"}},
		},
	})
}
