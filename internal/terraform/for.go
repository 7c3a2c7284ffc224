package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/finding"
)

func (s scope) forExpression(e *hclsyntax.ForExpr) (cty.Value, *failure) {
	source, failed := s.value(e.CollExpr)
	switch {
	case failed != nil:
		return cty.NilVal, failed
	case !source.IsKnown():
		inner, key, item := s.narrowedTo(e).anyElement(source)
		inner = inner.with(e.KeyVar, key).with(e.ValVar, item)
		return computed(derived(cty.DynamicVal, source), "for", source, key, cty.BoolVal(e.Group),
			inner.attempt(e.CondExpr), inner.attempt(e.KeyExpr), inner.attempt(e.ValExpr)), nil
	case source.IsNull() || !isCollection(source.Type()):
		const detail = "it can only iterate over a collection"
		return cty.NilVal, invalid(e.CollExpr.Range(), "for expression", detail, source)
	}
	if failed := s.affordNestedLoops(e, source); failed != nil {
		return cty.NilVal, failed
	}
	c := collector{ForExpr: e, groups: map[string][]cty.Value{}, deciders: []cty.Value{source}}
	verdicts, position := s.plainConditions(e, source), -1
	isCandidate := func() bool {
		position++
		return position >= len(verdicts) || verdicts[position]
	}
	for key, item := range elementsIf(source, isCandidate) {
		s.steps += stepsPerIteration
		if failed := c.collect(s.with(e.KeyVar, key).with(e.ValVar, item), position < len(verdicts)); failed != nil {
			return cty.NilVal, failed
		}
	}
	result := c.result()
	if len(c.unknowns) == 0 {
		return derived(result, c.deciders...), nil
	}
	if failed := s.checkSize(e.Range(), result); failed != nil {
		return cty.NilVal, failed
	}
	inputs := append([]cty.Value{result, cty.BoolVal(e.Group)}, c.undecided...)
	return computed(derived(cty.DynamicVal, c.unknowns...), "for each", inputs...), nil
}

// plainConditions evaluates the if clause, where a join of two tables spends its time, without following
// places. It stops at the first element for which they matter: its condition fails, or is unknown or secret.
func (s scope) plainConditions(e *hclsyntax.ForExpr, source cty.Value) (verdicts []bool) {
	if e.CondExpr == nil || s.placeless {
		return nil
	}
	s.placeless, s.bound = true, s.bound.withoutPlaces()
	for key, item := range elements(withoutPlace(source)) {
		inner := s.with(e.KeyVar, key).with(e.ValVar, withoutPlace(item))
		keep, failed := inner.typed(e.CondExpr, cty.Bool, "condition")
		if failed != nil || keep.IsMarked() || !keep.IsKnown() {
			break
		}
		verdicts = append(verdicts, keep.True())
	}
	return verdicts
}

// collector gathers the results of a for expression.
type collector struct {
	*hclsyntax.ForExpr
	items    []cty.Value
	groups   map[string][]cty.Value
	deciders []cty.Value // the source, and secret keys and conditions
	unknowns []cty.Value // the keys and conditions that are not known
	// undecided describes each element that has one of those, for the result's identity.
	undecided []cty.Value
}

// decides reports whether a key or condition is known, and notes what the result inherits from it.
func (c *collector) decides(s scope, v cty.Value) bool {
	if !v.IsKnown() {
		position := cty.NumberIntVal(int64(len(c.items)))
		c.unknowns = append(c.unknowns, v)
		c.undecided = append(c.undecided, position, v, s.attempt(c.KeyExpr), s.attempt(c.ValExpr))
	} else if isSensitive(v) {
		c.deciders = append(c.deciders, v)
	}
	return v.IsKnown()
}

func (c *collector) collect(s scope, isKept bool) *failure {
	if c.CondExpr != nil && !isKept {
		keep, failed := s.typed(c.CondExpr, cty.Bool, "condition")
		if failed != nil || !c.decides(s, keep) || bare(keep).False() {
			return failed
		}
	}
	if c.KeyExpr == nil {
		item, failed := s.value(c.ValExpr)
		c.items = append(c.items, item)
		return failed
	}
	key, failed := s.typed(c.KeyExpr, cty.String, "object key")
	if failed != nil || !c.decides(s, key) {
		return failed
	}
	name := bare(key).AsString()
	if len(c.groups[name]) > 0 && !c.Group {
		detail := "two items give the key " + keyText(bare(key))
		return fail(c.KeyExpr.Range(), finding.Textf("Duplicate object key"), detail, key)
	}
	item, failed := s.value(c.ValExpr)
	c.groups[name] = append(c.groups[name], item)
	return failed
}

// result returns the elements that are decided.
func (c *collector) result() cty.Value {
	if c.KeyExpr == nil {
		return cty.TupleVal(c.items)
	}
	attributes := make(map[string]cty.Value, len(c.groups))
	for name, group := range c.groups {
		attributes[name] = group[0]
		if c.Group {
			attributes[name] = cty.TupleVal(group)
		}
	}
	return cty.ObjectVal(attributes)
}
