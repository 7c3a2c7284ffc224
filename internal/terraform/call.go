package terraform

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// call is one call of a function, with its arguments evaluated.
type call struct {
	scope
	name string
	at   hcl.Range
	args []cty.Value
}

func (s scope) call(e *hclsyntax.FunctionCallExpr) (cty.Value, *failure) {
	c := call{scope: s, name: strings.TrimPrefix(e.Name, "core::"), at: e.Range()}
	switch {
	case c.name == "try" && len(e.Args) > 0:
		return s.try(e)
	case c.name == "can" && len(e.Args) == 1:
		return s.can(e.Args[0])
	}
	var failed *failure
	if c.args, failed = s.values(e.Args...); failed != nil {
		return cty.NilVal, failed
	}
	if e.ExpandFinal {
		last := c.args[len(c.args)-1]
		c.args = c.args[:len(c.args)-1]
		switch {
		case !hasKnownKeys(last):
			return derived(cty.DynamicVal, last), nil
		case last.IsNull() || !isSequence(last.Type()):
			return cty.NilVal, c.fail("only a list can be expanded with ...", last)
		}
		for _, item := range elements(last) {
			c.args = append(c.args, item)
		}
	}
	if result, ok := c.shortcut(); ok {
		return result, nil
	}
	return c.run()
}

func (c call) fail(detail string, culprits ...cty.Value) *failure {
	for _, arg := range c.args {
		if arg.HasMarkDeep(tfvalue.Sensitive{}) {
			detail = "an argument is sensitive"
		}
	}
	return fail(c.at, c.name+"() fails", detail, culprits...)
}

// try gives up on a result that the apply might yet make fail, as Terraform does.
func (s scope) try(e *hclsyntax.FunctionCallExpr) (v cty.Value, failed *failure) {
	for _, arg := range e.Args {
		if v, failed = s.value(arg); failed != nil {
			continue
		}
		if v.IsKnown() && !isOpen(v) && !v.IsWhollyKnown() {
			if _, awaited := awaits(v); awaited {
				return derived(cty.DynamicVal, v), nil
			}
		}
		if !v.IsKnown() {
			v = cty.DynamicVal.WithSameMarks(v)
		}
		return v, nil
	}
	return cty.NilVal, failed
}

func (s scope) can(arg hclsyntax.Expression) (cty.Value, *failure) {
	v, failed := s.value(arg)
	if failed == nil && !v.IsWhollyKnown() {
		return derived(cty.UnknownVal(cty.Bool), v), nil
	}
	return cty.BoolVal(failed == nil), nil
}

// shortcut answers the calls that only pick a value or change its marks. A
// library function would walk its arguments, and lose the marks of their parts.
func (c call) shortcut() (cty.Value, bool) {
	if len(c.args) == 0 {
		return cty.NilVal, false
	}
	first, only := c.args[0], len(c.args) == 1
	usable := first.IsKnown() && !first.IsNull()
	switch {
	case c.name == "sensitive" && only:
		return first.Mark(tfvalue.Sensitive{}), true
	case c.name == "nonsensitive" && only, c.name == "ephemeralasnull" && only:
		unmarked, marks := first.Unmark()
		delete(marks, tfvalue.Sensitive{})
		return unmarked.WithMarks(marks), true
	case c.name == "issensitive" && only:
		return cty.BoolVal(isSensitive(first)), true
	case c.name == "length" && only && usable && isCollection(first.Type()) && hasKnownKeys(first):
		return derived(cty.NumberIntVal(int64(bare(first).LengthInt())), first), true
	case c.name == "lookup" && usable && isMapping(first.Type()) && len(c.args) >= 2 && !c.args[1].IsNull():
		return c.lookup()
	case c.name == "coalesce":
		return c.coalesce()
	}
	return cty.NilVal, false
}

func (c call) lookup() (cty.Value, bool) {
	collection, key := c.args[0], c.args[1]
	if !collection.IsWhollyKnown() && !holdsOpen(collection) {
		if _, awaited := awaits(collection); awaited {
			return derived(cty.DynamicVal, collection), true // Terraform does not look inside
		}
	}
	found, failed := index(collection, key, c.at)
	if failed == nil || len(c.args) != 3 {
		return found, failed == nil
	}
	fallback := c.args[2]
	if t := collection.Type(); t.IsMapType() {
		if converted, err := convert.Convert(fallback, t.ElementType()); err == nil {
			fallback = converted
		}
	}
	return fallback, true
}

func (c call) coalesce() (cty.Value, bool) {
	for _, arg := range c.args {
		if !arg.IsKnown() {
			return cty.DynamicVal.WithSameMarks(arg), true
		}
		if !arg.IsNull() && !bare(arg).RawEquals(cty.StringVal("")) {
			for _, other := range c.args {
				arg = unified(arg, other)
			}
			return arg, true
		}
	}
	return cty.NilVal, false
}

// keepingIDs are the functions whose result is the same ID as their argument.
var keepingIDs = []string{"element", "lower", "one", "tostring", "trimspace"}

func (c call) run() (cty.Value, *failure) {
	f, known := pureFunctions()[c.name]
	if !known {
		if f, known = c.impure(); !known {
			return unsupplied("Slipway does not have the function " + c.name + ": check the plan, as `terraform show -json` prints it"), nil
		}
	}
	if failed := c.weigh(c.at, c.args...); failed != nil {
		return cty.NilVal, failed
	}
	args, err := convertArguments(f, c.args)
	if err == nil && c.wouldExplode(args) {
		return cty.NilVal, c.exceed(c.at, "the result of %s() would pass the limit of %d elements or %d MiB", c.name, maxElements, maxStringBytes>>20)
	}
	var result cty.Value
	if err == nil {
		result, err = f.Call(args)
	}
	if err != nil {
		return c.failedCall(err)
	}
	id, refers := tfvalue.Target(result.Marks())
	if result = derived(result, c.args...); refers && !result.IsKnown() && slices.Contains(keepingIDs, c.name) {
		result = result.Mark(tfvalue.Refers{ID: id})
	}
	return result, c.weigh(c.at, result)
}

func convertArguments(f function.Function, given []cty.Value) ([]cty.Value, error) {
	args, params := slices.Clone(given), f.Params()
	for i, arg := range args {
		param := f.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			break // the call says that there are too many
		}
		var err error
		if args[i], err = convert.Convert(arg, param.Type); err != nil {
			return nil, function.NewArgError(i, err)
		}
	}
	return args, nil
}

func (c call) failedCall(err error) (cty.Value, *failure) {
	culprits := c.args
	if wrong, ok := errors.AsType[function.ArgError](err); ok && wrong.Index < len(c.args) {
		culprits = c.args[wrong.Index : wrong.Index+1]
	}
	if failed, ok := errors.AsType[templateError](err); ok {
		return cty.NilVal, failed.failure
	}
	if unread, ok := errors.AsType[unreadError](err); ok {
		return unsupplied(unread.Error()), nil
	}
	if _, panicked := errors.AsType[function.PanicError](err); panicked {
		return cty.NilVal, c.fail("its arguments do not suit it", culprits...)
	}
	if slices.ContainsFunc(culprits, holdsOpen) && !slices.ContainsFunc(culprits, cty.Value.IsNull) {
		return unsupplied("only the provider's schema gives the type of an argument of " + c.name + "() at " + originOf(c.at).String()), nil
	}
	return cty.NilVal, c.fail(err.Error(), culprits...)
}
