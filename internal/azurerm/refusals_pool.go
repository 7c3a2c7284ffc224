package azurerm

import (
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
)

const (
	priority       arm.Path = "priority"
	maxSurge       arm.Path = "upgrade_settings.max_surge"
	maxUnavailable arm.Path = "upgrade_settings.max_unavailable"
	firstPort      arm.Path = "linux_os_config.sysctl_config.net_ipv4_ip_local_port_range_min"
	lastPort       arm.Path = "linux_os_config.sysctl_config.net_ipv4_ip_local_port_range_max"
)

// hasUpgradeSettings is false for a block with nothing in it, which azurerm does not check.
func (p plan) hasUpgradeSettings() bool {
	for _, value := range p.Arguments.Field("upgrade_settings").Fields() {
		if !arm.IsZero(value) {
			return true
		}
	}
	return false
}

var poolRefusals = []refusal{{
	rule: subrule(refusedAtPlan, "azurerm-upgrade-limit-on-spot-pool", poolSource+"106",
		"A spot pool takes neither max_surge nor max_unavailable."),
	since: release(4, 65), of: ofPoolResource,
	arguments: []arm.Path{maxSurge, maxUnavailable},
	refuses: func(p plan, limit arm.Path) bool {
		return p.hasUpgradeSettings() && p.get(priority).Is("Spot") && p.has(limit)
	},
	problem: `is set, but %s is "Spot"`, values: []any{priority},
	fix: "Remove it from the spot pool.",
}, {
	rule: subrule(refusedAtPlan, "azurerm-upgrade-limit-missing", poolSource+"112",
		"The upgrade_settings of a regular pool need max_surge or max_unavailable."),
	since: release(4, 65), of: ofPoolResource,
	arguments: []arm.Path{"upgrade_settings"},
	refuses: func(p plan, _ arm.Path) bool {
		return p.hasUpgradeSettings() && p.get(priority).Is("Regular") && p.lacks(maxSurge) && p.lacks(maxUnavailable)
	},
	problem: "has neither max_surge nor max_unavailable",
	fix:     `Add max_surge = "10%".`,
}, {
	rule: subrule(refusedAtApply, "azurerm-spot-price-on-regular-pool", poolSource+"624",
		"Only a spot pool takes a spot_max_price."),
	of:        ofPoolResource,
	arguments: []arm.Path{"spot_max_price"},
	refuses: func(p plan, argument arm.Path) bool {
		price, known := p.get(argument).AsFloat()
		return p.isNew && p.get(priority).Is("Regular") && known && price != -1
	},
	problem: "is set, but this is no spot pool",
	fix:     `Remove it, or set priority = "Spot".`,
}, {
	rule: subrule(refusedAtApply, "azurerm-eviction-policy-on-regular-pool", poolSource+"620",
		"Only a spot pool takes an eviction_policy."),
	of:        ofPoolResource,
	arguments: []arm.Path{"eviction_policy"},
	refuses: func(p plan, policy arm.Path) bool {
		return p.isNew && p.get(priority).Is("Regular") && p.has(policy)
	},
	problem: "is set, but this is no spot pool",
	fix:     `Remove it, or set priority = "Spot".`,
}, {
	rule: subrule(refusedAtApply, "azurerm-linux-config-on-windows-pool", poolSource+"730",
		"Only a Linux pool takes a linux_os_config block."),
	of:        ofPoolResource,
	arguments: []arm.Path{"linux_os_config"},
	refuses: func(p plan, config arm.Path) bool {
		return p.writes(config) && p.has(config) && p.get("os_type").Is("Windows")
	},
	problem: `is set, but %s is "Windows"`, values: []any{arm.Path("os_type")},
	fix: "Remove the block.",
}, {
	rule: subrule(refusedAtApply, "azurerm-port-range-incomplete", defaultPoolSource+"1178",
		"A range of local ports needs both of its ends."),
	of:        ofAnyPool,
	arguments: []arm.Path{firstPort},
	refuses: func(p plan, _ arm.Path) bool {
		return p.writes("") && (p.has(firstPort) && p.lacks(lastPort) || p.lacks(firstPort) && p.has(lastPort))
	},
	problem: "and %s are not both set", values: []any{lastPort},
	fix: "Set both or neither.",
}, {
	rule: subrule(refusedAtApply, "azurerm-port-range-reversed", defaultPoolSource+"1181",
		"A range of local ports cannot end before it starts."),
	of:        ofAnyPool,
	arguments: []arm.Path{firstPort},
	refuses: func(p plan, _ arm.Path) bool {
		return p.writes("") && p.number(lastPort) > 0 && p.number(firstPort) > p.number(lastPort)
	},
	problem: "is above %s", values: []any{lastPort},
	fix: "Lower it, or raise the maximum.",
}}

const (
	autoscaling arm.Path = "auto_scaling_enabled"
	nodeCount   arm.Path = "node_count"
	minCount    arm.Path = "min_count"
	maxCount    arm.Path = "max_count"
)

// writesAutoscaledPool reports whether azurerm sends a pool that autoscales.
func (p plan) writesAutoscaledPool() bool { return p.writes("") && p.get(autoscaling).IsTrue() }

// hasReversedBounds takes a missing maximum for 0 in a pool resource, as azurerm does.
func (p plan) hasReversedBounds() bool {
	hasMaximum := p.number(maxCount) > 0 || p.Resource == schema.Pool && p.lacks(maxCount)
	return hasMaximum && p.number(minCount) > p.number(maxCount)
}

var scalingRefusals = []refusal{{
	rule: subrule(refusedAtApply, "azurerm-bounds-without-autoscaling", defaultPoolSource+"1026",
		"Only a pool that autoscales takes min_count and max_count."),
	of:        ofAnyPool,
	arguments: []arm.Path{minCount, maxCount},
	refuses:   func(p plan, bound arm.Path) bool { return p.writes("") && p.lacks(autoscaling) && p.has(bound) },
	problem:   "is %s, but %s is not true", values: []any{planned(""), autoscaling},
	fix: "Set it to null, or switch autoscaling on.",
}, {
	rule: subrule(refusedAtApply, "azurerm-autoscaling-without-bounds", defaultPoolSource+"1009",
		"A default pool that autoscales needs min_count and max_count, and an update of any other needs max_count."),
	of:        ofAnyPool,
	arguments: []arm.Path{minCount, maxCount},
	refuses: func(p plan, bound arm.Path) bool {
		isNeeded := p.Resource == schema.Cluster || bound == maxCount && !p.isNew
		return p.writesAutoscaledPool() && isNeeded && p.lacks(bound)
	},
	problem: "is not set, but %s is true", values: []any{autoscaling},
	fix: "Set it to 1 or more.",
}, {
	rule: subrule(refusedAtApply, "azurerm-bounds-reversed", defaultPoolSource+"1023",
		"A pool's min_count cannot be above its max_count."),
	of:        ofAnyPool,
	arguments: []arm.Path{minCount},
	refuses: func(p plan, _ arm.Path) bool {
		// An update without a maximum is refused for that first.
		return p.writesAutoscaledPool() && p.hasReversedBounds() && (p.isNew || p.has(maxCount))
	},
	problem: "is %s, which is above %s", values: []any{planned(""), maxCount},
	fix: "Lower it, or raise the maximum.",
}, {
	rule: subrule(refusedAtApply, "azurerm-autoscaled-count-changed", defaultPoolSource+"999",
		"The node_count of a default pool cannot change while it autoscales."),
	of:        ofDefaultPool,
	arguments: []arm.Path{nodeCount},
	refuses: func(p plan, count arm.Path) bool {
		return !p.isNew && p.writes(count) && p.writesAutoscaledPool() && !p.hasReversedBounds()
	},
	problem: "changes from %s to %s, but %s is true", values: []any{prior(""), planned(""), autoscaling},
	fix: "Remove it or list it in ignore_changes, and steer the size with min_count and max_count.",
}, {
	rule: subrule(refusedAtApply, "azurerm-count-outside-bounds", defaultPoolSource+"1006",
		"A new default pool that autoscales starts between min_count and max_count."),
	of:        ofDefaultPool,
	arguments: []arm.Path{nodeCount},
	refuses: func(p plan, argument arm.Path) bool {
		count, least, most := p.number(argument), p.number(minCount), p.number(maxCount)
		isOutside := count > 0 && (count < least || most > 0 && count > most)
		return p.isNew && p.writesAutoscaledPool() && !p.hasReversedBounds() && isOutside
	},
	problem: "is %s, which is not between %s and %s", values: []any{planned(""), minCount, maxCount},
	fix: "Remove it, and the pool starts at its minimum.",
}}
