package adopt

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// chooseArguments finds the fewest arguments that the provider takes, and from which the resource could be made
// again. It adds them one at a time, since each may change what AKS fills in for the others.
func (r *resource) chooseArguments() {
	for _, a := range descendants(r.block) {
		r.stated[a.Path] = r.habitFor(a) == alwaysWrite
	}
	r.arguments = r.written(r.block, r.values)
	for r.stateNextChoice() || r.answerNextObjection() {
		r.arguments = r.written(r.block, r.values)
	}
}

// written returns those of a block's values that are to be written.
func (r *resource) written(block schema.Argument, values arm.Value) arm.Value {
	var fields []arm.Field
	for _, a := range block.Arguments {
		value := values.Field(a.Name)
		if r.stated[a.Path] && value.IsUnset() {
			value = a.Default // only one that the provider insists on is stated without a value
		}
		switch {
		case r.refused[a.Path] || isUnseen(value) || r.habitFor(a) == neverWrite:
			continue
		case a.Repeats && value.Len() > 0:
			value = value.Map(func(_ string, item arm.Value) arm.Value { return r.written(a, item) })
		case a.IsBlock() && !a.Repeats && (a.Required || value.IsSet() && r.needsBlock(a)):
			value = r.written(a, value)
		case a.IsBlock() || value.IsAbsent() || value.IsUnset() && !a.Required:
			continue
		case !a.Required && !r.stated[a.Path] && (a.Computed || a.Same(value, a.Default)):
			continue
		}
		fields = append(fields, arm.Field{Key: a.Name, Value: value})
	}
	return arm.Object(fields...)
}

// needsBlock reports whether a block that Azure has is written. One whose omission is no change is written only
// for the sake of an argument in it.
func (r *resource) needsBlock(block schema.Argument) bool {
	isStated := func(a schema.Argument) bool { return r.stated[a.Path] && !r.refused[a.Path] }
	return !block.Computed && !block.NotImported || slices.ContainsFunc(descendants(block), isStated)
}

// stateNextChoice states the first argument that a new resource would get another value for, if there is one.
func (r *resource) stateNextChoice() bool {
	remote := schema.Remote{Body: r.predicted(), Windows: r.cluster.Windows}
	predicted := r.FromARM(r.Provider, remote, r.values)
	for _, a := range descendants(r.block) {
		value := r.values.Get(a.Path)
		isOpen := !a.IsBlock() && !r.stated[a.Path] && r.arguments.Get(a.Path).IsAbsent() && r.habitFor(a) == writeIfChosen
		// azurerm reads a number or a list that Azure lacks as zero, which nobody has chosen.
		isChosen := value.IsSet() && (!arm.IsZero(value) || r.body.Get(a.Property).IsSet())
		if isOpen && isChosen && !a.Same(value, predicted.Get(a.Path)) {
			r.stated[a.Path] = true
			return true
		}
	}
	return false
}

// predicted returns what AKS would make of the arguments, if they were sent for a new resource.
func (r *resource) predicted() arm.Value {
	id, _ := r.imported.Field("id").ID()
	world := &arm.Inventory{}
	if r.Resource == schema.Pool {
		world.Put(r.cluster.ID, r.cluster.Body.Without(aks.InlinePools))
	}
	request := aks.Request{ID: id, APIVersion: schema.APIVersion, Body: r.sent(), Date: r.Date}
	return aks.Outcome(request, world).Result
}

// sent returns the body that the provider builds from the arguments alone.
func (r *resource) sent() arm.Value {
	return r.config().Plan(arm.Value{}).ToARM(schema.Remote{}).Body
}

func (r *resource) config() *schema.Config {
	config := r.Decode(r.Provider, tfvalue.FromARM(r.arguments))
	config.Arguments = r.arguments // as they are: Terraform's values normalize text, and forget what an unknown is
	return config
}

// objections returns what the provider would refuse in the arguments, and in making a resource from them.
func (r *resource) objections() (invalid, refusals []finding.Finding) {
	config := r.config()
	invalid = slices.DeleteFunc(config.Validate(), func(f finding.Finding) bool {
		f.Existence = finding.Exists
		return !f.IsError()
	})
	return invalid, azurerm.Refusals(config.Plan(arm.Value{}))
}

// answerNextObjection states an argument that the provider wants beside another, or withdraws one that it does not
// take. It reports whether there was any to state or withdraw.
func (r *resource) answerNextObjection() bool {
	invalid, refusals := r.objections()
	for _, f := range slices.Concat(invalid, refusals) {
		if r.stateCompanion(arm.Path(f.Field), len(invalid)+len(refusals)) {
			return true
		}
	}
	for _, f := range invalid {
		// A required argument can go only with its block.
		a := r.block.Find(arm.Path(f.Field))
		for a.Required || a.Path != "" && r.arguments.Get(a.Path).IsAbsent() {
			a = r.block.Find(a.Path.Parent())
		}
		if a.Path != "" {
			r.refused[a.Path] = true
			return true
		}
	}
	return false
}

// stateCompanion states the argument at path, or one beside it, if that leaves fewer objections.
func (r *resource) stateCompanion(path arm.Path, objections int) bool {
	before := r.arguments
	defer func() { r.arguments = before }()
	for _, a := range r.block.Find(r.block.Find(path).Path.Parent()).Arguments {
		if a.IsBlock() || r.stated[a.Path] || !before.Get(a.Path).IsAbsent() {
			continue
		}
		r.stated[a.Path] = true
		r.arguments = r.written(r.block, r.values)
		if invalid, refusals := r.objections(); len(invalid)+len(refusals) < objections {
			return true
		}
		r.stated[a.Path] = false
	}
	return false
}

// ignoreDifferences lists for ignore_changes what a plan would still change, other than secrets.
func (r *resource) ignoreDifferences() {
	for _, d := range r.config().Plan(r.imported).Differences() {
		isCovered := func(outer schema.Difference) bool { return isWithin(d.Path, outer.Path) }
		isSecret := !d.To.WhollyKnown() && !r.block.Find(d.Path).IsBlock()
		if !isSecret && !slices.ContainsFunc(r.ignored, isCovered) {
			r.ignored = append(r.ignored, d)
		}
	}
}
