package aks

import (
	"fmt"
	"net/netip"

	"github.com/slipway-aks/slipway/internal/arm"
)

const subnetType arm.Type = "Microsoft.Network/virtualNetworks/subnets"

// The network that AKS builds for a cluster that brings none, and its node subnet.
const (
	managedNetwork = "10.224.0.0/12"
	managedSubnet  = "10.224.0.0/16"
)

func addressRules() []rule {
	const planning = "concepts-network-ip-address-planning"
	const overlay = "concepts-network-azure-cni-overlay"
	return []rule{{
		id: "dns-service-ip-outside-service-cidr", evidence: enforced(troubleshooting("error-codes/dnsserviceipoutofservicecidr-error")), code: "DnsServiceIpOutOfServiceCidr",
		summary: "The DNS service's address lies in the service range.",
		cluster: func(r *review) {
			dns := r.network("dnsServiceIP")
			address, err := netip.ParseAddr(dns.text())
			for _, services := range r.serviceRanges() {
				if err == nil && services.Addr().Is4() == address.Is4() && !services.Contains(address) {
					r.report(dns, fmt.Sprintf("Set %s to an address in that range, such as %s.", dns.name(), services.address(10)), "%s lies outside %s", dns, services.at)
				}
			}
		},
	}, {
		id: "dns-service-ip-taken", evidence: documented(manual(planning)),
		summary: "The DNS service does not take the first address of the service range, which is the kubernetes service's.",
		cluster: func(r *review) {
			dns := r.network("dnsServiceIP")
			for _, services := range r.serviceRanges() {
				if dns.is(services.address(0).String(), services.address(1).String()) {
					r.report(dns, fmt.Sprintf("Use a later address, such as %s.", services.address(10)),
						"%s is at the start of %s, where the kubernetes service has its address", dns, services.at)
				}
			}
		},
	}, {
		id: "service-cidr-overlaps-subnet", evidence: enforced(troubleshooting("error-codes/servicecidroverlapexistingsubnetscidr-error")), code: "ServiceCidrOverlapExistingSubnetsCidr",
		summary: "The service range overlaps no subnet of the cluster's network. AKS checks this again at every upgrade.",
		cluster: func(r *review) {
			fix := fmt.Sprintf("Set %s to a range outside the network, and %s to an address in it.", r.network("serviceCidr").name(), r.network("dnsServiceIP").name())
			if !r.cluster.isNew() {
				fix = "Move or delete that subnet: the service range of a cluster cannot change."
			}
			occasion := ""
			if wanted := r.get("kubernetesVersion"); wanted.value.IsSet() && wanted.changed() {
				occasion = ", and an upgrade checks that again"
			}
			r.reportOverlaps(r.serviceRanges(), r.subnetsOfNetwork(), fix, occasion)
		},
	}, {
		id: "service-cidr-too-large", evidence: documented(manual(planning)),
		summary: "The service range is smaller than /12, and its IPv6 counterpart no larger than /108.",
		cluster: func(r *review) {
			for _, services := range r.serviceRanges() {
				switch {
				case services.Addr().Is4() && services.Bits() < 12:
					r.report(services.at, "Use a range such as a /16.", "%s is larger than /12", services.at)
				case services.Addr().Is4() && services.Bits() == 12:
					r.doubt(services.at, "Use a range such as a /16.", "%s is not smaller than /12", services.at)
				case services.Addr().Is6() && services.Bits() < 108:
					r.report(services.at, "Use a /108 or a smaller range.", "%s is larger than /108", services.at)
				}
			}
		},
	}, {
		id: "cidr-overlaps-link-local", evidence: enforced(releaseNote("2025-01-30")), since: "2025-01-30",
		summary: "The pod and service ranges stay out of 169.254.0.0/16.",
		cluster: func(r *review) {
			r.reportReserved(r.podRanges(), "169.254.0.0/16")
			r.reportReserved(r.serviceRanges(), "169.254.0.0/16")
		},
	}, {
		id: "pod-cidr-overlaps-reserved", evidence: enforced(releaseNote("2026-05-29")), since: "2026-05-29", stage: retired,
		summary: "With kubenet or overlay, the pod range stays out of 172.30.0.0/16 and 172.31.0.0/16.",
		cluster: func(r *review) {
			if r.hasOwnPodRange() {
				r.reportReserved(r.podRanges(), "172.30.0.0/16", "172.31.0.0/16")
			}
		},
	}, {
		id: "cidr-overlaps-reserved", evidence: documented(manual("concepts-network-cni-overview")),
		summary: "The service range, pod range and node subnets stay out of 169.254.0.0/16, 172.30.0.0/16, 172.31.0.0/16 and 192.0.2.0/24.",
		cluster: func(r *review) {
			r.reportReserved(r.serviceRanges(), "172.30.0.0/16", "172.31.0.0/16", "192.0.2.0/24")
			r.reportReserved(r.podRanges(), "192.0.2.0/24")
			if r.today < "2026-05-29" || !r.hasOwnPodRange() {
				r.reportReserved(r.podRanges(), "172.30.0.0/16", "172.31.0.0/16")
			}
			for _, subnet := range r.subnetsOfNodes() {
				r.reportReserved(subnetRanges(subnet), "169.254.0.0/16", "172.30.0.0/16", "172.31.0.0/16", "192.0.2.0/24")
			}
		},
	}, {
		id: "pod-cidr-overlaps-service-cidr", evidence: documented(manual(overlay)),
		summary: "The pod range and the service range do not overlap.",
		cluster: func(r *review) {
			for _, pods := range r.podRanges() {
				for _, services := range r.serviceRanges() {
					if pods.Overlaps(services.Prefix) {
						r.report(pods.at, "Give pods and services separate ranges.", "%s overlaps %s", pods.at, services.at)
					}
				}
			}
		},
	}, {
		id: "pod-cidr-overlaps-subnet", evidence: documented(manual(overlay)),
		summary: "The pod range overlaps no node subnet.",
		cluster: func(r *review) {
			if r.hasOwnPodRange() {
				r.reportOverlaps(r.podRanges(), r.subnetsOfNodes(), "Set "+r.network("podCidr").name()+" to a range outside the network.", "")
			}
		},
	}, {
		id: "pod-cidr-without-overlay", evidence: documented(manual("configure-azure-cni")), stage: creation,
		summary: "Azure CNI takes a pod range only in overlay mode.",
		cluster: func(r *review) {
			if pods, plugin := r.network("podCidr").asked(), r.network("networkPlugin"); pods.set() && plugin.is("azure") && !r.isOverlay() {
				r.report(pods, fmt.Sprintf(`Set %s to "overlay", or remove the range.`, r.network("networkPluginMode").name()),
					"%s is given, but with %s and no overlay pods take their addresses from a subnet", pods, plugin)
			}
		},
	}, {
		id: "ipv6-only", evidence: documented(manual("configure-dual-stack")),
		summary: "A cluster has IPv4, with or without IPv6.",
		cluster: func(r *review) {
			if families := r.network("ipFamilies"); len(families.items()) == 1 && families.items()[0].is("IPv6") {
				r.report(families, `Use ["IPv4", "IPv6"].`, "%s leaves out IPv4", families)
			}
		},
	}, {
		id: "cidrs-differ-from-ip-families", evidence: documented(manual("azure-cni-overlay")),
		summary: "The lists of pod and service ranges have one range for each IP family, in the same order.",
		cluster: func(r *review) {
			families := r.network("ipFamilies")
			for list := range apart(r, []property{r.network("podCidrs").asked(), r.network("serviceCidrs").asked()}) {
				if list.set() && families.set() && !matchFamilies(list.items(), families.items()) {
					r.report(list, "Give one range for each family, in the same order.", "%s does not match %s", list, families)
				}
			}
		},
	}, {
		id: "gateway-subnet-outside-network", evidence: enforced(publicReport("Azure/application-gateway-kubernetes-ingress", 1386)),
		code:    "IngressAppGwAddonConfigInvalidSubnetCIDRNotContainedWithinVirtualNetwork",
		summary: "The subnet that the Application Gateway add-on creates lies in the cluster's network, which is 10.224.0.0/12 unless you bring one.",
		stage:   retired, since: "2022-05-01", cluster: checkGatewaySubnet,
	}}
}

// addressRange is a range and the property that gives it.
type addressRange struct {
	netip.Prefix
	at property
}

// address returns the range's nth address, counting from 0.
func (a addressRange) address(n int) netip.Addr {
	address := a.Masked().Addr()
	for range n {
		address = address.Next()
	}
	return address
}

// rangesOf returns the distinct ranges in a property that gives one and a list that gives several.
func rangesOf(one, several property) []addressRange {
	var ranges []addressRange
	candidates := append([]property{one}, several.items()...)
	if one.asked().value.IsUnset() && several.asked().value.IsSet() {
		candidates = append(candidates[1:], one)
	}
	seen := map[netip.Prefix]bool{}
	for _, at := range candidates {
		if prefix, err := netip.ParsePrefix(at.text()); err == nil && !seen[prefix] {
			seen[prefix], ranges = true, append(ranges, addressRange{prefix, at})
		}
	}
	return ranges
}

func (r *review) podRanges() []addressRange {
	return rangesOf(r.network("podCidr"), r.network("podCidrs"))
}

func (r *review) serviceRanges() []addressRange {
	return rangesOf(r.network("serviceCidr"), r.network("serviceCidrs"))
}

func subnetRanges(subnet *subject) []addressRange {
	return rangesOf(subnet.get("addressPrefix"), subnet.get("addressPrefixes"))
}

// hasOwnPodRange reports whether each node is given a /24 of the pod range.
func (r *review) hasOwnPodRange() bool {
	return r.network("networkPlugin").is("kubenet") || r.isOverlay()
}

// subnetsOfNodes returns the subnets that pools are in, as far as they can be seen.
func (r *review) subnetsOfNodes() []*subject {
	if !r.nodeSubnet().set() {
		body := arm.Object().With("properties.addressPrefix", arm.String(managedSubnet))
		return []*subject{{review: r, id: "/subnets/aks-subnet", before: body, after: body, made: true}}
	}
	var subnets []*subject
	seen := map[string]bool{}
	for p := range apart(r, r.allPools) {
		if subnet, ok := p.get("vnetSubnetID").neighbour(); ok && !seen[subnet.id.Key()] {
			seen[subnet.id.Key()], subnets = true, append(subnets, subnet)
		}
	}
	return subnets
}

// subnetsOfNetwork returns every subnet of the cluster's network that can be seen.
func (r *review) subnetsOfNetwork() []*subject {
	id, ok := r.nodeSubnet().id()
	if !ok {
		return r.subnetsOfNodes()
	}
	r.nodeSubnet().neighbour()
	var subnets []*subject
	for _, subnet := range r.world.List(id.Parent(), subnetType) {
		subnets = append(subnets, &subject{review: r, id: subnet.ID, before: subnet.Body, after: subnet.Body})
	}
	return subnets
}

func (r *review) reportOverlaps(ranges []addressRange, subnets []*subject, fix, occasion string) {
	for _, own := range ranges {
		for subnet := range apart(r, subnets) {
			if other, ok := firstOverlap(subnetRanges(subnet), own.Prefix); ok {
				r.report(own.at, fix, "%s overlaps subnet %q (%s)%s", own.at, subnet.id.Name(), other.at.value, occasion)
				break
			}
		}
	}
}

func firstOverlap(ranges []addressRange, prefix netip.Prefix) (addressRange, bool) {
	for _, candidate := range ranges {
		if candidate.Overlaps(prefix) {
			return candidate, true
		}
	}
	return addressRange{}, false
}

func (r *review) reportReserved(ranges []addressRange, reserved ...string) {
	for _, text := range reserved {
		if own, ok := firstOverlap(ranges, netip.MustParsePrefix(text)); ok {
			r.report(own.at, "Choose another range.", "%s overlaps %s, which AKS keeps for itself", own.at, text)
			return
		}
	}
}

func matchFamilies(ranges, families []property) bool {
	if len(ranges) != len(families) {
		return false
	}
	for i, at := range ranges {
		if prefix, err := netip.ParsePrefix(at.text()); err == nil && prefix.Addr().Is6() != families[i].is("IPv6") {
			return false
		}
	}
	return true
}

func checkGatewaySubnet(r *review) {
	addon := r.get("addonProfiles.ingressApplicationGateway")
	wanted := addon.get("config.subnetCIDR")
	if !addon.get("enabled").on() {
		return
	}
	prefix, err := netip.ParsePrefix(wanted.text())
	if err != nil {
		return
	}
	within := func(space netip.Prefix) bool { return space.Contains(prefix.Addr()) && space.Bits() <= prefix.Bits() }
	id, brought := r.nodeSubnet().id()
	if !brought {
		if !r.get("agentPoolProfiles").read().IsUnknown() && !within(netip.MustParsePrefix(managedNetwork)) {
			r.report(wanted, "Use a range in that network and outside its node subnet "+managedSubnet+", such as 10.225.0.0/24.",
				"%s lies outside %s, the network that AKS builds when none is brought", wanted, managedNetwork)
		}
		return
	}
	network, _ := r.neighbour(id.Parent())
	spaces := network.get("addressSpace.addressPrefixes")
	for _, space := range spaces.items() {
		if parsed, err := netip.ParsePrefix(space.text()); err != nil || within(parsed) {
			return
		}
	}
	if spaces.set() {
		r.report(wanted, "Use a free range of that network.", "%s lies outside network %q (%s)", wanted, network.id.Name(), spaces.value)
	}
}
