package compat_test

import (
	"slices"
	"strings"
	"testing"
)

// Each line is what a diagnostic is about, and the variables that cause it when
// they are set over the sandbox's. Without the last of them, there is none.
func TestProviderVariables(t *testing.T) {
	startsManyPrograms(t)
	t.Parallel()
	sandbox := startSandbox(t)
	diagnosed := func(variables []string) (arguments []string) {
		provider := startProvider(t, append(sandbox.Env(), variables...))
		defer provider.stop()
		for _, d := range provider.configure(map[string]any{}) {
			argument := "provider"
			if steps := d.Attribute.Steps; len(steps) > 0 {
				argument = steps[0].AttributeName
			}
			arguments = append(arguments, argument)
		}
		return arguments
	}
	if got := diagnosed(nil); len(got) > 0 {
		t.Fatalf("the sandbox's own variables give diagnostics about %v", got)
	}
	for _, line := range released(t, "provider-variables.txt") {
		words := strings.Fields(line)
		want, variables := words[0], words[1:]
		if got := diagnosed(variables); !slices.Contains(got, want) {
			t.Errorf("%s: got diagnostics about %v", line, got)
		}
		if others := variables[:len(variables)-1]; len(others) > 0 && slices.Contains(diagnosed(others), want) {
			t.Errorf("%s: the last variable makes no difference", line)
		}
	}
}
