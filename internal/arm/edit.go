package arm

import (
	"iter"
	"slices"
)

// With returns v with the value at path replaced, making objects on the way as
// needed. An absent value removes what is there, and the index just past a
// list's end appends. Nothing can be written inside an unknown.
func (v Value) With(path Path, value Value) Value {
	if path == "" {
		return value
	}
	next, rest := path.cut()
	return v.with(next, rest, value)
}

// WithEntry returns the object v with one field replaced, or removed if value is
// absent. A key in another letter case is another key.
func (v Value) WithEntry(key string, value Value) Value {
	return v.with(step{key: key, isExact: true}, "", value)
}

func (v Value) with(next step, rest Path, value Value) Value {
	i := next.indexIn(&v)
	switch {
	case v.IsUnknown():
		return v
	case i >= 0:
		return v.replace(i, v.items()[i].With(rest, value))
	case value.IsAbsent():
		return v
	default:
		return v.add(next, Value{}.With(rest, value))
	}
}

// UpdateEach returns v with the value at each path replaced by f's answer, unless that is absent. It takes
// one pass, where [Value.With] would copy a long list or object for each path. Keys must match in letter case.
func (v Value) UpdateEach(paths []Path, f func(path Path, old Value) Value) Value {
	updates := make([]update, len(paths))
	for i, path := range paths {
		updates[i] = update{whole: path, rest: path}
	}
	return v.updateEach(updates, f)
}

// update is a path, and the part of it that is still to be followed.
type update struct{ whole, rest Path }

func (v Value) updateEach(updates []update, f func(Path, Value) Value) Value {
	var steps []step
	below := map[step][]update{}
	for _, u := range updates {
		if u.rest == "" {
			if updated := f(u.whole, v); !updated.IsAbsent() {
				v = updated
			}
			continue
		}
		next, rest := u.rest.cut()
		if below[next] == nil {
			steps = append(steps, next)
		}
		below[next] = append(below[next], update{u.whole, rest})
	}
	if len(steps) == 0 || v.IsUnknown() {
		return v
	}
	v.members = &members{slices.Clone(v.keys()), slices.Clone(v.items())}
	for i := range v.items() {
		at := step{index: i, isIndex: true}
		if v.kind == KindObject {
			at = step{key: v.keys()[i]}
		}
		if below[at] != nil {
			v.items()[i] = v.child(i).updateEach(below[at], f)
			delete(below, at)
		}
	}
	for _, at := range steps {
		if item := (Value{}).updateEach(below[at], f); !item.IsAbsent() {
			v = v.extend(at, item)
		}
	}
	return v
}

// Without returns v with the values at paths removed.
func (v Value) Without(paths ...Path) Value {
	for _, path := range paths {
		v = v.With(path, Value{})
	}
	return v
}

// Append returns the list v with item added. Anything unset counts as empty.
func (v Value) Append(item Value) Value { return v.With(Path("").Index(v.Len()), item) }

// Map returns v with each item or field replaced by f's answer, or dropped if
// that is absent. The key is "" for a list's items. Scalars are unchanged.
func (v Value) Map(f func(key string, item Value) Value) Value {
	if v.Len() == 0 {
		return v
	}
	mapped := &members{make([]string, 0, len(v.keys())), make([]Value, 0, v.Len())}
	for i := range v.items() {
		var key string
		if v.kind == KindObject {
			key = v.keys()[i]
		}
		item := f(key, v.child(i))
		if item.IsAbsent() {
			continue
		}
		mapped.items = append(mapped.items, item)
		if v.kind == KindObject {
			mapped.keys = append(mapped.keys, key)
		}
	}
	v.members = mapped
	return v
}

// Merge applies patch to v as RFC 7386 does: objects merge at every depth, a
// null removes, and anything else replaces. A key of patch may be in another letter
// case than v's, but two keys of patch never become one.
func (v Value) Merge(patch Value) Value {
	switch {
	case patch.IsAbsent():
		return v
	case patch.kind == KindNull:
		return Value{}
	case patch.kind != KindObject:
		return patch
	case v.IsUnknown():
		return v
	case v.kind != KindObject:
		v = Object()
	}
	for key, item := range patch.Fields() {
		if i := (step{key: key}).indexIn(&v); i >= 0 && !slices.Contains(patch.keys(), v.keys()[i]) {
			key = v.keys()[i]
		}
		v = v.WithEntry(key, v.Entry(key).Merge(item))
	}
	return v
}

// Leaves yields each value in v that holds no others, with its path. Empty
// lists and objects are leaves.
func (v Value) Leaves() iter.Seq2[Path, Value] {
	return func(yield func(Path, Value) bool) { v.leaves("", yield) }
}

func (v Value) leaves(at Path, yield func(Path, Value) bool) bool {
	if len(v.items()) == 0 {
		return v.IsAbsent() || yield(at, v)
	}
	for i, item := range v.Items() {
		if !item.leaves(at.Index(i), yield) {
			return false
		}
	}
	for key, item := range v.Fields() {
		if !item.leaves(at.Key(key), yield) {
			return false
		}
	}
	return true
}

func (v Value) replace(i int, item Value) Value {
	m := &members{v.keys(), slices.Clone(v.items())}
	m.set(i, item)
	v.members = m
	return v
}

// set replaces an item, or removes it if item is absent. No other value may share the items.
func (m *members) set(i int, item Value) {
	if !item.IsAbsent() {
		m.items[i] = item
		return
	}
	m.items = slices.Delete(m.items, i, i+1)
	if len(m.keys) > 0 {
		m.keys = slices.Delete(slices.Clone(m.keys), i, i+1)
	}
}

func (v Value) add(at step, item Value) Value {
	v.members = &members{withRoom(v.keys(), 1), withRoom(v.items(), 1)}
	return v.extend(at, item)
}

// withRoom copies a slice. Append would leave more room, which an immutable value never uses.
func withRoom[E any](s []E, room int) []E {
	if len(s) == 0 {
		return nil
	}
	return append(make([]E, 0, len(s)+room), s...)
}

// extend is add for a value whose members no other shares.
func (v Value) extend(at step, item Value) Value {
	kind := KindObject
	if at.isIndex {
		kind = KindList
	}
	grown := v
	if v.kind != kind {
		grown = Value{kind: kind, members: &members{}}
	}
	m := grown.members
	if at.isIndex && at.index != len(m.items) {
		return v
	}
	if !at.isIndex {
		m.keys = append(m.keys, at.key)
	}
	m.items = append(m.items, item)
	return grown
}
