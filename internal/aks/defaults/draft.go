package defaults

import (
	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/resource"
	"github.com/slipway-aks/slipway/internal/arm"
)

// document is a cluster, a pool's profile or a maintenance window that AKS is completing.
type document struct {
	req    *resource.Request
	world  arm.World
	schema *catalog.Schema
	table  []row

	id      arm.ID    // of the resource; "" for a pool whose name is unknown
	base    arm.Path  // where the document lies in that resource
	cluster arm.Value // of a pool

	sent     arm.Value // the request, decoded
	deployed arm.Value // absent for a new resource
	result   arm.Editor

	defaults []Default
	filled   map[arm.Path]bool // if not nil, it collects the gaps that are filled
	leftOpen map[arm.Path]bool // gaps that must not be filled
}

// complete lays the request over what is deployed, and has fill close the gaps.
//
// What is deployed may have gaps of its own: it may be older than a default, or
// have been read from a Terraform state. Closing those would show as changes that
// the request did not make, so a first run on the deployed resource finds them.
func (doc document) complete(fill func(draft)) (arm.Value, []Default) {
	if !doc.deployed.IsAbsent() {
		trial := doc
		trial.sent, trial.result, trial.filled = arm.Value{}, arm.Edit(doc.deployed), map[arm.Path]bool{}
		fill(draft{document: &trial})
		doc.leftOpen = trial.filled
	}
	doc.result = arm.Edit(overlay(doc.schema, doc.deployed, doc.sent))
	fill(draft{document: &doc})
	return doc.body(), doc.defaults
}

// body returns the whole result so far.
func (doc *document) body() arm.Value { return doc.result.Get("") }

// is applies a test to the whole result so far.
func (doc *document) is(test func(arm.Value) bool) bool { return doc.result.Is("", test) }

// draft is a view of one part of a document. Its methods take paths below that part.
type draft struct {
	*document
	at arm.Path
}

// in returns a view of a part of the draft.
func (d draft) in(path arm.Path) draft { return draft{d.document, d.at.Join(path)} }

// root returns a view of the whole document.
func (d draft) root() draft { return draft{document: d.document} }

func (d draft) get(path arm.Path) arm.Value       { return d.result.Get(d.whole(path)) }
func (d draft) requested(path arm.Path) arm.Value { return d.sent.Get(d.whole(path)) }
func (d draft) prior(path arm.Path) arm.Value     { return d.deployed.Get(d.whole(path)) }

// whole returns a path from the top of the document.
func (d draft) whole(path arm.Path) arm.Path {
	path = d.at.Join(path)
	d.schema.MustHave(path)
	return path
}

// has reports whether there is a value, be it known or not.
func (d draft) has(path arm.Path) bool { return !d.result.Is(d.whole(path), arm.Value.IsUnset) }

// requests reports whether the request gives a value, be it known or not.
func (d draft) requests(path arm.Path) bool { return !d.requested(path).IsUnset() }

// changes reports whether the request gives a deployed resource another value.
func (d draft) changes(path arm.Path) bool {
	return !d.isNew() && d.requests(path) && !resource.SameSetting(d.prior(path), d.requested(path))
}

func (d draft) isNew() bool { return d.deployed.IsAbsent() }

// set writes a value, whether or not there is one.
func (d draft) set(path arm.Path, v arm.Value) {
	path = d.whole(path)
	if !v.WhollyKnown() {
		v = identified(v, d.id, d.base.Join(path))
	}
	d.result.Set(path, v)
}

func (d draft) remove(paths ...arm.Path) {
	for _, path := range paths {
		if !d.get(path).IsAbsent() {
			d.set(path, arm.Value{})
		}
	}
}

// removeUnlessRequested removes what an update would otherwise keep from the deployed resource.
func (d draft) removeUnlessRequested(paths ...arm.Path) {
	for _, path := range paths {
		if !d.requests(path) {
			d.remove(path)
		}
	}
}

// removeUnlessDeployed removes values that AKS does not store. One that the
// deployed resource has stays, so that it does not show as a change.
func (d draft) removeUnlessDeployed(paths ...arm.Path) {
	for _, path := range paths {
		if d.prior(path).IsAbsent() {
			d.remove(path)
		}
	}
}

// setComputed fills a gap with something that AKS returns, but that reports do not list as a default.
func (d draft) setComputed(path arm.Path, v arm.Value) { d.fillGap(path, v, computed) }

// setDefault fills a gap with a default that can be relied on.
func (d draft) setDefault(path arm.Path, v arm.Value) { d.fillGap(path, v, firm) }

// setLikelyDefault fills a gap with a default that may differ by region or
// subscription, or for which the evidence is thin.
func (d draft) setLikelyDefault(path arm.Path, v arm.Value) { d.fillGap(path, v, likely) }

// fillKind says what a value that fills a gap is to the user.
type fillKind uint8

const (
	firm     fillKind = iota // see [draft.setDefault]
	likely                   // see [draft.setLikelyDefault]
	computed                 // see [draft.setComputed]
)

func (d draft) fillGap(path arm.Path, v arm.Value, kind fillKind) {
	if d.has(path) || v.IsAbsent() {
		return
	}
	whole := d.whole(path)
	if d.leftOpen[whole] {
		return
	}
	if d.filled != nil {
		d.filled[whole] = true
	}
	d.set(path, v)
	if kind != computed && v.WhollyKnown() {
		d.defaults = append(d.defaults, Default{Path: whole, Value: v, Firm: kind == firm})
	}
}
