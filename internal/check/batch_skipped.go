package check

import (
	"context"
	"os"
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// removedRoots returns the root modules that only the base has, as unchecked.
func (b *Batch) removedRoots(ctx context.Context) (removed []*Result) {
	if b.model.Base == "" {
		return nil
	}
	for _, tree := range b.trees {
		// The jobs have reported a base that cannot be read.
		base, err := b.files.commit(ctx, tree, b.model.Base)
		if err != nil {
			continue
		}
		roots, _ := b.roots(base, tree)
		for _, root := range roots.Deployed {
			_, errThen := b.files.loader(base, nil).Module(root)
			entries, _ := os.ReadDir(root)
			if kind, _ := kindOfFolder(root, entries); kind != terraformSource &&
				(errThen == nil || isUnit(base, root)) {
				removed = append(removed, goneResult(root, "", finding.Textf("The root module %s is gone since %s. "+
					"What it deployed keeps running, with nothing to manage it.", root, b.model.Base)))
			}
		}
	}
	return removed
}

// skippedLibraries returns the libraries that may declare a cluster, as unchecked.
// They leave a gap only if no cluster was seen elsewhere.
func (b *Batch) skippedLibraries(results []*Result) (skipped []*Result) {
	seen := slices.ContainsFunc(results, func(r *Result) bool { return len(r.Resources) > 0 })
	for _, library := range b.libraries {
		if declares, mayHide := b.declaresAKS(library); declares || mayHide && !seen {
			result := unreadResult(library, "", finding.Textf("%s has no provider block, backend or var file, "+
				"and nothing here calls it, so it was taken as a library. To check it, name it as a PATH.", library))
			result.Unchecked[0].HidesResources = !seen
			skipped = append(skipped, result)
		}
	}
	return skipped
}

// declaresAKS reports whether a module or one that it calls declares a cluster
// or pool, and whether one may be in a part that cannot be read.
func (b *Batch) declaresAKS(dir string) (declares, mayHide bool) {
	config, err := b.files.loader(terraform.Disk(), b.model.Input.ModuleDirs).Load(dir)
	if err != nil {
		return false, true
	}
	declares = slices.ContainsFunc(config.Root.Resources, mayWriteAKS)
	for _, call := range config.Calls {
		declares = declares || call.Module != nil && slices.ContainsFunc(call.Module.Resources, mayWriteAKS)
		mayHide = mayHide || call.Module == nil
	}
	return declares, mayHide
}

// removedEnvironments returns, as unchecked, the environments that only the base has, of the roots with a cluster.
func (b *Batch) removedEnvironments(ctx context.Context, results []*Result) (removed []*Result) {
	if b.model.Base == "" || b.model.namesOneDeployment() {
		return nil
	}
	done := map[string]bool{}
	for i, job := range b.Jobs {
		root := job.Input.Path
		if done[root] || len(results[i].Resources) == 0 {
			continue
		}
		done[root] = true
		base, err := b.files.commit(ctx, folderOf(root), job.Base)
		if err != nil {
			continue
		}
		if _, err := b.files.loader(base, nil).Module(root); err != nil {
			continue // it is new, or no root module
		}
		now := b.environments(terraform.Disk(), job.Input)
		for _, env := range b.environments(base, job.Input) {
			if _, remains := counterpart(env, now); remains || !job.selects(env) {
				continue
			}
			gone := finding.Textf("The environment %s is gone since %s. What it deployed keeps running, "+
				"and was compared with nothing.", env.Name, job.Base)
			if env.Name == "" {
				gone = finding.Textf("At %s this root had no environments. What it deployed then was compared with "+
					"nothing: to take one environment as its successor, pass --env NAME and a checkout as --before.",
					job.Base)
			}
			removed = append(removed, goneResult(root, env.Name, gone))
		}
	}
	return removed
}

// noteUnreadVarFiles names, once for each root with a cluster, the var files that may be its environments
// and were not checked.
func (b *Batch) noteUnreadVarFiles(results []*Result) {
	done := map[string]bool{}
	for i, job := range b.Jobs {
		env := job.Input.Environment
		if env.Root == "" || done[env.Root] || len(results[i].Resources) == 0 || len(job.Environments) > 0 {
			continue
		}
		done[env.Root] = true
		repository := b.estate(terraform.Disk(), env.Root)
		unread, why := repository.Unmatched,
			"sets variables of this root, but was not taken for one of its environments"
		if env.Declared {
			unread, why = repository.Undeclared, "looks like an environment, and none that is declared reads it"
		}
		note := func(files []string, why string) {
			for _, file := range files {
				results[i].Unchecked = append(results[i].Unchecked, newUnread("", arm.Origin{File: file},
					finding.Textf("%s %s. Declare it in %s, or exclude it there.", file, why, estate.SettingsName)))
			}
		}
		note(unread(env.Root), why)
		note(b.VarFilesBehindLinks(job), "is behind a link to a folder, so it was not taken for an environment")
	}
}

// VarFilesBehindLinks returns those that may be further environments of a job's root, and that no job reads.
func (b *Batch) VarFilesBehindLinks(job Job) []string {
	root := job.Input.Environment.Root
	if root == "" || len(job.Environments) > 0 {
		return nil
	}
	return b.estate(terraform.Disk(), root).BehindLinks(root)
}

// goneResult stands for a root or an environment that only the base has.
func goneResult(path, environment string, reason finding.Text) *Result {
	result := unreadResult(path, environment, reason)
	result.Unchecked[0].Need = NeedsReview
	return result
}

func unreadResult(path, environment string, reason finding.Text) *Result {
	return &Result{Path: path, Environment: environment, Unchecked: []Unchecked{newUnread("", arm.Origin{}, reason)}}
}
