package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// same reports whether two values of the field are known to mean the same.
func (f *field) same(a, b arm.Value) bool {
	if a.Equal(b) {
		return true
	}
	var c comparison
	return c.fingerprint(f, a) == c.fingerprint(f, b)
}

// comparison gives values fingerprints, which are equal if the values mean the same.
type comparison struct {
	unknowns []arm.Value // those seen so far; an unknown's fingerprint is its index
}

func (c *comparison) fingerprint(f *field, v arm.Value) string {
	if v.IsUnknown() || f.holdsOne() {
		return c.item(f, v)
	}
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, strconv.Quote(c.item(f, item)))
	}
	for key, item := range v.Fields() {
		parts = append(parts, strconv.Quote(key)+strconv.Quote(c.item(f, item)))
	}
	if f.shape != shapeList {
		slices.Sort(parts)
		parts = slices.Compact(parts)
	}
	return strings.Join(parts, "")
}

func (c *comparison) item(f *field, v arm.Value) string {
	switch {
	case v.IsUnknown():
		return "?" + strconv.Itoa(c.indexOf(v))
	case f.kind == kindBlock && IsWritten(v):
		text := []byte("block")
		for _, child := range f.attributes {
			text = strconv.AppendQuote(text, c.fingerprint(child, v.Field(child.name)))
		}
		return string(text)
	case arm.IsZero(v):
		return ""
	case f.kind == kindText && f.fold != nil:
		return "=" + f.fold(v.Text())
	case f.kind == kindText:
		return "=" + f.currentValue(v.Text())
	default:
		n, _ := v.AsFloat() // a flag that is not zero is true
		return strconv.FormatFloat(n, 'g', -1, 64)
	}
}

// indexOf returns the same index for unknowns that are identical. A value that
// only the apply gives is the same as none, for Terraform plans it as a change.
func (c *comparison) indexOf(unknown arm.Value) int {
	if !awaitsApply(unknown) {
		isSame := func(other arm.Value) bool { return !awaitsApply(other) && unknown.Identical(other) }
		if i := slices.IndexFunc(c.unknowns, isSame); i >= 0 {
			return i
		}
	}
	c.unknowns = append(c.unknowns, unknown)
	return len(c.unknowns) - 1
}

// awaitsApply reports whether v is unknown to Terraform's own plan too.
func awaitsApply(v arm.Value) bool { return v.IsUnknownOf(arm.UntilApply) || IsLeftToAzure(v) }
