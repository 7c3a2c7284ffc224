package aks

import (
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// fillIdentities completes the identities of the control plane and the kubelet.
func fillIdentities(d draft) {
	identity, p := d.in("identity"), d.in("properties")
	kind := identity.get("type")
	switch {
	case kind.Is("SystemAssigned"):
		identity.forget("userAssignedIdentities")
		identity.report("principalId", drawn())
		identity.report("tenantId", drawn())
	case kind.Is("UserAssigned"):
		identity.remove("principalId", "tenantId")
		if assigned := identity.get("userAssignedIdentities"); assigned.Len() > 0 {
			identity.set("userAssignedIdentities", assigned.Map(func(id string, entry arm.Value) arm.Value {
				was, known := identity.was("userAssignedIdentities").Field(id), d.world.Get(arm.ID(id)).Field("properties")
				return inPlaceOf(entry, object(
					"clientId", was.Field("clientId").Or(known.Field("clientId")).Or(drawn()),
					"principalId", was.Field("principalId").Or(known.Field("principalId")).Or(drawn()),
				))
			}))
		}
	case !kind.IsUnknown():
		return
	}
	if identity.alters("type") && !kind.IsUnknown() && !p.get("servicePrincipalProfile.clientId").Is("msi") {
		p.remove("servicePrincipalProfile")
	}
	p.report("servicePrincipalProfile.clientId", given(arm.String("msi"), kind))
	p.report("identityProfile.kubeletidentity", managedIdentity(p, d.req.ID.Name()+"-agentpool"))
	kubelet := p.in("identityProfile.kubeletidentity")
	own, _ := kubelet.get("resourceId").ID()
	kubelet.report("clientId", d.world.Get(own).Get("properties.clientId").Or(drawn()))
	kubelet.report("objectId", d.world.Get(own).Get("properties.principalId").Or(drawn()))
}

// managedIdentity returns an identity that AKS makes in the node resource group.
// A cluster that signs in with a service principal has none.
func managedIdentity(d draft, name string) arm.Value {
	if kind := d.body.Get("identity.type"); kind.IsUnset() || kind.Is("None") {
		return arm.Value{}
	}
	id := inNodeGroup(d.req.ID, d.body, "Microsoft.ManagedIdentity/userAssignedIdentities", name)
	return object("resourceId", id, "clientId", drawn(), "objectId", drawn())
}

// componentIdentity returns the identity of an add-on or extension.
func componentIdentity(d draft, component string) arm.Value {
	return managedIdentity(d, strings.ToLower(component)+"-"+d.req.ID.Name())
}

// inNodeGroup returns the ID of a resource in a cluster's node resource group.
func inNodeGroup(clusterID arm.ID, cluster arm.Value, t arm.Type, name string) arm.Value {
	group := cluster.Get("properties.nodeResourceGroup")
	id := arm.GroupID(clusterID.Subscription(), group.Text()).Resource(t, name)
	if !group.IsSet() || arm.HasPlaceholder(id) {
		return drawn()
	}
	return arm.String(id)
}
