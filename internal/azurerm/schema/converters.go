package schema

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// converter is the code of a row whose value ARM holds in another form. Each of
// its functions may be nil.
type converter struct {
	// encode and decode convert a value that is set, to ARM's form and back.
	encode, decode func(arm.Value) arm.Value
	// write and read are for a row that shares properties with its neighbours.
	// Target and source are the ARM object of the row's block.
	write func(target, block arm.Value) arm.Value
	read  func(source arm.Value) arm.Value
}

func (c converter) isZero() bool {
	return c.encode == nil && c.decode == nil && c.write == nil && c.read == nil
}

// inPlaceOf gives converted the origin and secrecy of the value that it came from.
func inPlaceOf(original, converted arm.Value) arm.Value {
	if original.IsSecret() {
		converted = converted.Secret()
	}
	return converted.From(original.Origin())
}

// converted applies convert, which may be nil, to a value that is set.
func converted(convert func(arm.Value) arm.Value, v arm.Value) arm.Value {
	if convert == nil || !v.IsSet() {
		return v
	}
	return inPlaceOf(v, convert(v))
}

// eachText converts a string, or the strings in a collection.
func eachText(convert func(string) string) func(arm.Value) arm.Value {
	one := func(v arm.Value) arm.Value {
		if s, ok := v.AsString(); ok {
			return inPlaceOf(v, arm.String(convert(s)))
		}
		return v
	}
	return func(v arm.Value) arm.Value {
		return one(v).Map(func(_ string, item arm.Value) arm.Value { return one(item) })
	}
}

// eachItem converts the items of a list.
func eachItem(convert func(arm.Value) arm.Value) func(arm.Value) arm.Value {
	return func(list arm.Value) arm.Value {
		return list.Map(func(_ string, item arm.Value) arm.Value { return convert(item) })
	}
}

func negate(v arm.Value) arm.Value { return arm.Bool(!v.IsTrue()) }

var negated = converter{encode: negate, decode: negate}

// inQuotes is for a number or boolean that ARM holds as a string.
var inQuotes = converter{
	encode: func(v arm.Value) arm.Value {
		plain, _ := v.MarshalJSON() // a known scalar always encodes
		return arm.String(string(plain))
	},
	decode: func(v arm.Value) arm.Value {
		if v.Is("true", "false") {
			return arm.Bool(v.Is("true"))
		}
		if n, err := strconv.ParseFloat(v.Text(), 64); err == nil && n-n == 0 { // neither infinite nor NaN
			return arm.Float(n)
		}
		return v
	},
}

var inBase64 = converter{
	encode: eachText(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
	decode: eachText(func(s string) string {
		if plain, err := base64.StdEncoding.DecodeString(s); err == nil {
			return string(plain)
		}
		return s
	}),
}

// asReferences is for IDs that ARM holds as [{"id": …}].
var asReferences = converter{
	encode: eachItem(func(id arm.Value) arm.Value { return arm.Value{}.With("id", id) }),
	decode: eachItem(func(reference arm.Value) arm.Value { return reference.Field("id") }),
}

// asIdentities is for IDs that ARM holds as the keys of an object.
var asIdentities = converter{
	encode: func(ids arm.Value) arm.Value {
		var keys []arm.Field
		for _, item := range ids.Items() {
			id, ok := item.ID()
			if !ok && item.IsUnknown() {
				return item
			}
			keys = append(keys, arm.Field{Key: string(id), Value: inPlaceOf(item, arm.Object())})
		}
		return arm.Object(keys...)
	},
	decode: func(identities arm.Value) arm.Value {
		var ids []string
		for id := range identities.Fields() {
			ids = append(ids, recased(id, identityType))
		}
		return arm.Strings(ids...)
	},
}

var asIPTags = converter{
	encode: func(tags arm.Value) arm.Value {
		var list []arm.Value
		for key, tag := range tags.Fields() {
			list = append(list, arm.Value{}.With("ipTagType", arm.String(key)).With("tag", tag))
		}
		return arm.List(list...)
	},
	decode: func(list arm.Value) arm.Value {
		var tags []arm.Field
		for _, tag := range list.Items() {
			tags = append(tags, arm.Field{Key: tag.Field("ipTagType").Text(), Value: tag.Field("tag")})
		}
		return arm.Object(tags...)
	},
}

// fromID reads a part of the resource's own ID.
func fromID(part func(arm.ID) string) converter {
	return converter{read: func(resource arm.Value) arm.Value {
		return arm.String(part(arm.ID(resource.Field("id").Text())))
	}}
}

// recasedWords reads ARM's spelling of some words as azurerm's.
func recasedWords(words ...string) converter {
	return converter{decode: func(v arm.Value) arm.Value {
		if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, v.Text()) }); i >= 0 {
			return arm.String(words[i])
		}
		return v
	}}
}

// toSend returns v if the user gave it a value, be it unknown, and else nothing.
func toSend(v arm.Value) arm.Value {
	if arm.IsZero(v) || IsLeftToAzure(v) {
		return arm.Value{}
	}
	return v
}

// anySet returns a test for whether an ARM object has any of the properties.
func anySet(paths ...arm.Path) func(arm.Value) bool {
	return func(source arm.Value) bool {
		return slices.ContainsFunc(paths, func(path arm.Path) bool { return !source.Get(path).IsUnset() })
	}
}
