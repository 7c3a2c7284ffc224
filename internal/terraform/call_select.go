package terraform

import (
	"math/big"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// try gives up on a result that the apply might yet make fail, as Terraform does.
func (s scope) try(e *hclsyntax.FunctionCallExpr) (v cty.Value, failed *failure) {
	for i, arg := range e.Args {
		v, failed = s.value(arg)
		if failed != nil {
			continue
		}
		if v.IsKnown() {
			if isOpen(v) || v.IsWhollyKnown() || !isAwaited(v) {
				return v, nil
			}
			return computed(derived(cty.DynamicVal, v), "try()", v), nil
		}
		var fallbacks []cty.Value
		for _, fallback := range e.Args[i+1:] {
			fallbacks = append(fallbacks, s.attempt(fallback))
		}
		return firstOf("try()", v, fallbacks), nil
	}
	return cty.NilVal, failed
}

// firstOf returns an unknown that is either first or one of the fallbacks. A
// resource's ID or attribute is sure to be there, so no fallback counts.
func firstOf(operation string, first cty.Value, fallbacks []cty.Value) cty.Value {
	result := cty.DynamicVal.WithSameMarks(first)
	if len(fallbacks) == 0 || tfvalue.IdentityOf(first).Resource != "" {
		return result
	}
	return computed(result, operation, append([]cty.Value{first}, fallbacks...)...)
}

func (s scope) can(arg hclsyntax.Expression) (cty.Value, *failure) {
	v, failed := s.value(arg)
	if failed == nil && !v.IsWhollyKnown() {
		return computed(derived(cty.UnknownVal(cty.Bool), v), "can()", v), s.checkSize(arg.Range(), v)
	}
	return cty.BoolVal(failed == nil), nil
}

// shortcut answers the calls that only pick a value or change its marks. A
// library function would walk its arguments, and lose the marks of their parts.
func (c call) shortcut() (cty.Value, bool) {
	if len(c.args) == 0 {
		return cty.NilVal, false
	}
	first, only := c.args[0], len(c.args) == 1
	usable := first.IsKnown() && !first.IsNull()
	switch {
	case c.name == "sensitive" && only:
		return first.Mark(tfvalue.Sensitive{}), true
	case c.name == "nonsensitive" && only, c.name == "ephemeralasnull" && only:
		unmarked, marks := first.Unmark()
		delete(marks, tfvalue.Sensitive{})
		return unmarked.WithMarks(marks), true
	case c.name == "issensitive" && only:
		return cty.BoolVal(isSensitive(first)), true
	case c.name == "length" && only && usable && isCollection(first.Type()) && hasKnownKeys(first):
		return derived(cty.NumberIntVal(int64(bare(first).LengthInt())), first), true
	case c.name == "keys" && only && usable && isMapping(first.Type()) && !isOpen(first):
		return c.keys()
	case c.name == "lookup" && usable && isMapping(first.Type()) && len(c.args) >= 2 && !c.args[1].IsNull():
		return c.lookup()
	case c.name == "one" && only && usable && isSequence(first.Type()) && bare(first).LengthInt() <= 1:
		for _, item := range elements(first) {
			return derived(item, first), true
		}
		return derived(cty.NullVal(anything), first), true
	case c.name == "element" && len(c.args) == 2 && usable && isSequence(first.Type()):
		return c.element()
	case c.name == "coalesce":
		return c.coalesce()
	}
	return cty.NilVal, false
}

func (c call) keys() (cty.Value, bool) {
	var names []cty.Value
	for name := range bare(c.args[0]).Elements() {
		names = append(names, name)
	}
	result := cty.TupleVal(names)
	if c.args[0].Type().IsMapType() {
		result = listOf(cty.String, names)
	}
	return derived(result.WithSameMarks(c.args[0]), c.args...), c.spend(len(names), c.at) == nil
}

func (c call) lookup() (cty.Value, bool) {
	collection, key := c.args[0], c.args[1]
	found, failed := c.index(collection, key, c.at)
	switch {
	case failed == nil && !key.IsKnown():
		return c.computed(found), c.checkSize(c.at, c.args...) == nil
	case failed == nil || len(c.args) != 3:
		return found, failed == nil
	}
	c.steps += stepsPerFailure
	fallback := c.args[2]
	if t := collection.Type(); t.IsMapType() {
		if fitted, err := converted(fallback, t.ElementType()); err == nil {
			fallback = fitted
		}
	}
	return fallback, true
}

func (c call) element() (cty.Value, bool) {
	list, position := c.args[0], bare(c.args[1])
	length := int64(bare(list).LengthInt())
	if length == 0 || position.Type() != cty.Number || !position.IsKnown() || position.IsNull() {
		return cty.NilVal, false
	}
	n, accuracy := position.AsBigFloat().Int64()
	if accuracy != big.Exact || n < 0 {
		return cty.NilVal, false
	}
	item, failed := knownIndex(list, cty.NumberIntVal(n%length), c.at)
	if failed != nil {
		return cty.NilVal, false
	}
	return derived(item, c.args...), true
}

func (c call) coalesce() (cty.Value, bool) {
	for i, arg := range c.args {
		if !arg.IsKnown() {
			result := firstOf("coalesce()", arg, c.args[i+1:])
			if slices.ContainsFunc(c.args, func(v cty.Value) bool { return v.Type() == cty.String }) {
				// As Terraform knows, it fails rather than give null. Only a value with a type can say so.
				result = cty.UnknownVal(cty.String).RefineNotNull().WithSameMarks(result)
			}
			return result, c.checkSize(c.at, c.args...) == nil
		}
		if !arg.IsNull() && !bare(arg).RawEquals(cty.StringVal("")) {
			for _, other := range c.args {
				if c.spendOnConverting(c.at, arg, other) == nil {
					arg = unified(arg, other)
				}
			}
			return arg, true
		}
	}
	return cty.NilVal, false
}
