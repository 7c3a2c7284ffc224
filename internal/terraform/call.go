package terraform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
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
	args, failed := s.values(e.Args...)
	if failed != nil {
		return cty.NilVal, failed
	}
	c.args = args
	if e.ExpandFinal {
		last := c.args[len(c.args)-1]
		c.args = c.args[:len(c.args)-1]
		switch {
		case !hasKnownKeys(last):
			if failed := c.checkSize(c.at, args...); failed != nil {
				return cty.NilVal, failed
			}
			return computed(derived(cty.DynamicVal, last), c.name+"(...)", args...), nil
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
	if slices.ContainsFunc(c.args, holdsSecret) {
		detail = "an argument is sensitive"
	}
	return fail(c.at, finding.Textf("%s() fails", c.name), detail, culprits...)
}

// computed identifies the unknowns of a result by the call.
func (c call) computed(result cty.Value, more ...cty.Value) cty.Value {
	return computed(result, c.name+"()", slices.Concat(c.args, more)...)
}

func (c call) run() (cty.Value, *failure) {
	if failed := c.checkArguments(c.at, c.args...); failed != nil {
		return cty.NilVal, failed
	}
	if result, failed := c.inDialect(); result != cty.NilVal || failed != nil {
		return result, failed
	}
	f, known := pureFunctions()[c.name]
	if !known {
		f, known = c.impure()
	}
	if !known {
		return c.unsupplied("Slipway does not have the function " + c.name + ": " + checkPlan), nil
	}
	if converts(c.name, f) {
		if failed := c.spendOnConverting(c.at, c.args...); failed != nil {
			return cty.NilVal, failed
		}
	}
	args, err := convertArguments(f, c.args)
	if err != nil {
		return c.failedCall(err)
	}
	if c.wouldExplode(args) {
		return cty.NilVal, c.exceed(c.at, "the result of %s() would pass the limit of %d elements or %d MiB",
			c.name, maxElements, maxStringBytes>>20)
	}
	if failed := c.spend(c.stepsToRun(), c.at); failed != nil {
		return cty.NilVal, failed
	}
	result, err := f.Call(args)
	if err != nil {
		return c.failedCall(err)
	}
	if result.Type().IsSetType() && result.IsKnown() && !result.IsNull() {
		c.steps += 2 * stepsPerSetElement * bare(result).LengthInt() // each was hashed too
	}
	result = derived(result, c.args...)
	if failed := c.checkSize(c.at, result); failed != nil {
		return cty.NilVal, failed
	}
	return c.identify(result), nil
}

// unsupplied returns the result of a call that Terraform can make, but we cannot.
func (c call) unsupplied(reason string) cty.Value {
	return c.computed(unsupplied(c.name+"() at "+originOf(c.at).String(), reason))
}

// Decoded is the key that base64decode adds to the Attribute of an unknown.
const Decoded = "decoded"

// identify gives the unknowns in a function's result their identities.
func (c call) identify(result cty.Value) cty.Value {
	switch c.name {
	case "merge":
		return c.computed(result)
	case "tostring", "tolist", "tomap", "toset", "tonumber", "tobool":
		return c.identifyConversion(result)
	case "templatefile", "templatestring":
		if c.args[0].IsKnown() && c.args[1].IsKnown() {
			return result // the template was evaluated like any expression
		}
		return c.computed(result, c.templateText())
	case "timestamp", "uuid", "bcrypt": // no two calls give the same
		c.impureCalls++
		return c.computed(result, cty.NumberIntVal(c.impureCalls), cty.BoolVal(c.Deployed))
	case "lower", "trimspace": // ARM takes the result for the same ID
		result = c.computed(result)
		identity := tfvalue.IdentityOf(result)
		identity.Resource = targetOf(c.args[0])
		return tfvalue.WithIdentity(result, identity)
	case "base64decode":
		return c.identifyAttribute(result, Decoded)
	case "trimsuffix", "trim":
		if cut, _ := c.args[1].Unmark(); cut.RawEquals(cty.StringVal("/")) && !isSensitive(c.args[0]) {
			return c.identifyAttribute(result, arm.WithoutSlash)
		}
	}
	if isOpen(result) {
		result = reopened(result, fingerprint(c.name+"()", c.args...))
	}
	return c.computed(result)
}

// identifyAttribute lets the result stand for the attribute that was passed, with a key for what was done to it.
func (c call) identifyAttribute(result cty.Value, done string) cty.Value {
	result = c.computed(result)
	identity, given := tfvalue.IdentityOf(result), tfvalue.IdentityOf(c.args[0])
	if !result.IsKnown() && given.Attribute != "" {
		identity.Resource, identity.Attribute = given.Resource, given.Attribute.Key(done)
	}
	return tfvalue.WithIdentity(result, identity)
}

// identifyConversion keeps the identities that a conversion does not change.
// Reading a number or bool from text may, as may dropping a list's order and repeats.
func (c call) identifyConversion(result cty.Value) cty.Value {
	given := c.args[0]
	isParsed := given.Type() == cty.String && result.Type() != cty.String
	if isParsed || !given.IsKnown() && result.Type().IsSetType() && !given.Type().IsSetType() {
		return c.computed(result)
	}
	return withIdentitiesOf(given, result)
}

// converts reports whether a function makes collections of its arguments.
func converts(name string, f function.Function) bool {
	isCollection := func(p function.Parameter) bool { return p.Type.IsCollectionType() }
	return name == "tolist" || name == "toset" || name == "tomap" ||
		slices.ContainsFunc(f.Params(), isCollection) || f.VarParam() != nil && isCollection(*f.VarParam())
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
		fitted, err := convertValue(arg, param.Type)
		if err == nil && arg.IsKnown() && !fitted.IsKnown() {
			// A set that holds an unknown becomes an unknown list, but still of the set's element type.
			fitted, err = convert.Convert(fitted, param.Type)
		}
		if err != nil {
			return nil, function.NewArgError(i, err)
		}
		args[i] = fitted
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
		return c.unsupplied(unread.Error()), nil
	}
	if _, panicked := errors.AsType[function.PanicError](err); panicked {
		return cty.NilVal, c.fail("its arguments do not suit it", culprits...)
	}
	if slices.ContainsFunc(culprits, holdsOpen) && !slices.ContainsFunc(culprits, cty.Value.IsNull) {
		const reason = "only the provider's schema gives the type of an argument of %s() at %s"
		return c.unsupplied(fmt.Sprintf(reason, c.name, originOf(c.at))), nil
	}
	return cty.NilVal, c.fail(err.Error(), culprits...)
}
