package estate_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// crowded is a source whose folder named data holds a million files.
type crowded struct{ terraform.Source }

func (c crowded) ReadDir(path string) ([]fs.DirEntry, error) {
	if filepath.Base(path) != "data" {
		return c.Source.ReadDir(path)
	}
	one, err := fstest.MapFS{"a.txt": {}}.ReadDir(".")
	return slices.Repeat(one, 1_000_000), err
}

func TestTheSearchHasALimit(t *testing.T) {
	t.Chdir(t.TempDir())
	for settings, isRefused := range map[string]bool{"\n": true, `exclude = ["data"]`: false} {
		source := crowded{terraform.Overlay(terraform.Disk(), map[string][]byte{
			estate.SettingsName:             []byte(settings),
			filepath.Join("app", "main.tf"): []byte(root("a")), filepath.Join("data", "a.txt"): {},
		})}
		e := estate.Open(source, terraform.NewLoader(source), ".")
		_, ofRoots := e.Roots(".")
		_, ofEnvironments := e.Environments("app")
		for _, err := range []error{ofRoots, ofEnvironments} {
			if (err != nil) != isRefused || err != nil && !strings.Contains(err.Error(), "limit of 1000000 files") {
				t.Errorf("with %q: got %v, want a refusal: %t", settings, err, isRefused)
			}
		}
	}
}
