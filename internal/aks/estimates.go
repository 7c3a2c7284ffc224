package aks

import "github.com/slipway-aks/slipway/internal/arm"

// estimatesKey names the list, in a stored cluster or pool, of the values that
// AKS picks by region, capacity or date and that we have only estimated. A change
// from one of them proves nothing: the real value may be the new one.
const estimatesKey = "x-slipway-estimates"

const (
	clusterVersionPath arm.Path = "properties.kubernetesVersion"
	pluginPath         arm.Path = "properties.networkProfile.networkPlugin"
)

func noteClusterEstimates(deployed, sent, cluster arm.Value) arm.Value {
	paths := []arm.Path{clusterVersionPath}
	if !deployed.IsAbsent() || sent.Get(clusterVersionPath).IsUnset() { // these defaults follow the version
		paths = append(paths, pluginPath, "properties.oidcIssuerProfile.enabled")
		if sent.Get(pluginPath).IsUnset() {
			paths = append(paths, pluginPath+"Mode")
		}
	}
	return noteEstimates(deployed, sent, cluster, paths)
}

func notePoolEstimates(cluster, deployed, sent, profile arm.Value) arm.Value {
	paths := []arm.Path{"vmSize", "osDiskType", "osDiskSizeGB"}
	if isAutomatic(cluster) {
		paths = append(paths, "availabilityZones")
	}
	if !deployed.IsAbsent() || listsEstimate(cluster, clusterVersionPath) {
		paths = append(paths, "orchestratorVersion")
	}
	if !deployed.IsAbsent() || listsEstimate(cluster, pluginPath) {
		paths = append(paths, "maxPods")
	}
	return noteEstimates(deployed, sent, profile, paths)
}

// noteEstimates returns completed with the list of those paths that no request has stated.
func noteEstimates(deployed, sent, completed arm.Value, paths []arm.Path) arm.Value {
	var estimates arm.Value
	for _, path := range paths {
		stated := sent.Get(path)
		if size, isNumber := stated.AsInt(); isNumber && size == 0 {
			stated = arm.Value{}
		}
		if stated.IsUnset() && (deployed.IsAbsent() || listsEstimate(deployed, path)) {
			estimates = estimates.Append(arm.String(path))
		}
	}
	return completed.With(estimatesKey, estimates)
}

func listsEstimate(resource arm.Value, path arm.Path) bool {
	for _, estimate := range resource.Field(estimatesKey).Items() {
		if estimate.Is(string(path)) {
			return true
		}
	}
	return false
}

// estimated reports whether the deployed value of a property is only our estimate.
func (p property) estimated() bool {
	inPool, _ := p.path.Under("properties")
	return listsEstimate(p.of.before, p.path) || listsEstimate(p.of.before.Field("properties"), inPool)
}
