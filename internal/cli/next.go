package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/shell"
)

// nextCommand returns what to type to read what the first incomplete result left
// out, or "" if all are complete. Words in capitals are for the user to fill in.
func nextCommand(command string, results []*check.Result, paths []string, flags *pflag.FlagSet) string {
	first := slices.IndexFunc(results, (*check.Result).IsIncomplete)
	if first < 0 {
		return ""
	}
	root := results[first].Path
	again := func(paths []string, more ...string) string {
		words := []string{"slipway", command}
		for _, path := range paths {
			words = append(words, shellWord(path))
		}
		return strings.Join(slices.Concat(words, more), " ")
	}
	given := inputFlagsGiven(flags)
	alone := []string{root}
	if flags.Changed("before") { // it is the like of the path as given
		alone = paths
	}
	inEnvironment := func(paths []string, except ...string) []string {
		words, environment := inputFlagsGiven(flags, append(except, "env")...), results[first].Environment
		if environment == "" || len(paths) == 1 && fspath.HasExt(paths[0], ".bicepparam") { // that file is one itself
			return words
		}
		return append(words, "--env", shellWord(environment))
	}
	switch results[first].Need() {
	case check.NeedsModule:
		if !slices.Contains(given, "--fetch") {
			return again(paths, append(given, "--fetch")...)
		}
		return again(paths, append(given, "--module-dir", "NAME@VERSION=DIR")...)
	case check.NeedsVariables:
		return again(alone, append(inEnvironment(alone), "--var-file", "FILE")...)
	case check.NeedsWorkspace:
		return again(alone, append(inEnvironment(alone), "--workspace", "NAME")...)
	case check.NeedsParameters:
		return again(alone, append(inEnvironment(alone), "--parameters", "FILE")...)
	case check.NeedsPlan:
		terraform := "terraform " + shellWord("-chdir="+root)
		return terraform + " plan -out=tfplan && " + terraform + " show -json tfplan | " +
			again([]string{check.Stdin}, workloadsFlag(flags)...)
	case check.NeedsSnapshot:
		given = append(inputFlagsGiven(flags, "snapshot"), "--snapshot", "FILE")
		return "slipway snapshot --subscription ID --out FILE && " + again(paths, given...)
	case check.NeedsRehearsal, check.NeedsReview: // no command would help
		return ""
	case check.NeedsCluster:
		alone = []string{root}
		given = inEnvironment(alone, "before", "base", "state")
		return "az aks show -g GROUP -n NAME | " + again(alone, append(given, "--before", "-")...)
	default:
		if flags.Changed("env") {
			given = inEnvironment(alone)
		}
		return again(alone, given...)
	}
}

// inputFlagsGiven returns the flags that the user set, as words for a shell,
// but for those named and those that only shape the report.
func inputFlagsGiven(flags *pflag.FlagSet, except ...string) (words []string) {
	except = append(except, "format", "fail-on", "strict", "verbose")
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case slices.Contains(except, flag.Name):
			case flag.Name == "var": // its value may be a secret
				name, _, _ := strings.Cut(value, "=")
				words = append(words, "--var", shellWord(name+"=VALUE"))
			case flag.NoOptDefVal == "":
				words = append(words, "--"+flag.Name, shellWord(value))
			case value == flag.NoOptDefVal:
				words = append(words, "--"+flag.Name)
			}
		}
	})
	return words
}

func shellWord(text string) string { return shell.Word(text) }
