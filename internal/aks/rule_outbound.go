package aks

func outboundRules() []rule {
	const outboundTypes = "egress-outboundtype"
	return []rule{{
		id: "outbound-type-needs-own-network", evidence: documented(manual(outboundTypes)),
		summary: "The outbound types userDefinedRouting and userAssignedNATGateway need a subnet of your own.",
		cluster: func(r *review) {
			if outbound, subnet := r.outboundType(), r.nodeSubnet(); outbound.is("userDefinedRouting", "userAssignedNATGateway") && !subnet.set() {
				r.report(outbound, "Set "+subnet.name()+", or choose another outbound type.", "%s needs a subnet of your own, but there is no %s", outbound, subnet.name())
			}
		},
	}, {
		id: "outbound-type-needs-managed-network", evidence: documented(manual(outboundTypes)),
		summary: "The outbound types managedNATGateway, managedNATGatewayV2 and block need the network that AKS builds.",
		cluster: func(r *review) {
			if outbound, subnet := r.outboundType(), r.nodeSubnet(); outbound.is("managedNATGateway", "managedNATGatewayV2", "block") && subnet.set() {
				r.report(outbound, `In your own network use "userAssignedNATGateway" with a gateway on the subnet, or "none".`,
					"%s works only in the network that AKS builds, but there is %s", outbound, subnet)
			}
		},
	}, {
		id: "default-route-next-hop-invalid", evidence: enforced(publicReport("hashicorp/terraform-provider-azurerm", 8609)), code: "RouteTableInvalidNextHop",
		summary: "With user-defined routing, the route to 0.0.0.0/0 leads to an appliance or a gateway.",
		pool: func(r *review, p pool) {
			table, ok := r.routeTableFor(p)
			if !ok {
				return
			}
			if hop, ok := defaultRoute(table); ok && hop.set() && !hop.is("VirtualAppliance", "VirtualNetworkGateway") {
				r.report(ownOf(r.outboundType(), p.get("vnetSubnetID")), "Send the default route to a VirtualAppliance or a VirtualNetworkGateway.",
					"%s needs a default route through an appliance or a gateway, but route table %q sends 0.0.0.0/0 to %s", r.outboundType(), table.id.Name(), hop.value)
			}
		},
	}, {
		id: "default-route-missing", evidence: documented(manual(outboundTypes)),
		summary: "With user-defined routing, the node subnet has a route table with a route to 0.0.0.0/0.",
		pool: func(r *review, p pool) {
			at := ownOf(r.outboundType(), p.get("vnetSubnetID"))
			if !r.outboundType().is("userDefinedRouting") {
				return
			}
			if subnet, ok := p.get("vnetSubnetID").neighbour(); ok && !subnet.get("routeTable.id").set() {
				r.report(at, "Associate a route table with the subnet before the cluster is made.", "%s needs a route table, and subnet %q has none", r.outboundType(), subnet.id.Name())
			} else if table, ok := r.routeTableFor(p); ok {
				if _, ok := defaultRoute(table); !ok {
					r.doubt(at, "Add a route for 0.0.0.0/0 to your firewall or gateway, unless BGP supplies one.",
						"%s needs a default route, and route table %q has none", r.outboundType(), table.id.Name())
				}
			}
		},
	}, {
		id: "nat-gateway-missing", evidence: documented(manual(outboundTypes)),
		summary: "With the outbound type userAssignedNATGateway, the node subnet has a NAT gateway.",
		pool: func(r *review, p pool) {
			if !r.outboundType().is("userAssignedNATGateway") {
				return
			}
			if subnet, ok := p.get("vnetSubnetID").neighbour(); ok && !subnet.get("natGateway.id").set() {
				r.report(ownOf(r.outboundType(), p.get("vnetSubnetID")), "Associate a NAT gateway with the subnet before the cluster is made.",
					"%s needs a NAT gateway, and subnet %q has none", r.outboundType(), subnet.id.Name())
			}
		},
	}, {
		id: "routing-with-load-balancer-profile", evidence: enforced(publicReport("Azure/bicep-registry-modules", 5759)), code: "InvalidUserDefinedRoutingWithLoadBalancerProfile",
		summary: "With user-defined routing, the load balancer profile has no outbound settings.",
		cluster: func(r *review) {
			profile := r.network("loadBalancerProfile").asked()
			if !r.outboundType().is("userDefinedRouting") || r.outboundType().changed() {
				return
			}
			if profile.get("managedOutboundIPs.count").amount() > 0 || profile.get("outboundIPs.publicIPs").set() ||
				profile.get("outboundIPPrefixes.publicIPPrefixes").set() || profile.get("allocatedOutboundPorts").amount() > 0 || profile.get("idleTimeoutInMinutes").amount() > 0 {
				r.report(profile, "Leave out "+profile.name()+" for this outbound type.", "%s has outbound settings, but with %s there is no outbound load balancer", profile.title(), r.outboundType())
			}
		},
	}, {
		id: "isolated-cluster-needs-cache", evidence: documented(manual("network-isolated")),
		summary: "With the outbound type none or block, nodes take their images from a cache.",
		cluster: func(r *review) {
			if source := r.get("bootstrapProfile.artifactSource"); r.outboundType().is("none", "block") && !source.is("Cache") {
				r.report(r.outboundType(), setTo(source, `"Cache"`), "%s leaves nodes no way to pull their images, with %s", r.outboundType(), source)
			}
		},
	}, {
		id: "nat-gateway-too-many-addresses", evidence: inSchema, code: "InvalidParameter",
		summary: "A managed NAT gateway has at most 16 outbound addresses.",
		cluster: func(r *review) {
			if count := r.network("natGatewayProfile.managedOutboundIPProfile.count").asked(); count.outside(0, 16) {
				r.report(count, "Use 1 to 16.", "%s is not between 1 and 16", count)
			}
		},
	}, {
		id: "windows-outbound-nat-required", evidence: inSchema,
		summary: "A Windows pool switches outbound NAT off only behind a NAT gateway or routing, and without public node addresses.",
		pool: func(r *review, p pool) {
			disabled, public := p.get("windowsProfile.disableOutboundNat"), p.get("enableNodePublicIP")
			switch {
			case !disabled.on():
			case r.outboundType().is("loadBalancer"):
				r.report(disabled, "Keep outbound NAT, or use a NAT gateway or user-defined routing.", "%s switches outbound NAT off, which cannot go with %s", disabled.title(), r.outboundType())
			case public.on():
				r.report(disabled, "Keep outbound NAT, or give nodes no public addresses.", "%s switches outbound NAT off, which cannot go with %s", disabled.title(), public)
			}
		},
	}, {
		id: "outbound-type-change-unsupported", evidence: documented(manual(outboundTypes)), stage: update,
		summary: "The outbound type changes only along the routes that AKS lists, and not with node auto-provisioning.",
		cluster: func(r *review) {
			now, was := r.outboundType(), r.outboundType().was()
			switch {
			case !was.set() || !now.changed():
			case was.is("managedNATGatewayV2"), was.is("managedNATGateway") && now.is("loadBalancer", "userDefinedRouting", "userAssignedNATGateway"),
				was.is("userDefinedRouting", "userAssignedNATGateway") && now.is("managedNATGateway", "managedNATGatewayV2", "block"):
				r.report(now, "Keep "+shown(was.value)+". Otherwise: "+routeNewCluster, "%s goes from %s to %s, a change for which AKS has no route", now.title(), was.value, now.value)
			case r.get("nodeProvisioningProfile.mode").was().is("Auto"):
				r.report(now, "Keep "+shown(was.value)+".", "%s goes from %s to %s, but it is fixed while node auto-provisioning is on", now.title(), was.value, now.value)
			}
		},
	}}
}

func (r *review) outboundType() property { return r.network("outboundType") }

// routeTableFor returns the route table that a pool's traffic leaves by under user-defined routing.
func (r *review) routeTableFor(p pool) (*subject, bool) {
	if !r.outboundType().is("userDefinedRouting") {
		return nil, false
	}
	subnet, ok := p.get("vnetSubnetID").neighbour()
	if !ok {
		return nil, false
	}
	return subnet.get("routeTable.id").neighbour()
}

// defaultRoute returns the next hop to 0.0.0.0/0, among routes inline or resources of their own.
func defaultRoute(table *subject) (property, bool) {
	routes := table.get("routes").items()
	for _, route := range table.review.world.List(table.id, table.id.Type()+"/routes") {
		routes = append(routes, property{of: table, path: "properties.routes", value: route.Body})
	}
	for _, route := range routes {
		if route.get("properties.addressPrefix").is("0.0.0.0/0") {
			return route.get("properties.nextHopType"), true
		}
	}
	return property{}, false
}
