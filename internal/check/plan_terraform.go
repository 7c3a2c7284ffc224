package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azapi"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/kubeprovider"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// planTerraform plans a root module, or takes a plan file's actions as they are.
func planTerraform(src *source, d deployment, date time.Time) (plan, error) {
	root, result, err := planRoot(src, d, date, false)
	// A module that filters out nulls hides a whole body from the plan if that holds one new ID. Where
	// the plan succeeds and alters nothing that exists, what the apply will send can be judged instead.
	if err == nil && result.TestsNewIDs && len(result.Findings) == 0 && !slices.ContainsFunc(result.Instances, alters) {
		root, result, err = planRoot(src, d, date, true)
	}
	if err != nil {
		return plan{}, err
	}
	root.finish(result)
	root.noteIdleChanges()
	root.noteMissingTargets()
	root.doubtNewWindows()
	root.waitsFor, root.mayHide = terraformOrder(root.managed), mayHideIn(src.config, result, root.unplaced)
	root.missing, root.instances = missingValues(root.managed), result.Instances
	root.ifEmpty = blocksOfAKS(src.config)
	root.consequences = slices.Concat(
		reviewLifecycle(root.managed, result.Instances),
		reviewLocks(root.plan),
		root.review(result),
		reviewProviders(src.config, result.Instances, root.deployed.state),
	)
	for _, f := range result.Findings {
		root.report(f.Address, f.Finding)
	}
	return root.plan, nil
}

func planRoot(src *source, d deployment, date time.Time, newIDsAreSet bool) (root, *terraform.Result, error) {
	r, err := openRoot(src, d, date)
	if err != nil {
		return r, nil, err
	}
	r.newIDsAreSet = newIDsAreSet
	result, err := r.walk(terraform.PlannerFunc(func(instance *terraform.Instance) terraform.Answer {
		_, answer := r.planInstance(instance)
		return answer
	}), false)
	return r, result, err
}

func alters(instance *terraform.Instance) bool {
	return instance.Action == terraform.Update || instance.Action == terraform.Replace
}

// applyTerraform returns what is deployed once a root module or plan file has
// been applied. Each resource is applied as soon as it is planned, because what
// refers to it needs the values that Azure gave it.
func applyTerraform(src *source, d deployment, date time.Time) (deployment, []Unchecked, error) {
	root, err := openRoot(src, d, date)
	if err != nil {
		return d, nil, err
	}
	after := root.deployed.clone()
	var resources []Resource
	apply := func(m *managed) {
		if m == nil || m.isNeighbour() {
			return
		}
		r := applyChange(m.change, root.world, date)
		resources = append(resources, r)
		after.applied[m.instance] = m.appliedAs(r, root.world)
	}
	result, err := root.walk(terraform.PlannerFunc(func(instance *terraform.Instance) terraform.Answer {
		m, answer := root.planInstance(instance)
		apply(m)
		if a := after.applied[instance]; a.Config != nil {
			answer.Planned = tfvalue.Attributes(a.Config.Resource.Encode(a.Config.Version, a.Attributes))
			if a.Config.Resource == schema.Cluster {
				answer = kubeprovider.Trace(answer, a.id)
			}
		}
		return answer
	}), true)
	if err != nil {
		return d, nil, err
	}
	kept := len(root.managed)
	root.finish(result)
	for _, m := range root.managed[kept:] {
		apply(m)
	}
	after.world, after.state, after.secrets = root.world, result.State(), root.secrets
	after.planAgain = nil
	if src.kind == terraformSource {
		after.planAgain = func(d deployment) (plan, error) { return planTerraform(src, d, date) }
	}
	after.outputs = result.Outputs
	return after.declaring(resources), root.unchecked, nil
}

// root is a root module or a plan file, and a planner for its instances.
type root struct {
	*planner
	src      *source
	planFile *terraform.Plan // nil for source

	newIDsAreSet bool // as in [terraform.Options]
}

func openRoot(src *source, d deployment, date time.Time) (root, error) {
	r := root{src: src}
	var requirements map[string]terraform.Requirement
	var err error
	if src.kind == terraformSource {
		requirements = src.config.Requirements
	} else {
		r.planFile, err = terraform.ReadPlan(src.name(), src.text)
		if err != nil {
			return r, err
		}
		requirements = r.planFile.Requirements
		d = readState(r.planFile.Before, d, date).deployed
		d.baseline = "the state in the plan"
	}
	release, err := chooseRelease(src.Azurerm, requirements["hashicorp/azurerm"], date)
	r.planner = newPlanner(d, release, src.Getenv, date)
	r.requirements = requirements
	return r, err
}

// walk asks a planner about each instance, in the order of Terraform's graph.
func (r root) walk(planner terraform.Planner, asDeployed bool) (*terraform.Result, error) {
	limited := &limitedPlanner{Planner: planner, root: r}
	if r.planFile != nil {
		result := r.planFile.Replay(limited)
		if limited.exceeded != nil {
			return nil, limited.exceeded
		}
		return result, nil
	}
	options := r.src.EvaluationOptions(r.date)
	options.Planner, options.Before, options.Deployed = limited, r.deployed.state, asDeployed
	options.Adopt, options.NewIDsAreSet = r.adopt, r.newIDsAreSet
	return terraform.Evaluate(r.src.config, options)
}

// finish adds what is known only once the whole graph has been walked.
func (r root) finish(result *terraform.Result) {
	r.hide(result.Secrets...)
	r.planDeletions(result.Instances)
	for _, u := range result.Unchecked {
		if u.Resources == nil || slices.ContainsFunc(u.Resources, mayWriteAKS) {
			unread := newUnread(u.Address, u.Origin, u.Reason)
			unread.Need = NeedsVariables
			if u.NoModule {
				unread.Need = 0
			} else if u.Resources == nil {
				unread.Need = NeedsModule
			}
			r.unchecked = append(r.unchecked, unread)
		}
	}
}

func chooseRelease(asked string, required terraform.Requirement, date time.Time) (azurerm.Release, error) {
	if asked != "" {
		return azurerm.AskedRelease(asked)
	}
	if _, modules, conflicts := required.Conflict(); conflicts { // which is reported
		required.Constraints = []terraform.Constraint{modules}
	}
	var constraints []string
	for _, c := range required.Constraints {
		constraints = append(constraints, c.Text)
	}
	return azurerm.InstalledRelease(constraints, required.Locked, date), nil
}

// EvaluationOptions returns the variables and the date with which a root module is evaluated.
func (in Input) EvaluationOptions(date time.Time) terraform.Options {
	options := terraform.Options{Environ: in.Environ, Inputs: in.Environment.Inputs(), Now: date, Successor: successor}
	for _, file := range in.VarFiles {
		options.Inputs = append(options.Inputs, terraform.Input{File: file})
	}
	for _, assignment := range in.Vars {
		options.Inputs = append(options.Inputs, terraform.Input{Assignment: assignment})
	}
	return options
}

// successor says what became of an input of one of the public modules.
func successor(call *terraform.Call, input string) string {
	version := cmp.Or(call.Resolved, call.Version)
	path := upgrade.Path(strings.ReplaceAll(input, ".*", upgrade.Each))
	removal, known := upgrade.RemovalOf(call.Source, version, path)
	if !known {
		return ""
	}
	module, _ := upgrade.Find(call.Source)
	target := module.Newest
	if resolved, ok := module.Resolve(version); ok {
		target = resolved.String()
	}
	return finding.Textf("%s `slipway migrate --module %s --to %s` rewrites the call.",
		finding.Textf("%s", removal).Sentence(), call.Name, target).String()
}

// mayWriteAKS reports whether a block may declare a cluster, a pool or a window.
func mayWriteAKS(block *terraform.Resource) bool {
	armType, _, stated := strings.Cut(block.Literal("type"), "@")
	name := block.Address.Type
	return !block.Address.Data && (schema.Lookup(name, false) != nil || isAzapi(name)) &&
		(!stated || typeOf(arm.Type(armType)) != "")
}

func isAzapi(resourceType string) bool {
	return resourceType == azapi.Resource || resourceType == azapi.UpdateResource
}
