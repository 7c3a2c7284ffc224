package terraform

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// Planner stands in for the providers.
type Planner interface {
	// Plan is called once for each instance of a resource or data source that
	// stays or comes, after everything that it depends on. The instance has all
	// but Action, Causes and Planned, unless it is FromPlanFile. Plan may keep the
	// pointer, which is the one in the Result, but must not write through it.
	Plan(instance *Instance) Answer
}

// PlannerFunc makes a function a [Planner].
type PlannerFunc func(*Instance) Answer

// Plan calls f.
func (f PlannerFunc) Plan(instance *Instance) Answer { return f(instance) }

// Answer is what a provider would plan. Every field may be left out: the zero
// Answer suits a type that the planner does not know.
type Answer struct {
	// Action is None, Update or Replace for an instance that has a Prior. If it
	// is left out, an instance whose arguments differ from its Prior is updated,
	// or replaced if one of those is in Immutable.
	Action    Action
	Causes    []string // the arguments behind Action
	Immutable []string

	// Planned holds the attributes that references to the instance read. They need not be
	// all, and are laid over the arguments as written. Any other attribute
	// has its prior value or is unknown. Mark an unknown with tfvalue.Unsupplied
	// if the real provider would know it at plan.
	Planned map[string]cty.Value

	// Exceeded ends [Evaluate] with this error: the root has passed a limit of the planner's own.
	Exceeded *Error

	// ID is what the instance's id attribute refers to for as long as it is unknown.
	ID arm.ID
	// Unknowns says what attributes stand for while they are unknown: whose
	// attribute each is, and what is known of it. A key is a name or a path, such
	// as identity[0].principal_id. The evaluator supplies the kind and the expression.
	Unknowns map[string]arm.Unknown
	// Lacks, if set, returns a finding for a part that the object will not have once it is
	// applied, such as kube_admin_config[0]. An expression that reads that part fails with it.
	Lacks func(part arm.Path) (finding.Finding, bool)
}
