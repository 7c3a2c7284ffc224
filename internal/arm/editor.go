package arm

import "slices"

// Editor makes many edits to one value. Where [Value.With] copies every list and object on its path each time,
// an Editor copies each once and then writes in place. No value that it is given or returns ever changes.
type Editor struct {
	value Value
	own   []*members // the copies that it has made and not shown to anyone
}

// Edit returns an editor that starts from v.
func Edit(v Value) Editor { return Editor{value: v} }

// Get returns the value at path as it is now.
func (e *Editor) Get(path Path) Value {
	found := e.value.Get(path)
	e.giveUp(found)
	return found
}

// Is applies a test to the value at path. Unlike [Editor.Get] it costs no later copy, so test must not keep the value.
func (e *Editor) Is(path Path, test func(Value) bool) bool { return test(e.value.Get(path)) }

// giveUp stops writing in place to v, and to what lies in it.
func (e *Editor) giveUp(v Value) {
	if i := slices.Index(e.own, v.members); i >= 0 {
		e.own = slices.Delete(e.own, i, i+1)
		for _, item := range v.items() {
			e.giveUp(item)
		}
	}
}

// Set does what [Value.With] does.
func (e *Editor) Set(path Path, value Value) { e.value = e.with(e.value, path, value) }

func (e *Editor) with(v Value, path Path, value Value) Value {
	if path == "" || v.Len() == 0 {
		return v.With(path, value)
	}
	if !slices.Contains(e.own, v.members) {
		const room = 8
		v.members = &members{withRoom(v.keys(), room), withRoom(v.items(), room)}
		e.own = append(e.own, v.members)
	}
	next, rest := path.cut()
	if i := next.indexIn(&v); i >= 0 {
		v.members.set(i, e.with(v.items()[i], rest, value))
		return v
	}
	if value.IsAbsent() {
		return v
	}
	return v.extend(next, Value{}.With(rest, value))
}
