// Package hcltext is HCL's parsers behind limits of size and nesting. They recurse, and a stack that
// overflows ends the program, so nothing else calls them.
//
// Each function returns what HCL's own does. Past a limit it returns nil, and one diagnostic that has no Detail.
package hcltext

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// ParseFile parses a file as JSON if its name says so, and otherwise in the native syntax.
func ParseFile(text []byte, path string) (hcl.Body, hcl.Diagnostics) {
	if filepath.Ext(path) != ".json" {
		body, diags := ParseConfig(text, path)
		if body == nil {
			return nil, diags
		}
		return body, diags
	}
	if diags := checkJSONFile(path, text); diags != nil {
		return nil, diags
	}
	file, diags := hcljson.Parse(text, path)
	return file.Body, diags
}

// ParseConfig parses a file in the native syntax.
func ParseConfig(text []byte, path string) (*hclsyntax.Body, hcl.Diagnostics) {
	if diags := checkNative(text, path, hcl.InitialPos, hclsyntax.LexConfig); diags != nil {
		return nil, diags
	}
	file, diags := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	return file.Body.(*hclsyntax.Body), diags
}

// ParseJSON parses a JSON file as one value.
func ParseJSON(text []byte, path string) (hcl.Expression, hcl.Diagnostics) {
	if diags := checkJSONFile(path, text); diags != nil {
		return nil, diags
	}
	return hcljson.ParseExpression(text, path)
}

// ParseExpression parses one expression.
func ParseExpression(text []byte, path string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkNative(text, path, start, hclsyntax.LexExpression); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseExpression(text, path, start)
}

// ParseTemplate parses the text of a template.
func ParseTemplate(text []byte, path string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkNative(text, path, start, hclsyntax.LexTemplate); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseTemplate(text, path, start)
}

// ParseTraversalAbs parses a name with its attributes and constant indexes.
func ParseTraversalAbs(text []byte, path string, start hcl.Pos) (hcl.Traversal, hcl.Diagnostics) {
	if diags := checkNative(text, path, start, hclsyntax.LexExpression); diags != nil {
		return nil, diags
	}
	return hclsyntax.ParseTraversalAbs(text, path, start)
}

// LexConfig splits a file in the native syntax into tokens.
func LexConfig(text []byte, path string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics) {
	if diags := checkNative(text, path, start, hclsyntax.LexConfig); diags != nil {
		return nil, diags
	}
	return hclsyntax.LexConfig(text, path, start)
}
