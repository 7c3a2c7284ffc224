package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/migrate/avm"
	"github.com/slipway-aks/slipway/internal/testenv"
)

// replacement replaces every old in one of the files under testdata/avm.
type replacement struct{ file, old, with string }

// enterMove makes a working directory with the root and the two modules, and returns the job that moves the root.
func enterMove(t *testing.T, replacements ...replacement) Job {
	t.Helper()
	var files []txtar.File
	for _, name := range []string{"modules.txtar", "root.txtar"} {
		archive, err := txtar.ParseFile(testenv.Root("internal", "migrate", "testdata", "avm", name))
		must(t, err)
		files = append(files, archive.Files...)
	}
	for _, r := range replacements {
		at := slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == r.file })
		if at < 0 {
			files = append(files, txtar.File{Name: r.file, Data: []byte(r.with)})
			continue
		}
		if !bytes.Contains(files[at].Data, []byte(r.old)) {
			t.Fatalf("%s has no %q", r.file, r.old)
		}
		files[at].Data = bytes.ReplaceAll(files[at].Data, []byte(r.old), []byte(r.with))
	}
	enter(t, files...)
	dirs := map[string]string{"Azure/aks/azurerm@11.5.0": "old", avm.Source + "@" + avm.Version: "new"}
	return Job{
		Input: check.Input{Path: "root", ModuleDirs: dirs}, To: "avm", Module: "Azure/aks", Date: testenv.Date(),
		States: map[string]string{"dev": "dev.json", "prod": "prod.json"},
	}
}

// outcome returns all that the command would print of a migration, or its error.
func outcome(m *Migration, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	text, _ := m.Diff()
	for i, note := range m.Notes {
		if !slices.Contains(m.Notes[:i], note) {
			text += "note: " + note + "\n"
		}
	}
	for _, note := range m.Left {
		text += fmt.Sprintf("left %s: %s\n", note.Origin(false), note.Text)
	}
	for _, note := range m.Proof.Unproven {
		text += "unproven: " + note.Text + "\n"
	}
	for _, r := range m.Proof.Changes {
		for _, change := range r.Changes {
			text += fmt.Sprintf("%s %s: %s from %s to %s\n", r.Action, r.Name, change.Field, change.From, change.To)
		}
	}
	if len(m.Proof.Unproven)+len(m.Proof.Changes) == 0 {
		text += fmt.Sprintf("proven for %d\n", m.Proof.Compared)
	}
	return text
}

func TestMoveToAVM(t *testing.T) {
	golden := testenv.Root("internal", "migrate", "testdata", "avm", "expected.txt")
	job := enterMove(t)
	m, err := Plan(t.Context(), job)
	must(t, err)
	got := outcome(m, nil)
	if *update {
		must(t, os.WriteFile(golden, []byte(got), 0o600))
	}
	want, err := os.ReadFile(golden)
	must(t, err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}

	must(t, m.Write(t.Context(), false))
	again, err := Plan(t.Context(), job)
	must(t, err)
	if diff, _ := again.Diff(); diff != "" {
		t.Errorf("a second run edits more:\n%s", diff)
	}
}

// inBothStates makes one replacement in each state.
func inBothStates(old, with string) []replacement {
	return []replacement{{"dev.json", old, with}, {"prod.json", old, with}}
}

func withInput(input string) replacement {
	return replacement{"root/main.tf", "  monitored ", "  " + input + "\n  monitored "}
}

func TestMoveToAVMVariants(t *testing.T) {
	const proven = "proven for"
	principal := inBothStates(`"identity": [{"type": "SystemAssigned"}]`,
		`"service_principal": [{"client_id": "11111111-1111-1111-1111-111111111111", "client_secret": "hunter2hunter2"}]`)
	boundsAzurerm := replacement{"old/versions.tf", "", requires("azurerm", ">= 4.48.0, < 5.0")}
	readsNetwork := replacement{"old/outputs.tf", "",
		"output \"network_profile\" { value = azurerm_kubernetes_cluster.main.network_profile }\n"}
	tests := map[string]struct {
		edits       []replacement
		job         func(*Job)
		want, lacks []string
	}{
		"text from Azure stays text": {
			edits: []replacement{
				{"dev.json", `"MC_shop-dev"`, `"${file(\"x\")} $${y} %{ if z }\n\\"`},
				{"old/main.tf", "  tags                = var.tags\n", ""},
				{"old/main.tf", "[kubernetes_version]", "[kubernetes_version, tags, default_node_pool[0].tags]"},
				{"dev.json", `{"env": "dev"}`, `{"${key}": "${var.env}", "for": "1"}`},
			},
			want: []string{`= "$${file(\"x\")} $$${y} %%{ if z }\n\\"`, `"$${key}" = "$${var.env}"`, proven},
		},
		"pools that are written out stay so": {
			edits: []replacement{
				{"root/main.tf", "node_pools = var.pools", `node_pools = { apps = var.pools.apps }`},
				{"prod.json", `"index_key": "jobs"`, `"index_key": "jobs", "status": "gone"`},
			},
			want: []string{"= var.pools.apps.vm_size", "= var.aks_pool_apps_name", `["jobs"] would be destroyed`},
		},
		"a secret stays the caller's expression": {
			edits: append(principal, withInput(`client_secret = join("", ["hunter2", "hunter2"])`)),
			want:  []string{`secret    = sensitive(join(`, "system_assigned = false", "changed one with az", proven},
			lacks: []string{"hunter2hunter2"},
		},
		"a secret that is written out is kept and not shown": {
			edits: append(principal, withInput(`client_secret = "hunter2hunter2"`)),
			want:  []string{`+    secret    = sensitive((sensitive))`, proven},
			lacks: []string{"hunter2hunter2"},
		},
		"a secret that only the state has is not written": {
			edits: append(principal, withInput(`client_secret = "another"`)),
			want:  []string{"give var.aks_service_principal_profile_secret its value"},
			lacks: []string{"hunter2hunter2", proven},
		},
		"an input without a value is kept and not proven": {
			edits: []replacement{
				withInput("kubernetes_version = var.release"),
				{"root/main.tf", `variable "env" {}`, "variable \"env\" {}\nvariable \"release\" {}"},
			},
			want: []string{"+  kubernetes_version  = var.release", "properties.kubernetesVersion of module.aks.azapi_resource.this is not known"},
		},
		"a version that the state may not have yet": {
			edits: []replacement{withInput(`kubernetes_version = "1.35"`)},
			want:  []string{`the version "1.35", and its state has "1.34"`},
		},
		"the default pool's own tags are listed": {
			edits: append(inBothStates(`"scale_down_mode": "Delete", "tags": {`, `"scale_down_mode": "Delete", "tags": {"a": "b", `),
				withInput(`agents_tags = { a = "b" }`)),
			want: []string{"no input for properties.tags.a of the default pool", proven},
		},
		"a change that was not applied": {
			edits: []replacement{{"root/prod.tfvars", `"Standard_D8s_v5"`, `"Standard_D8s_v5", mode = "System"`}},
			want:  []string{"in prod, before any edit, the source would update"},
		},
		"a resource that was not applied": {
			edits: []replacement{{"prod.json", `"name": "acr"`, `"name": "other"`}},
			want:  []string{`acr["images"] is not in the state`, `other["images"] would be destroyed`},
		},
		"a value that the new module changes": {
			edits: []replacement{{"new/main.tf", "var.default_agent_pool.count_of", "3"}},
			want:  []string{"update system: properties.count from 2 to 3"},
		},
		"a value that replaces": {
			edits: []replacement{{"new/pool/main.tf", "var.pool.vm_size", `"Standard_D2s_v5"`}},
			want:  []string{`replace jobs5e6f: properties.vmSize from "Standard_D8s_v5"`},
		},
		"a value that the new module does not send": {
			edits: []replacement{{"new/main.tf", "nodeResourceGroup = var.node_resource_group", ""}},
			want:  []string{"no longer sends properties.nodeResourceGroup"},
		},
		"a cluster that the new module does not take over": {
			edits: []replacement{{"new/main.tf", "from = azurerm_kubernetes_cluster.this", "from = azurerm_kubernetes_cluster.other"}},
			want:  []string{"azurerm_kubernetes_cluster.main would be destroyed"},
			lacks: []string{proven},
		},
		"a resource that reads an output which changes": {
			edits: []replacement{
				{"root/main.tf", `role_definition_name = "Reader"`, `role_definition_name = "Reader"` + "\ndescription = module.aks.cluster_portal_fqdn"},
				{"dev.json", `"dns_prefix"`, `"portal_fqdn": "portal", "dns_prefix"`},
			},
			want: []string{`description of azurerm_role_assignment.reader would change from "portal" to null`},
		},
		"a count that the autoscaler owns is left to it": {
			edits: []replacement{
				{"old/main.tf", "    node_count = 2\n", "node_count = 2\nauto_scaling_enabled = var.monitored\n" +
					"min_count = var.monitored ? 1 : null\nmax_count = var.monitored ? 5 : null\n"},
				{"dev.json", `"node_count": 2`, `"node_count": 2, "auto_scaling_enabled": false`},
				{"prod.json", `"node_count": 2`, `"node_count": 4, "auto_scaling_enabled": true, "min_count": 1, "max_count": 5`},
			},
			want:  []string{"count_of            = 2", `max_count           = (var.tier == "Standard") ? 5 : null`},
			lacks: []string{"aks_default_pool"},
		},
		"a secret beside the new values is not shown": {
			edits: []replacement{
				{"root/more.tf", "", "variable \"pin\" { sensitive = true }\n"},
				{"root/dev.tfvars", "window =", "pin = \"hunter2hunter2\"\nwindow ="},
				{"root/prod.tfvars", "window =", "pin = \"another\"\nwindow ="},
			},
			want:  []string{` pin = "(sensitive)"`, proven},
			lacks: []string{"hunter2hunter2"},
		},
		"a copy of the old module": {
			edits: []replacement{
				{"root/main.tf", `"Azure/aks/azurerm"`, `"../old"`}, {"root/main.tf", `version = "11.5.0"`, ""},
			},
			want: []string{`+  version = "0.8.1"`, proven},
		},
		"application routing gets the settings that the new module needs": {
			edits: append(inBothStates(`"dns_prefix"`,
				`"web_app_routing": [{"default_nginx_controller": "AnnotationControlled"}], "dns_prefix"`),
				replacement{"old/main.tf", "  default_node_pool {", "web_app_routing { dns_zone_ids = [] }\ndefault_node_pool {"},
				replacement{"new/main.tf", `variable "sku" {}`, "variable \"sku\" {}\nvariable \"ingress_profile\" {}"},
				replacement{"new/main.tf", "      enableRBAC ", `ingressProfile = {
  gatewayAPI = { installation = var.ingress_profile.gateway_api.installation }
  webAppRouting = {
    enabled = var.ingress_profile.web_app_routing.enabled
    nginx = { defaultIngressControllerType = var.ingress_profile.web_app_routing.nginx.default_ingress_controller_type }
  }
}
enableRBAC `}),
			want: []string{`installation = "Disabled"`, `mode = "Disabled"`, "They are written as Disabled", proven},
		},
		"a value that AKS filled in is no unapplied change": {
			edits: inBothStates(`"spot_max_price": -1`, `"spot_max_price": -1, "upgrade_settings": [{"max_surge": "10%"}]`),
			want:  []string{`max_surge `},
			lacks: []string{"before any edit"},
		},
		"an unapplied change beside one that AKS filled in": {
			edits: append(inBothStates(`"spot_max_price": -1`, `"spot_max_price": -1, "upgrade_settings": [{"max_surge": "10%"}]`),
				replacement{"root/prod.tfvars", `"Standard_D8s_v5"`, `"Standard_D8s_v5", mode = "System"`}),
			want: []string{"in prod, before any edit"},
		},
		"a pool that is added later meets no null condition": {
			edits: []replacement{{"prod.json", `"zones": [],`, `"zones": [], "upgrade_settings": [{"max_surge": "10%"}],`}},
			want:  []string{"try(local.aks_has_pool_upgrade_settings[key], false) ? {"},
		},
		"the old module's bound on azurerm is kept": {
			edits: []replacement{boundsAzurerm, {"root/main.tf", `"~> 4.74"`, `">= 4.0"`}},
			want:  []string{`version = ">= 4.0, < 5.0" }`, proven},
		},
		"the bound goes into a root that has no constraint": {
			edits: []replacement{boundsAzurerm, {"root/main.tf", `, version = "~> 4.74"`, ""}},
			want:  []string{`"hashicorp/azurerm", version = "< 5.0" }`, proven},
		},
		"the bound goes into a root that does not require azurerm": {
			edits: []replacement{boundsAzurerm, {"root/main.tf", `azurerm = { source = "hashicorp/azurerm", version = "~> 4.74" }`, ""}},
			want:  []string{`{ source = "hashicorp/azurerm", version = "< 5.0" }`, proven},
		},
		"a root with a bound of its own": {
			edits: []replacement{boundsAzurerm},
			want:  []string{proven},
			lacks: []string{"< 5.0"},
		},
		"other resources of azapi 1": {
			edits: []replacement{
				{"old/versions.tf", "", requires("azapi", "< 2.0")},
				{"old/versions.tf", "hashicorp/azurerm", "Azure/azapi"},
				{"root/more.tf", "", "data \"azapi_resource_list\" \"all\" {}\n"},
			},
			want: []string{"takes data.azapi_resource_list.all from azapi 1 to 2"},
		},
		"a Terraform that the new module does not run on": {
			edits: []replacement{{"root/main.tf", "terraform {", "terraform {\nrequired_version = \"~> 1.5.0\""}},
			want:  []string{"left root/main.tf:2: the new module has required_version"},
		},
		"an import into the old module": {
			edits: []replacement{{"root/more.tf", "", "import {\nto = module.aks.azurerm_kubernetes_cluster.main\nid = \"x\"\n}\n"}},
			want:  []string{"left root/more.tf:2: remove this import block"},
		},
		"a read of what the data source lacks": {
			edits: []replacement{readsNetwork, {"root/more.tf", "",
				"output \"a\" { value = try(module.aks.network_profile[0].load_balancer_profile, null) }\n" +
					"output \"b\" { value = try(module.aks.network_profile[0].pod_cidr, null) }\n"}},
			want:  []string{"left root/more.tf:1: azurerm's data source has no load_balancer_profile"},
			lacks: []string{"left root/more.tf:2"},
		},
		"an argument that loses what the data source lacks": {
			edits: []replacement{
				readsNetwork, {"root/more.tf", "", "locals { network = module.aks.network_profile }\n"},
				{"root/main.tf", `"Reader"`, "\"Reader\"\ndescription = try(local.network[0].network_plugin_mode, \"flat\")"},
				{"dev.json", `"dns_prefix"`, `"network_profile": [{"network_plugin_mode": "overlay"}], "dns_prefix"`},
			},
			want: []string{"description of azurerm_role_assignment.reader will not be known"},
		},
		"an argument that reads what the data source has": {
			edits: append(inBothStates(`"dns_prefix"`, `"network_profile": [{"pod_cidr": "10.244.0.0/16"}], "dns_prefix"`),
				readsNetwork,
				replacement{"root/main.tf", `"Reader"`, "\"Reader\"\ndescription = module.aks.network_profile[0].pod_cidr"}),
			want:  []string{"description = data.azurerm_kubernetes_cluster.aks.network_profile[0].pod_cidr"},
			lacks: []string{"description of"},
		},
		"a proxy's password that only the state has is not written": {
			edits: inBothStates(`"dns_prefix"`, `"http_proxy_config": [{"http_proxy": "http://u:hunter2@proxy/"}], "dns_prefix"`),
			want:  []string{"give var.aks_http_proxy_config_http_proxy its value"},
		},
		"nor one with a slash, or in a URL without a scheme": {
			edits: inBothStates(`"dns_prefix"`,
				`"http_proxy_config": [{"http_proxy": "http://u:a/hunter2@p/", "https_proxy": "u:hunter2@p"}], "dns_prefix"`),
			want: []string{"give var.aks_http_proxy_config_http_proxy its", "give var.aks_http_proxy_config_https_proxy its"},
		},
		"a proxy's password in the source is not shown": {
			edits: []replacement{withInput(`# http_proxy = "http://u:a/hunter2@p/", https_proxy = "u:hunter2@p"`)},
			want:  []string{`http_proxy = "http://u:(sensitive)@p/", https_proxy = "u:(sensitive)@p"`},
			lacks: []string{"hunter2"},
		},
		"a call that is read whole": {
			edits: []replacement{{"root/more.tf", "", "output \"all\" { value = module.aks }\n"}},
			want:  []string{"left root/more.tf:1: module.aks is read whole"},
		},
		"a name that is taken": {
			edits: []replacement{{"root/more.tf", "", "variable \"aks_node_resource_group\" { default = 1 }\n"}},
			want:  []string{"= var.aks_node_resource_group_2", proven},
		},
		"another provider block": {
			edits: []replacement{
				withInput("providers = { azurerm = azurerm.hub }"),
				{"root/more.tf", "", "provider \"azurerm\" {\nalias = \"hub\"\nfeatures {}\n}\n"},
			},
			want:  []string{"+  provider = azurerm.hub", proven},
			lacks: []string{"+  providers", "\n   providers"},
		},
		"environments without var files of their own": {
			edits: []replacement{
				{"root/.slipway.hcl", "", `environment "dev" { var_files = ["dev.tfvars", "all.tfvars"] }
environment "prod" { var_files = ["prod.tfvars", "all.tfvars"] }`},
				{"root/all.tfvars", "", "\n"},
			},
			want:  []string{"+++ root/dev.avm.tfvars", "pass -var-file=root/prod.avm.tfvars in prod", proven},
			lacks: []string{"+++ root/all.tfvars"},
		},
		"only one of the environments": {
			job:  func(j *Job) { j.States, j.State, j.Input.VarFiles = nil, "dev.json", []string{"root/dev.tfvars"} },
			want: []string{`node_resource_group = "MC_shop-dev"`, "the environment prod shares this source"},
		},
		"a workspace that was not read": {
			edits: []replacement{{"root/terraform.tfstate.d/qa/terraform.tfstate", "", `{"version": 4, "resources": [{
				"mode": "managed", "type": "azurerm_kubernetes_cluster", "name": "main", "module": "module.aks",
				"instances": [{"attributes": {"id": "/subscriptions/1/resourceGroups/qa"}}]}]}`}},
			want: []string{"this state shares this source"},
		},
		"a backend may hold other states": {
			edits: []replacement{{"root/main.tf", "terraform {", "terraform {\nbackend \"azurerm\" {}"}},
			want:  []string{"The backend's other states cannot be seen", proven},
		},
		"an environment without a state": {
			job:  func(j *Job) { delete(j.States, "prod") },
			want: []string{"error: the move needs the state of prod"},
		},
		"a state of no environment": {
			job:  func(j *Job) { j.States["test"] = "dev.json" },
			want: []string{"error: --state test=dev.json"},
		},
		"the new module is not on disk": {
			job:  func(j *Job) { delete(j.Input.ModuleDirs, avm.Source+"@"+avm.Version) },
			want: []string{"+moved {", "the new module is not on disk"},
		},
		"the old module is not on disk": {
			job:  func(j *Job) { j.Input.ModuleDirs = nil },
			want: []string{"error: root/main.tf:18: the move reads the source of module.aks"},
		},
		"both modules are fetched": {
			job:  func(j *Job) { j.Input.ModuleDirs, j.Fetcher = nil, folderFetcher{} },
			want: []string{proven},
		},
		"a call with count": {
			edits: []replacement{withInput("count = 1")},
			want:  []string{"error: root/main.tf:18: module.aks has count or for_each"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			testenv.SampleIfShort(t)
			job := enterMove(t, test.edits...)
			if test.job != nil {
				test.job(&job)
			}
			got := outcome(Plan(t.Context(), job))
			for _, want := range test.want {
				if !strings.Contains(got, want) {
					t.Errorf("want %q", want)
				}
			}
			for _, unwanted := range test.lacks {
				if strings.Contains(got, unwanted) {
					t.Errorf("do not want %q", unwanted)
				}
			}
			if t.Failed() {
				t.Log(got)
			}
		})
	}
}

// folderFetcher stands for a cache that holds the two modules.
type folderFetcher struct{}

func (folderFetcher) Dir() string { return "." }

func (folderFetcher) Fetch(source, constraint string) (dir, version string, err error) {
	if dir = map[string]string{"Azure/aks/azurerm": "old", avm.Source: "new"}[source]; dir == "" {
		err = errors.New("no such module")
	}
	return dir, constraint, err
}

func TestMoveToAVMKeepsLineEndsAndByteOrderMark(t *testing.T) {
	plain, err := Plan(t.Context(), enterMove(t))
	must(t, err)
	saved, err := Plan(t.Context(), enterMove(t,
		replacement{"root/main.tf", "\n", "\r\n"}, replacement{"root/main.tf", "terraform {", "\ufeffterraform {"},
		replacement{"root/dev.tfvars", "\n", "\r\n"}, replacement{"old/main.tf", "\n", "\r\n"}))
	must(t, err)
	want := plain.files.Overlay()
	for _, path := range []string{"root/main.tf", "root/dev.tfvars"} {
		want[path] = bytes.ReplaceAll(want[path], []byte("\n"), []byte("\r\n"))
	}
	want["root/main.tf"] = append([]byte("\ufeff"), want["root/main.tf"]...)
	if diff := cmp.Diff(want, saved.files.Overlay()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
