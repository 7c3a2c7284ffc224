package rehearse

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/rehearse/dump"
	"github.com/slipway-aks/slipway/internal/snapshot"
	"github.com/slipway-aks/slipway/internal/testenv"
)

// No test here starts Kubernetes. Those that do are in e2e/rehearse.

const (
	subscription        = "11111111-1111-4111-8111-111111111111"
	shop         arm.ID = "/subscriptions/" + subscription + "/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/shop"
)

const root = `
resource "azurerm_kubernetes_cluster" "shop" {
  name                = "shop"
  resource_group_name = "rg"
  location            = "westeurope"
  dns_prefix          = "shop"
  kubernetes_version  = "1.35"
  identity { type = "SystemAssigned" }
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D2s_v5"
    node_count = 1
    upgrade_settings { max_surge = "1" }
  }
  # cluster
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  name                        = "work"
  kubernetes_cluster_id       = azurerm_kubernetes_cluster.shop.id
  vm_size                     = "Standard_D4s_v5"
  node_count                  = 2
  orchestrator_version        = "1.34"
  temporary_name_for_rotation = "spare"
  upgrade_settings { max_surge = "1" }
}
`

var (
	resize  = []string{"Standard_D4s_v5", "Standard_D8s_v5"}
	upgrade = []string{`"1.34"`, `"1.35"`}
)

// change is an edit of root.
type change struct {
	more     string   // further source on both sides
	edits    []string // pairs of old and new text
	snapshot *check.Snapshot
}

func (c change) check(t *testing.T) *check.Result {
	t.Helper()
	input := func(source string) check.Input {
		dir := t.TempDir()
		return check.Input{
			Path: dir, Azurerm: "4.74.0", Overlay: map[string][]byte{filepath.Join(dir, "main.tf"): []byte(source)},
		}
	}
	result, err := check.Run(t.Context(), check.Job{
		Before: input(root + c.more), Input: input(strings.NewReplacer(c.edits...).Replace(root + c.more)),
		Snapshot: c.snapshot, Date: testenv.Date(), KeepApply: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (c change) rehearse(t *testing.T, workloads *dump.Dump) *check.Result {
	t.Helper()
	result := c.check(t)
	if err := Run(t.Context(), result, Options{Workloads: workloads}); err != nil {
		t.Fatal(err)
	}
	return result
}

// outline gives the verdict, the steps that concern nodes, and the pools that are left.
func outline(result *check.Result) string {
	lines := []string{string(check.VerdictOf([]*check.Result{result}, check.FailOnError))}
	for _, s := range result.Rehearsal.Steps {
		line := fmt.Sprint(s.Does, ": ", cmp.Or(s.Code, string(s.Status)))
		for _, nodes := range s.Nodes {
			line += fmt.Sprint(", ", nodes.Action, " ", nodes.Count.Most)
		}
		if strings.Contains(s.Does, "pool") {
			lines = append(lines, line)
		}
	}
	for _, p := range result.Rehearsal.Left {
		lines = append(lines, "left "+p.Name)
	}
	return strings.Join(lines, "; ")
}

// live returns a snapshot of root's cluster, with so many free vCPUs and perhaps a lock of some level.
func live(free int64, lock string) *check.Snapshot {
	const pool = `"osType": "Linux", "type": "VirtualMachineScaleSets", "upgradeSettings": {"maxSurge": "1"}`
	file := snapshot.File{
		Format: snapshot.Format, Taken: testenv.Date(), Subscriptions: []snapshot.Subscription{{ID: subscription}},
		Regions: []snapshot.Region{{
			Subscription: subscription, Name: "westeurope",
			ComputeUsages: snapshot.Known(snapshot.Usages{"cores": {Used: 10, Limit: 10 + free}}),
		}},
	}
	add := func(id arm.ID, body string) {
		file.Documents = append(file.Documents,
			snapshot.Document{ID: id, Body: snapshot.Known(arm.MustParseJSON(body).With("id", arm.String(id)))})
		file.Reads = append(file.Reads,
			snapshot.Read{Path: snapshot.Collection(arm.SubscriptionID(subscription), id.Type()), Status: snapshot.Complete})
	}
	add(shop.Parent(), `{"name": "rg", "location": "westeurope"}`)
	add(shop, `{"name": "shop", "location": "westeurope", "identity": {"type": "SystemAssigned"}, "properties": {
		"dnsPrefix": "shop", "kubernetesVersion": "1.35", "enableRBAC": true, "agentPoolProfiles": [
			{"name": "system", "mode": "System", "vmSize": "Standard_D2s_v5", "count": 1, `+pool+`},
			{"name": "work", "mode": "User", "vmSize": "Standard_D4s_v5", "count": 2, "orchestratorVersion": "1.34", `+pool+`}]}}`)
	if lock != "" {
		add(shop.Pool("work").Resource(arm.Locks, "keep"), `{"properties": {"level": "`+lock+`"}}`)
	}
	return check.NewSnapshot("azure.json", snapshot.New(file))
}

func TestWhereAnApplyStops(t *testing.T) {
	const lock = `
resource "azurerm_management_lock" "keep" {
  name       = "keep"
  scope      = azurerm_kubernetes_cluster.shop.id
  lock_level = "CanNotDelete"
}`
	readOnly := strings.Replace(lock, "CanNotDelete", "ReadOnly", 1)
	const (
		rotated = "pass; create pool spare: succeeds, add 2; delete pool work: succeeds, remove 2; " +
			"create pool work: succeeds, add 2; delete pool spare: succeeds, remove 2"
		notReached = "create pool work: not_reached, add 2; delete pool spare: not_reached, remove 2; "
		atDeletion = "create pool spare: succeeds, add 2; delete pool work: ScopeLocked; " + notReached +
			"left system; left work; left spare"
	)
	for name, test := range map[string]struct {
		change
		want string
	}{
		"no change":  {change{}, "pass"},
		"a rotation": {change{edits: resize}, rotated},
		"an upgrade": {change{edits: upgrade}, "pass; update pool work: succeeds, reimage 2"},
		"a refusal by AKS": {change{edits: []string{`"1.34"`, `"1.36"`}},
			"fail; update pool work: NodePoolMcVersionIncompatible; left system; left work"},

		"a declared lock":         {change{edits: resize, more: lock}, "incomplete; " + atDeletion},
		"scaling under that lock": {change{edits: []string{"= 2", "= 3"}, more: lock}, "pass; update pool work: succeeds, add 1"},
		"scaling under a declared lock on writing": {
			change{edits: []string{"= 2", "= 3"}, more: readOnly},
			"incomplete; update pool work: ScopeLocked; left system; left work"},
		"a rotation under that lock": {change{edits: resize, more: readOnly},
			"incomplete; create pool spare: ScopeLocked; delete pool work: not_reached, remove 2; " + notReached +
				"left system; left work"},
		"no change under that lock": {change{more: readOnly}, "pass"},
		"a live lock":               {change{edits: resize, snapshot: live(99, "CanNotDelete")}, "fail; " + atDeletion},
		"a lock on writing": {change{edits: []string{"= 2", "= 3"}, snapshot: live(99, "ReadOnly")},
			"fail; update pool work: ScopeLocked; left system; left work"},

		"just enough quota": {change{edits: resize, snapshot: live(24, "")}, rotated},
		"quota for the stand-in alone": {change{edits: resize, snapshot: live(23, "")},
			"fail; create pool spare: succeeds, add 2; delete pool work: succeeds, remove 2; " +
				"create pool work: ErrCode_InsufficientVCPUQuota; delete pool spare: not_reached, remove 2; left system; left spare"},
		"no quota for the stand-in": {change{edits: resize, snapshot: live(15, "")},
			"fail; create pool spare: ErrCode_InsufficientVCPUQuota; delete pool work: not_reached, remove 2; " + notReached +
				"left system; left work"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outline(test.rehearse(t, nil)); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}
