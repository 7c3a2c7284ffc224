package terraform

import (
	"cmp"
	"iter"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

func traverse(v cty.Value, steps hcl.Traversal) (cty.Value, *failure) {
	for _, step := range steps {
		var failed *failure
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v, failed = attribute(v, step.Name, step.SrcRange)
		case hcl.TraverseIndex:
			v, failed = knownIndex(v, step.Key, step.SrcRange)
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
	if !diags.HasErrors() && unmarked.IsKnown() {
		return partOf(part, marks, name), nil
	}
	if failed := lacking(object, name, at); failed != nil {
		return cty.NilVal, failed
	}
	if !diags.HasErrors() {
		return selected(part, object, name), nil
	}
	if o, ok := openness(marks); ok && !unmarked.IsNull() {
		return partOf(o.unknown(name), marks, name), nil
	}
	return cty.NilVal, failedToSelect(diags, at, object)
}

// selected marks the part that a key selects from a whole, which may be unknown.
func selected(part, whole cty.Value, key string) cty.Value {
	marks := whole.Marks()
	if !whole.IsKnown() {
		identity := tfvalue.Identity{Expression: tfvalue.Derive(tfvalue.IdentityOf(whole).Expression, key)}
		if o, ok := openness(marks); ok {
			identity = o.at(key).described(identity)
		}
		part = tfvalue.WithIdentity(part, identity)
	}
	return partOf(part, marks, key)
}

func (s scope) index(collection, key cty.Value, at hcl.Range) (cty.Value, *failure) {
	if key.IsKnown() {
		return knownIndex(collection, key, at)
	}
	part, diags := hcl.Index(bare(collection), bare(key), &at)
	if diags.HasErrors() {
		return cty.NilVal, failedIndex(diags, collection, key, at)
	}
	if failed := s.checkSize(at, collection); failed != nil {
		return cty.NilVal, failed
	}
	return computed(derived(partOf(part, collection.Marks(), "*"), key), "index", collection, key), nil
}

func knownIndex(collection, key cty.Value, at hcl.Range) (cty.Value, *failure) {
	if isSensitive(key) {
		collection = collection.Mark(tfvalue.Sensitive{})
	}
	if o, ok := openness(collection.Marks()); ok && collection.Type().IsObjectType() && !key.IsNull() {
		if key.Type() == cty.String {
			return attribute(collection, bare(key).AsString(), at)
		}
		return replaceMark(collection, o, o.at("0")), nil // JSON syntax may write a list of one block as an object
	}
	var failed *failure
	part, diags := hcl.Index(bare(collection), bare(key), &at)
	if diags.HasErrors() {
		failed = failedIndex(diags, collection, key, at)
	}
	if isOpen(collection) && (failed == nil || failed.doubtful) {
		failed = cmp.Or(lacking(collection, keyName(key), at), failed)
	}
	if failed != nil {
		return cty.NilVal, failed
	}
	part = selected(part, collection, keyName(key))
	if isSensitive(key) {
		part = derived(part, key)
	}
	return part, nil
}

// lacking returns the failure of reading a key that the planner knows a resource's object not to have.
func lacking(whole cty.Value, key string, at hcl.Range) *failure {
	for o := range cty.ValueMarksOfType[open](whole) {
		// What is computed from an unknown part may keep its mark, but not its identity.
		if o.lacks == nil || !whole.IsKnown() && tfvalue.IdentityOf(whole).Expression != o.expression {
			continue
		}
		if f, ok := o.lacks(pathTo(o.path, key)); ok {
			return &failure{rule: f.Rule, at: at, cause: f.Origin, planners: &f}
		}
	}
	return nil
}

func failedIndex(diags hcl.Diagnostics, collection, key cty.Value, at hcl.Range) *failure {
	failed := failedToSelect(diags, at, key, collection)
	o, isResource := openness(collection.Marks())
	failed.doubtful = isResource && o.stage != toBeCreated && !key.IsNull()
	return failed
}

// keyName returns a key as text, which is how Terraform compares one with another type's.
func keyName(key cty.Value) string {
	text, err := convert.Convert(bare(key), cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return "*"
	}
	return text.AsString()
}

// elements yields the keys and parts of a known collection, with the marks that hold for each.
func elements(collection cty.Value) iter.Seq2[cty.Value, cty.Value] {
	return elementsIf(collection, func() bool { return true })
}

// elementsIf is [elements] for those that are wanted, which it asks once for each in turn.
func elementsIf(collection cty.Value, isWanted func() bool) iter.Seq2[cty.Value, cty.Value] {
	return func(yield func(key, part cty.Value) bool) {
		marks, position := collection.Marks(), 0
		for key, part := range tfvalue.Elements(collection) {
			if !isWanted() {
				position++
				continue
			}
			name := strconv.Itoa(position)
			if isMapping(collection.Type()) {
				name = key.AsString()
			}
			part, position = partOf(part, marks, name), position+1
			if collection.Type().IsSetType() {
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
		inner, _, item := s.narrowedTo(e).anyElement(source)
		each := inner.with(e.Item, item).attempt(e.Each)
		return computed(derived(cty.DynamicVal, source), "splat", source, item, each), nil
	case source.IsNull() && isSequence(source.Type()):
		return cty.NilVal, fail(e.Range(), finding.Textf("Splat of null value"),
			"a splat cannot be applied to a null list", source)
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
