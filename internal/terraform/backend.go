package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/slipway-aks/slipway/internal/tfbackend"
)

func (c *Config) declaredBackend() tfbackend.Backend {
	b := tfbackend.Backend{Kind: c.Root.Backend}
	if block := c.Root.backendBlock; block != nil {
		b.Path, b.WorkspaceDir = constantText(argument(block, "path")), constantText(argument(block, "workspace_dir"))
	}
	return b
}

// recordedBackend returns what `init` last chose. Its Kind is "" if nothing is recorded.
func (c *Config) recordedBackend(dataDir string) (tfbackend.Backend, error) {
	file := c.inRoot(filepath.Join(dataDir, tfbackend.RecordName))
	text, err := readText(c.source, file)
	if errors.Is(err, fs.ErrNotExist) {
		return tfbackend.Backend{}, nil
	} else if err != nil {
		return tfbackend.Backend{}, err
	}
	b, err := tfbackend.ParseRecord(file, text)
	if err != nil {
		return b, fmt.Errorf("%s: %w", file, err)
	}
	return b, nil
}

// localBackend returns the declared backend, with the settings that `init` gave it.
func (c *Config) localBackend() tfbackend.Backend {
	b := c.declaredBackend()
	recorded, _ := c.recordedBackend(cmp.Or(c.dataDir, tfbackend.DataDir)) // StatePlaces reports a damaged record
	if recorded.Kind == b.Kind {
		b.Path, b.WorkspaceDir = cmp.Or(recorded.Path, b.Path), cmp.Or(recorded.WorkspaceDir, b.WorkspaceDir)
	}
	return b
}

// StatePlaces is everywhere that a root may have a state.
type StatePlaces struct {
	Files  []string // of every local workspace; they need not exist
	Remote bool     // a remote backend is declared or recorded
	// Unknown means that a local backend leaves its settings to an `init` of which there is no record.
	Unknown bool
}

// StatePlaces looks at the default backend, the declared one, and those that `init`
// recorded in its default folder and in the one that TF_DATA_DIR names.
func (c *Config) StatePlaces() (StatePlaces, error) {
	declared := c.declaredBackend()
	places := StatePlaces{Unknown: c.leavesSettingsToInit()}
	backends := []tfbackend.Backend{{}, declared}
	var errs []error
	for _, dir := range slices.Compact([]string{tfbackend.DataDir, cmp.Or(c.dataDir, tfbackend.DataDir)}) {
		recorded, err := c.recordedBackend(dir)
		backends, errs = append(backends, recorded), append(errs, err)
		places.Unknown = places.Unknown && recorded.Kind != tfbackend.Local
	}
	readDir := func(dir string) ([]fs.DirEntry, error) { return c.source.ReadDir(c.inRoot(dir)) }
	for _, b := range backends {
		if b.IsRemote() {
			places.Remote = true
			continue
		}
		for _, file := range b.StateFiles(readDir) {
			places.Files = append(places.Files, c.inRoot(file))
		}
	}
	slices.Sort(places.Files)
	places.Files = slices.Compact(places.Files)
	return places, cmp.Or(errs...)
}

// leavesSettingsToInit reports whether a local backend's block is empty, or has a setting that is not written out.
func (c *Config) leavesSettingsToInit() bool {
	block := c.Root.backendBlock
	if block == nil || c.Root.Backend != tfbackend.Local {
		return false
	}
	for _, setting := range block.Body.Attributes {
		if constantText(setting.Expr) == "" {
			return true
		}
	}
	return len(block.Body.Attributes) == 0
}
