package check

import (
	"io/fs"
	"testing"

	"github.com/slipway-aks/slipway/internal/terraform"
)

// countedFolders has a folder of each size, and counts how often each is listed.
type countedFolders struct {
	terraform.Source
	sizes, listed map[string]int
}

func (c countedFolders) ReadDir(path string) ([]fs.DirEntry, error) {
	c.listed[path]++
	return make([]fs.DirEntry, c.sizes[path]), nil
}

func TestAFolderIsListedOnce(t *testing.T) {
	folders := countedFolders{sizes: map[string]int{"large": 100, "small": 1}, listed: map[string]int{}}
	source := &listings{Source: folders}
	for range 3 {
		for path, size := range folders.sizes {
			if entries, err := source.ReadDir(path); err != nil || len(entries) != size {
				t.Fatalf("%s has %d entries (%v), want %d", path, len(entries), err, size)
			}
		}
	}
	if folders.listed["large"] != 1 || folders.listed["small"] != 1 {
		t.Errorf("listed %v, want each once", folders.listed)
	}
}
