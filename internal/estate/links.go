package estate

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/fspath"
)

// mostLinkedFolders bounds the search behind one link, which may lead anywhere.
const mostLinkedFolders = 200

// link is a symbolic link in a folder that has been listed.
type link struct {
	path   string
	folder *folder
}

// BehindLinks returns the var files that fit a root, but that none of its environments
// reads because they are behind a symbolic link to a folder.
func (e *Estate) BehindLinks(dir string) (paths []string) {
	if len(e.linkedVarFiles()) == 0 {
		return nil
	}
	module, err := e.loader.Module(dir)
	if err != nil || e.folderAt(dir).has("terragrunt.hcl") {
		return nil
	}
	r := e.describe(e.folderAt(dir), module)
	envs, _ := e.Environments(dir) // checking them has reported it
	for _, file := range e.linkedVarFiles() {
		isRead := func(env Environment) bool {
			return slices.ContainsFunc(env.VarFiles, func(other string) bool { return fspath.Same(file.path, other) })
		}
		if e.mayBeFor(r, file) && r.fits(file.names) && !slices.ContainsFunc(envs, isRead) {
			paths = append(paths, file.path)
		}
	}
	return paths
}

// linkedVarFiles returns the var files behind the links. Like a hidden folder, those hold no roots.
func (e *Estate) linkedVarFiles() []*varFile {
	for _, l := range e.links {
		queue := []*folder{{path: l.path, segments: segmentsOf(l.path), parent: l.folder}}
		for listed := 0; len(queue) > 0 && listed < mostLinkedFolders; listed++ {
			f := queue[0]
			queue = queue[1:]
			entries, _ := e.source.ReadDir(f.path) // most links lead to a file
			if holdsModule(entries) {
				continue
			}
			for _, entry := range entries {
				name, path := entry.Name(), join(f.path, entry.Name())
				switch file, isVarFile := newVarFile(f, name); {
				case f.excludes(path):
				case entry.IsDir() && !strings.HasPrefix(name, "."):
					queue = append(queue, &folder{path: path, segments: segmentsOf(path), parent: f})
				case isVarFile:
					e.linked = append(e.linked, file)
				}
			}
		}
	}
	e.links = nil
	return e.linked
}
