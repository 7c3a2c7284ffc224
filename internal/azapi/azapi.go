// Package azapi is what the azapi provider does with a resource. Its bodies are
// ARM's already, so all that is left is to put the request together.
package azapi

import (
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
)

// The resource types that write a body.
const (
	Resource       = "azapi_resource"        // PUTs its body
	UpdateResource = "azapi_update_resource" // lays its body over what a GET returns, and PUTs that
)

// Request is what one resource sends.
type Request struct {
	Type       arm.Type // "" if it is not known
	APIVersion string
	ID         arm.ID
	Body       arm.Value

	attributes arm.Value
	stated     arm.Value // Body as the state keeps it, with the nulls that ignore_null_property leaves unsent
}

// Decode reads a resource's arguments, or its attributes in a state or plan.
// A part of the ID that is unknown becomes a placeholder made from seed.
func Decode(attributes arm.Value, subscription, seed string) Request {
	resourceType, apiVersion, _ := strings.Cut(attributes.Field("type").Text(), "@")
	r := Request{Type: arm.Type(resourceType), APIVersion: apiVersion, attributes: attributes}
	r.ID = r.id(subscription, seed)
	r.Body = aks.Concealed(r.body())
	r.stated = r.Body
	if r.ignoresNulls() {
		r.Body = withoutNulls(r.stated)
	}
	return r
}

func (r Request) ignoresNulls() bool { return r.attributes.Field("ignore_null_property").IsTrue() }

func (r Request) id(subscription, seed string) arm.ID {
	for _, whole := range []string{"resource_id", "id"} {
		if id, ok := r.attributes.Field(whole).ID(); ok {
			return id
		}
	}
	name := r.attributes.Field("name").TextOrPlaceholder(seed)
	parent, known := r.attributes.Field("parent_id").ID()
	if r.Type.Is(arm.ResourceGroups) {
		if known {
			subscription = parent.Subscription()
		}
		return arm.GroupID(subscription, name)
	}
	// Resources whose parent is the same unknown share its placeholder.
	missing := arm.Placeholder(r.attributes.Field("parent_id").Unknown().Expression)
	if !known {
		parent = arm.GroupID(subscription, missing)
	}
	if above := r.Type.Parent(); above != "" && !parent.Type().Is(above) {
		parent = parent.Resource(above, missing)
	}
	return parent.Below(r.Type, name)
}

func (r Request) body() arm.Value {
	body := document(r.attributes.Field("body")).Or(arm.Object())
	if secrets := document(r.attributes.Field("sensitive_body")); secrets.IsSet() {
		body = Overlay(body, secretLeaves(secrets))
	}
	for _, key := range []string{"location", "tags"} {
		if value := r.attributes.Field(key); !value.IsUnset() {
			body = body.With(arm.Path(key), value)
		}
	}
	if block := r.attributes.Field("identity"); block.Len() > 0 || block.IsUnknown() {
		body = body.With("identity", identity(block))
	}
	return body
}

// document reads a body as an object, or as the JSON text that version 1 took.
func document(v arm.Value) arm.Value {
	text, isText := v.AsString()
	if !isText || text == "" {
		return v
	}
	parsed, err := arm.ParseJSON([]byte(text))
	switch {
	case err != nil:
		return arm.NotSupplied.Because("the body is not valid JSON").From(v.Origin())
	case v.IsSecret():
		parsed = parsed.Secret()
	}
	return parsed.From(v.Origin())
}

func secretLeaves(v arm.Value) arm.Value {
	if v.Len() == 0 {
		return v.Secret()
	}
	return v.Map(func(_ string, item arm.Value) arm.Value { return secretLeaves(item) })
}

func withoutNulls(v arm.Value) arm.Value {
	return v.Map(func(_ string, item arm.Value) arm.Value {
		if item.Kind() == arm.KindNull {
			return arm.Value{}
		}
		return withoutNulls(item)
	})
}

func identity(block arm.Value) arm.Value {
	if block.Kind() == arm.KindList {
		block = block.Item(0)
	}
	ids := block.Field("identity_ids")
	var assigned arm.Value
	if ids.IsUnknown() {
		assigned = ids
	}
	for _, item := range ids.Items() {
		id, ok := item.ID()
		if !ok {
			assigned = item.Derived("keys")
			break
		}
		assigned = assigned.With(arm.Path("").Key(string(id)), arm.Object())
	}
	return arm.Object(
		arm.Field{Key: "type", Value: block.Field("type")},
		arm.Field{Key: "userAssignedIdentities", Value: assigned.From(ids.Origin())},
	).From(block.Origin())
}
