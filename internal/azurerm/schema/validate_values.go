package schema

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

func (v *validation) value(a argument) {
	f := a.field
	if f.holdsOne() {
		v.item(a)
		return
	}
	switch n := a.value.Len(); {
	case a.value.IsUnknown():
	case n < f.minItems:
		v.report(ruleArgumentValue, a,
			finding.Textf("%s has %d items, but needs at least %d.", a.at, n, f.minItems), finding.Plain("Add one."))
	case n > f.maxItems && f.maxItems > 0:
		v.report(ruleArgumentValue, a,
			finding.Textf("%s has %d items, but may have at most %d.", a.at, n, f.maxItems),
			finding.Plain("Remove some."))
	}
	for i, item := range a.value.Items() {
		v.item(argument{f, a.at.Index(i), item})
	}
	for key, item := range a.value.Fields() {
		v.item(argument{f, a.at.Key(key), item})
	}
}

func (v *validation) item(a argument) {
	switch f := a.field; {
	case f.kind == kindBlock:
		v.block(a)
	case len(f.choices) > 0:
		v.choice(a)
	case f.check.refuses(a.value):
		fix := finding.Plain("Correct the value.")
		if arm.IsZero(a.value) && f.use != useRequired && f.shape == shapeOne {
			fix = finding.Plain("To leave it out, write null.")
		} else if a.value.Unknown().Resource != "" {
			fix = finding.Plain("Refer to the attribute that gives such a value, such as id, name or object_id.")
		}
		v.report(ruleArgumentValue, a,
			finding.Textf("%s is %s, but must be %s.", a.at, describe(a.value), f.check.wants), fix)
	}
}

func (v *validation) choice(a argument) {
	f, offered := a.field, a.field.values(v.Version)
	refuse := func(fix finding.Text) {
		v.report(ruleArgumentValue, a, finding.Textf("%s is %s, but %s takes only %s.",
			a.at, describe(a.value), v.Version, quotedAlternatives(offered)), fix)
	}
	i := slices.IndexFunc(f.choices, func(c choice) bool { return mayBe(a.value, c.value) })
	if i < 0 {
		refuse(nearestChoice(a, offered))
		return
	}
	switch c := f.choices[i]; {
	case a.value.IsUnknown(), slices.Contains(offered, c.value):
	case v.Version.before(c.releases.from):
		refuse(finding.Textf("Use %s or later.", c.releases.from))
	case v.Version.slipway && c.successor != "":
		v.report(ruleArgumentDeprecated, a,
			finding.Textf("%s is %s, an old spelling of %q.", a.at, a.value, c.successor),
			finding.Textf("Write %q instead. That plans no change.", c.successor))
	case v.Version.slipway:
		v.retired(a, finding.Textf("Write %s.", quotedAlternatives(offered)))
	case c.successor != "":
		refuse(finding.Textf("Write %q, which means the same.", c.successor))
	default:
		refuse(finding.Textf("%s dropped the value, which has no successor.", c.releases.to))
	}
}

// nearestChoice returns the fix for a value that no version takes.
func nearestChoice(a argument, offered []string) finding.Text {
	switch nearest := arm.Nearest(a.value.Text(), offered); {
	case a.value.IsUnset() || a.value.Equal(a.field.none.value()):
		return finding.Plain("To leave it out, write null.")
	case nearest != "" && a.value.IsSet() && !a.value.IsSecret():
		return finding.Textf("Did you mean %q?", nearest)
	default:
		return finding.Plain("Write one of those.")
	}
}

// mayBe reports whether v is word, or an unknown whose known parts fit it.
func mayBe(v arm.Value, word string) bool {
	if !v.IsUnknown() {
		return v.Text() == word
	}
	u := v.Unknown()
	return strings.HasPrefix(word, u.Prefix) && (u.Length == 0 || u.Length == utf8.RuneCountInString(word))
}

// describe returns a value or, for an unknown string, what is known of it.
func describe(v arm.Value) finding.Text {
	u := v.Unknown()
	prefix := inPlaceOf(v, arm.String(u.Prefix))
	switch {
	case typeOfID(u) != "":
		return finding.Textf("an ID of the type %s", string(typeOfID(u)))
	case isGUID(u):
		return finding.Textf("a GUID, its resource's %s", strings.TrimPrefix(string(u.Attribute), "properties."))
	case u.Length > 0 && u.Prefix != "":
		return finding.Textf("a string of %d characters that starts with %s", u.Length, prefix)
	case u.Length > 0:
		return finding.Textf("a string of %d characters", u.Length)
	case u.Prefix != "":
		return finding.Textf("a string that starts with %s", prefix)
	default:
		return finding.Textf("%s", v)
	}
}
