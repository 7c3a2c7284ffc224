package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// ConnectionArguments are the arguments of a provider block that decide where, and as
// whom, its requests go.
var ConnectionArguments = []string{
	"subscription_id", "tenant_id", "client_id", "environment", "metadata_host",
	"use_cli", "use_msi", "use_oidc", "use_aks_workload_identity",
}

// reviewProviders reports a switch to Slipway's provider that is no longer whole. Config and state may be nil.
func reviewProviders(config *terraform.Config, instances []*terraform.Instance, state *terraform.State) []Finding {
	theirs := map[string]*terraform.Provider{}
	var ours []*terraform.Provider
	for _, instance := range instances {
		switch provider := instance.Provider; {
		case instance.FromPlanFile || instance.Action == terraform.Delete:
		case provider.Type() == "azurerm":
			theirs[provider.Alias] = provider
		case provider.Type() == "slipway" && !slices.Contains(ours, provider):
			ours = append(ours, provider)
		}
	}
	var findings []Finding
	for _, provider := range ours {
		if other := theirs[provider.Alias]; other != nil {
			findings = append(findings, compareConnections(provider, other)...)
		}
	}
	return append(findings, lostOverrides(config, instances, state)...)
}

func compareConnections(ours, theirs *terraform.Provider) []Finding {
	differing := slices.DeleteFunc(slices.Clone(ConnectionArguments), func(name string) bool {
		return arm.Compare(attribute(theirs.Config, name), attribute(ours.Config, name)) < arm.Different
	})
	if len(differing) == 0 {
		return nil
	}
	return []Finding{{Address: strings.TrimSuffix("provider.slipway."+ours.Alias, "."), Finding: finding.Finding{
		Rule: providersDiffer, Field: differing[0], Origin: cmp.Or(ours.Origin, theirs.Origin),
		Related: []finding.Place{{Origin: theirs.Origin, Label: finding.Plain("azurerm's provider block")}},
		Problem: finding.Textf("The slipway and azurerm providers differ in %s, so clusters may go to another "+
			"subscription than their networks, or under another identity.", finding.Series(differing)),
		Fix: finding.Plain(
			"Give the provider \"slipway\" block the same settings, as `slipway migrate --to slipway` does."),
	}}}
}

// lostOverrides reports the resources of downloaded modules that are about to go back to azurerm.
func lostOverrides(
	config *terraform.Config, instances []*terraform.Instance, state *terraform.State,
) (findings []Finding) {
	if config == nil || state == nil {
		return nil
	}
	onSlipway := map[terraform.Address]bool{}
	for _, object := range state.Objects {
		onSlipway[object.Address] = object.Provider != nil && object.Provider.Type() == "slipway"
	}
	for _, instance := range instances {
		if instance.Address.Data || !onSlipway[instance.Address] || instance.Provider.Type() != "azurerm" ||
			!config.IsInstalled(instance.Origin.File) {
			continue
		}
		findings = append(findings, Finding{Address: instance.Address.String(), Finding: finding.Finding{
			Rule: overrideLost, Origin: instance.Call,
			Problem: finding.Textf("The state has this on Slipway's provider, but %s has no slipway_override.tf: "+
				"init removes it when it downloads the module again. "+
				"The next apply goes back to azurerm without a word.",
				filepath.Dir(instance.Origin.File)),
			Fix: finding.Plain("Run `slipway migrate --to slipway --write` after every init, " +
				"or keep a copy of the module in the repository."),
		}})
	}
	return findings
}
