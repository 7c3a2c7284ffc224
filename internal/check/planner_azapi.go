package check

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azapi"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// newestAzapi is the newest major version of azapi that is known.
const newestAzapi = 2

func (p *planner) planAzapi(instance *terraform.Instance) (*managed, terraform.Answer) {
	arguments := tfvalue.ToARM(instance.Config).Without("id")
	request := azapi.Decode(arguments, p.subscriptionOf(instance), seedOf(instance))
	request.ID = p.deployed.locate(request.ID)
	p.hide(request.Body, arguments.Field("name"), arguments.Field("parent_id"))
	m := newManaged(instance, request.ID)
	m.partial = instance.Address.Type == azapi.UpdateResource
	m.queues = !arguments.Field("locks").IsEmpty() || !arguments.Field("retry").IsEmpty()
	switch {
	case instance.Address.Data:
		return nil, terraform.Answer{ID: m.ID, Unknowns: unknownsOf(m.ID)}
	case request.Type == "":
		p.unchecked = append(p.unchecked, newUnread(m.Address, m.Origin,
			finding.Textf("Its type is not known: %s", arguments.Field("type").Unknown().Reason)))
		return nil, terraform.Answer{}
	case m.isNeighbour():
		m.operations = []arm.Operation{request.Update()} // other resources may have added to it
		immutable := []string{"name", "parent_id", "location"}
		return m, terraform.Answer{ID: m.ID, Immutable: immutable, Unknowns: unknownsOf(m.ID)}
	case instance.Address.Type == azapi.UpdateResource:
		m.sendsWhole, m.amends, m.operations = true, true, []arm.Operation{request.Update()}
		m.needsExisting = finding.Textf(
			"The %s that it changes is not in this configuration. "+
				"Pass the output of `az aks show` as --before.", m.Type)
		m.body, m.review = request.Body, amendmentReview{p, m}
		p.reviewAzapi(m)
		return m, terraform.Answer{ID: m.ID}
	}
	p.planAzapiResource(m, request)
	m.body = request.Body
	p.reviewAzapi(m)
	answer := m.answer()
	answer.Lacks = func(part arm.Path) (finding.Finding, bool) { return request.Lacks(part, len(instance.Ignored) == 0) }
	return m, answer
}

// planAzapiResource plans an azapi_resource that is a cluster, a pool or a window.
func (p *planner) planAzapiResource(m *managed, request azapi.Request) {
	instance := m.instance
	m.sendsWhole = true
	switch {
	case instance.Exists():
		prior := azapi.Decode(tfvalue.ToARM(instance.Prior), p.subscriptionOf(instance), seedOf(instance))
		if id := p.deployed.applied[instance.Before].id; id != "" {
			prior.ID = id
		}
		m.was = prior.ID
		m.setID(prior.ID)
		diff := request.Compare(p.azapiPrior(instance, prior))
		m.compareAzapi(diff)
		if m.Action == aks.Replace {
			p.planAzapiReplacement(m, prior, diff)
			return
		}
		request = diff.Sends
	case p.deployed.state == nil && !p.isDeclared(m.ID) && p.deployed.has(m.ID):
		m.was = m.ID // it was deployed by other means, so the model says whether anything changes
	default:
		m.Action = aks.Create
	}
	request.ID = m.ID
	if live := p.deployed.world.Get(m.ID).Field("tags"); m.Action == aks.None && live.IsSet() &&
		tfvalue.NormalizedMap(live).Equal(request.Body.Field("tags")) {
		request.Body = request.Body.With("tags", live) // Terraform sees no difference, so they stay
	}
	put := request.Put()
	put.New = m.Action == aks.Create
	m.inlinePools = inlinePoolsOf(request.Body)
	// azapi's refresh finds what differs from Azure, which only the request shows.
	if m.Action == aks.None && instance.Exists() && (instance.FromPlanFile || !p.deployed.snapshot.has(m.ID)) {
		m.restatement = &put
	} else {
		m.operations = []arm.Operation{put}
	}
}

// writtenRequest decodes an instance's arguments as they are before ignore_changes.
func (p *planner) writtenRequest(instance *terraform.Instance) azapi.Request {
	return azapi.Decode(tfvalue.ToARM(instance.Written).Without("id"), p.subscriptionOf(instance), seedOf(instance))
}

// azapiPrior returns what azapi compares an instance with, given its state.
func (p *planner) azapiPrior(instance *terraform.Instance, state azapi.Request) azapi.Prior {
	prior := azapi.Prior{Request: state, Adopted: instance.IsAdopted()}
	prior.Partial = prior.Adopted && !p.deployed.snapshot.has(state.ID)
	required, option := p.requirements["azure/azapi"], attribute(instance.Provider.Config, "ignore_no_op_changes")
	_, highest := required.Majors(newestAzapi)
	if !instance.FromPlanFile && highest == newestAzapi && azapi.IgnoresNoOps(required.Locked, option) {
		prior.Remote = aks.Lookup(p.deployed.world, state.ID)
	}
	return prior
}

// adopt is [terraform.Options.Adopt]. Only azapi needs it, since azurerm's prior is read as it is planned.
func (p *planner) adopt(instance *terraform.Instance) cty.Value {
	if instance.Address.Type != azapi.Resource {
		return cty.NilVal
	}
	request := p.writtenRequest(instance)
	id, _ := azapi.ImportedID(instance.ImportID.Or(attribute(instance.Prior, "id")))
	id = cmp.Or(p.deployed.applied[instance.Before].id, id)
	if !id.Type().Is(request.Type) { // it is not known, or is one of azurerm's own making
		id = request.ID
	}
	id = p.deployed.locate(id)
	remote := aks.Lookup(p.deployed.world, id)
	if instance.Imported && remote.IsAbsent() {
		return cty.NilVal
	}
	state := request.Adopt(id, remote.WithoutOrigins())
	if state.Field("name").IsAbsent() {
		state = state.With("name", attribute(instance.Prior, "name").Or(attribute(instance.Written, "name")))
	}
	return tfvalue.FromARM(state)
}

func (m *managed) compareAzapi(diff azapi.Diff) {
	m.Action, m.Causes, m.Uncertain = diff.Action, diff.Causes, diff.Undecided
	isEdited := m.instance.Before != nil || m.instance.IsAdopted() // against a state, an unknown may be as it was
	if len(diff.MayReplace) > 0 && isEdited {
		m.Possible = aks.Replace
		m.replaced = m.explainReplacement(nil, diff.MayReplace)
	}
	if diff.Undecided {
		m.doubt(newUnchecked("", m.Origin, finding.Plain(
			"Some of its arguments are not known, and may change: check the output of `terraform show -json`.")))
	}
	if len(diff.UnreadTriggers) > 0 && !m.instance.FromPlanFile {
		m.doubt(newUnchecked("", m.placeOf("replace_triggers_refs"), finding.Textf(
			"Only a plan shows whether %s in replace_triggers_refs replaces it.", finding.Series(diff.UnreadTriggers))))
	}
	m.obeyTerraform()
}

func (p *planner) planAzapiReplacement(m *managed, prior azapi.Request, diff azapi.Diff) {
	request := p.writtenRequest(m.instance) // a replacement does not heed ignore_changes
	moves := slices.Contains(m.Causes, "name") || slices.Contains(m.Causes, "parent_id")
	if !moves && request.ID.Name() == m.was.Name() {
		request.ID = m.was
	}
	m.setID(request.ID)
	m.replaced = m.explainReplacement(nil, m.Causes)
	if len(diff.Omitted) > 0 {
		m.replaced.route = finding.Textf(
			"Set %s to %s, as it is deployed: replace_triggers_refs counts leaving it out as a change.",
			diff.Omitted[0].Key, diff.Omitted[0].Value)
	}
	put := request.Put()
	put.New = true
	m.operations = m.replace([]arm.Operation{prior.Delete()}, []arm.Operation{put})
}
