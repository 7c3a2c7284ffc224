package support

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/aks/quota"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// Outcome is what the model makes of a hop.
type Outcome struct {
	Played []aks.Played
	Pools  []PoolEffect
	// Obstacles are the findings by which the hop will fail, if they are errors, or else may.
	Obstacles []finding.Finding
	Hazards   []string // sentences on what else users will feel
	Unknown   []string // sentences on what could block it, and could not be judged
}

// PoolEffect is what a hop does to the nodes of one pool.
type PoolEffect struct {
	Pool    string
	Reimage int    // how many times each node is drained and rebuilt
	NewPool string // the pool that takes its place, if one does; its own name if it is deleted and made again
	// Least and Most are its number of nodes, which differ if it autoscales. Surge is how many are added
	// meanwhile, at the most. All are zero unless IsCounted.
	Least, Most, Surge int
	IsCounted          bool
	FromOS, ToOS       string // both "" unless the OS is known to change
}

// Judge plays a hop's operations on world, even if AKS would refuse one.
func Judge(c Cluster, hop Hop, operations []arm.Operation, world *arm.Inventory, day time.Time) Outcome {
	o := Outcome{Played: aks.Judge(operations, world, day).Played}
	after := Cluster{ID: c.ID, Body: world.Get(c.ID)}
	var uncounted []string
	for _, pool := range c.pools() {
		if effect := o.effectOn(pool, hop); effect.Reimage > 0 || effect.NewPool != "" {
			successor := after.pool(effect.NewPool).Or(after.pool(effect.Pool))
			from, to := c.operatingSystem(pool), after.operatingSystem(successor)
			if from != to && from != "" && to != "" {
				effect.FromOS, effect.ToOS = from, to
			}
			o.Pools = append(o.Pools, effect)
			if !isRoomCounted(pool, effect, world) {
				uncounted = append(uncounted, effect.Pool)
			}
		}
	}
	if len(uncounted) > 0 {
		o.Unknown = []string{fmt.Sprintf("The room in the subnet of %s was not counted, for want of its range or of "+
			"the number of nodes. A snapshot has both.", PoolsNamed(uncounted))}
	}
	if hop.Doubt != "" {
		o.Unknown = append(o.Unknown, hop.Doubt)
	}
	o.Obstacles = Obstacles(o.Played)
	for _, played := range o.Played {
		for _, change := range played.Prediction.Changes {
			if change.Hazard != "" {
				o.Hazards = appendNew(o.Hazards, "It "+change.Hazard+".")
			}
			if change.OneWay {
				o.Hazards = appendNew(o.Hazards, "It cannot be undone.")
			}
		}
	}
	return o
}

// Obstacles returns the refusals that operations meet, and the lack of room for nodes that they add meanwhile.
// A fault that the cluster has had all along, and that AKS lets pass, is none.
func Obstacles(all []aks.Played) (obstacles []finding.Finding) {
	for _, played := range all {
		before := played.ClusterBefore
		surges := slices.ContainsFunc(Cluster{Body: before}.pools(), func(pool arm.Value) bool {
			return quota.IsReimaged(played.Operation.ID, before, nameOf(pool), played.Prediction.Changes)
		})
		for _, f := range played.Prediction.Findings {
			if isSentBack(f, played) {
				continue
			}
			isRefusal := !f.Deployed && cmp.Or(f.Outcome, f.Rule.Outcome) == finding.Refused
			lacksRoom := surges && f.Rule.Is("subnet-lacks-room-to-grow", "subnet-too-small", "pod-cidr-too-small")
			if (f.IsError() || isRefusal || lacksRoom) && !slices.ContainsFunc(obstacles, f.SameCause) {
				obstacles = append(obstacles, f)
			}
		}
	}
	return obstacles
}

// isSentBack reports whether f is about a value that the resource runs with, and that only the api-version lacks,
// as with a preview. The user's tool may send another api-version than the one with which a hop is judged.
func isSentBack(f finding.Finding, played aks.Played) bool {
	if !f.Rule.Is("property-value-unknown") {
		return false
	}
	current := played.ClusterBefore
	if id := played.Operation.ID; id.Type().Is(arm.Pools) {
		current = aks.PoolOf(id.Cluster(), current, id.Name())
	}
	return slices.ContainsFunc(f.Values, current.Get(f.Path).Equal)
}

func (o *Outcome) effectOn(pool arm.Value, hop Hop) PoolEffect {
	effect := PoolEffect{Pool: nameOf(pool)}
	for _, played := range o.Played {
		if quota.IsReimaged(played.Operation.ID, played.ClusterBefore, effect.Pool, played.Prediction.Changes) {
			effect.Reimage++
		}
	}
	for _, r := range hop.Requests {
		if r.CopyOf == effect.Pool {
			effect.NewPool = r.Pool
		}
	}
	least, most := pool.Field("count"), pool.Field("count")
	if scales := pool.Field("enableAutoScaling"); scales.IsTrue() || scales.IsUnknown() {
		least, most = pool.Field("minCount"), pool.Field("maxCount")
	}
	low, hasLow := least.AsInt()
	high, hasHigh := most.AsInt()
	if hasLow && hasHigh {
		effect.Least, effect.Most, effect.IsCounted = int(low), int(high), true
		if effect.NewPool == "" && pool.Field("upgradeSettings").WhollyKnown() {
			effect.Surge = int(quota.Surge(pool, high))
		}
	}
	return effect
}

// isRoomCounted reports whether the rules could count the addresses of a pool's further nodes. They need
// not in a network that AKS manages.
func isRoomCounted(pool arm.Value, effect PoolEffect, world arm.World) bool {
	isKnown := effect.IsCounted && pool.Field("maxPods").WhollyKnown() && pool.Field("upgradeSettings").WhollyKnown()
	for _, at := range []arm.Value{pool.Field("vnetSubnetID"), pool.Field("podSubnetID")} {
		if at.IsUnset() || at.Is("") || at.IsUnknownOf(arm.ChosenByAzure) {
			continue
		}
		id, _ := at.ID()
		subnet := world.Get(id).Field("properties")
		ranges := subnet.Field("addressPrefix").Or(subnet.Field("addressPrefixes"))
		if !isKnown || ranges.IsUnset() || !ranges.WhollyKnown() {
			return false
		}
	}
	return true
}

func appendNew(sentences []string, sentence string) []string {
	if slices.Contains(sentences, sentence) {
		return sentences
	}
	return append(sentences, sentence)
}
