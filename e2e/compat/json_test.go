package compat_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// reportArgs check inputs that together fill every key of a report.
var reportArgs = [][]string{
	{"check", "refused", "--fail-on", "never"},
	{"check", "waived", "--fail-on", "never"},
	{"check", "noted", "--fail-on", "never"},
	{"check", "unread", "--fail-on", "never"},
	{"check", "clean", "--before", "clean", "--fail-on", "never"},
	{"check", "replaced", "--before", "clean", "--fail-on", "never"},
	{"check", "rotated", "--before", "clean", "--fail-on", "never"},
	{"check", "uncertain", "--before", "clean", "--fail-on", "never"},
	{"check", "estate", "--fail-on", "never"},
	{"check", "estate", "--env", "prod", "--before", "estate", "--fail-on", "never"},
	{"check", "estate", "--env", "prod", "--before", "estate", "--snapshot", "live.json", "--fail-on", "never"},
}

// ofSuppressedResults are keys that only a waived finding had. It is no longer a
// result, since GitHub opened an alert for it.
var ofSuppressedResults = []string{
	".runs[].results[].suppressions array",
	".runs[].results[].suppressions[] object",
	".runs[].results[].suppressions[].justification string",
	".runs[].results[].suppressions[].kind string",
}

func TestReportKeys(t *testing.T) {
	startsManyPrograms(t)
	t.Parallel()
	dir := workspace(t)
	for _, format := range []string{"json", "sarif"} {
		var keys []string
		for _, args := range reportArgs {
			report := output(t, dir, slices.Concat(args, []string{"--format", format})...)
			keys = append(keys, keysOf("", decode(t, report))...)
		}
		if format == "sarif" {
			keys = append(keys, ofSuppressedResults...)
		}
		hold(t, "check-"+format+".txt", keys)
	}
}

func TestRehearsalAndForecastKeys(t *testing.T) {
	t.Parallel()
	dir := workspace(t)
	for name, runs := range map[string][]string{
		"rehearse": {
			"estate --fail-on never",
			"estate --env prod --before estate --snapshot live.json --fail-on never",
			"estate --env prod --before estate --var size=Standard_D8s_v5 --var release=1.35 --fail-on never",
			"rotated --before clean",
		},
		"forecast": {
			"estate --until 2028-12-31",
			"unread",
			"estate --snapshot live.json --until 2028-12-31",
			"--snapshot live.json",
		},
	} {
		var keys []string
		for _, args := range runs {
			report := output(t, dir, strings.Fields(name+" --format json "+args)...)
			keys = append(keys, keysOf("", decode(t, report))...)
		}
		hold(t, name+"-json.txt", keys)
	}
}

func TestSandboxKeys(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inside := []string{
		"sandbox", "run", "--ephemeral", "--ignore-rule", "kubernetes-version-not-offered", "--",
		"slipway", "sandbox", "env", "--format", "json",
	}
	hold(t, "sandbox-env.txt", keysOf("", decode(t, output(t, dir, inside...))))

	sandbox := startSandbox(t)
	cluster := "/subscriptions/" + sandbox.Subscription +
		"/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/shop?api-version=2025-10-01"
	if status, answer := sandbox.Do(http.MethodPut, cluster, clusterBody); status != http.StatusCreated {
		t.Fatalf("creating a cluster: %d %s", status, answer)
	}
	list := command(t, dir, "sandbox", "list", "--format", "json")
	list.Env = append(list.Env, sandbox.Env()...)
	// What lies deeper is Azure's to define.
	hold(t, "sandbox-list.txt", slices.DeleteFunc(keysOf("", decode(t, run(t, list).stdout)), func(key string) bool {
		return strings.Count(key, ".") > 1
	}))

	sandbox.Inject("error")
	response, err := sandbox.Client().Get(sandbox.URL + cluster)
	must(t, err)
	response.Body.Close()
	_, journal := sandbox.Do(http.MethodGet, "/slipway/journal", "")
	hold(t, "sandbox-journal.txt", keysOf("", decode(t, journal)))
}

const clusterBody = `{
  "location": "westeurope",
  "identity": {"type": "SystemAssigned"},
  "properties": {
    "dnsPrefix": "shop",
    "agentPoolProfiles": [{"name": "system", "mode": "System", "count": 1, "vmSize": "Standard_D4s_v5"}]
  }
}`

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

var (
	// enumerations are the keys whose values programs switch on.
	enumerations = []string{
		".resources[].action", ".resources[].type", ".findings[].severity", ".runs[].results[].level",
		".verdict", ".steps[].status", ".steps[].nodes[].action",
		".items[].kind", ".items[].event", ".clusters[].status", ".clusters[].route[].how",
	}
	// freeValues are the keys that hold a value of the user's, of any type.
	freeValues = []string{
		".resources[].changes[].from", ".resources[].changes[].to", ".resources[].defaults[].value",
		".clusters[].route[].edits[].value",
	}
)

// keysOf lists the path and type of value, and of everything in it.
func keysOf(path string, value any) (keys []string) {
	if slices.Contains(freeValues, path) {
		return []string{path + " any"}
	}
	kind := "null"
	switch value := value.(type) {
	case map[string]any:
		kind = "object"
		for key, item := range value {
			keys = append(keys, keysOf(path+"."+key, item)...)
		}
	case []any:
		kind = "array"
		for _, item := range value {
			keys = append(keys, keysOf(path+"[]", item)...)
		}
	case string:
		kind = "string"
		if slices.Contains(enumerations, path) {
			kind = fmt.Sprintf("%q", value)
		} else if path == ".format_version" {
			major, _, _ := strings.Cut(value, ".")
			kind = fmt.Sprintf(`"%s.*"`, major)
		}
	case float64:
		kind = "number"
	case bool:
		kind = "bool"
	}
	if path == "" {
		return keys
	}
	return append(keys, path+" "+kind)
}
