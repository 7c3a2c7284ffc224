package schema

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Change is a planned creation or update.
type Change struct {
	*Config
	Before arm.Value // absent for a new resource
	After  arm.Value // unknown where Azure will choose
}

// Plan returns what the provider plans, given the prior state or an absent
// value. If nothing changes, After equals Before. To replace, plan again with none.
func (c *Config) Plan(prior arm.Value) *Change {
	root := c.Resource.compiled(c.Version)
	p := planner{slipway: c.Version.slipway, arguments: c.heedingIgnoreChanges(prior)}
	change := &Change{Config: c, Before: prior, After: p.block(root, p.arguments, prior)}
	if IsWritten(prior) && !c.Resource.Data {
		change.recompute(root, p.arguments)
	}
	return change
}

// Resume returns the change to carry out at apply. Terraform does not apply
// ignore_changes to the configuration then, so an update follows planned.
func (c *Config) Resume(prior, planned arm.Value) *Change {
	if !IsWritten(prior) {
		return c.Plan(prior) // planned holds Azure's defaults too, which are not to be sent
	}
	return &Change{Config: c, Before: prior, After: unknownsLeftToAzure(planned)}
}

func unknownsLeftToAzure(v arm.Value) arm.Value {
	if v.IsUnknown() {
		return leftToAzure
	}
	return v.Map(func(_ string, item arm.Value) arm.Value { return unknownsLeftToAzure(item) })
}

// heedingIgnoreChanges returns the arguments to plan. Two spellings differ only
// when ignore_changes has filled one in from the state, and then that one wins.
func (c *Config) heedingIgnoreChanges(prior arm.Value) arm.Value {
	arguments := c.Arguments
	if !IsWritten(prior) {
		return arguments
	}
	for parent, old := range c.Resource.compiled(c.Version).descendants() {
		if old.renamedTo == "" {
			continue
		}
		value, was := c.written.Get(old.at), prior.Get(old.successor())
		bothWritten := IsWritten(value) && IsWritten(c.written.Get(old.successor()))
		if bothWritten && IsWritten(was) && old.same(value, old.spelledValue(prior.Get(parent.at))) {
			arguments = arguments.With(old.successor(), was)
		}
	}
	return arguments
}

type planner struct {
	slipway   bool
	arguments arm.Value // the whole resource's
}

// block plans one block. Prior is unset if the block is new.
func (p planner) block(f *field, configured, prior arm.Value) arm.Value {
	if configured.IsUnknown() {
		return configured
	}
	planned := make([]arm.Field, len(f.attributes))
	for i, child := range f.attributes {
		planned[i] = arm.Field{Key: child.name, Value: p.row(child, configured, prior)}
	}
	return arm.Object(planned...).From(configured.Origin())
}

// row plans one row, given its block's configuration and state.
func (p planner) row(f *field, block, priorBlock arm.Value) arm.Value {
	configured, prior, running := block.Field(f.name), priorBlock.Field(f.name), IsWritten(priorBlock)
	switch {
	case running && f.ignored, running && p.suppressesDiff(f, configured, prior):
		return prior
	case !f.isConfigured(configured) && running:
		return p.omitted(f, block, prior)
	case !f.isConfigured(configured):
		return p.initial(f)
	case f.isSingleBlock():
		return p.block(f, configured, prior)
	case f.kind == kindBlock:
		configured = configured.Map(func(_ string, item arm.Value) arm.Value { return p.block(f, item, arm.Value{}) })
	case f.normalize != nil:
		configured = eachText(f.normalize)(configured)
	}
	if running && f.same(configured, prior) {
		return inPlaceOf(configured, prior)
	}
	return configured
}

func (p planner) suppressesDiff(f *field, configured, prior arm.Value) bool {
	return p.slipway && f.suppressDiff != nil && IsWritten(prior) && !configured.IsUnknown() &&
		f.suppressDiff(configured, prior, p.arguments)
}

// isConfigured reports whether the user gives the row a value. As in azurerm, an
// empty string or list leaves the choice to Azure where Azure can make it.
func (f *field) isConfigured(v arm.Value) bool {
	isBlank := v.IsEmpty() && v.Kind() != arm.KindObject
	return f.use != useReadOnly && IsWritten(v) && (f.use != useComputed || !isBlank)
}

// initial plans an omitted row of a new block.
func (p planner) initial(f *field) arm.Value {
	switch {
	case f.ignored:
		return arm.Value{}
	case f.use == useComputed, f.use == useReadOnly, p.slipway && f.returnedUnasked:
		return leftToAzure
	case f.kind == kindFlag:
		return f.defaultValue.value().Or(arm.Bool(false))
	default:
		return f.defaultValue.value()
	}
}

// omitted plans an omitted row of a block that exists.
func (p planner) omitted(f *field, block, prior arm.Value) arm.Value {
	wanted := p.initial(f)
	switch {
	case !IsWritten(prior), f.use == useComputed, f.use == useReadOnly:
		return prior
	case p.slipway && (f.keptWhenOmitted || prior.IsUnset()):
		return prior
	case p.slipway && f.returnedAfterRemoval:
		return p.block(f, arm.Object(), prior)
	case p.slipway && !arm.IsZero(prior) && block.Field(f.unlessSet).IsUnset():
		wanted = f.valueWhenRemoved.value().Or(wanted)
	}
	if f.same(wanted, prior) {
		return prior
	}
	return wanted
}

// recompute leaves to Azure again the omitted values that depend on a changed argument.
func (c *Change) recompute(root *field, arguments arm.Value) {
	planned := c.After
	changes := func(path arm.Path) bool {
		f, was, now := root.find(path), c.Before.Get(path), planned.Get(path)
		if f.isSingleBlock() {
			return IsWritten(was) != IsWritten(now)
		}
		return !f.same(was, now) && !IsLeftToAzure(now)
	}
	for parent, f := range root.descendants() {
		if len(f.recomputedBy) == 0 || f.isConfigured(arguments.Get(f.at)) {
			continue
		}
		blockStays := IsWritten(c.Before.Get(parent.at)) && c.After.Get(parent.at).Kind() == arm.KindObject
		if blockStays && slices.ContainsFunc(f.recomputedBy, changes) {
			c.After = c.After.With(f.at, leftToAzure)
		}
	}
}
