package arm_test

import (
	"cmp"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
)

func TestWithoutURLPasswords(t *testing.T) {
	for text, want := range map[string]string{
		`default = "http://u:pass@host/"`:      `default = "http://u:(sensitive)@host/"`,
		`default = "http://u:1234@host/"`:      `default = "http://u:(sensitive)@host/"`,
		`default = "http://u:1a/b+c@host/"`:    `default = "http://u:(sensitive)@host/"`,
		`proxy_url = "u:1/b@host:3128"`:        `proxy_url = "u:(sensitive)@host:3128"`,
		`"oci://host:5000/chart@sha256:00"`:    "",
		`"https://host:${var.port}/a?by=u@v"`:  "",
		`"git::ssh://git@host:22/a?ref=b@1.0"`: "",
	} {
		if got := arm.WithoutURLPasswords(text); got != cmp.Or(want, text) {
			t.Errorf("%s gives %s", text, got)
		}
	}
}
