package migrate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
)

// migrationsOf returns a migration with no edits yet for each environment that check would find.
func migrationsOf(job Job) ([]*Migration, error) {
	batch, err := check.NewBatch(check.Job{Input: job.Input, State: job.State, Environments: job.Environments},
		[]string{job.Input.Path})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(job.States)) {
		at := slices.IndexFunc(batch.Jobs, func(j check.Job) bool { return j.Input.Environment.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("--state %s=%s: there is no such file, and %s has no such environment to prove",
				name, job.States[name], job.Input.Path)
		}
		batch.Jobs[at].Input.Environment.State = job.States[name]
	}
	var linked []string
	if len(batch.Jobs) > 0 {
		linked = batch.VarFilesBehindLinks(batch.Jobs[0])
	}
	if !slices.ContainsFunc(batch.Jobs, func(j check.Job) bool { return j.Input.Environment.Name != "" }) {
		return []*Migration{{job: job, checkedPath: job.Input.Path, unreadVarFiles: linked}}, nil
	}
	var all []*Migration
	for _, found := range batch.Jobs {
		m := &Migration{job: job, checkedPath: found.Input.Path, unreadVarFiles: linked}
		m.job.Input.Environment = found.Input.Environment
		m.job.Input = m.job.Input.WithEnvironment()
		all = append(all, m)
	}
	return all, nil
}

// planEach edits and proves the migration of each environment, and returns them as one.
func planEach(ctx context.Context, all []*Migration) (*Migration, error) {
	for _, m := range all {
		if err := m.edit(); err != nil {
			return nil, err
		}
	}
	return proveEach(ctx, all)
}

// proveEach proves the edits of each environment, and returns the migrations as one.
func proveEach(ctx context.Context, all []*Migration) (*Migration, error) {
	var states []string
	for _, m := range all {
		states = append(states, m.statePath())
	}
	first := all[0]
	for _, m := range all {
		m.comparedStates = states
		if err := m.prove(ctx); err != nil {
			return nil, err
		}
		if !maps.EqualFunc(m.files.Overlay(), first.files.Overlay(), bytes.Equal) {
			m.Left = append(m.Left, m.noteAt(arm.Origin{},
				"The environment %q needs other edits than these: see them with --env.", m.environment()))
			m.notProvenAt(arm.Origin{}, "these edits are not the ones that were compared")
		}
		m.nameEnvironment()
	}
	for _, m := range all[1:] {
		first.include(m)
	}
	for _, file := range first.unreadVarFiles {
		first.notProvenAt(arm.Origin{File: file}, "this var file is behind a link to a folder, "+
			"so it was not taken for an environment: declare it in .slipway.hcl, or exclude it there")
	}
	sortNotes(first.Left)
	sortNotes(first.Proof.Drift)
	sortNotes(first.Proof.Unproven)
	return first, nil
}

func (m *Migration) environment() string { return m.job.Input.Environment.Name }

// nameEnvironment says in a proof which environment it is of.
func (m *Migration) nameEnvironment() {
	name := m.environment()
	if name == "" {
		return
	}
	m.Proof.Environments = []string{name}
	for _, notes := range [][]Note{m.Proof.Unproven, m.Proof.Drift} {
		for i, note := range notes {
			notes[i].Text = fmt.Sprintf("in %s, %s", name, note.Text)
		}
	}
	for i := range m.Proof.Changes {
		m.Proof.Changes[i].Address += " (" + name + ")"
	}
}

// include adds what was found in another environment.
func (m *Migration) include(other *Migration) {
	m.Left, m.Notes = append(m.Left, other.Left...), append(m.Notes, other.Notes...)
	m.secrets = append(m.secrets, other.secrets...)
	m.Proof.Compared += other.Proof.Compared
	m.Proof.Environments = append(m.Proof.Environments, other.Proof.Environments...)
	m.Proof.Changes = append(m.Proof.Changes, other.Proof.Changes...)
	m.Proof.Unproven = append(m.Proof.Unproven, other.Proof.Unproven...)
	m.Proof.Drift = append(m.Proof.Drift, other.Proof.Drift...)
}
