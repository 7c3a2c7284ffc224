package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// Replay shows each instance to the planner, in dependency order.
func (p *Plan) Replay(planner Planner) *Result {
	r := replay{Plan: p, planner: planner, byBlock: map[string][]*change{}, described: map[target][]arm.Unknown{}}
	r.result.Secrets = p.secrets
	var leaving []*Instance
	for _, c := range p.changes {
		if c.Action == Delete || c.Action == Forget {
			leaving = append(leaving, c.Instance)
		} else {
			r.byBlock[c.Address.Resource()] = append(r.byBlock[c.Address.Resource()], c)
		}
	}
	for _, c := range p.changes {
		r.visit(c.Address.Resource())
	}
	r.result.Instances = append(r.result.Instances, leaving...)
	return &r.result
}

type replay struct {
	*Plan
	planner Planner
	byBlock map[string][]*change // those still to be shown
	// described holds the different things that an attribute stands for in a block's instances.
	described map[target][]arm.Unknown
	result    Result
}

func (r *replay) visit(resource string) {
	changes, block := r.byBlock[resource], cmp.Or(r.blocks[resource], &plannedBlock{})
	if len(changes) == 0 {
		return
	}
	delete(r.byBlock, resource)
	for _, needed := range block.needs() {
		r.visit(needed.resource)
		if earlier := r.blocks[needed.resource]; earlier != nil {
			block.after = append(block.after, earlier)
		}
	}
	for _, c := range changes {
		c.block = block
		written, planned := r.withUnknowns(c, block)
		c.Written, c.planned = tfvalue.FromARM(written), plannedAs(planned)
		c.Config = c.Written
		unknowns := map[string]arm.Unknown{}
		for _, some := range unknownsOf(c.Instance, c.Written, r.planner.Plan(c.Instance)) {
			maps.Copy(unknowns, some)
		}
		for path, u := range unknowns {
			planned = r.describe(resource, planned, arm.Path(path), u)
		}
		c.planned = plannedAs(planned)
		r.result.Instances = append(r.result.Instances, c.Instance)
	}
}

// plannedAs returns an [Instance.planned] that gives v.
func plannedAs(v arm.Value) func(string) cty.Value {
	return func(string) cty.Value { return tfvalue.FromARM(v) }
}

// withUnknowns returns a change's arguments and its whole object, with unknowns where the plan has them.
func (r *replay) withUnknowns(c *change, block *plannedBlock) (written, planned arm.Value) {
	paths, configured := truePaths(c.unknown), map[arm.Path]arm.Value{}
	planned = c.after.UpdateEach(paths, func(path arm.Path, _ arm.Value) arm.Value {
		expression, isConfigured := block.expressionAt(path, c.after)
		u := r.referredTo(block.module.targets(expression))
		u.Kind, u.Reason = arm.UntilApply, tfvalue.AfterApply
		u.Expression = tfvalue.Digest("planned", c.Address.String(), string(path))
		if isConfigured {
			configured[path] = u.Value()
		}
		return u.Value()
	})
	return c.after.UpdateEach(paths, func(path arm.Path, _ arm.Value) arm.Value { return configured[path] }), planned
}

// referredTo returns the ID or attribute that an expression is taken to give: the
// only one that it refers to. A plan does not show what the expression does with
// it, so the result has no known parts.
func (r *replay) referredTo(targets []target) arm.Unknown {
	targets = slices.DeleteFunc(targets, func(t target) bool { return t.attribute != "id" && r.described[t] == nil })
	if len(targets) != 1 || len(r.described[targets[0]]) != 1 {
		return arm.Unknown{}
	}
	return r.described[targets[0]][0]
}

// describe notes what an attribute stands for, and returns the object with that in it.
func (r *replay) describe(resource string, planned arm.Value, path arm.Path, u arm.Unknown) arm.Value {
	v, attribute := planned.Get(path), target{resource, withoutKeys(string(path))}
	var whose arm.Unknown // stays zero for an attribute that is known, and so is not what a reference waits for
	if v.IsUnknown() {
		whose = arm.Unknown{Resource: u.Resource, Attribute: u.Attribute}
	}
	// Two instances are enough to make a reference to the block ambiguous.
	if seen := r.described[attribute]; u.Resource != "" && len(seen) < 2 && !slices.Contains(seen, whose) {
		r.described[attribute] = append(seen, whose)
	}
	if !v.IsUnknown() || path.Parent() != "" && planned.Get(path.Parent()).IsUnknown() {
		return planned
	}
	u.Kind, u.Reason, u.Expression = arm.UntilApply, tfvalue.AfterApply, v.Unknown().Expression
	return planned.With(path, u.Value())
}
