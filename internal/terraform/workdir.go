package terraform

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/fspath"
)

// WorkDir is a root module as a wrapper such as Terragrunt puts it together, and what it passes to Terraform.
type WorkDir struct {
	Module    string               // the module's folder, or "" if it is missing
	Over      string               // a folder whose files are copied over the module's
	Generated map[string]Generated // the files that are written over both, by their path inside
	// RemoteSource is where a Module that was downloaded is named.
	RemoteSource hcl.Range

	// Inputs are passed as TF_VAR_ variables, unless the environment has those already.
	Inputs map[string]cty.Value
	// OtherInputs is an unknown map that may set any variable that Inputs does not, or cty.NilVal.
	OtherInputs cty.Value
	// Environment holds the TF_VAR_ variables that win over the environment's, without the prefix.
	Environment map[string]cty.Value
	Arguments   []Input

	Backend   string // in place of the module's, if set
	StateFile string
	Unread    []Unchecked
	Secrets   []arm.Value
}

// Skip notes that something which may hold or change resources was not read.
func (w *WorkDir) Skip(at hcl.Range, reason finding.Text) {
	w.Unread = append(w.Unread, Unchecked{Origin: originOf(at), Reason: reason, NoModule: true})
}

// SkipRemoteModule is [WorkDir.Skip] for a module that could be downloaded.
func (w *WorkDir) SkipRemoteModule(at hcl.Range, reason finding.Text) {
	w.Unread = append(w.Unread, Unchecked{Origin: originOf(at), Reason: reason})
}

// Find returns where a file of the working directory is copied from, and whether it is there.
func (w *WorkDir) Find(source Source, name string) (path string, found bool) {
	if filepath.IsAbs(name) {
		return name, Exists(source, name)
	}
	if path := filepath.Join(w.Over, name); filepath.IsLocal(name) && Exists(source, path) {
		return path, true
	}
	path = filepath.Join(w.Module, name)
	return path, Exists(source, path)
}

// Exists reports whether source has a file or folder.
func Exists(source Source, path string) bool {
	if _, err := source.ReadFile(path); err == nil {
		return true
	}
	_, err := source.ReadDir(path)
	return err == nil
}

// LoadWorkDir is [Loader.Load] for a module that is put together. Each part keeps its own place.
func (l *Loader) LoadWorkDir(w WorkDir) (*Config, error) {
	if w.Module == "" {
		root, err := newModule(w.Over, nil)
		return &Config{Root: root, source: l.source, work: &w}, err
	}
	w.Module = filepath.Clean(w.Module)
	layers := l.With(workSource{l.source, &w})
	entries, err := layers.source.ReadDir(w.Module)
	if err != nil {
		return nil, err
	}
	var files []*File
	for _, name := range configFiles(entries) {
		file, err := l.workFile(&w, name)
		if err != nil {
			return nil, err
		}
		if file != nil {
			files = append(files, file)
		}
	}
	root, err := newModule(w.Module, files)
	if err != nil {
		return nil, err
	}
	root.Backend = cmp.Or(w.Backend, root.Backend)
	layers.modules.Store(w.Module, func() (*Module, error) { return root, nil })
	config, err := layers.Load(w.Module)
	if err != nil {
		return nil, err
	}
	for name, requirement := range config.Requirements {
		if requirement.Locked != "" {
			requirement.LockedAt.File, _ = w.Find(l.source, filepath.Base(requirement.LockedAt.File))
			config.Requirements[name] = requirement
		}
	}
	config.workInputs, err = w.inputs(config, l.source)
	config.work, config.StateFile = &w, w.StateFile
	return config, err
}

// workFile parses a source file of a working directory. It gives nil for one that is noted as unread.
func (l *Loader) workFile(w *WorkDir, name string) (*File, error) {
	if _, generated := w.Generated[name]; generated {
		return w.parseGenerated(name, configShape)
	}
	path, _ := w.Find(l.source, name)
	return l.readFile(path)
}

// noteWorkDir adds what a wrapper left unread to the result. Without its module,
// nothing that is deployed can be said to be deleted.
func (e *evaluation) noteWorkDir() {
	w := e.config.work
	if w == nil {
		return
	}
	e.result.Unchecked = append(e.result.Unchecked, w.Unread...)
	e.result.Secrets = append(e.result.Secrets, w.Secrets...)
	if w.Module == "" {
		e.result.skipped = append(e.result.skipped, wholeRoot)
	}
}

// workSource shows a working directory in place of its module's folder.
type workSource struct {
	Source
	*WorkDir
}

func (s workSource) inside(path string) (name string, ok bool) {
	name, err := filepath.Rel(fspath.Abs(s.Module), fspath.Abs(path))
	return name, err == nil && filepath.IsLocal(name)
}

func (s workSource) ReadFile(path string) ([]byte, error) {
	name, ok := s.inside(path)
	if !ok {
		return s.Source.ReadFile(path)
	}
	if file, generated := s.Generated[name]; generated {
		text, unknowns := file.text()
		if len(unknowns) > 0 {
			return nil, errors.New(name + " is generated from a value that is not known")
		}
		return text, nil
	}
	path, _ = s.Find(s.Source, name)
	return s.Source.ReadFile(path)
}

func (s workSource) ReadDir(path string) ([]fs.DirEntry, error) {
	listed, err := s.Source.ReadDir(path)
	name, ok := s.inside(path)
	if !ok {
		return listed, err
	}
	copied, _ := s.Source.ReadDir(filepath.Join(s.Over, name)) // few folders are in both
	entries := map[string]fs.DirEntry{}
	for _, entry := range slices.Concat(listed, copied) {
		entries[entry.Name()] = entry
	}
	for file := range s.Generated {
		if filepath.Dir(file) == name {
			entries[filepath.Base(file)] = dirEntry{name: filepath.Base(file)}
		}
	}
	if len(entries) == 0 {
		return nil, err
	}
	return sortedEntries(entries), nil
}
