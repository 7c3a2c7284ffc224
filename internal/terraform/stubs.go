package terraform

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

var errUnfinished = errors.New("reading Terraform is not implemented yet")

// Source gives the files of a configuration, by the paths that they have on disk.
type Source interface {
	// ReadFile returns a file's bytes as they are stored.
	ReadFile(path string) ([]byte, error)
	// ReadDir lists a folder in the order of names.
	ReadDir(path string) ([]fs.DirEntry, error)
}

// Disk is the file system.
func Disk() Source { return nil }

// Overlay returns base with some files replaced or added, or removed if nil.
func Overlay(base Source, _ map[string][]byte) Source { return base }

// Commit is the Source that a Git commit gives.
type Commit struct{ Source }

// OpenCommit returns the repository around dir as it was at ref. What Git
// ignores, such as .terraform, and what lies outside it come from the disk.
func OpenCommit(_ context.Context, _, _ string) (*Commit, error) { return nil, errUnfinished }

// Close stops Git.
func (*Commit) Close() error { return nil }

// ModuleDir says where one version of a remote module is on disk.
type ModuleDir struct{ Name, Version, Dir string }

// ParseModuleDir reads NAME@VERSION=DIR.
func ParseModuleDir(string) (ModuleDir, error) { return ModuleDir{}, errUnfinished }

// Loader reads modules. It parses a shared module once, and is safe for concurrent use.
type Loader struct{}

// NewLoader returns a loader for source.
func NewLoader(Source, ...ModuleDir) *Loader { return &Loader{} }

// With returns a loader for another source, which shares the files that are the same.
func (l *Loader) With(Source) *Loader { return l }

// Module reads the one module in dir. If there is none, the error is fs.ErrNotExist.
func (l *Loader) Module(string) (*Module, error) { return nil, errUnfinished }

// Load reads the root module in dir and every module below it.
func (l *Loader) Load(string) (*Config, error) { return nil, errUnfinished }

// FindRoots returns the folders at or below dir that hold a module which no other there calls.
func (l *Loader) FindRoots(string) ([]string, error) { return nil, errUnfinished }

// IsConfigFile reports whether Terraform or OpenTofu reads a file of this name as source.
func IsConfigFile(string) bool { return false }

// Module is the source in one folder, with its override files merged in.
type Module struct {
	Dir       string
	Files     []*File
	Variables []*Variable
	Resources []*Resource
	Calls     []*ModuleCall
	Backend   string // the backend's type, "cloud", or ""
}

// File is one source file.
type File struct {
	Path string
	Text []byte          // as UTF-8, which ranges refer to
	Body *hclsyntax.Body // for JSON, the native syntax that means the same
	JSON bool
}

// Variable is a variable block.
type Variable struct {
	Name      string
	Type      cty.Type
	Default   cty.Value // cty.NilVal if the variable is required
	Nullable  bool
	Sensitive bool
	Block     *hclsyntax.Block
}

// Resource is a resource or data block.
type Resource struct {
	Address Address // with no module or key
	Block   *hclsyntax.Block
}

// ModuleCall is a module block.
type ModuleCall struct {
	Name    string
	Source  string
	Version string // the constraint
	Block   *hclsyntax.Block
}

// Config is a root module and the modules below it.
type Config struct {
	Root  *Module
	Calls []*Call // parents first
	// Requirements are by [Provider.Source].
	Requirements map[string]Requirement
	// StateFile is the local state that Terraform would use, if there is one.
	StateFile string
}

// Call is a module block at its place in the tree.
type Call struct {
	*ModuleCall
	Address  string  // without keys, such as module.aks.module.pool
	Module   *Module // nil if it could not be found
	Resolved string  // the version that Module is, if known
}

// Requirement says which versions of a provider may be used.
type Requirement struct {
	Constraints []Constraint // of every module, the root's first
	Locked      string       // the version in the lock file, or ""
	LockedAt    arm.Origin
}

// Constraint is a version constraint as written.
type Constraint struct {
	Text   string
	Origin arm.Origin
}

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
