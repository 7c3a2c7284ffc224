package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/migrate/avm"
	"github.com/slipway-aks/slipway/internal/terraform"
)

const retiredModule = "Azure/aks"

// movesToAVM reports whether a job is the move from Azure/aks to its successor.
func (job Job) movesToAVM() bool { return strings.EqualFold(job.To, "avm") }

// planAVM works out one set of edits from the states of all the environments, and proves it in each.
func planAVM(ctx context.Context, all []*Migration) (*Migration, error) {
	first := all[0]
	if first.job.Module == "" || isBicep(first.job.Input.Path) {
		return nil, errors.New("--to avm goes with --module Azure/aks, and a Terraform root")
	}
	for _, m := range all {
		var err error
		if m.root, err = m.load(); err != nil {
			return nil, err
		}
	}
	names, err := first.callsToMove()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 { // they have been moved
		return proveEach(ctx, all)
	}
	environments := make([]avm.Environment, len(all))
	for i, m := range all {
		if m.root.state == nil {
			return nil, fmt.Errorf("the move needs the state of %s, which holds what Azure chose: pass --state %sFILE",
				cmp.Or(m.environment(), "this root"), strings.TrimPrefix(m.environment()+"=", "="))
		}
		environments[i] = avm.Environment{
			Name: m.environment(), Config: m.root.Config, Options: m.evaluationOptions(), VarFile: m.ownVarFile(all),
		}
	}
	move, err := avm.Rewrite(&first.files, first.root.localModules[0].files, environments, names)
	if err != nil {
		return nil, err
	}
	first.Notes, first.secrets = append(first.Notes, move.Notes...), append(first.secrets, move.Secrets...)
	for _, remark := range move.Left {
		first.Left = append(first.Left, Note{Text: remark.Text, mark: remark.At})
	}
	if err := first.requireForAVM(); err != nil {
		return nil, err
	}
	for i, m := range all {
		m.files = first.files
		if err := m.proveMove(ctx, move, i, environments[i].VarFile); err != nil {
			return nil, err
		}
		m.nameEnvironment()
	}
	for _, m := range all[1:] {
		first.include(m)
	}
	first.reportOtherDeployments(all)
	if len(first.Left) > 0 {
		first.notProvenAt(arm.Origin{}, "some of it is left to do by hand")
	}
	sortNotes(first.Left)
	sortNotes(first.Proof.Unproven)
	return first, nil
}

// callsToMove returns the names of the calls that the job selects, or none if they have been moved already.
func (m *Migration) callsToMove() (names []string, err error) {
	var isMoved bool
	for _, call := range m.root.Calls {
		isMoved = isMoved || strings.EqualFold(call.Source, avm.Source)
		called := call.Source
		if call.Module != nil && avm.IsCopy(call.Module) {
			called = retiredModule
		}
		module, selected := m.selects(call.Name, called)
		switch at := lineOf(call.Block.DefRange()); {
		case !selected || module.Name != retiredModule:
		case caller(call) != "":
			return nil, fmt.Errorf("%s: %s is inside another module, and only a call in the root can be moved: "+
				"bring it there with a moved block, and apply that first", at, call.Address)
		case call.Module == nil:
			return nil, fmt.Errorf("%s: the move reads the source of %s, which is not on disk: "+
				"run `terraform init`, or pass --fetch or --module-dir", at, call.Address)
		default:
			names = append(names, call.Name)
		}
	}
	if len(names) == 0 && !isMoved {
		return nil, fmt.Errorf("%s has no call of Azure/aks that --module %s names", m.job.Input.Path, m.job.Module)
	}
	return names, nil
}

func (m *Migration) evaluationOptions() terraform.Options {
	options := m.job.Input.EvaluationOptions(m.job.Date)
	options.Before = m.root.state
	return options
}

// ownVarFile returns a var file that only this environment reads, or the path for a new one.
func (m *Migration) ownVarFile(all []*Migration) string {
	own := m.job.Input.Environment.OwnFile()
	isShared := slices.ContainsFunc(all, func(other *Migration) bool {
		return other != m && slices.Contains(other.job.Input.Environment.VarFiles, own)
	})
	if _, err := m.files.Open(own); err == nil && !isShared && filepath.Ext(own) == ".tfvars" {
		return own
	}
	name := strings.NewReplacer("/", "-", `\`, "-").Replace(cmp.Or(m.environment(), "values"))
	return filepath.Join(m.job.Input.Path, name+".avm.tfvars")
}

// passVarFile adds a var file that the move has written to the environment's inputs, unless it is among them.
func (m *Migration) passVarFile(path string) {
	if f := m.files.Find(path); f != nil && f.Changed() && !slices.Contains(m.job.Input.Environment.VarFiles, path) {
		m.job.Input.VarFiles = append(slices.Clip(m.job.Input.VarFiles), path)
		m.addNote("From now on, pass -var-file=%s in %s, and add it to that environment's var_files in .slipway.hcl.",
			path, m.environment())
	}
}

// proveMove compares the edited source with the state of the environment at an index.
func (m *Migration) proveMove(ctx context.Context, move *avm.Move, index int, varFile string) error {
	job := check.Job{Input: m.job.Input, State: m.statePath(), Date: m.job.Date, Fetcher: m.job.Fetcher}
	was, err := check.Run(ctx, job)
	if err != nil {
		return err
	}
	m.reportUnapplied(was)
	m.passVarFile(varFile)
	config, err := m.editedConfig()
	if err != nil {
		return err
	}
	if workspace := m.job.Input.Workspace; workspace != "" {
		config.SelectWorkspace(workspace)
	}
	isMissing := func(call *terraform.Call) bool { return call.Source == avm.Source && call.Module == nil }
	if slices.ContainsFunc(config.Calls, isMissing) {
		m.notProvenAt(arm.Origin{}, "the new module is not on disk, so nothing was compared: "+
			"pass --fetch, or --module-dir %s@%s=DIR", avm.Source, avm.Version)
		return nil
	}
	compared, err := move.Compare(index, config, m.evaluationOptions())
	if err != nil {
		m.notProvenAt(arm.Origin{}, "the migrated source cannot be evaluated: %v", err)
		return nil
	}
	m.Proof.Compared, m.Proof.Changes = compared.Compared, compared.Changes
	m.Notes = append(m.Notes, compared.Notes...)
	for _, doubt := range compared.Doubts {
		m.notProvenAt(doubt.At, "%s", doubt.Text)
	}
	job.Input = m.job.Input
	job.Input.Overlay = m.files.Overlay()
	is, err := check.Run(ctx, job)
	if err != nil {
		return err
	}
	m.leaveNewErrors(was, is)
	for _, r := range is.Resources {
		if r.Action >= aks.Rotate && !r.Uncertain && !m.Proof.Destroys() {
			m.notProvenAt(r.Origin, "`slipway check` expects the plan to %s %s", r.Action, r.Address)
		}
	}
	return nil
}

// reportUnapplied keeps the move from dropping a change that is in the source and not yet in the state.
func (m *Migration) reportUnapplied(was *check.Result) {
	for _, r := range was.Resources {
		if r.Action != aks.None && !r.Undecided() && !onlyDrifts(r, was) {
			m.notProvenAt(arm.Origin{File: m.root.statePath}, "before any edit, the source would %s %s, and the move "+
				"goes by the state: pass the variables that it is deployed with, or apply that change first",
				r.Action, r.Address)
		}
	}
}

// onlyDrifts reports whether all that would change in r is what AKS chooses itself, which no apply settles.
func onlyDrifts(r check.Resource, was *check.Result) bool {
	var drifting []arm.Path
	for _, f := range slices.Concat(was.Findings, was.Waived) {
		isOfIt := f.Address == r.Address || slices.Contains(f.Also, r.Address)
		if isOfIt && f.Rule.Is("drift-value-filled-in", "drift-autoscaled-count") {
			drifting = append(drifting, arm.Path(f.Field))
		}
	}
	isEdit := func(change check.Change) bool { return !slices.ContainsFunc(drifting, arm.Path(change.Field).Overlaps) }
	return r.Action == aks.Update && len(r.Changes) > 0 && !slices.ContainsFunc(r.Changes, isEdit)
}

// reportOtherDeployments lists the environments and local states that share the source, and were not read.
// Values from one state are written into that source, and could replace the cluster of another.
func (m *Migration) reportOtherDeployments(read []*Migration) {
	const risk = "shares this source, and would get the values of another cluster: " +
		"pass every environment's state, as --state NAME=FILE"
	whole := m.job
	whole.State, whole.States, whole.Environments = "", nil, nil
	whole.Input = check.Input{Path: m.job.Input.Path, Environ: m.job.Input.Environ}
	found, _ := migrationsOf(whole) // the job's own search has reported what is wrong
	for _, other := range found {
		isRead := func(r *Migration) bool { return r.environment() == other.environment() }
		if len(found) > 1 && !slices.ContainsFunc(read, isRead) {
			m.notProvenAt(arm.Origin{}, "the environment %s %s", cmp.Or(other.environment(), "without a name"), risk)
		}
	}
	places, _ := m.root.StatePlaces()
	for _, path := range places.Files {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			continue
		}
		if state, err := readState(path); err != nil || holdsOtherCluster(state, read) {
			m.notProvenAt(arm.Origin{File: path}, "this state %s", risk)
		}
	}
	if places.Remote {
		m.addNote("The backend's other states cannot be seen from here. If this source deploys another cluster, " +
			"run this with that state too: the values written here, such as node_resource_group, would replace it.")
	}
}

func holdsOtherCluster(state *terraform.State, read []*Migration) bool {
	known := map[string]bool{}
	for _, m := range read {
		for _, object := range aksObjects(m.root.state) {
			known[idOf(object).Key()] = true
		}
	}
	return slices.ContainsFunc(aksObjects(state), func(o *terraform.Object) bool { return !known[idOf(o).Key()] })
}
