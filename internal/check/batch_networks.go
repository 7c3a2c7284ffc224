package check

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// networks is what one check has to do with the networks of others in the same
// command. People often declare a network in one root and a cluster in another.
type networks struct {
	declared []*network
	// wanted are the subnets that its clusters and pools are in, and that it does not declare.
	wanted []arm.ID
}

// network is a virtual network as far as one root or template declares it.
type network struct {
	id          arm.ID
	environment string
	within      []arm.Resource // itself and its subnets
	beside      []arm.Resource // what those refer to, such as route tables, with their children
	secrets     []arm.Value
}

// networksOf returns the networks of a plan, given what AKS makes of it.
func networksOf(p plan, j judgement, environment string) networks {
	var n networks
	seen := map[string]bool{}
	for _, c := range p.changes {
		id := c.ID
		if id.Type().Is(arm.Subnets) {
			id = id.Parent()
		}
		if id.Type().Is(arm.VirtualNetworks) && !seen[id.Key()] && !arm.HasPlaceholder(id.Name()) {
			seen[id.Key()] = true
			n.declared = append(n.declared, readNetwork(p, id, environment))
		}
	}
	for i := range j.resources {
		for _, value := range j.resources[i].After.Leaves() {
			id, _ := value.ID()
			if !id.Type().Is(arm.Subnets) || arm.HasPlaceholder(id.Name()+id.Parent().Name()) {
				continue
			}
			isLacking := p.world.Presence(id) == arm.NotRead ||
				p.deployed.snapshot.shows(id) == arm.Absent && !seen[id.Parent().Key()]
			if isLacking && !slices.Contains(n.wanted, id) {
				n.wanted = append(n.wanted, id)
			}
		}
	}
	return n
}

func readNetwork(p plan, id arm.ID, environment string) *network {
	n := &network{id: id, environment: environment, within: p.world.List(id, arm.Subnets), secrets: p.secrets}
	for _, subnet := range n.within {
		table, _ := subnet.Body.Get("properties.routeTable.id").ID()
		if body := p.world.Get(table); !body.IsAbsent() {
			n.beside = append(n.beside, arm.Resource{ID: table, Body: body})
			n.beside = append(n.beside, p.world.List(table, table.Type()+"/routes")...)
		}
	}
	if body := p.world.Get(id); !body.IsAbsent() {
		n.within = append(n.within, arm.Resource{ID: id, Body: body})
	}
	return n
}

// declares reports whether n has a subnet that the given one may be, for a check in an environment.
func (n *network) declares(subnet arm.ID, environment string) bool {
	return mayShare(n.environment, environment) && slices.ContainsFunc(n.within, func(r arm.Resource) bool {
		return r.ID.MayEqual(subnet) && strings.EqualFold(r.ID.Name(), subnet.Name())
	})
}

// borrowed is what a check takes from the others of its command.
type borrowed struct {
	resources []arm.Resource
	secrets   []arm.Value
	elsewhere func(arm.Type) []arm.Resource
	use       snapshotUse
}

// borrowNetworks returns, for each result, the networks that it wants and that exactly one other declares.
func borrowNetworks(results []*Result) []borrowed {
	byName := map[string][]*network{}
	for _, r := range results {
		for _, n := range r.networks.declared {
			name := strings.ToLower(n.id.Name())
			byName[name] = append(byName[name], n)
		}
	}
	all := make([]borrowed, len(results))
	for i, r := range results {
		for _, subnet := range r.networks.wanted {
			matches := slices.DeleteFunc(slices.Clone(byName[strings.ToLower(subnet.Parent().Name())]),
				func(n *network) bool {
					return !n.declares(subnet, r.Environment)
				})
			if len(matches) == 1 {
				all[i].add(matches[0], subnet.Parent())
			}
		}
	}
	return all
}

// add takes a network under the ID by which the borrower knows it.
func (b *borrowed) add(n *network, id arm.ID) {
	for _, r := range n.within {
		b.resources = append(b.resources, arm.Resource{ID: id + r.ID[len(n.id):], Body: r.Body})
	}
	b.resources, b.secrets = append(b.resources, n.beside...), append(b.secrets, n.secrets...)
}

// deployment returns a deployment that has only what was borrowed.
func (b borrowed) deployment() deployment {
	d := newDeployment()
	for _, r := range b.resources {
		d.world.Put(r.ID, r.Body)
	}
	d.borrowed, d.secrets, d.elsewhere = b.resources, b.secrets, b.elsewhere
	return d
}
