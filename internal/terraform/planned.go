package terraform

import (
	"cmp"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// plannedValue returns the object that references to an instance read: its
// prior state if it stays, under its arguments, under the planner's answer.
func (e *evaluation) plannedValue(instance *Instance, answer Answer, deferred string) cty.Value {
	o := open{address: cmp.Or(instance.MovedFrom, instance.Address).String(), because: deferred}
	isNew, written := instance.Action == Create || instance.Action == Replace, instance.Config
	switch {
	case deferred != "", isNew && !e.Deployed && isGenerated(instance.Address.Type):
		o.stage = knownAtApply
	case instance.Address.Data:
		o.stage = readAtPlan
	case isNew && !e.Deployed:
		o.stage = toBeCreated
	}
	if isNew {
		written = instance.Written
	}

	planned := cty.EmptyObjectVal
	if instance.Exists() && !isNew && deferred == "" && (!instance.Address.Data || len(instance.changedArguments()) == 0) {
		planned = bare(instance.Prior)
	}
	attributes := attributesOf(layered(planned, written, nil))
	for name, v := range attributesOf(answer.Planned) {
		attributes[name] = layered(attributes[name], v, o.whyUnknown(name))
	}
	if input, ok := attributes["input"]; ok && instance.Address.Type == "terraform_data" {
		if attributes["output"] = input; instance.Action != None && !e.Deployed {
			attributes["output"] = cty.DynamicVal.Mark(tfvalue.Awaited{Address: o.address, Attribute: "output"})
		}
	}
	if id, ok := attributes["id"]; !ok || !id.IsKnown() {
		if attributes["id"] = cty.UnknownVal(cty.String).Mark(o.whyUnknown("id")); answer.ID != "" {
			attributes["id"] = attributes["id"].Mark(tfvalue.Refers{ID: answer.ID})
		}
	}
	return cty.ObjectVal(attributes).Mark(o)
}

// attributesOf returns a copy of an object's attributes, or none for anything else.
func attributesOf(object cty.Value) map[string]cty.Value {
	attributes := map[string]cty.Value{}
	if object != cty.NilVal && object.IsKnown() && !object.IsNull() && isMapping(object.Type()) {
		maps.Copy(attributes, bare(object).AsValueMap())
	}
	return attributes
}

// layered lays one value over another, which may be cty.NilVal. With no mark for
// unknowns, over holds arguments, of which a null leaves the choice to the provider.
// With one it is the planner's, and an argument tells more about what is unknown there.
func layered(under, over cty.Value, whyUnknown any) cty.Value {
	isSet := under != cty.NilVal && !under.IsNull()
	switch {
	case !over.IsKnown() && whyUnknown != nil:
		if isSet && !under.IsKnown() {
			return under
		}
		if _, explained := tfvalue.Missing(over.Marks()); !explained {
			return over.Mark(whyUnknown)
		}
		return over
	case !over.IsKnown() || over.IsNull():
		return over
	case !isCollection(over.Type()):
		if isSet && bare(under).RawEquals(bare(over)) && whyUnknown != nil {
			return over.WithSameMarks(under)
		}
		return over
	case isMapping(over.Type()):
		return layeredObject(under, over, whyUnknown)
	}
	var below []cty.Value
	if isSet && under.IsKnown() && isSequence(under.Type()) {
		below = bare(under).AsValueSlice()
	}
	if over.Type().IsSetType() && over.IsWhollyKnown() {
		return over
	}
	items := bare(over).AsValueSlice()
	for i, item := range items {
		if i < len(below) {
			items[i] = layered(below[i], item, whyUnknown)
		} else {
			items[i] = layered(cty.NilVal, item, whyUnknown)
		}
	}
	return cty.TupleVal(items).WithSameMarks(over)
}

func layeredObject(under, over cty.Value, whyUnknown any) cty.Value {
	below, attributes := attributesOf(under), map[string]cty.Value{}
	if !over.Type().IsMapType() {
		attributes = below // a block keeps what the provider computed, and a map has only the keys given
	}
	for name, v := range attributesOf(over) {
		if !v.IsNull() || whyUnknown != nil {
			attributes[name] = layered(below[name], v, whyUnknown)
		}
	}
	return cty.ObjectVal(attributes).WithSameMarks(over)
}
