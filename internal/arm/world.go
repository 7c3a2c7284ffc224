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

// World is the resources that a caller can see. It may be a small part of a
// subscription, so absence from it does not prove absence from Azure.
type World interface {
	// Get returns a resource's body, or an absent value.
	Get(id ID) Value
	// List returns the resources of one type directly below parent.
	List(parent ID, t Type) []Resource
}

// Inventory is a World in memory that lists resources in order of arrival.
// The zero value is empty and ready to use.
type Inventory struct {
	byID     map[string]Resource
	siblings map[family][]string
}

type family struct{ parent, resourceType string }

func familyOf(parent ID, t Type) family { return family{parent.Key(), strings.ToLower(string(t))} }

// Get implements World.
func (inv *Inventory) Get(id ID) Value { return inv.byID[id.Key()].Body }

// List implements World.
func (inv *Inventory) List(parent ID, t Type) []Resource {
	var resources []Resource
	for _, key := range inv.siblings[familyOf(parent, t)] {
		resources = append(resources, inv.byID[key])
	}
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
}

// Clone returns a copy that can change apart from inv.
func (inv *Inventory) Clone() *Inventory {
	clone := &Inventory{byID: maps.Clone(inv.byID), siblings: maps.Clone(inv.siblings)}
	for f, keys := range clone.siblings {
		clone.siblings[f] = slices.Clone(keys)
	}
	return clone
}

// Delete removes one resource, and leaves those below it.
func (inv *Inventory) Delete(id ID) {
	key := id.Key()
	if _, exists := inv.byID[key]; exists {
		delete(inv.byID, key)
		f := familyOf(id.Parent(), id.Type())
		inv.siblings[f] = slices.DeleteFunc(inv.siblings[f], func(sibling string) bool { return sibling == key })
	}
}
