package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Config is a root module and the modules below it.
type Config struct {
	Root  *Module
	Calls []*Call // parents first
	// Requirements are by [Provider.Source].
	Requirements map[string]Requirement
	// StateFile is the local state that Terraform would use, if there is one.
	StateFile string

	source    Source
	dataDir   string // TF_DATA_DIR's value
	workspace string // the one that is selected, or ""

	work       *WorkDir // nil unless a wrapper puts the root together
	workInputs []Input
}

// Call is a module block at its place in the tree.
type Call struct {
	*ModuleCall
	Address  string  // without keys, such as module.aks.module.pool
	Module   *Module // nil if it could not be found
	Resolved string  // the version that Module is, if known

	parent  *Call
	missing string // why Module is nil, and what to do
	// unneeded means that it is not worth a download: see [Interest].
	unneeded bool
}

// Load reads the root module in dir and every module below it.
func (l *Loader) Load(dir string) (*Config, error) {
	root, err := l.Module(dir)
	if err != nil {
		return nil, err
	}
	config := &Config{Root: root, Requirements: map[string]Requirement{}, source: l.source, dataDir: l.dataDir}
	installed, err := readManifest(l.source, config.inDataDir("modules"))
	if err != nil {
		return nil, err
	}
	t := tree{loader: l, config: config, installed: installed}
	if err := t.addCalls(nil, []*Module{root}); err != nil {
		return nil, err
	}
	selected, _ := readText(l.source, config.inDataDir("environment"))
	config.SelectWorkspace(strings.TrimSpace(string(selected)))
	return config, config.readLockFile()
}

// tree is a Config while it is being loaded.
type tree struct {
	loader    *Loader
	config    *Config
	installed map[string]installedModule
}

// addCalls loads what the last module of path calls.
func (t tree) addCalls(parent *Call, path []*Module) error {
	caller := path[len(path)-1]
	t.config.addConstraints(caller)
	calls, errs := make([]*Call, len(caller.Calls)), make([]error, len(caller.Calls))
	unneeded := t.loader.interest.unneededCalls(caller)
	var resolving sync.WaitGroup // downloads take long
	for i, block := range caller.Calls {
		calls[i] = &Call{ModuleCall: block, Address: "module." + block.Name, parent: parent, unneeded: unneeded[block]}
		if parent != nil {
			calls[i].Address = within(parent.Address, calls[i].Address)
		}
		resolving.Go(func() { errs[i] = t.resolve(calls[i], caller) })
	}
	resolving.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, call := range calls {
		t.config.Calls = append(t.config.Calls, call)
		switch at := call.Block.DefRange(); {
		case call.Module == nil:
			continue
		case slices.Contains(path, call.Module):
			var cycle []string
			for _, module := range path[slices.Index(path, call.Module):] {
				cycle = append(cycle, module.Dir)
			}
			return errorAt(at, "modules call each other in a cycle: %s -> %s",
				strings.Join(cycle, " -> "), call.Module.Dir)
		case len(path) > maxModuleDepth:
			return errorAt(at, "modules nest deeper than the limit of %d levels", maxModuleDepth)
		case len(t.config.Calls) > maxCalls:
			return errorAt(at, "the root has more than the limit of %d module calls", maxCalls)
		}
		if err := t.addCalls(call, append(path, call.Module)); err != nil {
			return err
		}
	}
	return nil
}

// resolve finds a call's module, or notes why it is missing.
func (t tree) resolve(call *Call, caller *Module) (err error) {
	dir := localDir(caller, call.Source)
	if !isLocal(call.Source) {
		dir = t.locate(call)
	} else if library, inside := t.libraryOf(call.ModuleCall, dir); library != nil {
		dir = t.locateInLibrary(call, library, inside)
	}
	if dir == "" {
		return nil
	}
	call.Module, err = t.loader.Module(dir)
	isFetched := t.loader.fetcher != nil && isInside(t.loader.fetcher.Dir(), dir)
	entries, _ := t.loader.source.ReadDir(dir)
	isAbsent := errors.Is(err, fs.ErrNotExist)
	_, inAbsentSubmodule := errors.AsType[*SubmoduleError](err)
	switch {
	case err == nil:
	case inAbsentSubmodule:
		call.missing = err.Error()
	case isAbsent && len(entries) > 0 && (isLocal(call.Source) || t.isLibrary(call)):
		// Terraform takes a folder without source. But one with no files at all is a submodule: Git keeps no other.
		call.Module, err = newModule(dir, nil)
		return err
	case isFetched:
		call.missing = fmt.Sprintf("its download cannot be read (%v): run `terraform init`", err)
	case isAbsent && isLocal(call.Source):
		call.missing = fmt.Sprintf("there are no Terraform files in %s: correct the source or, "+
			"for a Git submodule, run `git submodule update --init --recursive`", dir)
	case isAbsent:
		call.missing = fmt.Sprintf("there are no Terraform files in %s: run `terraform init`, or pass %s",
			dir, call.moduleDirFlag())
	default:
		return err
	}
	return nil
}

func isLocal(source string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	return first == "." || first == ".."
}

// localDir returns the folder that a local source names. As for Terraform, the
// way up from a folder that is a symbolic link starts where the link leads.
func localDir(caller *Module, source string) string {
	source = filepath.FromSlash(strings.ReplaceAll(source, `\`, "/"))
	dir := filepath.Join(caller.Dir, source)
	if !filepath.IsLocal(source) {
		if target := filepath.Join(realPath(caller.Dir), source); realPath(target) != realPath(dir) {
			return target
		}
	}
	return dir
}

// SelectWorkspace takes name as the workspace, in place of the one that Terraform
// last selected here, and looks for its state in the local backend.
func (c *Config) SelectWorkspace(name string) {
	c.workspace, c.StateFile = name, ""
	if c.work != nil && name == "default" {
		c.StateFile = c.work.StateFile
	}
	if path := c.LocalState(name); path != "" {
		c.StateFile, c.workspace = path, cmp.Or(name, "default")
	}
}

// LocalState returns the file in which the root's own local backend holds a workspace's state, or "" if there is none.
func (c *Config) LocalState(workspace string) string {
	if c.work != nil || c.declaredBackend().IsRemote() {
		return ""
	}
	path := c.inRoot(c.localBackend().StateFile(workspace))
	entries, _ := c.source.ReadDir(filepath.Dir(path))
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == filepath.Base(path) }) {
		return ""
	}
	return path
}

func (c *Config) workspaceValue() cty.Value {
	if c.workspace == "" {
		return unsupplied("terraform.workspace", "terraform.workspace is not known: pass --workspace NAME")
	}
	return cty.StringVal(c.workspace)
}

// inRoot returns the path that Terraform, run in the root's folder, would open.
func (c *Config) inRoot(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Root.Dir, path)
}
