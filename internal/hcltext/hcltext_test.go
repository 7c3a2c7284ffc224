package hcltext_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/slipway-aks/slipway/internal/hcltext"
)

func TestFilesPastALimitAreNotParsed(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 6000) }
	for name, test := range map[string]struct{ path, text, want string }{
		"brackets":         {"a.tf", "a = " + many("["), "nests deeper"},
		"blocks":           {"a.tf", many("a {\n"), "nests deeper"},
		"negations":        {"a.tf", "a = " + many("!") + "true", "nests deeper"},
		"conditions":       {"a.tf", "a = " + many("true ? 1 : ") + "1", "nests deeper"},
		"directives":       {"a.tf", `a = "` + many("%{if true}") + `"`, "nests deeper"},
		"closers in text":  {"a.tf", "a = " + many(`["]",`), "nests deeper"},
		"size":             {"a.tf", strings.Repeat(" ", 4<<20+1), "limit of 4 MiB"},
		"JSON":             {"a.json", many("["), "nests deeper"},
		"JSON's size":      {"a.json", strings.Repeat(" ", 16<<20+1), "limit of 16 MiB"},
		"a tab in text":    {"a.json", "[\"\t," + many("["), "nests deeper"},
		"an escaped break": {"a.json", "[\"\\\n," + many("["), "nests deeper"},
	} {
		body, diags := hcltext.ParseFile([]byte(test.text), test.path)
		if body != nil || !hcltext.IsPastLimit(diags) || !strings.Contains(diags.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, diags, test.want)
		}
	}
}

func TestPartsOfFilesHaveTheLimitsToo(t *testing.T) {
	text := []byte("${" + strings.Repeat("(", 6000))
	_, expression := hcltext.ParseExpression(text[2:], "", hcl.InitialPos)
	_, template := hcltext.ParseTemplate(text, "", hcl.InitialPos)
	if !hcltext.IsPastLimit(expression) || !hcltext.IsPastLimit(template) {
		t.Errorf("got %v and %v, want both to be past the limit", expression, template)
	}
}

func TestAFaultOfSyntaxIsNoLimit(t *testing.T) {
	for path, text := range map[string]string{"a.tf": "a {", "a.json": "{"} {
		if body, diags := hcltext.ParseFile([]byte(text), path); body == nil || diags == nil || hcltext.IsPastLimit(diags) {
			t.Errorf("%s: got %v, want a body and a fault of syntax", path, diags)
		}
	}
}
