package terraform

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/hcltext"
)

// Generated is a file that a wrapper writes.
type Generated struct {
	Parts []cty.Value // texts and unknowns, as from [Evaluator.Parts]
	At    hcl.Range   // where it is declared
	// Line is the line of At's file on which the text starts, or 0 if it is not written out there.
	Line int
}

// An unknown part of a generated file stands in its text as a name, until the text is parsed.
const placeholderFormat = "(slipway_unknown_%d)"

var placeholder = regexp.MustCompile(`\(slipway_unknown_\d+\)`)

// text returns the file's text, and the unknown behind each placeholder in it.
func (g Generated) text() (text []byte, unknowns map[string]cty.Value) {
	unknowns = map[string]cty.Value{}
	for i, part := range g.Parts {
		if part.IsKnown() {
			text = append(text, bare(part).AsString()...)
			continue
		}
		name := fmt.Sprintf(placeholderFormat, i)
		text, unknowns[name] = append(text, name...), part
	}
	return text, unknowns
}

// parseGenerated reads a generated file, in which an unknown may stand for a value
// or a part of a string. A file with any other is noted as unread, and gives nil.
func (w *WorkDir) parseGenerated(name string, shape *jsonShape) (*File, error) {
	generated, path := w.Generated[name], filepath.Join(w.Over, name)
	text, unknowns := generated.text()
	isJSON, shownAs := strings.HasSuffix(name, ".json"), path
	if generated.Line > 0 && !isJSON {
		text, shownAs = append(bytes.Repeat([]byte("\n"), generated.Line-1), text...), generated.At.Filename
	}
	if len(unknowns) > 0 {
		text = interpolatePlaceholders(text)
	}
	file, err := parseFile(shownAs, text, shape)
	switch {
	case len(unknowns) > 0 && (err != nil || isJSON):
		w.Skip(generated.At, finding.Textf("The generated file %s was not read, because %s.",
			name, whyUnknown(cty.TupleVal(generated.Parts))))
		return nil, nil //nolint:nilerr // the real text may well parse
	case err != nil && shownAs == path:
		return nil, errorAt(generated.At, "in the generated file %s", err)
	case err != nil:
		return nil, err
	}
	file.Path = path
	_ = hclsyntax.VisitAll(file.Body, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor returns none
		if outer, ok := node.(*hclsyntax.ParenthesesExpr); ok {
			if v, ok := unknowns["("+hcl.ExprAsKeyword(outer.Expression)+")"]; ok {
				outer.Expression = &hclsyntax.LiteralValueExpr{Val: v, SrcRange: outer.SrcRange}
			}
		}
		return nil
	})
	return file, nil
}

// interpolatePlaceholders makes expressions of the placeholders that stand inside strings.
func interpolatePlaceholders(text []byte) (result []byte) {
	tokens, _ := hcltext.LexConfig(text, "", hcl.InitialPos) // the parser reports the rest
	copied := 0
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit {
			result = append(result, text[copied:token.Range.Start.Byte]...)
			result = append(result, placeholder.ReplaceAll(token.Bytes, []byte("$${$0}"))...)
			copied = token.Range.End.Byte
		}
	}
	return append(result, text[copied:]...)
}
