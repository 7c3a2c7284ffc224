package defaults

import (
	"time"

	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// row is one value that AKS fills in. Of the rows for one path, the first that holds wins.
type row struct {
	path  arm.Path
	value arm.Value
	// valueFor stands in for value where that follows from the document.
	valueFor func(draft) arm.Value
	kind     fillKind

	// The days and the api-versions for which it holds, as YYYY-MM-DD. Where the
	// evidence is a recording, since is the day of that recording: the first from
	// which most recordings agree. AKS may have begun some weeks earlier.
	since, before       string
	sinceAPI, beforeAPI string
	// sinceKubernetes is the first minor version for which it holds. While the
	// version is unknown, so is the value.
	sinceKubernetes int

	when      func(draft) bool // any further condition; it is given the whole document
	dependsOn arm.Path         // while this is unknown, so is the value

	evidence finding.Evidence // its link shows the value; its grade decides nothing
}

// setFromTable fills the gaps at and below each path, in order, from the table.
// The last step of a resource calls it for the whole document, so an earlier
// step does so only for what has to be settled by then.
func (d draft) setFromTable(paths ...arm.Path) {
	for _, path := range paths {
		path = d.whole(path)
		for i := range d.table {
			if _, ok := d.table[i].path.Under(path); ok {
				d.root().setFromRow(&d.table[i])
			}
		}
	}
}

func (d draft) setFromRow(r *row) {
	if d.has(r.path) || !r.holdsFor(d.req.Date, d.req.APIVersion) || r.when != nil && !r.when(d) {
		return
	}
	v := r.value
	if r.valueFor != nil {
		v = r.valueFor(d)
	}
	if r.sinceKubernetes != 0 {
		version := d.kubernetesVersion()
		v = ifKnown(resource.If(versionFrom(version, r.sinceKubernetes), v), version)
	}
	if r.dependsOn != "" {
		v = ifKnown(v, d.get(r.dependsOn))
	}
	d.fillGap(r.path, v, r.kind)
}

func (r *row) holdsFor(date time.Time, apiVersion string) bool {
	switch {
	case r.since != "" && date.Before(catalog.Day(r.since)), r.before != "" && !date.Before(catalog.Day(r.before)):
		return false
	case r.beforeAPI != "" && catalog.APIAtLeast(apiVersion, r.beforeAPI):
		return false
	default:
		return catalog.APIAtLeast(apiVersion, r.sinceAPI)
	}
}

// kubernetesVersion returns the version of the cluster or the pool that d is the whole of. For a default
// that the catalog cannot know, it returns the newest that the catalog has, as a lower bound.
func (d draft) kubernetesVersion() arm.Value {
	version := d.cluster.Get(clusterVersionPath)
	if d.cluster.IsUnset() {
		version = d.result.Get(clusterVersionPath)
	}
	isNewerDefault := version.IsUnknownOf(arm.ChosenByAzure) && !catalog.KnowsDefault(d.req.Date)
	if !d.cluster.IsAbsent() {
		version = d.get("orchestratorVersion").Or(version)
	}
	if isNewerDefault && version.IsUnknownOf(arm.ChosenByAzure) {
		return arm.String(catalog.NewestRelease().Version().String())
	}
	return version
}

// Values and conditions that rows share.

var on, off = arm.Bool(true), arm.Bool(false)

func isOn(path arm.Path) func(draft) bool {
	return func(d draft) bool { return d.get(path).IsTrue() }
}

func isSet(path arm.Path) func(draft) bool {
	return func(d draft) bool { return d.has(path) }
}

func is(path arm.Path, values ...string) func(draft) bool {
	return func(d draft) bool { return d.get(path).Is(values...) }
}
