package avm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/hcltext"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// expression is a syntax tree with the text that its ranges refer to.
type expression struct {
	hclsyntax.Expression
	within string
}

// parse returns nil syntax for text that is no expression.
func parse(text string) expression {
	syntax, diagnostics := hcltext.ParseExpression([]byte(text+"\n"), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return expression{}
	}
	return expression{syntax, text + "\n"}
}

// sourceOf returns the source of one part of e, in a form that may stand anywhere.
func (e expression) sourceOf(part hclsyntax.Expression) string {
	at := part.Range()
	text := strings.ReplaceAll(e.within[at.Start.Byte:at.End.Byte], "\r\n", "\n")
	// A heredoc must end its line, and other lines may be held together by brackets around the part.
	if strings.HasPrefix(text, "<<") || strings.Contains(text, "\n") && !standsAlone(text) {
		return "(" + strings.TrimRight(text, "\r\n") + "\n)"
	}
	return text
}

func standsAlone(text string) bool {
	_, diagnostics := hcltext.ParseConfig([]byte("x = "+text+"\n"), "")
	return !diagnostics.HasErrors()
}

// sourceIn returns the source of an expression of a module.
func sourceIn(module *terraform.Module, expr hclsyntax.Expression) string {
	for _, file := range module.Files {
		if file.Path == expr.Range().Filename && !file.JSON {
			return expression{within: string(file.Text)}.sourceOf(expr)
		}
	}
	return ""
}

// constant returns the value of an expression that has no references and calls no function.
func constant(text string) (arm.Value, bool) {
	e := parse(text)
	if e.Expression == nil {
		return arm.Value{}, false
	}
	v, diagnostics := e.Value(nil)
	if diagnostics.HasErrors() || len(e.Variables()) > 0 {
		return arm.Value{}, false
	}
	return tfvalue.ToARM(v), true
}

func isConstant(text string) bool {
	_, ok := constant(text)
	return ok
}

// operand puts an expression in parentheses if an operator or an index beside it would split it.
func operand(text string) string {
	switch parse(text).Expression.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return "(" + text + ")"
	}
	return text
}

// asCondition puts an expression in parentheses if it could not stand before a question mark.
func asCondition(text string) string {
	if _, isChoice := parse(text).Expression.(*hclsyntax.ConditionalExpr); isChoice {
		return "(" + text + ")"
	}
	return text
}

// negation returns the opposite of a condition.
func negation(condition string) string {
	e := parse(condition)
	if comparison, ok := e.Expression.(*hclsyntax.BinaryOpExpr); ok && comparison.Op == hclsyntax.OpEqual {
		return e.sourceOf(comparison.LHS) + " != " + e.sourceOf(comparison.RHS)
	}
	return "!" + operand(condition)
}

// literal returns the source of a constant, in which any text stays text.
func literal(f *source.File, v arm.Value) string {
	const widest = 80
	text := f.Literal(orNull(v))
	if len(text) <= widest && v.Kind() != arm.KindObject || v.Len() == 0 {
		return text
	}
	var lines []string
	for _, item := range v.Items() {
		lines = append(lines, literal(f, item)+",")
	}
	for name, field := range v.Fields() {
		lines = append(lines, objectKey(f, name)+" = "+literal(f, field))
	}
	if v.Kind() == arm.KindList {
		return "[\n" + strings.Join(lines, "\n") + "\n]"
	}
	return braces(lines)
}

// orNull returns null for an absent value. An empty string stays one.
func orNull(v arm.Value) arm.Value {
	if v.IsAbsent() {
		return arm.Null()
	}
	return v
}

func objectKey(f *source.File, name string) string {
	if hclsyntax.ValidIdentifier(name) && name != "for" {
		return name
	}
	return f.Literal(arm.String(name))
}

func braces(lines []string) string {
	if len(lines) == 0 {
		return "{}"
	}
	return "{\n" + strings.Join(lines, "\n") + "\n}"
}

// stepName returns the attribute or the key that a step of a reference selects.
func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return scalarText(tfvalue.ToARM(step.Key))
	}
	return ""
}

// sourceOfSteps returns the text of some steps of a reference in e.
func (e expression) sourceOfSteps(steps hcl.Traversal) string {
	if len(steps) == 0 {
		return ""
	}
	at := steps.SourceRange()
	return e.within[at.Start.Byte:at.End.Byte]
}

// selectIn applies steps such as .id or [0] to an expression. It goes into objects and lists
// that are written out, and returns "null" for a part that one of them lacks.
func selectIn(text, steps string) string {
	path := parse("x" + steps)
	reference, ok := path.Expression.(*hclsyntax.ScopeTraversalExpr)
	if !ok || steps == "" {
		return text + steps
	}
	name, rest := stepName(reference.Traversal[1]), path.sourceOfSteps(reference.Traversal[2:])
	switch e := parse(text); syntax := e.Expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return "null"
	case *hclsyntax.TupleConsExpr:
		for i, item := range syntax.Exprs {
			if scalarText(arm.Int(i)) == name {
				return selectIn(e.sourceOf(item), rest)
			}
		}
		return "null"
	case *hclsyntax.ObjectConsExpr:
		if members, isWrittenOut := membersOf(text); isWrittenOut {
			return selectIn(cmp.Or(members[name], "null"), rest)
		}
	}
	return operand(text) + steps
}

// membersOf returns the source of each member of an object whose keys are all written out.
func membersOf(text string) (map[string]string, bool) {
	e := parse(text)
	object, ok := e.Expression.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, false
	}
	members := map[string]string{}
	for _, item := range object.Items {
		key, diagnostics := item.KeyExpr.Value(nil)
		if diagnostics.HasErrors() {
			return nil, false
		}
		members[scalarText(tfvalue.ToARM(key))] = e.sourceOf(item.ValueExpr)
	}
	return members, true
}

// mentions reports whether text holds a name, and not only a longer one.
func mentions(text, name string) bool { return wholeName(name).MatchString(text) }

func wholeName(name string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w.])` + regexp.QuoteMeta(name) + `($|[^\w-])`)
}

// replaceName puts an expression in place of a reference such as each.value.
func replaceName(text, name, with string) string {
	return wholeName(name).ReplaceAllString(text, "${1}"+strings.ReplaceAll(with, "$", "$$")+"${2}")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func valuesByKey[V any](m map[string]V) (values []V) {
	for _, key := range sortedKeys(m) {
		values = append(values, m[key])
	}
	return values
}
