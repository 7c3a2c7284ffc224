package terraform

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// Dialect is a file in a language that has Terraform's expressions and functions,
// with names and more functions of its own. The try function catches its errors.
type Dialect interface {
	// Dir is the folder in which functions look for files.
	Dir() string
	// Reference returns the value that a reference starts with, and the steps that are left.
	Reference(reference hcl.Traversal) (cty.Value, hcl.Traversal, error)
	// Function returns the dialect's own function of this name, or nil.
	Function(name string) Function
}

// Function is called once no argument is unknown. One that returns cty.NilVal
// leaves the call to Terraform's function of the same name.
type Function func(at hcl.Range, args []cty.Value) (cty.Value, error)

// Evaluator evaluates the expressions of dialects, within the limits of one root.
type Evaluator struct {
	evaluation *evaluation
	source     Source
}

// NewEvaluator returns an evaluator whose functions read from source.
func NewEvaluator(source Source, now time.Time) *Evaluator {
	return &Evaluator{&evaluation{Options: Options{Now: now}, templates: map[string][]cty.Value{}}, source}
}

// Value evaluates an expression. A dialect may call it again from within.
func (e *Evaluator) Value(expr hclsyntax.Expression, dialect Dialect) (cty.Value, error) {
	outer := e.evaluation.config
	defer func() { e.evaluation.config = outer }()
	e.evaluation.config = &Config{Root: &Module{Dir: dialect.Dir()}, source: e.source}
	v, failed := scope{evaluation: e.evaluation, dialect: dialect}.value(expr)
	switch {
	case e.evaluation.exceeded != nil:
		return cty.NilVal, e.evaluation.exceeded
	case failed != nil:
		return cty.NilVal, errorAt(failed.at, "%s", failed.problem)
	}
	return v, nil
}

// Stop returns an error that try cannot catch, and that every later expression gives too.
func (e *Evaluator) Stop(at hcl.Range, format string, args ...any) error {
	e.evaluation.exceed(at, format, args...)
	return e.evaluation.exceeded
}

// Spend counts a dialect's own work, as that of so many expressions. The next one fails if it is too much.
func (e *Evaluator) Spend(expressions int) { e.evaluation.steps += expressions * stepsPerExpression }

// Parts returns the known and unknown pieces that a text was put together from.
func (e *Evaluator) Parts(text cty.Value) []cty.Value {
	if parts := e.evaluation.templates[tfvalue.IdentityOf(text).Expression]; parts != nil {
		return parts
	}
	return []cty.Value{text}
}

func (s scope) dialectReference(reference hcl.Traversal) (cty.Value, *failure) {
	v, rest, err := s.dialect.Reference(reference)
	if err != nil {
		return cty.NilVal, failureOf(err, invalid(reference.SourceRange(), "reference", err.Error()))
	}
	return traverse(v, rest)
}

// inDialect calls a function of the scope's dialect. It gives neither a value nor a failure if there is none.
func (c call) inDialect() (cty.Value, *failure) {
	if c.dialect == nil || c.dialect.Function(c.name) == nil {
		return cty.NilVal, nil
	}
	if slices.ContainsFunc(c.args, func(arg cty.Value) bool { return !arg.IsKnown() }) {
		return UnknownFrom(c.name+"()", c.args...), nil
	}
	result, err := c.dialect.Function(c.name)(c.at, c.args)
	switch {
	case err != nil:
		return cty.NilVal, failureOf(err, c.fail(err.Error(), c.args...))
	case result == cty.NilVal:
		return cty.NilVal, nil
	}
	return derived(result, c.args...), c.checkSize(c.at, result)
}

// failureOf keeps the place of an error that has one.
func failureOf(err error, otherwise *failure) *failure {
	if inner, ok := errors.AsType[*Error](err); ok {
		return &failure{rule: invalidExpression, at: rangeOf(inner.Origin), problem: finding.Plain(inner.Message)}
	}
	return otherwise
}

// ErrorAt returns an [Error] about a place in a dialect's file.
func ErrorAt(at hcl.Range, format string, args ...any) error { return errorAt(at, format, args...) }

// Unsupplied returns a value that will be known at plan, but is not to us. Its subject and inputs identify it.
func Unsupplied(subject, reason string, inputs ...cty.Value) cty.Value {
	return computed(unsupplied(subject, reason), subject, inputs...)
}

// UnknownFrom returns the result of an operation that an unknown among its operands makes unknown.
func UnknownFrom(operation string, operands ...cty.Value) cty.Value {
	operands = slices.DeleteFunc(slices.Clone(operands), func(v cty.Value) bool { return v == cty.NilVal })
	return computed(derived(cty.DynamicVal, operands...), operation, operands...)
}

// Elements yields the keys and parts of a known collection, with the marks that hold for each.
func Elements(collection cty.Value) iter.Seq2[cty.Value, cty.Value] { return elements(collection) }

// FromRoot returns an output of another root, evaluated as [Options.Deployed], for
// use in this one. Addresses repeat between roots, so its unknowns get the root's
// name in their identities, and the reason that is given.
func FromRoot(output cty.Value, root, subject, reason string) cty.Value {
	v, places := output.UnmarkDeepWithPaths()
	for i, place := range places {
		places[i].Marks = cty.ValueMarks{}
		for mark := range place.Marks {
			switch typed := mark.(type) {
			case tfvalue.Unsupplied, tfvalue.Awaited:
				mark = tfvalue.Unsupplied{Subject: subject, Reason: reason}
			case tfvalue.Identity:
				typed.Expression = tfvalue.Derive(typed.Expression, root)
				mark = typed
			case open:
				typed.expression = tfvalue.Derive(typed.expression, root)
				mark = typed
			}
			places[i].Marks[mark] = struct{}{}
		}
	}
	return v.MarkWithPaths(places)
}

// Blocks lists the types of block in a dialect, which JSON syntax cannot tell from arguments.
type Blocks map[string]struct {
	Labels int
	Nested Blocks
}

func (b Blocks) shape(labels int) *jsonShape {
	shape := &jsonShape{labels: labels, blocks: map[string]*jsonShape{}}
	for name, block := range b {
		shape.blocks[name] = block.Nested.shape(block.Labels)
	}
	return shape
}

// ReadDialect parses a dialect's file, in either syntax. Its line ends make no difference, even in a heredoc.
func ReadDialect(source Source, path string, blocks Blocks) (*File, error) {
	text, err := readText(source, path)
	if err != nil {
		return nil, err
	}
	return parseFile(path, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), blocks.shape(0))
}
