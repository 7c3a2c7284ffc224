package schema

import (
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/slipway-aks/slipway/internal/arm"
)

// automaticUpgrade suppresses the diff to a version that AKS has moved on from by itself: to
// a later patch or, on a channel that does so, a later minor. A pool resource
// cannot see its cluster's channel, and so accepts any later patch.
func automaticUpgrade(configured, live, resource arm.Value) bool {
	wanted, err := goversion.NewVersion(configured.Text())
	if err != nil {
		return false
	}
	running, err := goversion.NewVersion(live.Text())
	if err != nil || !running.GreaterThan(wanted) {
		return false
	}
	channel := resource.Field("automatic_upgrade_channel")
	if wanted.Segments()[1] != running.Segments()[1] {
		return channel.Is("stable", "rapid")
	}
	isAlias := strings.Count(configured.Text(), ".") == 1
	return channel.Is("patch", "stable", "rapid") || !isAlias && IsWritten(resource.Field("kubernetes_cluster_id"))
}

// spotMarks suppresses the diff from the label and the taint that AKS adds to a spot pool.
func spotMarks(configured, live, pool arm.Value) bool {
	const mark = "kubernetes.azure.com/scalesetpriority"
	unmarked := func(key string, item arm.Value) arm.Value {
		if key == mark || strings.HasPrefix(item.Text(), mark+"=") {
			return arm.Value{}
		}
		return item
	}
	configured, live = configured.Map(unmarked), live.Map(unmarked)
	return pool.Field("priority").Is("Spot") && (arm.IsZero(configured) && arm.IsZero(live) || configured.Equal(live))
}
