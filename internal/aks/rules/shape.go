package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/aks/analysis"
	"github.com/slipway-aks/slipway/internal/aks/catalog"
	"github.com/slipway-aks/slipway/internal/aks/evidence"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

const (
	strictDecoding    = "2024-01-01" // the first api-version that refuses unknown properties
	firstDatedPreview = "2023-03-02" // the oldest preview whose end is on record
	firstWithdrawal   = "2025-02-03" // and that end
)

// describedTypes are the types that the catalog describes.
var describedTypes = []arm.Type{arm.Clusters, arm.Pools, arm.MaintenanceWindows}

// shapeRules hold a request against the catalog's description of its api-version.
func shapeRules() []rule {
	return []rule{{
		ID:       "api-version-retired",
		Summary:  "A preview api-version stops working on its announced day, about a year after its release.",
		Evidence: evidence.Issue("hashicorp/terraform-provider-azurerm", 27921), Code: "NoRegisteredProviderFound",
		Check: eachAPIVersion(func(p *pass, at property, api catalog.API) {
			switch {
			case !api.End.IsZero() && !p.Date().Before(api.End):
				p.Report(at,
					textf("api-version %s was withdrawn on %s.", p.APIVersion(), api.End.Format(time.DateOnly)),
					useStableAPI(p), analysis.If(catalog.MayHaveSlipped(api.End, p.Date()), analysis.Unproven))
			case predatesRecords(api) && !p.IsBefore(firstWithdrawal):
				p.Report(at, textf("api-version %s is older than previews that have been withdrawn.", p.APIVersion()),
					useStableAPI(p), analysis.Unproven)
			}
		}),
	}, {
		ID:       "api-version-ending",
		Summary:  "A preview api-version that will stop working within 90 days is pointed out.",
		Evidence: evidence.Manual("concepts-preview-api-life-cycle"), Outcome: finding.Harms,
		Check: eachAPIVersion(func(p *pass, at property, api catalog.API) {
			if p.Date().Before(api.End) && p.Date().AddDate(0, 0, 90).After(api.End) {
				p.Report(at,
					textf("api-version %s stops working on %s.", p.APIVersion(), api.End.Format(time.DateOnly)),
					useStableAPI(p))
			}
		}),
	}, {
		ID:       "api-version-unknown",
		Summary:  "The api-version must be one that AKS serves.",
		Evidence: evidence.Schema(), Code: "NoRegisteredProviderFound",
		Check: eachAPIVersion(func(p *pass, at property, api catalog.API) {
			switch {
			case api.Known || api.Newer || p.APIVersion() == "":
			case api.WellFormed(): // Azure serves a few that it never published
				p.Report(at, textf("AKS has published no api-version %s.", p.APIVersion()), useStableAPI(p),
					analysis.Unproven)
			default:
				p.Report(at, textf("%q is not an api-version of AKS.", p.APIVersion()), useStableAPI(p))
			}
		}),
	}, {
		ID:       "property-unknown",
		Summary:  "A request may hold only the properties that its api-version has.",
		Evidence: evidence.ReleaseNote("2024-02-07"), Code: "UnmarshalError", SinceAPI: strictDecoding,
		Check: eachMember(func(p *pass, m *member) {
			if m.isForeign() {
				// An unknown may turn out to be null, which is not sent.
				isUnproven := !m.at.IsKnown() || m.api.Preview || m.isBeyondCatalog()
				p.Report(m.at, textf("api-version %s has no property %s.", p.APIVersion(), m.at.Name()),
					m.spellingFix(), analysis.If(isUnproven, analysis.Unproven))
			}
		}),
	}, {
		ID:       "property-ignored",
		Summary:  "Before api-version 2024-01-01, AKS drops a property that it does not know without a word.",
		Evidence: evidence.ReleaseNote("2024-02-07"), Outcome: finding.Harms,
		Check: eachMember(func(p *pass, m *member) {
			if m.isForeign() && !catalog.APIAtLeast(p.APIVersion(), strictDecoding) {
				p.Report(m.at,
					textf("api-version %s has no property %s, so AKS will ignore it.", p.APIVersion(), m.at.Name()),
					m.spellingFix())
			}
		}),
	}, {
		ID:       "property-read-only",
		Summary:  "AKS ignores a value for a property that only it can set.",
		Evidence: evidence.Schema(), Outcome: finding.Surprises, Stage: analysis.Creation,
		Check: eachMember(func(p *pass, m *member) {
			if m.form != nil && m.form.ReadOnly() && m.at.IsKnown() && !m.at.IsOmitted() && m.isInProperties() {
				p.Report(m.at, textf("%s is set by AKS, which will ignore this value.", m.at.Name()),
					textf("Remove it."))
			}
		}),
	}, {
		ID:       "property-wrong-type",
		Summary:  "A property's value must be of its JSON type: AKS does not convert.",
		Evidence: evidence.Schema(), Code: "UnmarshalError",
		Check: eachMember(func(p *pass, m *member) {
			if wanted, isWrong := m.wantedType(); isWrong {
				p.Report(m.at, textf("%s is %s, where AKS needs %s.", m.at.Name(), describeJSON(m.at), wanted),
					textf("Give it %s.", wanted),
					analysis.If(m.at.IsOmitted() || m.isBeyondCatalog(), analysis.Unproven))
			}
		}),
	}, {
		ID:       "property-value-unknown",
		Summary:  "A property that has a fixed list of values must have one of them.",
		Evidence: evidence.ReleaseNote("2025-07-20"), Code: "InvalidParameter",
		Check: eachMember(checkChoice),
	}, {
		ID:       "property-missing",
		Summary:  "An object needs the members that the API marks as required.",
		Evidence: evidence.Reference(), Stage: analysis.Creation,
		Check: eachMember(func(p *pass, m *member) {
			isObject := m.form != nil && m.form.Kind == "object" && m.at.IfKnown().Kind() == arm.KindObject
			if !isObject || !m.isInProperties() {
				return
			}
			for _, name := range m.schema.Required(*m.api) {
				if part := m.at.Get(arm.Path(name)); part.IsOmitted() && part.Kind() != arm.KindString {
					p.Report(m.at, textf("%s lacks %s, which is required.", m.at.Name(), name), textf("Add it."))
				}
			}
		}),
	}}
}

func eachAPIVersion(check func(*pass, property, catalog.API)) analysis.Check {
	return analysis.EachRequest(describedTypes, func(p *pass, r *analysis.Resource) {
		check(p, r.Top("apiVersion"), catalog.LookupAPI(p.APIVersion()))
	})
}

func useStableAPI(p *pass) finding.Text {
	if p.Client() == arm.Azurerm {
		return textf("Upgrade azurerm, which chooses the api-version: to 4.0 or later, or at least to 3.105.")
	}
	return textf("Move to a stable api-version, such as %s. If a provider or module chooses it, upgrade that.",
		catalog.StableAPIOn(p.Date()))
}

func checkChoice(p *pass, m *member) {
	if m.form == nil || m.form.ReadOnly() || len(m.form.Values) == 0 {
		return
	}
	text := m.at.IfKnown().Text()
	if text == "" || m.at.IsSecret() || m.at.Is("Unspecified") || renamedSKU(p, m.at) != "" {
		return
	}
	allows := func(form catalog.Form) bool { return form.Allows(arm.String(text)) }
	fix := func() finding.Text { return textf("Use one of %s.", strings.Join(m.form.Values, ", ")) }
	isUnproven := m.api.Preview || m.isBeyondCatalog()
	switch isPoolMode := m.schema.Name == "mode" && m.parent.Member("vmSize") != nil; {
	case !allows(*m.form):
		// The service checks values apart from the api-version, so it may take one that another has.
		isUnproven = isUnproven || slices.ContainsFunc(m.schema.Forms, allows) ||
			p.Date().After(catalog.Date()) && isLaterRelease(text, m.form.Values)
		p.Report(m.at,
			textf("%s %s is not a value that api-version %s has.", m.at.Name(), m.at.Value(), p.APIVersion()),
			fix(), analysis.If(isUnproven, analysis.Unproven))
	case isPoolMode && !p.IsBefore("2025-01-06") && !slices.Contains(m.form.Values, text):
		p.Report(m.at,
			textf("%s %s is in the wrong letter case, which matters for a pool's mode.", m.at.Name(), m.at.Value()),
			fix(), analysis.If(isUnproven, analysis.Unproven))
	}
}

// isLaterRelease reports whether a value is a known one with a higher number, as Ubuntu2604 is to Ubuntu2404.
func isLaterRelease(value string, known []string) bool {
	stem := func(text string) string { return strings.TrimRight(text, "0123456789") }
	newest := ""
	for _, other := range known {
		if strings.EqualFold(stem(other), stem(value)) && len(other) == len(value) {
			newest = max(newest, strings.ToLower(other))
		}
	}
	return newest != "" && strings.ToLower(value) > newest
}

func describeJSON(at property) finding.Text {
	if kind := at.Kind(); kind == arm.KindList || kind == arm.KindObject {
		return finding.Plain(withArticle(kind))
	}
	return textf("the %s %s", at.Kind(), at.Value())
}

func withArticle(kind arm.Kind) string {
	if kind == arm.KindList || kind == arm.KindObject {
		return "an " + kind.String()
	}
	return "a " + kind.String()
}
