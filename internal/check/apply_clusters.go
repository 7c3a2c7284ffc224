package check

import (
	"cmp"
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// HeldCluster is a cluster of an input, and what the input declares of it. It holds secrets: see [Apply.Redact].
type HeldCluster struct {
	ID arm.ID
	// World holds the cluster and its neighbours. It lacks a cluster of which the input has only parts.
	World *arm.Inventory
	// IsLive means that it is as a state, a plan or a snapshot shows it. Otherwise it is as the input leaves it.
	IsLive       bool
	Declarations []Declaration
}

// Declaration is a cluster, pool or maintenance window as an input has it.
type Declaration struct {
	ID      arm.ID
	Address string
	Origin  arm.Origin
	Pending aks.Action // what the input would do to it, if its cluster is live
	// Client and APIVersion are those of its requests. Client is "" if the input does not say.
	Client     arm.Client
	APIVersion string
	// Spell, if set, is as in [arm.Operation].
	Spell       func(body arm.Value) arm.Speller
	InlinePools []string // the names of those that a cluster declares itself; one that is not known is ""

	// Config and Ignored are the arguments and the ignore_changes of source for azurerm or Slipway's provider.
	Config  *schema.Config
	Ignored []string

	body   arm.Value // what a template or azapi sends
	change *change
	root   *terraform.Config // nil unless it is Terraform source
}

// IsCode reports whether the declaration is one that can be edited, and not a record of what runs.
func (d Declaration) IsCode() bool { return d.change.locate != nil || d.change.sendsWhole }

// Place returns where the value of a field is written, or else where the field would be. Path is its ARM name.
func (d Declaration) Place(field string, path arm.Path) (origin arm.Origin, isWritten bool) {
	written := d.body.Get(path)
	if d.Config != nil {
		written = d.Config.Arguments.Get(arm.Path(field))
	}
	place := d.change.placeOf(field)
	// A module that writes the field, and gets null, takes it from an input that its call leaves out.
	isPassedOn := written.IsUnset() && place != d.change.placeOf(string(arm.Path(field).Parent()))
	if call := d.change.call; isPassedOn && !call.IsZero() && call != d.Origin {
		place = call
	}
	return cmp.Or(written.Origin(), place), !written.IsUnset()
}

// Editable returns a place as it is, unless it is in a remote module. Then it returns where the user calls that.
func (d Declaration) Editable(origin arm.Origin) (place arm.Origin, isCall bool) {
	if address, err := terraform.ParseAddress(d.Address); err == nil && d.root != nil {
		place = d.root.BroughtIn(origin.File, address)
	}
	return cmp.Or(place, origin), !place.IsZero()
}

// HeldClusters returns the clusters that the input declares or adds to, in its order.
func (a *Apply) HeldClusters() (clusters []HeldCluster) {
	index := map[string]int{}
	for _, c := range a.plan.changes {
		id := cmp.Or(c.was, c.ID)
		isLive := a.plan.deployed.isLive(id.Cluster()) && a.plan.deployed.has(id.Cluster())
		if !isLive {
			id = c.ID
		}
		if c.isNeighbour() || c.duplicate || !isLive && c.Action == aks.Delete {
			continue
		}
		i, isListed := index[id.Cluster().Key()]
		if !isListed {
			held := HeldCluster{ID: id.Cluster(), World: a.after, IsLive: isLive}
			if isLive {
				held.World = a.World
			}
			i, index[held.ID.Key()], clusters = len(clusters), len(clusters), append(clusters, held)
		}
		d := declarationOf(id, c)
		d.root = a.config
		if isLive && !c.sendsWhole {
			d.Pending = c.Action
		}
		clusters[i].Declarations = append(clusters[i].Declarations, d)
	}
	return clusters
}

func declarationOf(id arm.ID, c *change) Declaration {
	d := Declaration{ID: id, Address: c.Address, Origin: c.Origin, InlinePools: c.inlinePools, change: c}
	write := c.restatement
	isOwn := func(op arm.Operation) bool { return op.ID.Equal(c.ID) && op.Body != nil }
	if i := slices.IndexFunc(c.operations, isOwn); write == nil && i >= 0 {
		write = &c.operations[i]
	}
	if write != nil {
		d.Client, d.APIVersion, d.Spell = write.Client, write.APIVersion, write.Spell
	}
	if review, isAzurerm := c.review.(azurermReview); isAzurerm {
		d.Config, d.Ignored = review.planned.Config, review.instance.Ignored
	} else if write != nil {
		d.body = write.Body(arm.Object())
	}
	return d
}

// Redact returns a function that takes the input's secrets out of text.
func (a *Apply) Redact() func(string) string { return newRedactor(a.plan.secrets).clean }

// Snapshot returns the snapshot that the input was checked against, or nil.
func (a *Apply) Snapshot() *Snapshot { return a.plan.deployed.snapshot }
