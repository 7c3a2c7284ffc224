package terragrunt

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// moduleSource returns terraform.source, which is null if the unit's own folder is its module.
func (c *config) moduleSource() (cty.Value, hcl.Range, error) {
	return firstSet(c.files().blocks("terraform"), "source", cty.String)
}

// locateModule sets the module's folder, or notes why there is none.
func (c *config) locateModule(work *terraform.WorkDir) error {
	source, at, err := c.moduleSource()
	switch {
	case err != nil:
		return err
	case !source.IsKnown():
		work.Skip(at, finding.Textf("The unit's module was not read, because %s.", whyUnknown(source)))
		return nil
	case source.IsNull() || textOf(source) == "":
		work.Module = c.shown(c.dir)
		return nil
	}
	dir, isLocal := localSource(c.dir, textOf(source))
	if isLocal {
		dir = c.shown(dir)
	} else {
		constraint, _, err := firstSet(c.files().blocks("terraform"), "version", cty.String)
		if err != nil {
			return err
		}
		address, version := remoteSource(textOf(source))
		if constraint.IsKnown() && !constraint.IsNull() {
			version = cmp.Or(version, textOf(constraint))
		}
		dir, err = c.Loader.Locate(address, version)
		if err != nil {
			work.SkipRemoteModule(at, finding.Textf("The unit's module %s.", err))
			return nil
		}
		work.RemoteSource = at
	}
	if !c.isFolder(dir) {
		work.Skip(at, finding.Textf("The unit's module is missing: there is no folder %s.", dir))
		return nil
	}
	work.Module = dir
	return nil
}

// localSource returns the folder that a source names, if it is on this machine.
// The // that says how much to copy makes no difference to that.
func localSource(dir, source string) (folder string, isLocal bool) {
	source, _, _ = strings.Cut(source, "?")
	source = strings.TrimPrefix(strings.TrimPrefix(source, "file::"), "file://")
	first, _, _ := strings.Cut(strings.ReplaceAll(source, `\`, "/"), "/")
	isDrive := len(first) == 2 && first[1] == ':'
	isHost := strings.Contains(first, ":") && !isDrive ||
		slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, first) ||
		strings.HasSuffix(first, ".amazonaws.com") || strings.HasSuffix(first, ".googleapis.com")
	return fspath.Resolve(dir, source), !isHost
}

// remoteSource spells a source as a module block would. Only a registry's differs.
func remoteSource(source string) (address, version string) {
	rest, isRegistry := strings.CutPrefix(source, "tfr://")
	if !isRegistry {
		return source, ""
	}
	address, query, _ := strings.Cut(rest, "?")
	parameters, _ := url.ParseQuery(query) // what is wrong in it is left out
	return strings.TrimSuffix(strings.TrimPrefix(address, "/"), "//."), parameters.Get("version")
}
