package azapi_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azapi"
)

const (
	group     = "/subscriptions/s/resourceGroups/rg"
	clusterID = group + "/providers/Microsoft.ContainerService/managedClusters/c"
)

var usual = arm.MustParseJSON(`{
	"type": "Microsoft.ContainerService/managedClusters@2025-10-01", "name": "c", "parent_id": "` + group + `",
	"location": "westeurope", "body": {"properties": {"pools": [{"size": "small"}]}}}`)

func decode(edits string) azapi.Request {
	return azapi.Decode(usual.Merge(arm.MustParseJSON(edits)), "s", "seed")
}

func prior(edits string) azapi.Prior { return azapi.Prior{Request: decode(edits)} }

func TestThePutHoldsEveryArgument(t *testing.T) {
	op := decode(`{
		"body": "{\"properties\": {\"a\": null, \"b\": 1}}", "ignore_null_property": true,
		"sensitive_body": {"properties": {"key": "hunter2"}}, "tags": {"team": "web"},
		"identity": [{"type": "UserAssigned", "identity_ids": ["` + group + `"]}]}`).Put()
	const want = `{"properties":{"b":1,"key":(sensitive)},"location":"westeurope","tags":{"team":"web"},` +
		`"identity":{"type":"UserAssigned","userAssignedIdentities":{"` + group + `":{}}}}`
	if got := op.Body(arm.Value{}).String(); got != want || op.ID != clusterID || op.APIVersion != "2025-10-01" {
		t.Errorf("%s at %s gets %s", op.ID, op.APIVersion, got)
	}
	spell := op.Spell(arm.Value{})
	for path, want := range map[arm.Path]string{
		"properties.b": "body.properties.b", "identity.userAssignedIdentities": "identity.identity_ids",
	} {
		if got := spell(arm.Clusters, path); got != want {
			t.Errorf("%s is spelled %s", path, got)
		}
	}
}

func TestAnUpdateKeepsWhatItLeavesOut(t *testing.T) {
	current := arm.MustParseJSON(`{"list": [{"name": "a", "n": 1}, {"name": "b", "n": 2}], "kept": true}`)
	request := azapi.Decode(arm.MustParseJSON(`{"type": "Microsoft.Example/things@1", "resource_id": "`+group+`",
		"body": {"list": [{"name": "b", "m": 3}], "Kept": 1}}`), "s", "seed")
	const want = `{"list":[{"name":"b","n":2,"m":3}],"kept":true,"Kept":1}`
	if got := request.Update().Body(current).String(); got != want || !request.Delete().IsDelete() {
		t.Errorf("got %s", got)
	}
}

func TestChildrenOfOneUnknownParentShareIt(t *testing.T) {
	parentOf := func(expression string) arm.ID {
		attributes := usual.With("type", arm.String(arm.Pools+"@1")).
			With("parent_id", arm.Unknown{Kind: arm.NotSupplied, Expression: expression}.Value())
		return azapi.Decode(attributes, "s", "seed").ID.Parent()
	}
	first, again, other := parentOf("x"), parentOf("x"), parentOf("y")
	if first != again || first == other || !first.Type().Is(arm.Clusters) {
		t.Errorf("the parents are %s, %s and %s", first, again, other)
	}
}

func TestCompare(t *testing.T) {
	const bigger = `"body": {"properties": {"pools": [{"size": "big"}]}}`
	for name, test := range map[string]struct {
		prior, edits string
		action       aks.Action
		causes       []string
	}{
		"unchanged":    {`{}`, `{"location": "West Europe"}`, aks.None, nil},
		"a new body":   {`{}`, `{` + bigger + `}`, aks.Update, nil},
		"a new name":   {`{}`, `{"name": "d"}`, aks.Replace, []string{"name"}},
		"a new parent": {`{}`, `{"parent_id": "` + group + `2"}`, aks.Replace, []string{"parent_id"}},
		"a trigger": {
			`{}`, `{"replace_triggers_refs": ["properties.pools[*].size"], ` + bigger + `}`,
			aks.Replace, []string{"body.properties.pools[*].size"},
		},
		"an external trigger": {
			`{"replace_triggers_external_values": [1]}`, `{"replace_triggers_external_values": [2]}`,
			aks.Replace, []string{"replace_triggers_external_values"},
		},
	} {
		if got := decode(test.edits).Compare(prior(test.prior)); got.Action != test.action ||
			!slices.Equal(got.Causes, test.causes) {
			t.Errorf("%s: got %s because of %v", name, got.Action, got.Causes)
		}
	}

	filtered := decode(`{"replace_triggers_refs": ["pools[?size]"], ` + bigger + `}`).Compare(prior(`{}`))
	if len(filtered.UnreadTriggers) != 1 {
		t.Errorf("a filter is taken as read: %+v", filtered)
	}
	unnamed := azapi.Decode(usual.With("name", arm.NotSupplied.Because("")), "s", "seed").Compare(prior(`{}`))
	if !unnamed.Undecided || !slices.Equal(unnamed.MayReplace, []string{"name"}) {
		t.Errorf("an unknown name gives %+v", unnamed)
	}
}

func TestIgnoredNullsStillCountInAPlan(t *testing.T) {
	request := func(properties string) azapi.Request {
		return decode(`{"ignore_null_property": true, "replace_triggers_refs": ["properties.group"],
			"body": ` + strconv.Quote(`{"properties": `+properties+`}`) + `}`)
	}
	remote := arm.MustParseJSON(`{"properties": {"group": "nodes", "count": 1}}`)
	for name, test := range map[string]struct {
		before, after string
		want          aks.Action
	}{
		"a value becomes null":           {`{"group": "nodes"}`, `{"group": null}`, aks.None},
		"Azure's value is added":         {`{}`, `{"group": "nodes"}`, aks.None},
		"a null becomes Azure's value":   {`{"count": null}`, `{"count": 1}`, aks.Update},
		"the same, in a trigger":         {`{"group": null}`, `{"group": "nodes"}`, aks.Replace},
		"nulls in an object that is new": {`{}`, `{"count": 1, "profile": {"mode": null}}`, aks.Update},
	} {
		got := request(test.after).Compare(azapi.Prior{Request: request(test.before), Remote: remote})
		if got.Action != test.want {
			t.Errorf("%s: got %s, want %s", name, got.Action, test.want)
		}
	}
	if got := request(`{"zones": ["1", null]}`).Body.Field("properties").String(); got != `{"zones":["1"]}` {
		t.Errorf("it sends %s", got)
	}
}
