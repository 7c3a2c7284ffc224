package terraform

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/tfbackend"
)

// `init` keeps a root's installed modules, its workspace and its backend's settings in a data folder.

// ManifestName is the file that lists the installed modules, in the folder that holds them.
const ManifestName = "modules.json"

// WithDataDir returns a loader that looks where `init` writes if dir is TF_DATA_DIR's value.
// A relative one starts at each root.
func (l *Loader) WithDataDir(dir string) *Loader {
	other := l.With(l.source)
	other.dataDir = dir
	return other
}

// inDataDir returns the path of something in the root's data folder.
func (c *Config) inDataDir(name string) string {
	return c.inRoot(filepath.Join(cmp.Or(c.dataDir, tfbackend.DataDir), name))
}

// IsInstalled reports whether a file is part of a module that `init` installed for this root.
func (c *Config) IsInstalled(file string) bool { return fspath.Contains(c.inDataDir("modules"), file) }

// HoldsInstalledModules reports whether `init` installs modules into dir, for whichever root.
func HoldsInstalledModules(source Source, dir string) bool {
	installed, _ := readManifest(source, dir) // any other file of that name is the user's
	return installed[""].Dir == "."
}

// IgnoreDataDir has the disk supply each folder that the commit lacks and that
// TF_DATA_DIR's value may name. Call it before anything is read.
func (c *Commit) IgnoreDataDir(dir string) {
	if filepath.IsAbs(dir) {
		dir = fspath.Rel(c.top, realPath(dir))
	}
	c.dataDir = filepath.ToSlash(filepath.Clean(dir))
	for strings.HasPrefix(c.dataDir, "../") {
		c.dataDir = c.dataDir[len("../"):]
	}
}

func (c *Commit) isDataDir(name string) bool {
	endsIn := func(dir string) bool { return name == dir || strings.HasSuffix(name, "/"+dir) }
	return endsIn(tfbackend.DataDir) || c.folders[name] == nil && endsIn(c.dataDir)
}
