package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/hcltext"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

var hclLanguage = language{
	parse: func(path string, text []byte) (any, error) {
		body, diags := hcltext.ParseConfig(text, path)
		if diags.HasErrors() {
			return nil, diags
		}
		return body, nil
	},
	quote:  func(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) },
	assign: " = ",
	bare:   regexp.MustCompile(`^[A-Za-z_][\w-]*$`),
}

func (f *File) body() *hclsyntax.Body {
	body, _ := f.syntax.(*hclsyntax.Body)
	return body
}

func (f *File) rangeOf(r hcl.Range) Range { return f.At(r.Start.Byte, r.End.Byte) }

// Module is the outline of the Terraform files in one folder. It is valid until the next commit.
type Module struct {
	Files []*File

	locals    map[string]local
	uses      map[string]int // of each local
	variables map[string]*hclsyntax.Body
}

type local struct {
	file *File
	expr hclsyntax.Expression
}

// Outline reads a module's files as they are now.
func Outline(files []*File) *Module {
	m := &Module{
		Files:     files,
		locals:    map[string]local{},
		uses:      map[string]int{},
		variables: map[string]*hclsyntax.Body{},
	}
	for _, f := range files {
		for _, block := range f.body().Blocks {
			switch {
			case block.Type == "variable" && len(block.Labels) == 1:
				m.variables[block.Labels[0]] = block.Body
			case block.Type == "locals":
				for name, attribute := range block.Body.Attributes {
					m.locals[name] = local{f, attribute.Expr}
				}
			}
		}
		_ = hclsyntax.VisitAll(f.body(), func(node hclsyntax.Node) hcl.Diagnostics {
			if expr, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && expr.Traversal.RootName() == "local" {
				m.uses[stepName(expr.Traversal, 1)]++
			}
			return nil
		})
	}
	return m
}

// Block is a block at the top of a file.
type Block struct {
	Range
	Labels []string
	Body   *Object

	syntax *hclsyntax.Block
}

// Blocks returns the blocks of a type whose labels start with those given.
func (m *Module) Blocks(blockType string, labels ...string) (blocks []*Block) {
	for _, f := range m.Files {
		for _, b := range f.body().Blocks {
			if b.Type != blockType || len(b.Labels) < len(labels) || !slices.Equal(b.Labels[:len(labels)], labels) {
				continue
			}
			body := m.block(f, b)
			body.Blocks, body.Overrides = blockType != "module", isOverride(f.Path)
			blocks = append(blocks, &Block{Range: f.rangeOf(b.Range()), Labels: b.Labels, Body: body, syntax: b})
		}
	}
	return blocks
}

var overrideName = regexp.MustCompile(`(^|[_/\\])override\.(tf|tofu)$`)

func isOverride(path string) bool { return overrideName.MatchString(path) }

// Copy returns the block's source with another first label, and without some arguments.
func (b *Block) Copy(label string, without ...string) string {
	scratch := newFile(b.File.Path, b.Text())
	_ = scratch.parse() // a block is a file too
	block := Outline([]*File{scratch}).Blocks(b.syntax.Type)[0]
	scratch.rangeOf(block.syntax.LabelRanges[0]).Replace(hclLanguage.quote(label))
	for _, key := range without {
		if entry := block.Body.Entry(key); entry != nil {
			entry.Remove()
		}
		_ = scratch.commit() // these edits do not overlap, and leave it valid
		block = Outline([]*File{scratch}).Blocks(b.syntax.Type)[0]
	}
	_ = scratch.commit()
	return scratch.text
}

// InsertAfter writes a paragraph after the block.
func (b *Block) InsertAfter(text string) {
	if rest, _, ok := b.lineSuffix(); ok && strings.HasSuffix(rest.Text(), "\n") {
		rest.After().Replace("\n" + text + "\n")
		return
	}
	b.After().Replace("\n\n" + text)
}

var blankLineBefore = regexp.MustCompile(`\n(\r?\n)$`)

// Remove deletes the block and the empty line before it.
func (b *Block) Remove() {
	start := b.linePrefix().Start
	if match := blankLineBefore.FindStringSubmatch(b.File.text[max(0, start-3):start]); match != nil {
		b.File.At(start-len(match[1]), start).Replace("")
	}
	b.Erase()
}

func (m *Module) block(f *File, b *hclsyntax.Block) *Object {
	o := &Object{Range: f.rangeOf(hcl.RangeBetween(b.OpenBraceRange, b.CloseBraceRange)), isBody: true, Blocks: true}
	for _, a := range b.Body.Attributes {
		o.add(m.entry(f, a.Name, a.NameRange, a.Expr))
	}
	for _, nested := range b.Body.Blocks {
		entry := &Entry{Range: f.rangeOf(nested.Range()), Key: nested.Type, key: f.rangeOf(nested.TypeRange)}
		if nested.Type == "dynamic" && len(nested.Labels) == 1 && len(nested.Body.Blocks) == 1 {
			entry.Key, entry.Dynamic = nested.Labels[0], true
			nested = nested.Body.Blocks[0]
		}
		entry.Value = newValue(entry.Range)
		entry.Value.Object, entry.Value.NeverNull = m.block(f, nested), !entry.Dynamic
		o.add(entry)
	}
	slices.SortFunc(o.Entries, func(a, b *Entry) int { return a.Start - b.Start })
	return o
}

func (m *Module) entry(f *File, key string, keyAt hcl.Range, expr hclsyntax.Expression) *Entry {
	return &Entry{
		Range: f.rangeOf(hcl.RangeBetween(keyAt, expr.Range())), Key: key, Value: m.value(f, expr),
		key: f.rangeOf(keyAt), valueRange: f.rangeOf(expr.Range()),
	}
}

func (m *Module) value(f *File, expr hclsyntax.Expression) *Value {
	v := newValue(f.rangeOf(expr.Range()))
	values := func(exprs ...hclsyntax.Expression) (values []*Value) {
		for _, e := range exprs {
			values = append(values, m.value(f, e))
		}
		return values
	}
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return m.value(f, expr.Expression)
	case *hclsyntax.LiteralValueExpr:
		v.Constant = tfvalue.ToARM(expr.Val)
	case *hclsyntax.TemplateExpr:
		v.NeverNull = true
		if !slices.ContainsFunc(expr.Parts, isComputed) {
			text, _ := expr.Value(nil)
			v.Constant = tfvalue.ToARM(text)
		}
	case *hclsyntax.ObjectConsExpr:
		v.Object = &Object{Range: v.Range}
		for _, item := range expr.Items {
			v.Object.add(m.entry(f, m.key(f, item.KeyExpr), item.KeyExpr.Range(), item.ValueExpr))
		}
		v.foldConstant()
	case *hclsyntax.TupleConsExpr:
		v.List, v.Items = true, values(expr.Exprs...)
		v.foldConstant()
	case *hclsyntax.ForExpr:
		v.List, v.Items, v.NeverNull = true, values(expr.ValExpr), true
	case *hclsyntax.ConditionalExpr:
		v.Choices = values(expr.TrueResult, expr.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		if passThroughFunctions[expr.Name] && !expr.ExpandFinal {
			v.setChoices(values(expr.Args...), expr.Name == "merge")
		}
	case *hclsyntax.ScopeTraversalExpr:
		m.resolve(v, expr.Traversal)
	}
	return v
}

// key returns an object's key, which in a map of providers may be a reference.
func (m *Module) key(f *File, expr hclsyntax.Expression) string {
	key, ok := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok {
		return ""
	}
	if _, bare := key.Wrapped.(*hclsyntax.ScopeTraversalExpr); bare {
		return f.rangeOf(key.Range()).Text()
	}
	return m.value(f, key.Wrapped).Constant.Text()
}

// passThroughFunctions lists the functions whose result has the entries or items of their arguments.
var passThroughFunctions = map[string]bool{
	"coalesce": true, "concat": true, "merge": true, "sensitive": true,
	"tolist": true, "tomap": true, "toset": true, "try": true,
}

func isComputed(expr hclsyntax.Expression) bool {
	_, literal := expr.(*hclsyntax.LiteralValueExpr)
	return !literal
}

// resolve records in v what is known about the target of a reference.
func (m *Module) resolve(v *Value, reference hcl.Traversal) {
	name := stepName(reference, 1)
	switch root := reference.RootName(); root {
	case "local":
		// An edit to a local that has other users would change what they get.
		if l, ok := m.locals[name]; ok && len(reference) == 2 && m.uses[name] == 1 {
			v.Choices = []*Value{m.value(l.file, l.expr)}
			v.NeverNull = v.Choices[0].NeverNull
		}
	case "var":
		if body := m.variables[name]; body != nil && body.Attributes["type"] != nil && len(reference) == 2 {
			v.Type, _, _ = typeexpr.TypeConstraintWithDefaults(body.Attributes["type"].Expr)
		}
	default:
		isResource := root == "data" || strings.HasPrefix(root, "azurerm_") || root == "azapi_resource"
		v.NeverNull = isResource && stepName(reference, len(reference)-1) == "id"
	}
}

// stepName returns the name at a step of a traversal, or "" if it has none there.
func stepName(traversal hcl.Traversal, at int) string {
	if at >= len(traversal) {
		return ""
	}
	switch step := traversal[at].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return tfvalue.ToARM(step.Key).Text()
	default:
		return ""
	}
}
