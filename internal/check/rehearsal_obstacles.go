package check

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/rollout"
)

// lockedCode is that of the error with which ARM refuses what a lock forbids.
const lockedCode = "ScopeLocked"

// obstacles are what a write meets outside AKS's own rules.
type obstacles struct {
	liveLock, declaredLock bool
	quotas                 []string // the names of those that cannot hold it, after the writes before it
}

// StoppedBy reports whether f is about a lock or quota that the write runs into, and gives Azure's code.
func (w *Write) StoppedBy(f *Finding) (code string, isStopped bool) {
	isOwn := f.isAbout(w.Address)
	switch f.Rule {
	case rollout.ScopeLocked:
		return lockedCode, isOwn && w.liveLock
	case locked:
		return lockedCode, isOwn && w.declaredLock
	case quotaExceeded:
		return f.AzureCode(), f.IsError() && slices.Contains(w.quotas, f.Values[0].Text())
	default:
		return "", false
	}
}

// markLocks notes which of a plan's writes its locks forbid.
func markLocks(writes []Write, p plan) {
	var live, declared []arm.Resource
	if p.deployed.snapshot != nil {
		live = p.leftOf(arm.Locks)
	}
	for _, lock := range p.keptLocks() {
		declared = append(declared, lock.Resource)
	}
	for i := range writes {
		w := &writes[i]
		isForbidden := func(locks []arm.Resource) bool {
			// Slipway's provider looks for locks before a resource's first write.
			return w.Client == arm.Slipway ||
				len(rollout.Locked([]arm.Operation{w.Operation}, p.world.Get(w.ID.Cluster()), locks)) > 0
		}
		w.liveLock, w.declaredLock = isForbidden(live), isForbidden(declared)
	}
}

// markQuotas notes which of j's writes overrun a snapshot's quotas.
func markQuotas(p plan, j judgement) {
	s, taken, next := p.deployed.snapshot, map[quotaID]int64{}, 0
	for _, c := range p.changes {
		for _, step := range j.played[c] {
			demands, _ := demandsOf(c, []aks.Played{step}, s)
			for _, d := range demands {
				usages, _ := s.Region(d.of.subscription, d.of.region).ComputeUsages.Get()
				if usage, known := usages.Lookup(d.of.name); known && d.Least > 0 && usage.Used+taken[d.of]+d.Least > usage.Limit {
					j.writes[next].quotas = append(j.writes[next].quotas, d.of.name)
				}
				taken[d.of] += d.Lasting
			}
			next++
		}
	}
}
