package check

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// reviewOrder reports the writes that nothing keeps from starting too early, whichever tool sends them.
func reviewOrder(p plan) (findings []Finding) {
	if p.deployed.stateUnread {
		return nil // everything looks new
	}
	o := newOrder(p)
	for _, c := range p.changes {
		if c.isSent() && !c.duplicate {
			findings = append(findings, o.missingDependency(c)...)
		}
	}
	return append(findings, o.races()...)
}

func newOrder(p plan) order {
	o := order{
		plan: p, writes: map[string][]*change{}, created: map[string]*change{}, nodeGroups: map[string]*change{},
	}
	for _, c := range p.changes {
		if !c.isSent() || c.partial {
			continue
		}
		key := c.ID.Key()
		o.writes[key] = append(o.writes[key], c)
		if len(o.writes[key]) == 1 && !c.mayExist && c.was == "" && aks.Lookup(p.deployed.world, c.ID).IsAbsent() {
			o.created[key] = c
			if c.Type == Cluster {
				o.nodeGroups[nodeGroupOf(c).Key()], o.newClusters = c, append(o.newClusters, c)
			}
			if !c.ID.Type().Is(arm.ResourceGroups) {
				o.slowToCreate = append(o.slowToCreate, c)
			}
		}
	}
	return o
}

// order is a plan, with its changes by the key of their IDs.
type order struct {
	plan
	writes     map[string][]*change // those that send a whole resource
	created    map[string]*change   // the first of those, if the resource is new
	nodeGroups map[string]*change   // the new clusters, by the key of the group that each makes

	newClusters  []*change
	slowToCreate []*change // all that is created but resource groups
}

// isSent reports whether the change writes its resource.
func (c *change) isSent() bool { return len(c.operations) > 0 && !c.idle && c.Action != aks.Delete }

// put returns the first PUT of the resource itself, and what that sends of its own.
func (c *change) put() (arm.Operation, arm.Value) {
	for _, op := range c.operations {
		if op.Method == http.MethodPut && op.ID.Equal(c.ID) {
			return op, op.Body(arm.Value{})
		}
	}
	return arm.Operation{}, arm.Value{}
}

// spell returns the user's name for a property of that PUT.
func (c *change) spell(path arm.Path) string {
	op, body := c.put()
	if op.Spell == nil || path == "" {
		return string(path)
	}
	return cmp.Or(op.Spell(body)(c.ID.Type(), path), string(path))
}

func nodeGroupOf(cluster *change) arm.ID {
	_, body := cluster.put()
	name := body.Get("properties.nodeResourceGroup")
	if name.IsUnset() {
		region := strings.ReplaceAll(body.Field("location").Text(), " ", "")
		name = arm.String(fmt.Sprintf("MC_%s_%s_%s", cluster.ID.ResourceGroup(), cluster.ID.Name(), region))
	}
	return arm.GroupID(cluster.ID.Subscription(), name.TextOrPlaceholder("node group of "+cluster.Address))
}

// mayPrecede reports whether a change is known not to wait for another.
func (o order) mayPrecede(c, other *change) bool {
	waits, known := o.waitsFor(c, other)
	return known && !waits
}

// mayComeEarly reports whether c waits for none of the changes that would make a resource.
func (o order) mayComeEarly(c *change, id arm.ID) bool {
	return !slices.ContainsFunc(o.writes[id.Key()], func(write *change) bool {
		return write == c || !o.mayPrecede(c, write)
	})
}

// need is a resource that must be there before another is written.
type need struct {
	*change
	field string // the argument that names it, if one does
	how   finding.Text
}

// needsOf returns the new resources that c lies in or, for a cluster or pool, refers to.
func (o order) needsOf(c *change) (needs []need) {
	if cluster := o.created[c.ID.Cluster().Key()]; cluster != nil {
		needs = append(needs, need{change: cluster, how: finding.Plain("belongs to")})
	}
	group := arm.GroupID(c.ID.Subscription(), c.ID.ResourceGroup())
	if cluster := o.nodeGroups[group.Key()]; cluster != nil && !group.Equal(c.ID) && cluster != c {
		needs = append(needs, need{change: cluster, how: finding.Plain("lies in the nodeResourceGroup of")})
	}
	if c.isNeighbour() || o.created[c.ID.Key()] != c {
		return needs
	}
	if own := o.created[group.Key()]; own != nil && c.Type == Cluster {
		needs = append(needs, need{change: own, how: finding.Plain("lies in the resource group")})
	}
	_, body := c.put()
	refer := func(path arm.Path, id arm.ID) {
		target := o.created[id.Key()]
		if target == nil && id.Type().Is(arm.Subnets) && o.declaresInline(id) {
			target = o.created[id.Parent().Key()]
		}
		if target != nil && target != c {
			field := c.spell(path)
			needs = append(needs, need{target, field, finding.Textf("names, in %s,", field)})
		}
	}
	for path, leaf := range body.Leaves() {
		if id, ok := leaf.ID(); ok {
			refer(path, id)
		}
	}
	const identities arm.Path = "identity.userAssignedIdentities"
	for id := range body.Get(identities).Fields() {
		refer(identities, arm.ID(id))
	}
	return needs
}

// declaresInline reports whether a subnet that no resource of its own declares is there after the apply.
func (o order) declaresInline(subnet arm.ID) bool {
	return !aks.Lookup(o.world, subnet).IsAbsent()
}

func (o order) missingDependency(c *change) []Finding {
	for _, n := range o.needsOf(c) {
		if !o.mayComeEarly(c, n.ID) {
			continue
		}
		f := finding.Finding{
			Rule: dependencyMissing, Field: n.field, Origin: c.placeOf(n.field),
			Related: []finding.Place{{Origin: n.Origin, Label: finding.Textf("%s", n.Address)}},
			Problem: finding.Textf("%s %s %s, which is created with it, but does not wait for that. "+
				"It is sent too early, and fails because that is not there yet.", c.Address, n.how, n.Address),
			Fix: finding.Textf("Refer to %s itself, or name it in %s.", n.Address, c.dependsOn()),
		}
		// A cluster takes minutes. Anything else may be ready in time, if it is quick or c has more to wait for.
		isSlow := n.Type == Cluster || n.ID.Type().Is(arm.VirtualNetworks) || n.ID.Type().Is(arm.Subnets)
		f.Guessed = !isSlow || o.isHeldUpLonger(c, n.change)
		return []Finding{{Finding: f, Address: c.Address}}
	}
	return nil
}

// isHeldUpLonger reports whether c waits for something new that other does not wait for.
func (o order) isHeldUpLonger(c, other *change) bool {
	slow := o.slowToCreate
	if other.Type == Cluster {
		slow = o.newClusters
	}
	return slices.ContainsFunc(slow, func(third *change) bool {
		return third != other && !o.mayPrecede(c, third) && o.mayPrecede(other, third)
	})
}

// dependsOn returns the word with which the user orders a change that is sent.
func (c *change) dependsOn() string {
	if c.operations[0].Client == arm.Deployment {
		return "dependsOn"
	}
	return "depends_on"
}
