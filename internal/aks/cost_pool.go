package aks

import "strings"

const routeNewPool = "Add a pool with the new settings under another name, drain the old one and delete it. Any system pool can take over from the first."

func poolCosts() []costRow {
	isLinux := func(_ *review, p property) bool { return !pool{p.of}.isWindows() }
	return []costRow{{
		paths: properties("mode"), cost: InPlace, route: "Keep another system pool while this one changes.", link: manual("use-system-pools"),
	}, {
		paths: properties("orchestratorVersion"), only: "to another version", when: movesVersion,
		cost: Reimage, route: "A pool can be rolled back for seven days.", link: manual("upgrade-aks-node-pools-rolling"),
	}, {
		paths: properties("osSKU"), only: "among Linux distributions", when: isLinux, cost: Reimage, link: manual("upgrade-os-version"),
	}, {
		paths: properties("enableFIPS"), only: "on Linux", when: isLinux, cost: Reimage, link: manual("enable-fips-nodes"),
		route: "Update the pool as `az aks nodepool update --enable-fips-image` or `--disable-fips-image` does.",
	}, {
		paths: properties("count"), only: "lowering it while the pool autoscales", when: undoesAutoscaling, cost: InPlace, link: manual("cluster-autoscaler"),
		hazard: "removes nodes that the autoscaler added", route: "Send the count that the pool has now.",
	}, {
		paths: properties("nodeTaints"), cost: InPlace, route: "Update the pool's taints, as `az aks nodepool update --node-taints` does.", link: manual("use-node-taints"),
	}, {
		paths: properties("upgradeSettings.drainTimeoutInMinutes"), cost: InPlace, link: manual("upgrade-aks-node-pools-rolling"),
		route: "To go back to the default, state it: 30 minutes.",
	}, {
		paths: properties("upgradeSettings.undrainableNodeBehavior"), cost: InPlace, link: manual("upgrade-aks-node-pools-rolling"),
		route: "To go back to the default, state it: Schedule.",
	}, {
		paths: properties("securityProfile.enableVTPM securityProfile.enableSecureBoot"), cost: Reimage, link: manual("node-disruption-policy"),
	}, {
		paths: properties("vmSize"), only: "on a preview api-version from 2026-01-02, within one architecture",
		when: func(r *review, p property) bool {
			return r.onPreview("2026-01-02") && isArm64(p.text()) == isArm64(p.was().text())
		},
		cost: Reimage, link: manual("resize-node-pool"),
		route: "The new size must also keep the VM generation, disk controller and confidential support.",
	}, {
		paths: properties("vmSize osDiskSizeGB osDiskType"), only: "in a pool of type VirtualMachines, whose scale profile decides",
		when: func(_ *review, p property) bool { return p.of.get("type").is("VirtualMachines") },
		cost: InPlace, link: manual("virtual-machines-node-pools"),
	}, {
		paths: properties("capacityReservationGroupID"), only: "attaching one on a preview api-version",
		when: func(r *review, p property) bool { return added(r, p) && r.onPreview("2026-01-02") },
		cost: Reimage, link: manual("use-capacity-reservation-groups"),
	}, {
		paths: properties("type"), only: "from an availability set to VirtualMachines",
		when: func(_ *review, p property) bool { return p.was().is("AvailabilitySet") && p.is("VirtualMachines") },
		cost: Reimage, oneWay: true, link: manual("availability-sets-on-aks"),
	}, {
		paths: properties(`scaleSetPriority gpuProfile.driver workloadRuntime kubeletDiskType osDiskSizeGB scaleSetEvictionPolicy spotMaxPrice`),
		only:  "stating the value that AKS uses anyway", when: statesDefault, cost: InPlace, link: manual("create-node-pools"),
	}, {
		paths: properties(`name type osType osSKU enableFIPS vmSize maxPods osDiskSizeGB osDiskType availabilityZones enableEncryptionAtHost
			enableUltraSSD vnetSubnetID podSubnetID enableNodePublicIP nodePublicIPPrefixID networkProfile.nodePublicIPTags kubeletConfig
			linuxOSConfig kubeletDiskType creationData scaleSetPriority scaleSetEvictionPolicy spotMaxPrice capacityReservationGroupID
			proximityPlacementGroupID hostGroupID gpuInstanceProfile gpuProfile.driver windowsProfile.disableOutboundNat`),
		cost: NewPool, route: routeNewPool, link: manual("create-node-pools"),
	}}
}

func undoesAutoscaling(_ *review, count property) bool {
	was, _ := count.was().value.AsInt()
	now, known := count.value.AsInt()
	most, _ := count.of.get("maxCount").value.AsInt()
	scaling := count.of.get("enableAutoScaling")
	return known && now < was && was <= most && scaling.value.IsTrue() && scaling.was().value.IsTrue()
}

// movesVersion tells an upgrade from another way to write the running version.
func movesVersion(_ *review, p property) bool {
	running := p.of.get("currentOrchestratorVersion").was().value.Text()
	names := func(full, short string) bool { return full == short || strings.HasPrefix(full, short+".") }
	asked := p.text()
	return !names(running, asked) && !names(p.was().text(), asked) && (running != "" || !names(asked, p.was().text()))
}

// statesDefault reports whether a setting only goes between unset and what unset means.
func statesDefault(_ *review, p property) bool {
	stated := p.value.Or(p.was().value)
	number, isNumber := stated.AsFloat()
	return (p.value.IsUnset() || p.was().value.IsUnset()) &&
		(stated.Is("Regular", "Install", "OCIContainer", "OS", "Delete") || isNumber && number <= 0)
}

// isArm64 reads a size's name, where a p among the lower-case features marks an Arm processor.
var isArm64 = pattern(`(?i)^standard_[a-z]+[0-9-]+[a-z]*p[a-z]*_`)
