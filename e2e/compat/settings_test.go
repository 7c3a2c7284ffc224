package compat_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWaiversOfRelease010HaveTheSameEffect(t *testing.T) {
	t.Parallel()
	dir := unpack(t, filepath.Join("testdata", "0.1.0", "settings.txtar"))
	var report struct {
		Findings, Waived []struct {
			Rule, Address, Waiver string
			Line                  int
		}
	}
	text := output(t, dir, "check", "root", "--format", "json", "--fail-on", "never")
	must(t, json.Unmarshal([]byte(text), &report))
	var got []string
	for _, f := range append(report.Findings, report.Waived...) {
		switch f.Rule {
		case "kubernetes-version-not-offered":
			got = append(got, fmt.Sprintf("%s %s %q", f.Rule, f.Address, f.Waiver))
		case "waiver-not-applied":
			got = append(got, fmt.Sprintf("%s line %d %q", f.Rule, f.Line, f.Waiver))
		}
	}
	want, err := os.ReadFile(filepath.Join(dir, "outcome.txt"))
	must(t, err)
	if diff := cmp.Diff(string(want), strings.Join(sorted(got), "\n")+"\n"); diff != "" {
		t.Error(diff)
	}
}
