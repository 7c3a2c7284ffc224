package schema

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// defaultPoolPath is where the rows expect the default pool. It is moved there
// from wherever a cluster has it.
const defaultPoolPath arm.Path = "properties.agentPoolProfiles[0]"

// poolKind is what differs between the default pool and a pool resource.
type poolKind struct {
	at           arm.Path // of the rows, in the attributes
	body         arm.Path // of the pool's properties, below the block's ARM object
	fewestNodes  int
	rotatesSince Version // before that, azurerm replaced the resource
	resizesSince Version // the same for vm_size
}

var (
	inlinePool = poolKind{
		at: "default_node_pool", fewestNodes: 1, rotatesSince: release(3, 59), resizesSince: release(3, 47),
	}
	separatePool = poolKind{body: "properties", rotatesSince: release(4, 16), resizesSince: release(4, 16)}
)

func defaultPoolBlock() row {
	return block("default_node_pool", "agentPoolProfiles[0]",
		inlinePool.rows(),
		text("name", "name").required().is(validPoolName).forceNew(),
		text("temporary_name_for_rotation", "").since(3, 47).is(validPoolName).read(readNever),
		text("type", "type").defaults("VirtualMachineScaleSets").oneOf("VirtualMachineScaleSets").
			oldValue("AvailabilitySet", v4, "").forceNew(),
		flag("only_critical_addons_enabled", "nodeTaints").rotatesSince(inlinePool.rotatesSince).via(criticalTaint),
		texts("node_taints", "").
			retired("AKS allows the default pool only the taint that only_critical_addons_enabled sets.", ""),
		osSKURow().rotatesIf(unlessAmongLinux).
			before(release(4, 48), func(r row) row { return r.rotatesIf(unlessAmongUnnumberedLinux) }).
			before(release(3, 111), row.rotates).before(release(3, 59), row.forceNew),
		workloadRuntimeRow().since(3, 26).computed(),
		upgradeBlock(text("max_surge", "maxSurge").required().valueWhenRemoved("10%")),
	).required().
		createdWith(`{"mode": "System", "osType": "Linux"}`).
		changing("fips_enabled", func(r row) row { return r.before(release(4, 24), row.forceNew) }).
		changing("snapshot_id", func(r row) row { return r.since(3, 69).recasedByAzurerm() }).
		changing("scale_down_mode", func(r row) row { return r.since(3, 26) })
}

func poolTable() row {
	surge := converter{write: writeSurge, decode: eachText(noSurge)}
	properties := under("properties",
		separatePool.rows(),
		text("mode", "mode").defaults("User").absentMeansDefault().oneOf("System", "User"),
		texts("node_taints", "nodeTaints").suppressingDiff(spotMarks).before(release(3, 90), row.forceNew),
		text("os_type", "osType").defaults("Linux").oneOf("Linux", "Windows").forceNew(),
		osSKURow().forceNewIf(unlessAmongLinux).
			before(release(4, 48), func(r row) row { return r.forceNewIf(unlessAmongUnnumberedLinux) }).
			before(release(3, 111), row.forceNew),
		text("node_image_version", "nodeImageVersion").since(4, 69).readOnly().
			recomputedBy("orchestrator_version", "os_sku", "fips_enabled", "vm_size"),
		text("priority", "scaleSetPriority").defaults("Regular").absentMeansDefault().oneOf("Regular", "Spot").
			forceNew(),
		text("eviction_policy", "scaleSetEvictionPolicy").oneOf("Delete", "Deallocate").valueWhenRemoved("Delete").
			forceNew(),
		decimal("spot_max_price", "spotMaxPrice").defaults(-1).absentMeansDefault().is(validPrice).forceNew().
			via(converter{write: writeSpotPrice}),
		workloadRuntimeRow().oneOf("WasmWasi").valueWhenRemoved("OCIContainer"),
		upgradeBlock(
			text("max_surge", "maxSurge").is(validNonEmpty).before(release(4, 53), row.required).
				valueWhenRemoved("10%").unlessSet("max_unavailable").via(surge),
			text("max_unavailable", "maxUnavailable").since(4, 53).is(validNonEmpty).conflictsWith("max_surge").
				via(surge),
		),
		block("windows_profile", "windowsProfile",
			flag("outbound_nat_enabled", "disableOutboundNat").defaults(true).via(negated),
		).since(3, 36).forceNew().presentIf(anySet("disableOutboundNat")),
	)
	return block("", "",
		text("id", "id").readOnly().id(arm.Pools).recasedByAzurerm(),
		text("name", "name").required().is(validPoolName).forceNew().via(fromID(arm.ID.Name)),
		text("kubernetes_cluster_id", "").required().id(arm.Clusters).forceNew().
			via(fromID(func(id arm.ID) string { return recased(string(id.Parent()), arm.Clusters) })),
		text("temporary_name_for_rotation", "").since(4, 16).is(validPoolName).read(readNever),
		timeoutsBlock("create", "read", "update", "delete"),
		properties,
	).createdWith(`{"properties": {"type": "VirtualMachineScaleSets"}}`).
		changing("snapshot_id", func(r row) row { return r.since(3, 55) }).
		changing("node_public_ip_prefix_id", row.unchecked)
}

// rows returns the rows that both kinds of pool have.
func (k poolKind) rows() row {
	nodes := between(k.fewestNodes, 1000)
	bounds := converter{write: k.writeBounds}
	return group(
		text("vm_size", "vmSize").rotatesSince(k.resizesSince).computed().before(release(4, 32), row.required).
			is(validNonEmpty).anyCase(),
		whole("node_count", "count").computed().is(nodes).suppressingDiff(k.autoscaled).
			via(converter{write: k.writeCount}),
		flag("auto_scaling_enabled", "enableAutoScaling").since(4, 0).formerly("enable_auto_scaling", v4).via(bounds),
		whole("min_count", "minCount").is(nodes).via(bounds),
		whole("max_count", "maxCount").is(nodes).via(bounds),
		text("scale_down_mode", "scaleDownMode").defaults("Delete").absentMeansDefault().oneOf("Deallocate", "Delete"),
		text("orchestrator_version", "orchestratorVersion").computed().is(validNonEmpty).
			suppressingDiff(automaticUpgrade).
			via(converter{read: k.readVersion}),
		textSet("zones", "availabilityZones").rotatesSince(k.rotatesSince).is(validNonEmpty),
		whole("max_pods", "maxPods").rotatesSince(k.rotatesSince).computed(),
		textMap("node_labels", "nodeLabels").computed().suppressingDiff(spotMarks).before(release(3, 6), row.forceNew),
		tagsRow(),
		whole("os_disk_size_gb", "osDiskSizeGB").rotatesSince(k.rotatesSince).computed().is(atLeast(1)),
		text("os_disk_type", "osDiskType").rotatesSince(k.rotatesSince).defaults("Managed").absentMeansDefault().
			oneOf("Ephemeral", "Managed"),
		text("kubelet_disk_type", "kubeletDiskType").computed().oneOf("OS", "Temporary").rotates().
			before(release(4, 25), row.updates),
		flag("ultra_ssd_enabled", "enableUltraSSD").rotatesSince(k.rotatesSince).defaults(false),
		flag("fips_enabled", "enableFIPS").rotatesSince(k.rotatesSince),
		flag("host_encryption_enabled", "enableEncryptionAtHost").rotatesSince(k.rotatesSince).since(4, 0).
			formerly("enable_host_encryption", v4),
		flag("node_public_ip_enabled", "enableNodePublicIP").rotatesSince(k.rotatesSince).since(4, 0).
			formerly("enable_node_public_ip", v4),
		text("node_public_ip_prefix_id", "nodePublicIPPrefixID").id("Microsoft.Network/publicIPPrefixes").
			requiredWith("node_public_ip_enabled").forceNew(),
		text("vnet_subnet_id", "vnetSubnetID").rotatesSince(k.rotatesSince).strictID(subnetIDType),
		text("pod_subnet_id", "podSubnetID").rotatesSince(k.rotatesSince).strictID(subnetIDType).
			via(converter{write: k.writePodSubnet}),
		text("snapshot_id", "creationData.sourceResourceId").rotatesSince(k.rotatesSince).
			id("Microsoft.ContainerService/snapshots"),
		text("capacity_reservation_group_id", "capacityReservationGroupID").since(3, 13).
			id("Microsoft.Compute/capacityReservationGroups").forceNew(),
		text("host_group_id", "hostGroupID").since(3, 14).id("Microsoft.Compute/hostGroups").forceNew(),
		text("proximity_placement_group_id", "proximityPlacementGroupID").
			id("Microsoft.Compute/proximityPlacementGroups").forceNew(),
		text("gpu_instance", "gpuInstanceProfile").since(3, 82).oneOf("MIG1g", "MIG2g", "MIG3g", "MIG4g", "MIG7g").
			forceNew(),
		text("gpu_driver", "gpuProfile.driver").since(4, 40).oneOf("Install", "None").inSlipway(row.keptWhenOmitted).
			forceNew(),
		kubeletBlock().rotatesSince(k.rotatesSince),
		linuxBlock().rotatesSince(k.rotatesSince),
		block("node_network_profile", "networkProfile",
			block("allowed_host_ports", "allowedHostPorts",
				whole("port_start", "portStart").is(between(1, 65535)),
				whole("port_end", "portEnd").is(between(1, 65535)),
				text("protocol", "protocol").oneOf("TCP", "UDP"),
			).shaped(shapeList).since(3, 90).removalNotSent(),
			texts("application_security_group_ids", "applicationSecurityGroups").since(3, 90).
				id("Microsoft.Network/applicationSecurityGroups"),
			textMap("node_public_ip_tags", "nodePublicIPTags").via(asIPTags).forceNew(),
		).since(3, 41).returnedAfterRemoval().
			presentIf(anySet("allowedHostPorts", "applicationSecurityGroups", "nodePublicIPTags")),
		text("message_of_the_day", "messageOfTheDay").since(3, 26).until(v4).via(inBase64).
			inSlipway(row.keptWhenOmitted).forceNew().
			noting("azurerm 4 has no such argument, but AKS still has the feature, and so does Slipway."),
		flag("custom_ca_trust_enabled", "").since(3, 35).
			retired("AKS has retired the switch: "+
				"every pool now trusts the cluster's custom_ca_trust_certificates_base64.", false),
	)
}

func osSKURow() row {
	return text("os_sku", "osSKU").computed().oneOf("Ubuntu").newValues(release(3, 62), "AzureLinux").
		newValues(release(3, 29), "Windows2019", "Windows2022").newValues(release(4, 48), "AzureLinux3", "Ubuntu2204").
		newValues(release(4, 67), "Ubuntu2404").
		oldValue("CBLMariner", v4, "AzureLinux").oldValue("Mariner", v4, "AzureLinux").echoingOldValues()
}

func workloadRuntimeRow() row {
	return text("workload_runtime", "workloadRuntime").oneOf("OCIContainer").
		newValues(release(4, 78), "KataVmIsolation").oldValue("KataMshvVmIsolation", v4, "")
}

func upgradeBlock(limits ...row) row {
	return block("upgrade_settings", "upgradeSettings",
		group(limits...),
		whole("drain_timeout_in_minutes", "drainTimeoutInMinutes").since(3, 106).sent(sendAlways).valueWhenRemoved(30).
			forceNewIf(whenRemoved),
		whole("node_soak_duration_in_minutes", "nodeSoakDurationInMinutes").since(3, 106).is(between(0, 30)).
			sent(sendAlways),
		text("undrainable_node_behavior", "undrainableNodeBehavior").since(4, 53).valueWhenRemoved("Schedule").
			forceNewIf(whenRemoved).anyCase().
			is(matching(`"Cordon" or "Schedule"`, `^(?i:Cordon|Schedule)$`)),
	).returnedUnasked().
		presentIf(anySet("maxSurge", "maxUnavailable", "drainTimeoutInMinutes", "nodeSoakDurationInMinutes",
			"undrainableNodeBehavior"))
}

const criticalAddonsOnly = "CriticalAddonsOnly=true:NoSchedule"

// criticalTaint adds or removes one taint, and keeps any others.
var criticalTaint = converter{
	write: func(pool, block arm.Value) arm.Value {
		wanted, taints := block.Field("only_critical_addons_enabled"), pool.Field("nodeTaints")
		if wanted.IsUnknown() {
			return pool.With("nodeTaints", wanted)
		}
		taints = taints.Map(func(_ string, taint arm.Value) arm.Value {
			if taint.Is(criticalAddonsOnly) {
				return arm.Value{}
			}
			return taint
		})
		if wanted.IsTrue() {
			taints = taints.Append(inPlaceOf(wanted, arm.String(criticalAddonsOnly)))
		}
		return pool.With("nodeTaints", taints)
	},
	decode: func(taints arm.Value) arm.Value {
		for _, taint := range taints.Items() {
			if taint.Is(criticalAddonsOnly) {
				return arm.Bool(true)
			}
		}
		return arm.Bool(false)
	},
}

// writeCount starts an autoscaled pool at its minimum, as azurerm does.
func (k poolKind) writeCount(pool, block arm.Value) arm.Value {
	count := toSend(block.Field("node_count"))
	if !arm.IsZero(block.Field("auto_scaling_enabled")) {
		count = count.Or(toSend(block.Field("min_count")))
	}
	return pool.With(k.body.Key("count"), count.Or(inPlaceOf(block.Field("node_count"), arm.Int(0))))
}

// writeBounds tells a minimum of 0 from no minimum by whether the pool autoscales.
func (k poolKind) writeBounds(pool, block arm.Value) arm.Value {
	autoscales := block.Field("auto_scaling_enabled").Or(arm.Bool(false))
	bound := func(name string) arm.Value {
		if autoscales.IsTrue() {
			return block.Field(name).Or(arm.Int(0))
		}
		return toSend(block.Field(name))
	}
	count, hasCount := pool.Get(k.body.Key("count")).AsInt()
	if least, _ := bound("min_count").
		AsInt(); autoscales.IsTrue() && hasCount && count < least && pool.Get(k.body.Key("minCount")).IsSet() {
		pool = pool.With(k.body.Key("count"), arm.Int(least)) // a raised minimum takes the pool with it
	}
	return pool.With(k.body.Key("enableAutoScaling"), autoscales).With(k.body.Key("minCount"), bound("min_count")).
		With(k.body.Key("maxCount"), bound("max_count"))
}

// writePodSubnet takes along the allocation mode, which AKS fills in and has no argument.
func (k poolKind) writePodSubnet(pool, block arm.Value) arm.Value {
	subnet := toSend(block.Field("pod_subnet_id"))
	if subnet.IsAbsent() {
		pool = pool.Without(k.body.Key("podIPAllocationMode"))
	}
	return pool.With(k.body.Key("podSubnetID"), subnet)
}

func (k poolKind) readVersion(pool arm.Value) arm.Value {
	return pool.Get(k.body.Key("orchestratorVersion")).Or(pool.Get(k.body.Key("currentOrchestratorVersion")))
}

// autoscaled leaves the count of a pool to its autoscaler.
func (k poolKind) autoscaled(_, _, resource arm.Value) bool {
	return resource.Get(k.at.Key("auto_scaling_enabled")).IsTrue()
}

func writeSpotPrice(pool, block arm.Value) arm.Value {
	price := block.Field("spot_max_price")
	if block.Field("priority").Is("Regular") && price.Equal(arm.Int(-1)) {
		price = arm.Value{}
	}
	return pool.With("properties.spotMaxPrice", toSend(price))
}

// writeSurge sends both limits, since AKS wants one of them to be 0.
func writeSurge(settings, block arm.Value) arm.Value {
	surge, unavailable := toSend(block.Field("max_surge")), toSend(block.Field("max_unavailable"))
	if surge.IsAbsent() && unavailable.IsAbsent() {
		if noSurge(settings.Field("maxUnavailable").Text()) == "" {
			return settings
		}
		surge = arm.String("10%")
	}
	return settings.With("maxSurge", surge.Or(arm.String("0"))).With("maxUnavailable", unavailable.Or(arm.String("0")))
}

func noSurge(limit string) string {
	if limit == "0" || limit == "0%" {
		return ""
	}
	return limit
}

var unlessAmongLinux = condition{"unless both values are Ubuntu or Azure Linux", func(from, to, _ arm.Value) bool {
	return slices.ContainsFunc([]string{from.Text(), to.Text()}, func(sku string) bool {
		return !strings.HasPrefix(sku, "Ubuntu") && !strings.HasPrefix(sku, "AzureLinux")
	})
}}

// A release that cannot write a SKU such as Ubuntu2404 still reads it from a pool that az has changed.
var unlessAmongUnnumberedLinux = condition{`unless both values are "Ubuntu" or "AzureLinux"`,
	func(from, to, _ arm.Value) bool {
		return !from.Is("Ubuntu", "AzureLinux") || !to.Is("Ubuntu", "AzureLinux")
	}}
