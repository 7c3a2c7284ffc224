package compat_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/cli"
)

var listedRule = regexp.MustCompile(`(?m)^  \w+ +([a-z][a-z0-9-]+)$`)

func listedRules(t *testing.T) (ids []string) {
	for _, match := range listedRule.FindAllStringSubmatch(output(t, t.TempDir(), "explain"), -1) {
		ids = append(ids, match[1])
	}
	return ids
}

// holdRules fails for each released ID that is no longer taken. The function
// takes reports whether every one of the IDs that it is given is taken.
func holdRules(t *testing.T, name string, takes func(ids []string) bool) {
	t.Helper()
	if takes([]string{"no-such-rule"}) {
		t.Fatal("a rule that does not exist is taken, so this test cannot fail")
	}
	if *record {
		hold(t, name, bisect(listedRules(t), takes))
	} else {
		hold(t, name, bisect(released(t, name), takes))
	}
}

// bisect returns the IDs that are taken, and asks only once if all are.
func bisect(ids []string, takes func([]string) bool) []string {
	if takes(ids) {
		return ids
	}
	if len(ids) <= 1 {
		return nil
	}
	return slices.Concat(bisect(ids[:len(ids)/2], takes), bisect(ids[len(ids)/2:], takes))
}

func TestRulesAreExplained(t *testing.T) {
	t.Parallel()
	holdRules(t, "rules.txt", func(ids []string) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			var out bytes.Buffer // in this process, since there are hundreds
			return cli.Run(t.Context(), []string{"explain", id}, nil, &out, &out) != 0 || out.Len() == 0
		})
	})
}

func TestRulesCanBeWaived(t *testing.T) {
	t.Parallel()
	dir := workspace(t)
	holdRules(t, "rules.txt", func(ids []string) bool {
		waivers := []byte("version = 1\n")
		for _, id := range ids {
			waivers = fmt.Appendf(waivers, "waiver %q {\n  reason = \"accepted\"\n}\n", id)
		}
		must(t, os.WriteFile(filepath.Join(dir, "waivers.hcl"), waivers, 0o600))
		report := output(t, dir, "check", "refused", "--waivers", "waivers.hcl",
			"--format", "json", "--fail-on", "never")
		return !strings.Contains(report, `"rule": "waiver-not-applied"`)
	})
}

// The sandbox takes only the rules by which AKS itself refuses or warns.
func TestSandboxIgnoresRules(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	holdRules(t, "rules-sandbox.txt", func(ids []string) bool {
		args := []string{
			"sandbox", "run", "--ephemeral", "--ignore-rule", strings.Join(ids, ","), "--", "slipway", "version",
		}
		return run(t, command(t, dir, args...)).code == 0
	})
}

// The provider warns of a rule that it does not have, or that cannot be ignored.
func TestProviderIgnoresRules(t *testing.T) {
	t.Parallel()
	sandbox := startSandbox(t)
	holdRules(t, "rules-provider.txt", func(ids []string) bool {
		provider := startProvider(t, sandbox.Env())
		defer provider.stop()
		return len(provider.configure(map[string]any{"ignore_rules": ids})) == 0
	})
}
