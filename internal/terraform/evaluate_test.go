package terraform_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// load reads a root from text. That is main.tf, followed by any other files as in a txtar archive.
func load(text string) (*terraform.Config, error) {
	archive := txtar.Parse([]byte(spread(text)))
	files := map[string][]byte{filepath.Join("root", "main.tf"): append([]byte{}, archive.Comment...)}
	for _, file := range archive.Files {
		files[filepath.Join("root", file.Name)] = file.Data
	}
	return terraform.NewLoader(terraform.Overlay(terraform.Disk(), files)).Load("root")
}

// spread lets a test write a block on one line, as in "a {; b = 1; c = 2; }".
func spread(text string) string { return strings.ReplaceAll(text, "; ", "\n") }

func evaluate(text string, options terraform.Options) (*terraform.Result, error) {
	config, err := load(text)
	if err != nil {
		return nil, err
	}
	return terraform.Evaluate(config, options)
}

func mustEvaluate(t *testing.T, text string, options terraform.Options) *terraform.Result {
	t.Helper()
	result, err := evaluate(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// answering returns a planner that gives every instance the same answer.
func answering(answer terraform.Answer) terraform.Planner {
	return terraform.PlannerFunc(func(*terraform.Instance) terraform.Answer { return answer })
}

func describe(result *terraform.Result) string {
	var lines []string
	for _, f := range result.Findings {
		at := filepath.ToSlash(f.Origin.String())
		lines = append(lines, fmt.Sprintf("%s at %s: %s %s", f.Rule.ReportedID(), at, f.Message(), f.Fix))
	}
	for _, u := range result.Unchecked {
		lines = append(lines, "unchecked: "+u.Reason.String())
	}
	return strings.Join(lines, "\n")
}

const (
	subnet  = `resource "x_subnet" "s" { name = "s" }; `
	callsIt = `module "m" {; source = "./m"; %s; }; -- m/main.tf --; `
)

func TestFailuresAndTheirNearMisses(t *testing.T) {
	calls := func(arguments string) string { return fmt.Sprintf(callsIt, arguments) }
	const countsID = `variable "id" { default = null }; resource "x_role" "r" { count = var.id == null ? 0 : 1 }`
	for name, test := range map[string]struct{ config, want string }{
		"null from a default": {
			calls("") + `variable "id" { default = null }; locals { a = split("/", var.id) }`,
			"null-value at root/main.tf:1: var.id is null. split()",
		},
		"null from tfvars": {
			`variable "id" {}; locals { a = "x${var.id}" }; -- terraform.tfvars --; # none; id = null`,
			"null-value at root/terraform.tfvars:2",
		},
		"null in another type": {
			`variable "o" { default = null }; resource "x_y" "z" { a = var.o.id }`, "null-value at root/main.tf:1",
		},
		"null behind a guard": {`variable "o" { default = null }; locals { a = var.o == null ? "" : var.o.id }`, ""},
		"null cut short":      {`variable "o" { default = null }; locals { a = var.o != null && var.o.on }`, ""},
		"null in try":         {`variable "o" { default = null }; locals { a = try(var.o.id, "") }`, ""},
		"null in no instance": {
			`variable "o" { default = null }; resource "x_y" "z" {; count = 0; a = var.o.id; }`, "",
		},
		"a set of unknowns": {`variable "a" {}; locals { a = join(",", toset([var.a, var.a.b])) }`, ""},
		"one failure, one find": {
			`locals {; a = split("/", null); b = local.a[3]; c = upper(local.b); }`, "null-value",
		},

		"count on a new ID": {
			subnet + calls("id = x_subnet.s.id") + countsID,
			"count-unknown-until-apply at root/main.tf:4: count depends on x_subnet.s.id",
		},
		"lookup beside an unknown": {
			subnet + `resource "x_y" "z" { for_each = toset([lookup({ id = x_subnet.s.id, key = "a" }, "key", "")]) }`, "",
		},
		"lookup of an unknown": {
			subnet + `resource "x_y" "z" { for_each = toset([lookup({ id = x_subnet.s.id }, "id", "")]) }`,
			"count-unknown-until-apply",
		},
		"a list in place of a set": {
			subnet + `locals { keys = true ? ["a"] : x_subnet.s.keys }; resource "x_y" "z" { for_each = local.keys }`, "",
		},
		"nothing in place of a set": {
			subnet + `resource "x_y" "z" { for_each = true ? [] : toset(x_subnet.s.keys) }`, "",
		},
		"a list in place of a list": {`resource "x_y" "z" { for_each = true ? [] : ["a"] }`, "invalid-expression"},
		"a provider that is not used": {
			subnet + `provider "x" {; alias = "old"; key = local.gone; other = split("/", null); }`, "",
		},
		"a provider that is used": {subnet + `provider "x" { key = local.gone }`, "undeclared-reference"},
		"depends_on an output": {
			`resource "x_y" "z" { depends_on = [module.m.early] }; ` + calls("late = x_y.z.id") +
				`variable "late" {}; output "early" { value = 1 }`, "",
		},
		"depends_on a module": {
			`resource "x_y" "z" { depends_on = [module.m] }; ` + calls("late = x_y.z.id") + `variable "late" {}`,
			"dependency-cycle",
		},
		"count on a new name":   {subnet + calls("id = x_subnet.s.name") + countsID, ""},
		"count on a wrapped ID": {subnet + calls("id = { id = x_subnet.s.id }") + countsID, ""},
		"count on a data source": {
			`data "x_subnet" "s" {}; ` + calls("id = data.x_subnet.s.id") + countsID,
			"unchecked: The count of module.m.x_role.r is not known",
		},
		"count on a variable": {
			`variable "id" {}; ` + calls("id = var.id") + countsID,
			"unchecked: The count of module.m.x_role.r is not known, because var.id has no value",
		},
		"count on deferred data": {
			subnet + `data "x_d" "d" { depends_on = [x_subnet.s] }; resource "x_r" "r" { count = data.x_d.d.n }`,
			"because depends_on waits for x_subnet.s",
		},
		"data under a module": {
			subnet + calls("depends_on = [x_subnet.s]") + `data "x_d" "d" {}; ` +
				`resource "x_r" "r" { count = data.x_d.d.n }`,
			"count-unknown-until-apply",
		},
		"a set of new IDs": {
			subnet + `resource "x_r" "r" { for_each = toset([x_subnet.s.id]) }`, "count-unknown-until-apply",
		},
		"a map to new IDs":     {subnet + `resource "x_r" "r" { for_each = { a = x_subnet.s.id } }`, ""},
		"for_each over a list": {`resource "x_r" "r" { for_each = ["a"] }`, "toset() converts a list"},
		"for_each over resources": {
			`resource "x_a" "a" { for_each = { k = 1 } }; ` +
				`resource "x_b" "b" {; for_each = x_a.a; id = each.value.other_id; }`,
			"",
		},
		"negative count": {`resource "x_r" "r" { count = -1 }`, "Invalid count"},

		"undeclared": {
			`variable "name" {}; locals { a = var.naem }`, "var.naem is not declared. Did you mean var.name?",
		},
		"undeclared output": {`locals { a = module.m.nope }; ` + calls(""), "output.nope is not declared in module.m"},
		"cycle":             {`locals {; a = local.b; b = local.a; }`, "local.a -> local.b -> local.a"},
		"no cycle": {
			`module "m" {; source = "./m"; b = module.m.a; }; -- m/main.tf --; variable "b" {}; ` +
				`output "a" { value = 1 }`,
			"",
		},

		"unknown input": {
			calls("naem = 1") + `variable "name" { default = 1 }`,
			"unknown-input at root/main.tf:3: module.m has no input naem. Did you mean name?",
		},
		"missing input": {calls("") + `variable "name" {}`, "module.m needs the input name"},
		"wrong type":    {calls(`n = "x"`) + `variable "n" { type = number }`, "invalid-input at root/main.tf:3"},
		"dropped key": {
			calls(`o = { sise = 1 }`) + `variable "o" { type = object({ size = optional(number) }) }`,
			"input-ignored at root/main.tf:3",
		},
		"wider object": {
			calls(`o = { size = 1, colour = 2 }`) + `variable "o" { type = object({ size = optional(number) }) }`, "",
		},
		"resource as type": {
			subnet + calls(`o = x_subnet.s`) + `variable "o" { type = object({ name = string, etag = string }) }`, "",
		},
		"validation": {
			calls("n = 0") + `variable "n" {; validation {; condition = var.n > 0; error_message = "Too few."; }; }`,
			"invalid-input at root/main.tf:3: A validation fails: Too few.",
		},
		"precondition": {
			`resource "x_r" "r" {; lifecycle {; precondition {; condition = 1 > 2; error_message = "No."; }; }; }`,
			"precondition-failed",
		},

		"remote module": {
			`module "m" {; source = "a/b/c"; version = "1.0.0"; }; locals { a = module.m.out }`,
			"--module-dir m@1.0.0=DIR",
		},
		"other function": {
			`resource "x_r" "r" { count = provider::x::n() }`,
			"unchecked: The count of x_r.r is not known, because Slipway does not have the function",
		},
		"file of the user": {`resource "x_r" "r" { count = length(file("~/.ssh/id_rsa.pub")) }`, "home folder"},
	} {
		t.Run(name, func(t *testing.T) {
			result := mustEvaluate(t, test.config, terraform.Options{})
			got := describe(result)
			most := 1
			if test.want == "" || strings.HasPrefix(test.want, "unchecked") {
				most = 0
			}
			if !strings.Contains(got, test.want) || test.want == "" && got != "" || len(result.Findings) > most {
				t.Errorf("got %q\nwant %q", got, test.want)
			}
		})
	}
}

func TestActions(t *testing.T) {
	const a, b = `resource "x_r" "a" { v = 1 }; `, `resource "x_r" "b" { v = 1 }; `
	lifecycle := func(setting string) string {
		return `resource "x_r" "a" {; v = 2; lifecycle { ` + setting + ` }; }; `
	}
	trigger := func(value, entry string) string {
		return `resource "terraform_data" "t" { input = ` + value + ` }; ` +
			`resource "x_r" "a" {; lifecycle { replace_triggered_by = [` + entry + `] }; }`
	}
	for name, test := range map[string]struct{ before, after, want string }{
		"same":             {a, a, "none x_r.a"},
		"changed":          {a, `resource "x_r" "a" { v = 2 }`, "update x_r.a"},
		"argument removed": {a, `resource "x_r" "a" {}`, "update x_r.a"},
		"ignored":          {a, lifecycle("ignore_changes = [v]"), "none x_r.a"},
		"all ignored":      {a, lifecycle("ignore_changes = all"), "none x_r.a"},
		"renamed":          {a, b, "create x_r.b, delete x_r.a"},
		"moved":            {a, b + `moved {; from = x_r.a; to = x_r.b; }`, "none x_r.b"},
		"moved twice": {
			a, b + `moved {; from = x_r.c; to = x_r.b; }; moved {; from = x_r.a; to = x_r.c; }`, "none x_r.b",
		},
		"moved to a key": {
			a,
			`resource "x_r" "a" {; for_each = toset(["k"]); v = 1; }; moved {; from = x_r.a; to = x_r.a["k"]; }`,
			`none x_r.a["k"]`,
		},
		"moved to a module": {
			a, `moved {; from = x_r.a; to = module.m.x_r.a; }; ` + fmt.Sprintf(callsIt, "") + a, "none module.m.x_r.a",
		},
		"moved in a module": {
			fmt.Sprintf(callsIt, "count = 1") + a,
			fmt.Sprintf(callsIt, "count = 1") + b + `moved {; from = x_r.a; to = x_r.b; }`,
			"none module.m[0].x_r.b",
		},
		"count added":   {a, `resource "x_r" "a" {; count = 1; v = 1; }`, "none x_r.a[0]"},
		"forgotten":     {a, `removed {; from = x_r.a; lifecycle { destroy = false }; }`, "forget x_r.a"},
		"unknown count": {a, `variable "n" {}; resource "x_r" "a" { count = var.n }`, ""},
		"imported":      {"", a + `import {; to = x_r.a; id = "1"; }`, "none x_r.a"},
		"triggered": {
			trigger("1", "terraform_data.t"),
			trigger("2", "terraform_data.t"),
			"update terraform_data.t, replace x_r.a",
		},
		"not triggered": {
			trigger("1", "terraform_data.t"), trigger("1", "terraform_data.t"), "none terraform_data.t, none x_r.a",
		},
		"another attribute": {
			trigger("1", "terraform_data.t.id"),
			trigger("2", "terraform_data.t.id"),
			"update terraform_data.t, none x_r.a",
		},
		"a new random value": {
			`resource "random_id" "r" { n = 1 }; resource "x_r" "a" { v = random_id.r.hex }`,
			`resource "random_id" "r" { n = 2 }; resource "x_r" "a" { v = random_id.r.hex }`,
			"replace random_id.r, update x_r.a",
		},
		"deferred": {
			a + `data "x_d" "d" { depends_on = [x_r.a] }`,
			`resource "x_r" "a" { v = 2 }; data "x_d" "d" { depends_on = [x_r.a] }`,
			"update x_r.a, read data.x_d.d",
		},
		"not deferred": {
			a + `data "x_d" "d" { depends_on = [x_r.a] }`,
			a + `data "x_d" "d" { depends_on = [x_r.a] }`,
			"none x_r.a, none data.x_d.d",
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := mustEvaluate(t, test.before, terraform.Options{Deployed: true}).State()
			var actions []string
			for _, instance := range mustEvaluate(t, test.after, terraform.Options{Before: before}).Instances {
				actions = append(actions, fmt.Sprint(instance.Action, " ", instance.Address))
			}
			if got := strings.Join(actions, ", "); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestCreateBeforeDestroySpreadsFromNoInstances(t *testing.T) {
	result := mustEvaluate(t, `resource "x_c" "c" {}; resource "x_c" "apart" {}; locals { id = x_c.c.id }
resource "x_p" "p" {; count = 0; c = local.id; lifecycle { create_before_destroy = true }; }`, terraform.Options{})
	c, apart := result.Instances[0], result.Instances[1]
	if !c.CreateBeforeDestroy || c.InheritedFrom.Resource != "x_p.p" || apart.CreateBeforeDestroy {
		t.Errorf("got %+v and %+v", c, apart)
	}
}

func TestValuesKeepTheirOriginAndTarget(t *testing.T) {
	const id = "/subscriptions/s/resourceGroups/g/providers/P/nets/n"
	result := mustEvaluate(t, `
variable "pools" { type = map(object({ size = string, os = optional(string, "Linux") })) }
resource "x_net" "n" {}
output "size" { value = [for pool in values(merge(var.pools, {})) : lower(pool.size)][0] }
output "subnet" { value = coalesce(null, "${x_net.n.id}/subnets/a") }
-- terraform.tfvars --
pools = {; a = {; size = "BIG"; }; }`, terraform.Options{Planner: answering(terraform.Answer{ID: id})})
	size := tfvalue.ToARM(result.Outputs["size"])
	if !size.Is("big") || size.Origin().Line != 3 || filepath.Base(size.Origin().File) != "terraform.tfvars" {
		t.Errorf("got %s from %s", size, size.Origin())
	}
	if target, _ := tfvalue.ToARM(result.Outputs["subnet"]).ID(); target != id+"/subnets/a" {
		t.Errorf("the unknown ID refers to %q", target)
	}
}

func TestSecretsStayOutOfFailures(t *testing.T) {
	for _, expression := range []string{
		`tonumber(var.s)`, `cidrhost(var.s, 1)`, `{ a = 1 }[var.s]`, `regex("^x$", var.s)`,
		`jsondecode(var.s)`, `{ for k in [1, 2] : var.s => k }`,
	} {
		result := mustEvaluate(t, `variable "s" { sensitive = true }; locals { a = `+expression+` }`,
			terraform.Options{Values: map[string]cty.Value{"s": cty.StringVal("hunter2")}})
		if got := describe(result); got == "" || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %q", expression, got)
		}
	}
}

func TestBadInputAndLimits(t *testing.T) {
	doubling := func(first, next string) string {
		text := "locals {; v0 = " + first + "; "
		for i := range 60 {
			text += fmt.Sprintf("v%d = %s; ", i+1, strings.ReplaceAll(next, "X", fmt.Sprint("local.v", i)))
		}
		return text + "}"
	}
	for name, test := range map[string]struct{ config, want string }{
		"syntax":          {`locals {; a = ; }`, "main.tf:2"},
		"JSON cut short":  {`-- other.tf.json --; {"locals": {"a": `, "other.tf.json"},
		"module cycle":    {`module "m" { source = "./" }`, "cycle"},
		"a billion":       {`resource "x_r" "r" { count = 1000000000 }`, "limit of 100000 instances"},
		"long file":       {"# " + strings.Repeat("a", 5<<20), "limit of 4 MiB"},
		"operators":       {`locals { a = ` + strings.Repeat("1 + ", 20_000) + `1 }`, "nests deeper"},
		"indexes":         {`locals { a = var.a` + strings.Repeat("[var.a]", 20_000) + ` }`, "nests deeper"},
		"nesting":         {`locals { a = ` + strings.Repeat("[", 100_000) + ` }`, "nests deeper"},
		"doubling list":   {doubling("[1]", "[X, X]"), "limit of"},
		"doubling text":   {doubling(`"ab"`, `"${X}${X}"`), "limit of"},
		"printed numbers": {`output "o" { value = jsonencode([for a in range(200) : range(1000)]) }`, "limit of 4000000 steps"},
		"squaring":        {doubling("10", "X * X"), "limit of"},
		"product":         {`locals { a = try(setproduct(range(999), range(999), range(999)), 1) }`, "limit of"},
		"format":          {`locals { a = format("%999999999s", "") }`, "limit of"},
		"pairs":           {`locals { a = setproduct(range(999), range(999)) }`, "setproduct() would pass"},
		"long list":       {`locals { a = [` + strings.Repeat("1,", 600_000) + `] }`, "limit of 500000 brackets"},
		"long JSON":       {`-- a.tf.json --; {"locals": {"a": [` + strings.Repeat("1,", 600_000) + `1]}}`, "500000 values"},
		"long loop": {
			`locals {; k = range(1000); a = [for a in local.k : [for b in local.k : [for c in local.k : c if false]]]; }`,
			"limit of 4000000 steps",
		},
		"mixed list":   {`locals { a = tolist([` + strings.Repeat(`1, "a",`, 30_000) + `]) }`, "steps"},
		"split":        {`locals { a = split("", format("%999999s%999999s", "", "")) }`, "limit of"},
		"YAML aliases": {`locals { a = yamldecode("&a [*a, *a]") }`, "limit of"},
		"deep YAML":    {`locals { a = yamldecode(replace(format("%20000s", ""), " ", "[")) }`, "limit of"},
		"huge number":  {`locals { a = "${1e99999}x" }`, "limit of"},
		"recursion": {
			`locals { a = templatefile("t", {}) }; -- t --; ${templatefile("t", {})}`, "render each other",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && (name == "long loop" || name == "mixed list" || strings.HasPrefix(name, "doubling")) {
				t.Skip("it works until it reaches its limit")
			}
			_, err := evaluate(test.config, terraform.Options{})
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

// Each of these would pass the limit of steps if it were charged for every pair of elements.
func TestLongListsAreConverted(t *testing.T) {
	if testing.Short() {
		t.Skip("its lists are long")
	}
	const long = `locals { long = flatten([for a in range(30) : [for b in range(1000) : "s${b}"]]) }; `
	for expression, want := range map[string]int{
		`distinct(local.long)`: 1000, `toset(local.long)`: 1000, `true ? local.long : []`: 30_000,
		`matchkeys(local.long, local.long, ["s1", "s2"])`: 60,
	} {
		config := fmt.Sprintf(`%sresource "x_r" "r" { count = length(%s) == %d ? 1 : 0 }`, long, expression, want)
		if result, err := evaluate(config, terraform.Options{}); err != nil || len(result.Instances) != 1 {
			t.Errorf("%s does not have %d elements: %v", expression, want, err)
		}
	}
}

func TestOptionalInputs(t *testing.T) {
	config, err := load(`variable "name" {}
variable "subnet_id" {; type = string; default = null; }
variable "tags" { default = {} }
variable "zones" {; default = []; nullable = false; }
locals {; part = split("/", var.subnet_id); keys = keys(var.tags); n = length(var.zones); }
resource "x_r" "r" { count = var.subnet_id == null ? 0 : 1 }`)
	if err != nil {
		t.Fatal(err)
	}
	trials, err := terraform.TryOptionalInputs(config, terraform.Options{})
	var got []string
	for _, trial := range trials {
		got = append(got, trial.Input+" "+trial.Given+": "+trial.Rule.ReportedID())
	}
	const want = " left out: null-value, subnet_id unknown: count-unknown-until-apply, tags null: null-value"
	if strings.Join(got, ", ") != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzEvaluate(f *testing.F) {
	f.Add(subnet + `resource "x_r" "r" {; for_each = { for k, v in [1] : k => v }
dynamic "b" {; for_each = [x_subnet.s]; content { a = b.value[*].id }; }; }`)
	f.Add(`variable "v" {; type = list(object({ a = optional(number, 1) })); default = [{}]; }
output "o" { value = try(one(var.v).a, "%{ for x in var.v }${x.a}%{ endfor }") }`)
	f.Add(`resource "x_r" "a" {; count = 1; v = [{ w = 1 }]; lifecycle {; ignore_changes = [v[0].w]
replace_triggered_by = [x_r.b[count.index].id]; }; }; moved {; from = x_r.c; to = x_r.a[0]; }`)
	f.Add(`{"resource": {"x_r": {"r": {"count": "${length([1])}", "b": [{"a": 1}]}}}}`)
	f.Fuzz(func(_ *testing.T, text string) {
		for _, name := range []string{"main.tf", "main.tf.json"} {
			files := map[string][]byte{filepath.Join("root", name): []byte(spread(text))}
			source := terraform.Overlay(terraform.Disk(), files)
			config, err := terraform.NewLoader(source).Load("root")
			if err != nil {
				continue
			}
			if before, err := terraform.Evaluate(config, terraform.Options{Deployed: true}); err == nil {
				_, _ = terraform.Evaluate(config, terraform.Options{Before: before.State()})
			}
		}
	})
}

func FuzzReadStateAndPlan(f *testing.F) {
	f.Add(`{"version": 4, "resources": [{"type": "t", "name": "n", "instances": [{"index_key": 0,
		"attributes": {"a": [1]}, "sensitive_attributes": [[{"value": "a"}]]}]}]}`)
	f.Add(`{"format_version": "1.2", "resource_changes": [{"address": "t.n", "change": {"actions": ["create"],
		"after": {"a": [{}]}, "after_unknown": {"a": [{"b": true}]}}}],
		"configuration": {"root_module": {"resources": [{"address": "t.n",
		"expressions": {"a": {"references": ["t.n.id"]}}}]}}}`)
	f.Fuzz(func(_ *testing.T, text string) {
		_, _ = terraform.ReadState("f", []byte(text))
		if plan, err := terraform.ReadPlan("f", []byte(text)); err == nil {
			plan.Replay(answering(terraform.Answer{}))
		}
	})
}
