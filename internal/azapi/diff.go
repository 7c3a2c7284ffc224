package azapi

import (
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
)

// Diff is what azapi plans for an azapi_resource that exists.
type Diff struct {
	Action aks.Action // None, Update or Replace
	Causes []string   // the arguments that replace it
	Sends  Request    // by an update
	// Omitted are the causes that the body leaves out, with the values that would keep the resource.
	Omitted []arm.Field

	// Undecided means that some value may differ, but is not known.
	Undecided bool
	// MayReplace lists the arguments among those that would replace it.
	MayReplace []string
	// UnreadTriggers are the entries of replace_triggers_refs that were not followed.
	UnreadTriggers []arm.Value
}

// Prior is what azapi knows of a resource that exists.
type Prior struct {
	Request // its state

	// Remote is the resource in Azure. It is absent if the provider does not compare an edit with that.
	Remote arm.Value
	// Adopted means that the state comes from [Request.Adopt].
	Adopted bool
	// Partial means that Remote has only what another provider's state or source says of it.
	Partial bool
}

// Compare plans r against its prior state.
func (r Request) Compare(prior Prior) Diff {
	edit := arm.Compare(inner(prior.Body), inner(r.Body))
	if prior.APIVersion != r.APIVersion {
		edit = arm.Different
	}
	// The edit counts only if Azure does not have every value of the new body already.
	effect := edit
	if edit > arm.PresumedSame && !prior.Remote.IsAbsent() {
		m := matcher{
			ignoreCasing: r.attributes.Field("ignore_casing").IsTrue(), ignoreNulls: r.ignoresNulls(),
			partial: prior.Partial,
		}
		// A null in the state hides Azure's value, even if it was never sent.
		effect = m.match(inner(r.stated), Overlay(prior.Remote, inner(prior.stated)))
	}

	d := Diff{Sends: r}
	for _, argument := range r.forceNew(prior.Request, effect) {
		switch {
		case argument.likeness == arm.Different && !slices.Contains(d.Causes, argument.name):
			d.Causes = append(d.Causes, argument.name)
			if argument.omitted.IsSet() {
				d.Omitted = append(d.Omitted, arm.Field{Key: argument.name, Value: argument.omitted})
			}
		case argument.likeness == arm.Undecided:
			d.MayReplace = append(d.MayReplace, argument.name)
		}
	}
	if len(d.Causes) > 0 {
		return Diff{Action: aks.Replace, Causes: d.Causes, Omitted: d.Omitted, Sends: r}
	}
	if effect <= arm.PresumedSame {
		edit = effect
	}
	change := max(edit, arm.Compare(prior.Body.Field("tags"), r.Body.Field("tags")),
		arm.Compare(prior.Body.Field("identity"), r.Body.Field("identity")))
	if prior.Adopted && r.omitsIdentityIDs() {
		change = arm.Different
	}
	if change == arm.Different || prior.Adopted && r.hasSettings() {
		d.Action = aks.Update
	}
	switch {
	case d.Action == aks.None:
	case effect > arm.PresumedSame:
		d.UnreadTriggers = r.unreadTriggers()
	case change <= arm.PresumedSame && r.attributes.Field("response_export_values").IsUnset():
		// Unless its output may change, azapi sends the state's body, with all that the new one leaves out.
		d.Sends.Body = Overlay(inner(prior.Body), r.Body)
	}
	d.Undecided = change == arm.Undecided || len(d.MayReplace) > 0
	return d
}

// compared is an argument, and how it compares with its prior state.
type compared struct {
	name     string
	likeness arm.Likeness
	omitted  arm.Value // the state's, if it is a part of the body that is no longer set
}

// forceNew compares the arguments for which azapi deletes a resource and makes it again.
// A part of the body differs no more than the body as a whole has an effect.
func (r Request) forceNew(prior Request, effect arm.Likeness) (arguments []compared) {
	add := func(name string, from, to arm.Value) {
		arguments = append(arguments, compared{name: name, likeness: arm.Compare(from, to)})
	}
	if to := r.attributes.Field("name"); !to.IsUnset() {
		add("name", prior.attributes.Field("name"), to)
	}
	if to := r.attributes.Field("parent_id"); !to.IsUnset() {
		add("parent_id", prior.attributes.Field("parent_id"), to)
	}
	if to := r.attributes.Field("location"); !to.IsUnset() && !prior.attributes.Field("location").IsUnset() {
		add("location", region(prior.attributes.Field("location")), region(to))
	}
	const external = "replace_triggers_external_values"
	from, to := document(prior.attributes.Field(external)), r.attributes.Field(external)
	if !from.IsUnset() && !to.IsUnset() {
		add(external, from, document(to))
	}
	for _, reference := range r.attributes.Field("replace_triggers_refs").Items() {
		if query := reference.Text(); plainQuery.MatchString(query) {
			from, to := search(prior.Body, query), search(r.Body, query)
			argument := compared{name: "body." + query, likeness: min(arm.Compare(from, to), effect)}
			if to.IsUnset() {
				argument.omitted = from
			}
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

// plainQuery matches the part of JMESPath that [search] follows: names, indexes and projections.
var plainQuery = regexp.MustCompile(`^\w+(\.\w+|\[(\d*|\*)\])*$`)

func search(v arm.Value, query string) arm.Value {
	list, each, projects := strings.Cut(strings.ReplaceAll(query, "[*]", "[]"), "[]")
	v = v.Get(arm.Path(list))
	if !projects || v.Kind() != arm.KindList {
		return v
	}
	return v.Map(func(_ string, item arm.Value) arm.Value {
		return search(item, strings.TrimPrefix(each, ".")).Or(arm.Null())
	})
}

func (r Request) unreadTriggers() (queries []arm.Value) {
	for _, reference := range r.attributes.Field("replace_triggers_refs").Items() {
		if !plainQuery.MatchString(reference.Text()) {
			queries = append(queries, reference)
		}
	}
	return queries
}

func region(location arm.Value) arm.Value {
	if text, ok := location.AsString(); ok {
		return arm.String(arm.Region(text))
	}
	return location
}
