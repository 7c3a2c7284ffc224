package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// looksSecret matches a line that may spell out a credential which nothing
// marks, such as the value of a misspelt argument.
var looksSecret = regexp.MustCompile(`(?i)(pass?w|secret|token|credential|private_?key)\w*["']?\s*(\w+\s*)?[=:].*["'<]`)

// redactor removes what a check must never show.
type redactor struct {
	secrets     *strings.Replacer
	secretLines map[arm.Origin]bool
}

func newRedactor(secrets []arm.Value) redactor {
	r := redactor{secrets: arm.Redactor(secrets...), secretLines: map[arm.Origin]bool{}}
	for _, value := range secrets {
		for _, leaf := range value.Leaves() {
			if leaf.IsSecret() {
				r.secretLines[lineOf(leaf.Origin())] = true
			}
		}
	}
	return r
}

// appendProxyLogins adds the proxies' URLs with a login that are in a field's value. Nothing marks those as secret.
func appendProxyLogins(secrets []arm.Value, field string, v arm.Value) []arm.Value {
	if arm.IsProxyLogin(field, v) {
		return append(secrets, v.Secret())
	}
	for _, item := range v.Items() {
		secrets = appendProxyLogins(secrets, "", item)
	}
	for key, item := range v.Fields() {
		secrets = appendProxyLogins(secrets, key, item)
	}
	return secrets
}

func lineOf(origin arm.Origin) arm.Origin { return arm.Origin{File: origin.File, Line: origin.Line} }

func (r redactor) clean(text string) string { return arm.WithoutURLPasswords(r.secrets.Replace(text)) }

func (r redactor) names(names ...*string) {
	for _, name := range names {
		*name = arm.WithoutPlaceholders(r.clean(*name))
	}
}

// value marks the parts of a field's value that hold a secret's text, which a conversion on
// the way may have left unmarked.
func (r redactor) value(field string, v arm.Value) arm.Value {
	if v.IsSecret() || arm.IsProxyLogin(field, v) || r.clean(v.Text()) != v.Text() {
		return v.Secret()
	}
	for key := range v.Fields() {
		if r.clean(key) != key {
			return v.Secret()
		}
	}
	return v.Map(r.value)
}

// excerpt returns line if it is safe and useful to show.
func (r redactor) excerpt(line string, origin arm.Origin) string {
	const longest = 200 // beyond this it is a whole document on one line
	if len(line) > longest || r.secretLines[lineOf(origin)] || looksSecret.MatchString(line) || r.clean(line) != line {
		return ""
	}
	return line
}

// result makes a result fit to be shown, and adds the excerpts.
func (r redactor) result(result *Result, lines lineReader) {
	for _, findings := range [][]Finding{result.Findings, result.Waived} {
		for i := range findings {
			f := &findings[i]
			f.Finding = r.finding(f.Finding)
			r.names(&f.Address, &f.Waiver)
			f.Also = slices.Clone(f.Also)
			for j := range f.Also {
				r.names(&f.Also[j])
			}
			f.Excerpt = r.excerpt(lines.at(f.Origin), f.Origin)
		}
	}
	for i := range result.Unchecked {
		u := &result.Unchecked[i]
		u.Reason = r.text(u.Reason)
		r.names(&u.Address)
	}
	for i := range result.Resources {
		r.resource(&result.Resources[i])
	}
}

func (r redactor) finding(f finding.Finding) finding.Finding {
	f.Context, f.Problem, f.Fix = r.text(f.Context), r.text(f.Problem), r.text(f.Fix)
	f.Snippet = slices.Clone(f.Snippet)
	for i, line := range f.Snippet {
		f.Snippet[i] = r.text(line)
	}
	r.names(&f.Field)
	f.Related, f.Effects = slices.Clone(f.Related), slices.Clone(f.Effects)
	for i, place := range f.Related {
		f.Related[i].Label, f.Related[i].Remark = r.text(place.Label), r.text(place.Remark)
	}
	for i, effect := range f.Effects {
		f.Effects[i] = r.finding(effect)
	}
	return f
}

// text takes the secrets out of the values that go into t.
func (r redactor) text(t finding.Text) finding.Text {
	return t.MapValues(func(value any) any {
		printed := fmt.Sprint(value)
		if cleaned := r.clean(printed); cleaned != printed {
			return redacted(cleaned)
		}
		return value
	})
}

// redacted stands in for a value of any type, so it prints under any verb.
type redacted string

func (text redacted) Format(out fmt.State, verb rune) {
	if verb != 'q' {
		verb = 's'
	}
	fmt.Fprintf(out, fmt.FormatString(out, verb), string(text))
}

func (r redactor) resource(resource *Resource) {
	r.names(&resource.Address, &resource.Name, &resource.Version)
	for i := range resource.Causes {
		r.names(&resource.Causes[i])
	}
	for i := range resource.Changes {
		c := &resource.Changes[i]
		r.names(&c.Field)
		// What a secret replaces, or is replaced by, is most likely one too.
		c.From, c.To = r.value(c.Field, c.From), r.value(c.Field, c.To)
		if c.From.HasSecret() || c.To.HasSecret() {
			c.From, c.To = c.From.Secret(), c.To.Secret()
		}
	}
	for i := range resource.Defaults {
		resource.Defaults[i].Value = r.value("", resource.Defaults[i].Value)
	}
}
