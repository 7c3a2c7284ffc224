package defaults

import (
	"slices"
	"sync"

	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/evidence"
	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// clusterTable is the part of the table that is about a cluster, but for its pools.
var clusterTable = sync.OnceValue(func() []row {
	return slices.Concat(
		skuRows(), networkRows(), accessRows(), upgradeRows(), autoscalerRows(), featureRows(), pluginRows(),
	)
})

// Recordings that several rows rest on.
var (
	automaticCluster   = evidence.RecordingAt("20eb06124045", "automatic_sku_with_hosted_system_enabled")
	advancedNetworking = evidence.RecordingAt("06403357419e", "create_acns_with_flow_logs")
	operatorOf2026     = evidence.OperatorRecordingAt("f8518c0183e4", "testsamples",
		"Samples_CreationAndDeletion/Test_Containerservice_v20251002preview_CreationAndDeletion")
	operatorOf2023 = evidence.OperatorRecordingAt("e3ba2c5fbe65", "controllers",
		"Samples_CreationAndDeletion/Test_Containerservice_v1api20230315preview_CreationAndDeletion")
)

func skuRows() []row {
	automatic := is("sku.name", "Automatic")
	return []row{
		{path: "sku.name", value: arm.String("Base"), evidence: evidence.Reference()},
		{
			path: "sku.tier", value: arm.String("Standard"), when: automatic,
			evidence: evidence.Manual("intro-aks-automatic"),
		},
		{path: "sku.tier", value: arm.String("Free"), dependsOn: "sku.name", evidence: evidence.Reference()},
		{path: "kind", value: arm.String("Automatic"), kind: computed, when: automatic, evidence: automaticCluster},
		{path: "kind", value: arm.String("Base"), kind: computed, dependsOn: "sku.name", evidence: operatorOf2026},
		{path: "properties.supportPlan", value: arm.String(catalog.CommunitySupport), evidence: evidence.Reference()},
	}
}

// automaticPresets are the settings of the Automatic SKU. They come before any other default.
// In the recording the CLI itself sends disableLocalAccounts and outboundType, and AKS adds the rest.
var automaticPresets = sync.OnceValue(func() []row {
	const secrets = "properties.addonProfiles.azureKeyvaultSecretsProvider"
	rows := []row{
		{path: "properties.aadProfile.managed", value: on},
		{path: "properties.aadProfile.enableAzureRBAC", value: on},
		{path: "properties.disableLocalAccounts", value: on},
		{path: secrets + ".enabled", value: on},
		{path: "properties.addonProfiles.azurepolicy.enabled", value: on},
		{path: "properties.apiServerAccessProfile.enableVnetIntegration", value: on},
		{path: "properties.ingressProfile.webAppRouting.enabled", value: on},
		{path: "properties.oidcIssuerProfile.enabled", value: on},
		{path: "properties.securityProfile.imageCleaner.enabled", value: on},
		{path: "properties.securityProfile.workloadIdentity.enabled", value: on},
		{path: "properties.workloadAutoScalerProfile.keda.enabled", value: on},
		{path: "properties.workloadAutoScalerProfile.verticalPodAutoscaler.enabled", value: on},
		{path: secrets + ".config.enableSecretRotation", value: arm.String("true")},
		{path: "properties.autoUpgradeProfile.upgradeChannel", value: arm.String("stable")},
		{path: "properties.nodeProvisioningProfile.mode", value: arm.String("Auto")},
		{path: "properties.nodeResourceGroupProfile.restrictionLevel", value: arm.String("ReadOnly")},
		{path: "properties.networkProfile.networkDataplane", value: arm.String("cilium")},
		{
			path: "properties.networkProfile.outboundType", value: arm.String("managedNATGateway"), kind: likely,
			when: func(d draft) bool { return !d.has("properties.agentPoolProfiles[0].vnetSubnetID") },
		},
	}
	for i := range rows {
		rows[i].evidence = automaticCluster
	}
	return rows
})

func networkRows() []row {
	const network = "properties.networkProfile"
	const advanced = network + ".advancedNetworking"
	overlay := evidence.Manual("azure-cni-overlay")
	return []row{{
		// Older api-versions have no networkDataplane to ask for it with.
		path: network + ".networkDataplane", value: arm.String("cilium"), kind: likely, beforeAPI: "2023-02-01",
		when: is(network+".networkPolicy", "cilium"), evidence: evidence.Reference(),
	}, {
		path: network + ".ipFamilies", value: arm.Strings("IPv4"), evidence: operatorOf2026,
	}, {
		path: network + ".serviceCidr", value: arm.String("10.0.0.0/16"), evidence: overlay,
	}, {
		path: network + ".dnsServiceIP", value: arm.String("10.0.0.10"), evidence: operatorOf2026,
	}, {
		path: network + ".podCidr", value: arm.String("10.244.0.0/16"),
		when: func(d draft) bool { return needsPodRange(d.in(network)) }, evidence: overlay,
	}, {
		path: network + ".loadBalancerSku", value: arm.String("standard"), evidence: evidence.Reference(),
	}, {
		path: network + ".outboundType", value: arm.String("loadBalancer"),
		evidence: evidence.Manual("egress-outboundtype"),
	}, {
		path: network + ".natGatewayProfile.idleTimeoutInMinutes", value: arm.Int(4),
		when: func(d draft) bool { return hasManagedNATGateway(d.in(network)) }, evidence: evidence.Reference(),
	}, {
		path: advanced + ".security.advancedNetworkPolicies", value: arm.String("FQDN"), kind: likely,
		when: func(d draft) bool {
			return d.has(advanced+".enabled") && d.get(advanced+".security.enabled").IsTrue()
		},
		evidence: advancedNetworking,
	}, {
		path: advanced + ".security.transitEncryption.type", value: arm.String("None"), kind: computed,
		when: isSet(advanced + ".enabled"), evidence: advancedNetworking,
	}, {
		path: advanced + ".performance.accelerationMode", value: arm.String("None"), kind: computed,
		when: isSet(advanced + ".enabled"), evidence: advancedNetworking,
	}, {
		path: network + ".dockerBridgeCidr", value: arm.String("172.17.0.1/16"), kind: computed,
		beforeAPI: "2023-04-01", evidence: operatorOf2023,
	}, {
		path: network + ".podLinkLocalAccess", value: arm.String("IMDS"), kind: computed,
		since: "2024-07-25", evidence: evidence.RecordingAt("40332b8c4449", "create_update_taint_msi"),
	}}
}

func accessRows() []row {
	const access = "properties.apiServerAccessProfile"
	private := isOn(access + ".enablePrivateCluster")
	return []row{{
		path: access + ".privateDNSZone", value: arm.String("system"), when: private, evidence: evidence.Reference(),
	}, {
		path: access + ".enablePrivateClusterPublicFQDN", value: on, when: private,
		evidence: evidence.Manual("private-clusters"),
	}, {
		path: access + ".enablePrivateCluster", value: off, when: isOn(access + ".enableVnetIntegration"),
		evidence: automaticCluster,
	}, {
		path: "properties.enableRBAC", value: on, evidence: evidence.Manual("kubernetes-rbac-entra-id"),
	}, {
		path: "properties.oidcIssuerProfile.enabled", value: on, sinceKubernetes: 34,
		evidence: evidence.ReleaseNote("2025-08-29"),
	}, {
		path: "properties.oidcIssuerProfile.enabled", value: off, evidence: evidence.Manual("use-oidc-issuer"),
	}}
}

func upgradeRows() []row {
	return []row{{
		path: "properties.autoUpgradeProfile.nodeOSUpgradeChannel", value: arm.String("NodeImage"),
		sinceAPI: "2023-06-01",
		when:     func(d draft) bool { return !d.is(usesAvailabilitySets) },
		evidence: evidence.ReleaseNote("2023-06-18"),
	}, {
		path: "properties.autoUpgradeProfile.upgradeChannel", value: arm.String("patch"), kind: likely,
		before: "2024-10-25",
		when:   is("properties.supportPlan", catalog.LongTermSupport), evidence: evidence.ReleaseNote("2024-10-25"),
	}}
}

func autoscalerRows() []row {
	const profile = "properties.autoScalerProfile"
	rows := []row{
		{path: profile + ".balance-similar-node-groups", value: arm.String("false")},
		{path: profile + ".expander", value: arm.String("random")},
		{path: profile + ".max-empty-bulk-delete", value: arm.String("10")},
		{path: profile + ".max-graceful-termination-sec", value: arm.String("600")},
		{path: profile + ".max-node-provision-time", value: arm.String("15m")},
		{path: profile + ".max-total-unready-percentage", value: arm.String("45")},
		{path: profile + ".new-pod-scale-up-delay", value: arm.String("0s")},
		{path: profile + ".ok-total-unready-count", value: arm.String("3")},
		{path: profile + ".scale-down-delay-after-add", value: arm.String("10m")},
		{path: profile + ".scale-down-delay-after-failure", value: arm.String("3m")},
		{path: profile + ".scale-down-unneeded-time", value: arm.String("10m")},
		{path: profile + ".scale-down-unready-time", value: arm.String("20m")},
		{path: profile + ".scale-down-utilization-threshold", value: arm.String("0.5")},
		{path: profile + ".scan-interval", value: arm.String("10s")},
		{path: profile + ".skip-nodes-with-local-storage", value: arm.String("false")},
		{path: profile + ".skip-nodes-with-system-pods", value: arm.String("true")},
		{
			path: profile + ".scale-down-delay-after-delete", kind: likely,
			valueFor: func(d draft) arm.Value { return d.get(profile + ".scan-interval") },
		},
		{path: profile + ".daemonset-eviction-for-empty-nodes", value: off},
		{path: profile + ".daemonset-eviction-for-occupied-nodes", value: on},
		{path: profile + ".ignore-daemonsets-utilization", value: off},
	}
	for i := range rows {
		rows[i].when, rows[i].evidence = hasAutoscaler, evidence.Manual("cluster-autoscaler")
	}
	return rows
}

// hasAutoscaler reports whether a cluster has an autoscaler profile, which it
// does once it sets any of it or autoscales a pool.
func hasAutoscaler(d draft) bool {
	if d.has("properties.autoScalerProfile") {
		return true
	}
	for _, pool := range d.get(resource.InlinePools).Items() {
		if pool.Field("enableAutoScaling").IsTrue() || pool.Get("virtualMachinesProfile.scale.autoscale").IsSet() {
			return true
		}
	}
	return false
}

func featureRows() []row {
	const (
		storage  = "properties.storageProfile"
		security = "properties.securityProfile"
		routing  = "properties.ingressProfile.webAppRouting"
		vertical = "properties.workloadAutoScalerProfile.verticalPodAutoscaler"
	)
	routesAutomatically := func(d draft) bool {
		return d.isNew() && d.is(resource.IsAutomatic) && d.get(routing+".enabled").IsTrue()
	}
	return []row{{
		path: storage + ".diskCSIDriver.enabled", value: on, evidence: evidence.Reference(),
	}, {
		path: storage + ".fileCSIDriver.enabled", value: on, evidence: evidence.Reference(),
	}, {
		path: storage + ".snapshotController.enabled", value: on, evidence: evidence.Reference(),
	}, {
		path: storage + ".diskCSIDriver.version", value: arm.String("v1"), kind: computed, evidence: automaticCluster,
	}, {
		path: "properties.nodeProvisioningProfile.mode", value: arm.String("Manual"), evidence: evidence.Reference(),
	}, {
		path: "properties.nodeProvisioningProfile.defaultNodePools", value: arm.String("Auto"),
		evidence: evidence.Reference(),
	}, {
		path: "properties.bootstrapProfile.artifactSource", value: arm.String("Direct"), evidence: operatorOf2026,
	}, {
		path: "properties.metricsProfile.costAnalysis.enabled", value: off, evidence: operatorOf2026,
	}, {
		path: "properties.httpProxyConfig.enabled", value: on, kind: computed,
		when:     func(d draft) bool { return hasProxy(d.in("properties.httpProxyConfig")) },
		evidence: evidence.ReleaseNote("2026-04-02"),
	}, {
		path: "properties.hostedSystemProfile.enabled", value: on, kind: likely, since: "2026-05-29",
		when:     func(d draft) bool { return d.is(resource.IsAutomatic) && !d.has(resource.InlinePools) },
		evidence: evidence.ReleaseNote("2026-05-29"),
	}, {
		path: "properties.hostedSystemProfile.enabled", value: off, kind: computed,
		since: "2026-02-11", evidence: operatorOf2026,
	}, {
		path: "properties.enableFIPS", value: off, kind: computed,
		evidence: evidence.RecordingAt("8775a8847dcf", "nodepool_add_with_kata"),
	}, {
		path: security, value: arm.Object(), kind: computed, evidence: operatorOf2026,
	}, {
		path: security + ".imageCleaner.intervalHours", value: arm.Int(7 * 24), kind: likely,
		when: isOn(security + ".imageCleaner.enabled"), evidence: automaticCluster,
	}, {
		path: security + ".azureKeyVaultKms.keyVaultNetworkAccess", value: arm.String("Public"),
		when: isOn(security + ".azureKeyVaultKms.enabled"), evidence: evidence.Reference(),
	}, {
		path: routing + ".gatewayAPIImplementations.appRoutingIstio.mode", value: arm.String("Enabled"), kind: likely,
		sinceKubernetes: 36, when: routesAutomatically, evidence: evidence.Manual("app-routing-gateway-api"),
	}, {
		path: routing + ".nginx.defaultIngressControllerType", value: arm.String("None"), kind: likely,
		sinceKubernetes: 36, when: routesAutomatically, evidence: evidence.Manual("intro-aks-automatic"),
	}, {
		path: routing + ".nginx.defaultIngressControllerType", value: arm.String("AnnotationControlled"), kind: likely,
		when: isOn(routing + ".enabled"), evidence: automaticCluster,
	}, {
		path: routing + ".defaultDomain.enabled", value: off, kind: computed,
		when: isOn(routing + ".enabled"), evidence: automaticCluster,
	}, {
		path: "properties.workloadAutoScalerProfile", value: arm.Object(), kind: computed, evidence: operatorOf2026,
	}, {
		path: vertical + ".addonAutoscaling", value: arm.String("Unspecified"), kind: computed,
		when: isOn(vertical + ".enabled"), evidence: automaticCluster,
	}, {
		path: "properties.safeguardsProfile.systemExcludedNamespaces", kind: computed,
		value:    arm.Strings("kube-system", "calico-system", "tigera-system", "gatekeeper-system"),
		when:     isSet("properties.safeguardsProfile.level"),
		evidence: evidence.RecordingAt("6567c72067ae", "create_with_safeguards"),
	}}
}

// pluginRows are the components of the control plane that preview api-versions
// list. No rule reads them: they let the sandbox answer as AKS does.
func pluginRows() []row {
	plugin := func(name, since string, recording finding.Evidence) row {
		return row{
			path:  arm.Path("properties.controlPlanePluginProfiles").Key(name),
			value: resource.Object("enableV2", true), kind: computed, since: since, evidence: recording,
		}
	}
	return []row{
		plugin("azure-monitor-metrics-ccp", "2024-01-26",
			evidence.RecordingAt("b5a0a3f27ecc", "approuting_update_with_monitoring_addon_enabled")),
		plugin("gpu-provisioner", "2025-06-16",
			evidence.RecordingAt("a6de7ccba6b8", "update_node_provisioning_profile")),
		plugin("karpenter", "2023-11-17",
			evidence.RecordingAt("252de21d5a82", "approuting_enable_with_keyvault_secrets_provider_addon")),
		plugin("kubelet-serving-csr-approver", "2025-05-08",
			evidence.RecordingAt("6bbb70ece967", "extension_type")),
		plugin("live-patching-controller", "2024-04-29",
			evidence.RecordingAt("83a18a57c034", "update_enable_advanced_network_observability")),
		plugin("static-egress-controller", "2024-08-07",
			evidence.RecordingAt("77fc21e440b6", "approuting_enable_with_internal_nginx_then_disable")),
	}
}
