package avm

import (
	"regexp"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
)

// differences lists the properties that differ. One that only one side has counts unless it is zero.
func differences(path arm.Path, deployed, sent arm.Value) (all []check.Change) {
	isObject := func(v arm.Value) bool { return v.Kind() == arm.KindObject || v.IsUnset() }
	switch {
	case sent.Kind() == arm.KindObject && isObject(deployed), deployed.Kind() == arm.KindObject && isObject(sent):
	case same(deployed, sent), path == "location" && sameRegion(deployed, sent),
		isNone(deployed) && sent.IsUnset() && !isOnByDefault.MatchString(string(path)),
		isNone(sent) && deployed.IsUnset(),
		isInAnyCase.MatchString(string(path)) && sent.Is(deployed.Text()):
		return nil
	default:
		return []check.Change{{Field: string(path), From: deployed, To: sent.Or(arm.Value{})}}
	}
	field := arm.Value.Entry
	if strings.HasSuffix(string(path), "userAssignedIdentities") { // whose keys are IDs, and whose values are empty
		field = arm.Value.Field
		exists := func(string, arm.Value) arm.Value { return arm.Bool(true) }
		deployed, sent = deployed.Map(exists), sent.Map(exists)
	}
	for key, was := range deployed.Fields() {
		all = append(all, differences(path.Key(key), was, field(sent, key))...)
	}
	for key, now := range sent.Fields() {
		if field(deployed, key).IsAbsent() {
			all = append(all, differences(path.Key(key), arm.Value{}, now)...)
		}
	}
	return all
}

// isNone reports whether v is one of the ways in which azurerm, ARM and the new module say "none".
func isNone(v arm.Value) bool {
	return arm.IsZero(v) || v.Text() == "false" || v.Text() == "0"
}

var (
	// isOnByDefault matches the properties that are not zero when they are left out, and those that users name.
	isOnByDefault = regexp.MustCompile(`enableRBAC$|storageProfile|autoScalerProfile|[cC]ount$|tags|nodeLabels`)
	// isInAnyCase matches the properties that azurerm stores in another letter case than Azure.
	isInAnyCase = regexp.MustCompile(`privateDNSZone$|backendPoolType$`)
	// isReadOnly matches the properties that Azure assigns.
	isReadOnly = regexp.MustCompile(`^identity\.(principalId|tenantId)$|^properties\.(` +
		`fqdn|privateFQDN|azurePortalFQDN|currentKubernetesVersion|nodeImageVersion|oidcIssuerProfile\.issuerURL|` +
		`identityProfile\.kubeletidentity\.(clientId|objectId)|(addonProfiles|ingressProfile)\.\w+\.identity\..*|` +
		`networkProfile\.\w+\.effectiveOutboundIPs|` +
		`addonProfiles\.\w+\.config\.(effectiveApplicationGatewayId|HTTPApplicationRoutingZoneName))$`)
	// isAzuresChoice matches the properties that Azure keeps when a request leaves them out, as the old call did.
	isAzuresChoice = regexp.MustCompile(`^properties\.(kubernetesVersion|orchestratorVersion|windowsProfile\..*|` +
		`identityProfile\..*|servicePrincipalProfile\.clientId)$`)
)

// isLeftToAzure reports whether a request need not hold a property that is deployed.
func isLeftToAzure(d *document, property arm.Path) bool {
	addon, inAddon := property.Under("properties.addonProfiles")
	name, _, _ := strings.Cut(string(addon), ".")
	return isReadOnly.MatchString(string(property)) ||
		isAzuresChoice.MatchString(string(property)) && !d.isGiven(property) ||
		inAddon && !d.body.Get("properties.addonProfiles").Field(name).Field("enabled").IsTrue() ||
		property == "properties.count" && d.body.Get("properties.enableAutoScaling").IsTrue()
}
