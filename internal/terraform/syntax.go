package terraform

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/hcltext"
)

// argument returns the expression of a block's argument, or nil. The block may be nil.
func argument(block *hclsyntax.Block, name string) hclsyntax.Expression {
	if block == nil || block.Body.Attributes[name] == nil {
		return nil
	}
	return block.Body.Attributes[name].Expr
}

// attributesInOrder returns a body's arguments as they stand in the file.
func attributesInOrder(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Or(cmp.Compare(a.NameRange.Start.Byte, b.NameRange.Start.Byte), cmp.Compare(a.Name, b.Name))
	})
}

// nestedBlocks yields the blocks of one type in a block, which may be nil.
func nestedBlocks(block *hclsyntax.Block, kind string) iter.Seq[*hclsyntax.Block] {
	return func(yield func(*hclsyntax.Block) bool) {
		if block == nil {
			return
		}
		for _, nested := range block.Body.Blocks {
			if nested.Type == kind && !yield(nested) {
				return
			}
		}
	}
}

func nestedBlock(block *hclsyntax.Block, kind string) *hclsyntax.Block {
	for nested := range nestedBlocks(block, kind) {
		return nested
	}
	return nil
}

// constant reads a literal of a primitive type. The expression may be nil.
func constant(expr hclsyntax.Expression, want cty.Type) (cty.Value, bool) {
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && len(template.Parts) == 1 {
		expr = template.Parts[0]
	}
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	if !ok || literal.Val.IsNull() || literal.Val.Type() == cty.Number && isHuge(literal.Val) {
		return cty.NilVal, false
	}
	value, err := convert.Convert(literal.Val, want)
	return value, err == nil
}

func isHuge(number cty.Value) bool {
	exponent := number.AsBigFloat().MantExp(nil)
	return exponent > maxNumberBits || exponent < -maxNumberBits
}

func constantText(expr hclsyntax.Expression) string {
	if value, ok := constant(expr, cty.String); ok {
		return value.AsString()
	}
	return ""
}

func constantBool(expr hclsyntax.Expression, otherwise bool) bool {
	if value, ok := constant(expr, cty.Bool); ok {
		return value.True()
	}
	return otherwise
}

// listItems returns the items of a list that is written out, or none.
func listItems(expr hclsyntax.Expression) []hclsyntax.Expression {
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs
	}
	return nil
}

// objectItems returns the items of an object that is written out, or none.
func objectItems(expr hclsyntax.Expression) []hclsyntax.ObjectConsItem {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		return object.Items
	}
	return nil
}

// staticTraversal reads a reference that is not evaluated, such as an entry of
// depends_on. It may be in quotes, as before Terraform 0.12, and keys that are
// computed end it. It returns nil for anything else.
func staticTraversal(expr hclsyntax.Expression) hcl.Traversal {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal
	case *hclsyntax.ObjectConsKeyExpr:
		return staticTraversal(e.Wrapped)
	case *hclsyntax.TemplateWrapExpr:
		return staticTraversal(e.Wrapped)
	case *hclsyntax.IndexExpr:
		return staticTraversal(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		return staticTraversal(e.Source)
	}
	if text := constantText(expr); text != "" {
		traversal, diags := hcltext.ParseTraversalAbs([]byte(text), expr.Range().Filename, expr.Range().Start)
		if !diags.HasErrors() {
			return traversal
		}
	}
	return nil
}

// traversalText writes a traversal as it would stand in source.
func traversalText(traversal hcl.Traversal) (text string) {
	for i, step := range traversal {
		if index, ok := step.(hcl.TraverseIndex); ok {
			text += keyText(index.Key)
		} else {
			text = within(text, stepName(traversal, i))
		}
	}
	return text
}
