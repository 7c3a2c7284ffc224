package azurerm

import (
	"net/http"
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
)

// The arguments of a cluster that have requests of their own.
const (
	servicePrincipal  arm.Path = "service_principal"
	entra             arm.Path = "azure_active_directory_role_based_access_control"
	kubernetesVersion arm.Path = "kubernetes_version"
	defaultPool       arm.Path = "default_node_pool"
)

// windows lists a cluster's maintenance configurations in the order in which azurerm writes them.
var windows = []struct {
	block arm.Path
	name  string
}{
	{"maintenance_window", schema.WindowNames[0]},
	{"maintenance_window_auto_upgrade", schema.WindowNames[1]},
	{"maintenance_window_node_os", schema.WindowNames[2]},
}

const (
	principalProperty arm.Path = "properties.servicePrincipalProfile"
	entraProperty     arm.Path = "properties.aadProfile"
	versionProperty   arm.Path = "properties.kubernetesVersion"
)

// updateCluster follows the order of azurerm's resourceKubernetesClusterUpdate.
func (a apply) updateCluster() []arm.Operation {
	return slices.Concat(
		a.resetServicePrincipal(), a.resetEntra(), a.updateSettings(), a.upgradeControlPlane(),
		a.updateDefaultPool(), a.updateWindows(),
	)
}

// resetsServicePrincipal is false for a move to or from a managed identity, which the PUT makes.
func (a apply) resetsServicePrincipal() bool {
	return a.changes(servicePrincipal) && !a.changes("identity")
}

func (a apply) resetServicePrincipal() []arm.Operation {
	if !a.resetsServicePrincipal() {
		return nil
	}
	wanted := a.After.Get(servicePrincipal)
	body := arm.Object().From(wanted.Origin()).
		With("clientId", wanted.Field("client_id")).
		With("secret", wanted.Field("client_secret").Secret())
	return []arm.Operation{a.posting("reset the service principal of", aks.ResetServicePrincipal, body)}
}

// hasManagedEntra reports whether the cluster is to have the kind of Entra
// integration that a PUT sets. From 4.0 azurerm knows no other kind.
func (a apply) hasManagedEntra() bool {
	block := a.After.Get(entra)
	return schema.IsWritten(block) && (a.Version.AtLeast(4, 0) || !arm.IsZero(block.Field("managed")))
}

func removesEntra(c *schema.Change) bool {
	return c.Before.Get(entra).IsSet() && !schema.IsWritten(c.After.Get(entra))
}

// sendsEntraRemoval is false for the releases that plan the removal, and then send nothing for it.
func sendsEntraRemoval(v schema.Version) bool { return v.AtLeast(4, 53) }

// resetEntra sets the legacy kind of Entra integration, or tries to remove either kind.
func (a apply) resetEntra() []arm.Operation {
	if !a.changes(entra) || a.hasManagedEntra() || removesEntra(a.Change) && !sendsEntraRemoval(a.Version) {
		return nil
	}
	body := a.fromArguments().Get(entraProperty).Or(arm.Object())
	return []arm.Operation{a.posting("reset the Entra integration of", "resetAADProfile", body)}
}

func (a apply) posting(verb, action string, body arm.Value) arm.Operation {
	op := a.putting(verb, a.id, arm.FixedBody(body))
	op.Method, op.Action = http.MethodPost, action
	return op
}

// fromArguments returns the body that the planned attributes make, with nothing of what is deployed.
func (a apply) fromArguments() arm.Value {
	return (&schema.Change{Config: a.Config, After: a.After}).ToARM(schema.Remote{}).Body
}

// updateSettings sends the cluster back with every change that has no request of its own.
func (a apply) updateSettings() []arm.Operation {
	elsewhere := []arm.Path{kubernetesVersion, defaultPool, servicePrincipal, "timeouts"}
	kept := []arm.Path{versionProperty, aks.InlinePools}
	for _, w := range windows {
		elsewhere = append(elsewhere, w.block)
	}
	if a.resetsServicePrincipal() {
		kept = append(kept, principalProperty)
	}
	if !a.hasManagedEntra() {
		elsewhere, kept = append(elsewhere, entra), append(kept, entraProperty)
	}
	isSetting := func(d schema.Difference) bool { return !isUnder(d.Path, elsewhere...) }
	if !slices.ContainsFunc(a.differences, isSetting) {
		return nil
	}
	return []arm.Operation{a.putting("update", a.id, func(current arm.Value) arm.Value {
		current = a.writable(current)
		body := a.ToARM(schema.Remote{ID: a.id, Body: current}).Body
		for _, path := range kept {
			body = body.With(path, current.Get(path))
		}
		return body
	})}
}

func (a apply) upgradeControlPlane() []arm.Operation {
	if !a.changes(kubernetesVersion) {
		return nil
	}
	return []arm.Operation{a.putting("upgrade", a.id, func(current arm.Value) arm.Value {
		return a.writable(current).With(versionProperty, a.After.Get(kubernetesVersion))
	})}
}

func (a apply) updateWindows() []arm.Operation {
	var operations []arm.Operation
	for _, w := range windows {
		id := a.id.Window(w.name)
		switch {
		case !a.changes(w.block):
		case schema.IsWritten(a.After.Get(w.block)):
			operations = append(operations, a.putting("set", id, func(current arm.Value) arm.Value {
				return a.changedWindow(w.name, current)
			}))
		case a.Version.AtLeast(3, 63):
			operations = append(operations, deleting(a.Version, id))
		default: // the releases before it send a window with nothing in it
			operations = append(operations, a.putting("empty", id, arm.FixedBody(arm.Object())))
		}
	}
	return operations
}

func (a apply) changedWindow(name string, current arm.Value) arm.Value {
	current = current.Or(a.Resource.Deployed(a.Before).Windows[name])
	live := schema.Remote{ID: a.id, Windows: map[string]arm.Value{name: aks.Writable(arm.MaintenanceWindows, current)}}
	return a.ToARM(live).Windows[name]
}
