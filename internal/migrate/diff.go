package migrate

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/slipway-aks/slipway/internal/arm"
)

// secretLiteral matches a string that is given to a name such as client_secret or adminPassword.
var secretLiteral = regexp.MustCompile(`(?i)((?:secret|password|token|certificate)["']?\s*[=:]\s*)(?:"(?:[^"\\\n$]|\\.|\$[^{"])+\$?"|'(?:[^'\\\n]|\\.)+')`)

// Diff returns the edits as a unified diff. If it had to leave secrets out, it
// cannot be applied as a patch.
func (m *Migration) Diff() (diff string, redacted bool) {
	var whole strings.Builder
	for _, f := range m.Files() {
		before, after := filepath.ToSlash(f.Path), filepath.ToSlash(f.Path)
		if f.Stored == nil {
			before = "/dev/null"
		}
		if f.Bytes() == nil {
			after = "/dev/null"
		}
		whole.WriteString(udiff.Unified(before, after, f.Original(), f.Text()))
	}
	diff = secretLiteral.ReplaceAllString(whole.String(), "${1}"+arm.Redacted)
	diff = arm.Redactor(arm.Strings(m.secrets...).Secret()).Replace(diff)
	return diff, diff != whole.String()
}
