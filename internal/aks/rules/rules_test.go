package rules_test

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/testenv/akscase"
	"github.com/slipway-aks/slipway/sandboxtest"
)

func rulesByID() map[string]*finding.Rule {
	rules := map[string]*finding.Rule{}
	for _, rule := range aks.Rules() {
		rules[rule.ID] = rule
	}
	return rules
}

func findingsOf(p aks.Prediction, rule string) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f finding.Finding) bool { return f.Rule.ID != rule })
}

func TestRules(t *testing.T) {
	rules := rulesByID()
	for _, c := range akscase.Load(t) {
		rule := rules[c.Rule]
		if rule == nil {
			t.Fatalf("%s: there is no rule %s", c.Place, c.Rule)
		}
		c.Request.Client = cmp.Or(c.Request.Client, rule.Evidence.Client)
		p := c.Judge(rule.NeedsConfiguration)
		if rule.NeedsConfiguration { // such a case declares only what its own rule reads
			p.Findings = slices.DeleteFunc(p.Findings, func(f finding.Finding) bool {
				return f.Rule != rule && f.Rule.NeedsConfiguration && !f.IsError()
			})
		}
		found := findingsOf(p, c.Rule)
		wanted := map[string]finding.Level{
			"fires": rule.Level(), "warns": finding.Warning, "refuses": finding.Error,
		}[c.Verb]
		switch {
		case wanted == 0 && c.Verb != "quiet" && c.Verb != "skips":
			t.Errorf("%s: there is no verb %s", c.Place, c.Verb)
		case wanted == 0 && len(found) > 0:
			t.Errorf("%s: %s should be silent, but says: %s", c.Place, c.Rule, found[0].Message())
		case c.Verb == "skips" && len(p.Unchecked) == 0:
			t.Errorf("%s: nothing is listed as unchecked", c.Place)
		case wanted != 0 && len(found) != 1:
			t.Errorf("%s: want one finding of %s, got %d", c.Place, c.Rule, len(found))
		case wanted != 0 && found[0].Level() != wanted:
			t.Errorf("%s: want a %s, got a %s: %s", c.Place, wanted, found[0].Level(), found[0].Message())
		}
		var others []string
		for _, f := range p.Findings {
			checkWording(t, c.Place, f)
			if f.Rule != rule && !slices.Contains(others, f.Rule.ID) {
				others = append(others, f.Rule.ID)
			}
		}
		if !slices.Equal(others, c.Also) {
			t.Errorf("%s: the other rules that fire are %v, but the case lists %v", c.Place, others, c.Also)
		}
	}
}

// TestEveryErrorRefusesOverHTTP plays the cases of each error rule on the sandbox, until one is refused.
func TestEveryErrorRefusesOverHTTP(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a sandbox for each rule")
	}
	cases := akscase.Load(t)
	for _, rule := range aks.Rules() {
		isPlayable := slices.ContainsFunc(cases, func(c akscase.Case) bool { // without a snapshot, azurerm or an unknown
			return c.Rule == rule.ID && c.Verb == "fires" && c.Request.Offers == nil &&
				c.Request.Client != arm.Azurerm && c.Request.Body.WhollyKnown()
		})
		if rule.Level() != finding.Error || rule.Evidence.Client != "" || rule.NeedsConfiguration || !isPlayable {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			var answers []string
			for _, c := range cases {
				if c.Rule != rule.ID || c.Verb != "fires" || !c.Request.Body.WhollyKnown() {
					continue
				}
				status, answer := playOnSandbox(t, c)
				if status/100 == 4 && strings.Contains(answer, rule.ID) && strings.Contains(answer, rule.Code) {
					return
				}
				answers = append(answers, answer)
			}
			t.Errorf("it is never refused with its code; the answers were %.300s", answers)
		})
	}
}

func playOnSandbox(t *testing.T, c akscase.Case) (status int, answer string) {
	t.Helper()
	options := []sandboxtest.Option{
		sandboxtest.AsOf(c.Request.Date.Format(time.DateOnly)),
		sandboxtest.Subscription(akscase.Subscription), sandboxtest.ResourceGroup("rg"),
	}
	for _, rule := range aks.Rules() { // so that a scene can be set which AKS would no longer allow
		if rule.ID != c.Rule {
			options = append(options, sandboxtest.IgnoreRule(rule.ID))
		}
	}
	azure := sandboxtest.Start(t, options...)
	for i, req := range slices.Concat(c.Given, []aks.Request{c.Request}) {
		if c.Stopped && i == len(c.Given) {
			azure.Do(http.MethodPost, akscase.Cluster+"/stop?api-version="+req.APIVersion, "")
		}
		body, _ := req.Body.MarshalJSON()
		method := map[bool]string{false: http.MethodPut, true: http.MethodDelete}[req.Delete]
		address := url.URL{Path: string(req.ID), RawQuery: "api-version=" + req.APIVersion}
		status, answer = azure.Do(method, address.String(), string(body))
	}
	return status, answer
}

// unfinished matches a text without its last stop, a failed format, or a property that the pass did not word.
var unfinished = regexp.MustCompile(`[^.?]$|^$|%!|\(absent\)|(^| )properties\.`)

func checkWording(t *testing.T, place string, f finding.Finding) {
	t.Helper()
	for _, text := range []string{f.Problem.String(), f.Fix.String()} {
		if unfinished.MatchString(text) {
			t.Errorf("%s: %q is not a finished sentence", place, text)
		}
	}
}

func TestEveryRuleHasACaseAndANearMiss(t *testing.T) {
	has := map[[2]string]bool{}
	for _, c := range akscase.Load(t) {
		has[[2]string{c.Rule, c.Verb}] = true
	}
	for _, rule := range aks.Rules() {
		if !has[[2]string{rule.ID, "fires"}] || !has[[2]string{rule.ID, "quiet"}] {
			t.Errorf("%s needs a case that fires and one that is quiet in testdata", rule.ID)
		}
	}
}

func TestEveryRuleIsDescribed(t *testing.T) {
	if len(rulesByID()) != len(aks.Rules()) {
		t.Error("two rules have one ID")
	}
	readable := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)
	for _, rule := range aks.Rules() {
		if !readable.MatchString(rule.ID) || !strings.HasSuffix(rule.Summary, ".") || rule.Evidence.Grade == "" ||
			!strings.HasPrefix(rule.Evidence.Link, "https://") {
			t.Errorf("incomplete: %+v", rule)
		}
	}
}

// An unknown may be hiding a fault, or a cure for one. So hiding a value of a
// request that passes must not make it fail.
func TestUnknownsNeverCauseAnError(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes several requests of every case")
	}
	isError := func(f finding.Finding) bool { return f.Level() == finding.Error }
	for _, c := range akscase.Load(t) {
		world := c.Deploy()
		if c.Verb != "quiet" || slices.ContainsFunc(aks.Predict(c.Request, world).Findings, isError) {
			continue
		}
		for _, path := range editedPaths(akscase.New(t, "cluster").Request.Body, c.Request.Body) {
			req := c.Request
			req.Body = req.Body.With(path, arm.NotSupplied.Because("hidden"))
			findings := aks.Predict(req, world).Findings
			if i := slices.IndexFunc(findings, isError); i >= 0 {
				t.Errorf("%s: with %s unknown: %s: %s", c.Place, path, findings[i].Rule.ID, findings[i].Message())
			}
		}
	}
}

// A faulty cluster may be running, or have been waived. Adding to it or taking from it must not upset a rule.
func TestRulesBearWithFaultyDeployments(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes several requests of every case")
	}
	var next []aks.Request
	for _, line := range []string{
		`pool $name="next"`, `pool $name="system" $delete=true`, `pool $name="system" count=3`, `cluster`, `window`,
	} {
		next = append(next, akscase.New(t, line).Request)
	}
	for _, c := range akscase.Load(t) {
		if c.Verb != "fires" || c.Request.Delete {
			continue
		}
		world := c.Deploy()
		akscase.Store(world, c.Request)
		for _, req := range next {
			for _, f := range aks.Predict(req, world).Findings {
				checkWording(t, c.Place, f)
			}
		}
	}
}

// editedPaths returns the leaves of body, and the objects around them, that the usual bodies lack.
func editedPaths(usual, body arm.Value) []arm.Path {
	var paths []arm.Path
	for path, value := range body.Leaves() {
		for ; path != "" && !usual.Get(path).Equal(value) && !slices.Contains(paths, path); path = path.Parent() {
			paths = append(paths, path)
		}
	}
	return paths
}

func caseOf(t *testing.T, request string, given ...string) (aks.Request, *arm.Inventory) {
	t.Helper()
	c := akscase.New(t, request, given...)
	return c.Request, c.Deploy()
}

func onlyFinding(t *testing.T, req aks.Request, world arm.World, rule string) finding.Finding {
	t.Helper()
	found := findingsOf(aks.Predict(req, world), rule)
	if len(found) != 1 {
		t.Fatalf("want one finding of %s, got %+v", rule, found)
	}
	return found[0]
}

func TestFindingSpeaksTheUsersLanguage(t *testing.T) {
	req, world := caseOf(t, `cluster pool.vnetSubnetID="@subnet/nodes" net.serviceCidr=null`,
		`subnet addressPrefix="10.0.4.0/24"`)
	const profile = "properties.networkProfile"
	origin := arm.Origin{File: "main.tf", Line: 12}
	req.Body = req.Body.With(profile, req.Body.Get(profile).From(origin))
	req.Spell = func(_ arm.Type, path arm.Path) string {
		return map[arm.Path]string{
			profile + ".serviceCidr": "service_cidr", profile + ".dnsServiceIP": "dns_service_ip",
		}[path]
	}
	f := onlyFinding(t, req, world, "service-cidr-overlaps-subnet")
	const (
		message = `service_cidr "10.0.0.0/16" (AKS's default) overlaps subnet "nodes" ("10.0.4.0/24"). ` +
			"AKS will refuse the request."
		fix = "Set service_cidr to a range outside the network, and dns_service_ip to an address in it."
	)
	if f.Message() != message || f.Fix.String() != fix || f.Field != "service_cidr" || f.Origin != origin {
		t.Errorf("%s at %s: %s %s", f.Field, f.Origin, f.Message(), f.Fix)
	}
	if !f.IsError() || f.AzureCode() != "ServiceCidrOverlapExistingSubnetsCidr" ||
		f.Path != profile+".serviceCidr" || !f.NeedsOthers {
		t.Errorf("got %+v", f)
	}
}

func TestFindingsSayWhatTheyRestOn(t *testing.T) {
	for _, tc := range []struct {
		rule, request, given   string
		onlyIfNew, needsOthers bool
	}{
		{"kubernetes-version-not-offered", `cluster kubernetesVersion="1.30"`, "group", true, false},
		{"window-starts-in-the-past", `window maintenanceWindow.startDate="2026-01-01"`, "cluster", true, false},
		{"system-pool-custom-taint", `pool mode="System" nodeTaints=["a=b:NoSchedule"]`, "cluster", false, false},
		{"pool-newer-than-control-plane", `pool orchestratorVersion="1.37"`, "cluster", false, true},
	} {
		req, world := caseOf(t, tc.request, tc.given)
		if f := onlyFinding(t, req, world, tc.rule); f.OnlyIfNew != tc.onlyIfNew || f.NeedsOthers != tc.needsOthers {
			t.Errorf("%s: OnlyIfNew is %t and NeedsOthers is %t", tc.rule, f.OnlyIfNew, f.NeedsOthers)
		}
	}
}

func TestSubnetThatIsYetToBeMadeIsJudged(t *testing.T) {
	req, world := caseOf(t, "cluster", `subnet addressPrefix="10.0.4.0/24"`)
	subnet := arm.Unknown{Kind: arm.UntilApply, Resource: akscase.ID("subnet", "nodes")}
	req.Body = req.Body.With("properties.agentPoolProfiles[0].vnetSubnetID", subnet.Value())
	onlyFinding(t, req, world, "service-cidr-overlaps-subnet")
}

func TestPoolWithoutItsClusterIsJudgedAlone(t *testing.T) {
	req, _ := caseOf(t, `pool $name="windows" osType="Windows"`)
	p := aks.Predict(req, nil)
	if len(p.Findings) != 1 || p.Findings[0].Rule.ID != "windows-pool-name-too-long" || len(p.Unchecked) != 1 {
		t.Errorf("findings %+v\nunchecked %+v", p.Findings, p.Unchecked)
	}
}

func TestSecretsStayOutOfFindings(t *testing.T) {
	for i, c := range akscase.Load(t) {
		if c.Verb != "fires" || testing.Short() && i%3 != 0 {
			continue
		}
		const marker = "hush"
		req := c.Request
		for path, value := range req.Body.Leaves() {
			if strings.HasSuffix(string(path), "Password") || strings.HasSuffix(string(path), "httpProxy") {
				req.Body = req.Body.With(path, arm.String(marker+value.Text()))
			}
		}
		for _, f := range aks.Predict(req, c.Deploy()).Findings {
			if strings.Contains(f.Message()+f.Fix.String(), marker) {
				t.Errorf("%s: %s", c.Place, f.Message())
			}
		}
	}
}

func TestChangeHasTheEvidenceOfItsRow(t *testing.T) {
	for _, tc := range []struct {
		edit, link, code string
		level            finding.Level
	}{
		{"enableRBAC=false", "/issues/789", "PropertyChangeNotAllowed", finding.Error},
		{"oidcIssuerProfile.enabled=false", "/issues/531", "OIDCIssuerFeatureCannotBeDisabled", finding.Error},
		{`nodeResourceGroup="nodes"`, "/aks/faq", "PropertyChangeNotAllowed", finding.Warning},
	} {
		req, world := caseOf(t, "cluster "+tc.edit, "cluster")
		f := onlyFinding(t, req, world, aks.RuleChangeNeedsNewCluster)
		if !strings.HasSuffix(f.Evidence.Link, tc.link) || f.AzureCode() != tc.code || f.Level() != tc.level {
			t.Errorf("%s: a %s with the code %s, on %s", tc.edit, f.Level(), f.AzureCode(), f.Evidence.Link)
		}
	}
}

func TestPastStartDateIsAnErrorOnlyWithAzurerm(t *testing.T) {
	req, world := caseOf(t, `window maintenanceWindow.startDate="2026-01-01"`, "cluster")
	for client, want := range map[arm.Client]finding.Level{arm.Azurerm: finding.Error, arm.Azapi: finding.Warning} {
		req.Client = client
		f := onlyFinding(t, req, world, "window-starts-in-the-past")
		if f.Level() != want || !strings.Contains(f.Rule.Holds, "an error with azurerm, and a warning otherwise") {
			t.Errorf("with %s it is a %s, and holds for %s", client, f.Level(), f.Rule.Holds)
		}
	}
}
