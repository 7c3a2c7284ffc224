package analysis

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// InPlan checks each declaration of a resource of type t once, with the whole configuration in sight as its
// apply leaves it. For pools, that includes those that a cluster declares inline. Only `check` has a
// configuration, so neither the provider nor the sandbox runs such a rule. It alone may call what this file declares.
//
// What is deployed does not excuse a fault, but one in a resource that is not written only warns.
func InPlan(t arm.Type, run func(*Pass, *Resource)) Check {
	check := EachResource(t, run)
	check.inPlan = true
	return check
}

// Review is what the rules of [InPlan] make of one declaration.
type Review struct {
	Findings  []finding.Finding
	Unchecked []finding.Unchecked
	// Missed are the types among which a finding's rule searched in vain, so that another root may excuse it.
	Missed []arm.Type
}

// Review applies the rules of [InPlan], and returns one review for each of the declarations.
func (s *Set) Review(c resource.Configuration) []Review {
	shared := &configuration{Configuration: c, byID: map[string][]*resource.Declaration{}}
	for _, d := range c.Declarations {
		shared.byID[d.ID.Key()] = append(shared.byID[d.ID.Key()], d)
	}
	reviews := make([]Review, len(c.Declarations))
	for i, d := range c.Declarations {
		rules := s.inPlan[strings.ToLower(string(d.ID.Type()))]
		if len(rules) == 0 {
			continue
		}
		p := newPass(Input{Request: d.Request, World: c.After, Before: d.Before, After: d.After})
		p.configuration, p.target.declaration = shared, d
		if p.cluster != p.target {
			p.cluster.before = shared.before(p.cluster.id)
		}
		for _, rule := range rules {
			p.review(rule, &reviews[i])
		}
		reviews[i].Unchecked = p.unchecked()
	}
	dropRepeatsOfAmendments(reviews, c.Declarations)
	return reviews
}

// dropRepeatsOfAmendments keeps one finding for a fault of a resource that several declarations write.
// The review of each sees the resource as all of them leave it. The first of the gravest stays.
func dropRepeatsOfAmendments(reviews []Review, declarations []*resource.Declaration) {
	type subject struct{ rule, resource string }
	type reported struct {
		finding.Finding
		by int // the position of its declaration
	}
	reports := map[subject][]reported{}
	for i := range reviews {
		for _, f := range reviews[i].Findings {
			s := subject{f.Rule.ID, f.Resource.Key()}
			reports[s] = append(reports[s], reported{f, i})
		}
	}
	for i := range reviews {
		reviews[i].Findings = slices.DeleteFunc(reviews[i].Findings, func(f finding.Finding) bool {
			return slices.ContainsFunc(reports[subject{f.Rule.ID, f.Resource.Key()}], func(other reported) bool {
				isAmended := declarations[i].Amends || declarations[other.by].Amends
				isSame := slices.EqualFunc(f.Values, other.Values, arm.Value.Identical) &&
					(len(f.Values) > 0 || f.Path == other.Path)
				return isAmended && isSame && other.by != i &&
					(other.Level() > f.Level() || other.Level() == f.Level() && other.by < i)
			})
		})
	}
}

// review runs one rule. What it reports after a search stands only if nothing out of sight can excuse it.
func (p *Pass) review(rule *entry, review *Review) {
	reports := p.apply(rule)
	if p.configuration.Elsewhere != nil && slices.ContainsFunc(reports, report.followsSearch) {
		skips := p.skips
		p.seesOtherRoots, p.skips = true, nil
		withOthers := p.apply(rule)
		p.seesOtherRoots, p.skips = false, skips
		reports = slices.DeleteFunc(reports, func(r report) bool {
			return r.followsSearch() && !slices.ContainsFunc(withOthers, r.samePlace)
		})
	}
	for _, r := range reports {
		if mayHide := p.configuration.MayHide; mayHide != nil && slices.ContainsFunc(r.searched, mayHide) {
			r.at.value = arm.NotSupplied.Because("what it needs may be in a part that was not read").
				From(r.finding.Origin)
			p.noteSkip(r.at)
			continue
		}
		r.finding.NotSent = p.target.declaration.NotSent
		review.Findings, review.Missed = append(review.Findings, r.finding), append(review.Missed, r.searched...)
	}
}

func (r report) followsSearch() bool { return len(r.searched) > 0 }

// configuration is a [resource.Configuration] with the indexes that its passes share.
type configuration struct {
	resource.Configuration
	byID    map[string][]*resource.Declaration
	byType  map[string][]arm.ID // filled as types are asked for
	written map[string]bool     // by lower-case type, once it is asked for
	alike   map[*entry]map[string][]arm.ID
}

// declarationOf returns the declaration that makes a resource, or else the one that deletes it, or nil.
func (c *configuration) declarationOf(id arm.ID) (found *resource.Declaration) {
	declarations, _ := arm.ByKey(c.byID, id)
	for _, d := range declarations {
		if !d.Amends && (found == nil || found.Delete) {
			found = d
		}
	}
	return found
}

func (c *configuration) before(id arm.ID) arm.Value {
	if d := c.declarationOf(id); d != nil {
		return d.Before
	}
	return c.Before.Get(id).Or(c.After.Get(id))
}

// idsOf returns the resources of a type that are in sight after the apply.
func (c *configuration) idsOf(t arm.Type) []arm.ID {
	key := strings.ToLower(string(t))
	if ids, isListed := c.byType[key]; isListed {
		return ids
	}
	var ids []arm.ID
	for _, r := range c.After.All(t) {
		ids = append(ids, r.ID)
	}
	for _, d := range c.Declarations { // a world keeps pools inside their clusters
		if t.Is(arm.Pools) && d.ID.Type().Is(t) && !d.Delete && !d.Amends && c.After.Get(d.ID).IsAbsent() {
			ids = append(ids, d.ID)
		}
	}
	if c.byType == nil {
		c.byType = map[string][]arm.ID{}
	}
	c.byType[key] = ids
	return ids
}

// InSight returns every resource of a type that this configuration declares or that is known to be deployed,
// as the apply leaves it. It is for a rule about what is there, such as two resources that collide.
func (p *Pass) InSight(t arm.Type) []*Resource {
	var resources []*Resource
	for _, id := range p.configuration.idsOf(t) {
		resources = append(resources, p.Lookup(id))
	}
	return resources
}

// All is [Pass.InSight] for a rule about what is missing. What the check reports afterwards is dropped if
// the resources of another root excuse it, and is listed as unchecked if a part that was not read may.
func (p *Pass) All(t arm.Type) []*Resource {
	if !slices.Contains(p.searched, t) {
		p.searched = append(slices.Clip(p.searched), t)
	}
	resources := p.InSight(t)
	if p.seesOtherRoots {
		for _, r := range p.configuration.Elsewhere(t) {
			resources = append(resources, &Resource{
				pass: p, id: r.ID, kind: t, before: r.Body, after: r.Body, isOfOtherRoot: true,
			})
		}
	}
	return resources
}

// Writes reports whether the apply makes, changes or deletes a resource of one of the types.
func (p *Pass) Writes(types ...arm.Type) bool {
	c := p.configuration
	if c.written == nil {
		c.written = map[string]bool{}
		for _, d := range c.Declarations {
			key := strings.ToLower(string(d.ID.Type()))
			c.written[key] = c.written[key] || !d.NotSent && (d.Delete || !d.Before.Identical(d.After))
		}
	}
	return slices.ContainsFunc(types, func(t arm.Type) bool { return c.written[strings.ToLower(string(t))] })
}

// HasListed reports whether [Pass.All] has all that Azure holds of a type in the subscription of id.
func (p *Pass) HasListed(t arm.Type, id arm.ID) bool {
	return p.configuration.Listed != nil && p.configuration.Listed(id.Subscription(), t)
}

// declared returns the declaration of the resource or, for an inline pool, of its cluster. It may be nil.
func (r *Resource) declared() *resource.Declaration {
	switch {
	case r.declaration != nil || r.isOfOtherRoot:
		return r.declaration
	case r.inline != "" && r.written:
		return r.pass.target.declaration
	}
	c := r.pass.configuration
	if d := c.declarationOf(r.id); d != nil {
		return d
	}
	// What has no declaration of its own, but is new, was declared inline.
	isInline := r.id.Type().Parent() != "" && !r.after.IsUnknown() && !r.after.IsAbsent()
	if parent := c.declarationOf(r.id.Parent()); parent != nil && isInline && (r.IsNew() || parent.Before.IsAbsent()) {
		return parent
	}
	return nil
}

// IsDeclared reports whether this configuration manages the resource, and goes on doing so.
func (r *Resource) IsDeclared() bool { return r.declared() != nil && !r.declared().Delete }

// IsCreated reports whether this apply makes the resource, or makes it anew.
func (r *Resource) IsCreated() bool {
	return r.IsDeclared() && (r.IsNew() || r.declared().Before.IsAbsent())
}

// IsDeleted reports whether this apply deletes the resource for good.
func (r *Resource) IsDeleted() bool { return r.declared() != nil && r.declared().Delete }

// IsSent reports whether this apply sends a request to the resource.
func (r *Resource) IsSent() bool { return r.declared() != nil && !r.declared().NotSent }

// Address returns the user's name for the declaration, or "" if the configuration has none.
func (r *Resource) Address() string {
	if d := r.declared(); d != nil {
		return d.Address
	}
	return ""
}

// WaitsFor reports whether the resource is applied only after another, through any chain of dependencies.
// It is false unless the configuration declares both. It stops the check if the input does not show that.
func (r *Resource) WaitsFor(other *Resource) bool {
	later, earlier := r.declared(), other.declared()
	if later == nil || earlier == nil || later == earlier {
		return false
	}
	waits, known := r.pass.configuration.WaitsFor(later, earlier)
	if !known {
		r.Name().Skip(finding.Textf("a plan does not show all that a resource waits for; check its source"))
	}
	return waits
}

// Amendments returns the resource once for each declaration that only amends it, such as an association
// or an azapi_update_resource. [Property.Asked] tells what each one sets.
func (r *Resource) Amendments() (amendments []*Resource) {
	for _, d := range r.pass.configuration.byID[r.id.Key()] {
		if d.Amends && !r.isOfOtherRoot {
			amendments = append(amendments, &Resource{
				pass: r.pass, id: r.id, kind: r.kind, before: r.before, after: r.after, asked: d.Body, declaration: d,
			})
		}
	}
	return amendments
}

// IsAmendment reports whether the declaration only writes some properties of the resource.
func (r *Resource) IsAmendment() bool { return r.declared() != nil && r.declared().Amends }
