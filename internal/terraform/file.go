package terraform

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/slipway-aks/slipway/internal/hcltext"
)

// File is one source file.
type File struct {
	Path string
	Text []byte          // as UTF-8, which ranges refer to
	Body *hclsyntax.Body // for JSON, the native syntax that means the same
	JSON bool
}

// IsConfigFile reports whether Terraform or OpenTofu reads a file of this name as source.
func IsConfigFile(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu"))
}

// parseFile parses either syntax. The shape says how to read JSON.
func parseFile(path string, text []byte, shape *jsonShape) (*File, error) {
	file := &File{Path: path, Text: text, JSON: strings.HasSuffix(path, ".json")}
	if file.JSON {
		var err error
		file.Body, err = parseJSON(path, text, shape)
		return file, err
	}
	var diags hcl.Diagnostics
	file.Body, diags = hcltext.ParseConfig(text, path)
	return file, firstError(diags, path)
}

func parseExpression(text []byte, path string, start hcl.Pos) (hclsyntax.Expression, error) {
	expr, diags := hcltext.ParseExpression(text, path, start)
	return expr, firstError(diags, path)
}

func parseTemplate(text []byte, path string, start hcl.Pos) (hclsyntax.Expression, error) {
	expr, diags := hcltext.ParseTemplate(text, path, start)
	return expr, firstError(diags, path)
}
