package check

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// reviewReferences reports what a change newly needs, if the snapshot shows that to be absent and no root
// makes it. That covers an ID that is spelt out, and a template's `existing` resource.
func reviewReferences(p plan, j judgement) (findings []Finding, missed []arm.Type) {
	s := p.deployed.snapshot
	var reported []arm.ID // one that is missing explains all that lies in it
	for _, f := range slices.Concat(p.findings, j.findings) {
		if f.Rule == dataSourceNotFound {
			reported = append(reported, f.Resource)
		}
	}
	for i := range j.resources {
		r := &j.resources[i]
		for _, id := range newlyNeeded(r) {
			isReported := slices.ContainsFunc(reported, func(other arm.ID) bool { return other.Contains(id) })
			if isReported || arm.HasPlaceholder(id) || s.shows(id) != arm.Absent || p.mayMake(id, j.world) {
				continue
			}
			for outer := id; outer.ResourceGroup() != ""; outer = outer.Parent() {
				missed = append(missed, outer.Type())
			}
			reported = append(reported, id)
			findings = append(findings, Finding{Address: r.Address, Finding: finding.Finding{
				Rule: referenceNotFound, Resource: id, Origin: r.Origin,
				Situation: finding.Situation{Guessed: true}, // something else may make it before the apply
				Problem: finding.Textf("The snapshot has no %s, which %s needs. Unless that has been made since, "+
					"the apply fails.", id, r.title()),
				Fix: finding.Plain("Correct its name or resource group, or first apply what makes it."),
			}})
		}
	}
	return findings, missed
}

// newlyNeeded returns the group or cluster that a resource lies in, and what it refers to only after its change.
func newlyNeeded(r *Resource) (ids []arm.ID) {
	if r.Action == aks.Delete {
		return nil
	}
	if r.Type != Cluster {
		ids = append(ids, r.ID.Cluster())
	} else if r.Action == aks.Create || r.Action == aks.Replace {
		ids = append(ids, r.ID.Parent())
	}
	nodeGroup := arm.GroupID(r.ID.Subscription(), r.After.Get("properties.nodeResourceGroup").Text())
	for path, value := range r.After.Field("properties").Leaves() {
		isStated := !value.Origin().IsZero() && !value.IsSecret() // and not chosen by AKS
		id, ok := value.ID()
		// What AKS makes for itself has an origin too, if it stands in an object that the user wrote.
		if ok && isStated && !nodeGroup.Contains(id) && !r.Before.Field("properties").Get(path).Is(string(id)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// mayMake reports whether a plan that leads to a world, or another root, may make a resource or one around it.
func (p plan) mayMake(id arm.ID, after arm.World) bool {
	if after.Presence(id) != arm.Absent || p.mayHide == nil {
		return true
	}
	for ; p.deployed.snapshot.shows(id) == arm.Absent; id = id.Parent() {
		isDeclared := slices.ContainsFunc(p.changes, func(c *change) bool {
			return !c.partial && !c.destroys() && c.ID.MayEqual(id)
		})
		isElsewhere := p.deployed.elsewhere != nil &&
			slices.ContainsFunc(p.deployed.elsewhere(id.Type()), func(r arm.Resource) bool { return r.ID.MayEqual(id) })
		if isDeclared || isElsewhere || p.mayHide(id.Type()) {
			return true
		}
	}
	return false
}
