package check

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// outcome is what AKS makes of one change.
type outcome struct {
	Resource
	findings  []finding.Finding
	unchecked []Unchecked
	request   aks.Request // the last that was sent to the resource, or its restatement
	played    []aks.Played
	skipped   bool // nothing could be said of the resource
}

// addOperations adds what came of c's operations.
func (o *outcome) addOperations(c *change, j aks.Judgement) {
	o.findings, o.played = append(o.findings, j.Findings...), j.Played
	isNew := o.Before.IsAbsent() && c.was == "" || c.Action == aks.Create || c.Action == aks.Replace
	for _, played := range j.Played {
		op := played.Operation
		if op.Action == aks.ResetServicePrincipal {
			const field = "service_principal" // only Terraform's providers send that action
			o.findings = append(o.findings, aks.ResetDisruption(op.ID, field))
			o.raise(aks.ReimageNodes, []string{field})
		}
		if op.Intermediate || op.Method == http.MethodPost {
			continue
		}
		if op.ID.Equal(c.ID) && (!op.IsDelete() || c.Action == aks.Delete) {
			o.request = played.Request
		}
		switch {
		case op.IsDelete():
		case isNew && op.ID.Equal(c.ID):
			o.Action, o.Defaults = max(o.Action, aks.Create), defaultsOf(played)
		case !isNew:
			o.addUpdate(c, played)
		}
	}
	o.addUnchecked(c, o.request, j.Unchecked)
}

// addUpdate adds what a request to a deployed resource changes, and how users will feel that.
func (o *outcome) addUpdate(c *change, played aks.Played) {
	changes := played.Prediction.Changes
	action, causes := aks.None, []string(nil)
	if c.sendsWhole {
		for _, change := range changes {
			field := spell(played.Request, change.Path)
			if c.lacksSecrets && aks.IsWriteOnly(change.Path) && change.From.IsUnset() &&
				o.Before.Get(change.Path.Parent()).IsSet() {
				o.unchecked = append(o.unchecked, newUnchecked(c.Address, cmp.Or(change.To.Origin(), c.Origin),
					finding.Textf("Took %s as unchanged, because Azure does not return it.", field)))
				continue
			}
			o.Changes = append(o.Changes, Change{Field: field, From: change.From, To: change.To})
			action, causes = aks.Update, append(causes, field)
		}
		o.doubtUnknowns(c, played)
	}
	if played.Operation.Client != arm.Slipway { // its routes announce what they disrupt
		findings, reimaging := aks.Disruption(played.Request, changes)
		o.findings = append(o.findings, findings...)
		if len(reimaging) > 0 {
			action, causes = aks.ReimageNodes, reimaging
		}
	}
	o.raise(action, causes)
}

// doubtUnknowns lists the values of a request that are computed otherwise than
// the deployed ones were, where neither is known.
func (o *outcome) doubtUnknowns(c *change, played aks.Played) {
	changes := played.Prediction.Changes
	isKnown := func(change aks.Change) bool { return change.To.WhollyKnown() }
	if len(changes) > 0 && !slices.ContainsFunc(changes, isKnown) {
		o.Uncertain = true
	}
	for path, to := range played.Request.Body.Leaves() {
		from := o.Before.Get(path)
		if _, isID := to.ID(); isID || !from.IsUnknown() || !to.IsUnknown() || from.Identical(to) {
			continue
		}
		field := spell(played.Request, path)
		u := newUnchecked(c.Address, cmp.Or(to.Origin(), c.placeOf(field)),
			finding.Textf("%s is worked out in a new way, and may change: %s", field, to.Unknown().Reason))
		u.HidesChange, o.Uncertain = true, true
		o.unchecked = append(o.unchecked, u)
	}
}

// addRestatement adds the faults of a resource that keeps running and that no operation has written.
func (o *outcome) addRestatement(c *change, sent []arm.Operation, world arm.World, date time.Time) {
	written := slices.ContainsFunc(sent, func(op arm.Operation) bool {
		return op.ID.Equal(c.ID) && op.Method == http.MethodPut && !op.Intermediate
	})
	if c.restatement == nil || written || o.After.IsAbsent() {
		return
	}
	request := aks.RequestFor(*c.restatement, world, date)
	p := aks.Predict(request, world)
	o.request = request
	fromOperations := o.findings
	for _, f := range p.Findings {
		f.NotSent = true
		if !slices.ContainsFunc(fromOperations, func(other finding.Finding) bool {
			return other.Rule.ID == f.Rule.ID && other.Field == f.Field
		}) {
			o.findings = append(o.findings, f)
		}
	}
	o.addUnchecked(c, request, p.Unchecked)
}

func (o *outcome) addUnchecked(c *change, request aks.Request, unchecked []finding.Unchecked) {
	for _, u := range unchecked {
		if u.Origin.IsZero() && u.Path != "" {
			u.Origin = c.placeOf(spell(request, u.Path))
		}
		u.Origin = cmp.Or(u.Origin, c.Origin)
		o.unchecked = append(o.unchecked, Unchecked{Unchecked: u, Address: c.Address})
	}
}

// allowForUnread adds that a resource which was judged as new may be deployed.
func (o *outcome) allowForUnread(c *change) {
	if c.mayExist {
		o.Uncertain = true
		for i := range o.findings {
			o.findings[i].Existence = finding.MayExist
		}
	}
	if !c.unseen.IsZero() {
		o.Action, o.Uncertain, o.Defaults = aks.None, true, nil
		o.unchecked = append(o.unchecked, newUnchecked(c.Address, c.Origin, c.unseen))
	}
}

// spell returns the user's name for a property of a request, or ARM's if they have none.
func spell(request aks.Request, path arm.Path) string {
	if request.Spell == nil {
		return string(path)
	}
	return cmp.Or(request.Spell(request.ID.Type(), path), string(path))
}

// defaultsOf returns the values that AKS chooses and the user could have chosen.
func defaultsOf(played aks.Played) (defaults []Default) {
	request, resourceType := played.Request, played.Request.ID.Type()
	for _, d := range played.Prediction.Defaults {
		field := string(d.Path)
		if request.Spell != nil {
			field = request.Spell(resourceType, d.Path)
		}
		if field != "" && d.Value.WhollyKnown() {
			defaults = append(defaults, Default{d.Path, field, d.Value})
		}
	}
	return defaults
}
