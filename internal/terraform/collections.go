package terraform

import (
	"iter"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func traverse(v cty.Value, steps hcl.Traversal) (cty.Value, *failure) {
	for _, step := range steps {
		var failed *failure
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v, failed = attribute(v, step.Name, step.SrcRange)
		case hcl.TraverseIndex:
			v, failed = index(v, step.Key, step.SrcRange)
		}
		if failed != nil {
			return cty.NilVal, failed
		}
	}
	return v, nil
}

func attribute(object cty.Value, name string, at hcl.Range) (cty.Value, *failure) {
	unmarked, marks := object.Unmark()
	part, diags := hcl.GetAttr(unmarked, name, &at)
	if !diags.HasErrors() {
		return partOf(part, marks), nil
	}
	if o, ok := openness(marks); ok && !unmarked.IsNull() {
		return partOf(o.unknown(name), marks), nil
	}
	return cty.NilVal, failedWith(diags, at, object)
}

func index(collection, key cty.Value, at hcl.Range) (cty.Value, *failure) {
	unmarked, marks := collection.Unmark()
	if isOpen(collection) && unmarked.Type().IsObjectType() && key.IsKnown() && !key.IsNull() {
		if key.Type() == cty.String {
			return attribute(collection, bare(key).AsString(), at)
		}
		return collection, nil // JSON syntax may write a list of one block as an object
	}
	part, diags := hcl.Index(unmarked, bare(key), &at)
	switch {
	case diags.HasErrors():
		failed := failedWith(diags, at, key, collection)
		o, isResource := openness(marks)
		failed.doubtful = isResource && o.stage != toBeCreated && !key.IsNull()
		return cty.NilVal, failed
	case !key.IsKnown() || isSensitive(key):
		return derived(partOf(part, marks), key), nil
	}
	return partOf(part, marks), nil
}

// elements yields the keys and parts of a known collection, with the marks that hold for each.
func elements(collection cty.Value) iter.Seq2[cty.Value, cty.Value] {
	return func(yield func(key, part cty.Value) bool) {
		unmarked, marks := collection.Unmark()
		for key, part := range unmarked.Elements() {
			part = partOf(part, marks)
			if unmarked.Type().IsSetType() {
				key = part
			} else if isSensitive(collection) || key.Type() == cty.String {
				key = derived(key, collection)
			}
			if !yield(key, part) {
				return
			}
		}
	}
}

func isSequence(t cty.Type) bool   { return t.IsTupleType() || t.IsListType() || t.IsSetType() }
func isCollection(t cty.Type) bool { return isSequence(t) || isMapping(t) }
func isMapping(t cty.Type) bool    { return t.IsObjectType() || t.IsMapType() }

// hasKnownKeys reports whether the size of a collection is known. Unknown members of a set may turn out equal.
func hasKnownKeys(v cty.Value) bool {
	return v.IsKnown() && (!v.Type().IsSetType() || v.IsWhollyKnown())
}

func (s scope) splat(e *hclsyntax.SplatExpr) (cty.Value, *failure) {
	source, failed := s.value(e.Source)
	switch {
	case failed != nil:
		return cty.NilVal, failed
	case !source.IsKnown():
		return derived(cty.DynamicVal, source), nil
	case source.IsNull() && isSequence(source.Type()):
		return cty.NilVal, fail(e.Range(), "Splat of null value", "a splat cannot be applied to a null list", source)
	case source.IsNull():
		return derived(cty.EmptyTupleVal, source), nil
	case !isSequence(source.Type()):
		source = cty.TupleVal([]cty.Value{source})
	}
	var results []cty.Value
	for _, item := range elements(source) {
		result, failed := s.with(e.Item, item).value(e.Each)
		if failed != nil {
			return cty.NilVal, failed
		}
		results = append(results, result)
	}
	if !source.Type().IsTupleType() && len(results) > 0 && cty.CanListVal(results) {
		return derived(cty.ListVal(results), source), nil
	}
	return derived(cty.TupleVal(results), source), nil
}

// comprehension evaluates a for expression.
func (s scope) comprehension(e *hclsyntax.ForExpr) (cty.Value, *failure) {
	source, failed := s.value(e.CollExpr)
	switch {
	case failed != nil:
		return cty.NilVal, failed
	case !source.IsKnown():
		return derived(cty.DynamicVal, source), nil
	case source.IsNull() || !isCollection(source.Type()):
		return cty.NilVal, fail(e.CollExpr.Range(), "Invalid for expression", "it can only iterate over a collection", source)
	}
	c := collector{ForExpr: e, groups: map[string][]cty.Value{}, deciders: []cty.Value{source}}
	for key, item := range elements(source) {
		if failed := c.collect(s.with(e.KeyVar, key).with(e.ValVar, item)); failed != nil {
			return cty.NilVal, failed
		}
	}
	return c.result(), nil
}

// collector gathers the results of a for expression.
type collector struct {
	*hclsyntax.ForExpr
	items    []cty.Value
	groups   map[string][]cty.Value
	deciders []cty.Value // the source, and secret keys and conditions
	unknowns []cty.Value // the keys and conditions that are not known
}

// decides reports whether a key or condition is known, and notes what the result inherits from it.
func (c *collector) decides(v cty.Value) bool {
	if !v.IsKnown() {
		c.unknowns = append(c.unknowns, v)
	} else if isSensitive(v) {
		c.deciders = append(c.deciders, v)
	}
	return v.IsKnown()
}

func (c *collector) collect(s scope) *failure {
	if c.CondExpr != nil {
		keep, failed := s.typed(c.CondExpr, cty.Bool, "condition")
		if failed != nil || !c.decides(keep) || bare(keep).False() {
			return failed
		}
	}
	if c.KeyExpr == nil {
		item, failed := s.value(c.ValExpr)
		c.items = append(c.items, item)
		return failed
	}
	key, failed := s.typed(c.KeyExpr, cty.String, "object key")
	if failed != nil || !c.decides(key) {
		return failed
	}
	name := bare(key).AsString()
	if len(c.groups[name]) > 0 && !c.Group {
		return fail(c.KeyExpr.Range(), "Duplicate object key", "two items give the key "+keyText(bare(key)), key)
	}
	item, failed := s.value(c.ValExpr)
	c.groups[name] = append(c.groups[name], item)
	return failed
}

func (c *collector) result() cty.Value {
	if len(c.unknowns) > 0 {
		return derived(cty.DynamicVal, c.unknowns...)
	}
	if c.KeyExpr == nil {
		return derived(cty.TupleVal(c.items), c.deciders...)
	}
	attributes := make(map[string]cty.Value, len(c.groups))
	for name, group := range c.groups {
		if attributes[name] = group[0]; c.Group {
			attributes[name] = cty.TupleVal(group)
		}
	}
	return derived(cty.ObjectVal(attributes), c.deciders...)
}
