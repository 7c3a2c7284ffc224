package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
)

// cluster returns a cluster's block. Arguments of its default pool start with "pool.".
func cluster(arguments ...string) string {
	own := map[string]string{"name": `"demo"`, "resource_group_name": `"rg"`, "location": `"westeurope"`, "dns_prefix": `"demo"`}
	pool := map[string]string{"name": `"system"`, "vm_size": `"Standard_D4s_v5"`, "node_count": "2"}
	var blocks, poolBlocks string
	for _, argument := range arguments {
		attributes, nested := own, &blocks
		if rest, ok := strings.CutPrefix(argument, "pool."); ok {
			argument, attributes, nested = rest, pool, &poolBlocks
		}
		if name, value, _ := strings.Cut(argument, " = "); strings.Contains(name, "{") {
			*nested += spread(argument)
		} else {
			attributes[name] = value
		}
	}
	if !strings.Contains(blocks, "service_principal") && !strings.HasPrefix(blocks, "identity") {
		blocks += "identity { type = \"SystemAssigned\" }\n"
	}
	return fmt.Sprintf("cluster {\n%s%sdefault_node_pool {\n%s%s}\n}\n", lines(own), blocks, lines(pool), poolBlocks)
}

// pool returns the block of a pool named work.
func pool(arguments ...string) string {
	own := map[string]string{"name": `"work"`, "kubernetes_cluster_id": "cluster_id", "vm_size": `"Standard_D4s_v5"`, "node_count": "3"}
	var blocks string
	for _, argument := range arguments {
		if name, value, _ := strings.Cut(argument, " = "); strings.Contains(name, "{") {
			blocks += spread(argument)
		} else {
			own[name] = value
		}
	}
	return "pool {\n" + lines(own) + blocks + "}\n"
}

func lines(attributes map[string]string) (text string) {
	for name, value := range attributes {
		text += name + " = " + value + "\n"
	}
	return text
}

// spread lets a test write a block on one line, as in "a { b = 1; c = 2 }".
func spread(block string) string {
	return strings.NewReplacer("{ ", "{\n", "; ", "\n", " }", "\n}").Replace(block) + "\n"
}

const (
	bigger     = `vm_size = "Standard_D8s_v5"`
	mayDisrupt = "provider { allow_disruptive_changes = [\"demo\"] }\n"
	mayReplace = "provider { allow_cluster_replacement = [\"demo\"] }\n"

	network    = `${group_id}/providers/Microsoft.Network/virtualNetworks/net`
	identities = `${group_id}/providers/Microsoft.ManagedIdentity/userAssignedIdentities`

	rotation = "PUT %[1]s, PUT %[2]s, PUT %[2]s, DELETE %[2]s, PUT %[2]s, PUT %[1]s, PUT %[1]s, DELETE %[1]s"
)

func kubelet(name string) string {
	return fmt.Sprintf(`kubelet_identity { client_id = "%[1]s"; object_id = "%[1]s"; user_assigned_identity_id = "%s/%s" }`,
		"00000000-0000-0000-0000-00000000000"+name[len(name)-1:], identities, name)
}

func (r *root) addNetwork(nodes string) {
	r.t.Helper()
	r.put(r.cluster.Parent().Resource("Microsoft.Network/virtualNetworks", "net"), arm.MustParseJSON(`{"location": "westeurope", "properties": {
		"addressSpace": {"addressPrefixes": ["10.1.0.0/16"]},
		"subnets": [
			{"name": "nodes", "properties": {"addressPrefix": "`+nodes+`"}},
			{"name": "api", "properties": {"addressPrefix": "10.1.255.0/28", "delegations": [
				{"name": "aks", "properties": {"serviceName": "Microsoft.ContainerService/managedClusters"}}]}}]}}`))
}

func TestChangesKeepTheCluster(t *testing.T) {
	const (
		own        = `identity { type = "UserAssigned"; identity_ids = ["` + identities + `/control"] }`
		inSubnet   = `pool.vnet_subnet_id = "` + network + `/subnets/nodes"`
		integrated = `api_server_access_profile { virtual_network_integration_enabled = true; subnet_id = "` + network + `/subnets/api" }`
		windows    = `windows_profile { admin_username = "captain"; admin_password = "Correct-Horse-42-Battery"%s }`
		flat       = `network_profile { network_plugin = "azure"%s }`
		overlay    = `network_profile { network_plugin = "azure"; network_plugin_mode = "overlay"%s }`
		kms        = `key_management_service { key_vault_key_id = "https://vault1.vault.azure.net/keys/k/0123456789abcdef0123456789abcdef"; key_vault_network_access = "%s" }`
	)
	with := fmt.Sprintf
	defaultRotation := with(rotation, "systmp", "system")
	tests := []struct {
		name          string
		before, after string
		optIn         bool   // it needs allow_disruptive_changes
		warns         string // a rule
		writes        string
		pools         string
	}{
		{name: "only a timeout", before: cluster(), after: cluster(`timeouts { update = "2h" }`)},
		{name: "tags", before: cluster(), after: cluster(`tags = { a = "b" }`), writes: "PUT demo"},
		{name: "scale", before: cluster(), after: cluster("pool.node_count = 3"), writes: "PUT system"},
		{
			name: "Entra and Azure RBAC", before: cluster(), writes: "PUT demo",
			after: cluster(`azure_active_directory_role_based_access_control { azure_rbac_enabled = true; tenant_id = "11111111-1111-1111-1111-111111111111" }`),
		},
		{
			name:   "control plane before pools",
			before: cluster(`kubernetes_version = "1.34"`, `pool.orchestrator_version = "1.34"`) + pool(`orchestrator_version = "1.34"`),
			after:  cluster(`kubernetes_version = "1.35"`, `pool.orchestrator_version = "1.35"`, `sku_tier = "Standard"`) + pool(`orchestrator_version = "1.35"`),
			writes: "PUT demo, PUT demo, PUT system, PUT work",
		},
		{
			name: "windows", writes: "DELETE default, PUT aksManagedNodeOSUpgradeSchedule",
			before: cluster(`maintenance_window { allowed { day = "Sunday"; hours = [1, 2] } }`),
			after:  cluster(`maintenance_window_node_os { frequency = "Daily"; interval = 1; duration = 4; start_time = "01:00"; utc_offset = "+00:00" }`),
		},
		{
			name: "service principal's secret", writes: "POST resetServicePrincipalProfile",
			before: cluster(`service_principal { client_id = "00000000-0000-0000-0000-000000000001"; client_secret = "first-secret" }`),
			after:  cluster(`service_principal { client_id = "00000000-0000-0000-0000-000000000001"; client_secret = "second-secret" }`),
		},

		{name: "kubelet identity", before: cluster(own, kubelet("k1")), after: cluster(own, kubelet("k2")), warns: "disruptive-change", writes: "PUT demo"},
		{
			name: "gMSA off", writes: "PUT demo", warns: "disruptive-change",
			before: cluster(with(flat, ""), with(windows, `; gmsa { dns_server = "10.1.0.4"; root_domain = "example.com" }`)),
			after:  cluster(with(flat, ""), with(windows, "")),
		},
		{name: "private with VNet integration", before: cluster(own, inSubnet, integrated), after: cluster(own, inSubnet, integrated, "private_cluster_enabled = true"), writes: "PUT demo"},
		{
			name: "private DNS zone to None", optIn: true, writes: "PUT demo",
			before: cluster("private_cluster_enabled = true", "private_cluster_public_fqdn_enabled = true", `private_dns_zone_id = "System"`),
			after:  cluster("private_cluster_enabled = true", "private_cluster_public_fqdn_enabled = true", `private_dns_zone_id = "None"`),
		},
		{name: "policy engine", before: cluster(with(flat, `; network_policy = "azure"`)), after: cluster(with(flat, `; network_policy = "calico"`)), optIn: true, writes: "PUT demo, PUT demo"},
		{
			name: "overlay keeps its policy engine", optIn: true, writes: "PUT demo, PUT demo, PUT demo",
			before: cluster(with(flat, `; network_policy = "calico"`)), after: cluster(with(overlay, `; network_policy = "calico"; pod_cidr = "192.168.0.0/16"`)),
		},
		{name: "wider pod range", before: cluster(with(overlay, `; pod_cidr = "10.244.0.0/18"`)), after: cluster(with(overlay, `; pod_cidr = "10.244.0.0/16"`)), optIn: true, writes: "PUT demo"},
		{
			name: "private key vault", optIn: true, writes: "PUT demo, PUT demo",
			before: cluster(own, inSubnet, integrated, with(kms, "Public")), after: cluster(own, inSubnet, integrated, with(kms, "Private")),
		},
		{name: "FIPS", before: cluster(), after: cluster("pool.fips_enabled = true"), warns: "disruptive-change", writes: "PUT system"},
		{name: "critical add-ons only", before: cluster(), after: cluster("pool.only_critical_addons_enabled = true"), writes: "PUT system"},
		{
			name: "drain settings removed", writes: "PUT system, PUT work",
			before: cluster(`pool.upgrade_settings { max_surge = "10%"; drain_timeout_in_minutes = 10; undrainable_node_behavior = "Cordon" }`) +
				pool(`upgrade_settings { max_surge = "10%"; drain_timeout_in_minutes = 10 }`),
			after: cluster(`pool.upgrade_settings { max_surge = "10%" }`) + pool(`upgrade_settings { max_surge = "10%" }`),
		},

		{name: "size", before: cluster(), after: cluster("pool." + bigger), warns: "pool-rotation", writes: defaultRotation, pools: "system:System:2*Standard_D8s_v5"},
		{
			name: "size with a temporary name", before: cluster(), after: cluster("pool."+bigger, `pool.temporary_name_for_rotation = "spare"`),
			writes: with(rotation, "spare", "system"),
		},
		{
			name: "size and name", before: cluster(), after: cluster("pool."+bigger, `pool.name = "main"`), warns: "pool-rotation",
			writes: "PUT main, PUT system, PUT system, DELETE system, PUT main", pools: "main:System:2*Standard_D8s_v5",
		},
		{
			name: "placement group", before: cluster(), writes: defaultRotation,
			after: cluster(`pool.proximity_placement_group_id = "${group_id}/providers/Microsoft.Compute/proximityPlacementGroups/near"`),
		},
		{name: "kubelet settings removed", before: cluster(`pool.kubelet_config { pod_max_pid = 500 }`), after: cluster(), writes: defaultRotation},
		{name: "zones removed", before: cluster(`pool.zones = ["1", "2"]`), after: cluster(), writes: defaultRotation},
		{
			name: "size of an autoscaled pool", writes: with(rotation, "wortmp", "work"), pools: "system:System:2*Standard_D4s_v5 work:User:3*Standard_D8s_v5",
			before: cluster() + pool("auto_scaling_enabled = true", "min_count = 1", "max_count = 5"),
			after:  cluster() + pool("auto_scaling_enabled = true", "min_count = 1", "max_count = 5", "node_count = null", bigger),
		},
		{name: "spot", before: cluster() + pool(), after: cluster() + pool(`priority = "Spot"`, `eviction_policy = "Delete"`), warns: "same-name-replacement", writes: "DELETE work, PUT work"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRoot(t)
			r.addNetwork("10.1.0.0/20")
			r.put(r.cluster.Parent().Resource("Microsoft.ManagedIdentity/userAssignedIdentities", "control"), arm.MustParseJSON(`{"location": "westeurope"}`))
			r.put(r.cluster.Parent().Resource("Microsoft.KeyVault/vaults", "vault1"), arm.MustParseJSON(`{"location": "westeurope"}`))
			r.mustApply(test.before)
			start := len(r.Requests())
			if test.optIn {
				if result := r.apply(test.after); !result.failed() || !result.says("SLIPWAY_ALLOW_DISRUPTIVE_CHANGES=demo") {
					t.Fatalf("without consent: %s", result)
				}
				test.after += mayDisrupt
			}
			result := r.mustApply(test.after)
			if !result.says(test.warns) || result.says("rests on another resource") {
				t.Errorf("want the warning %q and no forecast of a refusal, got %s", test.warns, result)
			}
			if got := r.writes(start); got != test.writes {
				t.Errorf("sent %q\nwant %q", got, test.writes)
			}
			if got := r.pools(); test.pools != "" && got != test.pools {
				t.Errorf("the pools are %s, want %s", got, test.pools)
			}
			r.mustBeSettled(test.after)
		})
	}
}
