package tfvalue

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Identity marks an unknown with what it stands for and what is known of it.
// An [Unsupplied] or [Awaited] mark beside it overrides its kind and reason.
//
// cty moves the marks of a set's members to the set. [Elements] hands them back.
type Identity arm.Unknown

// Unknown converts v, which must be unknown, to an unknown of type t. [ToARM]
// gives back its kind, identity, known parts and secrecy, but no prefix of a secret.
func Unknown(v arm.Value, t cty.Type) cty.Value {
	u := v.Unknown()
	marks := cty.NewValueMarks(Identity(u))
	if u.Kind == arm.NotSupplied {
		marks[Unsupplied{Subject: u.Expression, Reason: u.Reason}] = struct{}{}
	}
	if v.IsSecret() {
		marks[Sensitive{}] = struct{}{}
	}
	return cty.UnknownVal(t).WithMarks(marks)
}

// describe returns all that its marks say about an unknown.
func describe(v cty.Value) arm.Unknown {
	u, marks := arm.Unknown(IdentityOf(v)), v.Marks()
	missing, isMissing := Missing(marks)
	_, isAwaited := Awaits(marks)
	switch {
	case isMissing:
		u.Kind, u.Reason = arm.NotSupplied, missing.Reason
	case isAwaited || u.Kind == 0:
		u.Kind, u.Reason = arm.UntilApply, AfterApply
	}
	if marks.Has(Sensitive{}) {
		u.Prefix = ""
	}
	return u
}

// IdentityOf returns the identity of an unknown, which is zero if it has none.
// One that has the marks of several stands for none of them alone.
func IdentityOf(v cty.Value) Identity {
	switch all := identities(v); len(all) {
	case 0:
		return Identity{}
	case 1:
		return all[0]
	default:
		return Identity{Expression: combined(all)}
	}
}

// WithIdentity returns v with identity in place of any that it has. The zero
// Identity leaves it with none.
func WithIdentity(v cty.Value, identity Identity) cty.Value {
	v, marks := v.Unmark()
	for mark := range marks {
		if _, isIdentity := mark.(Identity); isIdentity {
			delete(marks, mark)
		}
	}
	if identity == (Identity{}) {
		return v.WithMarks(marks)
	}
	return v.WithMarks(marks, cty.NewValueMarks(identity))
}

// identities returns the identities among v's own marks, in a fixed order.
func identities(v cty.Value) []Identity {
	return slices.SortedFunc(cty.ValueMarksOfType[Identity](v), func(a, b Identity) int {
		return cmp.Or(
			cmp.Compare(a.Expression, b.Expression),
			cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(a.Attribute, b.Attribute),
		)
	})
}

func combined(all []Identity) string {
	expression := Digest("together")
	for _, identity := range all {
		if identity.Expression == "" {
			return ""
		}
		expression = Digest(expression, identity.Expression)
	}
	return expression
}

// Digest returns a short key for a sequence of texts, from which none can be read.
func Digest(texts ...string) string {
	joined := make([]byte, 0, 256)
	for _, text := range texts {
		joined = append(binary.AppendUvarint(joined, uint64(len(text))), text...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:16])
}

// Derive returns the expression of the part that keys select from the value of
// another expression, or "" if that is "".
func Derive(expression string, keys ...string) string {
	if expression == "" {
		return ""
	}
	for _, key := range keys {
		expression = Digest("part", expression, key)
	}
	return expression
}

// Elements yields the keys and parts of a known collection. A part has none of
// the collection's marks, except for the identity that cty took from it.
func Elements(collection cty.Value) iter.Seq2[cty.Value, cty.Value] {
	all := identities(collection)
	collection, _ = collection.Unmark()
	if len(all) == 0 {
		return collection.Elements()
	}
	unknowns := 0
	for _, part := range collection.Elements() {
		MapUnknowns(part, func(_ []string, v cty.Value) cty.Value {
			unknowns++
			return v
		})
	}
	// Unknown strings in a set cannot be told apart, so any may take any identity.
	t := collection.Type()
	oneEach := unknowns == len(all) && (unknowns == 1 || t.IsSetType() && isScalar(t.ElementType()))
	return func(yield func(key, part cty.Value) bool) {
		position, together := 0, combined(all)
		identify := func(_ []string, v cty.Value) cty.Value {
			identity := Identity{Expression: Derive(together, strconv.Itoa(position))}
			if oneEach {
				identity = all[position]
			}
			position++
			if len(identities(v)) > 0 {
				return v
			}
			return WithIdentity(v, identity)
		}
		for key, part := range collection.Elements() {
			if !yield(key, MapUnknowns(part, identify)) {
				return
			}
		}
	}
}

func isScalar(t cty.Type) bool { return t.IsPrimitiveType() || t == cty.DynamicPseudoType }

// Members is [cty.Value.AsValueMap] for a known object or map without marks of its own, but
// never nil. It does not sort an object's names, of which a resource has a hundred.
func Members(v cty.Value) map[string]cty.Value {
	members := make(map[string]cty.Value, v.LengthInt())
	if !v.Type().IsObjectType() {
		maps.Copy(members, v.AsValueMap())
		return members
	}
	for name := range v.Type().AttributeTypes() {
		members[name] = v.GetAttr(name)
	}
	return members
}

// Attributes returns a copy of the attributes of an object or map, without its own marks. Anything else has none.
func Attributes(v cty.Value) map[string]cty.Value {
	if v == cty.NilVal || !v.IsKnown() || v.IsNull() || !v.Type().IsObjectType() && !v.Type().IsMapType() {
		return map[string]cty.Value{}
	}
	v, _ = v.Unmark()
	return Members(v)
}

// MapUnknowns replaces each unknown in v, and each set that holds one, with f's
// answer, which must have the same type. The keys lead to it from v. The order of the calls is fixed.
func MapUnknowns(v cty.Value, f func(keys []string, unknown cty.Value) cty.Value) cty.Value {
	return mapUnknowns(v, nil, f)
}

func mapUnknowns(v cty.Value, keys []string, f func([]string, cty.Value) cty.Value) cty.Value {
	t := v.Type()
	switch {
	case v.IsWhollyKnown():
		return v
	case !v.IsKnown() || t.IsSetType():
		return f(keys, v)
	}
	v, marks := v.Unmark()
	if t.IsObjectType() || t.IsMapType() {
		parts := Members(v)
		for _, key := range slices.Sorted(maps.Keys(parts)) {
			parts[key] = mapUnknowns(parts[key], append(keys, key), f)
		}
		if t.IsMapType() {
			return cty.MapVal(parts).WithMarks(marks)
		}
		return cty.ObjectVal(parts).WithMarks(marks)
	}
	parts := v.AsValueSlice()
	for i, part := range parts {
		parts[i] = mapUnknowns(part, append(keys, strconv.Itoa(i)), f)
	}
	if t.IsListType() {
		return cty.ListVal(parts).WithMarks(marks)
	}
	return cty.TupleVal(parts).WithMarks(marks)
}
