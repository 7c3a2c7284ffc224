package azurerm

import (
	"path"

	"github.com/slipway-aks/slipway/internal/arm"
)

// AzureadWithPaths is the first major release of azuread in which an object's id is its path in Microsoft Graph.
const AzureadWithPaths = 3

// UnusualID returns what the attribute id stands for, where that is not what its name suggests.
// azuread gives the lowest major release of that provider which the configuration allows.
func (n Neighbour) UnusualID(id arm.ID, attributes arm.Value, isData bool, azuread func() int) (arm.Unknown, bool) {
	switch n.ARM {
	case arm.Groups, arm.Users, arm.ServicePrincipals:
		prefix := "/" + path.Base(string(n.ARM)) + "/"
		return arm.Unknown{Resource: id, Attribute: "objectId", Prefix: prefix}, azuread() >= AzureadWithPaths
	case arm.RoleDefinitions:
		if !isData { // the role's ID, a bar and its scope
			return arm.Unknown{Resource: id, Attribute: "stateId"}, true
		}
		return arm.Unknown{Resource: id, Prefix: "/providers/"}, attributes.Field("scope").IsUnset()
	default:
		return arm.Unknown{}, false
	}
}
