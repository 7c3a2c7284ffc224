package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Input is one --var-file, one --var, or one variable's value as another file writes it.
type Input struct {
	File       string
	Assignment string // NAME=VALUE
	Name       string
	Value      hcl.Expression

	parsed *File // a file that a wrapper writes
	// MayHoldTokens takes what looks like a pipeline's token in File as unknown.
	MayHoldTokens bool
}

// readInputs gathers the values of the root's variables, in Terraform's order of precedence.
func (e *evaluation) readInputs() error {
	e.inputs = map[string]cty.Value{}
	for _, entry := range e.Environ {
		if assignment, ok := strings.CutPrefix(entry, "TF_VAR_"); ok {
			if err := e.assign("TF_VAR_", assignment); err != nil {
				return err
			}
		}
	}
	if err := e.readWorkDirEnvironment(); err != nil {
		return err
	}
	for _, input := range append(e.config.ownInputs(), e.Inputs...) {
		var err error
		switch {
		case input.File != "":
			err = e.readValues(input)
		case input.parsed != nil:
			err = e.setValues(input, input.parsed)
		case input.Value != nil:
			err = e.setDeclared(input.Name, input.Value)
		default:
			err = e.assign("--var ", input.Assignment)
		}
		if err != nil {
			return err
		}
	}
	maps.Copy(e.inputs, e.Values)
	return nil
}

// ownInputs returns the files that Terraform reads without being asked.
func (c *Config) ownInputs() []Input {
	if c.work != nil {
		return slices.Clip(c.workInputs)
	}
	var fixed, automatic []Input
	entries, _ := c.source.ReadDir(c.Root.Dir) // the module was read from it
	for _, entry := range entries {
		input := Input{File: filepath.Join(c.Root.Dir, entry.Name()), MayHoldTokens: true}
		if name := strings.TrimSuffix(entry.Name(), ".json"); name == "terraform.tfvars" {
			fixed = append(fixed, input)
		} else if IsAutomaticVarFile(name) {
			automatic = append(automatic, input)
		}
	}
	return append(fixed, automatic...)
}

func (e *evaluation) readValues(input Input) error {
	path := input.File
	text, err := readText(e.config.source, path)
	if e.Deployed && errors.Is(err, fs.ErrNotExist) {
		return nil // the change adds the file
	} else if err != nil {
		return err
	}
	file, err := parseVarFile(path, text, input.MayHoldTokens)
	if err != nil {
		return e.config.withoutValues(err)
	}
	return e.setValues(input, file)
}

func (e *evaluation) setValues(input Input, file *File) error {
	body, text := file.Body, file.Text
	if len(body.Blocks) > 0 {
		return errorAt(body.Blocks[0].DefRange(),
			"a file of variables holds only lines such as name = value, and no blocks")
	}
	for _, attribute := range attributesInOrder(body) {
		if input.MayHoldTokens && len(attribute.Expr.Variables()) > 0 { // "${NAME}" or __NAME__, in no quotes
			if written := string(attribute.Expr.Range().SliceBytes(text)); holdsReferenceToken.MatchString(written) {
				e.inputs[attribute.Name] = token(attribute.Name, written)
				continue
			}
		}
		if err := e.setInput(attribute.Name, attribute.Expr); err != nil {
			return err
		}
		if input.MayHoldTokens {
			e.inputs[attribute.Name] = withoutTokens(attribute.Name, e.inputs[attribute.Name])
		}
	}
	return nil
}

// assign reads NAME=VALUE from the command line or the environment. The value
// is text, unless the variable's type is a collection.
func (e *evaluation) assign(source, assignment string) error {
	name, text, ok := strings.Cut(assignment, "=")
	at := slices.IndexFunc(e.config.Root.Variables, func(v *Variable) bool { return v.Name == name })
	switch {
	case !ok:
		return errors.New("--var takes NAME=VALUE")
	case at < 0 && (source == "TF_VAR_" || e.Deployed):
		return nil
	case at < 0:
		return fmt.Errorf("--var %s: %s declares no such variable", name, e.config.Root.Dir)
	}
	variable, where := e.config.Root.Variables[at], hcl.Range{Filename: source + name}
	if variable.Type.IsPrimitiveType() || argument(variable.Block, "type") == nil {
		return e.setInput(name, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: where})
	}
	expr, err := parseExpression([]byte(text), where.Filename, hcl.Pos{})
	if err != nil {
		return fmt.Errorf("%s: the value is not valid HCL, which a variable of type %s needs",
			where.Filename, variable.Type.FriendlyNameForConstraint())
	}
	return e.setInput(name, expr)
}

func (e *evaluation) setDeclared(name string, value hcl.Expression) error {
	expr, isNative := value.(hclsyntax.Expression)
	declared := slices.ContainsFunc(e.config.Root.Variables, func(v *Variable) bool { return v.Name == name })
	if !isNative || !declared && !e.Deployed {
		return errorAt(value.Range(), "%s declares no variable %s", e.config.Root.Dir, name)
	}
	return e.setInput(name, expr)
}

func (e *evaluation) setInput(name string, expr hclsyntax.Expression) error {
	v, failed := scope{evaluation: e}.value(expr)
	isSensitive := e.config.isSensitive(name)
	switch {
	case failed != nil && isSensitive:
		return errorAt(failed.at, "the value of the sensitive variable %s is not a constant: "+
			"see that its text is in quotes", name)
	case failed != nil:
		return errorAt(failed.at, "%s", failed.problem)
	case isSensitive: // even if a later input overrides it
		e.keepSecret(v)
	}
	e.inputs[name] = v
	return nil
}

// isSensitive reports whether the root declares a variable of this name as sensitive.
func (c *Config) isSensitive(name string) bool {
	return slices.ContainsFunc(c.Root.Variables, func(v *Variable) bool { return v.Name == name && v.Sensitive })
}

// withoutValues takes the details out of a syntax error in a var file that may set a sensitive variable.
func (c *Config) withoutValues(err error) error {
	syntax, ok := errors.AsType[*Error](err)
	if !ok || !slices.ContainsFunc(c.Root.Variables, func(v *Variable) bool { return v.Sensitive }) {
		return err
	}
	kind := cmp.Or(syntax.summary, "Invalid syntax")
	return &Error{Origin: syntax.Origin, Message: kind + " (the details could show a sensitive value)"}
}
