package check

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/slipway-aks/slipway/internal/finding"
)

// Run checks the jobs in parallel, and calls done after each, one call at a time.
// A job whose input cannot be read is among the results as unchecked, and its
// error is among those returned.
func (b *Batch) Run(ctx context.Context, done func()) ([]*Result, error) {
	defer b.files.close()
	results, errs := make([]*Result, len(b.Jobs)), make([]error, len(b.Jobs))
	jobs := make([]Job, len(b.Jobs))
	var group errgroup.Group
	var progress sync.Mutex
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, job := range b.Jobs {
		jobs[i] = b.withBase(ctx, job)
		group.Go(func() error {
			results[i], errs[i] = b.run(ctx, jobs[i])
			progress.Lock()
			defer progress.Unlock()
			done()
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A job is checked again if another declares its subnets, may declare what it was found to lack, or shares a quota.
	others, use := indexDeclared(results), sharedUse(results)
	for i, borrowed := range borrowNetworks(results) {
		borrowed.elsewhere, borrowed.use = others.besides(results[i]), use
		if len(borrowed.resources) > 0 || results[i].mayFindIn(borrowed.elsewhere) || results[i].use.dependsOn(use) {
			jobs[i].borrowed = borrowed
			group.Go(func() error {
				results[i], errs[i] = b.run(ctx, jobs[i])
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, result := range results {
		if result.Count(finding.Error) > 0 {
			layered := b.layeredJobs(ctx, jobs[i])
			group.Go(func() error {
				b.doubtErrors(ctx, result, layered)
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	allowEmptyEnvironments(results)
	b.noteUnreadVarFiles(results)
	skipped := slices.Concat(b.removedEnvironments(ctx, results), b.removedRoots(ctx), b.skippedLibraries(results))
	// A root that does not parse says the same in each of its environments.
	errs = slices.CompactFunc(errs, func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	results = slices.Concat(results, skipped, b.undecided)
	undeclared, err := b.undeclaredClusters(results, use.declared)
	return append(results, undeclared...), errors.Join(append(errs, err)...)
}

// run checks one job. If its input cannot be read, the result says so too.
func (b *Batch) run(ctx context.Context, job Job) (*Result, error) {
	result, err := run(ctx, job, b.files)
	if err != nil {
		result = unreadResult(job.Input.Path, job.Input.Environment.Name, whyUnreadable(job, err))
	}
	return result, err
}
