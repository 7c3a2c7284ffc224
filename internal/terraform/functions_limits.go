package terraform

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-aks/slipway/internal/hcltext"
)

// formatWidth finds a width or precision in the millions.
var formatWidth = regexp.MustCompile(`%[^%a-zA-Z]*\d{7}`)

// stepsToRun returns what a call takes, apart from passing over its arguments and its result.
func (c call) stepsToRun() int {
	switch c.name {
	case "jsonencode", "yamlencode", "join", "formatlist":
		return stepsPerCall + stepsPerPrintedNumber*sizeOf(c.args...).numbers
	case "regex", "regexall":
		return stepsPerCall + stepsPerPattern
	}
	return stepsPerCall
}

// wouldExplode tells the calls whose result can be far larger than their
// arguments, before the memory is taken.
func (c call) wouldExplode(args []cty.Value) bool {
	text := func(i int) string {
		if i >= len(args) || !args[i].IsKnown() || args[i].IsNull() || args[i].Type() != cty.String {
			return ""
		}
		return bare(args[i]).AsString()
	}
	size := func(i int) float64 {
		switch {
		case i >= len(args) || !args[i].IsKnown() || args[i].IsNull():
			return 1
		case args[i].Type() == cty.Number:
			n, _ := bare(args[i]).AsBigFloat().Float64()
			return n
		case isCollection(args[i].Type()):
			return float64(bare(args[i]).LengthInt())
		}
		return float64(len(text(i)))
	}
	switch c.name {
	case "setproduct":
		product := 1.0
		for i := range args {
			product *= size(i)
		}
		return product*float64(1+len(args)) > maxElements // each combination, and its members
	case "format", "formatlist":
		return formatWidth.MatchString(text(0)) || float64(strings.Count(text(0), "%"))*size(1) > maxStringBytes
	case "indent":
		return size(0)*float64(strings.Count(text(1), "\n")+1) > maxStringBytes
	case "join":
		return size(0)*size(1) > maxStringBytes
	case "replace":
		return size(2) > 64 && size(0)*size(2) > 64*maxStringBytes ||
			float64(strings.Count(text(0), text(1)))*size(2) > maxStringBytes
	case "split":
		return strings.Count(text(1), text(0)) > maxElements
	case "regexall":
		pattern, err := regexp.Compile(text(0))
		return err == nil && size(1) > maxElements && len(pattern.FindAllStringIndex(text(1), maxElements+1)) > maxElements
	case "csvdecode":
		return strings.Count(text(0), ",")+strings.Count(text(0), "\n") > maxElements
	case "jsondecode":
		return hcltext.CheckJSON("", []byte(text(0))) != nil
	case "yamldecode":
		return isYAMLTooLarge(text(0))
	}
	return false
}

// isYAMLTooLarge reports whether a document nests too deeply, or has too many elements once its aliases are followed.
func isYAMLTooLarge(text string) bool {
	if strings.Count(text, "\n")+strings.Count(text, ",") > maxYAMLEntries {
		return true
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		// The function will say what is wrong, unless that is the depth, which its own parser would not survive.
		return strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, "- ")+strings.Count(text, "? ") >
			maxYAMLOpeners
	}
	elements := 0
	var exceeds func(node *yaml.Node, depth int) bool
	exceeds = func(node *yaml.Node, depth int) bool {
		elements++
		return elements > maxElements || depth > maxNesting || node.Alias != nil && exceeds(node.Alias, depth+1) ||
			slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return exceeds(child, depth+1) })
	}
	return exceeds(&document, 0)
}
