package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azapi"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/resourcetype"
	"github.com/slipway-aks/slipway/internal/rollout"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// planner stands in for the providers while Terraform's graph is walked. It asks
// the package of each instance's provider, and collects the answers as a plan.
type planner struct {
	plan
	release azurerm.Release
	getenv  func(name string) string
	date    time.Time

	requirements map[string]terraform.Requirement // by the source of each provider
	lookups      []lookup                         // the data sources whose IDs are known

	managed []*managed
	owners  map[ownership]*managed
	// unplaced are the types of which some resource is amended, and it is not known which.
	unplaced []arm.Type
}

// ownership is a resource that the configuration declares. For a neighbour it
// includes the Terraform type, since several types write to one subnet.
type ownership struct{ key, neighbourType string }

// managed is a change that Terraform makes.
type managed struct {
	*change
	instance *terraform.Instance
	replaced replacementCause // if the action is or may be a replacement
	// planned is what azurerm or Slipway's provider plans, and nil for any other type.
	planned *schema.Change
	earlier *schema.Config  // the source of the before, if that is source
	body    arm.Value       // what azapi sends
	consent rollout.Consent // what Slipway's provider is told to let through
}

func newPlanner(d deployment, release azurerm.Release, getenv func(string) string, date time.Time) *planner {
	return &planner{plan: newPlan(d), release: release, getenv: getenv, date: date, owners: map[ownership]*managed{}}
}

func newManaged(instance *terraform.Instance, id arm.ID) *managed {
	address := instance.Address.String()
	if instance.Reason == terraform.Deposed {
		address += " (deposed)" // it shares its address with its replacement
	}
	c := newChange(address, id, instance.Origin)
	c.call, c.locate = instance.Call, instance.Place
	return &managed{change: c, instance: instance}
}

// planInstance adds an instance to the plan, and returns its change if it has one.
func (p *planner) planInstance(instance *terraform.Instance) (m *managed, answer terraform.Answer) {
	name, isData := instance.Address.Type, instance.Address.Data
	resource := schema.Lookup(name, isData)
	neighbour, isNeighbour := azurerm.LookupNeighbour(name)
	switch {
	case resource != nil && !isData:
		m, answer = p.planAzurerm(instance, resource)
	case resource != nil && resource.Type != "":
		answer = p.planLookup(instance, resource)
	case resource == schema.VersionsData:
		answer = planVersions(instance)
	case isNeighbour:
		m, answer = p.planNeighbour(instance, neighbour)
	case isAzapi(name):
		m, answer = p.planAzapi(instance)
	}
	if m != nil {
		p.manage(m)
	}
	if m == nil || m.isNeighbour() {
		if live := p.answerFromSnapshot(instance, answer.ID); live != cty.NilVal {
			answer.Planned = tfvalue.Attributes(live)
		}
	}
	return m, answer
}

// manage adds the change of an instance that the configuration has.
func (p *planner) manage(m *managed) {
	owner := p.owners[m.ownership()]
	if owner == nil && !m.amends {
		p.owners[m.ownership()] = m
	}
	if m.was == "" && m.Action == aks.Create {
		m.mayExist = p.mayExist(m.instance)
		if m.mayExist && m.instance.Imported {
			m.unseen = finding.Plain(
				"It is imported, so only a plan shows what changes: check the output of `terraform show -json`.")
		}
	}
	m.duplicate = owner != nil && (m.Action == aks.Create || m.Action == aks.Replace)
	p.managed = append(p.managed, m)
	p.add(m.change)
}

func (m *managed) ownership() ownership {
	if m.isNeighbour() {
		return ownership{m.ID.Key(), m.instance.Address.Type}
	}
	return ownership{key: m.ID.Key()}
}

// isDeclared reports whether an instance that has been planned so far has the given cluster's or pool's ID.
func (p *planner) isDeclared(id arm.ID) bool { return p.owners[ownership{key: id.Key()}] != nil }

func (p *planner) planNeighbour(instance *terraform.Instance, n azurerm.Neighbour) (*managed, terraform.Answer) {
	attributes := tfvalue.ToARM(instance.Config)
	if instance.FromPlanFile {
		attributes = tfvalue.ToARM(instance.Planned()).Or(attributes)
	}
	p.hide(attributes)
	id := n.ID(attributes.Without("id"), p.subscriptionOf(instance), seedOf(instance))
	if was, ok := attribute(instance.Prior, "id").ID(); ok && id.MayEqual(was) {
		id = was
	}
	answer := terraform.Answer{ID: id, Immutable: n.ForceNew(), Unknowns: n.Unknowns(id)}
	if unknown, ok := n.UnusualID(id, attributes, instance.Address.Data, p.lowestAzuread); ok {
		answer.Unknowns["id"] = unknown
	}
	if instance.Address.Data && instance.Reason != terraform.Waiting && !p.deployed.isLive(id) {
		answer.Planned = tfvalue.Attributes(tfvalue.FromARM(n.Read(p.world.Get(id))))
	}
	if n.ARM == arm.SignedInPrincipal && instance.Reason != terraform.Waiting && !instance.Exists() {
		if subscription := p.signedInSubscription(instance); subscription != "" {
			answer.Planned = map[string]cty.Value{"subscription_id": cty.StringVal(subscription)}
		}
	}
	if !instance.Address.Data && id == "" {
		p.unplaced = append(p.unplaced, n.ARM)
	}
	if instance.Address.Data && id != "" {
		p.lookups = append(p.lookups, lookup{instance, id})
	}
	if instance.Address.Data || id == "" {
		return nil, answer
	}
	m := newManaged(instance, id)
	m.operations, m.partial = []arm.Operation{n.Write(id, attributes)}, n.Amends != ""
	return m, answer
}

func (p *planner) lowestAzuread() int {
	lowest, _ := p.requirements["hashicorp/azuread"].Majors(azurerm.AzureadWithPaths)
	return lowest
}

// signedInSubscription returns the subscription of a client config that is new to a state: that of its
// provider block, or else the one that all of the state is in. It returns "" if neither is known.
func (p *planner) signedInSubscription(instance *terraform.Instance) string {
	if p.deployed.state == nil || instance.FromPlanFile {
		return ""
	}
	if stated := attribute(instance.Provider.Config, "subscription_id"); stated.IsSet() && !stated.HasSecret() {
		return stated.Text()
	}
	for _, object := range p.deployed.state.Objects {
		id, _ := attribute(object.Value, "id").ID()
		if other := id.Subscription(); other != "" && !strings.EqualFold(other, p.deployed.subscription) {
			return ""
		}
	}
	return p.deployed.subscription
}

// planDeletions adds the instances that have left the configuration. They come
// last, because another address may have taken the place of one.
func (p *planner) planDeletions(instances []*terraform.Instance) {
	for _, instance := range instances {
		if instance.Action != terraform.Delete || instance.Address.Data {
			continue
		}
		if m := p.planDeletion(instance); m != nil {
			m.Action, m.was = aks.Delete, m.ID
			if p.owners[m.ownership()] != nil {
				m.operations = nil
			}
			p.managed = append(p.managed, m)
			p.add(m.change)
		}
	}
}

func (p *planner) planDeletion(instance *terraform.Instance) *managed {
	name, prior := instance.Address.Type, tfvalue.ToARM(instance.Prior)
	if n, ok := azurerm.LookupNeighbour(name); ok {
		m := newManaged(instance, n.ID(prior, p.subscriptionOf(instance), seedOf(instance)))
		m.operations, m.partial = []arm.Operation{n.Deletion(m.ID)}, n.Amends != ""
		return m
	}
	id, _ := prior.Field("id").ID()
	id = cmp.Or(p.deployed.applied[instance.Before].id, id)
	m := newManaged(instance, id)
	switch {
	case id == "":
		return nil
	case name == azapi.Resource:
		request := azapi.Decode(prior, p.subscriptionOf(instance), seedOf(instance))
		request.ID = id
		m.operations = []arm.Operation{request.Delete()}
	case schema.Lookup(name, false) != nil:
		m.operations = p.azurermDeletion(p.versionOf(instance), id)
	default:
		return nil
	}
	return m
}

// noteIdleChanges takes account of the actions that Terraform chose for the
// types whose provider is not modelled, by comparing their arguments.
func (p *planner) noteIdleChanges() {
	for _, m := range p.managed {
		m.idle = m.instance.Action == terraform.None && !p.deployed.snapshot.differsFrom(m.change)
		m.anew, m.ignored = m.instance.Action == terraform.Replace, m.instance.Ignored
		was, _ := attribute(m.instance.Prior, "id").ID()
		if m.anew && m.isNeighbour() && !m.instance.CreateBeforeDestroy && !was.MayEqual(m.ID) {
			m.replaces = was
			p.removeReplaced(m)
		}
	}
}

// removeReplaced takes a neighbour out of the plan's world, if its replacement has another ID.
func (p *planner) removeReplaced(m *managed) {
	old := p.planDeletion(m.instance)
	if old == nil || old.ID == "" || old.ID.MayEqual(m.ID) || p.owners[old.ownership()] != nil {
		return
	}
	for _, op := range old.operations {
		place(p.world, op)
	}
}

// obeyTerraform lets Terraform's own decision override the provider's.
func (m *managed) obeyTerraform() {
	instance := m.instance
	reason := instance.Reason
	forced := reason == terraform.Tainted || reason == terraform.Triggered || reason == terraform.Requested
	if !forced && !instance.FromPlanFile {
		return
	}
	switch {
	case forced || instance.Action == terraform.Replace:
		if m.Action != aks.Replace {
			m.Action, m.Causes = aks.Replace, slices.Clone(instance.Causes)
		}
		if forced && !slices.Contains(m.Causes, string(instance.Reason)) {
			m.Causes = append(m.Causes, string(instance.Reason))
		}
	case instance.Action == terraform.None:
		m.Action, m.Causes, m.Changes = aks.None, nil, nil
	case m.Action == aks.None || m.Action == aks.Replace:
		m.Action, m.Causes = aks.Update, slices.Clone(instance.Causes)
	}
	m.Uncertain, m.Possible = false, aks.None
}

// answer returns m's action as a provider gives it to Terraform.
func (m *managed) answer() terraform.Answer {
	answer := terraform.Answer{ID: m.ID, Action: terraform.Update, Causes: m.Causes, Unknowns: unknownsOf(m.ID)}
	switch m.Action {
	case aks.None, aks.Create:
		answer.Action = terraform.None
	case aks.Replace:
		answer.Action = terraform.Replace
	}
	return answer
}

// replace returns the operations of a replacement, in the order that Terraform
// gives them. Under one ID the new resource cannot come first, which a rule reports.
func (m *managed) replace(deletion, creation []arm.Operation) []arm.Operation {
	for i := range deletion {
		deletion[i].Intermediate = true
	}
	if m.instance.CreateBeforeDestroy && !m.ID.Equal(m.was) {
		return slices.Concat(creation, deletion)
	}
	return slices.Concat(deletion, creation)
}

// doubt lists a reason why m's resource may change after all.
func (m *managed) doubt(u Unchecked) {
	u.Address, u.HidesChange = m.Address, true
	m.unchecked = append(m.unchecked, u)
}

// subscriptionOf returns the subscription to write into an instance's ID. Without a
// snapshot it only has to make references meet, so that of an alias is a placeholder.
func (p *planner) subscriptionOf(instance *terraform.Instance) string {
	if id, ok := attribute(instance.Prior, "id").ID(); ok && id.Subscription() != "" {
		return id.Subscription()
	}
	if stated := attribute(instance.Provider.Config, "subscription_id").Text(); stated != "" && p.deployed.snapshot != nil {
		return stated
	}
	if instance.Provider.Alias != "" {
		return arm.Placeholder(instance.Provider.Alias)
	}
	return cmp.Or(p.deployed.subscription, p.deployed.defaultSubscription, arm.UnknownSubscription)
}

// seedOf returns what stands for an instance's name if that is not known.
func seedOf(instance *terraform.Instance) string {
	return cmp.Or(instance.MovedFrom, instance.Address).String()
}

// mayExist reports whether an instance with no prior state is deployed all the same.
func (p *planner) mayExist(instance *terraform.Instance) bool {
	inUnreadPart := p.deployed.state != nil && slices.ContainsFunc(p.deployed.state.Partial, func(unread string) bool {
		return unread == "" || strings.HasPrefix(instance.Address.Resource()+".", unread+".")
	})
	return !instance.Exists() && (instance.Imported || inUnreadPart)
}

// attribute returns one attribute of an object, or an absent value.
func attribute(object cty.Value, name string) arm.Value {
	if object == cty.NilVal || !object.Type().IsObjectType() || !object.Type().HasAttribute(name) {
		return arm.Value{}
	}
	if unmarked, _ := object.Unmark(); unmarked.IsNull() {
		return arm.Value{}
	}
	return tfvalue.ToARM(object.GetAttr(name))
}

func unknownsOf(id arm.ID) map[string]arm.Unknown { return resourcetype.Of(id.Type()).Unknowns(id) }
