package azurerm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
)

var (
	refusedAtPlan = finding.ToolRule("azurerm-refuses-plan", finding.Fails, manual,
		"azurerm refuses some combinations of arguments while it plans, after validation has passed.")
	refusedAtApply = finding.ToolRule("azurerm-refuses-apply", finding.Fails, manual,
		"azurerm refuses some combinations of arguments only during the apply, after a clean plan.")
	rotationUnnamed = finding.ToolRule("rotation-needs-temporary-name", finding.Fails, clusterSource+"2765",
		"azurerm rotates a pool only if it has temporary_name_for_rotation, and finds that out during the apply.")
)

var refusals = withReleases(slices.Concat(clusterRefusals, networkRefusals, poolRefusals, scalingRefusals))

// Refusals returns what azurerm itself would refuse of a change, beyond its
// schema. Slipway's provider leaves all of this to the model of AKS.
func Refusals(c *schema.Change) []finding.Finding {
	if c.Version.IsSlipway() || c.Resource != schema.Cluster && c.Resource != schema.Pool {
		return nil
	}
	p := plan{Change: c, isNew: !schema.IsWritten(c.Before), differences: c.Differences()}
	var findings []finding.Finding
	for _, row := range refusals {
		findings = append(findings, row.check(p)...)
	}
	return append(findings, checkTemporaryName(p)...)
}

// refusal is one check that azurerm makes in code, not in its schema.
type refusal struct {
	rule *finding.Rule
	// since is the first release that makes the check, and before the first that no
	// longer does. Either is zero where the check lasts as long as its arguments.
	since, before schema.Version
	of            scope

	arguments []arm.Path // each is checked by itself, and gets its own finding
	refuses   func(p plan, argument arm.Path) bool
	// problem follows the argument's name. In values, an [arm.Path] becomes the
	// user's spelling, and a [planned] or a [prior] the value of that argument.
	problem string
	values  []any
	fix     string
	// consequence, if set, says who refuses it in azurerm's place.
	consequence string
}

// scope is the block that a refusal's paths start from.
type scope uint8

const (
	ofCluster      scope = iota
	ofPoolResource       // but not of a default pool
	ofDefaultPool
	ofAnyPool
)

// The value of an argument in the plan and in the prior state. "" is the argument that is being checked.
type (
	planned arm.Path
	prior   arm.Path
)

func release(major, minor int) schema.Version { return schema.Version{Major: major, Minor: minor} }

// withReleases has each row's rule say for which releases it holds.
func withReleases(rows []refusal) []refusal {
	for _, row := range rows {
		switch {
		case row.since.Major > 0:
			row.rule.Holds = fmt.Sprintf("from %s", row.since)
		case row.before.Major > 0:
			row.rule.Holds = fmt.Sprintf("before %s", row.before)
		}
	}
	return rows
}

func (row refusal) appliesTo(c *schema.Change) bool {
	if !c.Version.AtLeast(row.since.Major, row.since.Minor) ||
		row.before.Major > 0 && c.Version.AtLeast(row.before.Major, row.before.Minor) {
		return false
	}
	return row.of == ofAnyPool || (row.of == ofPoolResource) == (c.Resource == schema.Pool)
}

func (row refusal) check(p plan) []finding.Finding {
	if !row.appliesTo(p.Change) {
		return nil
	}
	if row.of != ofCluster {
		p.block = poolBlock(p.Resource)
	}
	var findings []finding.Finding
	for _, argument := range row.arguments {
		if row.refuses(p, argument) {
			findings = append(findings, row.finding(p, argument))
		}
	}
	return findings
}

func (row refusal) finding(p plan, argument arm.Path) finding.Finding {
	path := p.block.Join(argument)
	values := slices.Clone(row.values)
	var related []finding.Place
	for i, value := range values {
		switch value := value.(type) {
		case arm.Path:
			values[i] = p.Spelling(p.block.Join(value))
			if origin := p.Arguments.Get(p.block.Join(value)).Origin(); !origin.IsZero() {
				related = append(related, finding.Place{Origin: origin, Label: finding.Textf("%s", values[i])})
			}
		case planned:
			values[i] = p.get(cmp.Or(arm.Path(value), argument))
		case prior:
			values[i] = p.Before.Get(p.block.Join(cmp.Or(arm.Path(value), argument)))
		}
	}
	when := cmp.Or(row.consequence, "azurerm refuses that during the apply, though the plan is clean.")
	if row.rule.Parent == refusedAtPlan {
		when = "azurerm refuses that when it plans."
	}
	problem := finding.Textf("%s %s. %s", p.Spelling(path), finding.Textf(row.problem, values...), finding.Plain(when))
	f := argumentFinding(p.Change, row.rule, path, problem, finding.Plain(row.fix))
	f.Related = related
	f.OnlyIfNew = p.isNew && row.rule.Parent == refusedAtApply
	return f
}

func checkTemporaryName(p plan) []finding.Finding {
	name := poolBlock(p.Resource).Key(temporaryName)
	reaction, causes := p.Reaction()
	if reaction != schema.Rotate || !p.lacks(name) {
		return nil
	}
	first := p.differences[slices.IndexFunc(p.differences, causesRotation)]
	fields := make([]finding.Text, len(causes))
	for i, cause := range causes {
		fields[i] = finding.Plain(cause)
	}
	f := argumentFinding(p.Change, rotationUnnamed, first.Path,
		finding.Textf("azurerm must rotate the pool to change %s, but %s is not set. "+
			"The plan is clean, and the apply fails.", finding.Join(" and ", fields...), p.Spelling(name)),
		finding.Textf(`Undo the change or, to accept the rotation, set %s = "temp".`, p.Spelling(name)))
	f.Path, f.Values, f.Origin = first.Property, []arm.Value{first.To}, first.To.Origin()
	return []finding.Finding{f}
}

// plan is a change as a refusal sees it. A value that is not known is neither
// present nor lacking, so that it never proves a refusal.
type plan struct {
	*schema.Change
	block       arm.Path // where paths start from
	isNew       bool
	differences []schema.Difference
}

func (p plan) get(path arm.Path) arm.Value { return p.After.Get(p.block.Join(path)) }

// number returns the whole number at path, or 0 if there is none or it is not known.
func (p plan) number(path arm.Path) int64 {
	n, _ := p.get(path).AsInt()
	return n
}

// lacks reports whether the value at path is sure to be empty when azurerm looks.
func (p plan) lacks(path arm.Path) bool {
	return schema.IsLeftToAzure(p.get(path)) || arm.IsZero(p.get(path))
}

// has reports whether path has a value, be it the ID of something that does not exist yet.
func (p plan) has(path arm.Path) bool {
	_, isID := p.get(path).ID()
	return isID || schema.HasValue(p.get(path))
}

// isNot reports whether the value at path is sure to be another than value.
func (p plan) isNot(path arm.Path, value string) bool {
	return p.lacks(path) || p.get(path).IsSet() && !p.get(path).Is(value)
}

// writes reports whether azurerm creates the resource, or updates something at
// or below path. The path "" is the whole block.
func (p plan) writes(path arm.Path) bool {
	path = p.block.Join(path)
	return p.isNew || slices.ContainsFunc(p.differences, func(d schema.Difference) bool {
		return path == "" || isUnder(d.Path, path)
	})
}
