package terraform

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// Result is what Terraform will do with a root module.
type Result struct {
	// Instances are in dependency order, followed by those that are deleted or forgotten.
	Instances []*Instance
	Findings  []Finding // Terraform's own failures: see [Rules]
	Unchecked []Unchecked
	Outputs   map[string]cty.Value // of the root
	// Secrets holds the sensitive inputs, for arm.Redactor.
	Secrets []arm.Value
	// TestsNewIDs means that [Options.NewIDsAreSet] would make more values known.
	TestsNewIDs bool

	skipped []string  // the blocks whose instances are not known
	unread  []*Object // what is deployed of those
	root    scope     // zero for a plan
}

// State returns what is deployed once r has been applied.
func (r *Result) State() *State {
	state := &State{Objects: r.unread}
	for _, address := range r.skipped {
		state.Partial = append(state.Partial, withoutKeys(address))
	}
	for _, instance := range r.Instances {
		if instance.planned != nil {
			state.Objects = append(state.Objects, &Object{
				Address: instance.Address, Provider: instance.Provider, Value: instance.Planned(),
				Origin: instance.Origin, instance: instance,
			})
		}
	}
	return state
}

// Finding is a finding about a resource, module, variable, local or output. Its
// Origin is the input to blame, and Related holds the other expressions that fail.
type Finding struct {
	Address string
	finding.Finding
}

// Unchecked is a part of the configuration that was not evaluated. A single
// value that is unknown to us is not listed: its mark says how to supply it.
type Unchecked struct {
	Address string
	// Resources are the blocks that were skipped, or nil if that is not known,
	// as for a module that is not installed.
	Resources []*Resource
	Reason    finding.Text
	Origin    arm.Origin
	// NoModule says that what is missing is no remote module, although Resources is nil.
	NoModule bool
}
