package check

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/template"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// counterpart returns the one of envs that is the same as env: by its name, or else by its own file of inputs.
func counterpart(env estate.Environment, envs []estate.Environment) (estate.Environment, bool) {
	at := slices.IndexFunc(envs, func(other estate.Environment) bool { return other.Name == env.Name })
	if at < 0 {
		at = slices.IndexFunc(envs, func(other estate.Environment) bool {
			isNewlyNamed := other.Name == "" && env.Name == estate.DefaultName ||
				env.Name == "" && other.Name == estate.DefaultName
			return other.OwnFile() == env.OwnFile() && (env.OwnFile() != "" || isNewlyNamed)
		})
	}
	if at < 0 {
		return env, false
	}
	return envs[at], true
}

// withBefore returns a job whose before has the environment as it is in the before's own files.
func (b *Batch) withBefore(job Job) Job {
	env, before := job.Input.Environment, job.Before.Path
	info, err := os.Stat(before)
	if err != nil || !info.IsDir() && !isBicep(before) && (env.Parameters == "" || !job.Before.isTemplateFile(info)) {
		return job // a state, plan or saved cluster takes no inputs
	}
	if env.Name == "" { // it finds its own parameter file
		job.Before.Environment = estate.Environment{}
		return job
	}
	moved := env
	moved.VarFiles, moved.Parameters = job.allRelocated(env.VarFiles), job.relocated(env.Parameters)
	envs := b.environments(terraform.Disk(), job.Before)
	then, existed := counterpart(moved, envs)
	switch {
	case existed || then.OwnFile() == "" || fspath.Exists(then.OwnFile()):
		job.Before.Environment = then
	case len(envs) == 1 && envs[0].Name == "" && !job.isBeforeOfOthers(): // it takes over from a root that had none
		job.Before.Environment = envs[0]
	default:
		job.Before = Input{}
	}
	return job
}

// isBeforeOfOthers reports whether a template's before has a parameter file that another environment still has.
func (job Job) isBeforeOfOthers() bool {
	if job.Input.Environment.Parameters == "" {
		return false
	}
	entries, _ := template.Entries(job.Before.Path, nil, mentionsAKS) // running it says what is wrong
	return slices.ContainsFunc(estate.WithoutSamples(entries, job.Before.Path), func(entry template.Entry) bool {
		now, isPart := inBefore(entry.Parameters, job.Before.Path, job.Input.Path)
		return isPart && fspath.Exists(now)
	})
}

// isTemplateFile reports whether an input is a file with a template. It leaves alone a pipe, which gives its text once.
func (in Input) isTemplateFile(info fs.FileInfo) bool {
	src := source{Input: in, tree: terraform.Disk()}
	return info.Mode().IsRegular() && src.identify() == nil && src.kind == armTemplate
}

// relocated returns where the job's before has one of the input's files. The before is part
// of a copy of the repository, so the way from a root to its files is the same there.
func (job Job) relocated(file string) string {
	way, err := filepath.Rel(folderOf(job.Input.Path), file)
	if err != nil || file == "" {
		return file
	}
	return filepath.Join(folderOf(job.Before.Path), way)
}

func (job Job) allRelocated(files []string) (moved []string) {
	for _, file := range files {
		moved = append(moved, job.relocated(file))
	}
	return moved
}

// withBase returns a job that knows what its environment was at its base.
func (b *Batch) withBase(ctx context.Context, job Job) Job {
	in := job.Input
	if job.Base == "" {
		return job
	}
	if in.Environment.Name == "" && len(in.VarFiles) == 0 {
		job.environmentAtBase = &estate.Environment{} // it finds its own parameter file
		return job
	}
	base, err := b.files.commit(ctx, folderOf(in.Path), job.Base)
	if err != nil {
		return job // running it says why
	}
	isMissing := func(file string) bool {
		_, err := base.ReadFile(file)
		return errors.Is(err, fs.ErrNotExist)
	}
	if in.Environment.Name == "" {
		// Var files that were named make a new environment if the base has none of them but shared ones.
		isOld := func(file string) bool { return !isMissing(file) && !b.isShared(in, file) }
		job.isNew = slices.ContainsFunc(in.VarFiles, isMissing) && !slices.ContainsFunc(in.VarFiles, isOld)
		return job
	}
	then, existed := counterpart(in.Environment, b.environments(base, in))
	job.environmentAtBase, job.isNew = &then, !existed && then.OwnFile() != "" && isMissing(then.OwnFile())
	return job
}

// isShared reports whether a var file is part of several environments of an input.
func (b *Batch) isShared(in Input, file string) bool {
	users := slices.DeleteFunc(slices.Clone(b.environments(terraform.Disk(), in)), func(env estate.Environment) bool {
		return !slices.ContainsFunc(env.VarFiles, func(other string) bool { return fspath.Same(file, other) })
	})
	return len(users) > 1
}

// environments returns those of an input in a tree, or none if its settings cannot be read there.
func (b *Batch) environments(tree terraform.Source, in Input) []estate.Environment {
	envs, _ := b.estate(tree, in.Path).Environments(in.Path)
	return envs
}

// at returns the job for root, which was found at or below top.
func (job Job) at(top, root string) Job {
	job.Input.Path = root
	if job.Before.Path == "" {
		return job
	}
	path := job.Before.Path
	if below, _ := filepath.Rel(top, root); folderOf(path) == filepath.Clean(path) {
		path = filepath.Join(path, below)
		if !fspath.Exists(path) {
			job.Before = Input{}
			return job
		}
	}
	// A file of variables that is part of the input has a counterpart in the before.
	relocate := func(file string) string {
		if other, isPart := inBefore(file, root, path); isPart && fspath.Exists(other) {
			return other
		}
		return file
	}
	before := job.Input
	before.Path, before.Azurerm, before.Parameters, before.VarFiles = path, "", relocate(before.Parameters), nil
	for _, file := range job.Input.VarFiles {
		before.VarFiles = append(before.VarFiles, relocate(file))
	}
	job.Before = before
	return job
}

// inBefore returns the place in the before of a file in the root's folder.
func inBefore(file, root, before string) (string, bool) {
	inside, err := filepath.Rel(folderOf(root), file)
	return filepath.Join(folderOf(before), inside), file != "" && err == nil && filepath.IsLocal(inside)
}
