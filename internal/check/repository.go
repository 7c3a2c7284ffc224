package check

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/git"
)

// DirectPath returns where a path leads, if it enters a repository sideways through
// a symbolic link: the folders above it would then be the wrong ones. Any other path stays as it is.
func DirectPath(path string) string {
	absolute, _ := filepath.Abs(path)
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return path
	}
	if top := estate.RepositoryOf(target); top == "" || fspath.Same(top, estate.RepositoryOf(path)) {
		return path
	}
	return target
}

// folderOfBase returns a folder of the repository whose commit --base names, for an
// input in dir. If dir is in a submodule and the user is not, that is the repository which records it.
func folderOfBase(ctx context.Context, dir string) string {
	here := estate.RepositoryOf(".")
	for {
		top := estate.RepositoryOf(dir)
		isNested := here != "" && strings.HasPrefix(top, here+string(filepath.Separator))
		if !isNested || !(git.Repository{Top: top}).IsSubmodule(ctx) {
			return dir
		}
		above := estate.FoldersUpToRepository(dir)
		dir = filepath.Join(above[len(above)-1], "..")
	}
}
