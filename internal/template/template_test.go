package template_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/template"
)

func TestFunctions(t *testing.T) {
	table, err := os.ReadFile("testdata/functions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		line = strings.TrimSpace(line)
		expression, value, succeeds := strings.Cut(line, " => ")
		failing, fault, fails := strings.Cut(line, " !> ")
		switch {
		case line == "" || line[0] == '#':
		case succeeds:
			if got := run(t, output("["+expression+"]"), ""); got != "o="+value {
				t.Errorf("%s\n got %s\nwant o=%s", expression, got, value)
			}
		case fails:
			wantFault(t, run(t, output("["+failing+"]"), ""), fault)
		default:
			t.Errorf("%s has no expectation", line)
		}
	}
}

// wantFault checks that a run ended with one fault, which names the file.
func wantFault(t *testing.T, got, want string) {
	t.Helper()
	if strings.Count(got, "fault: ") != 1 || !strings.Contains(got, "fault: t.json") || !strings.Contains(got, want) {
		t.Errorf("got %.300s, want one fault with %q", got, want)
	}
}

func TestDeployments(t *testing.T) {
	const p = `"parameters": {"p": {"type": "string", "defaultValue": "outer"}}, `
	nested := module("n", `"p": {"value": "inner"}`,
		p+resources(resource("[parameters('p')]"))+","+output("[parameters('p')]"))
	for name, test := range map[string]struct{ members, parameters, want string }{
		"escaped bracket": {members: output("[[text]"), want: `o="[text]"`},
		"any letter case": {members: `"Variables": {"Name": "v"}, ` + output("[VARIABLES('name')]"), want: `o="v"`},
		"as people write": {
			members: "// a comment\nvariables: {\"v\": \"[concat('a',\n  'b')]\",}, /* another */ " +
				output("[variables('v')]"),
			want: `o="ab"`,
		},
		"user function": {
			members: `"functions": [{"namespace": "n", "members": {"f": {
				"parameters": [{"name": "x", "type": "string"}],
				"output": {"type": "string", "value": "[toUpper(parameters('x'))]"}}}}], ` + output("[n.f('a')]"),
			want: `o="A"`,
		},
		"branch not taken": {members: output("[if(true(), 'a', div(1, 0))]"), want: `o="a"`},
		"given":            {p + output("[parameters('p')]"), `"P": {"value": "given"}`, `o="given"`},
		"order":            {members: resources(resource("b", `"dependsOn": ["a"]`), resource("a")), want: "a{} b{}"},
		"condition": {
			members: resources(resource("a", `"condition": false`), resource("b", `"dependsOn": ["a"]`)),
			want:    "b{}",
		},
		"resource copy": {
			members: resources(resource("[concat('r', copyIndex(1))]", `"copy": {"name": "c", "count": 2}`)),
			want:    "r1{} r2{}",
		},
		"property copy": {
			members: resources(resource("r",
				`"properties": {"copy": [{"name": "l", "count": 2, "input": "[copyIndex('l')]"}]}`)),
			want: `r{"l":[0,1]}`,
		},
		"inner scope": {
			members: p + resources(nested) + "," + output("[reference('n').outputs.o.value]"),
			want:    `inner{} o="inner"`,
		},
		"outer scope": {
			members: p + resources(strings.Replace(nested, `"scope": "inner"`, `"scope": "outer"`, 1)),
			want:    "outer{}",
		},
		"symbolic names": {
			members: `"languageVersion": "2.0", "resources": {"old": ` + resource("old", `"existing": true`) +
				`, "new": ` + resource("new", holding("[reference('old').v]")) + "}",
			want: `new{"v":(unknown)}`,
		},
		"what was requested can be read back": {
			members: resources(resource("a", `"properties": {"size": 3, "parts": [{"name": "p"}]}`)) + "," +
				output("[createArray(reference('a').size, last(split(reference('a').parts[0].id, '/')))]"),
			want: `a{"size":3,"parts":[{"name":"p"}]} o=[3,"p"]`,
		},
		"unsupported function": {
			members: resources(resource("r", holding("[nextYear()]"))),
			want: `r{"v":(unknown)} skipped: Slipway does not know the function nextYear(), ` +
				"so its result is not checked",
		},
		"unknown condition": {
			members: resources(resource("r", `"condition": "[empty(tenant().countryCode)]"`)),
			want:    "skipped: its condition is not known: tenant().countryCode is only known at deployment",
		},
		"a branch that may not be taken is silent": {
			members: output("[if(empty(tenant().countryCode), div(1, 0), nextYear())]"),
			want:    "o=(unknown)",
		},
	} {
		if got := run(t, test.members, test.parameters); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestFaults(t *testing.T) {
	doubling := `"variables": {"v0": "ab"`
	for i := range 60 {
		doubling += fmt.Sprintf(`, "v%d": "[concat(variables('v%d'), variables('v%[2]d'))]"`, i+1, i)
	}
	const recursive = `"functions": [{"namespace": "n", "members": {"f": {"output": {"value": "[n.f()]"}}}}], `
	const deep = 2000
	for want, members := range map[string]string{
		`expected "," or ")"`:   output("[concat('a']"),
		"in terms of itself":    `"variables": {"a": "[variables('b')]", "b": "[variables('a')]"}`,
		"in a cycle":            resources(resource("a", `"dependsOn": ["b"]`), resource("b", `"dependsOn": ["a"]`)),
		"does not declare":      resources(resource("a", `"dependsOn": ["b"]`)),
		"more than once":        resources(resource("a"), resource("A")),
		"does not fit the type": resources(resource("a/b")),
		"from 0 to 800":         resources(resource("a", `"copy": {"name": "c", "count": 1000000000}`)),
		"steps to evaluate": output(
			"[map(range(0, 9999), lambda('a', empty(padLeft(lambdaVariables('a'), 999999))))]"),
		"limit of 4 MB": doubling + "}",
		"expression nests": output("[" + strings.Repeat("not(", deep) + "true()" + strings.Repeat(")",
			deep) + "]"),
		"JSON nests": `"variables": {"v": ` + strings.Repeat("[", 100_000),
		"t.json:2: the JSON has more than the limit of 500000 values": "// \"\n" + `"variables": {"v": [` + strings.Repeat("1,", 500_000),
		"limit of 256 parameters":                                     resources(module("m", strings.Repeat(`"a": {"value": 1}, `, 257), resources())),
		"loops inside loops":                                          output("[map(range(0, 500), lambda('a', length(range(lambdaVariables('a'), 9999))))]"),
		"not valid JSON":                                              strings.Repeat("/* [", 100_000),
		"calls itself":                                                recursive + output("[n.f()]"),
		"must be an object":                                           `"variables": []`,
		`with a "type"`:                                               resources("{}"),
	} {
		wantFault(t, run(t, members, ""), want)
	}
}

func TestClustersTakeMoreStepsThanOtherResources(t *testing.T) {
	const loop = `"copy": {"name": "c", "count": %d}`
	for kind, isRefused := range map[arm.Type]bool{arm.Clusters: true, "A.B/things": false} {
		inner := strings.Replace(resource("[string(copyIndex())]", fmt.Sprintf(loop, 500)), "A.B/things", string(kind), 1)
		outer := module("[string(copyIndex())]", "", resources(inner), fmt.Sprintf(loop, 11))
		result := inGroup(mustParse(t, resources(outer)), "").Run(t.Context())
		if (result.Exceeded != nil) != isRefused {
			t.Errorf("5,500 of %s: got %v, want a refusal: %t", kind, result.Exceeded, isRefused)
		}
	}
}

func TestCopiesShareAFaultOnlyIfItsValuesAreTheSame(t *testing.T) {
	for expression, want := range map[string]int{"[div(copyIndex(), 0)]": 1, "[createArray()[copyIndex()]]": 3} {
		copies := resource("[string(copyIndex())]", `"copy": {"name": "c", "count": 3}`, holding(expression))
		if faults := inGroup(mustParse(t, resources(copies)), "").Run(t.Context()).Faults; len(faults) != want {
			t.Errorf("%s gives %v, want %d faults", expression, faults, want)
		}
	}
}

const typedParameters = `"languageVersion": "2.0",
	"definitions": {"pool": {"type": "object", "properties": {
		"name": {"type": "string", "maxLength": 3}, "size": {"type": "int", "nullable": true}}}},
	"parameters": {
		"count": {"type": "int", "minValue": 1, "allowedValues": [0, 1], "defaultValue": 1},
		"pool": {"$ref": "#/definitions/pool", "nullable": true},
		"sealed": {"$ref": "#/definitions/pool", "additionalProperties": false, "nullable": true},
		"either": {"type": "object", "nullable": true,
			"discriminator": {"propertyName": "name", "mapping": {"a": {"$ref": "#/definitions/pool"}}}},
		"free": {"type": "object", "defaultValue": {}}},
	"outputs": {"o": {"value": "[tryGet(parameters('free'), 'wanted')]"}}`

func TestArgumentsAreCheckedAgainstTheirTypes(t *testing.T) {
	for arguments, want := range map[string]string{
		`"count": {"value": "1"}`:                       "count must be of type int",
		`"count": {"value": 0}`:                         "count is 0, and its minValue is 1",
		`"count": {"value": 2}`:                         "count is 2, which is not one of [0,1]",
		`"count": 1`:                                    `must be given as {"value"`,
		`"cont": {"value": 1}`:                          `(did you mean "count"?)`,
		`"pool": {"value": {}}`:                         "pool lacks the required key name",
		`"pool": {"value": {"name": "long"}}`:           "pool.name has the length 4",
		`"sealed": {"value": {"name": "a", "sise": 1}}`: "has the key sise, which its type does not allow",
		`"either": {"value": {"name": "b"}}`:            `must have one of ["a"] as its name`,
	} {
		wantFault(t, run(t, typedParameters, arguments), want)
	}
	wantFault(t, run(t, `"parameters": {"p": {"type": "int"}}`, ""), "p needs a value")
}

func TestStrayKeysAreListedAndCanBeRespelled(t *testing.T) {
	d := inGroup(mustParse(t, typedParameters),
		`"pool": {"value": {"name": "a", "sise": 1}}, "free": {"value": {"wantd": 5}}`)
	strays := d.Run(t.Context()).Strays
	if len(strays) != 2 || strays[0].Path() != "pool.sise" || !strays[0].Typed || strays[1].Path() != "free.wantd" {
		t.Fatalf("got %+v", strays)
	}
	d.Respell = map[template.Key]string{strays[1].Key: "wanted"}
	if got := summary(d.Run(t.Context())); got != "o=5" {
		t.Errorf("respelled, it gives %s", got)
	}
}

func TestSecretsReachNoOutput(t *testing.T) {
	for _, form := range []string{
		"%s", "toUpper(%s)", "int(%s)", "json(%s)", "createObject()[%s]",
		"concat(%s, newGuid())", "toLower(concat(%s, newGuid()))", "take(concat(%s, newGuid()), 7)",
	} {
		expression := "[" + fmt.Sprintf(form, "parameters('s')") + "]"
		members := `"parameters": {"s": {"type": "securestring"}}, ` + resources(resource("r", holding(expression)))
		result := inGroup(mustParse(t, members), `"s": {"value": "hunter2"}`).Run(t.Context())
		got := fmt.Sprintf("%s %+v", summary(result), result.Resources[0].Body.Get("properties.v").Unknown())
		if strings.Contains(strings.ToLower(got), "hunter2") {
			t.Errorf("%s gives %q", expression, got)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		"[format('{0:D2}-{1}', 1, split('a,b', ',')[1])]",
		"[string(reduce(range(0, 3), 0, lambda('a', 'b', add(lambdaVariables('a'), 1))))]",
		"[cidrSubnet('10.0.0.0/16', 24, 1)]",
		"[dateTimeAdd('2024-01-31T00:00:00Z', 'P1M')]",
		"[substring(padLeft('it''s', 9, '0'), 1, 2)]",
		"[tryGet(json('{\"a\": [1]}'), 'a', 0).b]",
		"[extensionResourceId(resourceId('a/b', 'c'), 'd/e', 'f')]",
		"[substring(take(toLower(concat('A', newGuid())), 9), 1, 2)]",
		"[if(empty(tenant().countryCode), map(environment(), lambda('a', lambdaVariables('a').b)), 1)]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		run(t, `"outputs": {"o": {"value": `+arm.String(expression).String()+"}}", "")
	})
}
