package check

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/slipway-aks/slipway/internal/terraform"
)

// listings is a source that lists each folder once. Discovery and each environment of a
// root list the root's folder, which may hold a var file for each of them.
type listings struct {
	terraform.Source
	kept sync.Map // a []fs.DirEntry for each path
}

func (l *listings) ReadDir(path string) ([]fs.DirEntry, error) {
	if kept, ok := l.kept.Load(path); ok {
		return slices.Clone(kept.([]fs.DirEntry)), nil
	}
	entries, err := l.Source.ReadDir(path)
	if err == nil {
		l.kept.Store(path, slices.Clone(entries))
	}
	return entries, err
}
