package migrate

import (
	"os"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// reportUncompared makes the migration unproven for each cluster or pool that is, or may
// be, deployed and that the comparison did not see. Was is the check of the source on disk.
func (m *Migration) reportUncompared(was, is *check.Result) error {
	r := m.root
	if r == nil {
		if len(is.Resources) == 0 {
			m.notProvenAt(arm.Origin{File: is.Path}, "no cluster was compared: pass the parameters that deploy one")
		}
		return nil
	}
	places, err := r.StatePlaces()
	switch {
	case r.state != nil:
		m.reportUncomparedObjects(is)
		m.reportStateMismatch(was)
	case places.Remote && m.upgrades():
		m.notProvenAt(arm.Origin{}, "the state is in a backend, and was not compared: pass --state")
	}
	switch {
	case m.job.State != "" || m.job.Input.Environment.State != "":
	case err != nil:
		m.notProvenAt(arm.Origin{}, "the backend that init chose cannot be read (%v): pass --state", err)
	case places.Unknown && m.upgrades():
		m.notProvenAt(arm.Origin{}, "the local backend gets its settings from init, which has not run here, "+
			"so its states may be anywhere: run init, or pass --state")
	}
	m.reportOtherWorkspaces(places.Files)
	return m.reportBlocksWithoutInstances(is)
}

// upgrades reports whether the migration edits more than which provider is used.
func (m *Migration) upgrades() bool { return !m.switchesOnly && len(m.Files()) > 0 }

func (m *Migration) reportUncomparedObjects(is *check.Result) {
	addresses, ids := map[string]bool{}, map[string]bool{}
	for _, r := range is.Resources {
		addresses[r.Address], ids[r.ID.Key()] = true, true
	}
	for _, object := range aksObjects(m.root.state) {
		if !addresses[object.Address.String()] && !ids[idOf(object).Key()] { // a moved block gives it another address
			m.notProvenAt(arm.Origin{File: m.root.statePath},
				"%s is deployed, and was not compared: pass the variables that it is deployed with", object.Address)
		}
	}
}

// reportStateMismatch keeps a state from proving anything if the source and
// its inputs, before any edit, are not what was deployed.
func (m *Migration) reportStateMismatch(was *check.Result) {
	const advice = "pass the variables that it is deployed with, or apply that change first"
	at := arm.Origin{File: m.root.statePath}
	for _, r := range was.Resources {
		switch {
		case r.Action == aks.Create && r.Type == check.Cluster:
			m.notProvenAt(at, "%s is not in this state: if it is deployed, "+
				"this is the state of another root or workspace", r.Address)
		case r.Action >= aks.Rotate:
			m.notProvenAt(at, "before any edit, the source would %s %s: %s", r.Action, r.Address, advice)
		case r.Action != aks.Create:
			for _, change := range r.Changes {
				if m.dependsOnValue(arm.Path(strings.ReplaceAll(change.Field, "[0]", ""))) {
					m.notProvenAt(at, "%s of %s is not what the source gives it, "+
						"and some of its values need an edit: %s", change.Field, r.Address, advice)
				}
			}
		}
	}
}

// reportSensitiveMoves lists the renamed arguments that the state marks as sensitive. The mark
// stays with the old name, so Terraform plans an update to put it on the new one.
func (m *Migration) reportSensitiveMoves(steps attributeSteps) {
	if m.root.state == nil {
		return
	}
	for _, object := range aksObjects(m.root.state) {
		stored := tfvalue.ToARM(object.Value)
		var moved []string
		for old, s := range steps {
			if s.Kind == upgrade.Move && old.Owner == object.Address.Type &&
				stored.Get(arm.Path(indexed(s.From))).HasSecret() {
				moved = append(moved, string(s.From))
			}
		}
		slices.Sort(moved)
		for _, argument := range moved {
			m.notProvenAt(arm.Origin{File: m.root.statePath}, "%s of %s is sensitive, so the next plan shows an "+
				"update that marks its new name: see that it says \"The value is unchanged\"", argument, object.Address)
		}
	}
}

// reportOtherWorkspaces names the local states that share the source, and were not compared.
// They make the migration unproven unless the user chose a state.
func (m *Migration) reportOtherWorkspaces(paths []string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		isIt := func(state string) bool {
			compared, _ := os.Stat(state) // nil without a state
			return os.SameFile(info, compared)
		}
		if err != nil || info.Size() == 0 || slices.ContainsFunc(m.comparedStates, isIt) {
			continue
		}
		switch state, err := readState(path); {
		case err == nil && len(aksObjects(state)) == 0:
		case m.job.State != "":
			m.addNote("The verdict says nothing of %s. Before you write, run this with that state too.", path)
		default:
			m.notProvenAt(arm.Origin{File: path},
				"this state was not compared: run this once for each workspace, with its --state and variables")
		}
	}
}

// reportBlocksWithoutInstances lists the blocks that these inputs switch off.
// Only a state shows that such a block is not deployed, and only if something else is.
func (m *Migration) reportBlocksWithoutInstances(is *check.Result) error {
	if m.root.state != nil && len(is.Resources) > 0 {
		return nil
	}
	config, err := m.editedConfig()
	if err != nil {
		return err
	}
	seen, upgrades := map[string]bool{}, m.upgrades()
	for _, r := range is.Resources {
		if address, err := terraform.ParseAddress(r.Address); err == nil {
			seen[address.Resource()] = true
		}
	}
	for _, block := range aksBlocks(config) {
		// Nearly every module has a block for optional pools, so beside a cluster it counts only if it is upgraded.
		isLocal := m.files.Find(block.Block.DefRange().Filename) != nil
		counts := block.Address.Type == schema.Cluster.Name || isLocal && upgrades || len(is.Resources) == 0
		if counts && !seen[block.address()] {
			m.notProvenAt(lineOf(block.Block.DefRange()), "%s has no instance with these inputs, so it was not "+
				"compared: pass --state, and the variables that it is deployed with", block.address())
		}
	}
	return nil
}

// aksObjects returns a state's clusters and pools.
func aksObjects(state *terraform.State) []*terraform.Object {
	return slices.DeleteFunc(slices.Clone(state.Objects), func(o *terraform.Object) bool { return !isAKS(o.Address) })
}
