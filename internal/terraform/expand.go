package terraform

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// repetition is the instances that a block's count or for_each gives.
type repetition struct {
	argument string // count, for_each or ""
	each     []repeated

	// If the instances are not known, unknown says why in a sentence, and standIn is what references read.
	unknown finding.Text
	standIn cty.Value
	value   cty.Value // of the argument
}

type repeated struct {
	key   string // as in an [Address]
	name  string // the key of for_each
	scope scope
}

func (r repetition) isKnown() bool { return r.unknown.IsZero() }

// skip notes that the instances are not known. It takes the reason as a sentence and as a clause.
func (r *repetition) skip(address string, sentence, clause finding.Text) {
	r.unknown = sentence
	r.standIn = computed(unsupplied(address, clause.String()), "instances", cty.StringVal(address), r.value)
}

// skipBecauseArgument is skip for a count or for_each that has no usable value.
func (r *repetition) skipBecauseArgument(address string, predicate finding.Text) {
	why := finding.Textf("%s of %s %s", r.argument, address, predicate)
	r.skip(address, finding.Textf("The %s.", why), finding.Textf("the %s", why))
}

// dependOnArguments makes the stand-in depend on the arguments of a data or
// module block, which decide what its instances give.
func (r *repetition) dependOnArguments(s scope, block *hclsyntax.Block) {
	inner, key, item := s.anyElement(r.standIn)
	inner = inner.with("each", entry(key, item)).with("count", cty.ObjectVal(map[string]cty.Value{"index": key}))
	r.standIn = computed(r.standIn, "arguments", r.standIn, inner.attemptBody(block, ""))
}

// combine returns what a reference to the whole block reads.
func (r repetition) combine(values []cty.Value) cty.Value {
	switch {
	case !r.isKnown():
		return r.standIn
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
	if failed == nil {
		failed = s.checkSize(expr.Range(), v)
	}
	switch {
	case failed != nil:
	case !hasKnownKeys(v) || isSequence(v.Type()) && !v.IsWhollyKnown():
		r.value = v
		r.skipBecauseArgument(address, finding.Textf("is not known, because %s", whyUnknown(v)))
		failed = unknownAtPlan(r.argument, expr, v)
	default:
		r.value = v
		r.each, failed = expand(expr, v)
	}
	if failed != nil {
		s.report(address, failed)
		r.skipBecauseArgument(address, finding.Textf("fails"))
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
		rule: unknownInstances, at: expr.Range(),
		problem: finding.Textf("%s depends on %s, which is known only after apply, so the plan fails.",
			name, within(awaited.Address, awaited.Attribute)),
		fix: finding.Textf("Decide %s by a value that is known at plan, such as a flag or an object around the ID. "+
			"Or apply %s first, with -target.", name, awaited.Address),
	}
	f.blame(v)
	if strings.HasPrefix(f.cause.Name, "var.") {
		f.problem = finding.Textf("%s It comes in through %s.", f.problem, f.cause.Name)
	}
	if awaited.Because != "" {
		f.problem = finding.Textf("%s That data source is read only during the apply, because %s.",
			f.problem, awaited.Because)
		f.fix = finding.Textf("Remove the depends_on, and pass in what is needed by reference. " +
			"Or apply what it waits for first, with -target.")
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
		return nil, invalid(expr.Range(), "count", "it must be a whole number, and not negative", v)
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
		counter := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(i))})
		each[i] = repeated{key: indexText(i), scope: s.with("count", counter)}
	}
	return each, nil
}

func (s scope) byKey(expr hclsyntax.Expression, v cty.Value) (each []repeated, failed *failure) {
	// Without its schema, we cannot tell a resource's set from a list.
	isSet := v.Type().IsSetType() || (isOpen(v) || v.HasMark(mayBeSet{})) && isSequence(v.Type())
	switch {
	case v.IsNull() || !isSet && !isMapping(v.Type()):
		const detail = "it must be a map or a set of strings; toset() converts a list"
		return nil, invalid(expr.Range(), "for_each", detail, v)
	case isSensitive(v):
		return nil, invalid(expr.Range(), "for_each", "its keys are sensitive, and would show in addresses")
	}
	if failed := s.addInstances(bare(v).LengthInt(), expr.Range()); failed != nil {
		return nil, failed
	}
	for key, item := range elements(v) {
		if isSet {
			key = item
		}
		if key.IsNull() || key.Type() != cty.String {
			return nil, invalid(expr.Range(), "for_each", "a set must hold only strings", key)
		}
		if place, ok := tfvalue.Place(item.Marks()); ok {
			key = bare(key).Mark(place)
		}
		bound := s.with("each", entry(key, item))
		each = append(each, repeated{key: keyText(bare(key)), name: bare(key).AsString(), scope: bound})
	}
	return each, nil
}

// expansion is the instances of one module block in one instance of its caller.
type expansion struct {
	repetition
	frame     *frame
	caller    scope
	instances []*moduleInstance

	cached   cty.Value
	cachedAt int // how many outputs were done then
}

func (x *expansion) outputs() cty.Value {
	if !x.isKnown() && x.cached == cty.NilVal {
		// The graph does not order a module's inputs before its start, so they are read as late as can be.
		x.cached, x.cachedAt = x.standIn, x.frame.outputsDone // for an input that refers to the module itself
		x.dependOnArguments(x.caller, x.frame.call.Block)
		x.cached = x.standIn
	}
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
	x := &expansion{repetition: e.in(caller).repeat(address, f.call.Block), frame: f, caller: e.in(caller)}
	caller.calls[f.start.name] = x
	if f.Module == nil && (len(x.each) > 0 || !x.isKnown()) {
		why := finding.Textf("%s was not read: %s", address, f.call.missing)
		x.skip(address, finding.Textf("%s.", why), why)
	}
	if !x.isKnown() {
		e.skip(address, x.unknown, f.start, f.resources())
		return
	}
	if f.Module != nil {
		e.checkInputNames(f, address)
	}
	for _, each := range x.each {
		e.begun++
		x.instances = append(x.instances, f.instantiate(address+each.key, each.scope))
	}
}

// skip notes a block whose instances are not known.
func (e *evaluation) skip(address string, reason finding.Text, n *node, resources []*Resource) {
	e.result.skipped = append(e.result.skipped, address)
	e.result.Unchecked = append(e.result.Unchecked, Unchecked{
		Address: address, Resources: resources, Reason: reason, Origin: originOf(n.at),
	})
}

// resources returns the blocks at and below a frame, or nil if a module is missing.
func (f *frame) resources() []*Resource {
	switch {
	case f.Module == nil && f.call.unneeded:
		return []*Resource{}
	case f.Module == nil:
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
		fix := finding.Textf("Remove it.")
		nearest := arm.Nearest("var."+given.Name, slices.Sorted(maps.Keys(f.nodes)))
		if name, isInput := strings.CutPrefix(nearest, "var."); isInput {
			fix = didYouMean(name)
		}
		e.report(address, &failure{
			rule: unknownInput, at: given.NameRange, cause: namedOrigin(given.NameRange, given.Name),
			problem: finding.Textf("%s has no input %s.", address, given.Name),
			fix:     e.successor(f.call, given.Name).Or(fix),
		})
	}
}

func didYouMean(name string) finding.Text { return finding.Textf("Did you mean %s?", name) }

func (e *evaluation) successor(call *Call, input string) finding.Text {
	if e.Successor == nil || call == nil {
		return finding.Text{}
	}
	return finding.Plain(e.Successor(call, input))
}
