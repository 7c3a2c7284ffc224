package fspath_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/slipway-aks/slipway/internal/fspath"
)

func TestOnlyAWholeFileIsLeft(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	for _, content := range []string{"the first", "second"} {
		if err := fspath.WriteWhole(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	refused := errors.New("refused")
	err := fspath.WithDraft(dir, []byte("third"), 0o600, func(string) error { return refused })
	if !errors.Is(err, refused) {
		t.Errorf("a draft that is not placed gives %v", err)
	}
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); len(files) != 1 || string(content) != "second" {
		t.Errorf("the folder has %v, and the file %q", files, content)
	}
}

func TestAFileGetsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, mode := range []os.FileMode{0o755, 0o600} {
		if err := fspath.WriteWhole(path, nil, mode); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != mode {
			t.Errorf("for the mode %v it gives %v, %v", mode, info, err)
		}
	}
}
