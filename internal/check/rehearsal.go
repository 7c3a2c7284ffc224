package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// Apply is what the user's tool would send to AKS. It holds secrets, so what is made
// of it reaches a report only through [Result.AddRehearsal].
type Apply struct {
	// World is what is deployed, with every neighbour as the apply leaves it.
	World  *arm.Inventory
	Writes []Write // to clusters, pools and windows, in order
	// Clusters are those that are deployed, and that the input or its before declares or adds to.
	Clusters []arm.ID
	Date     time.Time
	// StateUnread means that what looks new may be deployed, since a state in a backend was not given.
	StateUnread bool

	plan    plan
	config  *terraform.Config // nil unless the input is Terraform source
	after   *arm.Inventory    // as the apply leaves it
	lines   lineReader
	waivers []waiver
}

// Write is an operation, and the resource of the input that sends it.
type Write struct {
	arm.Operation
	Address string
	Origin  arm.Origin

	obstacles
}

func newApply(src *source, p plan, j judgement, waivers []waiver, date time.Time) *Apply {
	markLocks(j.writes, p)
	markQuotas(p, j)
	a := &Apply{
		World: p.world, Writes: j.writes, Date: date, StateUnread: p.deployed.stateUnread,
		plan: p, config: src.config, after: j.world, lines: newLineReader(src), waivers: waivers,
	}
	for _, c := range p.changes {
		id := cmp.Or(c.was, c.ID)
		isDeployed := p.deployed.has(id) || p.deployed.has(id.Cluster())
		if !c.isNeighbour() && isDeployed && !slices.ContainsFunc(a.Clusters, id.Cluster().Equal) {
			a.Clusters = append(a.Clusters, id.Cluster())
		}
	}
	return a
}

// Rehearsal is how an [Apply] went when it was played.
type Rehearsal struct {
	Steps []Step
	Left  []LeftPool // the pools of the cluster in which a step failed, as that leaves them
	// Basis says in a sentence which pods were loaded, or is "" if none were.
	Basis string
}

// Step is one [Write] of a rehearsal.
type Step struct {
	Address string
	Does    string
	Status  StepStatus
	Code    string // Azure's, if it fails with one
	Nodes   []NodeChange
}

// StepStatus says how a step ended.
type StepStatus string

// The statuses of a step.
const (
	Succeeds     StepStatus = "succeeds"
	Fails        StepStatus = "fails"
	NotReached   StepStatus = "not_reached"   // the apply stops before it
	NotRehearsed StepStatus = "not_rehearsed" // its effect on the workloads is not known
)

// NodeChange is what a step does to some nodes of one pool.
type NodeChange struct {
	Pool   string
	Action NodeAction
	Count  NodeCount
	Names  []string // those of the nodes that the workloads' file has
}

// NodeAction is what happens to a node.
type NodeAction string

// The actions on nodes. A node is drained before it is removed or reimaged.
const (
	Add     NodeAction = "add"
	Remove  NodeAction = "remove"
	Reimage NodeAction = "reimage"
)

// NodeCount is a number of nodes. Of an autoscaled pool only the bounds may be known.
type NodeCount struct {
	Least, Most int
	IsKnown     bool
}

// LeftPool is a pool after a step has failed.
type LeftPool struct {
	Name   string
	Size   string // "" if it is not known
	Count  NodeCount
	Failed bool
}

// AddRehearsal adds what came of playing r's Apply, with the waivers and the secrecy of a check.
func (r *Result) AddRehearsal(rehearsal Rehearsal, findings []Finding, unchecked []Unchecked) {
	a := r.Apply
	added := &Result{Unchecked: unchecked}
	added.Findings, added.Waived = waive(findings, a.waivers, a.plan.changes, a.lines, a.Date)
	redactor := newRedactor(a.plan.secrets)
	redactor.result(added, a.lines)
	redactor.rehearsal(&rehearsal)

	for _, f := range added.Findings {
		isSaid := func(other Finding) bool { return other.Rule == badWaiver && other.Origin == f.Origin }
		if f.Rule != badWaiver || !slices.ContainsFunc(r.Findings, isSaid) {
			r.Findings = append(r.Findings, f)
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(b.Level(), a.Level()) })
	r.Waived, r.Unchecked = append(r.Waived, added.Waived...), append(r.Unchecked, added.Unchecked...)
	r.Rehearsal = &rehearsal
}

func (r redactor) rehearsal(rehearsal *Rehearsal) {
	for i := range rehearsal.Steps {
		step := &rehearsal.Steps[i]
		r.names(&step.Address, &step.Does)
		for j := range step.Nodes {
			change := &step.Nodes[j]
			r.names(&change.Pool)
			for k := range change.Names {
				r.names(&change.Names[k])
			}
		}
	}
	for i := range rehearsal.Left {
		r.names(&rehearsal.Left[i].Name, &rehearsal.Left[i].Size)
	}
}
