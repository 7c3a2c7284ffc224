package check

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/aks/evidence"
	"github.com/slipway-aks/slipway/internal/aks/quota"
	"github.com/slipway-aks/slipway/internal/azapi"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/kubeprovider"
	"github.com/slipway-aks/slipway/internal/rollout"
	"github.com/slipway-aks/slipway/internal/terraform"
)

const (
	terraformManual  = "https://developer.hashicorp.com/terraform/language/"
	kubernetesManual = "https://kubernetes.io/docs/concepts/"
	armManual        = "https://learn.microsoft.com/azure/azure-resource-manager/"
)

// The rules that need both sides of a change, or a whole configuration.
var (
	nameCollision = finding.ToolRule("replacement-name-collision", finding.Fails,
		"https://github.com/Azure/terraform-azurerm-aks/issues/389",
		"A cluster or pool that is replaced under create_before_destroy needs a new name, "+
			"because the old one still exists.")
	nameTaken = finding.ToolRule("name-already-taken", finding.Fails, terraformManual+"modules/develop/refactoring",
		"Two resources cannot manage one cluster or pool, so one whose address changes needs a moved block.")
	destroyPrevented = finding.ToolRule("destroy-prevented", finding.Fails, terraformManual+"meta-arguments/lifecycle",
		"A plan fails if it would replace or destroy a resource that has prevent_destroy.")
	replacement = finding.ToolRule("replacement", finding.Harms, terraformManual+"resources/behavior",
		"Replacing a cluster or pool destroys it with everything that runs on it.")
	deletion = finding.ToolRule("deletion", finding.Harms, terraformManual+"resources/behavior",
		"A cluster or pool that leaves the configuration is destroyed with everything that runs on it.")
	poolLost = finding.ToolRule("pool-lost-with-cluster", finding.Harms,
		"https://learn.microsoft.com/azure/aks/delete-cluster",
		"A cluster's pools are deleted with it, even those that the plan leaves alone.")
	locked = finding.ToolRule("resource-locked", finding.Harms, armManual+"management/lock-resources",
		"Under a management lock no cluster or pool can be deleted, rotated or replaced. "+
			"Under a ReadOnly lock none can be created or changed either.")
)

// The rules about resources that get in each other's way.
var (
	dependencyMissing = finding.ToolRule("dependency-missing", finding.Fails, armManual+"templates/resource-dependency",
		"What lies in a new cluster, reads it, or is needed by it must be ordered by a reference or a dependency.")
	writesRace = finding.ToolRule("writes-race", finding.Harms,
		"https://github.com/Azure/terraform-azurerm-avm-res-containerservice-managedcluster/issues/138",
		"Some writes to one cluster, or to its network, fail if they run at the same time, so they must be ordered.")
	writersDisagree = finding.ToolRule("writers-disagree", finding.Harms,
		"https://github.com/Azure/terraform-azurerm-aks/issues/495",
		"A cluster's resource undoes what another resource sets on that cluster, unless it ignores that argument.")
	temporaryNameTaken = finding.ToolRule("temporary-name-taken", finding.Harms,
		"https://github.com/hashicorp/terraform-provider-azurerm/issues/32068",
		"A pool's temporary_name_for_rotation must differ from the name of every pool, its own included.")
	updateTargetMissing = finding.ToolRule("update-target-missing", finding.Fails,
		"https://github.com/Azure/terraform-provider-azapi/blob/v2.12.0/internal/services/azapi_update_resource.go",
		"An azapi_update_resource makes nothing, so the pool that it names must exist.")
	gatewayReset = finding.ToolRule("gateway-rules-reset", finding.Harms, "https://github.com/Azure/bicep/issues/2316",
		"Writing an application gateway again removes the rules that the ingress add-on has put there.")
	editIgnored = finding.ToolRule("edit-ignored", finding.Harms,
		"https://github.com/Azure/terraform-azurerm-avm-res-containerservice-managedcluster/issues/188",
		"An edit to an argument that ignore_changes covers is never applied.")
	volatileValue = finding.ToolRule("value-changes-by-itself", finding.Harms,
		"https://developer.hashicorp.com/terraform/language/functions/timestamp",
		"An argument that comes from the clock, from chance or from the latest version changes a cluster without an edit.")
)

// The rules about templates themselves.
var (
	readsAbsent = finding.ToolRule("template-reads-absent", finding.Fails, "https://github.com/Azure/bicep/issues/4026",
		"A deployment fails if it reads a property that its cluster does not have, or a module that is switched off.")
	invalidTemplate = finding.ToolRule("template-invalid", finding.Fails,
		armManual+"troubleshooting/error-invalid-template",
		"ARM must be able to bind a template's parameters, evaluate its expressions and order its resources.")
	refusedArgument = finding.ToolRule("argument-refused", finding.Fails, armManual+"bicep/bicep-core-diagnostics",
		"Bicep does not compile a call whose arguments its module does not declare.")
	keyIgnored = finding.ToolRule("key-ignored", finding.Fails,
		armManual+"bicep/user-defined-data-types#elevate-error-level",
		"A template accepts and ignores a key that its parameter's type does not have, unless the type is sealed.")
	leftRunning = finding.ToolRule("left-running", finding.Harms, armManual+"templates/deployment-modes",
		"A cluster or pool that leaves a template, or gets a new name, is not deleted by an incremental deployment.")
)

// The rules that need a snapshot.
var (
	driftUndone = finding.ToolRule("drift-undone", finding.Harms, terraformManual+"state/purpose",
		"An apply undoes what was changed in Azure and not in the code.")
	poolNotDeclared = finding.ToolRule("pool-not-declared", finding.Harms, terraformManual+"import",
		"Each pool of a cluster is declared somewhere, or no apply ever changes it.")
	clusterNotDeclared = finding.ToolRule("cluster-not-declared", finding.Harms, terraformManual+"import",
		"Each cluster of the snapshot is declared by one of the roots below the folder that is checked.")
	dataSourceNotFound = finding.ToolRule("data-source-not-found", finding.Fails, terraformManual+"data-sources",
		"What a data source reads exists when the plan is made.")
	referenceNotFound = finding.ToolRule("reference-not-found", finding.Fails,
		armManual+"troubleshooting/error-not-found",
		"What a cluster or pool refers to or lies in exists, or is made by the same change.")
	unsettled = finding.ToolRule("provisioning-not-succeeded", finding.Harms,
		"https://learn.microsoft.com/azure/aks/manage-abort-operations",
		"The last operation on a cluster or pool has ended, and has succeeded.")
	quotaExceeded = &finding.Rule{
		ID: "quota-exceeded", Outcome: finding.Refused, Code: quota.Code,
		Evidence: evidence.Issue("1ChristianAlex/motordesk", 14),
		Summary:  "A change fits the subscription's vCPU quotas, with the smallest surge and the stand-in of a rotation.",
	}
	quotaTight = &finding.Rule{
		ID: "quota-may-run-out", Outcome: finding.Harms, Evidence: evidence.Manual("upgrade-aks-node-pools-rolling"),
		Summary: "A change fits the vCPU quotas in any order, with its whole surge and each autoscaler at its maximum.",
	}
)

// The rules that a rehearsal reports, given a cluster's workloads.
var (
	DrainBlocked = finding.ToolRule("drain-blocked", finding.Fails, kubernetesManual+"scheduling-eviction/api-eviction/",
		"An operation fails if a disruption budget never lets one of its nodes be drained.")
	BudgetSparesNoPod = &finding.Rule{
		ID: "budget-spares-no-pod", Outcome: finding.Harms, Evidence: evidence.Issue("Azure/AKS", 4805),
		Summary: "AKS may refuse an upgrade while any disruption budget in the cluster can never allow an eviction.",
	}
	PodUnschedulable = finding.ToolRule("pod-unschedulable", finding.Fails,
		kubernetesManual+"scheduling-eviction/kube-scheduler/",
		"Each pod that had a node before a change has one afterwards.")
	WorkloadInterrupted = finding.ToolRule("workload-interrupted", finding.Harms,
		kubernetesManual+"workloads/pods/disruptions/",
		"A workload keeps a ready pod while its nodes are drained only if it has two replicas and a disruption budget.")
	PodNotReplaced = finding.ToolRule("pod-not-replaced", finding.Harms, kubernetesManual+"workloads/pods/",
		"A pod that has no controller is gone for good once its node is drained.")
)

// The rules about Slipway's own settings.
var (
	providersDiffer = finding.ToolRule("provider-blocks-differ", finding.Harms,
		terraformManual+"providers/configuration",
		"The slipway and azurerm provider blocks should name the same subscription, cloud and identity.")
	overrideLost = finding.ToolRule("provider-override-lost", finding.Harms, terraformManual+"files/override",
		"A downloaded module stays on Slipway's provider only while its slipway_override.tf is there, "+
			"and init removes that file.")
	badWaiver = finding.ToolRule("waiver-not-applied", finding.Harms, "",
		"A waiver needs a rule that exists and a reason, and ends on its expiry date.")
)

// RuleGroup is the rules about one of the parties to a change.
type RuleGroup struct {
	Title string
	Rules []*finding.Rule // by ID
}

// RuleGroups returns every rule that a finding can name.
var RuleGroups = sync.OnceValue(func() []RuleGroup {
	costs := []*finding.Rule{
		nameCollision, nameTaken, destroyPrevented, replacement, deletion, poolLost, locked,
		azurerm.Rotation, aks.NodesReimaged, aks.DisruptiveChange,
	}
	groups := []RuleGroup{
		{"The cost of a change", costs},
		{"AKS", slices.Clone(aks.Rules())},
		{"The azurerm provider", slices.Clone(azurerm.Rules())},
		{"The azapi provider", azapi.Rules()},
		{"Providers configured from a cluster", kubeprovider.Rules()},
		{"Order and ownership", []*finding.Rule{
			dependencyMissing, writesRace, writersDisagree, temporaryNameTaken, gatewayReset, addressInUse,
			updateTargetMissing,
		}},
		{"Access", []*finding.Rule{accessInterrupted, serviceAccountUnfederated}},
		{"Terraform", append(terraform.Rules(), editIgnored, volatileValue)},
		{"Bicep and ARM", []*finding.Rule{invalidTemplate, refusedArgument, keyIgnored, leftRunning, readsAbsent}},
		{"A snapshot", []*finding.Rule{
			driftUndone, poolNotDeclared, clusterNotDeclared, dataSourceNotFound, referenceNotFound, unsettled,
			quotaExceeded, quotaTight,
		}},
		{"A rehearsal", []*finding.Rule{DrainBlocked, BudgetSparesNoPod, PodUnschedulable, WorkloadInterrupted, PodNotReplaced}},
		{"Slipway", slices.Concat(rollout.Rules(), []*finding.Rule{providersDiffer, overrideLost, badWaiver})},
	}
	for _, group := range groups {
		slices.SortFunc(group.Rules, func(a, b *finding.Rule) int { return strings.Compare(a.ID, b.ID) })
	}
	return groups
})

var rulesByID = sync.OnceValue(func() map[string]*finding.Rule {
	rules := map[string]*finding.Rule{}
	for _, group := range RuleGroups() {
		for _, rule := range group.Rules {
			rules[rule.ID] = rule
		}
	}
	return rules
})

// FindRule returns the rule or subrule with the given ID.
func FindRule(id string) (*finding.Rule, bool) {
	rule, ok := rulesByID()[id]
	return rule, ok
}

// RuleIDs returns the ID of every rule and subrule, in order.
func RuleIDs() []string { return slices.Sorted(maps.Keys(rulesByID())) }
