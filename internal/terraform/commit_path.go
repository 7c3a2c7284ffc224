package terraform

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/slipway-aks/slipway/internal/fspath"
)

// resolve follows symbolic links, as the commit has them, and returns a file's
// name in the commit. If another source has the file, it returns that one and the path there.
func (c *Commit) resolve(file string) (other Source, name string, err error) {
	const mostLinks = 40
	for range mostLinks {
		name, isInside := c.nameOf(file)
		if !isInside {
			return Disk(), file, nil
		}
		link := ""
		for above := name; above != "."; above = path.Dir(above) {
			switch {
			case c.ignored[above] || c.isDataDir(above):
				return Disk(), file, nil
			case c.submodules[above] != nil:
				submodule, err := c.submodules[above]()
				return submodule, file, err
			case c.links[above]:
				link = above
			}
		}
		if link == "" {
			return nil, name, nil
		}
		target, err := c.blob(link)
		if err != nil {
			return nil, "", err
		}
		file = filepath.Join(string(target), name[len(link):])
		if !filepath.IsAbs(file) {
			file = filepath.Join(c.top, path.Dir(link), file)
		}
	}
	return nil, "", fmt.Errorf("%s: too many levels of symbolic links", file)
}

// nameOf returns the path of a file from the top of the work tree, if it is in
// there. Only links on the way to the work tree are followed.
func (c *Commit) nameOf(file string) (name string, inside bool) {
	file = fspath.Abs(file)
	for end := len(filepath.VolumeName(file)) + 1; end <= len(file) && !isInside(c.top, file); end++ {
		if end == len(file) || file[end] == filepath.Separator {
			if target := realPath(file[:end]); isInside(c.top, target) {
				file = filepath.Join(target, file[end:])
			}
		}
	}
	name, _ = filepath.Rel(c.top, file)
	return filepath.ToSlash(name), isInside(c.top, file)
}

// realPath returns an absolute path with no symbolic link in the part of it that exists.
func realPath(file string) string {
	file = fspath.Abs(file)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if parent := filepath.Dir(file); parent != file {
		return filepath.Join(realPath(parent), strings.TrimPrefix(file, parent))
	}
	return file
}
