package aks

import (
	"net/netip"

	"github.com/slipway-aks/slipway/internal/arm"
)

const (
	routeNewCluster = "Build a second cluster under another name, move the workloads and repoint federated credentials to its OIDC issuer, then remove the first."

	hazardOutbound   = "changes the outbound addresses and drops open connections"
	hazardUnenforced = "leaves network policy unenforced between its steps"
	hazardAllAtOnce  = "reimages all pools at once"
)

func accessCosts() []costRow {
	return []costRow{{
		paths: properties("enableRBAC"), cost: NewCluster, route: routeNewCluster, link: publicReport("Azure/AKS", 789),
	}, {
		paths: properties("aadProfile"), only: "adding it without Kubernetes RBAC",
		when: func(r *review, p property) bool { return added(r, p) && r.get("enableRBAC").was().off() },
		cost: NewCluster, link: manual("entra-id-control-plane-authentication"),
		route: "Entra integration needs Kubernetes RBAC, which only a new cluster can be given. " + routeNewCluster,
	}, {
		paths: properties("aadProfile"), only: "adding it", when: added, cost: InPlace, oneWay: true, link: manual("entra-id-control-plane-authentication"),
	}, {
		paths: properties("aadProfile"), only: "removing it", when: leavesEntra, cost: NewCluster, link: manual("entra-id-control-plane-authentication"),
		route: "Keep Entra integration; Azure RBAC and local accounts can each be switched in place.",
	}, {
		paths: properties("disableLocalAccounts"), only: "disabling them", when: added, cost: InPlace, link: manual("local-accounts"),
		route: "Rotate the cluster's certificates afterwards, to revoke the credentials that were handed out.",
	}, {
		paths: []arm.Path{"identity"}, only: "from a service principal to a managed identity",
		when: func(_ *review, p property) bool { return !isManagedIdentity(p.was()) && isManagedIdentity(p) },
		cost: Reimage, oneWay: true, link: manual("system-assigned-managed-identity"),
	}, {
		paths: []arm.Path{"identity", "properties.servicePrincipalProfile"}, only: "from a managed identity to a service principal",
		when: func(r *review, _ property) bool {
			identity, client := r.cluster.top("identity"), r.get("servicePrincipalProfile.clientId").asked()
			return isManagedIdentity(identity.was()) && !identity.get("type").value.IsUnknown() &&
				(!isManagedIdentity(identity) || !isManagedIdentity(identity.asked()) && !client.value.IsUnset() && !client.value.Is("msi"))
		},
		cost: NewCluster, route: routeNewCluster, link: manual("pre-created-kubelet-managed-identity"),
	}, {
		paths: properties("identityProfile"), only: "to another kubelet identity",
		when: func(_ *review, p property) bool {
			id := p.get("kubeletidentity.resourceId")
			return !id.asked().value.IsUnset() && id.was().value.IsSet() && id.changed()
		},
		cost: Reimage, link: manual("pre-created-kubelet-managed-identity"),
		route: "Give the new identity its role assignments, then update the cluster with it; AKS upgrades each pool to use it.",
	}, {
		paths: properties("oidcIssuerProfile.enabled"), only: "switching it on", when: added, cost: InPlace, oneWay: true, link: manual("use-oidc-issuer"),
		route: "The API server restarts, and service account tokens get a new issuer.",
	}, {
		paths: properties("oidcIssuerProfile.enabled"), cost: NewCluster, link: manual("use-oidc-issuer"),
		route: "Leave the issuer on: by itself it grants nothing.",
	}, {
		paths: properties("linuxProfile"), only: "to another SSH key, on a preview api-version",
		when: func(r *review, p property) bool {
			return r.onPreview("") && (added(r, p) || !p.get("adminUsername").changed())
		},
		cost: InPlace, route: "The key reaches nodes at their next image upgrade.", link: manual("manage-ssh-node-access"),
	}, {
		paths: properties("linuxProfile"), cost: NewCluster, link: manual("manage-ssh-node-access"),
		route: "AKS can change the SSH key in place as a preview feature: run `az aks update --ssh-key-value` with the aks-preview extension, then state the new key.",
	}, {
		paths: properties("windowsProfile.adminUsername"), cost: NewCluster, route: routeNewCluster, link: manual("create-node-pools"),
	}, {
		paths: properties("windowsProfile.gmsaProfile"), only: "switching it off where no DNS server was set",
		when: func(_ *review, p property) bool { return !p.get("enabled").on() && !p.get("dnsServer").was().set() },
		cost: InPlace, route: routeGMSAOff, link: manual("node-disruption-policy"),
	}, {
		paths: properties("windowsProfile.gmsaProfile"), only: "switching it off", when: func(_ *review, p property) bool { return !p.get("enabled").on() },
		cost: Reimage, route: routeGMSAOff, link: manual("use-group-managed-service-accounts"),
	}, {
		paths: properties("windowsProfile.gmsaProfile"), cost: Reimage, link: manual("node-disruption-policy"),
	}, {
		paths: properties("securityProfile.azureKeyVaultKms.keyVaultNetworkAccess"), only: "while KMS stays on",
		when: func(r *review, p property) bool {
			enabled := r.get("securityProfile.azureKeyVaultKms.enabled")
			return enabled.on() && enabled.was().on() && p.is("Private") != p.was().is("Private")
		},
		cost: InPlace, hazard: "leaves secrets without the vault's key between its steps", link: manual("use-kms-etcd-encryption"),
		route: "Switch KMS off, then on again with the new access.",
		steps: func(*review) []Step {
			return []Step{stepTo("switch KMS off", "securityProfile.azureKeyVaultKms.enabled", arm.Bool(false))}
		},
	}, {
		paths: properties("diskEncryptionSetID"), cost: NewCluster, route: routeNewCluster, link: manual("azure-disk-customer-managed-keys"),
	}}
}

const routeGMSAOff = "Update the cluster with gMSA disabled, as `az aks update --disable-windows-gmsa` does."

func leavesEntra(r *review, profile property) bool {
	return removed(r, profile) || profile.get("managed").was().on() && profile.get("managed").value.IsFalse()
}

func isManagedIdentity(identity property) bool {
	return identity.get("type").is("SystemAssigned", "UserAssigned")
}

func apiServerCosts() []costRow {
	integrated := func(r *review) bool { return r.get("apiServerAccessProfile.enableVnetIntegration").was().on() }
	return []costRow{{
		paths: append(properties("nodeResourceGroup dnsPrefix fqdnSubdomain"), "location", "extendedLocation"),
		cost:  NewCluster, route: routeNewCluster, link: manual("faq"),
	}, {
		paths: properties("apiServerAccessProfile.enablePrivateCluster"), only: "with VNet integration (switching it off needs a preview api-version)",
		when: func(r *review, p property) bool { return integrated(r) && (p.on() || r.onPreview("")) },
		cost: InPlace, link: manual("api-server-vnet-integration"),
		route: "With VNet integration, update the cluster as `az aks update --enable-private-cluster` does; the API server keeps its name.",
	}, {
		paths: properties("apiServerAccessProfile.enablePrivateCluster"), cost: NewCluster, link: manual("api-server-vnet-integration"),
		route: "Switch API server VNet integration on first. AKS can then make the cluster private in place, and public as a preview feature.",
	}, {
		paths: properties("apiServerAccessProfile.privateDNSZone"), only: "along with making the cluster private or public",
		when: func(r *review, _ property) bool {
			private := r.get("apiServerAccessProfile.enablePrivateCluster")
			return !private.on() || !private.was().on()
		},
		cost: InPlace, link: manual("api-server-vnet-integration"),
	}, {
		paths: properties("apiServerAccessProfile.privateDNSZone"), only: "to None", when: to("none"), cost: Reimage, oneWay: true, link: manual("private-clusters"),
		route: "Update the cluster as `az aks update --private-dns-zone none` does; clients then use the public name.",
	}, {
		paths: properties("apiServerAccessProfile.privateDNSZone"), cost: NewCluster, route: routeNewCluster, link: manual("private-clusters"),
	}, {
		paths: properties("apiServerAccessProfile.enableVnetIntegration"), only: "switching it on", when: added,
		cost: Reimage, oneWay: true, hazard: "changes the API server's address", link: manual("api-server-vnet-integration"),
		route: "Stop and start the cluster straight afterwards; AKS does not do it for you.",
	}, {
		paths: properties("apiServerAccessProfile.enableVnetIntegration"), cost: NewCluster, route: routeNewCluster, link: manual("api-server-vnet-integration"),
	}, {
		paths: properties("apiServerAccessProfile.subnetId"), only: "from one subnet to another",
		when: func(r *review, p property) bool { return !added(r, p) && !removed(r, p) },
		cost: NewCluster, route: routeNewCluster, link: manual("api-server-vnet-integration"),
	}}
}

func networkCosts() []costRow {
	const plugin = "networkProfile.networkPlugin networkProfile.networkPluginMode"
	const podRanges = "networkProfile.podCidr networkProfile.podCidrs"
	toOverlay := func(r *review, _ property) bool { return r.movesToOverlay() }
	return []costRow{{
		paths: properties(plugin), only: "to overlay from pod subnets",
		when: func(r *review, _ property) bool { return r.movesToOverlay() && r.hadPodSubnets() },
		cost: NewCluster, route: routeNewCluster, link: manual("update-azure-cni"),
	}, {
		paths: properties("networkProfile.networkPluginMode"), only: "to overlay with a network policy engine on",
		when: func(r *review, _ property) bool {
			return r.movesToOverlay() && hasPolicyEngine(r.network("networkPolicy").was())
		},
		cost: Reimage, oneWay: true, hazard: hazardUnenforced, steps: overlaySteps, link: manual("update-azure-cni"),
		route: "Remove the network policy engine, move to overlay, then install the engine again.",
	}, {
		paths: properties("networkProfile.networkPluginMode"), only: "to overlay", when: toOverlay,
		cost: Reimage, oneWay: true, hazard: hazardAllAtOnce, steps: overlaySteps, link: manual("update-azure-cni"),
		route: "Move to overlay in a request of its own, before any change of data plane or network policy.",
	}, {
		paths: properties("networkProfile.networkPlugin " + podRanges), only: "along with a move to overlay", when: toOverlay,
		cost: Reimage, oneWay: true, link: manual("update-azure-cni"),
	}, {
		paths: properties(plugin), cost: NewCluster, route: routeNewCluster, link: manual("update-azure-cni"),
	}, {
		paths: properties("networkProfile.networkDataplane"), only: "to Cilium with node auto-provisioning on",
		when: func(r *review, p property) bool {
			mode := r.get("nodeProvisioningProfile.mode")
			return p.is("cilium") && (mode.was().is("Auto") || mode.is("Auto"))
		},
		cost: Reimage, hazard: "switches node auto-provisioning off between its steps", link: manual("update-azure-cni"),
		route: "Switch node auto-provisioning off, move to Cilium, then switch it on again.", steps: ciliumSteps,
	}, {
		paths: properties("networkProfile.networkDataplane"), only: "to Cilium", when: to("cilium"),
		cost: Reimage, hazard: hazardAllAtOnce, link: manual("update-azure-cni"),
	}, {
		paths: properties("networkProfile.networkDataplane"), only: "away from Cilium, for which AKS documents no procedure", when: from("cilium"),
		cost: NewCluster, route: routeNewCluster, link: manual("update-azure-cni"),
	}, {
		paths: properties("networkProfile.networkPolicy"), only: "between azure and calico",
		when: func(_ *review, p property) bool { return hasPolicyEngine(p) && hasPolicyEngine(p.was()) },
		cost: Reimage, hazard: hazardUnenforced, link: manual("use-network-policies"),
		route: "Remove the engine (network policy none), then install the other; each step reimages the nodes. A move to Cilium needs only one.",
		steps: func(*review) []Step { return []Step{removePolicyEngine()} },
	}, {
		paths: properties("networkProfile.networkPolicy"), only: "adding or removing an engine, or to Cilium",
		when: func(_ *review, p property) bool { return isPolicy(p) || isPolicy(p.was()) },
		cost: Reimage, link: manual("use-network-policies"),
	}, {
		paths: properties(podRanges), only: "widening the IPv4 range of an overlay cluster without Windows pools", when: widensPodRange,
		cost: InPlace, oneWay: true, link: manual("azure-cni-overlay-pod-expand"),
		route: "Update the cluster with the wider range, as `az aks update --pod-cidr` does.",
	}, {
		paths: properties(podRanges), only: "where the plugin is none", when: func(r *review, _ property) bool { return r.network("networkPlugin").is("none") },
		cost: InPlace, link: manual("use-byo-cni"),
	}, {
		paths: properties(podRanges), cost: NewCluster, link: manual("azure-cni-overlay-pod-expand"),
		route: "An overlay cluster's range can grow in place to one that contains it. Otherwise: " + routeNewCluster,
	}, {
		paths: properties("networkProfile.serviceCidr networkProfile.serviceCidrs networkProfile.dnsServiceIP"),
		cost:  NewCluster, link: manual("concepts-network-ip-address-planning"),
		route: "From Kubernetes 1.33 a ServiceCIDR object adds ranges to a running cluster. Otherwise: " + routeNewCluster,
	}, {
		paths: properties("networkProfile.ipFamilies"), cost: NewCluster, route: routeNewCluster, link: manual("configure-dual-stack"),
	}, {
		paths: properties("networkProfile.loadBalancerSku"), only: "from basic to standard", when: from("basic"),
		cost: InPlace, oneWay: true, hazard: "changes the outbound addresses, with downtime", link: manual("upgrade-basic-load-balancer-on-aks"),
		route: "Update the cluster as `az aks update --load-balancer-sku standard` does.",
	}, {
		paths: properties("networkProfile.loadBalancerSku"), cost: NewCluster, route: "Keep the standard load balancer.", link: manual("load-balancer-standard"),
	}, {
		paths: properties("networkProfile.outboundType"), cost: Reimage, hazard: hazardOutbound, link: manual("egress-outboundtype"),
	}, {
		paths: properties("httpProxyConfig securityProfile.customCATrustCertificates bootstrapProfile.artifactSource bootstrapProfile.containerRegistryId"),
		only:  "to another value", when: func(_ *review, p property) bool { return !p.is("Direct") || p.was().set() },
		cost: Reimage, link: manual("node-disruption-policy"),
	}, {
		paths: properties("networkProfile.advancedNetworking.performance.accelerationMode"), only: "to or from eBPF host routing",
		when: func(_ *review, p property) bool { return p.is("BpfVeth") || p.was().is("BpfVeth") },
		cost: Reimage, link: manual("node-disruption-policy"),
	}}
}

func upkeepCosts() []costRow {
	return []costRow{{
		paths: properties("kubernetesVersion"), cost: InPlace, link: manual("upgrade-aks-control-plane"),
	}, {
		paths: properties("autoUpgradeProfile.nodeOSUpgradeChannel"), only: "to or from Unmanaged",
		when: func(_ *review, p property) bool { return p.is("Unmanaged") || p.was().is("Unmanaged") },
		cost: Reimage, link: manual("node-disruption-policy"),
	}, {
		paths: properties("nodeProvisioningProfile.mode"), only: "switching it off", when: from("Auto"), cost: InPlace, link: manual("use-node-auto-provisioning"),
		route: "Drain and remove the nodes that it made first; AKS refuses while any are left.",
	}}
}

func (r *review) movesToOverlay() bool {
	return r.isOverlay() && !r.network("networkPluginMode").was().is("overlay") && r.network("networkPlugin").was().is("azure", "kubenet")
}

func (r *review) hadPodSubnets() bool {
	for _, p := range r.allPools {
		if p.get("podSubnetID").was().set() {
			return true
		}
	}
	return false
}

// hasPolicyEngine reports whether a network policy is one that is installed beside the data plane.
func hasPolicyEngine(policy property) bool { return policy.is("azure", "calico") }

func isPolicy(policy property) bool { return policy.set() && !policy.is("none") }

func removePolicyEngine() Step {
	return stepTo("remove the network policy engine", "networkProfile.networkPolicy", arm.String("none"))
}

// overlaySteps keeps the move to overlay apart from network policy and Cilium.
func overlaySteps(r *review) []Step {
	var steps []Step
	policy, dataPlane := r.network("networkPolicy"), r.network("networkDataplane")
	if hasPolicyEngine(policy.was()) {
		steps = append(steps, removePolicyEngine())
	}
	if hasPolicyEngine(policy) || dataPlane.is("cilium") && !dataPlane.was().is("cilium") {
		move := stepTo("move to overlay networking", "networkProfile.networkPluginMode", arm.String("overlay"))
		for _, name := range []arm.Path{"networkPlugin", "podCidr", "podCidrs"} {
			move.Patch = move.Patch.With(r.network(name).path, r.network(name).value)
		}
		steps = append(steps, move)
	}
	return steps
}

// ciliumSteps moves to Cilium while node auto-provisioning is off.
func ciliumSteps(r *review) (steps []Step) {
	if r.get("nodeProvisioningProfile.mode").was().is("Auto") {
		steps = append(steps, stepTo("switch node auto-provisioning off", "nodeProvisioningProfile.mode", arm.String("Manual")))
	}
	if r.get("nodeProvisioningProfile.mode").is("Auto") {
		move := stepTo("move to the Cilium data plane", "networkProfile.networkDataplane", arm.String("cilium"))
		move.Patch = move.Patch.With(r.network("networkPolicy").path, arm.String("cilium"))
		steps = append(steps, move)
	}
	return steps
}

func widensPodRange(r *review, _ property) bool {
	podRange := r.network("podCidr")
	was, errWas := netip.ParsePrefix(podRange.was().text())
	now, errNow := netip.ParsePrefix(podRange.text())
	return errWas == nil && errNow == nil && now.Addr().Is4() && now.Bits() < was.Bits() && now.Contains(was.Addr()) &&
		r.isOverlay() && !r.hasWindowsPool()
}
