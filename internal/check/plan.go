package check

import (
	"context"
	"slices"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// makePlan returns what the user's tool would do with src, given what is deployed.
func makePlan(ctx context.Context, src *source, d deployment, date time.Time) (plan, error) {
	switch src.kind {
	case terraformSource, terraformPlan:
		return planTerraform(src, d, date)
	case armTemplate:
		return planTemplate(ctx, src, d, date)
	default:
		return planRunning(src, d, date)
	}
}

// plan is what a tool would do with one root module or template.
type plan struct {
	deployed deployment // what it starts from
	// world is what is deployed, with every neighbour as the plan leaves it. So a
	// rule sees a route table even if nothing makes the cluster wait for it.
	world   *arm.Inventory
	changes []*change // in the order in which they are applied

	// waitsFor reports whether one change is applied only after another, and whether that can be told.
	waitsFor func(later, earlier *change) (waits, known bool)
	// mayHide, if set, reports whether a part of the input that was skipped may declare a resource of a type.
	mayHide func(arm.Type) bool
	// deletesNothing means that the tool leaves in place what the input no longer declares, as ARM does.
	deletesNothing bool

	findings     []Finding // what the tool has against the input itself
	consequences []Finding // what the changes lead to, given their order and what is deployed
	unchecked    []Unchecked
	missing      []MissingValue
	instances    []*terraform.Instance
	ifEmpty      []Unchecked  // what to say if it comes to no cluster, pool or window
	ignoredKeys  []ignoredKey // of a template
	provider     string       // the release of azurerm, in words, if a cluster or pool uses it
	secrets      []arm.Value
}

// change is what a tool does to one resource.
type change struct {
	// Resource is what the tool plans. The judge adds what AKS makes of that.
	Resource
	// was is the resource's ID before the change, or "" if the tool takes it as new.
	was arm.ID

	operations []arm.Operation
	// restatement is a request that would change nothing. If no operation writes the
	// resource, it is judged in their place, for the faults of what keeps running.
	restatement *arm.Operation
	// sendsWhole means that the tool sends the user's body without comparing it, so
	// that only the model can say what changes.
	sendsWhole bool
	// lacksSecrets means that its before was read from Azure, and has nothing that AKS never gives back.
	lacksSecrets bool
	// needsExisting is set if the operations can only amend a deployed resource. It says what to do without one.
	needsExisting finding.Text
	// targetMissing, if set, is reported in place of that, since the resource is not merely out of sight.
	targetMissing *finding.Finding
	// amends means that the change counts towards that of the resource with its ID, if the plan has one.
	amends bool
	// partial means that it writes only some properties of a resource, which may be a neighbour.
	partial bool
	// anew means that a neighbour is replaced.
	anew bool
	// replaces is the neighbour under another ID that is deleted first, and ignored is its ignore_changes.
	replaces arm.ID
	ignored  []string
	// idle means that a neighbour or an amendment is not sent, because none of its arguments differs.
	idle bool
	// queues means that azapi is told to wait for a lock, or to send it again if it fails.
	queues bool
	// locks are those that azurerm holds while it writes.
	locks []arm.ID
	// nameTaken is the finding for a create that finds its ID in use. It is nil if that proves nothing.
	nameTaken *finding.Finding
	// duplicate means that an earlier change of the plan has the same ID.
	duplicate bool
	// mayExist means that it has no prior state, but is imported or in a part of the before that was not read.
	mayExist bool
	// unseen is set if it was judged as new, but may not be. It says why, and makes the action undecided.
	unseen finding.Text
	// mayRename are the live resources of which Terraform deletes one, if the change turns out to be a rename.
	mayRename []arm.ID
	// inlinePools are the names of those that a cluster declares itself. One that is not known is "".
	inlinePools []string

	findings  []finding.Finding // the tool's own
	unchecked []Unchecked
	review    reviewer // may be nil

	// call is the block of the root module that leads to the resource.
	call arm.Origin
	// locate, if set, returns where a field is written or would be.
	locate func(field string) arm.Origin
}

// reviewer is what a tool has to add once AKS's answer to its operations is known.
type reviewer interface {
	// review returns AKS's findings about c with the tool's own. World is as c leaves it.
	review(c *change, findings []finding.Finding, world arm.World) []finding.Finding
}

// newChange starts the change of the resource id.
func newChange(address string, id arm.ID, origin arm.Origin) *change {
	c := &change{Resource: Resource{Address: address, Origin: origin}}
	c.setID(id)
	return c
}

func (c *change) setID(id arm.ID) {
	c.ID, c.Type, c.Name = id, typeOf(id.Type()), ""
	if !arm.HasPlaceholder(id.Name()) {
		c.Name = id.Name()
	}
}

// isNeighbour reports whether the resource is one that reports do not list.
func (c *change) isNeighbour() bool { return c.Type == "" }

// placeOf returns where a field is written, or else where the resource is.
func (c *change) placeOf(field string) arm.Origin {
	if c.locate == nil || field == "" {
		return c.Origin
	}
	return c.locate(field)
}

// restate returns a request that sends a resource back as it is deployed.
func restate(id arm.ID, apiVersion string, client arm.Client, spell func(arm.Value) arm.Speller) *arm.Operation {
	return &arm.Operation{
		ID: id, APIVersion: apiVersion, Client: client, Spell: spell,
		Body: func(current arm.Value) arm.Value { return aks.Writable(id.Type(), current) },
	}
}

// add appends a change. A neighbour takes effect in the plan's world at once.
func (p *plan) add(c *change) {
	p.changes = append(p.changes, c)
	if c.isNeighbour() {
		for _, op := range c.operations {
			place(p.world, op)
		}
	}
}

func (p *plan) report(address string, f finding.Finding) {
	p.findings = append(p.findings, Finding{Finding: f, Address: address})
}

// skip records something that could not be judged.
func (p *plan) skip(address string, origin arm.Origin, reason finding.Text) {
	p.unchecked = append(p.unchecked, newUnchecked(address, origin, reason))
}

// hide keeps the secret parts of values, and a proxy's login among them, out of every message and excerpt.
func (p *plan) hide(values ...arm.Value) {
	for _, v := range values {
		p.secrets = appendProxyLogins(p.secrets, "", v)
		if v.HasSecret() {
			p.secrets = append(p.secrets, v)
		}
	}
}

func newPlan(d deployment) plan {
	return plan{deployed: d, world: d.world.Clone(), secrets: slices.Clip(d.secrets)}
}
