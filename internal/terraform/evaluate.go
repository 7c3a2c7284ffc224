package terraform

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// Options are the inputs of an evaluation.
type Options struct {
	Planner Planner // may be nil
	Before  *State  // nil if everything is new

	// Adopt, if set, returns the state that a provider would read of an instance that
	// [Instance.IsAdopted], or cty.NilVal. That becomes its Prior, before ignore_changes applies.
	Adopt func(instance *Instance) cty.Value

	// Deployed evaluates the configuration as a before: whatever would be known
	// only after apply is unknown to us instead. Follow with [Result.State].
	Deployed bool

	// NewIDsAreSet decides a comparison of a new resource's ID with null, as Terraform
	// does only during the apply. It hides the failures of a plan that needs one.
	NewIDsAreSet bool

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

// evaluation is one walk of a configuration.
type evaluation struct {
	Options
	budget
	config *Config
	result Result

	inputs        map[string]cty.Value // of the root's variables
	priors        priors
	reported      map[causeKey]int       // the position of each cause's finding
	templates     map[string][]cty.Value // the parts of unknown templates, by their expression
	templateDepth int
	impureCalls   int64
	invariants    invariants
}

// moduleInstance is one instance of a frame.
type moduleInstance struct {
	*frame
	path   string // its address, with keys
	caller scope  // of its arguments

	values    map[string]cty.Value // by the name of their node
	planned   map[string]*plannedResource
	resources map[string][]*Instance
	calls     map[string]*expansion
}

// Evaluate plans a configuration. What Terraform would refuse is among the
// result's findings. An error means unreadable input or a limit passed.
func Evaluate(config *Config, options Options) (*Result, error) {
	e := &evaluation{
		Options: options, config: config, reported: map[causeKey]int{}, templates: map[string][]cty.Value{},
	}
	if err := e.readInputs(); err != nil {
		return nil, err
	}
	calls := map[*Call][]*Call{}
	for _, call := range config.Calls {
		calls[call.parent] = append(calls[call.parent], call)
	}
	root := e.newFrame(config.Root, nil, nil, calls)
	root.instantiate("", scope{})
	e.link(root)
	e.linkImports(root)
	e.checkConstraints()
	e.checkOwnProviders(root)
	e.priors = newPriors(options.Before, root)

	ordered := e.order(root)
	spreadCreateBeforeDestroy(ordered)
	for _, n := range ordered {
		e.visit(n)
		if e.exceeded != nil {
			return nil, e.exceeded
		}
	}
	e.noteWorkDir()
	e.checkMoves(root)
	e.planOrphans(root)
	e.planDeposed(options.Before)
	e.result.root = e.in(root.instances[0])
	e.result.Outputs = root.instances[0].outputValues()
	return &e.result, nil
}

func (e *evaluation) visit(n *node) {
	if n.evaluate != nil {
		for _, m := range n.frame.instances {
			n.evaluate(m)
		}
		e.invariants = invariants{}
	}
	if strings.HasPrefix(n.name, "output.") {
		n.frame.outputsDone++
	}
	if n.resource == nil {
		for _, needed := range n.needs {
			n.changed = cmp.Or(n.changed, needed.changed)
		}
	}
}

func (f *frame) instantiate(path string, caller scope) *moduleInstance {
	m := &moduleInstance{
		frame: f, path: path, caller: caller,
		values: map[string]cty.Value{}, planned: map[string]*plannedResource{},
		resources: map[string][]*Instance{}, calls: map[string]*expansion{},
	}
	f.instances = append(f.instances, m)
	return m
}

func (e *evaluation) in(m *moduleInstance) scope { return scope{evaluation: e, module: m} }

// setValue evaluates a local or an output.
func (e *evaluation) setValue(n *node, m *moduleInstance) {
	m.values[n.name] = cty.NullVal(anything)
	if expr := argument(n.block, "value"); expr != nil {
		m.values[n.name] = named(e.in(m).valueOrReport(within(m.path, n.name), expr), n.name)
	}
}

// valueOf returns the value of a node, for a reference that goes on with steps. One has none if a fault is reported
// already, or if it is only attempted, ahead of its turn.
func (m *moduleInstance) valueOf(name string, steps hcl.Traversal) cty.Value {
	if resource, ok := m.planned[name]; ok {
		return resource.valueFor(steps)
	}
	if v, ok := m.values[name]; ok {
		return v
	}
	return afterFailure(tfvalue.Digest("no value", within(m.path, name)))
}

func (s scope) reference(reference hcl.Traversal) (cty.Value, *failure) {
	root := reference.RootName()
	if v, ok := s.lookup(root); ok {
		return traverse(v, reference[1:])
	}
	if s.dialect != nil {
		return s.dialectReference(reference)
	}
	name, rest := declaredName(reference)
	switch {
	case s.module == nil, root == "count", root == "each":
		return cty.NilVal, invalid(reference.SourceRange(), "reference", root+" cannot be referred to here")
	case name == "path.module":
		dir, _ := filepath.Rel(fspath.Abs(s.config.Root.Dir), fspath.Abs(s.module.Dir))
		return cty.StringVal(filepath.ToSlash(cmp.Or(dir, s.module.Dir))), nil
	case name == "path.root":
		return cty.StringVal("."), nil
	case name == "path.cwd":
		return cty.StringVal(filepath.ToSlash(fspath.Abs(s.config.Root.Dir))), nil
	case name == "terraform.workspace", name == "tofu.workspace":
		return s.config.workspaceValue(), nil
	case root == "module" && s.module.calls[name] != nil:
		v, failed := traverse(s.module.calls[name].outputs(), rest)
		if failed != nil && len(rest) == 1 && stepName(rest, 0) != "" {
			// The graph has reported the missing output.
			return afterFailure(tfvalue.Digest("no output", traversalText(reference))), nil
		}
		return v, failed
	}
	v, failed := traverse(s.module.valueOf(name, rest), rest)
	if n := s.module.nodes[name]; failed != nil && n != nil && n.resource != nil && stepName(rest, 0) != "" &&
		argument(n.block, "count") != nil {
		failed.problem = finding.Textf("%s has count, so a reference to its %s needs an index.", name, stepName(rest, 0))
		failed.fix = finding.Textf("Write %s[0].%s, or use [*].", name, stepName(rest, 0))
	}
	return v, failed
}
