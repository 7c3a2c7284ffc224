// Package testenv runs real programs in tests, cut off from the user's home,
// credentials and network.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// AsOf is the day that the model sees in tests, so that none expires with a
// Kubernetes version.
const AsOf = "2026-08-01"

// Date returns AsOf as a time.
func Date() time.Time {
	date, _ := time.Parse(time.DateOnly, AsOf)
	return date
}

// Root returns the path of a file in the repository.
func Root(elem ...string) string { return filepath.Join(root(), filepath.Join(elem...)) }

var root = sync.OnceValue(func() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("testenv: no go.mod above " + startDir)
})

// startDir is taken before any test changes directory.
var startDir, _ = os.Getwd()

// Tools returns the path of a file among those that `make tools` installed.
func Tools(elem ...string) string {
	dir := os.Getenv("SLIPWAY_TOOLS")
	if dir == "" {
		dir = Root(".tools")
	}
	return filepath.Join(dir, filepath.Join(elem...))
}

// Program returns the path of a real program: slipway, built from this tree,
// or one that `make tools` installs. It skips the test under -short, and
// otherwise fails it if the program is missing.
func Program(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("needs %s", name)
	}
	path, err := findProgram(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func findProgram(name string) (string, error) {
	switch name {
	case "slipway":
		return buildSlipway()
	case "az": // a system package
	default:
		name = Tools("bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w: run `make tools`", err)
	}
	return path, nil
}

var buildSlipway = sync.OnceValues(func() (string, error) {
	path := Root("bin", "slipway")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/slipway")
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building slipway: %w\n%s", err, output)
	}
	return path, nil
})
