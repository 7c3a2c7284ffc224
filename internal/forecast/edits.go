package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/aks/support"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/rollout"
)

// Edit is a new value for one field of the user's code.
type Edit struct {
	Address string
	Field   string // in the user's spelling
	Value   arm.Value
	Origin  arm.Origin // where its value is written, or else its resource; zero if the code was not read
	IsNew   bool       // the code lacks the field
	// InModule means that a remote module decides on the field. Origin is then its call.
	InModule bool

	resourceType arm.Type
	path         arm.Path
}

// edit is the Edit for one setting. Its field is "" if no code in sight can say it.
type edit struct {
	Edit
	setting   support.Setting
	of        check.Declaration
	isIgnored bool
}

func (r *router) target(s support.Setting) arm.ID {
	if s.Pool == "" {
		return r.ID
	}
	return r.ID.Pool(s.Pool)
}

// editsFor returns an edit for each setting that a hop leaves other than it was in before.
func (r *router) editsFor(next support.Hop, before arm.World) (edits []edit) {
	var last []support.Setting
	for _, request := range next.Requests {
		for _, s := range request.Settings {
			last = append(slices.DeleteFunc(last, func(other support.Setting) bool {
				return other.Pool == s.Pool && other.Path == s.Path
			}), s)
		}
	}
	for _, s := range last {
		if !aks.Lookup(before, r.target(s)).Get(s.Path).Equal(s.Value) {
			edits = append(edits, r.editFor(s, before))
		}
	}
	return edits
}

// editFor returns the edit in the declaration that decides on a setting. Modules often ignore changes to a field
// of the resource itself, and write it with an azapi_update_resource.
func (r *router) editFor(s support.Setting, before arm.World) edit {
	var edits []edit
	for _, d := range r.Declarations {
		if d.ID.Equal(r.target(s)) {
			edits = append(edits, r.editIn(d, s, s.Path, before))
		}
	}
	cluster, isDeclared := r.declaration(r.ID)
	if index := inlineIndex(cluster, s.Pool, before); isDeclared && index >= 0 {
		edits = append(edits, r.editIn(cluster, s, s.PathInCluster(index), before))
	}
	if len(edits) == 0 {
		return edit{setting: s, of: cluster}
	}
	return edits[max(0, slices.IndexFunc(edits, func(e edit) bool { return e.Field != "" && !e.IsNew && !e.isIgnored }))]
}

// inlineIndex returns the position at which a cluster's declaration may list a pool, or -1.
func inlineIndex(d check.Declaration, pool string, world arm.World) int {
	index := slices.IndexFunc(d.InlinePools, func(name string) bool {
		return pool != "" && (strings.EqualFold(name, pool) || name == "" && arm.HasPlaceholder(pool))
	})
	// azurerm finds its one pool by name among those that run.
	if running, runs := aks.PoolIndex(world.Get(d.ID), pool); runs && (d.Config != nil && index >= 0 || d.Client == "") {
		return running
	}
	return index
}

func (r *router) editIn(d check.Declaration, s support.Setting, path arm.Path, before arm.World) edit {
	e := edit{setting: s, of: d}
	if d.Spell != nil {
		e.Field = d.Spell(aks.Lookup(before, d.ID))(d.ID.Type(), path)
	}
	if d.Config == nil && d.Client != "" {
		e.Field = cmp.Or(e.Field, string(path))
	}
	e.Address, e.Value, e.isIgnored = d.Address, s.Value, azurerm.Covers(d.Ignored, e.Field)
	if d.IsCode() {
		e.resourceType, e.path = d.ID.Type(), path
		origin, isWritten := d.Place(e.Field, path)
		e.Origin, e.InModule = d.Editable(origin)
		e.IsNew = !isWritten && !r.hasEdited(d.Address, e.Field)
	}
	return e
}

// hasEdited reports whether an earlier hop has written a field.
func (r *router) hasEdited(address, field string) bool {
	address = r.clean(address)
	return slices.ContainsFunc(r.out.Route, func(hop Hop) bool {
		return slices.ContainsFunc(hop.Edits, func(e Edit) bool { return e.Address == address && e.Field == field })
	})
}

// copyPrefix makes the address of a pool that the user is to add from that of its original.
const copyPrefix = "the copy of "

// editsOfCopies returns what differs in each pool that a hop adds in another's place, as edits to a copy of
// the other's declaration. That copy stands for the new pool from then on.
func (r *router) editsOfCopies(next support.Hop, before arm.World) (edits []edit) {
	for _, request := range next.Requests {
		if request.CopyOf == "" {
			continue
		}
		for _, s := range request.Settings {
			s.Pool = request.CopyOf
			e := r.editFor(s, before)
			isListed := slices.ContainsFunc(edits, func(o edit) bool {
				return o.setting.Pool == s.Pool && o.setting.Path == s.Path
			})
			if e.Field != "" && s.Value.IsSet() && !isListed {
				edits = append(edits, e)
			}
		}
		if d, isDeclared := r.declaration(r.ID.Pool(request.CopyOf)); isDeclared {
			d.ID, d.Address = r.ID.Pool(request.Pool), copyPrefix+d.Address
			r.Declarations = append(r.Declarations, d)
		}
	}
	return edits
}

// tryEdits reports whether applying the edits does what a hop's commands do, and no more. If not, why may say
// what stands against it. Only the plans of azurerm and of Slipway's provider are tried.
func (r *router) tryEdits(
	next support.Hop, edits []edit, before *arm.Inventory, direct support.Outcome,
) (ok bool, why string) {
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.of.Config != nil }) {
		return false, ""
	}
	if d, isLost := r.pending(aks.Rotate); isLost {
		return false, r.clean(fmt.Sprintf("As the code stands, any apply would also %s %s.", d.Pending, d.Address))
	}
	if next.OneRequest != "" {
		return false, next.OneRequest
	}
	if len(next.Requests) > 1 && next.Requests[0].Pool == next.Requests[1].Pool {
		return false, "It takes several requests in order, and one apply would send only the last."
	}
	byResource, order := map[arm.ID][]edit{}, []arm.ID(nil)
	for _, e := range edits {
		ended, _ := support.DeadlineOfAPI(e.of.APIVersion, r.day)
		switch {
		case e.of.Config == nil || len(ended) > 0: // an earlier hop has moved to some other release
			return false, ""
		case e.Field == "" && e.setting.Pool != "":
			return false, r.clean(fmt.Sprintf("No code in sight declares pool %s.", e.setting.Pool))
		case e.Field == "":
			return false, fmt.Sprintf("%s has no argument for it.", e.of.Config.Version)
		case e.isIgnored:
			return false, fmt.Sprintf("An edit would do nothing, as ignore_changes covers %s.", e.Field)
		}
		if byResource[e.of.ID] == nil {
			order = append(order, e.of.ID)
		}
		byResource[e.of.ID] = append(byResource[e.of.ID], e)
	}
	world := before.Clone()
	for _, id := range order {
		operations, why := r.plan(byResource[id], world)
		if why != "" {
			return false, r.clean(why)
		}
		for _, f := range support.Obstacles(aks.Judge(operations, world, r.day).Played) {
			if !slices.ContainsFunc(direct.Obstacles, func(o finding.Finding) bool { return o.Rule == f.Rule }) {
				return false, r.clean("An apply may fail where the command does not: " + f.Problem.String())
			}
		}
	}
	return !slices.ContainsFunc(edits, func(e edit) bool {
		return !aks.Lookup(world, r.target(e.setting)).Get(e.setting.Path).Equal(e.Value)
	}), ""
}

// plan returns what the provider sends for the edits of one resource, or a sentence on why they must not be applied.
func (r *router) plan(edits []edit, world arm.World) (operations []arm.Operation, why string) {
	d := edits[0].of
	config := *d.Config
	prior := config.Resource.FromARM(config.Version, azurerm.RemoteOf(world, d.ID), config.Arguments)
	for path, leaf := range prior.Leaves() {
		if leaf.IsUnknown() { // by the day of a hop, a state holds it
			prior = prior.With(path, azurerm.InState(leaf.Unknown()))
		}
	}
	config.Arguments = prior
	for _, e := range edits {
		if why := refusalOf(e); why != "" {
			return nil, why
		}
		config.Arguments = config.Arguments.With(arm.Path(e.Field), e.Value)
	}
	diff := azurerm.Compare(&config, azurerm.Prior{Attributes: prior, Live: true}, nil)
	action := diff.Action
	if config.Version.IsSlipway() {
		route := rollout.Plan(diff.Change, rollout.Situation{ID: d.ID, World: world, Date: r.day})
		if i := slices.IndexFunc(route.Findings, finding.Finding.IsError); i >= 0 {
			return nil, "The provider would stop at the plan: " + route.Findings[i].Problem.String()
		}
		action, operations = route.Action, route.Operations
	} else {
		operations = azurerm.Operations(diff.Change, d.ID, world)
	}
	switch action {
	case aks.Replace:
		return nil, fmt.Sprintf("For the edit alone, %s would replace %s.", config.Version, d.Address)
	case aks.Rotate:
		return nil, fmt.Sprintf("For the edit alone, %s would delete the pool and make it again.", config.Version)
	default:
		return operations, ""
	}
}

// refusalOf returns a sentence if the provider's validation refuses the text that an edit writes.
func refusalOf(e edit) string {
	text, isText := e.Value.AsString()
	if !isText || e.of.Config == nil {
		return ""
	}
	written := cty.StringVal(text)
	for i, name := range slices.Backward(strings.Split(e.Field, ".")) {
		written = cty.ObjectVal(map[string]cty.Value{name: written})
		if i > 0 {
			written = cty.TupleVal([]cty.Value{written}) // a nested block
		}
	}
	findings := e.of.Config.Resource.Decode(e.of.Config.Version, written).Validate()
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Field == e.Field && f.IsError() }) {
		return ""
	}
	return fmt.Sprintf("%s does not take %s for %s, so the edit needs a release that does.",
		e.of.Config.Version, e.Value, e.Field)
}
