package check

import (
	"io/fs"
	"slices"
	"sync"

	"github.com/slipway-aks/slipway/internal/terraform"
)

// largeFolder is the number of entries from which a listing is worth keeping.
const largeFolder = 100

// listings is a source that lists each large folder once. Each environment of a
// root lists the root's folder, which may hold a var file for each of them.
type listings struct {
	terraform.Source
	large sync.Map // a []fs.DirEntry for each path
}

func (l *listings) ReadDir(path string) ([]fs.DirEntry, error) {
	if kept, ok := l.large.Load(path); ok {
		return slices.Clone(kept.([]fs.DirEntry)), nil
	}
	entries, err := l.Source.ReadDir(path)
	if err == nil && len(entries) >= largeFolder {
		l.large.Store(path, slices.Clone(entries))
	}
	return entries, err
}
