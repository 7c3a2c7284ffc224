package arm

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ID names a subscription, a resource group or a resource, as in
//
//	/subscriptions/S/resourceGroups/G/providers/Microsoft.Network/virtualNetworks/V/subnets/N
//
// It keeps the spelling that it was given. ARM ignores letter case, so compare
// with [ID.Equal] and index by [ID.Key].
type ID string

// ParseID checks that text has the shape of an ID.
func ParseID(text string) (ID, error) {
	id, ok := idOf(text)
	if !ok {
		return "", fmt.Errorf("%q is not a resource ID, which looks like "+
			"/subscriptions/ID/resourceGroups/GROUP/providers/NAMESPACE/TYPE/NAME", text)
	}
	return id, nil
}

func idOf(text string) (ID, bool) {
	id := ID(strings.TrimSuffix(text, "/"))
	if !strings.HasPrefix(text, "/") || strings.Count(string(id), "/")%2 != 0 {
		return "", false
	}
	var first, last string
	for collection, name := range id.pairs() {
		if collection == "" || name == "" {
			return "", false
		}
		first, last = cmp.Or(first, collection), collection
	}
	if !strings.EqualFold(first, "subscriptions") && !isProviders(first) || isProviders(last) {
		return "", false
	}
	return id, true
}

// SubscriptionID returns the ID of a subscription.
func SubscriptionID(subscription string) ID { return ID("/subscriptions/" + subscription) }

// GroupID returns the ID of a resource group.
func GroupID(subscription, group string) ID {
	return SubscriptionID(subscription).Child("resourceGroups", group)
}

// Resource returns the ID of a top-level or extension resource in the scope id.
func (id ID) Resource(t Type, name string) ID { return id + ID("/providers/"+string(t)+"/"+name) }

// Child returns the ID of a child resource, given its type's last segment.
func (id ID) Child(collection, name string) ID { return id + ID("/"+collection+"/"+name) }

// Subscription returns the subscription that id lies in, or "".
func (id ID) Subscription() string { return id.scope(0, "subscriptions") }

// ResourceGroup returns the name of the group that id lies in, or "".
func (id ID) ResourceGroup() string { return id.scope(1, "resourceGroups") }

// Name returns the last segment of id.
func (id ID) Name() string { return string(id[strings.LastIndexByte(string(id), '/')+1:]) }

// Type returns the type of the resource that id names.
func (id ID) Type() (t Type) {
	for collection, name := range id.pairs() {
		switch {
		case isProviders(collection):
			t = Type(name)
		case t == "":
			t = Subscriptions
		case t == Subscriptions && strings.EqualFold(collection, "resourceGroups"):
			t = ResourceGroups
		default:
			t += "/" + Type(collection)
		}
	}
	return t
}

// Parent returns the resource or scope that holds id, or "" at the top.
func (id ID) Parent() ID {
	parent := id.withoutName().withoutName()
	if namespace := parent.withoutName(); isProviders(namespace.Name()) {
		return namespace.withoutName()
	}
	return parent
}

func (id ID) withoutName() ID { return id[:max(0, strings.LastIndexByte(string(id), '/'))] }

// Key returns id in one letter case, for use in a map.
func (id ID) Key() string { return strings.ToLower(string(id)) }

// ByKey finds an ID or a name in a map whose keys are in lower case. Rules do so all the time, so it allocates no key.
func ByKey[V any, S ~string](m map[string]V, name S) (value V, ok bool) {
	if len(m) == 0 {
		return value, false
	}
	value, ok = m[string(appendLower(make([]byte, 0, 256), string(name)))]
	return value, ok
}

func appendLower(to []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf:
			to = utf8.AppendRune(to, unicode.ToLower(r))
		case 'A' <= r && r <= 'Z':
			to = append(to, byte(r+'a'-'A'))
		default:
			to = append(to, byte(r))
		}
	}
	return to
}

// Equal reports whether both name the same resource.
func (id ID) Equal(other ID) bool { return strings.EqualFold(string(id), string(other)) }

// Contains reports whether other is id or lies anywhere below it.
func (id ID) Contains(other ID) bool {
	return id.Equal(other) || len(other) > len(id) && other[len(id)] == '/' && id.Equal(other[:len(id)])
}

// pairs yields id's segments two at a time: a collection, and a name in it.
func (id ID) pairs() iter.Seq2[string, string] {
	return func(yield func(collection, name string) bool) {
		for rest := strings.TrimPrefix(string(id), "/"); ; {
			collection, after, isNamed := strings.Cut(rest, "/")
			var name string
			if name, rest, _ = strings.Cut(after, "/"); !isNamed || !yield(collection, name) {
				return
			}
		}
	}
}

// scope returns the name in the pair at a depth, if that is of a collection.
func (id ID) scope(depth int, wanted string) string {
	for collection, name := range id.pairs() {
		if depth == 0 && strings.EqualFold(collection, wanted) {
			return name
		}
		depth--
	}
	return ""
}

func isProviders(segment string) bool { return strings.EqualFold(segment, "providers") }
