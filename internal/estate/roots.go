package estate

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/terraform"
)

// Roots is what is at or below a folder.
type Roots struct {
	// Deployed holds the root modules, and whatever else .slipway.hcl gives an environment.
	Deployed []string
	// Libraries are modules that nothing here calls, and that show no sign of being deployed by themselves.
	Libraries []string
}

// Roots returns the root modules at or below dir. One that cannot be read is among them.
func (e *Estate) Roots(dir string) (found Roots, err error) {
	top := e.folderAt(dir)
	if e.tooLarge != nil {
		return found, e.tooLarge
	}
	folders := e.below(top)
	for above := top.parent; above != nil; above = above.parent {
		folders = append(folders, above)
	}
	for _, f := range folders {
		if f.err != nil {
			return found, f.err
		}
		for _, root := range f.declaredRoots() {
			if sharedPrefix(top.segments, segmentsOf(root)) == len(top.segments) {
				found.Deployed = append(found.Deployed, respell(root, dir))
			}
		}
	}
	uncalled := setOf(e.uncalled(top))
	for _, f := range e.below(top) {
		if !f.isModule {
			continue
		}
		path := respell(f.path, dir)
		switch module, err := e.loader.Module(f.path); {
		case err == nil && module.OnlyOverrides():
		case !uncalled[f.path]: // but a root may well be called by its own tests
			if err == nil && module.IsConfigured() && len(e.discover(f.path)) > 0 {
				found.Deployed = append(found.Deployed, path)
			}
		case err == nil && e.isLibrary(f, module) && !slices.Contains(found.Deployed, path):
			found.Libraries = append(found.Libraries, path)
		default:
			found.Deployed = append(found.Deployed, path)
		}
	}
	slices.Sort(found.Deployed)
	found.Deployed = slices.Compact(found.Deployed)
	return found, nil
}

func (f *folder) declaredRoots() (roots []string) {
	if f.settings != nil {
		for _, env := range f.settings.Environments {
			roots = append(roots, env.Root)
		}
	}
	return roots
}

// uncalled returns the modules at or below a folder that no other there calls.
func (e *Estate) uncalled(top *folder) []string {
	if _, done := e.roots[top]; !done {
		var dirs []string
		for _, f := range e.below(top) {
			if f.isModule {
				dirs = append(dirs, f.path)
			}
		}
		e.roots[top] = e.loader.Uncalled(dirs)
	}
	return e.roots[top]
}

// isLibrary reports whether a module takes inputs, and has no provider block, backend, state or var file.
func (e *Estate) isLibrary(f *folder, module *terraform.Module) bool {
	if len(module.Variables) == 0 || module.IsConfigured() || f.hasLocalState() ||
		slices.ContainsFunc(f.files, terraform.IsAutomaticVarFile) || len(e.discover(f.path)) > 0 {
		return false
	}
	// Older roots leave the provider block to a module that they call.
	config, err := e.loader.Load(f.path)
	return err != nil || !slices.ContainsFunc(config.Calls, func(call *terraform.Call) bool {
		return call.Module != nil && call.Module.IsConfigured()
	})
}

func (f *folder) hasLocalState() bool { return f.has("terraform.tfstate") }
