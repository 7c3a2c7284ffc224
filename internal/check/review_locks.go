package check

import (
	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/rollout"
)

// reviewLocks reports what a plan does against a lock that it declares and keeps.
// Those of a snapshot are reviewed apart.
func reviewLocks(p plan) (findings []Finding) {
	for _, lock := range p.changes {
		if !lock.ID.Type().Is(arm.Locks) || lock.destroys() || lock.anew ||
			!p.deployed.has(lock.ID) || p.deployed.snapshot.has(lock.ID) {
			continue
		}
		held := []arm.Resource{{ID: lock.ID, Body: p.deployed.world.Get(lock.ID)}}
		for _, c := range p.changes {
			f := finding.Finding{
				Rule: locked, Origin: lock.Origin, Related: []finding.Place{c.place()},
				Fix: finding.Plain("Remove the lock in an apply of its own first."),
			}
			switch {
			case c.isNeighbour() || c.goesWith != "":
				continue
			case c.Action >= aks.Rotate && lock.ID.Parent().Contains(c.was):
				f.Problem = finding.Textf("To %s %s, Terraform has to delete what %s locks. "+
					"Azure will refuse that, partway through the apply.", c.Action, c.title(), lock.Address)
			case c.isSent() && len(rollout.Locked(c.operations, arm.Value{}, held)) > 0:
				f.Problem = finding.Textf("The apply has to write %s, which the lock %s forbids. "+
					"Azure will refuse that, partway through the apply.", c.title(), lock.Address)
			default:
				continue
			}
			findings = append(findings, Finding{Address: c.Address, Finding: f})
		}
	}
	return findings
}
