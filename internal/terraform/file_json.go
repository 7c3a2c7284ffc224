package terraform

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/hcltext"
)

// jsonShape says what JSON syntax leaves to a schema: which properties are
// blocks, and how strings are meant.
type jsonShape struct {
	labels  int
	blocks  map[string]*jsonShape
	strings stringMeaning
	code    []string // the arguments whose strings are expressions
	dynamic bool     // it may hold dynamic blocks
}

type stringMeaning int

const (
	asTemplate stringMeaning = iota
	asLiteral
	asCode
)

var (
	plainShape   = &jsonShape{}
	valuesShape  = &jsonShape{strings: asLiteral}
	nestedShape  = &jsonShape{dynamic: true}
	dynamicShape = &jsonShape{
		labels: 1, code: []string{"iterator"}, blocks: map[string]*jsonShape{"content": nestedShape},
	}
	lifecycleShape = &jsonShape{
		code:   []string{"ignore_changes", "replace_triggered_by"},
		blocks: map[string]*jsonShape{"precondition": plainShape, "postcondition": plainShape},
	}
	resourceShape = &jsonShape{
		labels: 2, dynamic: true, code: []string{"provider", "depends_on"},
		blocks: map[string]*jsonShape{
			"lifecycle": lifecycleShape, "connection": plainShape,
			"provisioner": {labels: 1, code: []string{"when", "on_failure"}},
		},
	}
	configShape = &jsonShape{blocks: map[string]*jsonShape{
		"resource":  resourceShape,
		"data":      resourceShape,
		"ephemeral": resourceShape,
		"locals":    plainShape,
		"provider":  {labels: 1, dynamic: true},
		"module":    {labels: 1, code: []string{"providers", "depends_on"}},
		"variable": {
			labels: 1, strings: asLiteral, code: []string{"type"},
			blocks: map[string]*jsonShape{"validation": plainShape},
		},
		"output": {
			labels: 1, code: []string{"depends_on"}, blocks: map[string]*jsonShape{"precondition": plainShape},
		},
		"moved":   {strings: asCode},
		"import":  {code: []string{"to", "provider"}},
		"removed": {code: []string{"from"}, blocks: map[string]*jsonShape{"lifecycle": plainShape}},
		"terraform": {strings: asLiteral, blocks: map[string]*jsonShape{
			"required_providers": valuesShape, "cloud": valuesShape, "backend": {labels: 1, strings: asLiteral},
		}},
	}, strings: asLiteral}
)

const jsonComment = "//"

// parseJSON translates JSON syntax, so that all else reads one kind of tree.
func parseJSON(path string, text []byte, shape *jsonShape) (*hclsyntax.Body, error) {
	root, diags := hcltext.ParseJSON(text, path)
	if err := firstError(diags, path); err != nil {
		return nil, err
	}
	t := jsonTranslator{text: text}
	body := t.body(root, shape)
	return body, t.err
}

type jsonTranslator struct {
	text []byte
	err  error // the first
}

func (t *jsonTranslator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *jsonTranslator) startsWith(node hcl.Expression, c byte) bool {
	return bytes.HasPrefix(node.Range().SliceBytes(t.text), []byte{c})
}

func (t *jsonTranslator) properties(node hcl.Expression) []hcl.KeyValuePair {
	pairs, diags := hcl.ExprMap(node)
	if diags.HasErrors() {
		t.fail(errorAt(node.Range(), "a JSON object is required here"))
	}
	return slices.DeleteFunc(pairs, func(pair hcl.KeyValuePair) bool { return propertyName(pair) == jsonComment })
}

func propertyName(pair hcl.KeyValuePair) string {
	name, _ := pair.Key.Value(nil)
	return name.AsString()
}

func (t *jsonTranslator) body(node hcl.Expression, shape *jsonShape) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: node.Range()}
	for _, pair := range t.properties(node) {
		name, at := propertyName(pair), pair.Key.Range()
		nested := shape.blocks[name]
		if shape.dynamic && name == "dynamic" {
			nested = dynamicShape
		} else if nested == nil && shape.dynamic && t.holdsDynamic(pair.Value) {
			nested = nestedShape
		}
		if nested != nil {
			body.Blocks = t.appendBlocks(body.Blocks, hclsyntax.Block{Type: name, TypeRange: at}, pair.Value, nested)
			continue
		}
		meaning := shape.strings
		if slices.Contains(shape.code, name) {
			meaning = asCode
		}
		body.Attributes[name] = &hclsyntax.Attribute{
			Name: name, Expr: t.expression(pair.Value, meaning),
			NameRange: at, SrcRange: hcl.RangeBetween(at, pair.Value.Range()),
		}
	}
	return body
}

// holdsDynamic tells a nested block that cannot be left as an object value.
func (t *jsonTranslator) holdsDynamic(node hcl.Expression) bool {
	text := node.Range().SliceBytes(t.text)
	return bytes.Contains(text, []byte(`"dynamic"`)) && bytes.Contains(text, []byte(`"for_each"`))
}

// appendBlocks descends through the objects that stand for labels.
func (t *jsonTranslator) appendBlocks(
	blocks hclsyntax.Blocks, header hclsyntax.Block, node hcl.Expression, shape *jsonShape,
) hclsyntax.Blocks {
	switch {
	case t.startsWith(node, 'n'): // null
	case t.startsWith(node, '['):
		items, _ := hcl.ExprList(node)
		for _, item := range items {
			blocks = t.appendBlocks(blocks, header, item, shape)
		}
	case len(header.Labels) < shape.labels:
		for _, pair := range t.properties(node) {
			labelled := header
			labelled.Labels = append(slices.Clip(header.Labels), propertyName(pair))
			labelled.LabelRanges = append(slices.Clip(header.LabelRanges), pair.Key.Range())
			labelled.TypeRange = pair.Key.Range()
			blocks = t.appendBlocks(blocks, labelled, pair.Value, shape)
		}
	default:
		header.Body = t.body(node, shape)
		header.OpenBraceRange, header.CloseBraceRange = node.StartRange(), node.Range()
		blocks = append(blocks, &header)
	}
	return blocks
}

func (t *jsonTranslator) expression(node hcl.Expression, meaning stringMeaning) hclsyntax.Expression {
	at := node.Range()
	switch {
	case t.startsWith(node, '['):
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}
		items, _ := hcl.ExprList(node)
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, t.expression(item, meaning))
		}
		return tuple
	case t.startsWith(node, '{'):
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
		for _, pair := range t.properties(node) {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr: t.expression(pair.Key, meaning), ValueExpr: t.expression(pair.Value, meaning),
			})
		}
		return object
	}
	value, _ := node.Value(nil)
	literal := &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	if value.Type() != cty.String || meaning == asLiteral {
		return literal
	}
	parse := parseTemplate
	if meaning == asCode {
		parse = parseExpression
	}
	inside := hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
	expr, err := parse([]byte(value.AsString()), at.Filename, inside)
	if err != nil {
		t.fail(err)
		return literal
	}
	return expr
}
