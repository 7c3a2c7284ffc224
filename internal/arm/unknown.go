package arm

import (
	"slices"
	"strconv"
	"strings"
)

// Unknown describes a value that cannot be known now.
type Unknown struct {
	Kind UnknownKind

	// Expression identifies the computation that gives the value, with all that
	// goes into it. It is a key and not for people, and "" if there is none.
	Expression string
	// Resource is set if the value is that resource's ID or, with Attribute, one
	// of its properties, such as the properties.principalId of an identity.
	Resource  ID
	Attribute Path

	// What is known of a string: how it starts, and its number of characters.
	// Length is 0 if it is not known.
	Prefix string
	Length int

	// Omitted means that the value is a plan's stand-in for an argument that the
	// user leaves to Azure, so that no request holds it. Its parts are omitted too.
	Omitted bool

	// Varies means that it comes out otherwise each time that a template is deployed.
	Varies bool

	// Reason tells people why it is unknown and how to supply it. No decision may read it.
	Reason string
}

// WithoutSlash is the key that is added to the Attribute of a URL whose last slash has been trimmed.
const WithoutSlash = "withoutSlash"

// UnknownKind says who will know a value, and when.
type UnknownKind uint8

// The kinds of an unknown. The zero value is that of anything known.
const (
	UntilApply    UnknownKind = iota + 1 // the user's tool does not know it either, until it applies
	NotSupplied                          // the user's tool will know it when it plans, but Slipway was not given it
	ChosenByAzure                        // the request leaves it out, and Azure chooses or assigns it
)

// Value returns the unknown as a value.
func (u Unknown) Value() Value { return Value{kind: KindUnknown, unknown: &u} }

// Because returns an unknown of this kind that has no identity.
func (k UnknownKind) Because(reason string) Value { return Unknown{Kind: k, Reason: reason}.Value() }

// Unknown describes v, or returns the zero Unknown if v is known.
func (v Value) Unknown() Unknown {
	switch {
	case v.unknown == nil:
		return Unknown{}
	case v.text == "":
		return *v.unknown
	}
	part := v.unknown.derived(v.text)
	part.Omitted = v.unknown.Omitted
	return part
}

// IsUnknownOf reports whether v is an unknown of the given kind.
func (v Value) IsUnknownOf(kind UnknownKind) bool { return v.unknown != nil && v.unknown.Kind == kind }

// SameUnknown reports whether v and other are unknowns that stand for the same
// thing. One without an identity is the same as no other.
func (v Value) SameUnknown(other Value) bool {
	switch a, b := v.Unknown(), other.Unknown(); {
	case a.Resource != "" && b.Resource != "":
		return a.Resource.Equal(b.Resource) && strings.EqualFold(string(a.Attribute), string(b.Attribute))
	default:
		return a.Expression != "" && a.Expression == b.Expression
	}
}

// Identical is [Value.Equal], but an unknown also matches itself and one that
// stands for the same thing.
func (v Value) Identical(other Value) bool {
	switch {
	case v.IsUnknown():
		return v.unknown == other.unknown && v.text == other.text || v.SameUnknown(other)
	case v.kind != other.kind || len(v.items()) != len(other.items()):
		return false
	case v.kind == KindObject:
		return v.sameFields(other, Value.Identical)
	case v.kind == KindList:
		return slices.EqualFunc(v.items(), other.items(), Value.Identical)
	default:
		return v.Equal(other)
	}
}

// Derived returns the unknown that results when the named operation is applied
// to v, which is unknown. It keeps the kind and the reason, and has no known parts.
func (v Value) Derived(operation string) Value {
	derived := v.Unknown().derived(operation)
	v.unknown, v.text = &derived, ""
	return v
}

func (u Unknown) derived(operation string) Unknown {
	derived := Unknown{Kind: u.Kind, Reason: u.Reason}
	if u.Expression != "" {
		derived.Expression = u.Expression + "|" + operation
	}
	return derived
}

// inside returns the part of an unknown that s selects. It stays tied to the
// whole, so that a part is identical to itself even if the whole has no identity.
func (v Value) inside(s step) Value {
	if v.text != "" {
		v.text += "|"
	}
	if s.isIndex {
		v.text += strconv.Itoa(s.index)
	} else {
		v.text += "." + s.key
	}
	return v
}
