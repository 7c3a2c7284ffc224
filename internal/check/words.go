package check

import (
	"fmt"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// transition describes a change as the start of a sentence.
func transition(c Change) string {
	isEmpty := func(v arm.Value) bool {
		return v.IsUnset() || v.Len() == 0 && (v.Kind() == arm.KindList || v.Kind() == arm.KindObject)
	}
	switch {
	case c.To.IsUnknown():
		return c.Field + " is not known until the apply"
	case c.From.HasSecret() || c.To.HasSecret() || !c.From.WhollyKnown() || len(c.From.String())+len(c.To.String()) > 2*longestValue:
		return c.Field + " changes"
	case isEmpty(c.From):
		return fmt.Sprintf("%s is set to %s", c.Field, c.To)
	case isEmpty(c.To):
		return fmt.Sprintf("%s, which was %s, is removed", c.Field, c.From)
	default:
		return fmt.Sprintf("%s goes from %s to %s", c.Field, c.From, c.To)
	}
}

// longestValue is about the most characters of a value that a sentence can carry.
const longestValue = 60

// series joins the first few items as "a, b and c".
func series(items []string) string {
	const most = 5
	if len(items) > most+1 {
		items = append(items[:most:most], fmt.Sprintf("%d more", len(items)-most))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// sentences joins the parts that are not empty.
func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// title names a resource in a sentence.
func (r *Resource) title() string {
	if r.Name == "" {
		return "the " + string(r.Type)
	}
	return fmt.Sprintf("%s %q", r.Type, r.Name)
}
