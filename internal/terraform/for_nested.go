package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// longLoop is the length from which it costs little to evaluate the collections of inner loops once more.
const longLoop = 50

// affordNestedLoops refuses a loop before it starts, if the loops in it are sure to pass the limit
// of steps. It counts those that run for every element, over a collection that is the same each time.
func (s scope) affordNestedLoops(loop *hclsyntax.ForExpr, source cty.Value) *failure {
	at, iterations := loop.Range(), bare(source).LengthInt()
	if iterations < longLoop {
		return nil
	}
	var names []string
	varies := func(reference hcl.Traversal) bool { return slices.Contains(names, reference.RootName()) }
	for iterations <= maxSteps {
		names = append(names, loop.KeyVar, loop.ValVar)
		body := loop.CondExpr
		if body == nil {
			body = loop.ValExpr
		}
		if loop = loopIn(body); loop == nil || slices.ContainsFunc(loop.CollExpr.Variables(), varies) {
			break
		}
		inner, failed := s.value(loop.CollExpr)
		if failed != nil || !hasKnownKeys(inner) || inner.IsNull() || !isCollection(inner.Type()) {
			break // the loop itself will say what is wrong
		}
		iterations *= bare(inner).LengthInt()
	}
	return s.afford(iterations*stepsPerPlaceless, at)
}

// loopIn returns a for expression that is evaluated whenever expr is, or nil.
func loopIn(expr hclsyntax.Expression) *hclsyntax.ForExpr {
	var operands []hclsyntax.Expression
	switch e := expr.(type) {
	case *hclsyntax.ForExpr:
		return e
	case *hclsyntax.ParenthesesExpr:
		return loopIn(e.Expression)
	case *hclsyntax.BinaryOpExpr:
		return loopIn(e.LHS)
	case *hclsyntax.TupleConsExpr:
		operands = e.Exprs
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			operands = append(operands, item.ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		operands = e.Args[:min(1, len(e.Args))] // try may skip the others
	}
	for _, operand := range operands {
		if loop := loopIn(operand); loop != nil {
			return loop
		}
	}
	return nil
}
