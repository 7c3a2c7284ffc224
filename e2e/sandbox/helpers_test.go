// Package sandbox_test runs real programs against the sandbox.
package sandbox_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/testenv"
)

const (
	azurerm4 = "4.74.0"
	azurerm3 = "3.62.1"

	// The test takes this subscription for a real one.
	realSubscription = "11111111-2222-3333-4444-555555555555"
)

// initAzurerm makes the workspace a root module that uses one release of the real azurerm.
func initAzurerm(w *testenv.Workspace, version string) {
	w.Write("versions.tf", fmt.Sprintf(`terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = %q }
  }
}
`, version))
	w.Run("tofu", "init")
}

// inSandbox returns slipway's arguments for running a command in the workspace's sandbox.
func inSandbox(flags string, command ...string) []string {
	return append(strings.Fields("sandbox run "+flags+" --"), command...)
}

// start starts slipway, and returns once it has printed a line.
func start(t *testing.T, w *testenv.Workspace, args ...string) *exec.Cmd {
	t.Helper()
	return launch(t, w.Command("slipway", args...))
}

func launch(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context kills it
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatalf("%s: %v: %s", cmd, cmd.Wait(), &stderr)
	}
	return cmd
}

// join points the workspace's programs at the sandbox that is being served in it.
func join(w *testenv.Workspace) {
	w.Setenv(strings.Split(strings.TrimSpace(w.Run("slipway", "sandbox", "env", "--format", "dotenv").Stdout), "\n")...)
}

func wantSaid(t *testing.T, result testenv.Result, code int, texts ...string) {
	t.Helper()
	if result.Code != code {
		t.Fatalf("want exit %d, got %s", code, result)
	}
	for _, text := range texts {
		if !result.Says(text) {
			t.Errorf("want %q, got %s", text, result)
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
