package terraform

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Loader reads modules. It parses a shared module once, and is safe for concurrent use.
type Loader struct {
	source   Source
	dirs     []ModuleDir
	fetcher  Fetcher // nil if nothing is to be downloaded
	interest Interest
	dataDir  string    // TF_DATA_DIR's value
	files    *sync.Map // a func() (*File, error) for each fileKey
	modules  sync.Map  // a func() (*Module, error) for each folder
}

// NewLoader returns a loader for source.
func NewLoader(source Source, dirs ...ModuleDir) *Loader {
	return &Loader{source: source, dirs: dirs, files: &sync.Map{}}
}

// With returns a loader for another source, which shares the files that are the same.
func (l *Loader) With(source Source) *Loader {
	return &Loader{
		source: source, dirs: l.dirs, fetcher: l.fetcher, interest: l.interest, dataDir: l.dataDir, files: l.files,
	}
}

// Fetching returns a loader that downloads the remote modules of interest which are not on disk.
func (l *Loader) Fetching(fetcher Fetcher, interest Interest) *Loader {
	other := l.With(l.source)
	other.fetcher, other.interest = fetcher, interest
	return other
}

// Module reads the one module in dir. If there is none, the error is fs.ErrNotExist.
func (l *Loader) Module(dir string) (*Module, error) {
	dir = filepath.Clean(dir)
	read, _ := l.modules.LoadOrStore(dir, sync.OnceValues(func() (*Module, error) { return l.readModule(dir) }))
	return read.(func() (*Module, error))()
}

type noModuleError struct{ dir string }

func (e noModuleError) Error() string { return fmt.Sprintf("%s holds no Terraform files", e.dir) }
func (noModuleError) Unwrap() error   { return fs.ErrNotExist }

func (l *Loader) readModule(dir string) (*Module, error) {
	entries, err := l.source.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := configFiles(entries)
	if len(names) == 0 {
		return nil, noModuleError{dir}
	}
	files := make([]*File, len(names))
	for i, name := range names {
		if files[i], err = l.readFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return newModule(dir, files)
}

// configFiles picks a folder's source files. As in OpenTofu, a .tofu file hides its .tf namesake.
func configFiles(entries []fs.DirEntry) (names []string) {
	hidden := map[string]bool{}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && IsConfigFile(name) {
			names = append(names, name)
			if stem, ok := strings.CutSuffix(name, ".tofu"); ok {
				hidden[stem+".tf"] = true
			} else if stem, ok := strings.CutSuffix(name, ".tofu.json"); ok {
				hidden[stem+".tf.json"] = true
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return hidden[name] })
}

func (l *Loader) readFile(path string) (*File, error) {
	text, err := readText(l.source, path)
	if err != nil {
		return nil, err
	}
	parse := sync.OnceValues(func() (*File, error) { return parseFile(path, text, configShape) })
	parsed, _ := l.files.LoadOrStore(fileKey{path, sha256.Sum256(text)}, parse)
	return parsed.(func() (*File, error))()
}

// fileKey is one text of a file. The two sides of a change may each have their own.
type fileKey struct {
	path   string
	digest [sha256.Size]byte
}
