package check_test

import (
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/check"
)

func templateWithParameter() string {
	return strings.Replace(templateWithCount(7), `7}}]`, `"[parameters('n')]"}}], "parameters": {"n": {"type": "int"}}`, 1)
}

func parameterFile(rest string) string {
	return `{"$schema": "deploymentParameters.json", "parameters": {"n": {"value": 1}` + rest + `}}`
}

func TestNoParameterFileIsDropped(t *testing.T) {
	for _, c := range []struct{ file, text, name, action string }{
		{"params/prod.json", parameterFile(",,"), "prod", "not read"},
		{"params/prod.json", `{"$schema": "deploymentParameters.json", "par`, "prod", "not read"},
		{"params/prod.json", parameterFile(`, "old": {"value": 1}`), "prod", "create"},
		{"params/docs-prod.json", parameterFile(""), "docs-prod", "create"},
		{"templates/prod.json", parameterFile(""), "prod", "create"},
	} {
		t.Chdir(t.TempDir())
		writeFiles(t, map[string]string{"main.json": templateWithParameter(), c.file: c.text})
		got, err := runBatch(t, check.Job{}, "./...")
		if got["main.json:"+c.name] != c.action {
			t.Errorf("%s with %s gives %v, %v", c.file, c.text, got, err)
		}
	}
}

func TestAnEnvironmentKeepsABeforeThatHasNoEnvironments(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"infra/main.json": templateWithParameter(), "infra/prod.json": parameterFile(""),
		"saved/empty.json": "", "earlier/main.json": templateWithCount(7),
		"saved/cluster.json": `{"name": "c", "location": "westeurope", "properties": {"agentPoolProfiles": [
			{"name": "work", "mode": "System", "vmSize": "Standard_D4s_v5", "count": 7}]}}`,
	})
	against := func(file string) check.Job {
		return check.Job{Environments: []string{"prod"}, Before: check.Input{Path: file}}
	}
	wantActions(t, map[string]string{"infra:prod": "update"}, against("saved/cluster.json"), "infra")
	wantActions(t, map[string]string{"infra:prod": "update"}, against("earlier/main.json"), "infra")
	if got, err := runBatch(t, against("saved/empty.json"), "infra"); err == nil {
		t.Errorf("an empty before gives %v", got)
	}
}

func TestANewParameterFileIsNotComparedWithThatOfAnotherEnvironment(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"infra/main.json": templateWithParameter(), "infra/prod.json": parameterFile(""),
		"infra/dev.json":  parameterFile(""),
		"added/main.json": templateWithParameter(), "added/dev.json": parameterFile(""),
		"renamed/main.json": templateWithParameter(), "renamed/live.json": parameterFile(""),
	})
	for before, action := range map[string]string{"added": "create", "added/main.json": "create", "renamed": "none"} {
		job := check.Job{Environments: []string{"prod"}, Before: check.Input{Path: before}}
		wantActions(t, map[string]string{"infra/main.json:prod": action}, job, "infra/main.json")
	}
}

func TestAParameterFileThatFitsSeveralTemplatesIsUnread(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"a.json": templateWithParameter(), "b.json": templateWithParameter(),
		"params/prod.json": parameterFile(""), "examples/big.json": parameterFile(""),
	})
	wantActions(t, map[string]string{"a.json": "create", "b.json": "create", "params/prod.json": "not read"},
		check.Job{}, "./...")
}

func TestParameterFilesAreFoundOutsideTheTree(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"infra/main.json": templateWithParameter(), "envs/prod.json": parameterFile("")})
	commitAll(t)
	writeFiles(t, map[string]string{"envs/prod.json": strings.Replace(parameterFile(""), "1", "2", 1)})
	wantActions(t, map[string]string{"infra/main.json:prod": "update"}, check.Job{Base: "HEAD"}, "infra/...")
	t.Chdir("infra")
	wantActions(t, map[string]string{"main.json:prod": "create"}, check.Job{}, "./...")
}
