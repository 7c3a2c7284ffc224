package arm

import (
	"maps"
	"slices"
	"strings"
)

// Resource is a resource's ID and its body, as a GET returns it.
type Resource struct {
	ID   ID
	Body Value
}

// World is the resources that a caller can see, which may be a small part of a subscription.
type World interface {
	// Get returns a resource's body, or an absent value if the world has none.
	Get(id ID) Value
	// Presence says whether a resource exists, or why that cannot be said.
	Presence(id ID) Presence
	// List returns the resources of one type directly below parent.
	List(parent ID, t Type) []Resource
}

// Presence is what a [World] knows of one resource.
type Presence uint8

// The kinds of [Presence].
const (
	NotRead     Presence = iota // nobody looked, or the read was denied: it may exist
	Absent                      // it does not exist
	BodyUnknown                 // it is declared or referred to, but what it holds is unknown
	Present
)

// Inventory is a World in memory that lists resources in order of arrival. What
// was neither put nor deleted is [NotRead]. The zero value is empty and ready to use.
type Inventory struct {
	// Beneath, if set, answers for what was neither put nor deleted. [Inventory.All] does not ask it.
	Beneath World

	byID     map[string]Resource
	siblings map[family][]string
	absent   map[string]bool
}

type family struct{ parent, resourceType string }

func familyOf(parent ID, t Type) family { return family{parent.Key(), strings.ToLower(string(t))} }

// Get implements World.
func (inv *Inventory) Get(id ID) Value {
	own, isPut := ByKey(inv.byID, id)
	if isPut || inv.Beneath == nil || inv.isDeleted(id) {
		return own.Body
	}
	return inv.Beneath.Get(id)
}

func (inv *Inventory) isDeleted(id ID) bool {
	for ; id != "" && len(inv.absent) > 0; id = id.Parent() {
		if _, isAbsent := ByKey(inv.absent, id); isAbsent {
			return true
		}
	}
	return false
}

// Presence implements World. What lies below an absent resource is absent too.
func (inv *Inventory) Presence(id ID) Presence {
	switch body := inv.Get(id); {
	case body.IsUnknown():
		return BodyUnknown
	case !body.IsAbsent():
		return Present
	case inv.isDeleted(id):
		return Absent
	case inv.Beneath != nil:
		return inv.Beneath.Presence(id)
	default:
		return NotRead
	}
}

// List implements World.
func (inv *Inventory) List(parent ID, t Type) []Resource {
	var resources []Resource
	for _, key := range inv.siblings[familyOf(parent, t)] {
		resources = append(resources, inv.byID[key])
	}
	if inv.Beneath == nil {
		return resources
	}
	for _, r := range inv.Beneath.List(parent, t) {
		if _, isPut := inv.byID[r.ID.Key()]; !isPut && !inv.isDeleted(r.ID) {
			resources = append(resources, r)
		}
	}
	return resources
}

// Refresh forgets each deletion, and each resource of which the world beneath knows better.
func (inv *Inventory) Refresh() {
	for _, r := range inv.byID {
		if inv.Beneath.Presence(r.ID) != NotRead {
			inv.Delete(r.ID)
		}
	}
	inv.absent = nil
}

// All returns the resources of one type, wherever they are, in order of ID.
func (inv *Inventory) All(t Type) []Resource {
	var resources []Resource
	for f, keys := range inv.siblings {
		if !strings.EqualFold(f.resourceType, string(t)) {
			continue
		}
		for _, key := range keys {
			resources = append(resources, inv.byID[key])
		}
	}
	slices.SortFunc(resources, func(a, b Resource) int { return strings.Compare(string(a.ID), string(b.ID)) })
	return resources
}

// Put adds or replaces a resource.
func (inv *Inventory) Put(id ID, body Value) {
	if inv.byID == nil {
		inv.byID, inv.siblings = map[string]Resource{}, map[family][]string{}
	}
	key := id.Key()
	if _, exists := inv.byID[key]; !exists {
		f := familyOf(id.Parent(), id.Type())
		inv.siblings[f] = append(inv.siblings[f], key)
	}
	inv.byID[key] = Resource{ID: id, Body: body}
	delete(inv.absent, key)
}

// Clone returns a copy that can change apart from inv.
func (inv *Inventory) Clone() *Inventory {
	clone := &Inventory{
		Beneath: inv.Beneath, byID: maps.Clone(inv.byID), siblings: maps.Clone(inv.siblings), absent: maps.Clone(inv.absent),
	}
	for f, keys := range clone.siblings {
		clone.siblings[f] = slices.Clone(keys)
	}
	return clone
}

// Delete records that a resource does not exist. Those that were put below it stay.
func (inv *Inventory) Delete(id ID) {
	if inv.absent == nil {
		inv.absent = map[string]bool{}
	}
	key := id.Key()
	inv.absent[key] = true
	if _, exists := inv.byID[key]; exists {
		delete(inv.byID, key)
		f := familyOf(id.Parent(), id.Type())
		inv.siblings[f] = slices.DeleteFunc(inv.siblings[f], func(sibling string) bool { return sibling == key })
	}
}
