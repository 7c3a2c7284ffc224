package terraform

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"strconv"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// fingerprint returns the expression that identifies an operation on inputs, or
// "" if one of them holds an unknown with no identity. It looks only at values,
// so it does not matter where they are written or what they were passed through.
func fingerprint(operation string, inputs ...cty.Value) string {
	h := hasher{Hash: sha256.New()}
	for _, input := range inputs {
		h.value(input)
	}
	if h.anonymous {
		return ""
	}
	return tfvalue.Digest(operation, string(h.Sum(nil)))
}

type hasher struct {
	hash.Hash
	anonymous bool // it has met an unknown with no identity
	buffer    []byte
}

func (h *hasher) write(tag byte, text string) {
	h.buffer = append(binary.AppendUvarint(append(h.buffer[:0], tag), uint64(len(text))), text...)
	h.Write(h.buffer)
}

func (h *hasher) expression(expression string) {
	h.anonymous = h.anonymous || expression == ""
	h.write('?', expression)
}

// value leaves out the types that conversion changes freely: a tuple counts as a
// list, an object as a map, and an unknown or null as the same whatever its type.
func (h *hasher) value(v cty.Value) {
	switch t := v.Type(); {
	case v == cty.NilVal: // an expression that fails or is left out
		h.write('!', "")
	case !v.IsKnown():
		h.expression(tfvalue.IdentityOf(v).Expression)
	case v.IsNull():
		h.write('0', "")
	case t == cty.String:
		h.write('s', bare(v).AsString())
	case t == cty.Number:
		h.write('n', bare(v).AsBigFloat().Text('p', 0))
	case t == cty.Bool:
		h.write('b', strconv.FormatBool(bare(v).True()))
	case isCollection(t):
		h.collection(v)
	}
}

func (h *hasher) collection(v cty.Value) {
	if o, ok := openness(v.Marks()); ok {
		h.expression(o.expression) // for the attributes that it lacks
	}
	opening := byte('[')
	if isMapping(v.Type()) {
		opening = '{'
	}
	h.write(opening, "")
	for key, part := range tfvalue.Elements(v) {
		if opening == '{' {
			h.write('k', key.AsString())
		}
		h.value(part)
	}
	h.write(']', "")
}

// identified returns an unknown with an expression as its whole identity.
func identified(v cty.Value, expression string) cty.Value {
	return tfvalue.WithIdentity(reopened(v, expression), tfvalue.Identity{Expression: expression})
}

// computed identifies what is unknown in the result of an operation. A part of a
// known collection that was only passed along keeps the identity that it has.
func computed(result cty.Value, operation string, inputs ...cty.Value) cty.Value {
	switch {
	case result.IsWhollyKnown():
		return result
	case !result.IsKnown() || result.Type().IsSetType():
		return identified(result, fingerprint(operation, inputs...))
	}
	whole := sync.OnceValue(func() string { return fingerprint(operation, inputs...) })
	result = tfvalue.WithIdentity(result, tfvalue.Identity{})
	return tfvalue.MapUnknowns(result, func(keys []string, part cty.Value) cty.Value {
		if tfvalue.IdentityOf(part).Expression != "" {
			return part
		}
		return identified(part, tfvalue.Derive(whole(), keys...))
	})
}

// attempt evaluates an expression only for the identity of a result that is
// unknown anyway. It gives cty.NilVal for one that fails or is left out.
func (s scope) attempt(expr hclsyntax.Expression) cty.Value {
	if expr == nil {
		return cty.NilVal
	}
	v, failed := s.value(expr)
	if failed != nil || s.checkSize(expr.Range(), v) != nil {
		return cty.NilVal
	}
	return v
}

// anyElement returns unknowns that stand for each key and element of an unknown
// collection, and a scope for the expressions that use them. Either of the two
// belongs in the identity of the loop, to tell it from a loop around it.
func (s scope) anyElement(collection cty.Value) (inner scope, key, element cty.Value) {
	// A loop inside another over the same collection has elements of its own.
	loop := fingerprint("loop", collection)
	for loop != "" && s.binds(loopOver(loop)) {
		loop = tfvalue.Digest("inner loop", loop)
	}
	part := func(name string) cty.Value { return identified(cty.DynamicVal, tfvalue.Derive(loop, name)) }
	return s.with(loopOver(loop), collection), part("key"), part("element")
}

// narrowedTo drops the bindings if an expression uses none of them, so that it
// has the same identity inside a loop as it would have in a local.
func (s scope) narrowedTo(expr hclsyntax.Expression) scope {
	if !s.bindsNameIn(expr) {
		s.bound = nil
	}
	return s
}

// loopOver is bound, like a name, inside a loop over an unknown collection.
type loopOver string

// syntaxFingerprint identifies an expression that has no value, by its syntax
// and the values that it refers to.
func (s scope) syntaxFingerprint(expr hclsyntax.Expression) string {
	var inputs []cty.Value
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor returns none
		var detail cty.Value
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			detail = node.Val
		case *hclsyntax.FunctionCallExpr:
			detail = cty.StringVal(node.Name)
		case *hclsyntax.BinaryOpExpr:
			detail = cty.StringVal(operators[node.Op])
		case *hclsyntax.ObjectConsKeyExpr:
			detail = cty.StringVal(hcl.ExprAsKeyword(node.Wrapped))
		case *hclsyntax.RelativeTraversalExpr:
			detail = cty.StringVal(traversalText(node.Traversal))
		case *hclsyntax.ScopeTraversalExpr:
			detail = s.attempt(node)
			if detail == cty.NilVal {
				detail = cty.StringVal(traversalText(node.Traversal))
			}
		}
		inputs = append(inputs, cty.StringVal(fmt.Sprintf("%T", node)), detail)
		return nil
	})
	return fingerprint("syntax", inputs...)
}

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=",
	hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpNegate: "negate",
	hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
}
