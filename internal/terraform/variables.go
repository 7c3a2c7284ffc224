package terraform

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

func (e *evaluation) setVariable(variable *Variable, m *moduleInstance) {
	name, impureCalls := "var."+variable.Name, e.impureCalls
	address := within(m.path, name)
	v, failed := e.inputValue(variable, m)
	isShared := failed == nil && impureCalls == e.impureCalls && m.sharesInput(variable, v)
	if isShared && e.invariants.in(m.caller.module).input != cty.NilVal {
		m.values[name] = e.invariants.input
		return
	}
	if failed == nil && variable.Sensitive { // conversion may refuse it, or drop a part
		e.keepSecret(v)
	}
	if failed == nil {
		v, failed = e.conform(variable, m, v)
	}
	if failed != nil {
		e.report(address, failed)
		v = afterFailure(tfvalue.Digest("invalid input", address))
	}
	if variable.Sensitive {
		v = v.Mark(tfvalue.Sensitive{})
		e.keepSecret(v)
	}
	if isShared && v.IsKnown() { // an unknown may name its instance
		e.invariants.input = v
	}
	m.values[name] = v
}

// keepSecret records the value of a sensitive variable, so that no message or quoted line shows it.
func (e *evaluation) keepSecret(v cty.Value) {
	e.result.Secrets = append(e.result.Secrets, tfvalue.ToARM(v.Mark(tfvalue.Sensitive{})))
}

// inputValue returns a variable's value as its caller gives it, or else its default.
func (e *evaluation) inputValue(variable *Variable, m *moduleInstance) (cty.Value, *failure) {
	name, at := "var."+variable.Name, variable.Block.DefRange()
	v, given := e.inputs[variable.Name]
	if m.call != nil {
		expr := argument(m.call.Block, variable.Name)
		at, given = m.call.Block.DefRange(), expr != nil
		if given {
			v = m.caller.valueOrReport(within(m.path, name), expr)
		}
	}
	switch {
	case given && (variable.Nullable || !v.IsNull()):
		return named(v, name), nil
	case variable.Default != cty.NilVal:
		// A module's default is changed in its call, and the root's where it stands.
		if m.call == nil {
			return named(e.in(m).valueOrReport(name, argument(variable.Block, "default")), name), nil
		}
		return variable.Default.Mark(tfvalue.Written{Origin: namedOrigin(at, name), Depth: m.depth - 1}), nil
	case given:
		f := &failure{
			rule: invalidInput, at: at,
			problem: finding.Textf("%s must not be null.", name), fix: finding.Textf("Give it a value."),
		}
		return cty.NilVal, f.blame(v)
	case m.call == nil:
		place := tfvalue.Written{Origin: namedOrigin(at, name), Depth: m.depth}
		return unsupplied(name, name+" has no value: pass --var or --var-file").Mark(place), nil
	}
	return cty.NilVal, &failure{
		rule: invalidInput, at: at, cause: namedOrigin(at, name),
		problem: finding.Textf("%s needs the input %s.", m.path, variable.Name),
		fix:     e.successor(m.call, variable.Name).Or(finding.Textf("Add it to the module block.")),
	}
}

// conform converts a value to its variable's type.
func (e *evaluation) conform(variable *Variable, m *moduleInstance, v cty.Value) (cty.Value, *failure) {
	if variable.Type == anything {
		return v, nil
	}
	at := variable.Block.DefRange()
	if failed := e.checkSize(at, v); failed != nil {
		return cty.NilVal, failed
	}
	if failed := e.spendOnConverting(at, v); failed != nil {
		return cty.NilVal, failed
	}
	fitted := fitter{e, m}.fit(v, variable.Type, variable.Name)
	if variable.defaults != nil && !v.IsNull() {
		fitted = variable.defaults.Apply(fitted)
	}
	result, err := converted(fitted, variable.Type)
	switch {
	case err == nil:
		return result, nil
	case holdsOpen(v):
		address := within(m.path, "var."+variable.Name)
		unknown := unsupplied(address, "only the provider's schema shows how "+address+" is converted")
		return computed(unknown, "convert", v), nil
	}
	detail := err.Error()
	if wrong, ok := errors.AsType[cty.PathError](err); ok && len(wrong.Path) > 0 {
		if part, err := wrong.Path.Apply(v); err == nil && !variable.Sensitive {
			v = part
		}
	}
	if variable.Sensitive {
		detail = secretDetail
	}
	failed := fail(at, finding.Textf("Invalid value for var.%s", variable.Name), detail, v)
	failed.rule, failed.fix = invalidInput, finding.Textf("Give it a value of the type that it declares.")
	if variable.Sensitive {
		failed.culprit = cty.NilVal
	}
	return cty.NilVal, failed
}

// fitter walks a value along the type that it is about to be converted to.
type fitter struct {
	*evaluation
	module *moduleInstance
}

// fit gives resources the attributes that the type asks of them, and warns of
// the keys that conversion will drop. The path is as in [Options.Successor].
func (f fitter) fit(v cty.Value, t cty.Type, path string) cty.Value {
	if !v.IsKnown() || v.IsNull() || !isCollection(v.Type()) || v.Type().IsSetType() {
		return v
	}
	switch {
	case t.IsObjectType() && isMapping(v.Type()):
		return f.fitObject(v, t, path)
	case !t.IsCollectionType() || t.ElementType().IsPrimitiveType():
		return v
	case isMapping(v.Type()):
		parts := map[string]cty.Value{}
		for key, part := range elements(v) {
			parts[bare(key).AsString()] = f.fit(part, t.ElementType(), path+".*")
		}
		return cty.ObjectVal(parts).WithSameMarks(v)
	default:
		var parts []cty.Value
		for _, part := range elements(v) {
			parts = append(parts, f.fit(part, t.ElementType(), path+".*"))
		}
		return cty.TupleVal(parts).WithSameMarks(v)
	}
}

func (f fitter) fitObject(v cty.Value, t cty.Type, path string) cty.Value {
	parts := map[string]cty.Value{}
	o, isResource := openness(v.Marks())
	for key, part := range elements(v) {
		if name := bare(key).AsString(); t.HasAttribute(name) {
			parts[name] = f.fit(part, t.AttributeType(name), path+"."+name)
		} else if !isResource && !isSensitive(v) {
			f.warnOfDropped(v, part, t, path, name)
		}
	}
	for name := range t.AttributeTypes() {
		if _, present := parts[name]; !present && isResource {
			parts[name] = o.unknown(name)
		}
	}
	return cty.ObjectVal(parts).WithSameMarks(v)
}

// warnOfDropped speaks only of a key that looks renamed or misspelled, because
// passing a wide object to a narrow type is an idiom.
func (f fitter) warnOfDropped(object, part cty.Value, t cty.Type, path, key string) {
	unset := slices.DeleteFunc(slices.Sorted(maps.Keys(t.AttributeTypes())), func(name string) bool {
		return !t.AttributeOptional(name) || object.Type().IsObjectType() && object.Type().HasAttribute(name)
	})
	fix := f.successor(f.module.call, path+"."+key)
	if nearest := arm.Nearest(key, unset); nearest != "" {
		fix = fix.Or(didYouMean(nearest))
	}
	if cause := tfvalue.Origin(part.Marks()); !fix.IsZero() && !part.IsNull() {
		cause.Name = path + "." + key
		f.report(cmp.Or(f.module.path, "var."+path), &failure{
			rule: droppedInput, at: rangeOf(cause), cause: cause, fix: fix,
			problem: finding.Textf("The type of var.%s has no attribute %s, so Terraform drops it without a word.",
				path, key),
		})
	}
}

func (e *evaluation) validate(variable *Variable, m *moduleInstance) {
	name := "var." + variable.Name
	e.in(m).checkConditions(within(m.path, name), nestedBlocks(variable.Block, "validation"), invalidInput)
}

// checkConditions reports the validations or preconditions that are false.
func (s scope) checkConditions(address string, blocks iter.Seq[*hclsyntax.Block], rule *finding.Rule) {
	for block := range blocks {
		expr := argument(block, "condition")
		if expr == nil {
			continue
		}
		holds, failed := s.typed(expr, cty.Bool, "condition")
		if failed == nil && holds.IsKnown() && bare(holds).False() {
			failed = &failure{rule: rule, at: expr.Range(), problem: s.errorMessage(block)}
			failed.cause = tfvalue.Origin(holds.Marks())
		}
		s.report(address, failed)
	}
}

func (s scope) errorMessage(block *hclsyntax.Block) finding.Text {
	if expr := argument(block, "error_message"); expr != nil {
		if text, failed := s.typed(expr, cty.String, "message"); failed == nil && text.IsKnown() && !isSensitive(text) {
			return finding.Textf("A %s fails: %s.", block.Type, clause(bare(text).AsString()))
		}
	}
	return finding.Textf("A %s fails.", block.Type)
}
