package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/finding"
)

// view is what text and Markdown show of a report, once the rest is folded into counts.
type view struct {
	// overview has a line for each environment that changes, or for each cluster if
	// nothing was compared. inventory lists all clusters after a comparison, if asked.
	overview, inventory table
	sections            []section
	defaults            []defaultGroup
	folded              string // what is left out, as a sentence
}

// section is what is shown of one result.
type section struct {
	title     string // "" if there is no other result to tell it from
	resources []check.Resource
	unchanged string // the resources that are left out of those, as a sentence
	findings  []check.Finding
	waived    []check.Finding
	unchecked []unchecked
	rehearsal *check.Rehearsal
}

func (r *Report) view() view {
	var v view
	var unchangedResults, unchangedResources int
	for _, result := range r.Results {
		s := r.section(result)
		if r.isFleet() && !changes(result) && result.Baseline != "" && !result.IsIncomplete() {
			unchangedResults++
		}
		if !r.isFleet() {
			unchangedResources = len(result.Resources) - len(s.resources)
		}
		if unchangedResources > 0 && len(s.resources) > 0 {
			s.unchanged = fmt.Sprintf("No change to %s.", plural(unchangedResources, "other resource"))
			unchangedResources = 0
		}
		if !r.isFleet() || r.deservesSection(result, s) {
			v.sections = append(v.sections, s)
		}
	}
	isComparison := slices.ContainsFunc(r.Results, func(result *check.Result) bool { return result.Baseline != "" })
	switch {
	case !r.isFleet():
	case !isComparison:
		v.overview = r.clusters()
	case r.Verbose:
		v.overview, v.inventory = r.environments(), r.clusters()
	default:
		v.overview = r.environments()
	}
	if n := unchangedResults + unchangedResources; n > 0 {
		noun := map[bool]string{true: "environment", false: "resource"}[r.isFleet()]
		v.folded = fmt.Sprintf("No change to %s.", plural(n, noun))
	}
	v.defaults = r.defaults()
	return v
}

func (r *Report) section(result *check.Result) section {
	s := section{resources: result.Resources, waived: result.Waived, unchecked: mergeUnchecked(result.Unchecked)}
	s.rehearsal = result.Rehearsal
	if r.isFleet() || result.Environment != "" {
		s.title = title(result)
	}
	if result.Baseline != "" && !r.Verbose {
		isUnchanged := func(resource check.Resource) bool { return !resource.Changed() }
		s.resources = slices.DeleteFunc(slices.Clone(s.resources), isUnchanged)
	}
	s.findings = slices.DeleteFunc(slices.Clone(result.Findings), func(f check.Finding) bool { return r.folds(&f) })
	return s
}

// folds reports whether f is only counted. What fails the check is always shown.
func (r *Report) folds(f *check.Finding) bool {
	fails := f.IsError() || f.Level() == finding.Warning && r.FailOn >= check.FailOnWarning
	return f.Preexisting && !fails && !r.Verbose
}

// deservesSection reports whether one of many results is more than a line in the overview, or a count.
func (r *Report) deservesSection(result *check.Result, s section) bool {
	if len(s.findings) > 0 || result.IsIncomplete() || s.rehearsal != nil && len(s.rehearsal.Steps) > 0 {
		return true
	}
	if result.Baseline != "" && !r.Verbose {
		return changes(result)
	}
	isDisturbed := func(resource check.Resource) bool { return resource.Action > aks.Create }
	return len(s.waived)+len(s.unchecked) > 0 || slices.ContainsFunc(s.resources, isDisturbed)
}

func changes(result *check.Result) bool {
	return slices.ContainsFunc(result.Resources, func(resource check.Resource) bool { return resource.Changed() })
}

// title names a root with its environment.
func title(result *check.Result) string {
	if result.Environment == "" {
		return result.Path
	}
	return result.Path + " (" + result.Environment + ")"
}

// unchecked is the entries of one resource that give the same reason.
type unchecked struct {
	address, reason string
	origins         []arm.Origin // at least one
	isGap           bool
	isOfRehearsal   bool
}

func (u unchecked) gapLabel() string {
	if u.isOfRehearsal {
		return "Not rehearsed"
	}
	return "Not read"
}

func mergeUnchecked(entries []check.Unchecked) (merged []unchecked) {
	positions := map[[2]string]int{}
	for _, u := range entries {
		key := [2]string{u.Address, u.Reason.String()}
		at, isKnown := positions[key]
		if !isKnown || u.Address == "" {
			at, positions[key] = len(merged), len(merged)
			merged = append(merged, unchecked{address: key[0], reason: key[1]})
		}
		entry := &merged[at]
		entry.isGap, entry.isOfRehearsal = entry.isGap || u.IsGap(), u.Need == check.NeedsRehearsal
		if !slices.Contains(entry.origins, u.Origin) {
			entry.origins = append(entry.origins, u.Origin)
		}
	}
	return merged
}

// place says which resource an entry is about, and where it is written.
func (u unchecked) place() string {
	var places []string
	for _, origin := range u.origins {
		if text := origin.String(); origin.File != "" && !slices.Contains(places, text) {
			places = append(places, text)
		}
	}
	if u.address == "" || len(places) == 0 {
		return u.address + finding.Series(places).String()
	}
	return u.address + " (" + finding.Series(places).String() + ")"
}

// defaultGroup is the resources for which AKS fills in the same values.
type defaultGroup struct {
	list      string
	resources []string
}

// subject names the group's resources.
func (g defaultGroup) subject() string {
	if others := len(g.resources) - 1; others > 0 {
		return fmt.Sprintf("%s and %d more", g.resources[0], others)
	}
	return g.resources[0]
}

// defaults returns the upgrade channels that AKS chooses or, if asked, all that it fills in.
func (r *Report) defaults() (groups []defaultGroup) {
	const upgradeChannels arm.Path = "properties.autoUpgradeProfile"
	positions := map[string]int{}
	for _, result := range r.Results {
		for i := range result.Resources {
			resource := &result.Resources[i]
			var items []string
			for _, d := range resource.Defaults {
				if r.Verbose || d.Path.Parent() == upgradeChannels {
					items = append(items, d.Field+"="+brief(d.Value))
				}
			}
			if len(items) == 0 {
				continue
			}
			list, name := strings.Join(items, ", "), resource.Address
			if r.isFleet() {
				name += " in " + title(result)
			}
			if _, isKnown := positions[list]; !isKnown {
				positions[list] = len(groups)
				groups = append(groups, defaultGroup{list: list})
			}
			groups[positions[list]].resources = append(groups[positions[list]].resources, name)
		}
	}
	return groups
}
