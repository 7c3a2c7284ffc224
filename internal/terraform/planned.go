package terraform

import (
	"cmp"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// plannedValue returns the object that references to an instance read: its prior state if it stays, under
// its arguments, under the planner's answer. Unless only is "", attributes of other names may be left out.
func (e *evaluation) plannedValue(instance *Instance, answer Answer, deferred, only string) cty.Value {
	isNew, written := instance.Action == Create || instance.Action == Replace, instance.Config
	if isNew {
		written = instance.Written
	}
	o := open{expression: instance.expression, owner: &owner{
		address: cmp.Or(instance.MovedFrom, instance.Address).String(),
		stage:   e.stageOf(instance), because: deferred, unknowns: unknownsOf(instance, written, answer),
		lacks: answer.Lacks,
	}}

	isNeeded := func(name string) bool {
		return only == "" || name == only || name == "input" && only == "output" // terraform_data copies it
	}
	attributes := map[string]cty.Value{}
	if instance.keepsPrior() {
		attributes = tfvalue.Attributes(instance.Prior)
	}
	for name, v := range tfvalue.Attributes(written) {
		if isNeeded(name) && !v.IsNull() {
			attributes[name] = layered(attributes[name], v, nil)
		}
	}
	for name, v := range answer.Planned {
		if isNeeded(name) {
			attributes[name] = layered(attributes[name], v, o.whyUnknown(name))
		}
	}
	e.addOwnResults(attributes, instance, o)
	if id, ok := attributes["id"]; !ok || !id.IsKnown() {
		attributes["id"] = cty.UnknownVal(cty.String).Mark(o.whyUnknown("id"))
	}
	maps.DeleteFunc(attributes, func(name string, _ cty.Value) bool { return !isNeeded(name) })
	return o.identifyUnknowns(cty.ObjectVal(attributes)).Mark(o)
}

func (e *evaluation) stageOf(instance *Instance) stage {
	isNew := (instance.Action == Create || instance.Action == Replace) && !e.Deployed
	switch {
	case instance.Action == Read, isNew && isGenerated(instance.Address.Type):
		return knownAtApply
	case instance.Address.Data:
		return readAtPlan
	case isNew:
		return toBeCreated
	default:
		return inState
	}
}

// unknownsOf gathers what is known of an instance's attributes while they are unknown: first what the
// evaluator knows, and then what the planner does.
func unknownsOf(instance *Instance, written cty.Value, answer Answer) []map[string]arm.Unknown {
	unknowns := map[string]arm.Unknown{}
	if !instance.Imported {
		maps.Copy(unknowns, generatedParts(instance.Address.Type, written))
	}
	if answer.ID != "" {
		unknowns["id"] = arm.Unknown{Resource: answer.ID}
	}
	return []map[string]arm.Unknown{unknowns, answer.Unknowns}
}

// objectExpression identifies an instance's object. A data source is what it
// looks up. A resource stays the same wherever it moves, until it may be replaced.
func (i *Instance) objectExpression(immutable []string) string {
	if i.Address.Data {
		return fingerprint("data", cty.StringVal(i.Address.Type), cty.StringVal(i.Provider.Alias), i.Written)
	}
	expression := tfvalue.Digest("resource", cmp.Or(i.MovedFrom, i.Address).String())
	if i.Before != nil && i.Before.expression != "" {
		expression = i.Before.expression
	}
	if i.Action == Replace || i.mayBeReplaced(immutable) {
		return tfvalue.Digest("replacement", expression)
	}
	return expression
}

// mayBeReplaced reports whether an argument that forces a new resource is
// unknown, and is worked out otherwise than in the before.
func (i *Instance) mayBeReplaced(immutable []string) bool {
	if i.Before == nil {
		return false
	}
	before := tfvalue.Attributes(i.Before.Config)
	for name, now := range tfvalue.Attributes(i.Config) {
		was, wasGiven := before[name]
		if !i.forcesNew(name, immutable) || now.IsWhollyKnown() && (!wasGiven || was.IsWhollyKnown()) {
			continue
		}
		if fingerprint("argument", was) != fingerprint("argument", now) {
			return true
		}
	}
	return false
}

// keepsPrior reports whether what is deployed still holds the instance's attributes.
func (i *Instance) keepsPrior() bool {
	switch {
	case !i.Exists() || i.Action == Replace || i.Action == Read:
		return false
	case i.Before != nil && i.Before.expression != "" && i.Before.expression != i.expression:
		return false
	default:
		return !i.Address.Data || len(i.changedArguments()) == 0
	}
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
	if over.Type().IsSetType() && over.IsWhollyKnown() {
		return over
	}
	var below []cty.Value
	if isSet && under.IsKnown() && isSequence(under.Type()) {
		below = itemsOf(under)
	}
	items := itemsOf(over)
	for i, item := range items {
		if i < len(below) {
			items[i] = layered(below[i], item, whyUnknown)
		} else {
			items[i] = layered(cty.NilVal, item, whyUnknown)
		}
	}
	return tupleLike(over, items)
}

// itemsOf returns the items of a known list, set or tuple, with their identities.
func itemsOf(sequence cty.Value) (items []cty.Value) {
	for _, item := range tfvalue.Elements(sequence) {
		items = append(items, item)
	}
	return items
}

// tupleLike returns a tuple of items, with the marks of the sequence that they stand for.
func tupleLike(sequence cty.Value, items []cty.Value) cty.Value {
	return tfvalue.WithIdentity(cty.TupleVal(items).WithSameMarks(sequence), tfvalue.Identity{})
}

func layeredObject(under, over cty.Value, whyUnknown any) cty.Value {
	below, attributes := tfvalue.Attributes(under), map[string]cty.Value{}
	if !over.Type().IsMapType() {
		attributes = below // a block keeps what the provider computed, and a map has only the keys given
	}
	for name, v := range tfvalue.Attributes(over) {
		if !v.IsNull() || whyUnknown != nil {
			attributes[name] = layered(below[name], v, whyUnknown)
		}
	}
	return cty.ObjectVal(attributes).WithSameMarks(over)
}
