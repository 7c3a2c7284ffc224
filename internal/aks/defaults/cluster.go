package defaults

import (
	"fmt"

	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
)

// fillCluster completes a cluster but for its pools. Later steps read what earlier ones chose.
func fillCluster(d draft) {
	fillEnvelope(d)
	d.setFromTable("sku", "kind", "properties.supportPlan")
	if d.is(resource.IsAutomatic) {
		for i := range automaticPresets() {
			d.setFromRow(&automaticPresets()[i])
		}
	}
	p := d.in("properties")
	fillClusterVersion(p)
	fillNodeResourceGroup(p)
	fillNetwork(p.in("networkProfile"))
	fillAPIServer(p)
	fillIdentities(d)
	fillAccess(p)
	fillAddons(p)
	fillFeatures(p)
	fillWindowsProfile(p)
	fillStatus(p)
	d.setFromTable("")
}

func fillEnvelope(d draft) {
	d.setComputed("id", arm.String(d.req.ID))
	d.setComputed("name", arm.String(d.req.ID.Name()))
	d.setComputed("type", arm.String("Microsoft.ContainerService/ManagedClusters"))
	if location := d.get("location"); location.IsSet() && arm.Region(location.Text()) != location.Text() {
		d.set("location", resource.InPlaceOf(location, arm.String(arm.Region(location.Text()))))
	}
	if !d.sent.IsAbsent() {
		d.removeUnlessRequested("tags") // ARM keeps these, and it replaces them
	}
}

// usesAvailabilitySets reports whether the cluster is of the kind that came before scale sets.
func usesAvailabilitySets(cluster arm.Value) bool {
	return cluster.Get(resource.InlinePools).Item(0).Field("type").Is("AvailabilitySet")
}

func fillClusterVersion(p draft) {
	p.setComputed("kubernetesVersion", p.get("currentKubernetesVersion"))
	if catalog.KnowsDefault(p.req.Date) {
		p.setLikelyDefault("kubernetesVersion", arm.String(catalog.DefaultRelease(p.req.Date).Version().String()))
	}
	p.setComputed("kubernetesVersion", arm.ChosenByAzure.Because("AKS's default version is newer than the catalog"))
	followVersion(p, "kubernetesVersion", "currentKubernetesVersion", arm.Value{})
}

// followVersion sets the version that runs from the one that is wanted. An alias
// leaves a running patch of its minor alone, and otherwise takes the patch of
// leader, if that fits, or the latest.
func followVersion(d draft, wantedAt, runningAt arm.Path, leader arm.Value) {
	wanted := d.get(wantedAt)
	v, ok := catalog.ParseVersion(wanted.Text())
	if !ok {
		d.set(runningAt, wanted)
		return
	}
	for _, candidate := range []arm.Value{d.get(runningAt), d.prior(wantedAt), leader} {
		running, ok := catalog.ParseVersion(candidate.Text())
		if ok && running.Patch != catalog.AnyPatch && running.Compare(v) == 0 {
			d.set(runningAt, candidate)
			return
		}
	}
	d.set(runningAt, arm.String(v.Resolve(d.req.Date).String()))
}

// versionFrom reports whether a version is known to be 1.minor or later.
func versionFrom(text arm.Value, minor int) bool {
	v, ok := catalog.ParseVersion(text.Text())
	return ok && v.AtLeast(minor)
}

func fillNodeResourceGroup(p draft) {
	id, location := p.req.ID, p.root().get("location")
	name := arm.String(fmt.Sprintf("MC_%s_%s_%s", id.ResourceGroup(), id.Name(), location.Text()))
	if arm.HasPlaceholder(name.Text()) {
		name = arm.ChosenByAzure.Because("it is made from the cluster's name and resource group")
	}
	p.setDefault("nodeResourceGroup", ifKnown(name, location))
}

func fillAPIServer(p draft) {
	access := p.in("apiServerAccessProfile")
	private := access.get("enablePrivateCluster")
	access.setFromTable("")
	if private.IsTrue() && !access.get("enableVnetIntegration").IsTrue() {
		p.setComputed("privateLinkResources", arm.List(resource.Object(
			"id", string(p.req.ID.Child("privateLinkResources", "management")), "name", "management",
			"type", string(arm.Clusters)+"/privateLinkResources", "groupId", "management",
			"requiredMembers", arm.Strings("management"),
		)))
	}
	switch {
	case private.IsTrue() || private.IsUnknown():
		p.setComputed("privateFQDN", serverAssigned())
	case access.changes("enablePrivateCluster"):
		p.remove("privateFQDN")
	}
	if private.IsTrue() && access.get("enablePrivateClusterPublicFQDN").IsFalse() {
		p.remove("fqdn")
	} else {
		p.setComputed("fqdn", serverAssigned())
	}
	p.setComputed("azurePortalFQDN", serverAssigned())
}

func fillAccess(p draft) {
	p.setFromTable("enableRBAC", "oidcIssuerProfile")
	if aad := p.in("aadProfile"); aad.has("") {
		aad.setComputed("tenantID", serverAssigned())
		if aad.requested("managed").IsTrue() {
			aad.removeUnlessRequested("clientAppID", "serverAppID", "serverAppSecret")
		}
	}
	if issuer := p.in("oidcIssuerProfile"); issuer.get("enabled").IsTrue() || issuer.get("enabled").IsUnknown() {
		issuer.setComputed("issuerURL", serverAssigned())
	}
}

// fillWindowsProfile gives a cluster the account that Windows nodes need. AKS
// makes one up when the request names the plugin azure.
func fillWindowsProfile(p draft) {
	windows := p.in("windowsProfile")
	if plugin := p.requested("networkProfile.networkPlugin"); p.isNew() {
		account := resource.Object("adminUsername", "azureuser")
		windows.setComputed("", ifKnown(resource.If(plugin.Is("azure"), account), plugin))
	}
	if windows.has("") {
		windows.setComputed("enableCSIProxy", arm.Bool(true))
	}
}

func fillStatus(p draft) {
	p.setComputed("provisioningState", arm.String("Succeeded"))
	p.setComputed("powerState.code", arm.String("Running"))
	p.setComputed("resourceUID", serverAssigned())
	mostPools := 100
	if p.is(usesAvailabilitySets) {
		mostPools = 1
	}
	p.setComputed("maxAgentPools", arm.Int(mostPools))
}
