package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// files is what the checks of one run share, so that a module which many roots
// call is parsed once and Git starts once. It is safe for concurrent use.
type files struct {
	fetcher terraform.Fetcher
	dataDir string
	date    time.Time // on which a unit's dependencies are applied

	mu       sync.Mutex
	loaders  map[string]*terraform.Loader // by their module folders
	commits  map[[2]string]*commit        // by repository and revision
	listings *listings
}

func newFiles(job Job) *files {
	return &files{
		fetcher: job.Fetcher, dataDir: job.Input.DataDir(), date: job.Date,
		loaders: map[string]*terraform.Loader{}, commits: map[[2]string]*commit{},
		listings: &listings{Source: terraform.Disk()},
	}
}

// listed returns source or, in place of the disk, the listings of it that are kept.
func (f *files) listed(source terraform.Source) terraform.Source {
	if source == terraform.Disk() {
		return f.listings
	}
	return source
}

func (f *files) loader(source terraform.Source, moduleDirs map[string]string) *terraform.Loader {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := fmt.Sprint(moduleDirs)
	if f.loaders[key] == nil {
		var dirs []terraform.ModuleDir
		for _, release := range slices.Sorted(maps.Keys(moduleDirs)) {
			at := max(0, strings.LastIndexByte(release, '@'))
			name, version := release[:at], strings.TrimPrefix(release[at:], "@")
			dirs = append(dirs, terraform.ModuleDir{Name: name, Version: version, Dir: moduleDirs[release]})
		}
		f.loaders[key] = terraform.NewLoader(f.listings, dirs...).WithDataDir(f.dataDir)
		if f.fetcher != nil {
			f.loaders[key] = f.loaders[key].Fetching(f.fetcher, ClusterInterest)
		}
	}
	if f.listed(source) == terraform.Source(f.listings) {
		return f.loaders[key]
	}
	return f.loaders[key].With(source)
}

// commit is a repository as it was at some revision.
type commit struct {
	*terraform.Commit
	// templates returns the overlay that takes Bicep and JSON files back to it.
	templates func() (map[string][]byte, error)
}

func (f *files) commit(ctx context.Context, dir, ref string) (*commit, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir = folderOfBase(ctx, dir)
	key := [2]string{estate.RepositoryOf(dir), ref}
	if f.commits[key] == nil {
		opened, err := terraform.OpenCommit(ctx, dir, ref)
		if err != nil {
			return nil, err
		}
		opened.IgnoreDataDir(f.dataDir)
		if f.fetcher != nil {
			opened.Ignore(f.fetcher.Dir()) // some pipelines keep their caches in the work tree
		}
		above := estate.FoldersUpToRepository(dir)
		f.commits[key] = &commit{opened, sync.OnceValues(func() (map[string][]byte, error) {
			return templateOverlay(opened, above[len(above)-1])
		})}
	}
	return f.commits[key], nil
}

func (f *files) close() {
	for _, c := range f.commits {
		_ = c.Close() // Git was only read from
	}
}
