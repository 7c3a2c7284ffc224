package compat_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestCommandsAndFlags(t *testing.T) {
	t.Parallel()
	hold(t, "commands.txt", describeCommand(t, t.TempDir(), "slipway"))
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)
	helpFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S+)?  +.*?(?:\(default (.*)\))?$`)
)

// describeCommand reads the help of a command, and of those below it.
func describeCommand(t *testing.T, dir, name string) []string {
	help := output(t, dir, append(strings.Fields(name)[1:], "--help")...)
	lines := []string{name}
	for _, match := range helpFlag.FindAllStringSubmatch(help, -1) {
		shorthand, flag, placeholder, byDefault := match[1], name+" "+match[2], match[3], match[4]
		if placeholder == "" {
			lines = append(lines, flag+" takes no value")
		} else {
			lines = append(lines, flag+" takes a value")
		}
		if shorthand != "" {
			lines = append(lines, flag+" has the shorthand "+shorthand)
		}
		if byDefault != "" {
			lines = append(lines, flag+" defaults to "+strings.Trim(byDefault, `"`))
		}
	}
	_, usage, _ := strings.Cut(help, "Usage:\n")
	for _, match := range helpCommand.FindAllStringSubmatch(usage, -1) {
		lines = append(lines, describeCommand(t, dir, name+" "+match[1])...)
	}
	return lines
}

// Each line is an exit code, any variables, and a command that runs among the files of inputs.txtar.
func TestExitCodes(t *testing.T) {
	startsManyPrograms(t)
	t.Parallel()
	for _, line := range released(t, "exit-codes.txt") {
		want, commandLine, _ := strings.Cut(line, " ")
		variables, args, _ := strings.Cut(commandLine, "slipway ")
		cmd := command(t, workspace(t), strings.Fields(args)...)
		cmd.Env = append(cmd.Env, strings.Fields(variables)...)
		if got := run(t, cmd); strconv.Itoa(got.code) != want {
			t.Errorf("%s: exit %d, want %s\n%s%s", commandLine, got.code, want, got.stdout, got.stderr)
		}
	}
}
