package schema

import (
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

func networkBlock() row {
	const (
		plugin = "network_profile.network_plugin"
		mode   = "network_profile.network_plugin_mode"
		stray  = "azurerm never sent it to Azure. The working argument is in load_balancer_profile."
	)
	return block("network_profile", "networkProfile",
		text("network_plugin", "networkPlugin").required().oneOf("azure", "kubenet").newValues(release(3, 6), "none").
			forceNewIf(unlessKubenetToOverlay).before(release(4, 66), row.forceNew),
		text("network_plugin_mode", "networkPluginMode").since(3, 35).oneOf("overlay").
			oldValue("Overlay", v4, "overlay").
			forceNewIf(whenRemoved).before(release(3, 72), row.forceNew),
		text("network_mode", "networkMode").computed().oneOf("bridge", "transparent").forceNew(),
		text("network_policy", "networkPolicy").computed().oneOf("azure", "calico").newValues(release(3, 75), "cilium").
			noneIs("none").
			forceNewIf(unlessAddedOrCilium).before(release(3, 75), row.forceNew),
		text("network_data_plane", "networkDataplane").since(3, 108).defaults("azure").absentMeansDefault().
			before(v4, row.computed).sharingAzuresDefault().oneOf("azure", "cilium").
			renamedFrom(text("ebpf_data_plane", "").since(3, 35).until(v4).oneOf("cilium").via(onlyCilium)).
			forceNewIf(unlessAddedOrCilium).before(release(3, 71), row.forceNew),
		text("pod_cidr", "podCidr").computed().is(validCIDR).recomputedBy(plugin, mode, "network_profile.pod_cidrs").
			forceNewIf(unlessAdded).before(release(4, 66), row.forceNew),
		texts("pod_cidrs", "podCidrs").since(3, 26).computed().is(validNonEmpty).
			recomputedBy(plugin, mode, "network_profile.pod_cidr").
			forceNewIf(unlessAdded).before(release(4, 66), row.forceNew),
		text("service_cidr", "serviceCidr").computed().is(validCIDR).forceNew(),
		texts("service_cidrs", "serviceCidrs").since(3, 26).computed().is(validNonEmpty).forceNew(),
		text("dns_service_ip", "dnsServiceIP").computed().is(validIPv4).forceNew(),
		texts("ip_versions", "ipFamilies").since(3, 1).computed().oneOf("IPv4", "IPv6").forceNew(),
		text("load_balancer_sku", "loadBalancerSku").defaults("standard").oneOf("basic", "standard").forceNew(),
		text("outbound_type", "outboundType").defaults("loadBalancer").before(release(3, 94), row.forceNew).
			oneOf("loadBalancer", "userDefinedRouting", "managedNATGateway", "userAssignedNATGateway").
			newValues(release(4, 44), "none"),
		loadBalancerBlock(),
		block("nat_gateway_profile", "natGatewayProfile",
			whole("idle_timeout_in_minutes", "idleTimeoutInMinutes").defaults(4).is(between(4, 120)),
			whole("managed_outbound_ip_count", "managedOutboundIPProfile.count").computed().is(between(1, 100)),
			textSet("effective_outbound_ips", "effectiveOutboundIPs").readOnly().via(asReferences).
				recomputedBy("network_profile.nat_gateway_profile.managed_outbound_ip_count"),
		).computed().forceNewIf(whenAdded).recomputedBy("network_profile.outbound_type"),
		block("advanced_networking", "advancedNetworking",
			flag("observability_enabled", "observability.enabled").defaults(false),
			flag("security_enabled", "security.enabled").defaults(false),
		).since(4, 45).atLeastOneOf("observability_enabled", "security_enabled").
			removedBy(`{"observability": {"enabled": false}, "security": {"enabled": false}}`).switchedBy("enabled").
			sent(sendAlways),
		text("docker_bridge_cidr", "").retired("AKS nodes no longer run Docker."),
		textSet("outbound_ip_address_ids", "").since(3, 102).retired(stray),
		textSet("outbound_ip_prefix_ids", "").since(3, 102).retired(stray),
	).computed().forceNewIf(whenAdded)
}

func loadBalancerBlock() row {
	const at arm.Path = "network_profile.load_balancer_profile."
	const addresses, prefixes = "outbound_ip_address_ids", "outbound_ip_prefix_ids"
	count := func(name string, path arm.Path) row {
		return whole(name, path).computed().is(between(1, 100)).conflictsWith(addresses, prefixes).
			recomputedBy(at+addresses, at+prefixes).
			via(converter{write: writeOutboundAddresses})
	}
	own := func(name string, path arm.Path) row {
		return textSet(name, path).is(validID).anyCase().before(v4, row.computed).
			via(converter{write: writeOutboundAddresses, decode: asReferences.decode})
	}
	return block("load_balancer_profile", "loadBalancerProfile",
		whole("outbound_ports_allocated", "allocatedOutboundPorts").defaults(0).is(between(0, 64000)).sent(sendAlways),
		whole("idle_timeout_in_minutes", "idleTimeoutInMinutes").defaults(30).is(between(4, 100)),
		text("backend_pool_type", "backendPoolType").since(4, 8).defaults("NodeIPConfiguration").
			oneOf("NodeIPConfiguration", "NodeIP"),
		count("managed_outbound_ip_count", "managedOutboundIPs.count"),
		count("managed_outbound_ipv6_count", "managedOutboundIPs.countIPv6").since(3, 26),
		own(addresses, "outboundIPs.publicIPs").conflictsWith(prefixes),
		own(prefixes, "outboundIPPrefixes.publicIPPrefixes"),
		textSet("effective_outbound_ips", "effectiveOutboundIPs").readOnly().via(asReferences).
			recomputedBy(at+addresses, at+prefixes, at+"managed_outbound_ip_count", at+"managed_outbound_ipv6_count"),
	).computed().forceNewIf(whenAdded).
		recomputedBy("network_profile.outbound_type", "network_profile.load_balancer_sku")
}

// writeOutboundAddresses sends one of the three sources of addresses. Azure
// refuses an empty list, so giving up one's own means one managed address.
func writeOutboundAddresses(profile, block arm.Value) arm.Value {
	count := toSend(block.Field("managed_outbound_ip_count"))
	addresses, prefixes := toSend(block.Field("outbound_ip_address_ids")), toSend(block.Field("outbound_ip_prefix_ids"))
	hasSource := anySet("outboundIPs", "outboundIPPrefixes", "managedOutboundIPs")(profile)
	if hasSource && addresses.IsAbsent() && prefixes.IsAbsent() {
		count = count.Or(profile.Get("managedOutboundIPs.count")).Or(arm.Int(1))
	}
	return profile.Without("managedOutboundIPs", "outboundIPs", "outboundIPPrefixes").
		With("managedOutboundIPs.count", count).
		With("managedOutboundIPs.countIPv6", toSend(block.Field("managed_outbound_ipv6_count"))).
		With("outboundIPs.publicIPs", converted(asReferences.encode, addresses)).
		With("outboundIPPrefixes.publicIPPrefixes", converted(asReferences.encode, prefixes))
}

// onlyCilium is for ebpf_data_plane, which has no word for the other data plane.
var onlyCilium = converter{
	encode: func(plane arm.Value) arm.Value { return plane.Or(arm.String("azure")) },
	decode: eachText(func(plane string) string { return strings.TrimPrefix(plane, "azure") }),
}

var (
	unlessKubenetToOverlay = condition{
		"unless it goes from kubenet to azure with overlay",
		func(from, to, cluster arm.Value) bool {
			mode := cluster.Get("network_profile.network_plugin_mode")
			return !from.Is("kubenet") || !to.Is("azure") || !mode.Is("overlay")
		},
	}
	unlessAddedOrCilium = condition{"unless it had no value or becomes cilium", func(from, to, _ arm.Value) bool {
		return !arm.IsZero(from) && !to.Is("cilium")
	}}
)
