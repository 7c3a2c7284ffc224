// Package compat_test holds every release to what it offered to programs.
//
// Each release has a folder under testdata, whose lists hold what it added. A
// test fails when a line of a list is no longer true, and allows additions. No
// line of a published release ever changes. Exit codes, routes and the
// provider's variables are listed by hand. This writes the other lists of the
// release that is being built, and may be repeated until that is published:
//
//	go test ./e2e/compat -record
package compat_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway-aks/slipway/internal/cli"
	"github.com/slipway-aks/slipway/internal/testenv"
)

var record = flag.Bool("record", false, "write the lists of the release that is being built")

// asOf is a day on which the inputs' Kubernetes versions are offered.
const asOf = "2026-08-01"

// TestMain puts the test's own program on PATH as slipway, which spares a second link.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"slipway": func() {
			if len(os.Args) == 1 && os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" {
				os.Exit(cli.ServeProvider(os.Stderr))
			}
			os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
		},
	})
}

// lists keeps a test from reading a list that another is recording.
var lists sync.RWMutex

// released returns the lines of every release's list of that name.
func released(t *testing.T, name string) []string {
	t.Helper()
	lists.RLock()
	defer lists.RUnlock()
	lines := readLists(t, name)
	if len(lines) == 0 {
		t.Fatalf("no release has a list %s", name)
	}
	return lines
}

func readLists(t *testing.T, name string) (lines []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("testdata", "*", name))
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return sorted(lines)
}

// recordList replaces this release's list with the offered lines that no earlier release has.
func recordList(t *testing.T, name string, offered []string) {
	t.Helper()
	lists.Lock()
	defer lists.Unlock()
	file := filepath.Join("testdata", cli.Version, name)
	must(t, os.RemoveAll(file))
	earlier := readLists(t, name)
	added := slices.DeleteFunc(slices.Clone(offered), func(line string) bool { return slices.Contains(earlier, line) })
	if len(added) > 0 {
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, []byte(strings.Join(added, "\n")+"\n"), 0o644))
	}
}

// hold fails for each released line that today's program does not offer.
func hold(t *testing.T, name string, offered []string) {
	t.Helper()
	offered = sorted(offered)
	if *record {
		recordList(t, name, offered)
	}
	for _, line := range released(t, name) {
		if _, found := slices.BinarySearch(offered, line); !found {
			t.Errorf("%s: this is missing or has changed: %s", name, line)
		}
	}
}

// startsManyPrograms marks a test that is too slow for -short.
func startsManyPrograms(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts the program dozens of times")
	}
}

func sorted(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

// workspace returns a new folder with the files of testdata/inputs.txtar, and a snapshot as live.json.
func workspace(t *testing.T) string {
	t.Helper()
	dir := unpack(t, filepath.Join("testdata", "inputs.txtar"))
	snapshot, err := os.ReadFile(testenv.Root("internal", "snapshot", "testdata", "format-1.json"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "live.json"), snapshot, 0o600))
	return dir
}

func unpack(t *testing.T, file string) string {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	must(t, err)
	dir := t.TempDir()
	must(t, txtar.Write(archive, dir))
	return dir
}

// command prepares slipway to run in dir, with no home and no credentials.
func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "slipway", args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "SLIPWAY_AS_OF=" + asOf}
	// A program that stopped reading the sandbox's variables must not reach Azure.
	cmd.Env = append(cmd.Env, "HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1")
	return cmd
}

type result struct {
	stdout, stderr string
	code           int
}

func run(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// output returns what slipway prints, and fails unless it exits with 0.
func output(t *testing.T, dir string, args ...string) string {
	t.Helper()
	r := run(t, command(t, dir, args...))
	if r.code != 0 {
		t.Fatalf("slipway %s: exit %d\n%s", strings.Join(args, " "), r.code, r.stderr)
	}
	return r.stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
