package defaults

import (
	"strings"

	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
)

// fillIdentities completes the identities of the control plane and the kubelet.
func fillIdentities(d draft) {
	identity, p := d.in("identity"), d.in("properties")
	kind := identity.get("type")
	switch {
	case kind.Is("SystemAssigned"):
		identity.removeUnlessRequested("userAssignedIdentities")
		identity.setComputed("principalId", serverAssigned())
		identity.setComputed("tenantId", serverAssigned())
	case kind.Is("UserAssigned"):
		identity.remove("principalId", "tenantId")
		if assigned := identity.get("userAssignedIdentities"); assigned.Len() > 0 {
			identity.set("userAssignedIdentities", assigned.Map(func(id string, entry arm.Value) arm.Value {
				was := identity.prior("userAssignedIdentities").Field(id)
				return resource.InPlaceOf(entry, resource.Object(
					"clientId", was.Field("clientId").Or(ofIdentity(d, arm.String(id), "properties.clientId")),
					"principalId", was.Field("principalId").Or(ofIdentity(d, arm.String(id), "properties.principalId")),
				))
			}))
		}
	case !kind.IsUnknown():
		return
	}
	if identity.changes("type") && !kind.IsUnknown() && !p.get("servicePrincipalProfile.clientId").Is("msi") {
		p.remove("servicePrincipalProfile")
	}
	p.setComputed("servicePrincipalProfile.clientId", ifKnown(arm.String("msi"), kind))
	p.setComputed("identityProfile.kubeletidentity", managedIdentity(p, d.req.ID.Name()+"-agentpool"))
	kubelet := p.in("identityProfile.kubeletidentity")
	kubelet.setComputed("clientId", ofIdentity(d, kubelet.get("resourceId"), "properties.clientId"))
	kubelet.setComputed("objectId", ofIdentity(d, kubelet.get("resourceId"), "properties.principalId"))
}

// ofIdentity returns an attribute of the managed identity that ref names. If the
// world does not hold it, it is an unknown that says whose it is.
func ofIdentity(d draft, ref arm.Value, attribute arm.Path) arm.Value {
	id, ok := ref.ID()
	if !ok {
		return serverAssigned()
	}
	if held := d.world.Get(id).Get(attribute); held.IsSet() || held.Unknown().Resource != "" {
		return held
	}
	return attributeOf(id, attribute)
}

// managedIdentity returns an identity that AKS makes in the node resource group.
// A cluster that signs in with a service principal has none.
func managedIdentity(d draft, name string) arm.Value {
	if kind := d.root().get("identity.type"); kind.IsUnset() || kind.Is("None") {
		return arm.Value{}
	}
	ref := inNodeGroup(d, arm.Identities, name)
	client, principal := serverAssigned(), serverAssigned()
	if id, ok := ref.ID(); ok {
		client, principal = attributeOf(id, "properties.clientId"), attributeOf(id, "properties.principalId")
	}
	return resource.Object("resourceId", ref, "clientId", client, "objectId", principal)
}

// componentIdentity returns the identity of an add-on or extension.
func componentIdentity(d draft, component string) arm.Value {
	return managedIdentity(d, strings.ToLower(component)+"-"+d.req.ID.Name())
}

// inNodeGroup returns the ID of a resource that AKS makes for the cluster.
func inNodeGroup(d draft, t arm.Type, name string) arm.Value {
	return resource.InNodeGroup(d.id, d.body(), t, name).Or(serverAssigned())
}
