package terraform

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

func (s scope) template(e *hclsyntax.TemplateExpr) (cty.Value, *failure) {
	if e.IsStringLiteral() {
		return s.compute(e.Parts[0])
	}
	parts, failed := s.values(e.Parts...)
	if failed != nil {
		return cty.NilVal, failed
	}
	return s.concatenate(parts, e.Range())
}

// joined evaluates a template's for directive.
func (s scope) joined(e *hclsyntax.TemplateJoinExpr) (cty.Value, *failure) {
	parts, failed := s.value(e.Tuple)
	if failed != nil {
		return cty.NilVal, failed
	}
	if !parts.IsKnown() {
		return computed(derived(cty.UnknownVal(cty.String), parts), "%{for}", parts), nil
	}
	text, failed := s.concatenate(bare(parts).AsValueSlice(), e.Range())
	return derived(text, parts), failed
}

func (s scope) concatenate(parts []cty.Value, at hcl.Range) (cty.Value, *failure) {
	if failed := s.checkSize(at, parts...); failed != nil {
		return cty.DynamicVal, failed
	}
	if text, ok := knownText(parts); ok {
		return derived(cty.StringVal(text), parts...), nil
	}
	literals := make([]hclsyntax.Expression, len(parts))
	for i, part := range parts {
		literals[i] = literal(part)
	}
	text, failed := byHCL(&hclsyntax.TemplateExpr{Parts: literals}, at, parts...)
	switch {
	case failed != nil:
		return cty.DynamicVal, failed
	case text.IsKnown():
		return text, nil
	}
	flat := s.flattened(parts)
	identity := tfvalue.IdentityOf(flat[0])
	if len(flat) > 1 {
		identity = tfvalue.Identity{Expression: fingerprint("template", flat...), Resource: spelledID(flat)}
		identity.Prefix, identity.Length = knownPrefix(flat), knownLength(flat)
		if identity.Expression != "" && len(flat) <= maxTemplateParts {
			s.templates[identity.Expression] = flat
		}
	}
	return tfvalue.WithIdentity(text, identity), s.checkSize(at, flat...)
}

// knownText joins parts if each is a known string or a whole number, which cty takes long to print.
func knownText(parts []cty.Value) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		switch part = bare(part); {
		case !part.IsKnown() || part.IsNull():
			return "", false
		case part.Type() == cty.String:
			text.WriteString(part.AsString())
		case part.Type() == cty.Number:
			number := part.AsBigFloat()
			n, accuracy := number.Int64()
			// Zero may have a sign, and the shortest form of a float64 may end in other digits.
			if accuracy != big.Exact || n == 0 && number.Signbit() || n != int64(int32(n)) {
				return "", false
			}
			text.WriteString(strconv.FormatInt(n, 10))
		default:
			return "", false
		}
	}
	return text.String(), true
}

// maxTemplateParts bounds the parts that are kept of an unknown template. A longer one counts as a single part.
const maxTemplateParts = 64

// flattened returns a template's parts with those of the templates inside it, and
// with each run of known text joined. How a text is divided among locals then does not matter.
func (s scope) flattened(parts []cty.Value) (flat []cty.Value) {
	var run strings.Builder
	var secret bool // the parts so far include a secret
	endRun := func() {
		if run.Len() == 0 {
			return
		}
		text := cty.StringVal(run.String())
		if secret {
			text = text.Mark(tfvalue.Sensitive{})
		}
		flat = append(flat, text)
		run.Reset()
	}
	for _, outer := range parts {
		inner := s.templates[tfvalue.IdentityOf(outer).Expression]
		if inner == nil {
			inner = []cty.Value{outer}
		}
		for _, part := range inner {
			secret = secret || isSensitive(outer) || isSensitive(part)
			if !part.IsKnown() {
				endRun()
				flat = append(flat, part)
			} else if text, err := convert.Convert(bare(part), cty.String); err == nil {
				run.WriteString(text.AsString())
			}
		}
	}
	endRun()
	return flat
}

// knownPrefix returns the text that parts start with, as far as it is no secret.
func knownPrefix(parts []cty.Value) (prefix string) {
	for _, part := range parts {
		switch {
		case isSensitive(part):
			return prefix
		case !part.IsKnown():
			return prefix + tfvalue.IdentityOf(part).Prefix
		}
		prefix += bare(part).AsString()
	}
	return prefix
}

// knownLength returns the number of characters in parts, or 0 if that is not known.
func knownLength(parts []cty.Value) (total int) {
	for _, part := range parts {
		length := tfvalue.IdentityOf(part).Length
		if part.IsKnown() {
			length = utf8.RuneCountInString(bare(part).AsString())
		}
		total += length
		if length == 0 || total > maxStringBytes {
			return 0
		}
	}
	return total
}

// spelledID returns the resource that a template such as "${vnet.id}/subnets/nodes" names, or "".
func spelledID(parts []cty.Value) arm.ID {
	var text strings.Builder
	for _, part := range parts {
		if part.IsKnown() {
			text.WriteString(bare(part).AsString())
			continue
		}
		id := targetOf(part)
		if id == "" {
			return ""
		}
		text.WriteString(string(id))
	}
	id, err := arm.ParseID(text.String())
	if err != nil {
		return ""
	}
	return id
}
