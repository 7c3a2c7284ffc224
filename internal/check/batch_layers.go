package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// layeredJobs returns a job once for each other list of var files that its environment may have.
func (b *Batch) layeredJobs(ctx context.Context, job Job) (jobs []Job) {
	env := job.Input.Environment
	if env.Root == "" {
		return nil
	}
	for _, files := range b.estate(terraform.Disk(), env.Root).Layerings(env) {
		layered := job
		layered.Input.Environment.VarFiles = files
		// The other side of the change gets the same layers, as far as it has them.
		if job.Before.Path != "" {
			layered.Before.Environment.VarFiles = existingIn(terraform.Disk(), job.allRelocated(files))
		}
		if job.Base != "" {
			base, err := b.files.commit(ctx, folderOf(job.Input.Path), job.Base)
			if err != nil {
				return nil // the job has said why
			}
			then := *cmp.Or(job.environmentAtBase, &env)
			then.VarFiles = existingIn(base, files)
			layered.environmentAtBase = &then
		}
		jobs = append(jobs, layered)
	}
	return jobs
}

func existingIn(tree terraform.Source, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !terraform.Exists(tree, file) })
}

// doubtErrors marks as guesses the errors of a result that the best of its layered jobs does not have.
// The result is then incomplete, since it is not known which files are deployed together.
func (b *Batch) doubtErrors(ctx context.Context, result *Result, layered []Job) {
	best, files := result, []string(nil)
	for _, job := range layered {
		other, err := run(ctx, job, b.files)
		if err == nil && other.mends(result) && other.Count(finding.Error) < best.Count(finding.Error) {
			best, files = other, job.Input.Environment.VarFiles
		}
		if best.Count(finding.Error) == 0 {
			break
		}
	}
	doubted := false
	for i := range result.Findings {
		if f := &result.Findings[i]; f.IsError() && !best.hasError(*f) {
			f.Finding, doubted = asGuess(f.Finding), true
		}
	}
	if !doubted {
		return
	}
	result.Unchecked = append(result.Unchecked, newUnread("", arm.Origin{}, finding.Textf(
		"The var files of this environment were guessed. What would be an error is a warning, because it "+
			"goes away if %s are passed together. To settle that, declare the environment in %s.",
		strings.Join(files, " and "), estate.SettingsName)))
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(b.Level(), a.Level()) })
}

// mends reports whether the errors of another result that r lacks count as gone:
// r neither fails in a new way, nor switches the cluster off.
func (r *Result) mends(other *Result) bool {
	isNew := func(f Finding) bool { return f.IsError() && !other.hasError(f) }
	return !slices.ContainsFunc(r.Findings, isNew) && (len(r.Resources) > 0 || len(other.Resources) == 0)
}

func (r *Result) hasError(f Finding) bool {
	return slices.ContainsFunc(r.Findings, func(g Finding) bool {
		return g.IsError() && g.Rule.ID == f.Rule.ID && g.Address == f.Address && g.Field == f.Field
	})
}

func asGuess(f finding.Finding) finding.Finding {
	f.Guessed, f.Effects = true, slices.Clone(f.Effects)
	for i, effect := range f.Effects {
		f.Effects[i] = asGuess(effect)
	}
	return f
}
