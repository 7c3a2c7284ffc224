package check

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/resourcetype"
	"github.com/slipway-aks/slipway/internal/template"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// reviewConfiguration adds what the rules make of the plan as a whole. Requests holds one for each
// change, which is zero where nothing could be said.
func (j *judgement) reviewConfiguration(p plan, requests []aks.Request) {
	if p.waitsFor == nil { // a state or a saved cluster is no configuration
		return
	}
	changes := map[*aks.Declaration]*change{}
	configuration := aks.Configuration{
		Before: p.deployed.world, After: j.world, MayHide: p.mayHide, Elsewhere: p.outOfSight(),
		Listed: p.deployed.snapshot.lists,
		WaitsFor: func(later, earlier *aks.Declaration) (bool, bool) {
			return p.waitsFor(changes[later], changes[earlier])
		},
	}
	for i, c := range p.changes {
		if requests[i].ID == "" {
			continue
		}
		d := c.declaration(requests[i], p.deployed.world, j.world)
		changes[d], configuration.Declarations = c, append(configuration.Declarations, d)
		if !d.Delete {
			j.declared = append(j.declared, arm.Resource{ID: d.ID, Body: d.After})
		}
	}
	for i, review := range aks.Review(configuration) {
		d := configuration.Declarations[i]
		c, o := changes[d], outcome{findings: review.Findings}
		for i := range o.findings {
			if c.mayExist {
				o.findings[i].Existence = finding.MayExist
			}
		}
		o.addUnchecked(c, d.Request, review.Unchecked)
		j.add(c, o)
		j.missed = append(j.missed, review.Missed...)
	}
}

func (c *change) declaration(request aks.Request, before, after arm.World) *aks.Declaration {
	d := &aks.Declaration{
		Request: request, Address: c.Address, Amends: c.partial,
		Before: aks.Lookup(before, c.ID), After: aks.Lookup(after, c.ID),
		NotSent: c.idle && c.Action == aks.None || len(c.operations) == 0, Replaces: c.replaces,
		Ignores: func(path arm.Path) bool { return azurerm.Covers(c.ignored, spell(request, path)) },
	}
	if !c.partial && (c.anew || c.Action == aks.Replace || c.Action == aks.Create) {
		d.Before = arm.Value{}
	}
	if c.partial && len(c.operations) > 0 && c.operations[0].Body != nil {
		d.Body, d.Delete = c.operations[0].Body(arm.Object()), c.Action == aks.Delete // its own part alone
	}
	return d
}

// allowForHidden takes the proof from findings about something that a skipped part of the input may declare.
func (p *plan) allowForHidden(findings []finding.Finding) {
	for i := range findings {
		if lacks := findings[i].Lacks; lacks != "" && p.mayHide != nil && p.mayHide(lacks) {
			findings[i].Guessed = true
		}
	}
}

// terraformOrder returns the [plan.waitsFor] of Terraform's changes.
func terraformOrder(changes []*managed) func(later, earlier *change) (waits, known bool) {
	instances := map[*change]*terraform.Instance{}
	for _, m := range changes {
		instances[m.change] = m.instance
	}
	return func(later, earlier *change) (bool, bool) { return instances[later].WaitsFor(instances[earlier]) }
}

// templateOrder returns the [plan.waitsFor] of a template's changes, which are one for each of its resources.
func templateOrder(result *template.Result, changes []*change) func(later, earlier *change) (waits, known bool) {
	position := map[*change]int{}
	for i, c := range changes {
		position[c] = i
	}
	awaited := sync.OnceValue(func() []big.Int { return templateWaits(result, changes) })
	return func(later, earlier *change) (bool, bool) {
		return awaited()[position[later]].Bit(position[earlier]) == 1, true
	}
}

// templateWaits returns, for each change, a bit for each earlier one that it waits for through any chain.
func templateWaits(result *template.Result, changes []*change) []big.Int {
	awaited := make([]big.Int, len(changes))
	through := map[string]*big.Int{} // by the key of an ID: its writes so far, and what those wait for
	for i, c := range changes {
		for _, id := range c.operations[0].After {
			if writes := through[id.Key()]; writes != nil {
				awaited[i].Or(&awaited[i], writes)
			}
		}
		key := result.Resources[i].ID.Key()
		writes := cmp.Or(through[key], new(big.Int))
		through[key] = writes.SetBit(writes.Or(writes, &awaited[i]), i, 1)
	}
	return awaited
}

// mayHideIn returns the [plan.mayHide] of a root module. Config is nil for a plan file.
func mayHideIn(config *terraform.Config, result *terraform.Result, unplaced []arm.Type) func(arm.Type) bool {
	lacksModule := config != nil && slices.ContainsFunc(config.Calls, func(call *terraform.Call) bool {
		return call.Module == nil
	})
	return func(t arm.Type) bool {
		if lacksModule || slices.ContainsFunc(unplaced, t.Is) {
			return true
		}
		return slices.ContainsFunc(result.Unchecked, func(u terraform.Unchecked) bool {
			return slices.ContainsFunc(u.Resources, func(block *terraform.Resource) bool { return mayWrite(block, t) })
		})
	}
}

// mayWrite reports whether a block may declare or amend a resource of a type.
func mayWrite(block *terraform.Resource, t arm.Type) bool {
	if block.Address.Data {
		return false
	}
	if isAzapi(block.Address.Type) {
		stated, _, isLiteral := strings.Cut(block.Literal("type"), "@")
		return !isLiteral || t.Is(arm.Type(stated))
	}
	row := resourcetype.OfAzurerm(block.Address.Type)
	return row != nil && row.ARM.Is(t)
}

// mayHideInTemplate returns the [plan.mayHide] of a template.
func mayHideInTemplate(result *template.Result) func(arm.Type) bool {
	return func(t arm.Type) bool {
		return len(result.Faults) > 0 || slices.ContainsFunc(result.Skipped, func(s template.Skipped) bool {
			return slices.ContainsFunc(s.Types, t.Is) || slices.ContainsFunc(s.Types, template.Deployments.Is)
		})
	}
}
