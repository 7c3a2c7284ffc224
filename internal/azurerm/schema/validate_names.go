package schema

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// unknownArgument returns the finding for a name that no version has in block.
func (c *Config) unknownArgument(block *field, name string, a argument) finding.Finding {
	problem := finding.Textf("%s has no argument %s.", c.Version, a.at)
	for parent, f := range c.Resource.compiled(c.Version).descendants() {
		if f.name == name && f.accepted && parent.accepted && f.use != useReadOnly {
			return a.finding(ruleArgumentUnknown, problem, finding.Textf("Did you mean %s?", f.at))
		}
	}
	var names []string
	for _, f := range block.inSchema {
		if f.use != useReadOnly {
			names = append(names, f.name)
		}
	}
	if nearest := arm.Nearest(name, names); nearest != "" {
		return a.finding(ruleArgumentUnknown, problem, finding.Textf("Did you mean %s?", nearest))
	}
	return a.finding(ruleArgumentUnknown, problem, finding.Plain("Remove it."))
}

// notInVersion reports a name that only other versions have.
func (v *validation) notInVersion(block *field, a argument) {
	f := a.field
	lacks := finding.Textf("%s has no argument %s", v.Version, a.at)
	dropped, isDropped := f.dropped()
	isDropped = isDropped && !v.Version.before(dropped)
	old := slices.IndexFunc(block.inSchema, func(old *field) bool { return old.renamedTo == arm.Path(f.name) })
	switch {
	case isDropped && f.renamedTo != "":
		fix := finding.Textf("Write %s instead. `slipway migrate --to azurerm@%d` does that for you.",
			f.renamedTo, dropped.Major)
		if successor := block.find(f.renamedTo); !successor.accepted {
			fix = finding.Textf("Use %s or later, and write %s instead.", successor.arrival(v.Version), f.renamedTo)
		}
		v.report(ruleArgumentRenamed, a,
			finding.Textf("%s: azurerm %d renamed it to %s.", lacks, dropped.Major, f.renamedTo), fix)
	case isDropped:
		v.report(ruleArgumentRemoved, a, finding.Textf("%s: azurerm %d removed it.", lacks, dropped.Major),
			finding.Sentences(finding.Plain("Remove it."), finding.Plain(f.advice())))
	case old >= 0:
		name := block.inSchema[old].name
		v.report(ruleArgumentRenamed, a,
			finding.Textf("%s: until %s, its name is %s.", lacks, f.arrival(v.Version), name),
			finding.Textf("Write %s instead, or upgrade azurerm.", name))
	default:
		v.report(ruleArgumentUnknown, a, finding.Textf("%s: it needs %s or later.", lacks, f.arrival(v.Version)),
			finding.Plain("Upgrade azurerm, or remove it."))
	}
}

// spelling reports an old or retired name that the version accepts.
func (v *validation) spelling(block, a argument) {
	f := a.field
	switch {
	case f.renamedTo != "" && v.spellingsConflict(block, a):
		v.report(ruleArgumentsConflict, a,
			finding.Textf("%s and %s are two spellings of one argument, and both are set.", a.at, f.successor()),
			finding.Textf("Keep only %s.", f.renamedTo),
			argument{at: f.successor(), value: block.value.Get(f.renamedTo)})
	case !v.Version.slipway:
	case f.renamedTo != "":
		dropped, _ := f.dropped()
		v.report(ruleArgumentDeprecated, a,
			finding.Textf("%s is an old spelling: azurerm %d calls it %s.", a.at, dropped.Major, f.renamedTo),
			finding.Textf("Write %s instead. That plans no change.", f.renamedTo))
	case f.retirement != nil && !f.retirement.allows(a.value):
		v.retired(a, finding.Plain(f.retirement.advice))
	case f.retirement != nil:
		v.report(ruleArgumentDeprecated, a, finding.Textf("%s has no effect, and azurerm 4 removed it.", a.at),
			finding.Plain("Remove it. That plans no change."))
	}
}

// spellingsConflict reports whether the newest spelling is written beside an old
// one. Slipway lets that pass unless they are known to differ.
func (v *validation) spellingsConflict(block, old argument) bool {
	path := old.field.renamedTo
	current, value := block.field.find(path), block.value.Get(path)
	if !IsWritten(value) || !v.Version.slipway {
		return IsWritten(value) && current.accepted
	}
	meant := old.field.writeRenamed(arm.Object(), old.value).Get(path)
	return meant.WhollyKnown() && value.WhollyKnown() && !current.same(meant, value)
}

func (r *retirement) allows(value arm.Value) bool {
	matches := func(harmless arm.Value) bool {
		return harmless.Equal(value) || arm.IsZero(harmless) && arm.IsZero(value)
	}
	return r.harmless == nil || value.IsUnknown() || slices.ContainsFunc(r.harmless, matches)
}

func (v *validation) retired(a argument, advice finding.Text) {
	problem := finding.Textf("%s is %s, which asks for a feature that AKS has retired.", a.at, a.value)
	found := a.finding(ruleArgumentRetired, problem, advice)
	found.OnlyIfNew = true
	v.findings = append(v.findings, found)
}
