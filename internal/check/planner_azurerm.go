package check

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/kubeprovider"
	"github.com/slipway-aks/slipway/internal/rollout"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// planAzurerm plans a cluster or pool under azurerm, or under Slipway's provider.
func (p *planner) planAzurerm(instance *terraform.Instance, resource *schema.Resource) (*managed, terraform.Answer) {
	version := p.versionOf(instance)
	if !version.IsSlipway() {
		p.provider = p.release.String()
	}
	written := resource.Decode(version, instance.Written)
	p.hide(written.Arguments)
	invalid := p.validate(instance, written)

	m := newManaged(instance, resource.ID(written.Arguments, p.subscriptionOf(instance), seedOf(instance)))
	if isRetyped(instance) {
		p.report(m.Address, finding.Finding{
			Rule: terraform.InvalidMove, Origin: m.Origin,
			Problem: finding.Textf("%s takes no move from another type, so the plan fails on that of %s.",
				instance.Address.Type, instance.MovedFrom.String()),
			Fix: finding.Textf("Forget that with a removed block instead. %s", m.importAdvice()),
		})
	}
	if was, prior := p.priorOf(m, written); was == "" {
		m.Action = aks.Create
		m.setID(p.locatePool(m.ID))
		m.planned = written.Plan(arm.Value{})
		m.operations = p.azurermOperations(m)
	} else {
		p.planExisting(m, written, was, prior)
	}
	if written.Arguments.Field("name").IsSecret() {
		m.Name = ""
	}
	if m.Type == Cluster {
		m.inlinePools = defaultPoolNames(written.Arguments, m.planned.Before)
	}
	m.review, m.locks = azurermReview{m, invalid}, azurerm.Locks(m.planned)

	answer := m.answer()
	answer.Planned = m.planned.Planned()
	if m.Action != aks.Create && m.Action != aks.Replace {
		for name, v := range answer.Planned {
			answer.Planned[name] = knownToTerraform(v)
		}
	}
	answer.Lacks = m.lacks
	if m.Type == Cluster {
		answer = kubeprovider.Trace(answer, m.ID)
	}
	return m, answer
}

// isRetyped reports whether a moved block gives an instance the state of another type.
func isRetyped(instance *terraform.Instance) bool { return instance.IsAdopted() && !instance.Imported }

// lacks is the [terraform.Answer.Lacks] of a cluster or pool.
func (m *managed) lacks(part arm.Path) (finding.Finding, bool) {
	if f, lacks := m.planned.Resource.Lacks(m.planned.Version, part); lacks || m.Type != Cluster {
		return f, lacks
	}
	return azurerm.Lacks(m.planned, m.instance.Ignored, part)
}

// planLookup plans the data source of a cluster or pool.
func (p *planner) planLookup(instance *terraform.Instance, resource *schema.Resource) terraform.Answer {
	id := resource.ID(tfvalue.ToARM(instance.Config), p.subscriptionOf(instance), seedOf(instance))
	p.lookups = append(p.lookups, lookup{instance, id})
	cluster, answer := p.azurermCluster(id), terraform.Answer{ID: id, Unknowns: unknownsOf(id)}
	answer.Lacks = func(part arm.Path) (finding.Finding, bool) {
		f, lacks := resource.Lacks(p.versionOf(instance), part)
		if lacks || cluster == nil || part == "service_principal[0]" { // the data source has one for any cluster
			return f, lacks
		}
		return azurerm.Lacks(cluster.planned, cluster.instance.Ignored, part)
	}
	if !id.Type().Is(arm.Clusters) {
		return answer
	}
	if instance.Reason != terraform.Waiting && !instance.Exists() && !instance.FromPlanFile {
		answer.Planned = tfvalue.Attributes(tfvalue.FromARM(fixedAttributes(p.world.Get(id))))
	}
	return kubeprovider.Trace(answer, id)
}

// fixedAttributes returns what a data source reads of a deployed cluster, as far as that is known and cannot have
// changed since the cluster was made.
func fixedAttributes(cluster arm.Value) arm.Value {
	attributes := arm.Object()
	if location := cluster.Field("location"); location.Text() != "" && !location.IsSecret() {
		attributes = attributes.With("location", arm.String(arm.Region(location.Text())))
	}
	for name, path := range map[arm.Path]arm.Path{
		"dns_prefix": "properties.dnsPrefix", "node_resource_group": "properties.nodeResourceGroup",
	} {
		if value := cluster.Get(path); value.Text() != "" && !arm.HasPlaceholder(value.Text()) {
			attributes = attributes.With(name, value)
		}
	}
	return attributes
}

// defaultPoolNames returns what the default pool is called in each of a cluster's sets of attributes.
func defaultPoolNames(attributes ...arm.Value) (names []string) {
	for _, cluster := range attributes {
		if name := cluster.Get("default_node_pool.name"); !name.IsUnset() {
			names = append(names, name.Text())
		}
	}
	return names
}

func (p *planner) versionOf(instance *terraform.Instance) schema.Version {
	if instance.Provider.Type() == "slipway" {
		return schema.Slipway
	}
	return p.release.Version
}

// locatePool returns the ID of a new pool below its cluster as that is deployed.
func (p *planner) locatePool(id arm.ID) arm.ID {
	if id.Type().Is(arm.Pools) {
		return p.deployed.locate(id)
	}
	return id
}

// validate reports what the provider refuses before it plans anything, and returns those arguments.
func (p *planner) validate(instance *terraform.Instance, written *schema.Config) (invalid []string) {
	address := instance.Address.String()
	switch {
	case instance.FromPlanFile:
	case written.Version.Major < schema.Oldest.Major:
		p.skip(address, instance.Origin, finding.Textf(
			"Skipped the names and values of arguments, because %s is older than any release that Slipway knows.",
			written.Version))
	default:
		for _, f := range written.Validate() {
			if instance.Exists() {
				f.Existence = finding.Exists
			}
			f.Origin = cmp.Or(f.Origin, instance.Place(f.Field))
			p.report(address, f)
			if f.IsError() {
				invalid = append(invalid, f.Field)
			}
		}
		p.validateIgnored(instance, written)
	}
	return invalid
}

// azurermOperations returns what m's provider sends for m.planned.
func (p *planner) azurermOperations(m *managed) []arm.Operation {
	if !m.planned.Version.IsSlipway() {
		return azurerm.Operations(m.planned, m.ID, p.world)
	}
	route := rollout.Plan(m.planned, p.situation(m))
	m.findings = append(m.findings, route.Findings...)
	return route.Operations
}

func (p *planner) azurermDeletion(version schema.Version, id arm.ID) []arm.Operation {
	if version.IsSlipway() {
		return rollout.Deletion(id, p.world.Get(id.Cluster()))
	}
	return azurerm.Deletion(version, id)
}

// situation returns what Slipway's provider would know, and be allowed, when it plans m.
func (p *planner) situation(m *managed) rollout.Situation {
	consent := rollout.ConsentFrom(p.getenv)
	for name, list := range consent.Arguments() {
		for _, item := range attribute(m.instance.Provider.Config, name).Items() {
			*list = append(*list, item.Text())
		}
	}
	m.consent = consent
	return rollout.Situation{ID: m.ID, World: p.world, Date: p.date, Consent: consent}
}

func spellerOf(c *schema.Change, id arm.ID) func(body arm.Value) arm.Speller {
	return func(body arm.Value) arm.Speller { return c.Speller(id, body) }
}

// knownToTerraform marks the unknowns that a resource which stays has in its
// state, so that none of them makes a count fail.
func knownToTerraform(planned cty.Value) cty.Value {
	marked, err := cty.Transform(planned, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if _, awaited := tfvalue.Awaits(v.Marks()); !v.IsKnown() && !awaited {
			v = v.WithSameMarks(tfvalue.Unknown(azurerm.InState(arm.Unknown{}), v.Type()))
		}
		return v, nil
	})
	if err != nil {
		return planned
	}
	return marked
}
