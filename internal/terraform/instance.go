package terraform

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Action is what Terraform will do to an instance.
type Action string

// The actions.
const (
	None    Action = "none"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget" // it leaves the state and keeps running
	Read    Action = "read"   // a data source that waits for the apply; one read at plan has None
)

// Reason says why Terraform itself, rather than a provider, chose an action.
type Reason string

// The reasons.
const (
	Tainted      Reason = "tainted"
	Triggered    Reason = "replace_triggered_by"
	Requested    Reason = "-replace"
	Unconfigured Reason = "not in the configuration"
	Removed      Reason = "removed block"
	Deposed      Reason = "deposed"    // it shares its address with the object that replaced it
	Waiting      Reason = "depends_on" // a data source depends on something that changes
)

// Instance is one instance of a resource or data source.
type Instance struct {
	Address  Address
	Provider *Provider // never nil

	// Written is the object of arguments as written, with no schema applied. An
	// argument that was left out is missing. The nested blocks of one type are a
	// tuple of objects, which is unknown if a dynamic block's for_each is. In
	// JSON syntax a single nested block may be a bare object. Written is
	// cty.NilVal for an instance that is deleted or forgotten.
	Written cty.Value
	// Config is Written after ignore_changes. A replacement is made from Written.
	Config cty.Value
	// Ignored lists ignore_changes, as "default_node_pool[0].node_count" or "all".
	Ignored []string
	// Prior is the deployed object, or cty.NilVal. See [Options.Deployed] for
	// one that comes from source.
	Prior cty.Value
	// Before is the instance that Prior comes from, if that was evaluated from source.
	Before *Instance

	Action Action
	Causes []string // the arguments behind an update or replacement
	// Reason is set before the planner is asked. With Tainted, Triggered or
	// Requested the instance is replaced whatever the answer, so plan a new one.
	Reason  Reason
	Trigger string // what Triggered or Waiting refers to
	// FromPlanFile means that Action, Causes and Planned come from Terraform's own plan.
	// Only the ID and Unknowns of the planner's answer are used.
	FromPlanFile bool

	MovedFrom Address // where the state has it, if that is elsewhere
	// Imported means that an import block adopts it. It exists, but has a Prior only if it
	// is FromPlanFile or [Options.Adopt] gave one. Without one its Action is None.
	Imported bool
	ImportID arm.Value // that block's id, if it comes from source
	// HasImportBlock means that an import block names it, which does nothing once it is in the state.
	HasImportBlock bool

	CreateBeforeDestroy bool
	// InheritedFrom is the resource whose create_before_destroy spread to this
	// one. It is nil if the setting is the instance's own, or from a plan.
	InheritedFrom  *Dependent
	PreventDestroy bool

	// Origin is the resource's block, and Call the block of the root module that
	// leads to it, which is the same for a resource of the root.
	Origin, Call arm.Origin

	planned    func(only string) cty.Value // see [evaluation.plannedValue]; nil if there is no object
	node       *node                       // nil unless it comes from source
	block      *plannedBlock               // nil unless it comes from a plan that shows its configuration
	places     map[string]arm.Origin
	expression string // identifies the object, and through it each attribute that is unknown
}

// Dependent is a resource block that depends on another.
type Dependent struct {
	Resource string // as [Address.Resource] writes it
	Origin   arm.Origin
}

// Planned returns the object that references read, or cty.NilVal if there is none.
func (i *Instance) Planned() cty.Value {
	if i.planned == nil {
		return cty.NilVal
	}
	return i.planned("")
}

// Exists reports whether the instance has a Prior.
func (i *Instance) Exists() bool { return i.Prior != cty.NilVal }

// IsAdopted reports whether the instance is imported, or moved from another type.
func (i *Instance) IsAdopted() bool {
	return i.Imported || !i.MovedFrom.IsZero() && i.MovedFrom.Type != i.Address.Type
}

// Place returns where an argument or nested block, such as
// "default_node_pool[0].vm_size", stands in the resource's block or, if it is
// absent, the nearest block around it. An index of 0 may be left out. The place
// that the value came from is in its marks.
func (i *Instance) Place(path string) arm.Origin { return placeIn(i.places, path, i.Origin) }

func placeIn(places map[string]arm.Origin, path string, block arm.Origin) arm.Origin {
	for path = strings.ReplaceAll(path, "[0]", ""); path != ""; path = string(arm.Path(path).Parent()) {
		if origin, ok := places[path]; ok {
			return origin
		}
	}
	return block
}

// Provider is one configuration of a provider.
type Provider struct {
	Name   string // the local name, such as azurerm
	Alias  string
	Source string // in lower case and without the public registries' hosts, such as hashicorp/azurerm
	// Config is the provider block in the form of [Instance.Written], and an
	// empty object if there is none.
	Config cty.Value
	Origin arm.Origin // zero if there is no block

	places map[string]arm.Origin
	node   *node // nil if there is no block
}

// Place is [Instance.Place] for the provider's block.
func (p *Provider) Place(path string) arm.Origin { return placeIn(p.places, path, p.Origin) }

// Address returns the block's address, such as provider.azurerm.hub.
func (p *Provider) Address() string { return "provider." + within(p.Name, p.Alias) }

// Type returns the last part of the provider's source, such as azurerm or slipway.
func (p *Provider) Type() string { return p.Source[strings.LastIndexByte(p.Source, '/')+1:] }
