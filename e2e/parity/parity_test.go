// Package parity_test compares Slipway's provider with the real azurerm.
package parity_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/slipway-aks/slipway/e2e/internal/stack"
	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/testenv"
	"github.com/slipway-aks/slipway/sandboxtest"
)

var only = flag.String("only", "", "run only the scenarios whose file names match this pattern")

// deployment is a root module with a sandbox of its own.
type deployment struct {
	*stack.Root
	azure *sandboxtest.Sandbox
}

func newDeployment(t *testing.T, tool, release string) deployment {
	t.Helper()
	// azurerm 3.62 sends an api-version that AKS has retired.
	azure := sandboxtest.Start(t,
		sandboxtest.AsOf(testenv.AsOf), sandboxtest.ResourceGroup("rg"), sandboxtest.IgnoreRule("api-version-retired"))
	neighbours, err := os.ReadFile("testdata/neighbours.json")
	if err != nil {
		t.Fatal(err)
	}
	for target, body := range arm.MustParseJSON(string(neighbours)).Fields() {
		url := string(arm.GroupID(azure.Subscription, "rg")) + "/providers/" + target
		if status, answer := azure.Do(http.MethodPut, url, body.String()); status >= http.StatusBadRequest {
			t.Fatalf("PUT %s: %s", target, answer)
		}
	}
	s := deployment{stack.New(t, tool, release, azure.Env()), azure}
	s.Write(".slipway.hcl", `waiver "api-version-retired" { reason = "The sandbox waives it too." }`)
	return s
}

func (s deployment) configure(c configuration) { s.Write("main.tf", string(c)) }

// world returns the clusters in the sandbox and their maintenance windows.
func (s deployment) world() *arm.Inventory {
	world := &arm.Inventory{}
	read := func(collection string) (ids []arm.ID) {
		_, body := s.azure.Do(http.MethodGet, collection+"?api-version="+schema.APIVersion, "")
		for _, resource := range arm.MustParseJSON(body).Field("value").Items() {
			id, _ := resource.Field("id").ID()
			world.Put(id, resource)
			ids = append(ids, id)
		}
		return ids
	}
	subscription := arm.SubscriptionID(s.azure.Subscription)
	for _, cluster := range read(string(subscription) + "/providers/" + string(arm.Clusters)) {
		read(string(cluster) + "/maintenanceConfigurations")
	}
	return world
}

// held returns the clusters in the sandbox, with their pools and windows by name.
func (s deployment) held() map[string]arm.Value {
	world, clusters := s.world(), map[string]arm.Value{}
	for _, cluster := range world.List(arm.GroupID(s.azure.Subscription, "rg"), arm.Clusters) {
		var pools, windows arm.Value
		for _, pool := range cluster.Body.Get(aks.InlinePools).Items() {
			pools = pools.With(arm.Path("").Key(pool.Field("name").Text()), pool)
		}
		for _, window := range world.List(cluster.ID, arm.MaintenanceWindows) {
			windows = windows.With(arm.Path("").Key(window.ID.Name()), window.Body)
		}
		clusters[cluster.ID.Name()] = sorted(cluster.Body.With(aks.InlinePools, pools).With("windows", windows))
	}
	return clusters
}

// sorted orders every list, since azurerm sends a set in the order of its hashes.
func sorted(v arm.Value) arm.Value {
	v = v.Map(func(_ string, item arm.Value) arm.Value { return sorted(item) })
	if v.Kind() != arm.KindList {
		return v
	}
	items := slices.Collect(maps.Values(maps.Collect(v.Items())))
	slices.SortFunc(items, func(a, b arm.Value) int {
		return strings.Compare(fmt.Sprint(maps.Collect(a.Leaves())), fmt.Sprint(maps.Collect(b.Leaves())))
	})
	return arm.List(items...)
}

// TestParity applies each step with both providers, after a check, and compares azurerm's writes with
// those that Slipway predicts. It also moves azurerm's first state and Slipway's last to the other provider.
func TestParity(t *testing.T) {
	for folder, release := range map[string]string{"v4": stack.Azurerm4, "v3": stack.Azurerm3} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			theirs, ours := newDeployment(t, "tofu", release), newDeployment(t, "terraform", stack.Azurerm4)
			deliberate := deliberateDifferences(t, release)
			adopter := stack.New(t, "tofu", stack.Azurerm4, theirs.azure.Env())
			for _, step := range steps {
				t.Log("step", step)
				config := load(t, folder, step)
				theirs.configure(config)
				theirs.expectWrites(t, step, release, config, func() {
					theirs.applyAsPredicted(t, step, "-parallelism=30")
				})
				theirs.Apply("-refresh-only")
				for _, provider := range adoptedBy[step] {
					adoptAll(t, step, theirs, adopter, provider)
				}
				ours.configure(config.onSlipway())
				ours.applyAsPredicted(t, step)
				ours.PlanNothing()
				ours.Apply("-refresh-only")
				compare(t, step+": in Azure", theirs.held(), ours.held(), deliberate)
				compare(t, step+": in the state", theirs.State(), ours.State(), deliberate)
				if step == "create" { // later, azurerm has changes of its own that it never finishes
					switchInAndOut(t, theirs, config, release)
				}
			}
			goBack(t, ours, load(t, folder, "remove"))
			theirs.expectWrites(t, "destroy", release, "", func() { theirs.Apply("-destroy", "-parallelism=30") })
		})
	}
}

// switchInAndOut moves a state of azurerm's to Slipway and on to azurerm 4, then restores it.
func switchInAndOut(t *testing.T, s deployment, config configuration, release string) {
	t.Helper()
	state := s.Read(stack.StateFile)
	s.configure(config.onSlipway())
	// A state of azurerm 4 lacks the sensitive mark on server_app_secret, which only a refresh adds.
	for address := range s.PlanNoNewValue("-refresh=false").Changes {
		entra := s.State()[address].Field("azure_active_directory_role_based_access_control")
		if entra.Len() == 0 || release != stack.Azurerm4 {
			t.Errorf("without a refresh, the plan changes %s", address)
		}
	}
	s.PlanNothing()
	s.Apply()
	s.Require(stack.Azurerm4)
	goBack(t, s, config)
	s.Write(stack.StateFile, state)
	s.Require(release)
}

// goBack follows Slipway's warnings to the letter, and removes the provider line.
func goBack(t *testing.T, s deployment, config configuration) {
	t.Helper()
	s.configure(config.onSlipway())
	warnings := s.Plan().Of("way-back-to-azurerm")
	config = config.edit(func(address string, body *hclwrite.Body) {
		for _, warning := range warnings {
			if warning.Address == address {
				follow(t, body, warning.Detail)
			}
		}
	})
	s.configure(config.onSlipway())
	if left := s.PlanNothing().Of("way-back-to-azurerm"); len(left) > 0 {
		t.Errorf("warnings are left after they were followed: %s", stack.Outcome{Diagnostics: left})
	}
	s.configure(config)
	s.PlanNothing("-refresh=false")
	s.PlanNothing()
}

// deliberateDifferences reads the names in the manual's table, which is the one list of them.
func deliberateDifferences(t *testing.T, release string) (names []string) {
	t.Helper()
	manual, err := os.ReadFile(testenv.Root("docs", "provider.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "\n## Deliberate differences")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, "|"); len(cells) > 3 && strings.Contains(cells[2], release[:1]) {
			for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cells[1], -1) {
				names = append(names, name[1])
			}
		}
	}
	return names
}

// Some values differ between any two sandboxes: by their names, or in the parts that are random.
var (
	volatile    = regexp.MustCompile(`(?i)etag|systemData|resourceUID|kube_(admin_)?config`)
	randomParts = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}-[48][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}|\.)`)
)

func same(a, b arm.Value) bool {
	return randomParts.ReplaceAllString(a.String(), "") == randomParts.ReplaceAllString(b.String(), "") ||
		isNothing(a) && isNothing(b)
}

func compare(t *testing.T, where string, theirs, ours map[string]arm.Value, deliberate []string) {
	t.Helper()
	names, ourNames := slices.Sorted(maps.Keys(theirs)), slices.Sorted(maps.Keys(ours))
	if !slices.Equal(names, ourNames) || len(names) == 0 {
		t.Fatalf("%s: azurerm has %v, and Slipway %v", where, names, ourNames)
	}
	for _, name := range names {
		paths := map[arm.Path]bool{}
		for _, document := range []arm.Value{theirs[name], ours[name]} {
			for path := range document.Leaves() {
				paths[path] = true
			}
		}
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			a, b := theirs[name].Get(path), ours[name].Get(path)
			// A state of Slipway's also has the arguments of other releases.
			ownSpelling := strings.Contains(where, "state") && lacksName(theirs[name], path)
			bothObjects := a.Kind() == arm.KindObject && b.Kind() == arm.KindObject
			if !ownSpelling && !bothObjects && !mayDiffer(path, deliberate) && !same(a, b) {
				t.Errorf("%s: %s %s is %s with azurerm, and %s with Slipway", where, name, path, a, b)
			}
		}
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// mayDiffer reports whether a path is volatile, or leads through one of the deliberate differences.
func mayDiffer(path arm.Path, deliberate []string) bool {
	names := "." + listIndex.ReplaceAllString(string(path), "") + "."
	return volatile.MatchString(string(path)) ||
		slices.ContainsFunc(deliberate, func(name string) bool { return strings.Contains(names, "."+name+".") })
}

// lacksName reports whether a path leads through a name that an object does not have.
func lacksName(v arm.Value, path arm.Path) bool {
	for path != "" && v.Get(path).IsAbsent() {
		path = path.Parent()
		if v.Get(path).Kind() == arm.KindObject {
			return !strings.HasSuffix(string(path), "tags") && !strings.HasSuffix(string(path), "labels")
		}
	}
	return false
}

// isNothing reports whether v holds only empty values, which neither azurerm nor AKS tells from none.
func isNothing(v arm.Value) bool {
	for _, leaf := range v.Leaves() {
		if !arm.IsZero(leaf) {
			return false
		}
	}
	return true
}
