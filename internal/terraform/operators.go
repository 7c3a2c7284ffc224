package terraform

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// plainOperators holds the operators that cannot fail on two known operands of one type. Each is
// the method that HCL would reach through a function call, at many times the cost.
var plainOperators = map[*hclsyntax.Operation]struct {
	operands cty.Type // or anything, for any primitive
	apply    func(left, right cty.Value) cty.Value
}{
	hclsyntax.OpEqual:              {anything, cty.Value.Equals},
	hclsyntax.OpNotEqual:           {anything, cty.Value.NotEqual},
	hclsyntax.OpLogicalAnd:         {cty.Bool, cty.Value.And},
	hclsyntax.OpLogicalOr:          {cty.Bool, cty.Value.Or},
	hclsyntax.OpLessThan:           {cty.Number, cty.Value.LessThan},
	hclsyntax.OpGreaterThan:        {cty.Number, cty.Value.GreaterThan},
	hclsyntax.OpLessThanOrEqual:    {cty.Number, cty.Value.LessThanOrEqualTo},
	hclsyntax.OpGreaterThanOrEqual: {cty.Number, cty.Value.GreaterThanOrEqualTo},
}

// isPlainPair reports whether [plainOperators] answers for two operands, which have no marks.
func isPlainPair(op *hclsyntax.Operation, left, right cty.Value) bool {
	plain, ok := plainOperators[op]
	t := left.Type()
	return ok && t.IsPrimitiveType() && t == right.Type() && (plain.operands == anything || plain.operands == t) &&
		left.IsKnown() && right.IsKnown() && !left.IsNull() && !right.IsNull()
}
