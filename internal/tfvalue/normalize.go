package tfvalue

import (
	"github.com/zclconf/go-cty/cty/ctystrings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// NormalizedMap returns a map of strings as Terraform holds it, with its keys and values in Unicode's composed
// form (NFC). Azure keeps text as it was sent, but no plan shows a difference between the forms.
func NormalizedMap(v arm.Value) arm.Value {
	normalized := v
	for key, item := range v.Fields() {
		newKey, text := ctystrings.Normalize(key), ctystrings.Normalize(item.Text())
		if newKey == key && text == item.Text() {
			continue
		}
		if text != item.Text() {
			wasSecret := item.IsSecret()
			if item = arm.String(text).From(item.Origin()); wasSecret {
				item = item.Secret()
			}
		}
		normalized = normalized.WithEntry(key, arm.Value{}).WithEntry(newKey, item)
	}
	return normalized
}
