package terraform

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// scope is where an expression is evaluated. It walks the syntax tree itself,
// to follow each value's origin and to know which operand is to blame, and
// leaves the meaning of operators and templates to HCL.
type scope struct {
	*evaluation
	module *moduleInstance // nil where nothing but bindings can be referred to
	bound  *binding
}

// binding is a name that an enclosing block or expression gives a value.
type binding struct {
	name  any // a string, or the symbol of a splat
	value cty.Value
	outer *binding
}

func (s scope) with(name any, value cty.Value) scope {
	s.bound = &binding{name, value, s.bound}
	return s
}

func (s scope) lookup(name any) (cty.Value, bool) {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value, true
		}
	}
	return cty.NilVal, false
}

func (s scope) place(at hcl.Range) tfvalue.Written {
	place := tfvalue.Written{Origin: originOf(at)}
	if s.module != nil {
		place.Depth = s.module.depth
	}
	return place
}

// value evaluates an expression. A result that came from nowhere else is marked as written here.
func (s scope) value(expr hclsyntax.Expression) (cty.Value, *failure) {
	if failed := s.spend(1, expr.Range()); failed != nil {
		return cty.NilVal, failed
	}
	v, failed := s.compute(expr)
	if failed != nil {
		return cty.NilVal, failed
	}
	switch expr.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ForExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.LiteralValueExpr:
		failed = s.weigh(expr.Range(), v)
	}
	return placed(v, s.place(expr.Range())), failed
}

func (s scope) values(exprs ...hclsyntax.Expression) ([]cty.Value, *failure) {
	values := make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		var failed *failure
		if values[i], failed = s.value(expr); failed != nil {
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
	converted, err := convert.Convert(v, want)
	if err != nil || v.IsNull() {
		return cty.NilVal, fail(expr.Range(), "Invalid "+what, "it must be a "+want.FriendlyName(), v)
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
		return index(operands[0], operands[1], e.Range())
	case *hclsyntax.SplatExpr:
		return s.splat(e)
	case *hclsyntax.ForExpr:
		return s.comprehension(e)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.BinaryOpExpr:
		return s.binary(e)
	case *hclsyntax.UnaryOpExpr:
		operand, failed := s.value(e.Val)
		if failed != nil {
			return cty.NilVal, failed
		}
		return byHCL(&hclsyntax.UnaryOpExpr{Op: e.Op, Val: literal(operand), SrcRange: e.SrcRange}, e.Range(), operand)
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	default:
		return unsupplied("the expression at " + originOf(expr.Range()).String() + " is of a kind that Slipway does not know"), nil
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

func (s scope) template(e *hclsyntax.TemplateExpr) (cty.Value, *failure) {
	if e.IsStringLiteral() {
		return s.compute(e.Parts[0])
	}
	parts, failed := s.values(e.Parts...)
	if failed != nil {
		return cty.NilVal, failed
	}
	return s.concatenate(parts, e.Range())
}

// joined evaluates a template's for directive.
func (s scope) joined(e *hclsyntax.TemplateJoinExpr) (cty.Value, *failure) {
	parts, failed := s.value(e.Tuple)
	if failed != nil {
		return cty.NilVal, failed
	}
	if !parts.IsKnown() {
		return derived(cty.UnknownVal(cty.String), parts), nil
	}
	text, failed := s.concatenate(bare(parts).AsValueSlice(), e.Range())
	return derived(text, parts), failed
}

func (s scope) concatenate(parts []cty.Value, at hcl.Range) (cty.Value, *failure) {
	if failed := s.weigh(at, parts...); failed != nil {
		return cty.DynamicVal, failed
	}
	literals := make([]hclsyntax.Expression, len(parts))
	for i, part := range parts {
		literals[i] = literal(part)
	}
	text, failed := byHCL(&hclsyntax.TemplateExpr{Parts: literals}, at, parts...)
	if failed != nil {
		return cty.DynamicVal, failed
	}
	if id, ok := spelledID(parts); ok && !text.IsKnown() {
		text = text.Mark(tfvalue.Refers{ID: id})
	}
	return text, nil
}

// spelledID reads a template such as "${vnet.id}/subnets/nodes".
func spelledID(parts []cty.Value) (arm.ID, bool) {
	var text strings.Builder
	for _, part := range parts {
		if id, ok := tfvalue.Target(part.Marks()); ok {
			text.WriteString(string(id))
		} else if part.IsKnown() && part.Type() == cty.String {
			text.WriteString(bare(part).AsString())
		} else {
			return "", false
		}
	}
	id, err := arm.ParseID(text.String())
	return id, err == nil
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) (cty.Value, *failure) {
	attributes := make(map[string]cty.Value, len(e.Items))
	var unknownKeys, secretKeys []cty.Value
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
			unknownKeys = append(unknownKeys, key)
		case isSensitive(key):
			secretKeys = append(secretKeys, key)
			fallthrough
		default:
			attributes[bare(key).AsString()] = named(v, bare(key).AsString())
		}
	}
	if len(unknownKeys) > 0 {
		return derived(cty.DynamicVal, unknownKeys...), nil
	}
	return derived(cty.ObjectVal(attributes), secretKeys...), nil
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
			return derived(left), nil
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
	if (e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual) && left.IsKnown() && right.IsKnown() && left.IsNull() != right.IsNull() {
		return derived(cty.BoolVal(e.Op == hclsyntax.OpNotEqual), left, right), nil // without walking a large value
	}
	if failed := s.weigh(e.Range(), left, right); failed != nil {
		return cty.NilVal, failed
	}
	return byHCL(&hclsyntax.BinaryOpExpr{Op: e.Op, LHS: literal(left), RHS: literal(right)}, e.Range(), left, right)
}

// conditional forgives results whose types do not agree, since ours are only as
// exact as a configuration without schemas allows.
func (s scope) conditional(e *hclsyntax.ConditionalExpr) (cty.Value, *failure) {
	condition, failed := s.typed(e.Condition, cty.Bool, "condition")
	if failed != nil {
		return cty.NilVal, failed
	}
	taken, other := e.TrueResult, e.FalseResult
	if condition.IsKnown() && bare(condition).False() {
		taken, other = other, taken
	}
	result, failed := s.value(taken)
	alternative, otherFailed := s.value(other)
	if !condition.IsKnown() {
		either := cty.DynamicVal
		if failed == nil && otherFailed == nil && s.weigh(e.Range(), result, alternative) == nil {
			choice := &hclsyntax.ConditionalExpr{Condition: literal(condition), TrueResult: literal(result), FalseResult: literal(alternative)}
			if v, diags := choice.Value(nil); !diags.HasErrors() {
				either = v
			}
		}
		return derived(either, condition), nil
	}
	if failed != nil {
		return cty.NilVal, failed
	}
	if otherFailed == nil {
		result = unified(result, alternative)
	}
	if isSensitive(condition) {
		result = result.Mark(tfvalue.Sensitive{})
	}
	if place, ok := tfvalue.Place(condition.Marks()); ok && isConstant(taken) {
		result = placed(result, place) // the switch is what the user can change
	}
	return result, nil
}

func isConstant(expr hclsyntax.Expression) bool {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	_, isLiteral := expr.(*hclsyntax.LiteralValueExpr)
	return isLiteral || isTemplate && template.IsStringLiteral()
}

// unified converts v to the type that it has in common with other.
func unified(v, other cty.Value) cty.Value {
	if other.Type() == cty.DynamicPseudoType || v.Type().Equals(other.Type()) || holdsOpen(v) || holdsOpen(other) {
		return v
	}
	common, _ := convert.UnifyUnsafe([]cty.Type{v.Type(), other.Type()})
	if common == cty.NilType {
		return v
	}
	if converted, err := convert.Convert(v, common); err == nil {
		return converted
	}
	return v
}
