package aks

import (
	"fmt"
	"strings"
)

func networkRules() []rule {
	isDCsv2 := pattern(`(?i)^standard_dc\d+s?_v2$`)
	return []rule{{
		id: "overlay-needs-azure-cni", evidence: documented(manual("azure-cni-overlay")),
		summary: "Overlay is a mode of the azure network plugin.",
		cluster: func(r *review) { r.requireAzurePlugin(r.network("networkPluginMode"), "overlay") },
	}, {
		id: "azure-policy-needs-azure-cni", evidence: documented(manual("use-network-policies")),
		summary: "The azure network policy needs the azure network plugin.",
		cluster: func(r *review) { r.requireAzurePlugin(r.network("networkPolicy"), "azure") },
	}, {
		id: "cilium-needs-azure-cni", evidence: documented(manual("update-azure-cni")),
		summary: "The Cilium data plane needs the azure network plugin.",
		cluster: func(r *review) { r.requireAzurePlugin(r.network("networkDataplane"), "cilium") },
	}, {
		id: "network-mode-needs-azure-cni", evidence: inSchema,
		summary: "A network mode is given only with the azure network plugin.",
		cluster: func(r *review) { r.requireAzurePlugin(r.network("networkMode").asked(), "transparent", "bridge") },
	}, {
		id: "bridge-mode-on-new-cluster", evidence: documented("https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster"), stage: creation,
		summary: "Only old clusters have the bridge network mode.",
		cluster: func(r *review) {
			if mode := r.network("networkMode").asked(); mode.is("bridge") {
				r.report(mode, `Use "transparent", or leave it out.`, "%s is no longer offered to new clusters", mode)
			}
		},
	}, {
		id: "cilium-policy-needs-cilium-data-plane", evidence: enforced(publicReport("AdminTurnedDevOps/DevOps-The-Hard-Way-Azure", 1)),
		code: "NetworkPolicyNotSupported", subcode: "NetworkPolicyCiliumRequiresCiliumDataplane",
		summary: "The cilium network policy needs the Cilium data plane.",
		cluster: func(r *review) {
			if policy, dataPlane := r.network("networkPolicy"), r.network("networkDataplane"); policy.is("cilium") && !r.hasCilium() {
				r.report(policy, setTo(dataPlane, `"cilium"`), "%s needs the Cilium data plane, but there is %s", policy, dataPlane)
			}
		},
	}, {
		id: "cilium-data-plane-needs-cilium-policy", evidence: enforced(publicReport("Azure/bicep-registry-modules", 3361)),
		code: "BadRequest", subcode: "CiliumDataplaneRequiresNetworkPolicyCilium",
		summary: "With the Cilium data plane, the network policy is cilium or left out.",
		cluster: func(r *review) {
			if policy := r.network("networkPolicy").asked(); r.hasCilium() && policy.set() && !policy.is("cilium") && !r.isAutomatic() {
				r.report(policy, setTo(policy, `"cilium"`), "%s cannot go with %s, which enforces policy itself", policy, r.network("networkDataplane"))
			}
		},
	}, {
		id: "windows-pool-with-cilium", evidence: documented(manual("azure-cni-powered-by-cilium")),
		summary: "A cluster with the Cilium data plane has no Windows pools.",
		pool: func(r *review, p pool) {
			if dataPlane := r.network("networkDataplane"); p.isWindows() && r.hasCilium() {
				r.report(ownOf(p.get("osType"), dataPlane), "Keep Windows pools in a cluster with the azure data plane.", "%s runs Windows, which %s does not support", p, dataPlane)
			}
		},
	}, {
		id: "windows-pool-needs-azure-cni", evidence: enforced(publicReport("Azure/AKS", 2839)), code: "AzureCNIOnlyForWindows",
		summary: "Windows pools cannot use kubenet.",
		pool: func(r *review, p pool) {
			if plugin := r.network("networkPlugin"); p.isWindows() && plugin.is("kubenet") {
				r.report(p.get("osType"), setTo(plugin, `"azure"`)+" Overlay mode keeps a separate pod range.", "%s needs Azure CNI, but there is %s", p.get("osType"), plugin)
			}
		},
	}, {
		id: "network-security-needs-cilium", evidence: inSchema,
		summary: "The security features of advanced networking need the Cilium data plane.",
		cluster: func(r *review) {
			if security := r.network("advancedNetworking.security.enabled").asked(); security.on() && !r.hasCilium() {
				r.report(security, "Switch it off, or move to Cilium.", "%s needs the Cilium data plane, but there is %s", security, r.network("networkDataplane"))
			}
		},
	}, {
		id: "overlay-with-dcsv2", evidence: documented(manual("concepts-network-azure-cni-overlay")),
		summary: "Overlay networking does not run on DCsv2 sizes.",
		pool: func(r *review, p pool) {
			if size := p.get("vmSize"); isDCsv2(size.text()) && r.isOverlay() {
				r.report(size, "Use a DCasv5 or DCadsv5 size.", "%s does not support overlay networking", size)
			}
		},
	}, {
		id: "overlay-with-pod-subnet", evidence: enforced(publicReport("Azure/bicep-registry-modules", 3860)), code: "BadRequest",
		summary: "With overlay networking, no pool has a pod subnet.",
		pool: func(r *review, p pool) {
			if subnet, mode := p.get("podSubnetID"), r.network("networkPluginMode"); r.isOverlay() && subnet.set() && !subnet.was().set() {
				r.report(subnet, fmt.Sprintf("Remove either %s or %s.", subnet.name(), mode.name()), "%s cannot go with %s, where pods take their addresses from the pod range", subnet, mode)
			}
		},
	}, {
		id: "pod-allocation-mode-without-subnet", evidence: inSchema,
		summary: "A pod IP allocation mode is given only with a pod subnet.",
		pool: func(r *review, p pool) {
			if mode, subnet := p.get("podIPAllocationMode").asked(), p.get("podSubnetID"); mode.set() && !subnet.set() {
				r.report(mode, "Remove it, or set "+subnet.name()+".", "%s is given without %s", mode, subnet.name())
			}
		},
	}, {
		id: "virtual-nodes-unsupported", evidence: documented(manual("virtual-nodes")),
		summary: "Virtual nodes need Azure CNI, and do not work with authorized IP ranges.",
		cluster: func(r *review) {
			addon, ranges := r.get("addonProfiles.aciConnectorLinux"), r.apiServer("authorizedIPRanges")
			if plugin := r.network("networkPlugin"); !addon.get("enabled").on() {
				return
			} else if !plugin.is("azure") {
				r.report(addon, setTo(plugin, `"azure"`), "%s needs Azure CNI, but there is %s", addon.title(), plugin)
			} else if ranges.set() {
				r.report(addon, "Remove one of the two.", "%s does not work with %s", addon.title(), ranges.title())
			}
		},
	}}
}

func (r *review) isOverlay() bool { return r.network("networkPluginMode").is("overlay") }

func (r *review) hasCilium() bool {
	return r.network("networkDataplane").is("cilium") || r.network("ebpfDataplane").is("cilium")
}

func (r *review) isAutomatic() bool { return r.cluster.top("sku.name").is("Automatic") }

func (r *review) requireAzurePlugin(setting property, values ...string) {
	if plugin := r.network("networkPlugin"); setting.is(values...) && plugin.set() && !plugin.is("azure") {
		r.report(setting, strings.TrimSuffix(setTo(plugin, `"azure"`), ".")+", or remove "+setting.name()+".", "%s needs Azure CNI, but there is %s", setting, plugin)
	}
}

// setTo is the fix that gives a property a value.
func setTo(p property, value string) string { return "Set " + p.title() + " to " + value + "." }

// ownOf returns the first of two properties at odds that the request can change.
func ownOf(first, second property) property {
	if first.of.own {
		return first
	}
	return second
}
