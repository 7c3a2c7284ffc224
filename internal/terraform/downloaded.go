package terraform

import (
	"path/filepath"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// BroughtIn returns the place in the user's own code that brings in a file of a remote module, on the way to
// an instance. It is zero if the file is the user's. An edit to any other is lost at the next download.
func (c *Config) BroughtIn(file string, instance Address) arm.Origin {
	dir := filepath.Dir(file)
	var at arm.Origin
	isRemote := false
	if c.work != nil && c.work.RemoteSource.Filename != "" {
		at, isRemote = originOf(c.work.RemoteSource), dir == c.Root.Dir
	}
	for _, call := range c.Calls {
		if call.Module == nil || !strings.HasPrefix(instance.Resource(), call.Address+".") {
			continue
		}
		if at.IsZero() && (!isLocal(call.Source) || c.IsInstalled(call.Module.Dir)) {
			at = originOf(call.Block.DefRange())
		}
		isRemote = isRemote || !at.IsZero() && call.Module.Dir == dir
	}
	if !isRemote {
		return arm.Origin{}
	}
	return at
}
