package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// Each of these would pass the limit of steps if every instance were charged for the whole table.
func TestEachInstanceMayReadALargeTable(t *testing.T) {
	const table = `locals { subnets = { for i in range(150) : "s${i}" => { rules = [for j in range(20) : {` +
		`name = "r", access = "Allow", protocol = "Tcp", ports = ["80", "443"] }] } } }; `
	const resource = `resource "x_r" "r" {; for_each = local.subnets; a = %s; }`
	for name, config := range map[string]string{
		"values": fmt.Sprintf(resource, `values(local.subnets)[index(keys(local.subnets), each.key)]`),
		"merge":  fmt.Sprintf(resource, `lookup(merge(local.subnets, {}), each.key)`),
		"keys in a module": fmt.Sprintf(callsIt, "for_each = local.subnets; subnets = local.subnets") +
			`variable "subnets" {}; locals { names = keys(var.subnets) }`,
		"a module's typed input": fmt.Sprintf(callsIt, "count = 1000; all = [for i in range(3) : local.subnets]") +
			`variable "all" { type = list(any) }`,
	} {
		if _, err := evaluate(table+config, terraform.Options{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatVariesIsWorkedOutEachTime(t *testing.T) {
	const inResource = `resource "x_r" "r" {; for_each = toset(["a", "b"]); a = %s; }`
	const withNames = `variable "names" { type = list(string) }; resource "x_r" "r" { a = var.names }`
	for _, config := range []string{
		fmt.Sprintf(inResource, `upper(each.key)`),
		fmt.Sprintf(inResource, `keys({ (each.key) = 1 })`),
		fmt.Sprintf(inResource, `[for k in [each.key] : keys({ (k) = 1 })]`),
		fmt.Sprintf(inResource, `[for k in [each.key] : [for k in [k] : upper(k)]]`),
		fmt.Sprintf(inResource, `[for k in ["a", "b"] : k if k == lower(each.key)]`),
		fmt.Sprintf(inResource, `upper("%{ for k in [1] }${each.key}%{ endfor }")`),
		fmt.Sprintf(inResource, `flatten([{ a = 1, b = 2 }][*][each.key])`),
		fmt.Sprintf(inResource, `upper(uuid())`),
		fmt.Sprintf(callsIt, `for_each = toset(["a", "b"]); name = each.key`) +
			`variable "name" {}; resource "x_r" "r" {; count = 1; a = upper(var.name); }`,
		fmt.Sprintf(callsIt, `count = 2; names = [count.index]`) + withNames,
		fmt.Sprintf(callsIt, `count = 2; names = [uuid()]`) + withNames,
	} {
		instances := mustEvaluate(t, config, terraform.Options{}).Instances
		first, second := tfvalue.ToARM(instances[0].Config).Field("a"), tfvalue.ToARM(instances[1].Config).Field("a")
		if first.Identical(second) {
			t.Errorf("both instances have %s in %s", first, config)
		}
	}
}

func TestAnInputIsSharedOnlyWithinOneCaller(t *testing.T) {
	const config = `module "outer" {; source = "./outer"; for_each = toset(["a", "b"]); name = each.key; }; ` +
		`-- outer/main.tf --; variable "name" {}; ` +
		`module "inner" {; source = "../inner"; count = 2; first = [var.name]; second = ["x"]; }; ` +
		`-- inner/main.tf --; variable "first" { type = list(string) }; variable "second" { type = list(string) }; ` +
		`resource "x_r" "r" { a = "${var.first[0]}${var.second[0]}" }`
	var got []string
	for _, instance := range mustEvaluate(t, config, terraform.Options{}).Instances {
		got = append(got, tfvalue.ToARM(instance.Config).Field("a").Text())
	}
	if strings.Join(got, " ") != "ax ax bx bx" {
		t.Errorf("got %q", got)
	}
}

func TestKeysAreAsSecretAsTheirMap(t *testing.T) {
	for _, holds := range []string{
		`issensitive(keys(sensitive({ a = 1 })))`,
		`issensitive(keys({ (sensitive("a")) = 1 }))`,
		`!issensitive(keys({ a = sensitive(1) }))`,
		`keys({ b = 1, a = 2 }) == ["a", "b"] && keys({}) == []`,
		`keys(tomap({ b = 1, a = 2 })) == tolist(["a", "b"])`,
	} {
		config := `resource "x_r" "r" { count = ` + holds + ` ? 1 : 0 }`
		if result := mustEvaluate(t, config, terraform.Options{}); len(result.Instances) != 1 {
			t.Errorf("%s does not hold: %s", holds, describe(result))
		}
	}
}

func TestAMissingKeyIsNamedUnlessTheKeysAreSecret(t *testing.T) {
	for expression, isHidden := range map[string]bool{
		`{ a = sensitive("hunter2") }.b`:           false,
		`{ a = sensitive("hunter2") }["b"]`:        false,
		`sensitive({ hunter2 = 1 }).hunter`:        true,
		`{ (sensitive("hunter2")) = 1 }["hunter"]`: true,
		`{ a = 1 }[sensitive("hunter2")]`:          true,
	} {
		result := mustEvaluate(t, `locals { a = `+expression+` }`, terraform.Options{})
		got := describe(result)
		if len(result.Findings) != 1 || strings.Contains(got, "hunter2") ||
			strings.Contains(got, "the value is sensitive") != isHidden {
			t.Errorf("%s: got %s, want the detail hidden: %t", expression, got, isHidden)
		}
	}
}

func TestASharedSecretIsKeptOnce(t *testing.T) {
	config := fmt.Sprintf(callsIt, `count = 50; keys = ["hunter2"]`) +
		`variable "keys" {; type = list(string); sensitive = true; }; resource "x_r" "r" { a = var.keys[0] }`
	result := mustEvaluate(t, config, terraform.Options{})
	if got := len(result.Secrets); got != 2 {
		t.Errorf("got %d secrets, want one as it is given and one as it is converted", got)
	}
	if last := tfvalue.ToARM(result.Instances[49].Config).Field("a"); !last.IsSecret() {
		t.Errorf("the last instance has %s, which is no secret", last)
	}
}
