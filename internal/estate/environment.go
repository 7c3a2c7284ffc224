package estate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// Environment is one set of inputs with which a root module or template is
// deployed. The zero value is no inputs but those that the root reads by itself.
type Environment struct {
	Name     string
	Root     string // a root module's folder, or a template
	Declared bool   // in .slipway.hcl

	VarFiles   []string
	Vars       []terraform.Input // they win over the var files
	Workspace  string
	State      string
	ModuleDirs map[string]string // the folder of each NAME@VERSION

	Parameters                            string            // a template's parameter file
	Subscription, ResourceGroup, Location string            // where a template is deployed
	Azd                                   map[string]string // the values of an azd environment, or nil
}

// DefaultName is the name under which an environment that had none is declared.
const DefaultName = "default"

// OwnFile returns the file of inputs that sets the environment apart, or "".
func (env Environment) OwnFile() string {
	if len(env.VarFiles) == 0 {
		return env.Parameters
	}
	return env.VarFiles[len(env.VarFiles)-1]
}

// Inputs returns the var files and variables, in the order in which Terraform would be given them.
func (env Environment) Inputs() (inputs []terraform.Input) {
	for _, file := range env.VarFiles {
		inputs = append(inputs, terraform.Input{File: file, MayHoldTokens: true})
	}
	return append(inputs, env.Vars...)
}

// Assignments returns the variables as NAME=VALUE, with a value that is no text as JSON.
func (env Environment) Assignments() (assignments []string) {
	for _, input := range env.Vars {
		value, _ := input.Value.Value(nil) // it was evaluated when it was read
		text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if value.Type() == cty.String && !value.IsNull() {
			text = []byte(value.AsString())
		}
		assignments = append(assignments, input.Name+"="+string(text))
	}
	return assignments
}

// Environments returns those that .slipway.hcl declares for a root module or
// template, or else those that are discovered. There is always at least one.
func (e *Estate) Environments(root string) ([]Environment, error) {
	declared, err := e.declared(root)
	if err = cmp.Or(err, e.tooLarge); err != nil || len(declared) > 0 {
		return declared, err
	}
	discovered := e.discover(root)
	if len(discovered) == 0 {
		return []Environment{{Root: root}}, nil
	}
	return discovered, nil
}

// Undeclared returns the var files that would each be an environment of a root, and that no declared one reads.
func (e *Estate) Undeclared(root string) (files []string) {
	declared, _ := e.declared(root) // [Estate.Environments] reports it
	read := set{}
	for _, env := range declared {
		for _, file := range env.VarFiles {
			read[fspath.Abs(file)] = true
		}
	}
	for _, env := range e.discover(root) {
		if file := env.OwnFile(); file != "" && !read[fspath.Abs(file)] {
			files = append(files, file)
		}
	}
	return files
}

// declared returns the environments that the settings at and above root give it.
func (e *Estate) declared(root string) (found []Environment, err error) {
	dir := root
	if _, err := e.source.ReadDir(root); err != nil {
		dir = filepath.Dir(root)
	}
	for f := e.folderAt(dir); f != nil; f = f.parent {
		if f.err != nil && f.has(SettingsName) {
			return nil, f.err
		}
		if f.settings == nil {
			continue
		}
		for _, env := range f.settings.Environments {
			isNearer := func(other Environment) bool { return other.Name == env.Name }
			if fspath.Abs(env.Root) == fspath.Abs(root) && !slices.ContainsFunc(found, isNearer) {
				env.Root = root
				found = append(found, env)
			}
		}
	}
	return found, nil
}

// discover returns the environments that var files give a root module.
func (e *Estate) discover(root string) (found []Environment) {
	if e.folderAt(root).has("terragrunt.hcl") {
		return nil // a unit says itself which var files it takes
	}
	module, err := e.loader.Module(root)
	if err != nil || len(module.Variables) == 0 {
		return nil // checking it says why it cannot be read
	}
	r := e.describe(e.folderAt(root), module)
	groups := e.groupsOf(r)
	for i, name := range namesOf(r, groups) {
		env := Environment{Name: name, Root: root}
		for _, file := range groups[i].files {
			env.VarFiles = append(env.VarFiles, file.path)
		}
		found = append(found, env)
	}
	slices.SortFunc(found, func(a, b Environment) int { return strings.Compare(a.Name, b.Name) })
	if len(found) > 0 && r.isDeployedAlone(groups) {
		found = slices.Insert(found, 0, Environment{Root: root})
	}
	return found
}
