package defaults

import (
	"net/netip"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
)

// fillNetwork completes a cluster's network profile.
func fillNetwork(n draft) {
	fillPlugin(n)
	fillRanges(n)
	n.setFromTable("loadBalancerSku", "outboundType")
	fillLoadBalancer(n)
	fillNATGateway(n)
	fillAdvancedNetworking(n.in("advancedNetworking"))
	n.setFromTable("")
}

func fillPlugin(n draft) {
	if !n.has("networkPlugin") {
		version := n.root().kubernetesVersion()
		podSubnet := n.root().get("properties.agentPoolProfiles[0].podSubnetID")
		switch {
		case n.has("networkPluginMode") || !podSubnet.IsUnset():
			n.setLikelyDefault("networkPlugin", arm.String("azure"))
		case n.is(resource.IsAutomatic) || versionFrom(version, 30) && !n.is(usesAvailabilitySets):
			n.setDefault("networkPlugin", arm.String("azure"))
			n.setDefault("networkPluginMode", arm.String("overlay"))
		default:
			n.setDefault("networkPlugin", ifKnown(arm.String("kubenet"), version))
			n.setComputed("networkPluginMode", ifKnown(arm.Value{}, version))
		}
	}
	plugin, policy := n.get("networkPlugin"), n.get("networkPolicy")
	n.setFromTable("networkDataplane")
	switch {
	case policy.Is("cilium") && !n.isNew():
		n.setLikelyDefault("networkDataplane", policy)
	case plugin.Is("azure") || plugin.IsUnknown():
		n.setDefault("networkDataplane", ifKnown(arm.String("azure"), plugin, policy))
	}
	if dataplane := n.get("networkDataplane"); dataplane.Is("cilium") {
		if n.changes("networkDataplane") && (!n.requests("networkPolicy") || policy.Is("none")) {
			n.set("networkPolicy", dataplane) // the data plane brings its own engine
		}
		n.setDefault("networkPolicy", arm.String("cilium"))
	} else {
		n.setDefault("networkPolicy", ifKnown(arm.String("none"), dataplane))
	}
}

func fillRanges(n draft) {
	n.setFromTable("ipFamilies")
	fillRange(n, "serviceCidr", "serviceCidrs", true)
	n.setFromTable("dnsServiceIP")
	if needsPodRange(n) || n.has("podCidr") || n.has("podCidrs") {
		fillRange(n, "podCidr", "podCidrs", needsPodRange(n))
		return
	}
	unknown := ifKnown(arm.Value{}, n.get("networkPlugin"), n.get("networkPluginMode"))
	n.setComputed("podCidr", unknown)
	n.setComputed("podCidrs", unknown)
}

// needsPodRange reports whether pods take their addresses from a range outside the virtual network.
func needsPodRange(n draft) bool {
	return n.get("networkPlugin").Is("kubenet") || n.get("networkPluginMode").Is("overlay")
}

// fillRange keeps a range and its plural, which has one for each IP family, in
// step. If the cluster needs the range, AKS adds the IPv6 one that a dual stack lacks.
func fillRange(n draft, one, many arm.Path, needed bool) {
	switch { // an update that changes one of the two carries the other along
	case n.changes(one) && !n.changes(many) && n.get(many).Len() > 0:
		n.set(many.Index(0), n.get(one))
	case n.changes(many) && !n.changes(one) && n.get(many).Len() > 0:
		n.set(one, n.get(many).Item(0))
	}
	n.setComputed(one, n.get(many).Item(0))
	n.setFromTable(one)
	if !n.has(one) {
		return
	}
	ranges, families := arm.List(n.get(one)), n.get("ipFamilies")
	if first, _ := netip.ParsePrefix(n.get(one).Text()); hasIPv6(families) && needed && !first.Addr().Is6() {
		ranges = ranges.Append(serverAssigned()) // a random private range, though the manual names a fixed one
	}
	if !families.WhollyKnown() {
		ranges = ifKnown(ranges, families, families.Item(0), families.Item(1))
	}
	n.setComputed(many, ranges)
}

func hasIPv6(families arm.Value) bool {
	return families.Item(0).Is("IPv6") || families.Item(1).Is("IPv6")
}

func fillLoadBalancer(n draft) {
	lb, outbound := n.in("loadBalancerProfile"), n.get("outboundType")
	sources := []arm.Path{"managedOutboundIPs", "outboundIPs", "outboundIPPrefixes"}
	switch sku := n.get("loadBalancerSku"); {
	case sku.Is("basic"):
		return
	case sku.IsUnknown() || outbound.IsUnknown():
		lb.setComputed("", ifKnown(arm.Value{}, sku, outbound))
		return
	case outbound.Is("loadBalancer"):
		if lb.requests(sources[0]) || lb.requests(sources[1]) || lb.requests(sources[2]) {
			lb.removeUnlessRequested(sources...) // they are alternatives
		}
		own := lb.get("outboundIPs.publicIPs").Or(lb.get("outboundIPPrefixes.publicIPPrefixes"))
		if own.IsUnset() {
			lb.setDefault("managedOutboundIPs.count", arm.Int(1))
			lb.setDefault("managedOutboundIPs.countIPv6", resource.If(hasIPv6(n.get("ipFamilies")), arm.Int(1)))
			if count, ok := lb.get("managedOutboundIPs.countIPv6").AsInt(); ok && count == 0 {
				lb.removeUnlessDeployed("managedOutboundIPs.countIPv6")
			}
			fillManagedAddresses(lb, "managedOutboundIPs",
				lb.get("managedOutboundIPs.count"), lb.get("managedOutboundIPs.countIPv6"))
		} else {
			lb.set("effectiveOutboundIPs", own)
		}
	case n.changes("outboundType"):
		lb.removeUnlessRequested(append(sources, "effectiveOutboundIPs")...)
	}
	lb.setDefault("backendPoolType", arm.String("nodeIPConfiguration"))
	if pool := lb.get("backendPoolType"); strings.HasPrefix(pool.Text(), "Node") {
		// AKS stores it with a small initial, unlike the published spelling.
		lb.set("backendPoolType", resource.InPlaceOf(pool, arm.String("n"+pool.Text()[1:])))
	}
}

func hasManagedNATGateway(n draft) bool {
	return n.get("outboundType").Is("managedNATGateway", "managedNATGatewayV2")
}

func fillNATGateway(n draft) {
	nat := n.in("natGatewayProfile")
	switch {
	case hasManagedNATGateway(n):
		if !nat.has("outboundIPs") && !nat.has("outboundIPPrefixes") {
			nat.setDefault("managedOutboundIPProfile.count", arm.Int(1))
			fillManagedAddresses(nat, "managedOutboundIPProfile", nat.get("managedOutboundIPProfile.count"))
		}
		nat.setFromTable("")
	case n.changes("outboundType") && n.get("outboundType").IsSet():
		n.removeUnlessRequested("natGatewayProfile")
		nat.remove("effectiveOutboundIPs")
	}
}

// fillManagedAddresses lists the public addresses that AKS makes. Those that it has made stay, whatever
// the request lists: older api-versions let it send the list, and templates send an empty one.
func fillManagedAddresses(profile draft, managed arm.Path, counts ...arm.Value) {
	const most = 200 // above what AKS allows, and a bound on what a bad request can cost
	var total int64
	for _, count := range counts {
		if count.IsUnknown() {
			profile.set("effectiveOutboundIPs", serverAssigned())
			return
		}
		n, _ := count.AsInt()
		total += min(max(n, 0), most)
	}
	var made arm.Value
	if !profile.prior(managed).IsAbsent() { // or else they were the user's own
		made = profile.prior("effectiveOutboundIPs")
	}
	addresses := make([]arm.Value, total)
	for i := range addresses {
		addresses[i] = made.Item(i).Or(resource.Object("id", serverAssigned()))
	}
	profile.set("effectiveOutboundIPs", arm.List(addresses...))
}

// fillAdvancedNetworking completes Advanced Container Networking Services, whose
// two parts follow its main switch unless a request names them.
func fillAdvancedNetworking(d draft) {
	enabled := d.get("enabled")
	if enabled.IsUnset() {
		return
	}
	if d.changes("enabled") {
		d.removeUnlessRequested("observability.enabled", "security.enabled")
	}
	d.setDefault("observability.enabled", enabled)
	cilium := d.root().get("properties.networkProfile.networkDataplane").Is("cilium")
	d.setDefault("security.enabled", ifKnown(arm.Bool(enabled.IsTrue() && cilium), enabled))
}
