package check

import (
	"fmt"

	"github.com/slipway-aks/slipway/internal/terraform"
)

// The limit on the clusters and pools of one root, which keeps its check within a gigabyte, even with a before.
const (
	maxPools        = 3300
	poolsPerCluster = 3 // that take as much memory to plan and judge
)

var poolsOf = map[Type]int{Cluster: poolsPerCluster, Pool: 1}

// limitedPlanner stops planning once a root has too many clusters and pools.
type limitedPlanner struct {
	terraform.Planner
	root     root
	pools    int
	exceeded *terraform.Error
}

func (l *limitedPlanner) Plan(instance *terraform.Instance) (answer terraform.Answer) {
	if l.exceeded != nil {
		return terraform.Answer{Exceeded: l.exceeded}
	}
	planned := len(l.root.managed)
	answer = l.Planner.Plan(instance)
	for _, m := range l.root.managed[planned:] {
		l.pools += poolsOf[m.Type]
	}
	if l.pools > maxPools {
		const message = "this takes the root past the limit of %d node pools, of which a cluster counts as %d"
		l.exceeded = &terraform.Error{Origin: instance.Origin, Message: fmt.Sprintf(message, maxPools, poolsPerCluster)}
		answer.Exceeded = l.exceeded
	}
	return answer
}
