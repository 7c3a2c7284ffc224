package arm

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind says what a Value holds.
type Kind uint8

// The kinds of a Value: JSON's six, and two for having no value to show.
const (
	KindAbsent  Kind = iota // nobody wrote it
	KindUnknown             // it will have a value, but we cannot say which
	KindNull
	KindBool
	KindNumber
	KindString
	KindList
	KindObject
)

func (k Kind) String() string {
	return [...]string{"absent", "unknown", "null", "boolean", "number", "string", "array", "object"}[k]
}

// Value is an immutable JSON value that may be absent or unknown, and that
// remembers where it was written. The zero Value is absent.
//
// Objects keep their order and spelling. Like ARM, lookups by name ignore letter
// case, though an exact match wins. The keys of users' own maps, such as node
// labels, are no names of ARM's: use [Value.Entry] and [Value.WithEntry] on those.
type Value struct {
	kind    Kind
	secret  bool
	text    string   // a scalar's literal, or the path to this part of an unknown
	members *members // behind a pointer, since values are copied all the time
	unknown *Unknown
	origin  *Origin
}

// members is what a list or object holds.
type members struct {
	keys  []string
	items []Value // a list's items, or the values of keys
}

func (v Value) keys() []string {
	if v.members == nil {
		return nil
	}
	return v.members.keys
}

func (v Value) items() []Value {
	if v.members == nil {
		return nil
	}
	return v.members.items
}

// Field is one member of an object.
type Field struct {
	Key   string
	Value Value
}

// Null returns JSON's null.
func Null() Value { return Value{kind: KindNull} }

// Bool returns a boolean.
func Bool(b bool) Value { return Value{kind: KindBool, text: strconv.FormatBool(b)} }

// Int returns a whole number.
func Int[N int | int64](n N) Value {
	return Value{kind: KindNumber, text: strconv.FormatInt(int64(n), 10)}
}

// Float returns a number, which must be finite.
func Float(f float64) Value {
	return Value{kind: KindNumber, text: strconv.FormatFloat(f, 'f', -1, 64)}
}

// String returns a string.
func String[S ~string](s S) Value { return Value{kind: KindString, text: string(s)} }

// List returns a list that takes ownership of items.
func List(items ...Value) Value { return Value{kind: KindList, members: &members{items: items}} }

// Strings returns a list of strings.
func Strings(texts ...string) Value {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(items...)
}

// Object returns an object of the fields that are not absent.
func Object(fields ...Field) Value {
	m := &members{make([]string, 0, len(fields)), make([]Value, 0, len(fields))}
	for _, f := range fields {
		if !f.Value.IsAbsent() {
			m.keys, m.items = append(m.keys, f.Key), append(m.items, f.Value)
		}
	}
	return Value{kind: KindObject, members: m}
}

// Kind returns what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsAbsent reports whether nobody wrote v.
func (v Value) IsAbsent() bool { return v.kind == KindAbsent }

// IsUnknown reports whether v itself is unknown. See also [Value.WhollyKnown].
func (v Value) IsUnknown() bool { return v.kind == KindUnknown }

// IsUnset reports whether v is absent, null or "". Clients send all three to
// mean "no value". An unknown is neither set nor unset.
func (v Value) IsUnset() bool {
	return v.kind == KindAbsent || v.kind == KindNull || v.kind == KindString && v.text == ""
}

// IsEmpty reports whether v is unset, or a list or object with nothing in it.
func (v Value) IsEmpty() bool {
	return v.IsUnset() || (v.kind == KindList || v.kind == KindObject) && len(v.items()) == 0
}

// IsZero reports whether v is one of the ways in which Terraform's providers hold no value: empty, false or 0.
// It is no method, since encoding/json would then leave those out of a field with omitzero.
func IsZero(v Value) bool {
	n, isNumber := v.AsFloat()
	return v.IsEmpty() || v.IsFalse() || isNumber && n == 0
}

// IsSet reports whether v is known to have a value: false and 0 are set.
func (v Value) IsSet() bool { return !v.IsUnset() && !v.IsUnknown() }

// IsTrue reports whether v is known to be true.
func (v Value) IsTrue() bool { return v.kind == KindBool && v.text == "true" }

// IsFalse reports whether v is known to be false.
func (v Value) IsFalse() bool { return v.kind == KindBool && v.text == "false" }

// Is reports whether v is one of the given strings, in any letter case.
func (v Value) Is(choices ...string) bool {
	return v.kind == KindString && slices.ContainsFunc(choices, func(choice string) bool {
		return strings.EqualFold(choice, v.text)
	})
}

// WhollyKnown reports whether nothing in v is unknown.
func (v Value) WhollyKnown() bool {
	return !v.IsUnknown() && !slices.ContainsFunc(v.items(), func(item Value) bool { return !item.WhollyKnown() })
}

// AsBool returns v if it is a boolean.
func (v Value) AsBool() (value, ok bool) { return v.IsTrue(), v.kind == KindBool }

// AsString returns v if it is a string.
func (v Value) AsString() (string, bool) { return v.Text(), v.kind == KindString }

// AsFloat returns v if it is a number.
func (v Value) AsFloat() (float64, bool) {
	if v.kind != KindNumber {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.text, 64)
	return f, err == nil
}

// AsInt returns v if it is a whole number, however it was written.
func (v Value) AsInt() (int64, bool) {
	if v.kind != KindNumber {
		return 0, false
	}
	if n, err := strconv.ParseInt(v.text, 10, 64); err == nil {
		return n, true
	}
	const largestExact = 1 << 53
	if f, ok := v.AsFloat(); ok && -largestExact <= f && f <= largestExact && f == float64(int64(f)) {
		return int64(f), true
	}
	return 0, false
}

// Text returns v if it is a string, and "" otherwise. It reveals secrets:
// messages print the Value itself.
func (v Value) Text() string {
	if v.kind != KindString {
		return ""
	}
	return v.text
}

// ID returns the resource that v names, even if that is yet to be made and its ID unknown.
func (v Value) ID() (ID, bool) {
	if v.IsUnknown() {
		u := v.Unknown()
		if u.Attribute != "" {
			return "", false
		}
		return u.Resource, u.Resource != ""
	}
	return idOf(v.Text())
}

// Len returns the number of a list's items or an object's fields.
func (v Value) Len() int { return len(v.items()) }

// Items yields a list's items, and nothing for any other kind.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i := 0; v.kind == KindList && i < len(v.items()); i++ {
			if !yield(i, v.child(i)) {
				return
			}
		}
	}
}

// Fields yields an object's fields in order, and nothing for any other kind.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, key := range v.keys() {
			if !yield(key, v.child(i)) {
				return
			}
		}
	}
}

// Field returns one field of an object. What is inside an unknown is unknown.
func (v Value) Field(key string) Value { return v.step(step{key: key}) }

// Entry is [Value.Field] for a key that must match in letter case too.
func (v Value) Entry(key string) Value { return v.step(step{key: key, isExact: true}) }

// Item returns one item of a list. What is inside an unknown is unknown.
func (v Value) Item(index int) Value { return v.step(step{index: index, isIndex: true}) }

// Get returns the value at path. What is inside an unknown is unknown.
func (v Value) Get(path Path) Value {
	// This is the most called function of all, so it copies no value on the way down.
	at, secret, origin := &v, v.secret, v.origin
	for path != "" && at.kind != KindUnknown && at.kind != KindAbsent {
		var next step
		next, path = path.cut()
		i := next.indexIn(at)
		if i < 0 {
			return Value{}
		}
		at = &at.items()[i]
		secret, origin = secret || at.secret, cmp.Or(at.origin, origin)
	}
	found := *at
	found.secret, found.origin = secret, origin
	for path != "" && found.IsUnknown() {
		var next step
		next, path = path.cut()
		found = found.inside(next)
	}
	return found
}

// Or returns v, or fallback if v is unset.
func (v Value) Or(fallback Value) Value {
	if v.IsUnset() {
		return fallback
	}
	return v
}

// Equal reports whether v and other are known to be the same value, whatever
// their origin or order of fields. Keys must match in letter case, and an unknown
// equals nothing.
func (v Value) Equal(other Value) bool {
	if v.kind != other.kind || v.IsUnknown() || len(v.items()) != len(other.items()) {
		return false
	}
	switch v.kind {
	case KindNumber:
		if a, ok := v.AsInt(); ok {
			b, ok := other.AsInt()
			return ok && a == b
		}
		a, _ := v.AsFloat()
		b, _ := other.AsFloat()
		return a == b
	case KindList:
		return slices.EqualFunc(v.items(), other.items(), Value.Equal)
	case KindObject:
		return v.sameFields(other, Value.Equal)
	default:
		return v.text == other.text
	}
}

// sameFields reports whether two objects of one length have the same keys, with values that are the same.
func (v Value) sameFields(other Value, same func(a, b Value) bool) bool {
	for i, key := range v.keys() {
		counterpart := other.items()[i]
		if other.keys()[i] != key {
			counterpart = other.Entry(key)
		}
		if !same(v.items()[i], counterpart) {
			return false
		}
	}
	return true
}

func (v Value) step(s step) Value {
	if v.IsUnknown() {
		return v.inside(s)
	}
	if i := s.indexIn(&v); i >= 0 {
		return v.child(i)
	}
	return Value{}
}

// indexIn returns the position in v.items() that s selects, or -1.
func (s step) indexIn(v *Value) int {
	if s.isIndex {
		if v.kind != KindList || s.index < 0 || s.index >= len(v.items()) {
			return -1
		}
		return s.index
	}
	found := -1
	for i, key := range v.keys() {
		switch {
		case len(key) != len(s.key):
		case key == s.key:
			return i
		case found < 0 && !s.isExact && strings.EqualFold(key, s.key):
			found = i
		}
	}
	return found
}

// child hands secrecy and a missing origin down to a part of v.
func (v Value) child(i int) Value {
	item := v.items()[i]
	item.secret = item.secret || v.secret
	if item.origin == nil {
		item.origin = v.origin
	}
	return item
}
