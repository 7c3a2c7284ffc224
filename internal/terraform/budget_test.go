package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/terraform"
)

func TestStepsGrowWithTheInstances(t *testing.T) {
	// Text is quick to pass over for the steps that it costs: each pass takes about 10,000.
	const padding = `locals { padding = format("%850000s", "") }; `
	passes := func(n int) string { return fmt.Sprintf(`length([for i in range(%d) : [[local.padding]]])`, n) }
	varying := func(value string) string { return strings.Replace(value, ": [[", ": [[count.index, ", 1) }
	resource := func(count int, value string) string {
		return fmt.Sprintf(`resource "x_r" "r" {; count = %d; a = %s; }; `, count, value)
	}
	for name, test := range map[string]struct{ config, want string }{
		"a little for each resource": {resource(1000, varying(passes(1))), ""},
		"a little for each module": {
			fmt.Sprintf(callsIt, "count = 1000; a = "+varying(passes(1))) + `variable "a" {}`, "",
		},
		"much for each":     {resource(5000, varying(passes(30))), "this root takes more than the limit of 42"},
		"the same for each": {resource(5000, passes(30)), ""},
		"much in one expression": {
			resource(1000, "1") + `output "o" { value = [length(x_r.r), ` + passes(20) +
				strings.Repeat(", "+passes(20), 30) + `] }`,
			"this expression takes more than the limit of 4200000 steps",
		},
	} {
		_, err := evaluate(padding+test.config, terraform.Options{})
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}

func TestNestedLoopsAreRefusedBeforeTheyStart(t *testing.T) {
	// A loop that started would end at once, on the attribute that a number lacks.
	const million = `[for b in local.k : [for c in local.k : c.missing]]`
	for expression, isRefused := range map[string]bool{
		`[for a in local.k : ` + million + `]`:                                 true,
		`{ for a in local.k : a => { all = flatten(` + million + `) } }`:       true,
		`[for a in local.k : a if length(` + million + `) > 0]`:                true,
		`[for a in local.k : ` + million + ` if a < 0]`:                        false,
		`[for a in local.k : try(a, ` + million + `)]`:                         false,
		`[for k in local.k : [for b in [k] : [for c in local.k : c.missing]]]`: false,
		`[for a in local.k : [for b in local.k : [for c in [a] : c.missing]]]`: false,
	} {
		_, err := evaluate(`locals {; k = range(1000); a = `+expression+`; }`, terraform.Options{})
		if (err != nil) != isRefused {
			t.Errorf("%s: got %v, want a refusal: %t", expression, err, isRefused)
		}
	}
}

// The first conditions are evaluated without their places, and the others with them.
func TestConditionsOfALoop(t *testing.T) {
	const rows = `variable "s" {; default = 2; sensitive = true; }; ` +
		`locals { rows = [{ n = 1 }, { n = 2 }, { n = var.s }, { n = 1 }, { n = 3 }] }; `
	for _, holds := range []string{
		`join("", [for i, row in local.rows : i if row.n > 1]) == "124"`,
		`issensitive([for row in local.rows : 0 if row.n > 1])`,
		`!issensitive([for row in slice(local.rows, 0, 2) : 0 if row.n > 1])`,
		`[for k, v in { a = 1, b = 2, c = 3 } : "${k}${v}" if v != 2] == ["a1", "c3"]`,
		`"${-7} ${0} ${1.5} ${4294967296} ${true}" == "-7 0 1.5 4294967296 true"`,
	} {
		config := rows + `resource "x_r" "r" { count = nonsensitive(` + holds + `) ? 1 : 0 }`
		if result := mustEvaluate(t, config, terraform.Options{}); len(result.Instances) != 1 {
			t.Errorf("%s does not hold: %s", holds, describe(result))
		}
	}

	const failing = `locals {; rows = [{ n = 1 },; { n = null }]; a = [for row in local.rows : row if row.n > 1]; }`
	if got := describe(mustEvaluate(t, failing, terraform.Options{})); !strings.Contains(got, "main.tf:3: n is null") {
		t.Errorf("got %q, want the null to be blamed", got)
	}
}
