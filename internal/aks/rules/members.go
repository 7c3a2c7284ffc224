package rules

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks/analysis"
	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// member is one value in a request's body, and what the catalog says of its place.
type member struct {
	at             property
	key            string
	api            *catalog.API
	parent, schema *catalog.Schema
	form           *catalog.Form // nil if the api-version has no such property
}

// eachMember checks every member of the request, as far down as the catalog describes it.
func eachMember(check func(*pass, *member)) analysis.Check {
	return analysis.EachRequest(describedTypes, func(p *pass, _ *analysis.Resource) {
		members := analysis.Shared(p, listMembers)
		for i := range members {
			check(p, &members[i])
		}
	})
}

func listMembers(p *pass) []member {
	api, body := catalog.LookupAPI(p.APIVersion()), p.Target().Top("").Asked()
	if !api.Described() && !api.Newer {
		return nil
	}
	const usualMembers = 80
	whole := member{at: body.IfKnown(), api: &api, schema: catalog.SchemaOf(p.Target().ID().Type())}
	return appendMembers(make([]member, 0, usualMembers), whole)
}

func appendMembers(list []member, outer member) []member {
	if outer.schema.Members == nil && outer.schema.Element == nil {
		return list
	}
	add := func(key string, at property) {
		kind := at.IfKnown().Kind()
		if kind == arm.KindNull {
			return
		}
		schema := outer.schema.Member(key)
		m := member{at: at, key: key, api: outer.api, parent: outer.schema, schema: schema, form: schema.In(*outer.api)}
		list = append(list, m)
		if m.form != nil && !m.form.ReadOnly() && at.IsKnown() && m.form.Holds() == kind {
			list = appendMembers(list, m)
		}
	}
	for key, at := range outer.at.Fields() {
		add(key, at)
	}
	for _, at := range outer.at.Items() {
		add("", at)
	}
	return list
}

func (m *member) isInProperties() bool {
	rest, ok := m.at.Path().Under("properties")
	return ok && rest != ""
}

// isBeyondCatalog reports whether the published types may not be the whole truth: in an api-version that is
// newer than the catalog, and outside properties, which is read by ARM and not by AKS.
func (m *member) isBeyondCatalog() bool { return m.api.Newer || !m.isInProperties() }

// envelope is what ARM takes at the top of any resource.
var envelope = []string{"apiversion", "location", "tags", "kind", "etag"}

// isForeign reports whether the api-version lacks the property. One that AKS itself writes is let through,
// since clients send back what they have read.
func (m *member) isForeign() bool {
	if m.form != nil || m.api.Newer {
		return false
	}
	if m.at.Path().Parent() == "" && slices.Contains(envelope, strings.ToLower(m.key)) {
		return false
	}
	return m.schema == nil || !m.schema.Latest().ReadOnly()
}

func (m *member) spellingFix() finding.Text {
	if first := m.schema.FirstStable(); first > m.api.Date {
		return textf("Remove it, or move to api-version %s or later.", first)
	}
	if m.schema != nil {
		return textf("Remove it: only other api-versions have it.")
	}
	if near := arm.Nearest(m.key, m.parent.Settable(*m.api)); near != "" {
		return textf("Did you mean %s?", near)
	}
	return textf("Remove it, or move it to where it belongs.")
}

// wantedType returns the type that the member should have, if it has another.
func (m *member) wantedType() (wanted string, isWrong bool) {
	if m.form == nil || m.form.ReadOnly() || m.form.Holds() == arm.KindAbsent || !m.at.IsKnown() {
		return "", false
	}
	if m.at.Kind() != m.form.Holds() {
		return withArticle(m.form.Holds()), true
	}
	// The published types call every number an integer, the spot price too.
	if _, isWhole := m.at.Int(); m.form.Kind == "integer" && !isWhole && m.schema.Name != "spotMaxPrice" {
		return "a whole number", true
	}
	return "", false
}
