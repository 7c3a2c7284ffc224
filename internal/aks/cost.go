package aks

import "github.com/slipway-aks/slipway/internal/arm"

// Change is one property that a request alters on a resource that exists.
type Change struct {
	Path     arm.Path
	From, To arm.Value
	Cost     Cost
	// Uncertain is set when From is only an estimate of what AKS chose, or To is unknown.
	Uncertain bool
	OneWay    bool   // it cannot be undone on the same resource
	Hazard    string // what else a user should agree to first, such as "changes the outbound addresses"
	Route     string // the safe way to make it, in words, where that is not obvious
	// Steps are the requests that must go first, in order, when AKS cannot
	// make the change in one. They follow from what is deployed, so a run that
	// was cut off is given only those that remain.
	Steps []Step
}

// Step is one request on the way to a change.
type Step struct {
	Does  string    // such as "remove the network policy engine"
	Patch arm.Value // to be merged into the deployed resource, which is then PUT
}

// Cost is what it takes AKS to make a change.
type Cost uint8

// Costs, from cheapest to dearest. AKS refuses a request that needs one of the last two.
const (
	InPlace    Cost = iota + 1
	Reimage         // in place, but nodes are drained and rebuilt
	NewPool         // only a new pool can have the value
	NewCluster      // only a new cluster can have the value
)

func (c Cost) String() string {
	return [...]string{"invalid", "in place", "reimages nodes", "new pool", "new cluster"}[c]
}

// The rules that refuse a change because it needs a new resource or more than
// one request. They do not bind a tool that goes on to make those.
const (
	RuleChangeNeedsNewPool    = "change-needs-new-pool"
	RuleChangeNeedsNewCluster = "change-needs-new-cluster"
	RuleChangeNeedsSteps      = "change-needs-steps"
	RulePoolAddedInline       = "pool-added-inline"
)
