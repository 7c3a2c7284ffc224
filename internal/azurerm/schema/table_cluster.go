package schema

import (
	"github.com/slipway-aks/slipway/internal/arm"
)

// The types of resource that several rows refer to.
const (
	identityType   arm.Type = "Microsoft.ManagedIdentity/userAssignedIdentities"
	subnetIDType   arm.Type = "Microsoft.Network/virtualNetworks/subnets"
	workspaceType  arm.Type = "Microsoft.OperationalInsights/workspaces"
	privateDNSType arm.Type = "Microsoft.Network/privateDnsZones"
)

const entraBlock = "azure_active_directory_role_based_access_control"

func clusterTable() row {
	return block("", "",
		clusterBasics(),
		under("properties",
			defaultPoolBlock(), networkBlock(), autoscalerBlock(),
			apiServerRows(), accessRows(), upgradeRows(), nodeRows(), securityRows(), addonRows(), featureRows(),
		),
		windowRows(),
		credentialRows(),
	).createdWith(`{"sku": {"name": "Base"}}`).atLeastOneOf("dns_prefix", "dns_prefix_private_cluster").
		atLeastOneOf("identity", "service_principal")
}

func clusterBasics() row {
	return group(
		text("id", "id").readOnly().id(arm.Clusters).recasedByAzurerm(),
		text("name", "name").required().is(validNonEmpty).anyCase().forceNew().via(fromID(arm.ID.Name)),
		text("resource_group_name", "").required().is(validGroup).anyCase().forceNew().
			via(fromID(arm.ID.ResourceGroup)),
		text("location", "location").required().location().forceNew(),
		text("edge_zone", "extendedLocation.name").since(3, 22).location().forceNew().
			via(converter{write: writeEdgeZone}),
		text("sku_tier", "sku.tier").defaults("Free").absentMeansDefault().oneOf("Free").
			newValues(release(3, 46), "Standard").newValues(release(3, 84), "Premium").
			oldValue("Paid", release(3, 51), "Standard"),
		tagsRow().sent(sendAlways),
		block("identity", "identity",
			text("type", "type").required().oneOf("SystemAssigned", "UserAssigned"),
			textSet("identity_ids", "userAssignedIdentities").strictID(identityType).
				via(converter{write: writeIdentities, decode: asIdentities.decode}),
			text("principal_id", "principalId").readOnly().recomputedBy("identity.type"),
			text("tenant_id", "tenantId").readOnly().recomputedBy("identity.type"),
		).presentIf(func(identity arm.Value) bool {
			return anySet("type")(identity) && !identity.Field("type").Is("None")
		}),
		text("node_resource_group", "properties.nodeResourceGroup").computed().anyCase().forceNew(),
		text("node_resource_group_id", "").since(3, 47).readOnly().via(converter{read: readNodeGroupID}),
		timeoutsBlock("create", "read", "update", "delete"),
	)
}

func tagsRow() row { return textMap("tags", "tags").is(validTag).items(0, 50) }

func timeoutsBlock(operations ...string) row {
	var rows []row
	for _, operation := range operations {
		rows = append(rows, text(operation, "").is(validDuration))
	}
	return block("timeouts", "", rows...).shaped(shapeBare).read(readNever)
}

func apiServerRows() row {
	const private = "private_cluster_enabled"
	return group(
		text("dns_prefix", "dnsPrefix").is(validPrefix).conflictsWith("dns_prefix_private_cluster").forceNew(),
		text("dns_prefix_private_cluster", "fqdnSubdomain").forceNew(),
		text("fqdn", "fqdn").readOnly().recomputedBy(private, "private_cluster_public_fqdn_enabled"),
		text("private_fqdn", "privateFQDN").readOnly().recomputedBy(private, "private_dns_zone_id"),
		text("portal_fqdn", "azurePortalFQDN").readOnly().recomputedBy(private),
		flag(private, "apiServerAccessProfile.enablePrivateCluster").defaults(false).forceNew(),
		flag("private_cluster_public_fqdn_enabled", "apiServerAccessProfile.enablePrivateClusterPublicFQDN").
			defaults(false),
		text("private_dns_zone_id", "apiServerAccessProfile.privateDNSZone").computed().anyCase().forceNew().
			recomputedBy(private).
			is(either(idOfType(privateDNSType), exactly("System"), exactly("None"))).
			via(recasedWords("System", "None")),
		flag("run_command_enabled", "apiServerAccessProfile.disableRunCommand").since(3, 4).defaults(true).
			absentMeansDefault().via(negated),
		block("api_server_access_profile", "apiServerAccessProfile",
			textSet("authorized_ip_ranges", "authorizedIPRanges").removalNotSent().is(validCIDR).
				before(v4, row.computed),
			flag("virtual_network_integration_enabled", "enableVnetIntegration").since(4, 46).defaults(false).
				formerly("vnet_integration_enabled", v4),
			text("subnet_id", "subnetId").lacking(v4, release(4, 46)).strictID(subnetIDType).forceNewIf(whenRemoved),
		).since(3, 39).returnedAfterRemoval().before(v4, row.computed).
			presentIf(anySet("authorizedIPRanges", "enableVnetIntegration", "subnetId")),
		textSet("api_server_authorized_ip_ranges", "").is(validCIDR).until(v4).
			movedTo("api_server_access_profile.authorized_ip_ranges"),
		flag("public_network_access_enabled", "").retired("azurerm never sent it to Azure."),
	)
}

func accessRows() row {
	const legacy = "AKS has retired legacy Entra integration. " +
		"Move the cluster to the managed kind first (az aks update --enable-aad)."
	return group(
		flag("role_based_access_control_enabled", "enableRBAC").defaults(true).absentMeansDefault().forceNew(),
		flag("local_account_disabled", "disableLocalAccounts"),
		block(entraBlock, "aadProfile",
			text("tenant_id", "tenantID").computed().is(either(validUUID, exactly(""))).anyCase(),
			flag("azure_rbac_enabled", "enableAzureRBAC"),
			texts("admin_group_object_ids", "adminGroupObjectIDs").is(validUUID).sent(sendAlways),
			flag("managed", "managed").retired(legacy, true),
			text("client_app_id", "clientAppID").retired(legacy, ""),
			text("server_app_id", "serverAppID").retired(legacy, ""),
			text("server_app_secret", "serverAppSecret").sensitive().read(readNever).retired(legacy, ""),
		).createdWith(`{"managed": true}`).removedBy(`{"managed": false}`).presentIf(usesEntra).
			inAzurermFrom(v4, func(r row) row { return r.atLeastOneOf("tenant_id", "admin_group_object_ids") }),
		block("service_principal", "servicePrincipalProfile",
			text("client_id", "clientId").required().is(validClientID).forceNewIf(whenAdded),
			text("client_secret", "secret").required().sensitive().is(validNonEmpty).read(readNever),
		).conflictsWith("identity").removedBy(`{"clientId": "msi", "secret": null}`).sent(sendAlways).
			presentIf(func(profile arm.Value) bool {
				return anySet("clientId")(profile) && !profile.Field("clientId").Is("msi")
			}),
		block("kubelet_identity", "identityProfile.kubeletidentity",
			text("client_id", "clientId").computed().is(validNonEmpty).forceNew().
				requiredWith("object_id", "user_assigned_identity_id", "/identity.identity_ids"),
			text("object_id", "objectId").computed().is(validNonEmpty).forceNew().
				requiredWith("client_id", "user_assigned_identity_id", "/identity.identity_ids"),
			text("user_assigned_identity_id", "resourceId").computed().strictID(identityType).forceNew().
				recasedByAzurerm().requiredWith("client_id", "object_id", "/identity.identity_ids"),
		).computed().recomputedBy("service_principal"),
		flag("oidc_issuer_enabled", "oidcIssuerProfile.enabled").since(3, 1).computed().forceNewIf(whenRemoved).
			before(release(4, 68), func(r row) row { return r.optional().updates() }).from(v5, defaulting(true)),
		text("oidc_issuer_url", "oidcIssuerProfile.issuerURL").since(3, 1).readOnly().
			recomputedBy("oidc_issuer_enabled"),
		flag("workload_identity_enabled", "securityProfile.workloadIdentity.enabled").since(3, 27).defaults(false).
			sent(sendIfOn),
	)
}

func upgradeRows() row {
	return group(
		text("kubernetes_version", "kubernetesVersion").computed().is(validNonEmpty).suppressingDiff(automaticUpgrade),
		text("current_kubernetes_version", "currentKubernetesVersion").since(3, 94).readOnly().
			recomputedBy("kubernetes_version"),
		text("support_plan", "supportPlan").since(3, 84).defaults("KubernetesOfficial").
			oneOf("KubernetesOfficial", "AKSLongTermSupport"),
		text("automatic_upgrade_channel", "autoUpgradeProfile.upgradeChannel").since(4, 0).
			formerly("automatic_channel_upgrade", v4).
			oneOf("patch", "rapid", "stable", "node-image").noneIs("none").sent(sendAlways),
		text("node_os_upgrade_channel", "autoUpgradeProfile.nodeOSUpgradeChannel").since(4, 0).
			renamedFrom(text("node_os_channel_upgrade", "").since(3, 62).until(v4)).
			defaults("NodeImage").unreadIn3().oneOf("NodeImage", "None", "SecurityPatch", "Unmanaged"),
		block("upgrade_override", "upgradeSettings.overrideSettings",
			flag("force_upgrade_enabled", "forceUpgrade").required(),
			text("effective_until", "until").instant().inSlipway(row.keptWhenOmitted),
		).since(4, 21).returnedAfterRemoval(),
	)
}

func nodeRows() row {
	return group(
		block("linux_profile", "linuxProfile",
			text("admin_username", "adminUsername").required().is(validUserName).forceNew(),
			block("ssh_key", "ssh.publicKeys[0]",
				text("key_data", "keyData").required().is(validNonEmpty).forceNew().before(v4, row.updates).
					before(release(3, 36), row.forceNew),
			).required(),
		),
		block("windows_profile", "windowsProfile",
			text("admin_username", "adminUsername").required().forceNew(),
			text("admin_password", "adminPassword").requiredFrom(v4).sensitive().is(lengthBetween(8, 123)).
				read(readNever),
			text("license", "licenseType").oneOf("Windows_Server").noneIs("None").sent(sendAlways),
			block("gmsa", "gmsaProfile",
				text("dns_server", "dnsServer").required().forceNewIf(whenRemoved),
				text("root_domain", "rootDomainName").required().forceNewIf(whenRemoved),
			).since(3, 22).removedBy(`{"dnsServer": null, "rootDomainName": null}`).switchedBy("enabled").
				forceNewIf(whenRemoved),
		).computed(),
		block("http_proxy_config", "httpProxyConfig",
			text("http_proxy", "httpProxy").sent(sendToClear).before(release(3, 79), row.forceNew),
			text("https_proxy", "httpsProxy").sent(sendToClear).before(release(3, 79), row.forceNew),
			textSet("no_proxy", "noProxy").sent(sendAlways).before(release(3, 57), row.forceNew),
			text("trusted_ca", "trustedCa").sent(sendToClear).sensitive(),
		).inSlipway(func(r row) row {
			return r.returnedAfterRemoval().presentIf(anySet("httpProxy", "httpsProxy", "noProxy", "trustedCa"))
		}),
		block("bootstrap_profile", "bootstrapProfile",
			text("artifact_source", "artifactSource").defaults("Direct").oneOf("Cache", "Direct"),
			text("container_registry_id", "containerRegistryId").id("Microsoft.ContainerRegistry/registries").
				inSlipway(row.keptWhenOmitted).
				noting("Leaving it out keeps the registry: azurerm cannot read a cluster on which it was emptied."),
		).since(4, 44).computed().presentIf(anySet("artifactSource")),
		block("node_provisioning_profile", "nodeProvisioningProfile",
			text("mode", "mode").defaults("Manual").oneOf("Auto", "Manual"),
			text("default_node_pools", "defaultNodePools").defaults("Auto").oneOf("Auto", "None"),
		).since(4, 57).computed().requiredFrom(v5).atLeastOneOf("mode", "default_node_pools"),
		block("storage_profile", "storageProfile",
			flag("blob_driver_enabled", "blobCSIDriver.enabled").defaults(false),
			flag("disk_driver_enabled", "diskCSIDriver.enabled").defaults(true).absentMeansDefault(),
			flag("file_driver_enabled", "fileCSIDriver.enabled").defaults(true).absentMeansDefault(),
			flag("snapshot_controller_enabled", "snapshotController.enabled").defaults(true).absentMeansDefault(),
			text("disk_driver_version", "").
				retired("Version 2 of the disk driver never left preview, and has no successor.", "v1"),
		).since(3, 35).read(readIfStated).removedBy(`{}`).noting("Removing the block leaves the drivers as they are."),
	)
}

func securityRows() row {
	cleaner := converter{write: writeImageCleaner}
	return group(
		text("disk_encryption_set_id", "diskEncryptionSetID").id("Microsoft.Compute/diskEncryptionSets").forceNew(),
		texts("custom_ca_trust_certificates_base64", "securityProfile.customCATrustCertificates").since(3, 63).
			lacking(v4, release(4, 36)).
			is(validBase64).items(0, 10).before(v4, func(r row) row { return r.forceNewIf(whenRemoved) }),
		flag("image_cleaner_enabled", "securityProfile.imageCleaner.enabled").since(3, 35).via(cleaner),
		whole("image_cleaner_interval_hours", "securityProfile.imageCleaner.intervalHours").since(3, 35).
			is(between(24, 2160)).
			before(v4, defaulting(48)).read(readIfThere).via(cleaner),
		block("key_management_service", "securityProfile.azureKeyVaultKms",
			text("key_vault_key_id", "keyId").required().is(vaultItem("keys", "secrets", "certificates", "storage")).
				from(v5, func(r row) row { return r.is(vaultItem("keys")) }),
			text("key_vault_network_access", "keyVaultNetworkAccess").defaults("Public").oneOf("Private", "Public"),
		).since(3, 40).removedBy(`{"keyId": null, "keyVaultNetworkAccess": null, "keyVaultResourceId": null}`).
			switchedBy("enabled"),
		block("microsoft_defender", "securityProfile.defender",
			text("log_analytics_workspace_id", "logAnalyticsWorkspaceResourceId").required().strictID(workspaceType),
		).since(3, 3).removedBy(`{"logAnalyticsWorkspaceResourceId": null}`).switchedBy("securityMonitoring.enabled"),
		flag("enable_pod_security_policy", "").
			retired("Kubernetes 1.25 removed pod security policies. Use Pod Security Admission.", false),
	)
}

func autoscalerBlock() row {
	duration := func(name string, path arm.Path) row { return text(name, path).computed().is(validDuration) }
	return block("auto_scaler_profile", "autoScalerProfile",
		flag("balance_similar_node_groups", "balance-similar-node-groups").defaults(false).via(inQuotes),
		flag("daemonset_eviction_for_empty_nodes_enabled", "daemonset-eviction-for-empty-nodes").since(4, 8).
			defaults(false),
		flag("daemonset_eviction_for_occupied_nodes_enabled", "daemonset-eviction-for-occupied-nodes").since(4, 8).
			defaults(true).absentMeansDefault(),
		flag("ignore_daemonsets_utilization_enabled", "ignore-daemonsets-utilization").since(4, 8).defaults(false),
		text("empty_bulk_delete_max", "max-empty-bulk-delete").computed(),
		text("expander", "expander").defaults("random").oneOf("least-waste", "most-pods", "priority", "random"),
		text("max_graceful_termination_sec", "max-graceful-termination-sec").computed(),
		text("max_node_provisioning_time", "max-node-provision-time").defaults("15m").is(validDuration),
		whole("max_unready_nodes", "ok-total-unready-count").defaults(3).is(atLeast(0)).sent(sendAlways).via(inQuotes),
		decimal("max_unready_percentage", "max-total-unready-percentage").defaults(45).is(between(0, 100)).
			sent(sendAlways).via(inQuotes),
		duration("new_pod_scale_up_delay", "new-pod-scale-up-delay"),
		duration("scale_down_delay_after_add", "scale-down-delay-after-add"),
		duration("scale_down_delay_after_delete", "scale-down-delay-after-delete"),
		duration("scale_down_delay_after_failure", "scale-down-delay-after-failure"),
		duration("scale_down_unneeded", "scale-down-unneeded-time"),
		duration("scale_down_unready", "scale-down-unready-time"),
		text("scale_down_utilization_threshold", "scale-down-utilization-threshold").computed(),
		duration("scan_interval", "scan-interval"),
		flag("skip_nodes_with_local_storage", "skip-nodes-with-local-storage").before(v4, defaulting(true)).
			absentMeans(true).via(inQuotes),
		flag("skip_nodes_with_system_pods", "skip-nodes-with-system-pods").defaults(true).absentMeansDefault().
			via(inQuotes),
	).computed()
}

func writeEdgeZone(cluster, attributes arm.Value) arm.Value {
	zone := toSend(attributes.Field("edge_zone"))
	if zone.IsAbsent() {
		return cluster.Without("extendedLocation")
	}
	return cluster.With("extendedLocation.name", zone).With("extendedLocation.type", arm.String("EdgeZone"))
}

// writeIdentities sends no object at all for no identities, as Azure requires.
func writeIdentities(identity, block arm.Value) arm.Value {
	return identity.With("userAssignedIdentities", converted(asIdentities.encode, toSend(block.Field("identity_ids"))))
}

// writeImageCleaner leaves out a cleaner that has never been on.
func writeImageCleaner(cluster, attributes arm.Value) arm.Value {
	const path arm.Path = "properties.securityProfile.imageCleaner"
	enabled := attributes.Field("image_cleaner_enabled")
	if arm.IsZero(enabled) && cluster.Get(path).IsUnset() {
		return cluster
	}
	return cluster.With(path.Key("enabled"), enabled.Or(arm.Bool(false))).
		With(path.Key("intervalHours"), toSend(attributes.Field("image_cleaner_interval_hours")))
}

func usesEntra(profile arm.Value) bool {
	return profile.IsSet() && (!profile.Field("managed").IsFalse() || anySet("clientAppID")(profile))
}

func readNodeGroupID(cluster arm.Value) arm.Value {
	return converted(eachText(func(group string) string {
		return string(arm.GroupID(arm.ID(cluster.Field("id").Text()).Subscription(), group))
	}), cluster.Get("properties.nodeResourceGroup"))
}
