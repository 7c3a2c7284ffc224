// Package estate finds what a repository deploys: its root modules, and the
// environments of each. They are declared in .slipway.hcl, or else discovered
// from the variables that files set.
package estate

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/git"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// Estate is the files of one repository. Its paths are spelled as they are
// reached from the working directory. It is not safe for concurrent use.
type Estate struct {
	source terraform.Source
	loader *terraform.Loader
	top    string

	workingDir string
	entries    int   // that have been listed
	tooLarge   error // set once those are too many

	folders  map[string]*folder
	listed   []*folder // parents first
	varFiles []*varFile
	plain    []*varFile // JSON and HCL files that may be var files under another name
	links    []link     // that have not been followed yet
	linked   []*varFile // behind those that have
	roots    map[*folder][]string
	unused   map[*varFile]set // nil until [Estate.unusedValues] is asked
}

// folder is a folder that has been listed.
type folder struct {
	path     string
	segments []string // of its absolute path
	parent   *folder
	files    []string // their names, in order
	isModule bool
	settings *Settings
	err      error // of listing it, or of reading its settings

	owner *folder // nil until [Estate.ownerOf] is asked
	owned []*root // nil until [Estate.rootsOwnedBy] is asked
	root  *root   // nil until it is described
}

// Open returns the estate whose top is the last of [FoldersUpToRepository].
func Open(source terraform.Source, loader *terraform.Loader, top string) *Estate {
	e := &Estate{
		source: source, loader: loader, top: top, folders: map[string]*folder{}, roots: map[*folder][]string{},
		workingDir: fspath.Abs("."),
	}
	e.list(top, nil)
	return e
}

// list adds a folder and those below it, but for those that tools keep to themselves or that are excluded.
func (e *Estate) list(dir string, parent *folder) *folder {
	abs := e.absolute(dir)
	f := &folder{path: dir, segments: segmentsOf(abs), parent: parent}
	e.folders[abs], e.listed = f, append(e.listed, f)
	entries, err := e.readDir(dir)
	f.err = err
	for _, entry := range entries {
		if entry.Name() == terraform.ManifestName && terraform.HoldsInstalledModules(e.source, dir) {
			return f // TF_DATA_DIR may name a folder that is not hidden
		}
		if entry.Name() == SettingsName {
			f.settings, f.err = ReadSettings(e.source, filepath.Join(dir, SettingsName))
		}
	}
	for _, entry := range entries {
		name := entry.Name()
		switch path := join(dir, name); {
		case f.excludes(path):
		case !entry.IsDir():
			f.files, f.isModule = append(f.files, name), f.isModule || terraform.IsConfigFile(name)
			e.addVarFile(f, name)
			if entry.Type()&fs.ModeSymlink != 0 && (!strings.HasPrefix(name, ".") || wordsOf(name).meets(settingsWords)) {
				e.links = append(e.links, link{path, f})
			}
		case !strings.HasPrefix(name, ".") && name != "node_modules":
			e.list(path, f)
		case wordsOf(name).meets(settingsWords):
			e.listHidden(path, f)
		}
	}
	return f
}

// maxEntries bounds the search of one repository.
const maxEntries = 1_000_000

// readDir lists a folder, or nothing once the search has passed its limit.
func (e *Estate) readDir(dir string) ([]fs.DirEntry, error) {
	if e.tooLarge != nil {
		return nil, nil //nolint:nilerr // what rests on the whole search reports it
	}
	entries, err := e.source.ReadDir(dir)
	if e.entries += len(entries); e.entries > maxEntries {
		e.tooLarge = fmt.Errorf("%s: the search for roots and var files has passed the limit of %d files and folders; "+
			"exclude folders in %s", dir, maxEntries, SettingsName)
		return nil, nil
	}
	return entries, err
}

// absolute is [absolute] without its system calls, for what is done once for each folder.
func (e *Estate) absolute(path string) string { return join(e.workingDir, path) }

// listHidden adds the var files of a hidden folder and those below it. What else it holds is no root.
func (e *Estate) listHidden(dir string, parent *folder) {
	f := &folder{path: dir, segments: segmentsOf(dir), parent: parent}
	entries, _ := e.readDir(dir) // a tool may keep it private
	if holdsModule(entries) {
		return // they are that module's
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case f.excludes(join(dir, name)):
		case entry.IsDir() && !strings.HasPrefix(name, "."):
			e.listHidden(join(dir, name), f)
		case strings.Contains(name, ".tfvars"):
			e.addVarFile(f, name)
		}
	}
}

func holdsModule(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return terraform.IsConfigFile(entry.Name()) })
}

// folderAt returns a folder, even one that is hidden or excluded: the user has named it.
func (e *Estate) folderAt(dir string) *folder {
	if f := e.folders[e.absolute(dir)]; f != nil {
		return f
	}
	above := e.folders[fspath.Abs(e.top)]
	for _, path := range slices.Backward(FoldersUpToRepository(dir)) {
		if f := e.folders[fspath.Abs(path)]; f != nil {
			above = f
		}
	}
	return e.list(filepath.Clean(dir), above)
}

func (f *folder) excludes(path string) bool {
	for ; f != nil; f = f.parent {
		if f.settings != nil && f.settings.excludes(path) {
			return true
		}
	}
	return false
}

func (f *folder) has(name string) bool {
	_, found := slices.BinarySearch(f.files, name)
	return found
}

func (f *folder) contains(other *folder) bool {
	return sharedPrefix(f.segments, other.segments) == len(f.segments)
}

// below returns a folder and those in it.
func (e *Estate) below(top *folder) []*folder {
	return slices.DeleteFunc(slices.Clone(e.listed), func(f *folder) bool { return !top.contains(f) })
}

// Files returns the files at or below dir that are neither hidden nor excluded.
func (e *Estate) Files(dir string) (paths []string) {
	for _, f := range e.below(e.folderAt(dir)) {
		for _, name := range f.files {
			if !strings.HasPrefix(name, ".") {
				paths = append(paths, respell(filepath.Join(f.path, name), dir))
			}
		}
	}
	return paths
}

// FoldersUpToRepository returns dir and the folders above it. Outside a
// repository it stops at the working directory, or at once if dir is not in it.
func FoldersUpToRepository(dir string) []string {
	folders := []string{dir}
	top := RepositoryOf(dir)
	if top == "" {
		for filepath.IsLocal(dir) && dir != "." {
			dir = filepath.Dir(dir)
			folders = append(folders, dir)
		}
		return folders
	}
	for above := fspath.Abs(dir); above != top; above = filepath.Dir(above) {
		dir = filepath.Join(dir, "..")
		folders = append(folders, dir)
	}
	return folders
}

// RepositoryOf returns the absolute path of the Git work tree around dir, or "".
func RepositoryOf(dir string) string {
	dir, err := filepath.Abs(dir)
	for previous := ""; err == nil && dir != previous; previous, dir = dir, filepath.Dir(dir) {
		if git.IsTop(dir) {
			return dir
		}
	}
	return ""
}
