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
	input  cty.Value                  // converted, if the node is a variable of a module that this one calls
}

type invariantKey struct {
	expr      hclsyntax.Expression
	placeless bool
}

// in forgets what was kept for another module instance.
func (i *invariants) in(m *moduleInstance) *invariants {
	if i.module != m {
		*i = invariants{module: m, values: map[invariantKey]cty.Value{}}
	}
	return i
}

// value evaluates an expression. A result that came from nowhere else is marked as written here.
func (s scope) value(expr hclsyntax.Expression) (cty.Value, *failure) {
	if s.bound == nil || s.module == nil || s.dialect != nil || !walksOperands(expr) {
		return s.freshValue(expr)
	}
	key, values := invariantKey{expr, s.placeless}, s.invariants.in(s.module).values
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

// sharesInput reports whether v is a collection that each instance of a module block is given alike.
func (m *moduleInstance) sharesInput(variable *Variable, v cty.Value) bool {
	if m.caller.bound == nil || !isCollection(v.Type()) {
		return false
	}
	expr := argument(m.call.Block, variable.Name)
	return expr != nil && !m.caller.bindsNameIn(expr)
}
