package terraform

import (
	"context"
	"errors"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

var errUnfinished = errors.New("reading Terraform is not implemented yet")

// Commit is the Source that a Git commit gives.
type Commit struct{ Source }

// OpenCommit returns the repository around dir as it was at ref. What Git
// ignores, such as .terraform, and what lies outside it come from the disk.
func OpenCommit(_ context.Context, _, _ string) (*Commit, error) { return nil, errUnfinished }

// Close stops Git.
func (*Commit) Close() error { return nil }

// Options are the inputs of an evaluation.
type Options struct {
	Planner Planner // may be nil
	Before  *State  // nil if everything is new

	// Deployed evaluates the configuration as a before: whatever would be known
	// only after apply is unknown to us instead. Follow with [Result.State].
	Deployed bool

	// Variables come from these, the later winning: TF_VAR_ entries of Environ,
	// the root's own tfvars files, Inputs in order, and Values.
	Environ []string
	Inputs  []Input
	Values  map[string]cty.Value

	Now time.Time // for plantimestamp

	// Successor may say what to do about an input that a module does not have,
	// such as "vnet_subnet_id" or "node_pools.*.enable_auto_scaling". The text
	// becomes the finding's fix, unless it is empty.
	Successor func(call *Call, input string) string
}

// Input is one --var-file or --var.
type Input struct {
	File       string
	Assignment string // NAME=VALUE
}

// Evaluate plans a configuration. What Terraform would refuse is among the
// result's findings. An error means unreadable input or a limit passed.
func Evaluate(*Config, Options) (*Result, error) { return nil, errUnfinished }

// State returns what is deployed once r has been applied.
func (r *Result) State() *State { return nil }

// Format is a kind of JSON file that Terraform writes.
type Format int

// The formats.
const (
	OtherFormat Format = iota
	PlanFormat         // terraform show -json PLAN
	StateFormat        // a state file, or terraform show -json
)

// Detect tells the format of JSON text from its top-level keys, even if it is cut short.
func Detect([]byte) Format { return OtherFormat }

// ReadState reads a state file or the JSON that `terraform show -json` prints for one.
func ReadState(_ string, _ []byte) (*State, error) { return nil, errUnfinished }

// Plan is a plan that Terraform made.
type Plan struct {
	Requirements map[string]Requirement
	Before       *State
}

// ReadPlan reads the JSON that `terraform show -json` prints for a plan.
func ReadPlan(_ string, _ []byte) (*Plan, error) { return nil, errUnfinished }

// Replay shows each instance to the planner, as Exact and in dependency order.
func (*Plan) Replay(Planner) *Result { return nil }

// Trial is a failure that one optional input causes.
type Trial struct {
	Input string // the variable
	Given string // "left out", "null" or "unknown"
	Finding
}

// TryOptionalInputs evaluates a module with each optional input left out, null
// and unknown, and returns Terraform's failures, each once.
func TryOptionalInputs(*Config, Options) ([]Trial, error) { return nil, errUnfinished }

// Rules describes the findings of this package.
func Rules() []arm.Rule { return nil }
