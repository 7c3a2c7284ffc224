package arm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Redacted stands in for a secret wherever users could read it.
const Redacted = "(sensitive)"

// Secret returns v marked so that neither it nor its parts are ever printed.
func (v Value) Secret() Value {
	v.secret = !v.IsAbsent()
	return v
}

// IsSecret reports whether v is a secret or part of one.
func (v Value) IsSecret() bool { return v.secret }

// HasSecret reports whether v or any part of it is a secret.
func (v Value) HasSecret() bool { return v.secret || slices.ContainsFunc(v.items(), Value.HasSecret) }

// String renders v for a message: as JSON, with secrets and unknowns replaced
// by a word.
func (v Value) String() string {
	text, _ := v.appendJSON(nil, true)
	return string(text)
}

// GoString keeps secrets out of %#v too.
func (v Value) GoString() string { return v.String() }

// Redactor returns a replacer that removes the secret strings in values from
// any text. It is the net under messages that were built from a secret's text
// rather than from its Value.
func Redactor(values ...Value) *strings.Replacer {
	// Shorter strings occur in ordinary words, where blanking would reveal them.
	const shortest = 4
	var secrets []string
	for _, v := range values {
		if !v.HasSecret() {
			continue
		}
		for _, leaf := range v.Leaves() {
			if leaf.secret && len(leaf.Text()) >= shortest {
				quoted := appendQuoted(nil, leaf.text)
				secrets = append(secrets, leaf.text, string(quoted[1:len(quoted)-1]))
			}
		}
	}
	// The longest goes first, or a secret that starts with another would leave its tail.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(secrets))
	for _, secret := range secrets {
		pairs = append(pairs, secret, Redacted)
	}
	return strings.NewReplacer(pairs...)
}

// passwordInURL captures what precedes one. It may hold a slash, if what comes before that is no port.
// In a proxy's setting it always may, and the scheme may be left out.
var passwordInURL = regexp.MustCompile(`(://[^\s/:@"']*:)(?:\d*[^\d\s/"'$][^\s"']*|[^\s/"']+)@|` +
	`((?i:proxy(?:_?url)?)["']?\s*[=:]\s*["'](?:https?://)?[^\s/:@"']*:)[^\s"']+@`)

// WithoutURLPasswords removes the passwords of URLs from text. Nothing marks those as secret.
func WithoutURLPasswords(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return passwordInURL.ReplaceAllString(text, "${1}${2}"+Redacted+"@")
}

// IsProxyLogin reports whether the field at path is a proxy's URL with a user or password, in any form.
func IsProxyLogin(path string, v Value) bool {
	if !strings.Contains(v.Text(), "@") {
		return false
	}
	name := strings.ReplaceAll(path[strings.LastIndexByte(path, '.')+1:], "_", "")
	return String(name).Is("httpProxy", "httpsProxy")
}
