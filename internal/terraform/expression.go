package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// scope is where an expression is evaluated. It walks the syntax tree itself,
// to follow each value's origin and to know which operand is to blame, and
// leaves the meaning of operators and templates to HCL.
type scope struct {
	*evaluation
	module *moduleInstance // nil where nothing but bindings can be referred to
	bound  *binding
	// dialect gives the names and further functions of a file that is not Terraform's own.
	dialect Dialect
	quiet   bool // Terraform may never evaluate this, so its failures are not reported
	// placeless says that nothing will ask where the result was written, which spares most of the work.
	placeless bool
}

// binding is a name that an enclosing block or expression gives a value.
type binding struct {
	name  any // a string, the symbol of a splat, or a loopOver
	value cty.Value
	outer *binding
}

func (s scope) with(name any, value cty.Value) scope {
	s.bound = &binding{name, value, s.bound}
	return s
}

// withoutPlaces returns the bindings with values that do not say where they were written.
func (b *binding) withoutPlaces() *binding {
	if b == nil {
		return nil
	}
	return &binding{b.name, withoutPlace(b.value), b.outer.withoutPlaces()}
}

func (s scope) lookup(name any) (cty.Value, bool) {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value, true
		}
	}
	return cty.NilVal, false
}

func (s scope) binds(name any) bool {
	_, bound := s.lookup(name)
	return bound
}

func (s scope) report(address string, f *failure) {
	if !s.quiet {
		s.evaluation.report(address, f)
	}
}

func (s scope) place(at hcl.Range) tfvalue.Written {
	place := tfvalue.Written{Origin: originOf(at)}
	if s.module != nil {
		place.Depth = s.module.depth
	}
	return place
}

// freshValue is [scope.value] without the [invariants].
func (s scope) freshValue(expr hclsyntax.Expression) (cty.Value, *failure) {
	steps, at := stepsPerExpression, expr.Range()
	if s.placeless {
		steps = stepsPerPlaceless
	}
	if failed := s.spend(steps, at); failed != nil {
		return cty.NilVal, failed
	}
	s.enterExpression()
	v, failed := s.compute(expr)
	if s.placeless {
		v = withoutPlace(v)
	}
	s.leaveExpression(v, failed)
	if failed != nil {
		return cty.NilVal, failed
	}
	switch expr.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ForExpr,
		*hclsyntax.BinaryOpExpr, *hclsyntax.LiteralValueExpr:
		failed = s.checkSize(at, v)
	}
	if s.placeless {
		return v, failed
	}
	return placed(v, s.place(at)), failed
}

func (s scope) values(exprs ...hclsyntax.Expression) ([]cty.Value, *failure) {
	values := make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		var failed *failure
		values[i], failed = s.value(expr)
		if failed != nil {
			return nil, failed
		}
	}
	return values, nil
}

// typed evaluates an expression that must give a primitive which is not null.
func (s scope) typed(expr hclsyntax.Expression, want cty.Type, what string) (cty.Value, *failure) {
	v, failed := s.value(expr)
	if failed != nil {
		return cty.NilVal, failed
	}
	return as(v, want, what, expr)
}

func as(v cty.Value, want cty.Type, what string, expr hclsyntax.Expression) (cty.Value, *failure) {
	if v.Type() == want && !v.IsNull() {
		return v, nil
	}
	converted, err := convert.Convert(v, want)
	if err != nil || v.IsNull() {
		return cty.NilVal, invalid(expr.Range(), what, "it must be a "+want.FriendlyName(), v)
	}
	return converted, nil
}

func (s scope) compute(expr hclsyntax.Expression) (cty.Value, *failure) {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val, nil
	case *hclsyntax.ParenthesesExpr:
		return s.value(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.value(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.template(e)
	case *hclsyntax.TemplateJoinExpr:
		return s.joined(e)
	case *hclsyntax.TupleConsExpr:
		items, failed := s.values(e.Exprs...)
		return cty.TupleVal(items), failed
	case *hclsyntax.ObjectConsExpr:
		return s.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return cty.StringVal(name), nil
		}
		return s.value(e.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(e.Traversal)
	case *hclsyntax.AnonSymbolExpr:
		item, _ := s.lookup(e)
		return item, nil
	case *hclsyntax.RelativeTraversalExpr:
		source, failed := s.value(e.Source)
		if failed != nil {
			return cty.NilVal, failed
		}
		return traverse(source, e.Traversal)
	case *hclsyntax.IndexExpr:
		operands, failed := s.values(e.Collection, e.Key)
		if failed != nil {
			return cty.NilVal, failed
		}
		return s.index(operands[0], operands[1], e.Range())
	case *hclsyntax.SplatExpr:
		return s.splat(e)
	case *hclsyntax.ForExpr:
		return s.forExpression(e)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.BinaryOpExpr:
		return s.binary(e)
	case *hclsyntax.UnaryOpExpr:
		return s.unary(e)
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	default:
		at := originOf(expr.Range()).String()
		unknown := unsupplied(at, "the expression at "+at+" is of a kind that Slipway does not know")
		return identified(unknown, s.syntaxFingerprint(expr)), nil
	}
}

func literal(v cty.Value) hclsyntax.Expression {
	v, _ = v.UnmarkDeep()
	return &hclsyntax.LiteralValueExpr{Val: v}
}

// byHCL has HCL evaluate an expression over the literals of operands.
func byHCL(expr hclsyntax.Expression, at hcl.Range, operands ...cty.Value) (cty.Value, *failure) {
	result, diags := expr.Value(nil)
	if failed := failedWith(diags, at, operands...); failed != nil {
		return cty.NilVal, failed
	}
	return derived(result, operands...), nil
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) (cty.Value, *failure) {
	attributes := make(map[string]cty.Value, len(e.Items))
	var unknownKeys, theirValues, secretKeys []cty.Value
	for _, item := range e.Items {
		key, failed := s.typed(item.KeyExpr, cty.String, "object key")
		if failed != nil {
			return cty.NilVal, failed
		}
		v, failed := s.value(item.ValueExpr)
		switch {
		case failed != nil:
			return cty.NilVal, failed
		case !key.IsKnown():
			unknownKeys, theirValues = append(unknownKeys, key), append(theirValues, v)
		case isSensitive(key):
			secretKeys, attributes[bare(key).AsString()] = append(secretKeys, key), v
		default:
			attributes[bare(key).AsString()] = named(v, bare(key).AsString())
		}
	}
	if len(unknownKeys) > 0 {
		inputs := slices.Concat([]cty.Value{cty.ObjectVal(attributes)}, unknownKeys, theirValues)
		if failed := s.checkSize(e.Range(), inputs...); failed != nil {
			return cty.NilVal, failed
		}
		return computed(derived(cty.DynamicVal, unknownKeys...), "object", inputs...), nil
	}
	return derived(cty.ObjectVal(attributes), secretKeys...), nil
}

func (s scope) unary(e *hclsyntax.UnaryOpExpr) (cty.Value, *failure) {
	operand, failed := s.value(e.Val)
	if failed != nil {
		return cty.NilVal, failed
	}
	operation := &hclsyntax.UnaryOpExpr{Op: e.Op, Val: literal(operand), SrcRange: e.SrcRange}
	result, failed := byHCL(operation, e.Range(), operand)
	if failed != nil {
		return cty.NilVal, failed
	}
	return computed(result, operators[e.Op], operand), nil
}

// isID reports whether v is taken for a resource's ID, which is never null.
// Terraform does not know that of a new resource's.
func (s scope) isID(v cty.Value) bool {
	if v.IsKnown() || targetOf(v) == "" {
		return false
	}
	if isAwaited(v) && !s.NewIDsAreSet {
		s.result.TestsNewIDs = true
		return false
	}
	return true
}

func (s scope) binary(e *hclsyntax.BinaryOpExpr) (cty.Value, *failure) {
	left, leftFailed := s.value(e.LHS)
	right, rightFailed := s.value(e.RHS)
	if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
		// One operand may decide, and then the other is allowed to fail.
		decisive := cty.BoolVal(e.Op == hclsyntax.OpLogicalOr)
		switch {
		case leftFailed != nil:
		case bare(left).RawEquals(decisive), !left.IsKnown() && rightFailed != nil:
			return computed(derived(left), operators[e.Op], left), nil
		case rightFailed == nil && bare(right).RawEquals(decisive):
			return derived(right), nil
		}
	}
	if leftFailed != nil {
		return cty.NilVal, leftFailed
	}
	if rightFailed != nil {
		return cty.NilVal, rightFailed
	}
	if l, r := bare(left), bare(right); isPlainPair(e.Op, l, r) {
		return derived(plainOperators[e.Op].apply(l, r), left, right), s.spend(sizeOf(l, r).bytes/bytesPerStep, e.Range())
	}
	isEquality := e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual
	if isEquality && left.IsKnown() && right.IsKnown() && left.IsNull() != right.IsNull() {
		return derived(cty.BoolVal(e.Op == hclsyntax.OpNotEqual), left, right), nil // without walking a large value
	}
	if isEquality && (left.IsNull() && s.isID(right) || right.IsNull() && s.isID(left)) {
		return derived(cty.BoolVal(e.Op == hclsyntax.OpNotEqual), left, right), nil
	}
	if failed := s.checkSize(e.Range(), left, right); failed != nil {
		return cty.NilVal, failed
	}
	operation := &hclsyntax.BinaryOpExpr{Op: e.Op, LHS: literal(left), RHS: literal(right)}
	result, failed := byHCL(operation, e.Range(), left, right)
	if failed != nil {
		return cty.NilVal, failed
	}
	return computed(result, operators[e.Op], left, right), nil
}

// conditional forgives results whose types do not agree, since ours are only as
// exact as a configuration without schemas allows.
func (s scope) conditional(e *hclsyntax.ConditionalExpr) (cty.Value, *failure) {
	condition, failed := s.typed(e.Condition, cty.Bool, "condition")
	if failed != nil {
		return cty.NilVal, failed
	}
	if !condition.IsKnown() {
		return s.either(condition, e), nil
	}
	taken, other := e.TrueResult, e.FalseResult
	if bare(condition).False() {
		taken, other = other, taken
	}
	result, failed := s.value(taken)
	if failed != nil {
		return cty.NilVal, failed
	}
	if alternative, failed := s.value(other); failed == nil {
		if !result.Type().Equals(alternative.Type()) {
			if failed := s.spendOnConverting(e.Range(), result, alternative); failed != nil {
				return cty.NilVal, failed
			}
		}
		result = unified(result, alternative)
		t := alternative.Type()
		if !alternative.IsKnown() && (t == anything || t.IsSetType()) && isSequence(result.Type()) {
			result = result.Mark(mayBeSet{})
		}
	}
	if isSensitive(condition) {
		result = result.Mark(tfvalue.Sensitive{})
	}
	if place, ok := placeOf(condition); ok && isConstant(taken) {
		place.Computed = true
		result = placed(result, place) // the switch is what the user can change
	}
	return result, nil
}

// either evaluates a conditional whose condition is unknown. Neither result has to evaluate.
func (s scope) either(condition cty.Value, e *hclsyntax.ConditionalExpr) cty.Value {
	result, ifTrue, ifFalse := cty.DynamicVal, s.attempt(e.TrueResult), s.attempt(e.FalseResult)
	if ifTrue != cty.NilVal && ifFalse != cty.NilVal && s.spendOnConverting(e.Range(), ifTrue, ifFalse) == nil {
		choice := &hclsyntax.ConditionalExpr{
			Condition:  literal(condition),
			TrueResult: literal(asListBeside(ifTrue, ifFalse)), FalseResult: literal(asListBeside(ifFalse, ifTrue)),
		}
		if v, diags := choice.Value(nil); !diags.HasErrors() {
			result = v
		}
	}
	return computed(derived(result, condition), "?:", condition, ifTrue, ifFalse)
}

func isConstant(expr hclsyntax.Expression) bool {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	_, isLiteral := expr.(*hclsyntax.LiteralValueExpr)
	return isLiteral || isTemplate && template.IsStringLiteral()
}
