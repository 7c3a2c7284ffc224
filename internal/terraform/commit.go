package terraform

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/slipway-aks/slipway/internal/git"
	"github.com/slipway-aks/slipway/internal/textfile"
)

// Commit is the Source that a Git commit gives. It is safe for concurrent use.
type Commit struct {
	top        string // of the working tree, with no symbolic link in it
	blobs      map[string]string
	links      map[string]bool
	folders    map[string]map[string]fs.DirEntry
	ignored    map[string]bool // files and folders that only the disk has
	dataDir    string          // see [Commit.IgnoreDataDir]
	submodules map[string]func() (Source, error)

	mu       sync.Mutex
	opened   []*Commit // of submodules
	git      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// OpenCommit returns the repository around dir as it was at ref, with each submodule as that
// commit records it. What Git ignores, such as .terraform, and what lies outside it come from the disk.
func OpenCommit(ctx context.Context, dir, ref string) (*Commit, error) {
	repository, err := git.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	c := &Commit{
		top: realPath(repository.Top), blobs: map[string]string{}, links: map[string]bool{},
		folders: map[string]map[string]fs.DirEntry{}, ignored: map[string]bool{},
		submodules: map[string]func() (Source, error){},
	}
	id, err := repository.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		//nolint:staticcheck // Git is a name
		return nil, fmt.Errorf("Git has no commit %q; in a shallow clone, fetch it first", ref)
	}
	tree, treeErr := repository.Run(ctx, "ls-tree", "-r", "-z", strings.TrimSpace(id))
	ignored, ignoredErr := repository.Run(ctx,
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err := errors.Join(treeErr, ignoredErr); err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(tree, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			mode, kind, id := fields[0], fields[1], fields[2]
			c.blobs[name], c.links[name] = id, mode == "120000"
			c.list(name, kind == "commit")
			if kind == "commit" {
				c.submodules[name] = sync.OnceValues(func() (Source, error) {
					return c.openSubmodule(ctx, repository, name, id)
				})
			}
		}
	}
	for name := range strings.SplitSeq(ignored, "\x00") {
		if name, isFolder := strings.CutSuffix(name, "/"); name != "" && c.blobs[name] == "" && c.folders[name] == nil {
			c.ignored[name] = true
			c.list(name, isFolder)
		}
	}
	return c, c.start(repository.Command(ctx, "cat-file", "--batch"))
}

// SubmoduleError says that the commit which a repository records for a submodule is not at hand.
type SubmoduleError struct{ Name, Commit string }

func (e *SubmoduleError) Error() string {
	return fmt.Sprintf("the submodule %s is not checked out with its commit %s: "+
		"run `git submodule update --init`, and then `git -C %[1]s fetch origin %[2]s`", e.Name, e.Commit)
}

func (c *Commit) openSubmodule(ctx context.Context, repository git.Repository, name, id string) (Source, error) {
	dir := filepath.Join(c.top, name)
	if !git.IsTop(dir) {
		// One that is not checked out and has not moved is the same on both sides.
		if now, _ := repository.Run(ctx, "rev-parse", "--verify", "--quiet", ":0:"+name); strings.TrimSpace(now) == id {
			return Disk(), nil
		}
		return nil, &SubmoduleError{name, id}
	}
	submodule, err := OpenCommit(ctx, dir, id)
	if err != nil {
		return nil, &SubmoduleError{name, id}
	}
	submodule.dataDir = c.dataDir
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opened = append(c.opened, submodule)
	return submodule, nil
}

// list enters a file into the folders above it.
func (c *Commit) list(name string, isFolder bool) {
	for ; name != "."; name, isFolder = path.Dir(name), true {
		folder := path.Dir(name)
		if c.folders[folder] == nil {
			c.folders[folder] = map[string]fs.DirEntry{}
		}
		c.folders[folder][path.Base(name)] = dirEntry{name: path.Base(name), dir: isFolder}
	}
}

func (c *Commit) start(catFile *exec.Cmd) (err error) {
	c.git = catFile
	c.requests, err = c.git.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := c.git.StdoutPipe()
	if err != nil {
		return err
	}
	c.replies = bufio.NewReader(replies)
	return c.git.Start()
}

// Ignore has the disk supply a folder, as if Git ignored it. Call it before anything is read.
func (c *Commit) Ignore(dir string) {
	if name, err := filepath.Rel(c.top, realPath(dir)); err == nil {
		c.ignored[filepath.ToSlash(name)] = true
	}
}

// Close stops Git.
func (c *Commit) Close() error {
	err := errors.Join(c.requests.Close(), c.git.Wait())
	for _, submodule := range c.opened {
		err = errors.Join(err, submodule.Close())
	}
	return err
}

// ReadDir implements [Source].
func (c *Commit) ReadDir(dir string) ([]fs.DirEntry, error) {
	other, name, err := c.resolve(dir)
	switch {
	case err != nil:
		return nil, err
	case other != nil:
		return other.ReadDir(name)
	case c.folders[name] == nil:
		return nil, notExist(dir)
	}
	return sortedEntries(c.folders[name]), nil
}

// ReadFile implements [Source].
func (c *Commit) ReadFile(file string) ([]byte, error) {
	other, name, err := c.resolve(file)
	switch {
	case err != nil:
		return nil, err
	case other != nil:
		return other.ReadFile(name)
	case c.blobs[name] == "":
		return nil, notExist(file)
	}
	return c.blob(name)
}

func (c *Commit) blob(name string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := fmt.Fprintln(c.requests, c.blobs[name]); err != nil {
		return nil, err
	}
	var id, kind string
	var size int
	if _, err := fmt.Fscanln(c.replies, &id, &kind, &size); err != nil {
		return nil, fmt.Errorf("git cannot read %s: %w", name, err)
	}
	if size > textfile.MaxSize {
		_, err := c.replies.Discard(size + 1)
		return nil, errors.Join(textfile.TooLarge(name, textfile.MaxSize), err)
	}
	data := make([]byte, size+1) // with the line end that follows
	_, err := io.ReadFull(c.replies, data)
	return data[:size], err
}
