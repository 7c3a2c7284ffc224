package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/testenv"
	"github.com/slipway-aks/slipway/internal/testenv/providertest"
)

func kubelet(name string) string {
	return fmt.Sprintf(
		`kubelet_identity { client_id = "%[1]s"; object_id = "%[1]s"; user_assigned_identity_id = "%s/%s" }`,
		"00000000-0000-0000-0000-00000000000"+name[len(name)-1:], identities, name)
}

func TestChangesKeepTheCluster(t *testing.T) {
	const (
		own        = `identity { type = "UserAssigned"; identity_ids = ["` + identities + `/control"] }`
		integrated = `api_server_access_profile { virtual_network_integration_enabled = true; ` +
			`subnet_id = "` + network + `/subnets/api" }`
		windows = `windows_profile { admin_username = "captain"; admin_password = "Correct-Horse-42-Battery"%s }`
		flat    = `network_profile { network_plugin = "azure"%s }`
		overlay = `network_profile { network_plugin = "azure"; network_plugin_mode = "overlay"%s }`
		kms     = `key_management_service { key_vault_network_access = "%s"; ` +
			`key_vault_key_id = "https://vault1.vault.azure.net/keys/k/0123456789abcdef0123456789abcdef" }`
		principal  = `service_principal { client_id = "00000000-0000-0000-0000-000000000001"; client_secret = "%s" }`
		private    = "private_cluster_enabled = true"
		publicName = "private_cluster_public_fqdn_enabled = true"

		rotation = "PUT %[1]s, DELETE %[2]s, PUT %[2]s, DELETE %[1]s"
	)
	with := fmt.Sprintf
	defaultRotation := with(rotation, "systmp", "system")
	tests := []struct {
		name          string
		before, after string
		optIn         bool   // it needs allow_disruptive_changes
		warns         string // words in a warning
		writes        string
		pools         string
	}{
		{name: "only a timeout", before: cluster(), after: cluster(`timeouts { update = "2h" }`)},
		{name: "tags", before: cluster(), after: cluster(`tags = { a = "b" }`), writes: "PUT demo"},
		{name: "scale", before: cluster(), after: cluster("pool.node_count = 3"), writes: "PUT system"},
		{
			name: "Entra and Azure RBAC", before: cluster(), writes: "PUT demo", warns: "cannot be undone",
			after: cluster(`azure_active_directory_role_based_access_control { azure_rbac_enabled = true; ` +
				`tenant_id = "11111111-1111-1111-1111-111111111111" }`),
		},
		{
			name: "control plane before pools", writes: "PUT demo, PUT demo, PUT system, PUT work",
			before: cluster(`kubernetes_version = "1.34"`, `pool.orchestrator_version = "1.34"`) +
				pool(`orchestrator_version = "1.34"`),
			after: cluster(`kubernetes_version = "1.35"`, `pool.orchestrator_version = "1.35"`,
				`sku_tier = "Standard"`) +
				pool(`orchestrator_version = "1.35"`),
		},
		{
			name: "windows", writes: "DELETE default, PUT aksManagedNodeOSUpgradeSchedule", before: cluster(window),
			after: cluster(`maintenance_window_node_os { frequency = "Daily"; interval = 1; duration = 4; ` +
				`start_time = "01:00"; utc_offset = "+00:00" }`),
		},
		{
			name: "service principal's secret", writes: "POST resetServicePrincipalProfile",
			before: cluster(with(principal, "first-secret")), after: cluster(with(principal, "second-secret")),
		},

		{
			name: "kubelet identity", writes: "PUT demo", warns: "disruptive-change",
			before: cluster(own, kubelet("k1")), after: cluster(own, kubelet("k2")),
		},
		{
			name: "gMSA off", writes: "PUT demo", warns: "disruptive-change",
			before: cluster(with(flat, ""),
				with(windows, `; gmsa { dns_server = "10.1.0.4"; root_domain = "a.test" }`)),
			after: cluster(with(flat, ""), with(windows, "")),
		},
		{
			name: "private with VNet integration", writes: "PUT demo",
			before: cluster(own, inSubnet, integrated), after: cluster(own, inSubnet, integrated, private),
		},
		{
			name: "private DNS zone to None", optIn: true, writes: "PUT demo",
			before: cluster(private, publicName, `private_dns_zone_id = "System"`),
			after:  cluster(private, publicName, `private_dns_zone_id = "None"`),
		},
		{
			name: "policy engine", optIn: true, writes: "PUT demo, PUT demo",
			before: cluster(with(flat, `; network_policy = "azure"`)),
			after:  cluster(with(flat, `; network_policy = "calico"`)),
		},
		{
			name: "overlay keeps its policy engine", optIn: true, writes: "PUT demo, PUT demo, PUT demo",
			before: cluster(with(flat, `; network_policy = "calico"`)),
			after:  cluster(with(overlay, `; network_policy = "calico"; pod_cidr = "192.168.0.0/16"`)),
		},
		{
			name: "Cilium without naming its policy", writes: "PUT demo", warns: "disruptive-change",
			before: cluster(with(overlay, "")), after: cluster(with(overlay, `; network_data_plane = "cilium"`)),
		},
		{
			name: "wider pod range", optIn: true, writes: "PUT demo",
			before: cluster(with(overlay, `; pod_cidr = "10.244.0.0/18"`)),
			after:  cluster(with(overlay, `; pod_cidr = "10.244.0.0/16"`)),
		},
		{
			name: "another key vault, which is public", writes: "PUT demo",
			before: cluster(own, inSubnet, integrated, with(kms, "Private")),
			after:  cluster(own, inSubnet, integrated, strings.Replace(with(kms, "Public"), "vault1", "vault2", 1)),
		},
		{
			name: "KMS off", writes: "PUT demo",
			before: cluster(own, inSubnet, integrated, with(kms, "Public")), after: cluster(own, inSubnet, integrated),
		},
		{
			name: "private key vault", writes: "PUT demo",
			before: cluster(own, inSubnet, integrated),
			after:  cluster(own, inSubnet, integrated, with(kms, "Private")),
		},
		{
			name: "FIPS", writes: "PUT system", warns: "disruptive-change",
			before: cluster(), after: cluster("pool.fips_enabled = true"),
		},
		{
			name: "critical add-ons only", writes: "PUT system",
			before: cluster(), after: cluster("pool.only_critical_addons_enabled = true"),
		},
		{
			name: "drain settings removed", writes: "PUT system, PUT work",
			before: cluster(`pool.upgrade_settings { max_surge = "10%"; drain_timeout_in_minutes = 10; `+
				`undrainable_node_behavior = "Cordon" }`) +
				pool(`upgrade_settings { max_surge = "10%"; drain_timeout_in_minutes = 10 }`),
			after: cluster(`pool.upgrade_settings { max_surge = "10%" }`) +
				pool(`upgrade_settings { max_surge = "10%" }`),
		},

		{
			name: "size", before: cluster(), after: cluster("pool." + bigger), warns: "pool-rotation",
			writes: defaultRotation, pools: "system:System:2*Standard_D8s_v5",
		},
		{
			name: "size with a temporary name", writes: with(rotation, "spare", "system"),
			before: cluster(), after: cluster("pool."+bigger, `pool.temporary_name_for_rotation = "spare"`),
		},
		{
			name: "size and name", before: cluster(), after: cluster("pool."+bigger, `pool.name = "main"`),
			writes: "PUT main, DELETE system, PUT main",
			warns:  "pool-rotation", pools: "main:System:2*Standard_D8s_v5",
		},
		{
			name: "placement group", before: cluster(), writes: defaultRotation,
			after: cluster(`pool.proximity_placement_group_id = ` +
				`"${local.group_id}/providers/Microsoft.Compute/proximityPlacementGroups/near"`),
		},
		{
			name: "kubelet settings removed", writes: defaultRotation,
			before: cluster(`pool.kubelet_config { pod_max_pid = 500 }`), after: cluster(),
		},
		{name: "zones removed", before: cluster(`pool.zones = ["1", "2"]`), after: cluster(), writes: defaultRotation},
		{
			name: "size of an autoscaled pool", writes: with(rotation, "wortmp", "work"),
			pools:  "system:System:2*Standard_D4s_v5 work:User:3*Standard_D8s_v5",
			before: cluster() + pool("auto_scaling_enabled = true", "min_count = 1", "max_count = 5"),
			after: cluster() +
				pool("auto_scaling_enabled = true", "min_count = 1", "max_count = 5", "node_count = null", bigger),
		},
		{
			name: "spot", warns: "same-name-replacement", writes: "DELETE work, PUT work",
			before: cluster() + pool(), after: cluster() + pool(`priority = "Spot"`, `eviction_policy = "Delete"`),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			testenv.SampleIfShort(t)
			t.Parallel()
			r := providertest.NewRoot(t)
			addNetwork(r, "10.1.0.0/20")
			group, body := r.ClusterID.Parent(), arm.MustParseJSON(`{"location": "westeurope"}`)
			r.Put(group.Resource("Microsoft.ManagedIdentity/userAssignedIdentities", "control"), body)
			r.Put(group.Resource("Microsoft.KeyVault/vaults", "vault1"), body)
			r.MustApply(test.before)
			start := len(r.Requests())
			if test.optIn {
				result := r.Apply(test.after)
				if !result.Failed() || !result.Says("SLIPWAY_ALLOW_DISRUPTIVE_CHANGES=demo") {
					t.Fatalf("without consent: %s", result)
				}
				test.after += mayDisrupt
			}
			result := r.MustApply(test.after)
			if !result.Says(test.warns) || result.Says("rests on another resource") {
				t.Errorf("want the warning %q and no forecast of a refusal, got %s", test.warns, result)
			}
			if got := r.WritesSince(start).String(); got != test.writes {
				t.Errorf("sent %q\nwant %q", got, test.writes)
			}
			if got := r.Pools(); test.pools != "" && got != test.pools {
				t.Errorf("the pools are %s, want %s", got, test.pools)
			}
			r.WantNoChanges(test.after)
		})
	}
}
