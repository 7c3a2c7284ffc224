package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// invariants holds the calls and loops that give the same for each instance or element, such as
// values(var.subnets) under count. Working one out each time would cost the square of a table's size.
// It holds for one node in one module instance, during which nothing that they refer to changes.
type invariants struct {
	module *moduleInstance
	values map[invariantKey]cty.Value // cty.NilVal for an expression that varies
}

type invariantKey struct {
	expr      hclsyntax.Expression
	placeless bool
}

// value evaluates an expression. A result that came from nowhere else is marked as written here.
func (s scope) value(expr hclsyntax.Expression) (cty.Value, *failure) {
	if s.bound == nil || s.module == nil || s.dialect != nil || !walksOperands(expr) {
		return s.freshValue(expr)
	}
	if s.invariants.module != s.module {
		s.invariants = invariants{s.module, map[invariantKey]cty.Value{}}
	}
	key, values := invariantKey{expr, s.placeless}, s.invariants.values
	if v, seen := values[key]; v != cty.NilVal {
		return v, s.spend(stepsPerPlaceless, expr.Range())
	} else if seen {
		return s.freshValue(expr)
	}
	impureCalls := s.impureCalls
	v, failed := s.freshValue(expr)
	values[key] = cty.NilVal
	if failed == nil && impureCalls == s.impureCalls && !s.bindsNameIn(expr) {
		values[key] = v
	}
	return v, failed
}

func walksOperands(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.ForExpr:
		return true
	}
	return false
}

// bindsNameIn reports whether an expression refers to a name that an enclosing block or expression binds.
func (s scope) bindsNameIn(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(name hcl.Traversal) bool { return s.binds(name.RootName()) })
}
