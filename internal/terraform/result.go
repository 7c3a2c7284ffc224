package terraform

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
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
}

// Finding is a finding about a resource, module, variable, local or output.
type Finding struct {
	Address string
	arm.Finding
	// At is the expression that fails. Origin is the input that makes it fail.
	At arm.Origin
}

// Unchecked is a part of the configuration that was not evaluated. A single
// value that is unknown to us is not listed: its mark says how to supply it.
type Unchecked struct {
	Address string
	// Types are the resource types that were skipped, or nil if that is not
	// known, as for a module that is not installed.
	Types  []string
	Reason string
	Origin arm.Origin
}

// State is what is deployed.
type State struct {
	Objects []*Object
	// Partial lists resources and modules, without keys, whose instances are
	// not known, so that their absence from Objects does not make them new.
	Partial []string
}

// Object is a resource instance in a state.
type Object struct {
	Address             Address
	Provider            *Provider // with Name and Source only
	Value               cty.Value // objects and tuples, as JSON implies
	Tainted             bool
	CreateBeforeDestroy bool
	Dependencies        []string
	Origin              arm.Origin

	instance *Instance // if it was evaluated from source
}
