package check

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// Verdict is what the results of one command come to.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	// Incomplete means that nothing fails, but that something which could matter
	// was not read, or that an action is undecided.
	Incomplete Verdict = "incomplete"
	Fail       Verdict = "fail" // something reaches the threshold
)

// VerdictOf returns the verdict on results, given what is to fail them.
func VerdictOf(results []*Result, t Threshold) Verdict {
	switch {
	case slices.ContainsFunc(results, func(r *Result) bool { return r.Fails(t) }):
		return Fail
	case slices.ContainsFunc(results, (*Result).IsIncomplete):
		return Incomplete
	default:
		return Pass
	}
}

// Need is what a check must be given to read what it left out.
type Need uint8

// The needs. The zero value means that no flag would help.
const (
	NeedsModule     Need = iota + 1 // a remote module
	NeedsVariables                  // values for a root module's variables
	NeedsParameters                 // values for a template's parameters
	NeedsPlan                       // Terraform's own plan
	NeedsSnapshot                   // a snapshot that holds the cluster
	NeedsCluster                    // the cluster as it runs
	NeedsRehearsal                  // whatever would let a rehearsal go on, which the entry says
	NeedsWorkspace                  // the workspace that an environment is deployed in
	NeedsReview                     // a person, since what the base deployed has left the repository
)

// IsGap reports whether u makes its result incomplete. A rule that was skipped for one value does not.
func (u Unchecked) IsGap() bool { return u.HidesResources || u.Need != 0 }

// IsIncomplete reports whether r leaves out something that could matter, or has an undecided action.
func (r *Result) IsIncomplete() bool {
	return slices.ContainsFunc(r.Unchecked, Unchecked.IsGap) ||
		slices.ContainsFunc(r.Resources, func(resource Resource) bool { return resource.Undecided() })
}

// Need returns the first thing that an incomplete result has to be given.
func (r *Result) Need() Need {
	if i := slices.IndexFunc(r.Unchecked, Unchecked.IsGap); i >= 0 {
		return r.Unchecked[i].Need
	}
	return r.decidedBy
}

// decidedBy returns what would settle an undecided action of an input of this kind.
func (k kind) decidedBy() Need {
	return map[kind]Need{terraformSource: NeedsPlan, armTemplate: NeedsCluster}[k]
}

// switchedOff returns the entry for a block that declares a cluster or pool, in an input that makes none.
func switchedOff(address string, origin arm.Origin, need Need) Unchecked {
	u := newUnchecked(address, origin, finding.Plain(
		"With these inputs it makes no cluster or pool, so none was checked. Pass the inputs that you deploy with."))
	u.Need, u.switchedOff = need, true
	return u
}

// blocksOfAKS returns an entry for each block that declares a cluster, or else for
// each that declares a pool or window. A plan file has no config.
func blocksOfAKS(config *terraform.Config) []Unchecked {
	if config == nil {
		return nil
	}
	var clusters, others []Unchecked
	add := func(prefix string, module *terraform.Module) {
		for _, block := range module.Resources {
			armType, _, _ := strings.Cut(block.Literal("type"), "@")
			declared := arm.Type(armType)
			if resource := schema.Lookup(block.Address.Type, false); resource != nil {
				declared = resource.Type
			}
			at := block.Block.DefRange()
			origin := arm.Origin{File: at.Filename, Line: at.Start.Line}
			u := switchedOff(prefix+block.Address.String(), origin, NeedsVariables)
			switch {
			case !mayWriteAKS(block):
			case declared.Is(arm.Clusters):
				clusters = append(clusters, u)
			case isAKS(declared):
				others = append(others, u)
			}
		}
	}
	add("", config.Root)
	for _, call := range config.Calls {
		if call.Module != nil {
			add(call.Address+".", call.Module)
		}
	}
	if len(clusters) == 0 {
		return others
	}
	return clusters
}

// allowEmptyEnvironments takes an environment with no cluster as meant to have
// none, if another environment of its root has one.
func allowEmptyEnvironments(results []*Result) {
	hasResources := map[string]bool{}
	for _, r := range results {
		hasResources[r.Path] = hasResources[r.Path] || len(r.Resources) > 0
	}
	for _, r := range results {
		if hasResources[r.Path] {
			r.Unchecked = slices.DeleteFunc(r.Unchecked, func(u Unchecked) bool { return u.switchedOff })
		}
	}
}
