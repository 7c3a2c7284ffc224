package azurerm

import (
	"slices"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
)

// Setting is a property of a cluster or pool, and its value.
type Setting struct {
	Path  arm.Path
	Value arm.Value
}

var defaultPoolTaints = aks.InlinePools.Index(0).Key("nodeTaints")

// PropertiesOf returns the properties that the arguments in a block stand for.
func PropertiesOf(block schema.Argument) (properties []arm.Path) {
	for _, a := range block.Arguments {
		switch {
		case a.IsBlock() && !a.Repeats:
			properties = append(properties, PropertiesOf(a)...)
		case a.Property != "":
			properties = append(properties, a.Property)
		}
	}
	return properties
}

// Unexpressed lists what someone has chosen in the body of a cluster or pool, other than the expressed properties.
// Predicted is what AKS would hold of a new resource that is made from the arguments alone.
func Unexpressed(t arm.Type, body, predicted arm.Value, expressed []arm.Path) (settings []Setting) {
	var visit func(path arm.Path, v arm.Value)
	visit = func(path arm.Path, v arm.Value) {
		liesBelow := func(property arm.Path) bool { return property != path && isUnder(property, path) }
		if !slices.ContainsFunc(expressed, liesBelow) {
			settings = append(settings, Setting{path, v})
			return
		}
		for i, item := range v.Items() {
			visit(path.Index(i), item)
		}
		for key, item := range v.Fields() {
			visit(path.Key(key), item)
		}
	}
	visit("", choices{catalog.SchemaOf(t), expressed}.in("", aks.Writable(t, body), predicted))
	return settings
}

type choices struct {
	schema    *catalog.Schema
	expressed []arm.Path
}

// in returns the parts of v that are chosen and not expressed.
func (c choices) in(path arm.Path, v, predicted arm.Value) arm.Value {
	switch {
	case path == defaultPoolTaints: // its argument stands for only one of them
		if v.Len() <= predicted.Len() {
			return arm.Value{}
		}
		return v
	case isUnder(path, c.expressed...) || !c.isChosen(path, v, predicted):
		return arm.Value{}
	case v.Kind() == arm.KindObject:
		v = v.Map(func(key string, item arm.Value) arm.Value { return c.in(path.Key(key), item, predicted.Field(key)) })
	case v.Item(0).Kind() == arm.KindObject:
		i := -1
		v = v.Map(func(_ string, item arm.Value) arm.Value {
			i++
			return c.in(path.Index(i), item, predicted.Item(i))
		})
	}
	if v.IsEmpty() {
		return arm.Value{}
	}
	return v
}

// Properties that the API lets a request set, but in which AKS only reports what runs.
var statusProperties = []string{"nodeImageVersion", "virtualMachineNodesStatus", "powerState"}

// Properties that are on unless someone switches them off, by the end of their paths.
var onUnlessChosen = []string{
	".sshAccess", ".publicNetworkAccess", ".podLinkLocalAccess", ".enableCSIProxy",
	".kubeProxyConfig", ".kubeProxyConfig.enabled", ".httpProxyConfig", ".httpProxyConfig.enabled",
}

// What AKS reports for a property that nobody has set, where the model fills in nothing.
var unsetValues = map[string]string{
	"upgradeStrategy": "Rolling", "clusterServiceLoadBalancerHealthProbeMode": "ServiceNodePort",
	"sshAccess": "LocalUser", "publicNetworkAccess": "Enabled", "podLinkLocalAccess": "IMDS",
}

// isChosen is false for a value that AKS fills in or reports, that is off as usual, or whose property AKS has retired.
func (c choices) isChosen(path arm.Path, v, predicted arm.Value) bool {
	if property, today := c.schema.At(path), catalog.Date().Format(time.DateOnly); property != nil {
		isRetired := property.In(catalog.API{Date: today}) == nil &&
			property.In(catalog.API{Date: today, Preview: true}) == nil
		unset, hasUnset := unsetValues[property.Name]
		if isRetired || slices.Contains(statusProperties, property.Name) || hasUnset && v.Is(unset) {
			return false
		}
	}
	isOff := arm.IsZero(v) || v.Field("enabled").IsFalse() || v.Is("None", "Disabled", "Unrestricted", "Unspecified")
	switch {
	case predicted.IsUnknown() || v.Kind() != arm.KindObject && strings.EqualFold(v.String(), predicted.String()):
		return false
	case slices.ContainsFunc(onUnlessChosen, func(end string) bool { return strings.HasSuffix(string(path), end) }):
		return v.IsSet() && !v.IsTrue()
	default:
		return !isOff
	}
}
