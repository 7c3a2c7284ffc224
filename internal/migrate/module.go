package migrate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// route is the way of one call from a release of its module to another.
type route struct {
	*upgrade.Module
	from, to *version.Version
}

// selects returns the module that a call is to, if it is one that the job names.
func (m *Migration) selects(label, callSource string) (*upgrade.Module, bool) {
	called, known := upgrade.Find(callSource)
	named, _ := upgrade.Find(m.job.Module)
	wanted := strings.TrimPrefix(m.job.Module, "module.")
	return called, known && (called == named || label == wanted || strings.EqualFold(wanted, called.Name[strings.LastIndexByte(called.Name, '/')+1:]))
}

func (m *Migration) noSuchCall() error {
	var names []string
	for _, module := range upgrade.Modules() {
		names = append(names, module.Name)
	}
	return fmt.Errorf("%s has no call that --module %s names; the modules with known upgrades are %s",
		m.job.Input.Path, m.job.Module, strings.Join(names, ", "))
}

// route returns the way to the job's version from the one that a call asks for.
func (m *Migration) route(module *upgrade.Module, asked string) (route, error) {
	from, ok := module.Resolve(cmp.Or(m.job.From, asked))
	if !ok {
		return route{}, fmt.Errorf("cannot tell which version of %s is deployed: say so with --from", module.Name)
	}
	to, ok := module.Target(m.job.To)
	switch {
	case !ok:
		return route{}, fmt.Errorf("--to takes a version of %s, such as %s, and not %q", module.Name, module.Newest, m.job.To)
	case to.LessThan(from):
		return route{}, fmt.Errorf("%s is at %s already, and there is no way down to %s", module.Name, from, to)
	case !module.Knows(from) && from.LessThan(to):
		return route{}, fmt.Errorf("the upgrades of %s are known from %s to %s, and not from %s", module.Name, module.Oldest, module.Newest, from)
	case !module.Knows(to):
		m.say("The upgrades of %s are known up to %s. Read its release notes from there to %s.", module.Name, module.Newest, to)
	}
	for _, r := range module.Releases(to) {
		if r.After(from) && r.Caution != "" {
			m.say("%s: %s.", module.Name, r.Caution)
		}
	}
	return route{module, from, to}, nil
}

// steps returns the changes to the inputs and to the outputs, up to the route's end.
func (r route) steps() (inputs, outputs []step) {
	for _, release := range r.Releases(r.to) {
		v := version.Must(version.NewVersion(release.Version))
		for _, change := range release.Inputs {
			inputs = append(inputs, step{change, v})
		}
		for _, change := range release.Outputs {
			outputs = append(outputs, step{change, v})
		}
	}
	return inputs, outputs
}

// gitRef matches the version in a Git source.
var gitRef = regexp.MustCompile(`([?&]ref=v?)(\d+\.\d+\.\d+)`)

// upgradeModule upgrades the Terraform calls that the job names.
func (m *Migration) upgradeModule(r *root) error {
	found, azurermMajor := false, 0
	for _, f := range r.own {
		for _, call := range r.foreign {
			module, selected := m.selects(call.Name, call.Source)
			if !selected || caller(call) != f.addresses[0] {
				continue
			}
			asked := cmp.Or(call.Resolved, call.Version)
			if ref := gitRef.FindStringSubmatch(call.Source); ref != nil {
				asked = ref[2]
			}
			way, err := m.route(module, asked)
			if err != nil {
				return err
			}
			if err := m.upgradeCall(r, f, call, way); err != nil {
				return err
			}
			for _, release := range way.Releases(way.to) {
				if release.After(way.from) {
					azurermMajor = max(azurermMajor, release.Azurerm)
				}
			}
			found = true
		}
	}
	switch {
	case !found:
		return m.noSuchCall()
	case azurermMajor > 0:
		return m.upgradeAzurerm(r, azurermMajor, "")
	default:
		return nil
	}
}

func (m *Migration) upgradeCall(r *root, f *folder, call *terraform.Call, way route) error {
	blocks := func(module *source.Module) []*source.Block { return module.Blocks("module", call.Name) }
	if at := call.Block.DefRange(); len(blocks(f.outline())) == 0 {
		m.Left = append(m.Left, m.noteAt(arm.Origin{File: at.Filename, Line: at.Start.Line},
			call.Address+" is written as JSON, which is not rewritten: change it, or whatever generates it"))
	}
	inputs, outputs := way.steps()
	if err := m.redirect(f, outputs, blocks); err != nil {
		return err
	}
	if err := m.rewrite(inputs, func() (sites []site) {
		for _, b := range blocks(f.outline()) {
			at := blockSite(b)
			at.from, at.instances = way.from, r.instances(f, "module."+call.Name)
			sites = append(sites, at)
		}
		return sites
	}); err != nil {
		return err
	}
	for _, b := range blocks(f.outline()) {
		if way.from.LessThan(way.to) {
			m.askForVersion(b.Body, way)
		}
	}
	return m.commit()
}

// askForVersion makes a module block ask for the version at the end of its route.
func (m *Migration) askForVersion(call *source.Object, way route) {
	if entry := call.Entry("version"); entry != nil {
		entry.Set(arm.String(way.to.String()))
	}
	entry := call.Entry("source")
	if entry == nil {
		return
	}
	address := entry.Value.Constant.Text()
	for _, release := range slices.DeleteFunc(way.Releases(way.to), func(r upgrade.Release) bool { return r.Folder == "" }) {
		address = strings.Replace(strings.Replace(address, release.Folder+"/", "", 1), release.Folder, "", 1)
	}
	entry.Set(arm.String(gitRef.ReplaceAllString(address, "${1}"+way.to.String())))
	switch {
	case call.Entry("version") != nil || gitRef.MatchString(address):
	case strings.Contains(address, "github.com"):
		m.leave(entry.Place, "point this source at version %s, with ?ref=", way.to)
	default:
		call.Add(source.Draft{Path: []string{"version"}, Source: entry.File.Literal(arm.String(way.to.String()))})
	}
}
