package azurerm

import (
	"strconv"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
)

// The rules about edits that do less than they seem to.
var (
	removalNotPlanned = finding.ToolRule("removal-not-planned", finding.Harms, manual,
		"azurerm leaves some arguments to Azure when they are not set, so removing one changes nothing.")
	poolNotUpgraded = finding.ToolRule("pool-not-upgraded", finding.Surprises, clusterSource+"2675",
		"Raising kubernetes_version upgrades the control plane alone. A pool follows its own orchestrator_version.")
)

// keptWhenRemoved lists the computed arguments that people remove in order to switch something off.
var keptWhenRemoved = []struct {
	argument arm.Path
	ofPool   bool
	fix      string
}{
	{"node_labels", true, "Put it back. To clear the labels, run `az aks nodepool update --labels \"\"` first."},
	{"network_profile.network_policy", false, "Put it back, or run `az aks update --network-policy none` as well."},
	{"network_profile.load_balancer_profile", false, "Keep the block, with managed_outbound_ip_count = 1."},
	{"auto_scaler_profile", false, "Keep the block, with the values that you want."},
	{"bootstrap_profile", false, `Keep the block, with artifact_source = "Direct".`},
	{"node_provisioning_profile", false, `Keep the block, with mode = "Manual".`},
}

// RemovalsNotPlanned reports the arguments that the earlier source had, and whose removal no plan shows.
func (d *Diff) RemovalsNotPlanned(prior Prior) (findings []finding.Finding) {
	if prior.Source == nil {
		return nil
	}
	for _, kept := range keptWhenRemoved {
		path := kept.argument
		if kept.ofPool {
			path = poolBlock(d.Resource).Join(path)
		}
		was := prior.Source.Config.Arguments.Get(path)
		if was.IsUnknown() || isBlank(was) || arm.IsZero(was) || !d.Arguments.Get(path).IsEmpty() ||
			!schema.HasValue(d.After.Get(path)) {
			continue
		}
		findings = append(findings, argumentFinding(d.Change, removalNotPlanned, path,
			finding.Textf("%s is removed, but the plan shows no change for that, and AKS keeps what it had.",
				d.Spelling(path)),
			finding.Plain(kept.fix)))
	}
	return findings
}

// PoolNotUpgraded reports a pool, or the default pool, that stays behind when a change to its cluster
// raises the minor version. Pool is the change of the resource that has it.
func PoolNotUpgraded(cluster, pool *schema.Change) (finding.Finding, bool) {
	from, to := cluster.Before.Get(kubernetesVersion), cluster.After.Get(kubernetesVersion)
	version := poolBlock(pool.Resource).Key("orchestrator_version")
	isUpgrade := from.IsSet() && to.IsSet() && minorOf(from.Text()) < minorOf(to.Text())
	if !isUpgrade || !schema.IsWritten(pool.Before) || !pool.Arguments.Get(version).IsUnset() ||
		UpgradesItself(cluster) {
		return finding.Finding{}, false
	}
	return argumentFinding(pool, poolNotUpgraded, version,
		finding.Textf("kubernetes_version goes from %s to %s, but %s is not set. "+
			"Only the control plane is upgraded, and no plan shows that the nodes stay behind.",
			from, to, pool.Spelling(version)),
		finding.Textf("Set %s = %s.", pool.Spelling(version), to)), true
}

// UpgradesItself reports whether AKS moves a cluster and its pools to new versions of Kubernetes.
func UpgradesItself(cluster *schema.Change) bool {
	return cluster.After.Get(upgradeChannel).Is("patch", "stable", "rapid")
}

// minorOf returns the second number of a version, or 0.
func minorOf(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	number, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(number)
	return minor
}
