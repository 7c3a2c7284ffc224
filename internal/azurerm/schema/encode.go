package schema

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// Encode returns attributes as an object of v's schema, with no marks and with
// every spelling filled in. An absent value gives null.
func (r *Resource) Encode(v Version, attributes arm.Value) cty.Value {
	return encoder{}.row(r.compiled(v), attributes, "")
}

// Planned returns the attributes of After for the evaluator. Secrets are marked, and so are the
// values that were configured, as they were.
func (c *Change) Planned() map[string]cty.Value {
	return encoder{marking: c.Config}.attributes(c.Resource.compiled(c.Version), c.After, "")
}

type encoder struct {
	marking *Config // nil for no marks
}

func (e encoder) row(f *field, value arm.Value, at arm.Path) cty.Value {
	if e.marking == nil {
		return e.shape(f, value, at)
	}
	encoded := cty.NilVal
	if source, ok := e.marking.sources[at]; ok {
		encoded, _ = convert.Convert(source, f.ctyType)
	}
	if encoded == cty.NilVal {
		encoded = e.shape(f, value, at)
	}
	if f.secret {
		return encoded.Mark(tfvalue.Sensitive{})
	}
	return encoded
}

func (e encoder) shape(f *field, value arm.Value, at arm.Path) cty.Value {
	switch {
	case value.IsUnknown():
		return e.unknown(f.ctyType, value)
	case !IsWritten(value) && (f.kind != kindBlock || f.shape == shapeBare):
		return cty.NullVal(f.ctyType)
	case f.shape == shapeBare, f.shape == shapeOne && f.kind != kindBlock:
		return e.item(f, value, at)
	case f.shape == shapeOne && IsWritten(value):
		return cty.ListVal([]cty.Value{e.item(f, value, at)})
	case f.shape == shapeMap && value.Len() > 0:
		entries := make(map[string]cty.Value, value.Len())
		for key, item := range value.Fields() {
			entries[key] = e.item(f, item, at)
		}
		return cty.MapVal(entries)
	}
	var items []cty.Value
	for i, item := range value.Items() {
		items = append(items, e.item(f, item, at.Index(i)))
	}
	switch {
	case f.shape == shapeMap:
		return cty.MapValEmpty(f.itemType())
	case f.shape == shapeSet && len(items) == 0:
		return cty.SetValEmpty(f.itemType())
	case f.shape == shapeSet:
		return cty.SetVal(items)
	case len(items) == 0:
		return cty.ListValEmpty(f.itemType())
	default:
		return cty.ListVal(items)
	}
}

func (e encoder) item(f *field, value arm.Value, at arm.Path) cty.Value {
	if value.IsUnknown() {
		return e.unknown(f.itemType(), value)
	}
	if f.kind != kindBlock {
		scalar, _ := tfvalue.FromARM(value).Unmark()
		if scalar.Type() != f.itemType() {
			return cty.NullVal(f.itemType())
		}
		return scalar
	}
	return cty.ObjectVal(e.attributes(f, value, at))
}

func (e encoder) attributes(f *field, value arm.Value, at arm.Path) map[string]cty.Value {
	attributes := make(map[string]cty.Value, len(f.inSchema))
	for _, member := range f.inSchema {
		held := value.Field(member.name)
		if member.renamedTo != "" {
			held = member.spelledValue(value)
		}
		attributes[member.name] = e.row(member, held, at.Key(member.name))
	}
	return attributes
}

// unknown keeps an unknown's identity and known parts, and gives it the kind that
// it has for whatever refers to it.
func (e encoder) unknown(t cty.Type, value arm.Value) cty.Value {
	if e.marking == nil {
		return cty.UnknownVal(t)
	}
	u := value.Unknown()
	switch {
	case u.Omitted: // another resource that is given it does send it
		u = arm.Unknown{Kind: arm.UntilApply, Reason: tfvalue.AfterApply}
	case u.Kind == arm.ChosenByAzure: // Azure has chosen, so Terraform's state holds it
		u.Kind = arm.NotSupplied
	}
	return tfvalue.Unknown(inPlaceOf(value, u.Value()), t)
}
