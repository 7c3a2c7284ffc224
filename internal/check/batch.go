package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/wildcard"
)

// Batch is the checks of one command, which share the files that they parse.
type Batch struct {
	Jobs []Job

	model     Job
	files     *files
	estates   map[estateKey]*estate.Estate
	templates map[string][]estate.Environment // by the path that they are checked under
	trees     []string                        // the DIR of each DIR/...
	libraries []string                        // the modules below those that are no deployments
	undecided []*Result                       // for the parameter files whose template cannot be told
}

type estateKey struct {
	tree terraform.Source
	top  string
}

// NewBatch returns a job like model for each environment of each path. DIR/...
// stands for every root module and template at or below DIR. Of model.Before only the
// path is read: it gets the same variables as the input and, for DIR/..., corresponds to DIR.
func NewBatch(model Job, paths []string) (*Batch, error) {
	go aks.Rules() // they are built on first use, which need not wait until the files are read
	b := &Batch{model: model, files: newFiles(model), estates: map[estateKey]*estate.Estate{}}
	b.templates = map[string][]estate.Environment{}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	listed := map[string]bool{}
	var names []string
	for _, path := range paths {
		top, roots, err := b.rootsAt(path)
		if err != nil {
			return nil, err
		}
		for _, root := range roots {
			if listed[root] {
				continue
			}
			listed[root] = true
			envs, err := b.environmentsToCheck(root)
			if err != nil {
				return nil, err
			}
			for _, env := range envs {
				names = append(names, env.Name)
				if model.selects(env) {
					b.Jobs = append(b.Jobs, b.withBefore(model.In(env).at(top, root)))
				}
			}
		}
	}
	if err := unmatched(model.Environments, names); err != nil {
		return nil, err
	}
	if len(b.Jobs) > 1 && (model.State != "" || model.Before.Path != "" && len(paths) > 1) {
		return nil, errors.New("--state and --before go with one PATH, and --state with one environment; " +
			"for several, use --base")
	}
	return b, nil
}

// unmatched returns an error for the first pattern that none of the environments' names matches.
func unmatched(patterns, names []string) error {
	for _, pattern := range patterns {
		if slices.ContainsFunc(names, func(name string) bool { return wildcard.Match(pattern, name) }) {
			continue
		}
		names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
			return name == ""
		})
		if len(names) == 0 {
			return fmt.Errorf("--env %q: no environment was found; declare it in %s", pattern, estate.SettingsName)
		}
		return fmt.Errorf("--env %q: there is no such environment, only %q", pattern, names)
	}
	return nil
}

// estate returns the repository around a path, as a tree has it.
func (b *Batch) estate(tree terraform.Source, path string) *estate.Estate {
	above := estate.FoldersUpToRepository(folderOf(path))
	key := estateKey{tree, above[len(above)-1]}
	if b.estates[key] == nil {
		b.estates[key] = estate.Open(b.files.listed(tree), b.files.loader(tree, b.model.Input.ModuleDirs), key.top)
	}
	return b.estates[key]
}

// rootsAt returns what a PATH of the command line stands for, and the folder or file that it names.
func (b *Batch) rootsAt(path string) (top string, roots []string, err error) {
	top, recursive := strings.CutSuffix(filepath.ToSlash(path), "...")
	top = DirectPath(filepath.Clean(top))
	if !recursive {
		roots, err = b.pathsAt(top)
		return top, roots, err
	}
	if _, err := os.ReadDir(top); err != nil {
		return top, nil, err
	}
	repository := b.estate(terraform.Disk(), top)
	found, err := b.roots(terraform.Disk(), top)
	if err != nil {
		return top, nil, err
	}
	if b.model.namesOneDeployment() && b.model.Before.Path == "" { // the command line supplies what they lack
		found.Deployed, found.Libraries = append(found.Deployed, found.Libraries...), nil
	}
	b.trees, b.libraries = append(b.trees, top), append(b.libraries, found.Libraries...)
	templates, err := b.findTemplates(repository, top)
	if err != nil {
		return top, nil, err
	}
	roots = slices.Concat(found.Deployed, templates)
	if len(roots)+len(found.Libraries) == 0 {
		err = fmt.Errorf("no Terraform root module and no template for AKS is at or below %s", top)
	}
	return top, slices.Compact(slices.Sorted(slices.Values(roots))), err
}

func (b *Batch) environmentsToCheck(root string) ([]estate.Environment, error) {
	if _, err := os.Stat(root); err != nil || b.model.namesOneDeployment() {
		return []estate.Environment{{}}, nil //nolint:nilerr // the job says what is wrong with its path
	}
	if envs := b.templates[root]; envs != nil {
		return envs, nil
	}
	if isRootFile(filepath.Base(root)) {
		root = folderOf(root)
	}
	if folderOf(root) != root && len(b.trees) == 0 { // a plan, a state, or a parameter file that was named
		return []estate.Environment{{}}, nil
	}
	return b.estate(terraform.Disk(), root).Environments(root)
}

// DraftSettings returns blocks for the .slipway.hcl of dir, which declare the
// environments that are discovered at or below it and may hold a cluster.
func DraftSettings(dir string) ([]byte, error) {
	b, err := NewBatch(Job{}, []string{filepath.Join(dir, "...")})
	if err != nil {
		return nil, err
	}
	defer b.files.close()
	var envs []estate.Environment
	for _, job := range b.Jobs {
		env := job.Input.Environment
		if declares, mayHide := b.declaresAKS(env.Root); declares || mayHide {
			envs = append(envs, env)
		}
	}
	return b.estate(terraform.Disk(), dir).Draft(dir, envs), nil
}
