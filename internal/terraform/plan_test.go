package terraform_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

const planWithReferences = `{
  "format_version": "1.2",
  "resource_changes": [
    {"address": "module.m.x_role.r", "change": {"actions": ["create"], "after": {"name": "n"}, "after_unknown":
      {"id": true, "who": true, "nested": true, "scope": true, "both": true, "password": true, "old": true}}},
    {"address": "x_gone.g", "change": {"actions": ["delete"], "before": {"id": "g"}}},
    {"address": "x_identity.i", "change": {"actions": ["create"], "after": {},
      "after_unknown": {"id": true, "principal_id": true, "inner": true}}},
    {"address": "x_identity.old", "change": {"actions": ["no-op"], "before": {"id": "o"}, "after": {"id": "o"}}},
    {"address": "random_password.p", "action_reason": "replace_because_tainted", "change": {
      "actions": ["create", "delete"], "before": {"length": 9}, "replace_paths": [["length"]],
      "after": {"length": 8}, "after_unknown": {"result": true}}}
  ],
  "configuration": {"root_module": {"module_calls": {"m": {
    "expressions": {
      "who": {"references": ["x_identity.i.principal_id", "x_identity.i"]},
      "nested": {"references": ["x_identity.i.inner[0].principal_id", "x_identity.i.inner[0]", "x_identity.i.inner"]},
      "scope": {"references": ["x_identity.i.id", "x_identity.i"]},
      "password": {"references": ["random_password.p.result", "random_password.p"]},
      "old": {"references": ["x_identity.old.id", "random_password.p.result"]}
    },
    "module": {"resources": [{"address": "x_role.r", "expressions": {
      "who": {"references": ["var.who"]}, "nested": {"references": ["var.nested"]},
      "scope": {"references": ["var.scope"]}, "both": {"references": ["var.scope", "var.who"]},
      "password": {"references": ["var.password"]}, "old": {"references": ["var.old"]}
    }}]}
  }}}}
}`

func TestReplayTracesUnknownsThroughReferences(t *testing.T) {
	plan, err := terraform.ReadPlan("plan.json", []byte(planWithReferences))
	if err != nil {
		t.Fatal(err)
	}
	principal := arm.Unknown{Resource: identityID, Attribute: "properties.principalId"}
	result := plan.Replay(terraform.PlannerFunc(func(instance *terraform.Instance) terraform.Answer {
		if instance.Address.Type != "x_identity" {
			return terraform.Answer{}
		}
		unknowns := map[string]arm.Unknown{"principal_id": principal, "inner[0].principal_id": principal}
		return terraform.Answer{ID: identityID, Unknowns: unknowns}
	}))
	var order []string
	for _, instance := range result.Instances {
		order = append(order, fmt.Sprint(instance.Action, " ", instance.Address))
	}
	if !slices.Equal(order, []string{
		"create x_identity.i", "replace random_password.p", "none x_identity.old", "create module.m.x_role.r",
		"delete x_gone.g",
	}) {
		t.Fatalf("got %q", order)
	}

	role := tfvalue.ToARM(result.Instances[3].Written)
	requireIdentities(t, "the role", role)
	if !role.Field("id").IsAbsent() {
		t.Error("a computed attribute counts as written")
	}
	for name, want := range map[string]arm.Unknown{
		"who": principal, "nested": principal, "scope": {Resource: identityID}, "both": {}, "password": {}, "old": {},
	} {
		got := role.Field(name).Unknown()
		if got.Kind != arm.UntilApply || got.Length > 0 ||
			got.Resource != want.Resource || got.Attribute != want.Attribute {
			t.Errorf("%s is %+v", name, got)
		}
	}
	if own := tfvalue.ToARM(result.Instances[0].Planned()).Field("principal_id"); !own.SameUnknown(role.Field("who")) {
		t.Errorf("the identity's own attribute is %+v", own.Unknown())
	}
	password := result.Instances[1]
	if password.Reason != terraform.Tainted || !password.CreateBeforeDestroy || password.Causes[0] != "length" {
		t.Errorf("got %+v", password)
	}
}

func TestStateGivesPriorsAndSecrets(t *testing.T) {
	const stored = `{"version": 4, "lineage": "l", "resources": [{"mode": "managed", "type": "x_r", "name": "r",
	  "provider": "provider[\"registry.terraform.io/Example/x\"]", "instances": [
	    {"index_key": 0, "attributes": {"v": 1, "key": "k"}, "sensitive_attributes": [[{"value": "key"}]]},
	    {"index_key": 1, "status": "tainted", "attributes": {"v": 1}},
	    {"index_key": 1, "deposed": "abc", "attributes": {"v": 0}}]}]}`
	const shown = `{"format_version": "1.0", "values": {"root_module": {"resources": [
	  {"address": "x_r.r[0]", "provider_name": "example/x", "values": {"v": 1, "key": "k"},
	    "sensitive_values": {"key": true}},
	  {"address": "x_r.r[1]", "tainted": true, "values": {"v": 1}},
	  {"address": "x_r.r[1]", "deposed_key": "abc", "values": {"v": 0}}]}}}`
	for _, text := range []string{stored, shown} {
		state, err := terraform.ReadState("state", []byte(text))
		if err != nil || terraform.Detect([]byte(text)) != terraform.StateFormat {
			t.Fatal(err)
		}
		result := mustEvaluate(t, `resource "x_r" "r" {; count = 2; v = 1; }; output "o" { value = x_r.r[0].key }`,
			terraform.Options{Before: state})
		var actions []string
		for _, instance := range result.Instances {
			actions = append(actions, string(instance.Action))
		}
		key, source := tfvalue.ToARM(result.Outputs["o"]), state.Objects[0].Provider.Source
		if strings.Join(actions, " ") != "none replace delete" ||
			!key.Is("k") || !key.IsSecret() || source != "example/x" {
			t.Errorf("got %q, the key %s and the provider %s", actions, key, source)
		}
	}
}

func TestPlansAndStatesThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"format_version": "2.0", "resource_changes": []}`:                   `plan format "2.0"`,
		`{"format_version": "1.2", "resource_changes": [], "errored": true}`:  "a plan that failed",
		`{"format_version": "1.2", "resource_changes": [{"address": "a.b"}]}`: "which Slipway does not know",
		`{"terraform_version": "0.11.0", "version": 3}`:                       "state format 3",
		`{"lineage": "l", "encrypted_data": "x"}`:                             "is encrypted",
	} {
		_, err := terraform.ReadState("f", []byte(text))
		if terraform.Detect([]byte(text)) == terraform.PlanFormat {
			_, err = terraform.ReadPlan("f", []byte(text))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
