package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/terraform"
)

const lifecycleManual = "https://developer.hashicorp.com/terraform/language/meta-arguments/lifecycle"

// The rules that need both sides of a change, or a whole configuration.
var (
	nameCollision = toolRule("replacement-name-collision", arm.SeverityError, "https://github.com/Azure/terraform-azurerm-aks/issues/389",
		"A cluster or pool that is replaced under create_before_destroy needs a new name, because the old one still exists.")
	nameTaken = toolRule("name-already-taken", arm.SeverityError, "https://developer.hashicorp.com/terraform/language/modules/develop/refactoring",
		"Two resources cannot manage one cluster or pool, so one whose address changes needs a moved block.")
	destroyPrevented = toolRule("destroy-prevented", arm.SeverityError, lifecycleManual,
		"A plan fails if it would replace or destroy a resource that has prevent_destroy.")
	replacement = toolRule("replacement", arm.SeverityWarning, "https://developer.hashicorp.com/terraform/language/resources/behavior",
		"Replacing a cluster or pool destroys it with everything that runs on it.")
	deletion = toolRule("deletion", arm.SeverityWarning, "https://developer.hashicorp.com/terraform/language/resources/behavior",
		"A cluster or pool that leaves the configuration is destroyed with everything that runs on it.")
	poolLost = toolRule("pool-lost-with-cluster", arm.SeverityWarning, "https://learn.microsoft.com/azure/aks/delete-cluster",
		"A cluster's pools are deleted with it, even those that the plan leaves alone.")
	rotation = toolRule("rotation", arm.SeverityWarning, "https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster",
		"Rotating a pool replaces every one of its nodes, though the plan shows an update in place.")
	reimage = toolRule("reimage", arm.SeverityWarning, "https://learn.microsoft.com/azure/aks/upgrade-aks-cluster",
		"Some changes in place make AKS drain and rebuild nodes.")
	hazard          = azurerm.DisruptiveChange
	providersDiffer = toolRule("provider-blocks-differ", arm.SeverityWarning, "https://developer.hashicorp.com/terraform/language/providers/configuration",
		"The slipway and azurerm provider blocks should name the same subscription, cloud and identity.")
	overrideLost = toolRule("provider-override-lost", arm.SeverityWarning, "https://developer.hashicorp.com/terraform/language/files/override",
		"A downloaded module stays on Slipway's provider only while its slipway_override.tf is there, and init removes that file.")
	badWaiver = toolRule("waiver-not-applied", arm.SeverityWarning, "",
		"A waiver needs a rule that exists and a reason, and ends on its expiry date.")
)

func toolRule(id string, severity arm.Severity, link, summary string) arm.Rule {
	return arm.Rule{ID: id, Severity: severity, Summary: summary, Evidence: arm.Evidence{Grade: arm.Tool, Link: link}}
}

// finding starts a finding of one of this package's rules.
func finding(rule arm.Rule, origin arm.Origin, message, fix string) arm.Finding {
	return arm.Finding{Rule: rule.ID, Severity: rule.Severity, Origin: origin, Message: message, Fix: fix}
}

// RuleGroup is the rules about one of the parties to a change.
type RuleGroup struct {
	Title string
	Rules []arm.Rule // by ID
}

// RuleGroups returns every rule that a finding can name.
var RuleGroups = sync.OnceValue(func() []RuleGroup {
	groups := []RuleGroup{
		{"The cost of a change", []arm.Rule{nameCollision, nameTaken, destroyPrevented, replacement, deletion, poolLost, rotation, reimage, hazard, locked}},
		{"AKS", aks.Rules()},
		{"The azurerm provider", azurerm.ArgumentRules()},
		{"Terraform", terraform.Rules()},
		{"Bicep and ARM", []arm.Rule{invalidTemplate, refusedArgument, ignoredKey, leftRunning}},
		{"Slipway", append(azurerm.RouteRules(), providersDiffer, overrideLost, badWaiver)},
	}
	for _, group := range groups {
		slices.SortFunc(group.Rules, func(a, b arm.Rule) int { return strings.Compare(a.ID, b.ID) })
	}
	return groups
})

// FindRule returns the rule with the given ID.
func FindRule(id string) (arm.Rule, bool) {
	for _, group := range RuleGroups() {
		if i := slices.IndexFunc(group.Rules, func(rule arm.Rule) bool { return rule.ID == id }); i >= 0 {
			return group.Rules[i], true
		}
	}
	return arm.Rule{}, false
}

// RuleIDs returns the ID of every rule.
func RuleIDs() []string {
	var ids []string
	for _, group := range RuleGroups() {
		for _, rule := range group.Rules {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}
