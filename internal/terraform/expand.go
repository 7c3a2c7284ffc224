package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// repetition is the instances that a block's count or for_each gives.
type repetition struct {
	argument string // count, for_each or ""
	each     []repeated
	unknown  string // why the instances are not known, if they are not
}

type repeated struct {
	key   string // as in an [Address]
	name  string // the key of for_each
	scope scope
}

// combine returns what a reference to the whole block reads.
func (r repetition) combine(values []cty.Value) cty.Value {
	switch {
	case r.unknown != "":
		return unsupplied(r.unknown)
	case r.argument == "count":
		return cty.TupleVal(values)
	case r.argument == "":
		return values[0]
	}
	byName := make(map[string]cty.Value, len(values))
	for i, v := range values {
		byName[r.each[i].name] = v
	}
	return cty.ObjectVal(byName)
}

// repeat expands a resource or module block, and reports why if it cannot.
func (s scope) repeat(address string, block *hclsyntax.Block) repetition {
	r, expand := repetition{argument: "count"}, s.byCount
	if argument(block, "count") == nil {
		r.argument, expand = "for_each", s.byKey
	}
	expr := argument(block, r.argument)
	if expr == nil {
		return repetition{each: []repeated{{scope: s}}}
	}
	v, failed := s.value(expr)
	switch {
	case failed != nil:
	case !hasKnownKeys(v) || isSequence(v.Type()) && !v.IsWhollyKnown():
		r.unknown = fmt.Sprintf("the %s of %s is not known, because %s", r.argument, address, whyUnknown(v))
		failed = unknownAtPlan(r.argument, expr, v)
	default:
		r.each, failed = expand(expr, v)
	}
	if s.report(address, failed); failed != nil {
		r.unknown = fmt.Sprintf("the %s of %s fails", r.argument, address)
	}
	return r
}

// unknownAtPlan returns Terraform's failure, if it does not know v either.
func unknownAtPlan(name string, expr hclsyntax.Expression, v cty.Value) *failure {
	awaited, ok := awaits(v)
	if !ok {
		return nil
	}
	f := &failure{
		rule: unknownInstances, at: expr.Range(), cause: tfvalue.Origin(v.Marks()),
		message: fmt.Sprintf("%s depends on %s, which is %s, so the plan fails.", name, within(awaited.Address, awaited.Attribute), tfvalue.AfterApply),
		fix:     fmt.Sprintf("Decide %s by a value that is known at plan, such as a flag or an object around the ID. Or apply %s first, with -target.", name, awaited.Address),
	}
	if strings.HasPrefix(f.cause.Name, "var.") {
		f.message += fmt.Sprintf(" It comes in through %s.", f.cause.Name)
	}
	if awaited.Because != "" {
		f.message += fmt.Sprintf(" That data source is read only during the apply, because %s.", awaited.Because)
		f.fix = "Remove the depends_on, and pass in what is needed by reference. Or apply what it waits for first, with -target."
	}
	return f
}

func (s scope) byCount(expr hclsyntax.Expression, v cty.Value) ([]repeated, *failure) {
	v, failed := as(v, cty.Number, "count", expr)
	if failed != nil {
		return nil, failed
	}
	count := bare(v).AsBigFloat()
	if !count.IsInt() || count.Sign() < 0 {
		return nil, fail(expr.Range(), "Invalid count", "it must be a whole number, and not negative", v)
	}
	n, accuracy := count.Int64()
	if accuracy != big.Exact || n > maxInstances {
		n = maxInstances + 1
	}
	if failed := s.addInstances(int(n), expr.Range()); failed != nil {
		return nil, failed
	}
	each := make([]repeated, n)
	for i := range each {
		each[i] = repeated{key: indexText(i), scope: s.with("count", cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(i))}))}
	}
	return each, nil
}

func (s scope) byKey(expr hclsyntax.Expression, v cty.Value) (each []repeated, failed *failure) {
	// Without its schema, we cannot tell a resource's set from a list.
	isSet := v.Type().IsSetType() || isOpen(v) && isSequence(v.Type())
	switch {
	case v.IsNull() || !isSet && !isMapping(v.Type()):
		return nil, fail(expr.Range(), "Invalid for_each", "it must be a map or a set of strings; toset() converts a list", v)
	case isSensitive(v):
		return nil, &failure{rule: invalidExpression, at: expr.Range(), message: "Invalid for_each: its keys are sensitive, and would show in addresses."}
	}
	if failed := s.addInstances(bare(v).LengthInt(), expr.Range()); failed != nil {
		return nil, failed
	}
	for key, item := range elements(v) {
		if isSet {
			key = item
		}
		if key.IsNull() || key.Type() != cty.String {
			return nil, fail(expr.Range(), "Invalid for_each", "a set must hold only strings", key)
		}
		if place, ok := tfvalue.Place(item.Marks()); ok {
			key = bare(key).Mark(place)
		}
		bound := s.with("each", cty.ObjectVal(map[string]cty.Value{"key": key, "value": item}))
		each = append(each, repeated{key: keyText(bare(key)), name: bare(key).AsString(), scope: bound})
	}
	return each, nil
}

// expansion is the instances of one module block in one instance of its caller.
type expansion struct {
	repetition
	frame     *frame
	instances []*moduleInstance

	cached   cty.Value
	cachedAt int // how many outputs were done then
}

func (x *expansion) value() cty.Value {
	if x.cached == cty.NilVal || x.cachedAt != x.frame.outputsDone {
		values := make([]cty.Value, len(x.instances))
		for i, m := range x.instances {
			values[i] = cty.ObjectVal(m.outputValues())
		}
		x.cached, x.cachedAt = x.combine(values), x.frame.outputsDone
	}
	return x.cached
}

func (e *evaluation) expandModule(f *frame, caller *moduleInstance) {
	address := within(caller.path, f.start.name)
	x := &expansion{repetition: e.in(caller).repeat(address, f.call.Block), frame: f}
	caller.calls[f.start.name] = x
	if f.Module == nil && (len(x.each) > 0 || x.unknown != "") {
		x.unknown = address + " was not read: " + f.call.missing
	}
	if x.unknown != "" {
		e.skip(address, x.unknown, f.start, f.resources())
		return
	}
	if f.Module != nil {
		e.checkInputNames(f, address)
	}
	for _, each := range x.each {
		x.instances = append(x.instances, f.instantiate(address+each.key, each.scope))
	}
}

// skip notes a block whose instances are not known.
func (e *evaluation) skip(address, reason string, n *node, resources []*Resource) {
	e.result.skipped = append(e.result.skipped, address)
	e.result.Unchecked = append(e.result.Unchecked, Unchecked{Address: address, Resources: resources, Reason: sentence(reason), Origin: originOf(n.at)})
}

// resources returns the blocks at and below a frame, or nil if a module is missing.
func (f *frame) resources() []*Resource {
	if f.Module == nil {
		return nil
	}
	all := append([]*Resource{}, f.Resources...)
	for _, child := range f.children {
		below := child.resources()
		if below == nil {
			return nil
		}
		all = append(all, below...)
	}
	return all
}

var moduleMetaArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on"}

func (e *evaluation) checkInputNames(f *frame, address string) {
	for _, given := range attributesInOrder(f.call.Block.Body) {
		if f.nodes["var."+given.Name] != nil || slices.Contains(moduleMetaArguments, given.Name) {
			continue
		}
		var nearest string
		if name := arm.Nearest("var."+given.Name, slices.Sorted(maps.Keys(f.nodes))); strings.HasPrefix(name, "var.") {
			nearest = fmt.Sprintf("Did you mean %s?", strings.TrimPrefix(name, "var."))
		}
		e.report(address, &failure{
			rule: unknownInput, at: given.NameRange, cause: namedOrigin(given.NameRange, given.Name),
			message: fmt.Sprintf("%s has no input %s.", address, given.Name), fix: cmp.Or(e.successor(f.call, given.Name), nearest, "Remove it."),
		})
	}
}

func (e *evaluation) successor(call *Call, input string) string {
	if e.Successor == nil || call == nil {
		return ""
	}
	return e.Successor(call, input)
}
