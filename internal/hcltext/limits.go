package hcltext

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Limits, each far above what real files reach.
const (
	maxNativeBytes = 4 << 20 // of text in the native syntax, whose tokens take hundreds of bytes each
	maxPunctuation = 500_000 // brackets, commas and operators in such a text
	maxJSONBytes   = 16 << 20
	maxJSONValues  = 500_000
	maxNesting     = 200 // of brackets, blocks and templates
)

// limitPassed is the Extra of a diagnostic that refuses a text for its size.
type limitPassed struct{}

// IsPastLimit reports whether a text was refused unread, and so may well be valid.
func IsPastLimit(diags hcl.Diagnostics) bool {
	return slices.ContainsFunc(diags, func(diag *hcl.Diagnostic) bool { return diag.Extra == limitPassed{} })
}

func pastLimit(at hcl.Range, format string, limit int) hcl.Diagnostics {
	return hcl.Diagnostics{{
		Severity: hcl.DiagError, Summary: fmt.Sprintf(format, limit), Subject: &at, Extra: limitPassed{},
	}}
}

func tooLarge(path string, limit int) hcl.Diagnostics {
	return pastLimit(rangeAt(path, nil, 0), "this is larger than the limit of %d MiB", limit>>20)
}

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// checkNative refuses text that would exhaust the memory or stack of HCL's parser, or of a walk over its tree.
func checkNative(text []byte, path string, start hcl.Pos, lex lexer) hcl.Diagnostics {
	if len(text) > maxNativeBytes {
		return tooLarge(path, maxNativeBytes)
	}
	if offset, tooMany := punctuationPastLimit(text); tooMany {
		return pastLimit(rangeAt(path, text, offset), "this has more than the limit of %d brackets, commas and operators",
			maxPunctuation)
	}
	if !mayNestDeeply(text) {
		return nil
	}
	tokens, _ := lex(text, path, start) // the parser reports the rest
	// Operators and template directives nest too, until their expression ends.
	var outer []int
	depth, directives := 0, 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			outer = append(outer, depth)
			depth++
			if token.Type == hclsyntax.TokenTemplateControl {
				directives = max(0, directives+directiveNesting[string(tokens[i+1].Bytes)])
			}
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(outer) - 1; last >= 0 {
				depth, outer = outer[last], outer[:last]
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = 0
			if len(outer) > 0 {
				depth = outer[len(outer)-1] + 1
			}
		}
		if chains[token.Type] {
			depth++
		}
		if len(outer)+directives > maxNesting || depth > harmlessNesting {
			return tooDeep(token.Range)
		}
	}
	return nil
}

// punctuationPastLimit bounds the number of tokens, since HCL's lexer cannot be stopped once it has begun.
func punctuationPastLimit(text []byte) (offset int, found bool) {
	count := 0
	for i := 0; len(text) > maxPunctuation && i < len(text); i++ {
		if strings.IndexByte("[]{}(),.:=!?&|+*%<>", text[i]) >= 0 {
			if count++; count > maxPunctuation {
				return i, true
			}
		}
	}
	return 0, false
}

// chains holds the tokens that put what came before one level deeper: operators, and the end of an index.
var chains = map[hclsyntax.TokenType]bool{
	hclsyntax.TokenBang: true, hclsyntax.TokenQuestion: true, hclsyntax.TokenCBrack: true,
	hclsyntax.TokenAnd: true, hclsyntax.TokenOr: true,
	hclsyntax.TokenPlus: true, hclsyntax.TokenMinus: true, hclsyntax.TokenStar: true,
	hclsyntax.TokenSlash: true, hclsyntax.TokenPercent: true,
	hclsyntax.TokenEqualOp: true, hclsyntax.TokenNotEqual: true,
	hclsyntax.TokenLessThan: true, hclsyntax.TokenLessThanEq: true,
	hclsyntax.TokenGreaterThan: true, hclsyntax.TokenGreaterThanEq: true,
}

var directiveNesting = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

// harmlessNesting is a depth that the parser survives.
const harmlessNesting = 5000

// mayNestDeeply spares ordinary files from being split into tokens twice.
func mayNestDeeply(text []byte) bool {
	openers, depth := 0, 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			openers++
			depth++
			if depth > maxNesting {
				return true
			}
		case ')', ']', '}':
			depth--
		case '!', '?', '&', '|', '+', '-', '*', '/', '%', '=', '<', '>':
			openers++
		}
	}
	return openers > harmlessNesting
}

func checkJSONFile(path string, text []byte) hcl.Diagnostics {
	if len(text) > maxJSONBytes {
		return tooLarge(path, maxJSONBytes)
	}
	return CheckJSON(path, text)
}

// CheckJSON refuses text that nests too deeply or holds too much, before a parser takes the memory.
func CheckJSON(path string, text []byte) hcl.Diagnostics {
	depth, commas, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\' && i+1 < len(text) && text[i+1] >= ' ':
			i++
		case quoted:
			quoted = c >= ' ' // HCL's scanner ends a string at a control character
		case c == '[' || c == '{':
			depth++
			if depth > maxNesting {
				return tooDeep(rangeAt(path, text, i))
			}
		case c == ',':
			if commas++; commas > maxJSONValues {
				return pastLimit(rangeAt(path, text, i), "this has more than the limit of %d values", maxJSONValues)
			}
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		}
	}
	return nil
}

func tooDeep(at hcl.Range) hcl.Diagnostics {
	return pastLimit(at, "this nests deeper than the limit of %d levels", maxNesting)
}

// rangeAt returns the place of a byte in text.
func rangeAt(path string, text []byte, offset int) hcl.Range {
	before := text[:min(max(offset, 0), len(text))]
	line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
	pos := hcl.Pos{Line: line, Column: column, Byte: len(before)}
	return hcl.Range{Filename: path, Start: pos, End: pos}
}
