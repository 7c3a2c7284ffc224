package azurerm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
)

// The rules of Slipway's provider. Those that refuse cannot be ignored: each
// has a way out of its own.
const (
	RuleReplacementNotAllowed = "cluster-replacement-not-allowed"
	RuleDisruptionNotAllowed  = "disruptive-change-not-allowed"
	RulePoolNameTaken         = "pool-name-taken"
	RuleAlreadyExists         = "resource-already-exists"

	RuleSameNameReplacement = "same-name-replacement"
	RuleDisruptiveChange    = "disruptive-change"
	RulePoolRotation        = "pool-rotation"
	RuleDefaultPoolSwitched = "default-pool-switched"
	RuleUnfinishedChange    = "unfinished-change"
)

// DisruptiveChange holds whichever tool makes the change.
var DisruptiveChange = arm.Rule{
	ID: RuleDisruptiveChange, Severity: arm.SeverityWarning,
	Summary:  "Some changes that keep the cluster rebuild its nodes, drop connections or cannot be undone.",
	Evidence: arm.Evidence{Grade: arm.Documented, Link: "https://learn.microsoft.com/azure/aks/node-disruption-policy"},
}

// RouteRules describes the other rules that [Change.Route] reports beside the model's.
func RouteRules() []arm.Rule {
	describe := func(id string, severity arm.Severity, link, summary string) arm.Rule {
		return arm.Rule{ID: id, Severity: severity, Summary: summary, Evidence: arm.Evidence{Grade: arm.Tool, Link: link}, Holds: "with provider = slipway"}
	}
	const (
		lifecycle = "https://developer.hashicorp.com/terraform/language/meta-arguments/lifecycle"
		manual    = "https://learn.microsoft.com/azure/aks/"
	)
	return []arm.Rule{
		describe(RuleAlreadyExists, arm.SeverityError, "https://developer.hashicorp.com/terraform/cli/import", "A create never takes over a cluster or pool that exists."),
		describe(RuleReplacementNotAllowed, arm.SeverityError, lifecycle, "A change that needs a new cluster goes ahead only if allow_cluster_replacement lists the cluster."),
		describe(RuleDefaultPoolSwitched, arm.SeverityWarning, manual+"use-system-pools", "Naming another system pool as default_node_pool changes neither pool."),
		describe(RuleDisruptionNotAllowed, arm.SeverityError, manual+"node-disruption-policy", "A one-way or disruptive route that azurerm would not take goes ahead only if allow_disruptive_changes lists the cluster."),
		describe(RulePoolNameTaken, arm.SeverityError, manual+"resize-node-pool", "A rotation needs a name that no other pool has."),
		describe(RulePoolRotation, arm.SeverityWarning, manual+"resize-node-pool", "A setting that is fixed when a pool is created is changed by moving the workloads to a new pool."),
		describe(RuleSameNameReplacement, arm.SeverityWarning, lifecycle, "A replacement under the same name either deletes first or, with create_before_destroy, fails."),
		describe(RuleUnfinishedChange, arm.SeverityWarning, manual+"resize-node-pool", "A failed operation, or a rotation that was cut off, is finished by the next apply."),
	}
}

// IsWaivable reports whether ignore_rules has any effect on a rule.
func IsWaivable(rule string) bool {
	return !slices.Contains([]string{RuleReplacementNotAllowed, RuleDisruptionNotAllowed, RulePoolNameTaken, RuleAlreadyExists}, rule)
}

// Waives reports whether the user has switched a rule off.
func (c Consent) Waives(rule string) bool {
	return IsWaivable(rule) && slices.Contains(c.IgnoreRules, rule)
}

func (r *router) waives(rule string) bool { return r.Consent.Waives(rule) }

func (r *router) refuses(f arm.Finding) bool {
	return f.Severity == arm.SeverityError && !r.waives(f.Rule)
}

// report records a finding. Of two about the same thing the later stays, since
// it names the pool that lasts rather than the temporary one.
func (r *router) report(f arm.Finding) {
	if r.waives(f.Rule) {
		return
	}
	i := slices.IndexFunc(r.route.Findings, func(other arm.Finding) bool {
		return other.Rule == f.Rule && other.Field == f.Field && (other.Message == f.Message || other.Path == f.Path && f.Path != "")
	})
	switch {
	case i < 0:
		r.route.Findings = append(r.route.Findings, f)
	case f.Severity >= r.route.Findings[i].Severity:
		r.route.Findings[i] = f
	}
}

func (r *router) say(severity arm.Severity, rule string, about alteration, fix, format string, args ...any) {
	r.report(arm.Finding{
		Rule: rule, Severity: severity, Field: about.field, Origin: about.origin,
		Message: arm.WithoutPlaceholders(fmt.Sprintf(format, args...)), Fix: arm.WithoutPlaceholders(fix),
	})
}

func (r *router) lists(clusters []string) bool {
	return slices.ContainsFunc(clusters, func(name string) bool { return strings.EqualFold(name, r.world.id.Name()) })
}

func (r *router) optIn(argument string) string {
	return fmt.Sprintf("set %s = [%q] in the provider block, or SLIPWAY_%s=%s in the environment.",
		argument, r.world.id.Name(), strings.ToUpper(argument), r.world.id.Name())
}

func (r *router) replaceCluster(causes []alteration) {
	r.escalate(EffectReplace, fieldsOf(causes)...)
	if r.lists(r.Consent.Replace) {
		r.warnOfSameName(causes, "name", "resource_group_name")
		return
	}
	safeRoute := cmp.Or(causes[0].Route, "Add the new cluster as a second resource, move the workloads, then remove the first.")
	if slices.ContainsFunc(causes, func(a alteration) bool { return a.To.IsUnknown() }) {
		safeRoute = "If the value will stay the same, apply what it depends on first, with -target. Otherwise: " + safeRoute
	}
	r.say(arm.SeverityError, RuleReplacementNotAllowed, causes[0], safeRoute+" To destroy it all the same, "+r.optIn("allow_cluster_replacement"),
		"%s, which only a new cluster can have. That would destroy cluster %s and all that runs on it.", describe(causes...), r.ID.Name())
}

func (r *router) warnOfSameName(causes []alteration, identifiers ...arm.Path) {
	if len(r.renamed(identifiers...)) == 0 {
		warning := SameNameReplacement(r.ID, describe(causes...))
		warning.Field, warning.Origin = causes[0].field, causes[0].origin
		r.report(warning)
	}
}

// SameNameReplacement returns the warning for a resource that is replaced under
// its own ID. A provider is not told whether create_before_destroy is set.
func SameNameReplacement(id arm.ID, because string) arm.Finding {
	noun, loss := "cluster", "the cluster and its workloads are deleted first"
	if id.Type().Is(aks.Pools) {
		noun, loss = "pool", "the pool is deleted first, and its nodes are not drained"
	}
	return arm.Finding{
		Rule: RuleSameNameReplacement, Severity: arm.SeverityWarning, Field: "name",
		Message: arm.WithoutPlaceholders(fmt.Sprintf("This replaces %s %s under the same name, because %s. If the plan shows -/+, %s. "+
			"If it shows +/-, the apply will fail because the name is taken; create_before_destroy may be inherited from a resource that depends on this one.",
			noun, id.Name(), because, loss)),
		Fix: "Give the new " + noun + " another name, so that both can exist while the workloads move.",
	}
}

// AlreadyExists returns the finding for a create whose name is taken. It is a
// warning, since the same plan may delete what has the name.
func AlreadyExists(id arm.ID) arm.Finding {
	return arm.Finding{
		Rule: RuleAlreadyExists, Severity: arm.SeverityWarning, Field: "name",
		Message: fmt.Sprintf("%s exists already, and a create never takes over what exists. A replacement with create_before_destroy needs another name.", id.Name()),
		Fix:     ImportAdvice(id),
	}
}

// ImportAdvice gives the command that puts a resource into the state. A provider
// is not told addresses, but Terraform prints one above each diagnostic.
func ImportAdvice(id arm.ID) string {
	return "To manage it here, run this with the address shown above (tofu takes the same), then apply again:\n\n" +
		"  terraform import ADDRESS '" + strings.ReplaceAll(string(id), "'", `'\''`) + "'"
}

// Blame returns the argument that Azure's refusal of a request is about, or "".
func (c *Change) Blame(id arm.ID, body arm.Value, err error) string {
	refusal, ok := errors.AsType[*arm.Error](err)
	spell := c.Speller(id, body)
	if !ok || spell == nil {
		return ""
	}
	for _, said := range append([]arm.Error{*refusal}, refusal.Details...) {
		// AKS writes targets with and without "properties", and a pool's without its index.
		target := arm.Path(strings.TrimPrefix(said.Target, "properties."))
		if rest, isPool := target.Under("agentPoolProfile"); isPool {
			if target = rest; id.Type().Is(aks.Clusters) {
				target = arm.Path("agentPoolProfiles[0]").Join(rest)
			}
		}
		if target == "" {
			continue
		}
		if field := cmp.Or(spell(id.Type(), "properties."+target), spell(id.Type(), target)); field != "" {
			return field
		}
	}
	return ""
}

// weigh announces what alterations in place will cost. A risk needs consent only
// on a route that azurerm would not take, so that what it applies still applies.
func (r *router) weigh(alterations []alteration) {
	for _, a := range alterations {
		if a.Cost == aks.Reimage {
			r.escalate(EffectReimage, a.field)
		}
		var risks []string
		if a.Hazard != "" {
			risks = append(risks, a.Hazard)
		}
		isOurs := a.reaction == Replace || len(a.Steps) > 0
		if a.OneWay && (isOurs || a.Cost == aks.Reimage) {
			risks = append(risks, "cannot be undone")
		}
		switch {
		case len(risks) > 0 && isOurs && !r.lists(r.Consent.Disrupt):
			r.say(arm.SeverityError, RuleDisruptionNotAllowed, a, "To go ahead, "+r.optIn("allow_disruptive_changes"),
				"%s. AKS can do that and keep the cluster%s, but it %s.", describe(a), bySteps(a), strings.Join(risks, ", and "))
		case len(risks) > 0:
			r.say(arm.SeverityWarning, RuleDisruptiveChange, a, adviceOn(a), "%s. The cluster stays%s, but this %s.", describe(a), bySteps(a), strings.Join(risks, ", and "))
		case a.Cost == aks.Reimage && !strings.HasSuffix(a.field, "orchestrator_version"): // an upgrade is expected to
			r.say(arm.SeverityWarning, RuleDisruptiveChange, a, adviceOn(a), "%s. AKS drains and rebuilds nodes for that.", describe(a))
		}
	}
}

func bySteps(a alteration) string {
	if len(a.Steps) == 0 {
		return ""
	}
	steps := make([]string, len(a.Steps))
	for i, step := range a.Steps {
		steps[i] = step.Does
	}
	return " (Slipway will first " + strings.Join(steps, ", then ") + ")"
}

// adviceOn leaves out a route that the provider follows by itself.
func adviceOn(a alteration) string {
	if a.reaction != Update || len(a.Steps) > 0 {
		return ""
	}
	return a.Route
}
