package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// To convert a tuple or an object to a collection, cty compares the types of every pair of its elements.
// The usual long value, a tuple of strings, is spared that. Any other pays for it from the budget.

const (
	pairsPerStep = 170
	longTuple    = 100 // elements, from which the pairs cost more than the elements
)

// convertValue is [convert.Convert], in linear time for a tuple of one primitive type.
func convertValue(v cty.Value, t cty.Type) (cty.Value, error) {
	if t.IsListType() || t.IsSetType() {
		v = asList(v)
	}
	return convert.Convert(v, t)
}

// asList returns a long tuple of one primitive type as a list, and any other value as it is.
func asList(v cty.Value) cty.Value {
	if !isLongAndUniform(v.Type()) || !v.IsKnown() || v.IsNull() {
		return v
	}
	return cty.ListVal(bare(v).AsValueSlice()).WithSameMarks(v)
}

// asListBeside is [asList] if other is a sequence too, so that what the two have in common is a collection.
func asListBeside(v, other cty.Value) cty.Value {
	if !isSequence(other.Type()) {
		return v
	}
	return asList(v)
}

func isLongAndUniform(t cty.Type) bool {
	if !t.IsTupleType() || t.Length() < longTuple {
		return false
	}
	types := t.TupleElementTypes()
	return types[0].IsPrimitiveType() && !slices.ContainsFunc(types, func(t cty.Type) bool { return !t.Equals(types[0]) })
}

// spendOnConverting charges for converting values, before that is done.
func (b *budget) spendOnConverting(at hcl.Range, values ...cty.Value) *failure {
	pairs := 0
	for _, v := range values {
		if !isLongAndUniform(v.Type()) {
			pairs += pairsIn(v.Type())
		}
	}
	return b.spend(pairs/pairsPerStep, at)
}

func pairsIn(t cty.Type) (pairs int) {
	switch {
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			pairs += t.Length() + pairsIn(element)
		}
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			pairs += len(t.AttributeTypes()) + pairsIn(attribute)
		}
	}
	return pairs
}
