package forecast

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/aks/support"
	"github.com/slipway-aks/slipway/internal/arm"
)

// mostHops ends a route whose hops do not have their effect. It is far above what any cluster needs.
const mostHops = 100

// router works out one cluster's route, by making each hop in a world of its own.
type router struct {
	*subject
	asOf, until time.Time
	day         time.Time // that of the last hop
	world       *arm.Inventory
	out         *Cluster
	defaultPool string // azurerm's default_node_pool, or ""

	left   map[string]bool    // the subjects of the deadlines that the route cannot take further
	byHand []support.Deadline // the deadlines for which a hop is not the channel's
}

func (s *subject) forecast(asOf, until time.Time) *Cluster {
	own := *s // hops add to its declarations
	own.Declarations = slices.Clone(s.Declarations)
	r := &router{subject: &own, asOf: asOf, until: until, world: s.World.Clone(), left: map[string]bool{}}
	r.out = &Cluster{}
	version := r.editFor(support.VersionSetting(""), r.world)
	r.world.Put(s.ID, support.WithoutGuesses(s.World.Get(s.ID), s.IsLive || !version.IsNew))
	r.defaultPool = r.findDefaultPool()
	r.advanceTo(asOf)
	r.describe(version.isIgnored)
	r.addAPIVersions()
	for r.addHop() {
	}
	r.finish()
	return r.out
}

func (r *router) cluster() support.Cluster {
	c := support.Cluster{ID: r.ID, Body: r.world.Get(r.ID), FixedPool: r.defaultPool}
	if r.snapshot != nil {
		c.Offers = offersOn(r.snapshot, r.day)
	}
	return c
}

func (r *router) findDefaultPool() string {
	for _, pool := range r.cluster().PoolNames() {
		if strings.HasPrefix(r.editFor(support.VersionSetting(pool), r.world).Field, "default_node_pool.") {
			return pool
		}
	}
	return ""
}

func (r *router) advanceTo(day time.Time) {
	if day.After(r.day) {
		r.day = day
	}
	if r.snapshot != nil {
		r.world.Beneath = offersOn(r.snapshot, r.day)
	}
}

// describe starts the forecast with what the cluster is now.
func (r *router) describe(isVersionIgnored bool) {
	c := r.cluster()
	own, _ := r.declaration(r.ID)
	r.out = &Cluster{
		Root: r.root, Environment: r.environment, Address: r.clean(own.Address), IsLive: r.IsLive,
		Channel: r.clean(c.Channel().Text()), LongTermSupport: c.HasLongTermSupport(),
		HasAPIVersion: own.Client != "", HasQuotas: r.snapshot != nil,
	}
	if r.isKnown(r.ID.Name()) {
		r.out.Name = r.ID.Name()
	}
	if r.isKnown(string(r.ID)) && r.ID.Subscription() != arm.UnknownSubscription {
		r.out.ID = r.ID
	}
	version, hasVersion := c.Version()
	if hasVersion {
		r.out.Version = r.clean(version.String())
	}
	const supply = "so it may run another version than the code says. Pass --state or --snapshot."
	switch _, hasPending := r.pending(aks.Create); {
	case hasPending:
		r.out.Notes = append(r.out.Notes, "The code has changes that are not applied, and the apply of an edit "+
			"makes them too. This is about the cluster as it runs.")
	case r.IsLive || !hasVersion:
	case c.UpgradesItself():
		r.out.Unknown = append(r.out.Unknown, "Its channel upgrades it, "+supply)
	case isVersionIgnored:
		r.out.Unknown = append(r.out.Unknown, "Its ignore_changes covers the version, "+supply)
	case c.Channel().IsAbsent():
		r.lackPoolVersions(c)
	}
	if r.isReadInPart && !r.IsLive {
		r.lack("A part of its code was not read, so it may have more pools.")
	}
	if c.Channel().IsUnknown() {
		r.out.Notes = append(r.out.Notes, "Its upgrade channel is not known, so no hop is left to one.")
	}
	if end, isOffered := c.LongTermEnd(); isOffered && end.After(r.asOf) && c.IsDue(r.asOf) && !c.UpgradesItself() {
		how := "for all of this period"
		if !end.After(r.until) {
			how = "until " + end.Format(time.DateOnly)
		}
		r.out.Notes = r.addSentences(r.out.Notes,
			fmt.Sprintf("Long-term support, on the Premium tier, would cover Kubernetes %s %s.", version, how))
	}
}

// lackPoolVersions names the pools whose version the code leaves to AKS. Without a channel, such a pool stays on
// the version that it was made with.
func (r *router) lackPoolVersions(c support.Cluster) {
	pools := slices.DeleteFunc(c.PoolNames(), func(pool string) bool {
		e := r.editFor(support.VersionSetting(pool), r.world)
		return !e.IsNew && !e.isIgnored
	})
	if len(pools) > 0 {
		r.lack(fmt.Sprintf("The code does not decide on the version of %s, which may be older than the control "+
			"plane's. Pass --state or --snapshot.", support.PoolsNamed(pools)))
	}
}

// isKnown reports whether a name can be shown as it is.
func (r *router) isKnown(name string) bool { return name != "" && r.clean(name) == name }

// addAPIVersions adds the items and hops of the api-versions that the code sends. These come first, since
// no edit can be applied with one that has stopped working.
func (r *router) addAPIVersions() {
	for _, d := range r.Declarations {
		if d.Client == "" {
			continue
		}
		deadlines, unknown := support.DeadlineOfAPI(d.APIVersion, r.until)
		if unknown != "" {
			r.lack(unknown)
		}
		for _, deadline := range deadlines {
			r.record(deadline)
			i := slices.IndexFunc(r.out.Route, func(h Hop) bool { return h.For.SameEvent(deadline) })
			if i < 0 {
				i, r.out.Route = len(r.out.Route), append(r.out.Route, Hop{
					Does: "Stop sending " + deadline.Subject, For: deadline, Day: r.day, How: Manual,
				})
			}
			if hop := &r.out.Route[i]; d.Config != nil {
				hop.ByHand = fmt.Sprintf(
					"%s sends it. `slipway migrate --to azurerm@4` moves to a release that does not.", d.Config.Version)
			} else {
				origin, inModule := d.Editable(d.Origin)
				hop.Edits = append(hop.Edits, Edit{
					Address: r.clean(d.Address), Origin: origin, InModule: inModule,
					Field: "api-version", Value: arm.String(support.StableAPI(r.day)),
				})
				hop.ByHand = "Run `slipway check` after the edit, as the new api-version may lack properties."
			}
		}
	}
}

// addHop records what is due now, and makes a hop for the earliest of it. It returns false if there is none.
func (r *router) addHop() bool {
	c := r.cluster()
	deadlines, unknown := c.Deadlines(r.until)
	for _, sentence := range unknown {
		r.lack(sentence)
	}
	for _, d := range deadlines {
		r.record(d)
	}
	i := slices.IndexFunc(deadlines, func(d support.Deadline) bool { return !r.left[d.Subject] })
	if i < 0 {
		return false
	}
	d := deadlines[i]
	next := c.NextHop(d, r.day, r.until)
	r.advanceTo(next.NotBefore)
	// A channel that has let a deadline pass is not relied on. Only what runs can show that.
	byChannel := next.IsUpgrade && c.UpgradesItself() && (!d.IsOverdue(r.asOf) || !r.IsLive)
	hop := r.makeHop(next, d, byChannel)
	r.out.Route = append(r.out.Route, hop)
	if len(next.Requests) == 0 || r.world.Get(r.ID).Identical(c.Body) || len(r.out.Route) >= mostHops {
		r.left[d.Subject] = true
	}
	if next.BeyondCatalog {
		r.lack(fmt.Sprintf("What follows %s is beyond the catalog, and may have deadlines of its own.", d.Subject))
	}
	if !byChannel || len(hop.Obstacles) > 0 {
		r.byHand = append(r.byHand, d)
	} else {
		r.leaveToChannel(d, deadlines)
	}
	return true
}

// leaveToChannel marks the item for which the channel has made a hop, and the others of before that the hop has met.
func (r *router) leaveToChannel(own support.Deadline, before []support.Deadline) {
	after, _ := r.cluster().Deadlines(r.until)
	for i, item := range r.out.Items {
		isMet := slices.ContainsFunc(before, item.SameEvent) && !slices.ContainsFunc(after, item.SameEvent)
		isLate := item.Overdue && r.IsLive
		if (isMet || item.SameEvent(own)) && !isLate {
			r.out.Items[i].ByChannel = true
		}
	}
}

// record adds the item for a deadline, unless the cluster has it already.
func (r *router) record(d support.Deadline) {
	if slices.ContainsFunc(r.out.Items, func(item Item) bool { return item.SameEvent(d) }) {
		return
	}
	item := Item{Deadline: d, Overdue: d.IsOverdue(r.asOf)}
	if slices.ContainsFunc(r.out.Route, func(h Hop) bool { return len(h.Operations) > 0 }) {
		item.AfterHop = len(r.out.Route)
	}
	r.out.Items = append(r.out.Items, item)
}

func (r *router) lack(sentence string) { r.out.Unknown = r.addSentences(r.out.Unknown, sentence) }

// addSentences appends those that a list lacks, fit to be shown.
func (r *router) addSentences(list []string, sentences ...string) []string {
	for _, sentence := range sentences {
		if sentence = r.clean(sentence); !slices.Contains(list, sentence) {
			list = append(list, sentence)
		}
	}
	return list
}

// finish puts the items in order, and makes their names fit to be shown.
func (r *router) finish() {
	slices.SortStableFunc(r.out.Items, func(a, b Item) int { return a.Date.Compare(b.Date) })
	for i, item := range r.out.Items {
		r.out.Items[i].ByChannel = item.ByChannel && !slices.ContainsFunc(r.byHand, item.SameEvent)
		r.cleanDeadline(&r.out.Items[i].Deadline)
	}
	for i := range r.out.Route {
		r.cleanDeadline(&r.out.Route[i].For)
	}
}

func (r *router) cleanDeadline(d *support.Deadline) {
	d.Subject, d.Pools = r.clean(d.Subject), slices.Clone(d.Pools)
	for i, pool := range d.Pools {
		d.Pools[i] = r.clean(pool)
	}
}
