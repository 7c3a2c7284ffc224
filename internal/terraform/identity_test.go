package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// sources declares the unknowns that the tests of identity compute with.
const sources = `variable "a" {}; variable "b" {}
data "x_d" "one" {; name = "one"; inner { known = 1 }; other { known = 1 }; }
data "x_d" "again" {; name = "one"; inner { known = 1 }; other { known = 1 }; }
data "x_d" "two" { name = "two" }
resource "x_r" "r" {}; resource "x_r" "s" {}
`

// output returns the value of an expression. More may declare what it needs.
func output(t *testing.T, expression, more string, options terraform.Options) arm.Value {
	t.Helper()
	result := mustEvaluate(t, sources+"output \"o\" { value = "+expression+" }\n"+more, options)
	if len(result.Findings) > 0 {
		t.Fatalf("%s: %s", expression, describe(result))
	}
	v := tfvalue.ToARM(result.Outputs["o"])
	requireIdentities(t, expression, v)
	return v
}

func requireIdentities(t *testing.T, what string, v arm.Value) {
	t.Helper()
	for path, leaf := range arm.List(v).Leaves() {
		if leaf.IsUnknown() && leaf.Unknown().Expression == "" {
			t.Errorf("%s: the unknown at %s has no identity", what, path)
		}
	}
}

// passThrough is a module that gives back its input, converted to a type.
func passThrough(input, inputType string) string {
	return fmt.Sprintf(callsIt, "v = "+input) +
		`variable "v" { type = ` + inputType + ` }; output "v" { value = var.v }`
}

func TestEveryComputationHasItsOwnIdentity(t *testing.T) {
	expressions := strings.Split(`var.a
var.b
"${var.a}-blue"
"${var.a}-green"
"blue-${var.a}"
"${var.a}${var.b}"
"${var.b}${var.a}"
"%{ for x in var.a }${x},%{ endfor }"
"%{ for x in var.a }${x}.%{ endfor }"
data.x_d.one.name2
data.x_d.one.tags.team
data.x_d.one.tags.Team
data.x_d.two.tags.team
data.x_d.one.inner[0].more
data.x_d.one.other[0].more
reverse([data.x_d.one.inner[0], data.x_d.one.other[0]])[0].most
coalescelist([data.x_d.one], [data.x_d.two])[0].most
coalescelist([data.x_d.two], [data.x_d.one])[0].most
jsonencode([data.x_d.one.inner, var.a])
jsonencode([data.x_d.one.other, var.a])
x_r.r.id
x_r.s.id
x_r.r.fqdn
upper(var.a)
lower(var.a)
substr(var.a, 0, 1)
substr(var.a, 0, 2)
max(var.a...)
max(1, var.a...)
provider::x::f(var.a)
provider::x::f(var.b)
file("~/a")
file("~/b")
templatefile("t1", var.a)
templatefile("t2", var.a)
templatefile("t1", { x = var.a })
templatefile("t2", { x = var.a })
-var.a
!var.a
var.a + 1
var.a - 1
var.a + 2
var.a == 1
var.a == "1"
var.a && var.b
var.a ? 1 : 2
var.a ? 2 : 1
var.b ? 1 : 2
var.a ? ["x"] : ["y"]
var.a ? ["x"] : ["z"]
var.a[0]
var.a[1]
var.a[var.b]
["x", "y"][var.a]
["x", "z"][var.a]
var.a[*].x
var.a[*].y
[for x in var.a : x.k]
[for x in var.a : x.l]
[for k, x in var.a : k]
[for x in var.a : x.k if x.on]
{ for x in var.a : x.k => x }
{ for x in var.a : x.k => x... }
[for x in var.a : [for y in var.a : x]]
[for x in var.a : [for y in var.a : y]]
[for x in ["p", "q"] : x if var.a]
[for x in ["p", "r"] : x if var.a]
{ (var.a) = 1 }
{ (var.a) = 2 }
{ (var.a) = 2, k = 1 }
try(var.a.k, 1)
try(var.a.k, 2)
can(var.a.k)
can(var.a.l)
coalesce(var.a, "x")
coalesce(var.a, "y")
lookup(var.a, "k", 1)
lookup(var.a, "k", 2)
lookup({ k = 1 }, var.a, 1)
lookup({ k = 1 }, var.a, 2)
formatlist("%s-1", ["${var.a}x"])
formatlist("%s-2", ["${var.a}x"])
toset(var.a)
toset([var.a, var.b])
toset([var.a, "${var.b}x"])
tolist(toset(["x", "${var.a}x"]))
tolist(toset(["y", "${var.a}x"]))
toset([{ k = var.a, l = var.b }])
toset([{ k = var.b, l = var.a }])
[for x in toset([var.a, var.b]) : x][0] == 7
[for x in toset([var.a, var.b]) : x][1] == 7
data.x_d.one.inner[3] == 1
data.x_d.one.inner[3] == 2
uuid()`, "\n")
	const templates = "-- t1 --\n${x}1\n-- t2 --\n${x}2"
	values := make([]arm.Value, len(expressions))
	for i, expression := range expressions {
		values[i] = output(t, expression, templates, terraform.Options{})
		if values[i].WhollyKnown() {
			t.Errorf("%s is known: %s", expression, values[i])
		}
		for j, earlier := range values[:i] {
			if earlier.Identical(values[i]) {
				t.Errorf("%s has the identity of %s", expression, expressions[j])
			}
		}
		deployed := output(t, expression, templates, terraform.Options{Deployed: true})
		if isSame := deployed.Identical(values[i]); isSame == (expression == "uuid()") {
			t.Errorf("%s: the same once deployed: %t", expression, isSame)
		}
	}
}

func TestTheSameComputationHasTheSameIdentity(t *testing.T) {
	for _, test := range []struct{ one, other, more string }{
		{`"${var.a}-x-y"`, `"${local.l}-${"y"}"`, `locals { l = "${ var.a }-x" }`},
		{`"${var.a}-1"`, `"${var.a}-${0 + 1}"`, ""},
		{`var.a`, `"${""}${var.a}"`, ""},
		{`var.a`, `tostring(nonsensitive(sensitive(var.a)))`, ""},
		{`var.a`, `true ? var.a : "x"`, ""},
		{`var.a`, `try([][0], var.a)`, ""},
		{`var.a`, `coalesce(null, "", var.a)`, ""},
		{`var.a`, `one([var.a])`, ""},
		{`var.a`, `element([1, var.a], 3)`, ""},
		{`var.a`, `values(merge({ k = var.a }, { l = var.b }))[0]`, ""},
		{`var.a`, `flatten(concat([[var.a]], [var.b]))[0]`, ""},
		{`var.a`, `module.m.v`, passThrough("var.a", "string")},
		{`var.a`, `module.m.v.k[0]`, passThrough("{ k = [var.a, 1] }", "map(list(string))")},
		{`var.a`, `module.m.v.k`, passThrough("{ k = var.a }", "object({ k = string, l = optional(number, 1) })")},
		{`var.a`, `module.m.v[0]`, passThrough(`toset([tostring(var.a)])`, "list(string)")},
		{`var.a.k`, `var.a["k"]`, ""},
		{`toset([var.a, var.b])`, `module.m.v`, passThrough("[var.b, var.a]", "set(string)")},
		{`join(",", [var.a, "x"])`, `join(",", module.m.v)`, passThrough(`[var.a, "x"]`, "list(string)")},
		{`[for x in var.a : "${x}-k"]`, `[for y in var.a : "${y}-${local.l}"]`, `locals { l = "k" }`},
		{`data.x_d.one.tags.team`, `data.x_d.again.tags["team"]`, ""},
		{`x_r.r.fqdn`, `one(x_r.r[*]).fqdn`, ""},
		{`x_r.r.fqdn`, `module.m.v.fqdn`, passThrough("x_r.r", "object({ fqdn = string })")},
	} {
		one := output(t, test.one, "", terraform.Options{})
		if !one.Identical(output(t, test.other, test.more, terraform.Options{})) {
			t.Errorf("%s differs from %s", test.one, test.other)
		}
	}
}

func TestIdentityAcrossAChange(t *testing.T) {
	// Each configuration is formatted with the before's and then the after's word.
	for name, test := range map[string]struct {
		config, before, after string
		same                  bool
	}{
		"an applied resource": {
			`resource "x_n" "n" { v = "%s" }; output "o" { value = x_n.n.ip[0].v4 }`, "1", "2", true,
		},
		"a moved resource": {
			`resource "x_n" "%[1]s" {}; moved {; from = x_n.z%[1]s; to = x_n.%[1]s; }; ` +
				`output "o" { value = x_n.%[1]s.id }`, "zn", "n", true,
		},
		"a replaced resource": {
			`resource "x_n" "n" { triggers = "%s" }; output "o" { value = x_n.n.id }`, "1", "2", false,
		},
		"a kept password": {
			`resource "random_password" "p" { length = %s }; output "o" { value = random_password.p.result }`,
			"9", "9", true,
		},
		"a password that may be replaced": {
			`resource "random_password" "p" { keepers = { k = "${var.a}%s" } }; ` +
				`output "o" { value = random_password.p.result }`, "1", "2", false,
		},
		"a data source's argument": {
			`data "x_e" "e" { name = "${var.a}%s" }; output "o" { value = data.x_e.e.id }`, "1", "2", false,
		},
		"a data source with an unknown count": {
			`data "x_e" "e" {; count = var.a; name = "%s"; }; output "o" { value = data.x_e.e[0].id }`, "1", "2", false,
		},
		"an input of a missing module": {
			`module "m" {; source = "a/b/c"; v = "%s"; }; output "o" { value = module.m.id }`, "1", "2", false,
		},
		"terraform_data's output": {
			`resource "terraform_data" "d" { input = "${var.a}%s" }; output "o" { value = terraform_data.d.output }`,
			"1", "2", false,
		},
		"a dynamic block's content": {
			`resource "x_n" "n" {; dynamic "b" {; for_each = var.a; content { v = "${b.value}%s" }; }; }; ` +
				`output "o" { value = x_n.n.b }`, "1", "2", false,
		},
		"a block beside a dynamic one": {
			`resource "x_n" "n" {; dynamic "b" {; for_each = var.a; content {}; }; b { v = %s }; }; ` +
				`output "o" { value = x_n.n.b }`, "1", "2", false,
		},
		"a dynamic block's iterator": {
			`resource "x_n" "n" {; dynamic "b" {; for_each = var.a; iterator = %[1]s; ` +
				`content { v = %[1]s.key }; }; }; output "o" { value = x_n.n.b }`, "i", "j", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := mustEvaluate(t, sources+fmt.Sprintf(test.config, test.before), terraform.Options{Deployed: true})
			was := tfvalue.ToARM(before.Outputs["o"])
			for word, want := range map[string]bool{test.before: true, test.after: test.same} {
				options := terraform.Options{Before: before.State()}
				after := mustEvaluate(t, sources+fmt.Sprintf(test.config, word), options)
				now := tfvalue.ToARM(after.Outputs["o"])
				requireIdentities(t, word, now)
				if !now.IsUnknown() || was.SameUnknown(now) != want {
					t.Errorf("with %s: got %+v, then %+v", word, was.Unknown(), now.Unknown())
				}
			}
		})
	}
}

const identityID = arm.ID("/subscriptions/s/resourceGroups/g/providers/P/identities/i")

func TestUnknownsSayWhoseTheyAre(t *testing.T) {
	principal := arm.Unknown{Resource: identityID, Attribute: "properties.principalId"}
	planner := answering(terraform.Answer{
		ID:      identityID,
		Planned: map[string]cty.Value{"planned": cty.UnknownVal(cty.String)},
		Unknowns: map[string]arm.Unknown{
			"principal_id": principal, "planned": principal, "inner[0].principal_id": principal,
		},
	})
	id := arm.Unknown{Resource: identityID}
	for expression, want := range map[string]arm.Unknown{
		`x_r.r.id`:                             id,
		`try(one(x_r.r[*].id), null)`:          id,
		`lower(x_r.r.id)`:                      id,
		`"${x_r.r.id}/keys/k"`:                 {Resource: identityID + "/keys/k"},
		`x_r.r.principal_id`:                   principal,
		`x_r.r.planned`:                        principal,
		`x_r.r.inner[0].principal_id`:          principal,
		`data.x_d.one.inner[0].principal_id`:   principal,
		`x_r.r.inner[1].principal_id`:          {},
		`reverse(x_r.r.inner)[0].principal_id`: {},
		`"${x_r.r.principal_id}/keys/k"`:       {},
		`"id: ${x_r.r.id}"`:                    {},
		`basename(x_r.r.id)`:                   {},
		`split("/", x_r.r.id)[2]`:              {},
		`var.a ? x_r.r.id : "other"`:           {},
	} {
		for _, deployed := range []bool{false, true} {
			got := output(t, expression, "", terraform.Options{Planner: planner, Deployed: deployed}).Unknown()
			if got.Resource != want.Resource || got.Attribute != want.Attribute {
				t.Errorf("%s is %q of %q, want %q of %q",
					expression, got.Attribute, got.Resource, want.Attribute, want.Resource)
			}
		}
	}
}

func TestIDsInASetStayApart(t *testing.T) {
	planner := terraform.PlannerFunc(func(instance *terraform.Instance) terraform.Answer {
		return terraform.Answer{ID: identityID + arm.ID(instance.Address.Name)}
	})
	module := passThrough("[x_r.r.id, x_r.s.id]", "set(string)")
	set := output(t, "module.m.v", module, terraform.Options{Planner: planner})
	first, _ := set.Item(0).ID()
	second, _ := set.Item(1).ID()
	if min(first, second) != identityID+"r" || max(first, second) != identityID+"s" {
		t.Errorf("got %q and %q", first, second)
	}
}

const generated = `resource "random_password" "p" { length = "20" }; resource "random_string" "s" { length = 4 }
resource "random_id" "i" {; byte_length = 4; prefix = "é-"; }; resource "random_string" "n" { length = var.a }
resource "random_id" "j" {; byte_length = 4; prefix = var.a; }
`

func TestKnownParts(t *testing.T) {
	for expression, want := range map[string]arm.Unknown{
		`random_password.p.result`:                 {Length: 20},
		`random_string.s.id`:                       {Length: 4},
		`random_string.n.result`:                   {},
		`random_id.i.hex`:                          {Prefix: "é-", Length: 10},
		`random_id.i.b64_url`:                      {Prefix: "é-", Length: 8},
		`random_id.i.b64_std`:                      {Prefix: "é-", Length: 10},
		`random_id.i.dec`:                          {Prefix: "é-"},
		`random_id.i.id`:                           {Length: 6},
		`random_id.j.hex`:                          {},
		`"pool${1}${random_string.s.result}x"`:     {Prefix: "pool1", Length: 10},
		`"a${random_id.i.hex}"`:                    {Prefix: "aé-", Length: 11},
		`"a${var.a}${random_string.s.result}"`:     {Prefix: "a"},
		`"${sensitive("s")}${random_string.s.id}"`: {Length: 5},
		`sensitive("s${var.a}")`:                   {},
		`substr(random_id.i.hex, 1, 2)`:            {},
	} {
		got := output(t, expression, generated, terraform.Options{}).Unknown()
		if got.Kind == 0 || got.Prefix != want.Prefix || got.Length != want.Length {
			t.Errorf("%s: got %+v, want %+v", expression, got, want)
		}
	}
}

func TestKnownPartsDecideNothingForTerraform(t *testing.T) {
	if password := output(t, "random_password.p.result", generated, terraform.Options{}); !password.IsSecret() {
		t.Error("a generated password is no secret")
	}
	for _, count := range []string{
		`length(random_password.p.result)`, `random_string.s.result == "" ? 0 : 1`,
		`startswith(random_id.i.hex, "é") ? 1 : 0`,
	} {
		result := mustEvaluate(t, sources+generated+`resource "x_n" "n" { count = `+count+` }`, terraform.Options{})
		if got := describe(result); !strings.HasPrefix(got, "count-unknown-until-apply") {
			t.Errorf("%s gives %q", count, got)
		}
	}
}

func TestUnknownsOfWhatMayNeverBeEvaluatedAreNoFailures(t *testing.T) {
	result := mustEvaluate(t, sources+`locals {; a = [for x in var.a : upper(null)]; b = var.a ? upper(null) : 1; }
resource "x_n" "n" {; dynamic "b" {; for_each = var.a; content { v = upper(null) }; }; }
data "x_e" "e" {; count = var.a; v = upper(null); }`, terraform.Options{})
	if len(result.Findings) > 0 {
		t.Error(describe(result))
	}
}

func TestCoalesceIsNeverNull(t *testing.T) {
	const prefix = `variable "prefix" {; type = string; default = null; }; ` + generated
	const expression = `{ for k, v in { a = 1, b = coalesce(var.prefix, random_string.s.result) } : k => v if v != null }`
	if got := output(t, expression, prefix, terraform.Options{}); !got.Field("a").IsSet() || !got.Field("b").IsUnknown() ||
		got.Field("a").IsUnknown() {
		t.Errorf("got %s, want a known a and an unknown b", got)
	}
}
