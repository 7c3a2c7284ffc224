package check

import (
	"cmp"
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/rollout"
)

// keptLock is a lock as it is deployed, which the code declares or declared, and which a plan does not delete.
type keptLock struct {
	arm.Resource
	address string
	origin  arm.Origin // zero if the code no longer has it
}

// keptLocks returns those of a plan. Those of a snapshot are reviewed apart.
func (p plan) keptLocks() (locks []keptLock) {
	for _, lock := range p.deployed.world.All(arm.Locks) {
		i := slices.IndexFunc(p.changes, func(c *change) bool { return c.ID.Equal(lock.ID) })
		switch {
		case p.deployed.snapshot.has(lock.ID):
		case i >= 0 && !p.changes[i].destroys() && !p.changes[i].anew:
			locks = append(locks, keptLock{lock, p.changes[i].Address, p.changes[i].Origin})
		case i < 0 && p.deletesNothing && p.deployed.fromTemplate && p.deployed.snapshot.shows(lock.ID) != arm.Absent:
			locks = append(locks, keptLock{Resource: lock, address: lock.ID.Name()})
		}
	}
	return locks
}

// reviewLocks reports what a plan does against the locks that it keeps.
func reviewLocks(p plan) (findings []Finding) {
	fix := finding.Plain("Remove the lock in an apply of its own first.")
	if p.deletesNothing {
		fix = finding.Plain("First delete it with `az lock delete`. ARM keeps a lock that a template no longer has.")
	}
	for _, lock := range p.keptLocks() {
		for _, c := range p.changes {
			f := finding.Finding{
				Rule: locked, Origin: cmp.Or(lock.origin, c.Origin), Related: []finding.Place{c.place()}, Fix: fix,
			}
			switch {
			case c.isNeighbour() || c.goesWith != "":
				continue
			case c.Action >= aks.Rotate && lock.ID.Parent().Contains(c.was):
				f.Problem = finding.Textf("To %s %s, Terraform has to delete what %s locks. "+
					"Azure will refuse that, partway through the apply.", c.Action, c.title(), lock.address)
			case c.isSent() && len(rollout.Locked(c.operations, arm.Value{}, []arm.Resource{lock.Resource})) > 0:
				f.Problem = finding.Textf("The apply has to write %s, which the lock %s forbids. "+
					"Azure will refuse that, partway through the apply.", c.title(), lock.address)
			default:
				continue
			}
			findings = append(findings, Finding{Address: c.Address, Finding: f})
		}
	}
	return findings
}
