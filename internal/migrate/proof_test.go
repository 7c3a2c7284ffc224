package migrate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/testenv"
)

func requires(name, constraint string) string {
	return terraformBlock(name, fmt.Sprintf(`{ source = "hashicorp/azurerm", version = %q }`, constraint))
}

// cluster returns a cluster's block, with more arguments for it and for its default pool.
func cluster(arguments, poolArguments string) string {
	return `resource "azurerm_kubernetes_cluster" "demo" {
  ` + arguments + `
  name                = "demo"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "demo"
  identity { type = "SystemAssigned" }
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
    ` + poolArguments + `
    upgrade_settings { max_surge = "10%" }
  }
}
`
}

const demoID = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/demo"

func pool(arguments string) string {
	return `resource "azurerm_kubernetes_cluster_node_pool" "work" {
  name                  = "work"
  kubernetes_cluster_id = "` + demoID + `"
  vm_size               = "Standard_D4s_v5"
  node_count            = 1
  ` + arguments + `
  upgrade_settings { max_surge = "10%" }
}
`
}

// stateFile returns an archive's entry for a state that holds the pool, under an index key or none.
func stateFile(path, key, osSKU string) string {
	return "-- " + path + " --\n" + `{"version": 4, "terraform_version": "1.9.0", "resources": [{
  "mode": "managed", "type": "azurerm_kubernetes_cluster_node_pool", "name": "work",
  "provider": "provider[\"registry.opentofu.org/hashicorp/azurerm\"]",
  "instances": [{"index_key": ` + cmp.Or(key, "null") + `, "attributes": {
    "id": "` + demoID + `/agentPools/work", "kubernetes_cluster_id": "` + demoID + `", "name": "work",
    "vm_size": "Standard_D4s_v5", "node_count": 1, "os_sku": "` + osSKU + `", "mode": "User", "os_type": "Linux",
    "os_disk_type": "Managed", "priority": "Regular", "scale_down_mode": "Delete", "spot_max_price": -1,
    "upgrade_settings": [{"max_surge": "10%"}]
  }}]
}]}
`
}

const clusterState = "-- terraform.tfstate --\n" + `{"version": 4, "terraform_version": "1.9.0", "resources": [{
  "mode": "managed", "type": "azurerm_kubernetes_cluster", "name": "demo",
  "provider": "provider[\"registry.opentofu.org/hashicorp/azurerm\"]",
  "instances": [{"attributes": {
    "id": "` + demoID + `", "name": "demo", "location": "westeurope", "resource_group_name": "rg",
    "dns_prefix": "demo", "identity": [{"type": "SystemAssigned"}], "role_based_access_control_enabled": true,
    "default_node_pool": [{
      "name": "system", "vm_size": "Standard_D4s_v5", "node_count": 2,
      "type": "VirtualMachineScaleSets", "os_disk_type": "Managed", "scale_down_mode": "Delete"
    }]
  }}]
}]}
`

// verdictCase is a root, and what its migration should come to.
type verdictCase struct {
	text          string // main.tf, and then an archive of other files
	vars, environ []string
	// unproven is a part of one reason or task, after its file. If it is "", nothing may change.
	unproven string
	writes   []string // parts of the diff
}

func (c verdictCase) enter(t *testing.T) {
	t.Helper()
	enter(t, txtar.Parse([]byte("-- main.tf --\n"+c.text)).Files...)
}

func (c verdictCase) verify(t *testing.T, to string) *Migration {
	t.Helper()
	input := check.Input{Path: ".", Vars: c.vars, Environ: c.environ}
	m, err := Plan(t.Context(), Job{Input: input, To: to, Date: testenv.Date()})
	must(t, err)
	var reasons string
	for _, n := range slices.Concat(m.Left, m.Proof.Unproven) {
		reasons += n.Origin(false).File + ": " + n.Text + "\n"
	}
	switch {
	case c.unproven == "" && (reasons != "" || len(m.Proof.Changes) > 0 || m.Proof.Compared == 0):
		t.Errorf("want no change, got %d compared, %d changed, and:\n%s",
			m.Proof.Compared, len(m.Proof.Changes), reasons)
	case c.unproven != "" && (len(m.Proof.Unproven) == 0 || !strings.Contains(reasons, c.unproven)):
		t.Errorf("want unproven for %q, got:\n%s", c.unproven, reasons)
	}
	diff, _ := m.Diff()
	for _, want := range c.writes {
		if !strings.Contains(diff, want) {
			t.Errorf("the diff lacks %q:\n%s", want, diff)
		}
	}
	return m
}

func verifyAll(t *testing.T, to string, cases map[string]verdictCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.enter(t)
			c.verify(t, to)
		})
	}
}

var (
	version3 = requires("azurerm", "~> 3.62")
	version4 = requires("azurerm", "~> 4.74")
)

func TestARenameIsFollowedOrUnproven(t *testing.T) {
	const output = `output "pool" { value = azurerm_kubernetes_cluster.demo.default_node_pool[0] }` + "\n"
	root := func(text string) string {
		return version3 + "module \"cluster\" { source = \"./cluster\" }\n" + text + "-- cluster/main.tf --\n" +
			cluster(`node_os_channel_upgrade = "NodeImage"`, "enable_host_encryption = true") + output
	}
	reading := func(expression string) string { return root(pool("enable_host_encryption = " + expression)) }
	call := func(name, like string) string {
		return fmt.Sprintf("module %q {\nsource = \"./work\"\nlike = %s\n}\n", name, like)
	}
	work := "-- work/main.tf --\n" + pool("enable_host_encryption = var.like.enable_host_encryption")
	verifyAll(t, "azurerm@4", map[string]verdictCase{
		"through an output": {
			text:   reading("module.cluster.pool.enable_host_encryption"),
			writes: []string{"= module.cluster.pool.host_encryption_enabled"},
		},
		"in try": {
			text:   reading("try(module.cluster.pool.enable_host_encryption, false)"),
			writes: []string{"try(module.cluster.pool.host_encryption_enabled, false)"},
		},
		"through the key of a set": {
			text: reading(`one([for p, _ in toset([module.cluster.pool]) : ` +
				`lookup(p, "enable_host_encryption", false)])`),
			writes: []string{`lookup(p, "host_encryption_enabled", false)`},
		},
		"written for both versions": {
			text: root("locals {\npool = module.cluster.pool\n" +
				"x = try(local.pool.host_encryption_enabled, local.pool.enable_host_encryption)\n}\n"),
		},
		"into a typed input": {
			text: root(call("work", "module.cluster.pool")) + work +
				`variable "like" { type = object({ enable_host_encryption = optional(bool, false) }) }`,
			writes: []string{"{ host_encryption_enabled = optional(", "= var.like.host_encryption_enabled"},
		},
		"into an input that another call writes out": {
			text: root(call("a", "module.cluster.pool")+call("b", "{ enable_host_encryption = true }")) +
				work + `variable "like" {}`,
			unproven: "work/main.tf: this reads default_node_pool.enable_host_encryption",
		},
		"the new name behind a fallback": {
			text:     reading("try(module.cluster.pool.host_encryption_enabled, false)"),
			unproven: "main.tf: this falls back today",
		},
		"by a computed key": {
			text:     reading(`lookup(module.cluster.pool, "enable_${"host"}_encryption", false)`),
			unproven: "goes whole into an index with a computed key",
		},
		"out of the root": {
			text: root("output \"all\" { value = module.cluster }\n"), unproven: "an output of the root module",
		},
		"into JSON": {
			text: root("") + "-- x.tf.json --\n" +
				`{"locals": {"x": "${try(module.cluster.pool.enable_host_encryption, false)}"}}`,
			unproven: "x.tf.json: this reads",
		},
	})
}

func TestWhatWasNotSeenIsUnproven(t *testing.T) {
	const (
		osVariable = "variable \"os\" {}\n"
		off        = "variable \"n\" { default = 0 }\n"
		state      = "terraform.tfstate"
		backend    = "terraform {\nbackend \"azurerm\" {}\n}\n"
	)
	verifyAll(t, "azurerm@4", map[string]verdictCase{
		"an input with no value": {
			text: version3 + osVariable + pool("os_sku = var.os"), unproven: "main.tf: var.os has no value",
		},
		"the same input with one": {text: version3 + osVariable + pool("os_sku = var.os"), vars: []string{"os=Ubuntu"}},
		"an input that reaches a module's loop": {
			text: version3 + osVariable + "module \"m\" {\nsource = \"./m\"\ntags = { os = upper(var.os) }\n}\n" +
				"-- m/main.tf --\nvariable \"tags\" {}\n" + pool("tags = { for k, v in var.tags : k => try(v, 1) }"),
			unproven: "m/main.tf: var.os has no value",
		},
		"a sensitive input": {
			text:     version3 + "variable \"os\" { sensitive = true }\n" + pool("os_sku = var.os"),
			unproven: "var.os has no value",
		},
		"an input that reaches no cluster": {
			text: version3 + osVariable + pool("") + "output \"o\" { value = var.os }\n",
		},
		"a count with no value": {
			text: version3 + "variable \"n\" {}\n" + pool("count = var.n"), unproven: "var.n has no value",
		},
		"a respelled value from a data source": {
			text:     version3 + "data \"other\" \"x\" {}\n" + pool("os_sku = data.other.x.os"),
			unproven: "os_sku of azurerm_kubernetes_cluster_node_pool.work is not known",
		},
		"no instance and no state": {
			text: version3 + off + cluster("count = var.n", ""), unproven: "demo has no instance",
		},
		"a module with no instance beside a pool": {
			text: version3 + off + pool("") + "module \"m\" {\nsource = \"./m\"\ncount = var.n\n}\n-- m/main.tf --\n" +
				cluster(`node_os_channel_upgrade = "NodeImage"`, ""),
			unproven: "module.m.azurerm_kubernetes_cluster.demo has no instance",
		},
		"optional pools beside a cluster": {
			text:     version3 + off + cluster(`node_os_channel_upgrade = "NodeImage"`, "") + pool("count = var.n"),
			unproven: "work has no instance",
		},
		"optional pools with nothing to edit": {text: version4 + off + cluster("", "") + pool("count = var.n")},
		"a state that matches":                {text: version3 + pool("") + stateFile(state, "", "Ubuntu")},
		"a state and a moved block": {
			text: version3 + pool("for_each = { a = 1 }") +
				"moved {\nfrom = azurerm_kubernetes_cluster_node_pool.work\n" +
				"to = azurerm_kubernetes_cluster_node_pool.work[\"a\"]\n}\n" + stateFile(state, "", "Ubuntu"),
		},
		"a state with what the inputs switch off": {
			text:     version3 + off + pool("count = var.n") + stateFile(state, "0", "Ubuntu"),
			unproven: "work[0] is deployed, and was not compared",
		},
		"a state with another value than the default": {
			text: version3 + "variable \"os\" { default = \"Ubuntu\" }\n" + pool("os_sku = var.os") +
				stateFile(state, "", "Mariner"),
			unproven: "pass the variables that it is deployed with",
		},
		"a renamed argument that the state marks as sensitive": {
			text: version3 + pool("enable_host_encryption = sensitive(true)") + strings.Replace(
				stateFile(state, "", "Ubuntu"), `"attributes": {`,
				`"sensitive_attributes": [[{"type": "get_attr", "value": "enable_host_encryption"}]],
				"attributes": {"enable_host_encryption": true,`, 1),
			unproven: "enable_host_encryption of azurerm_kubernetes_cluster_node_pool.work is sensitive",
		},
		"a state with another value for a renamed argument that may be null": {
			text: version3 + "variable \"channel\" { default = \"SecurityPatch\" }\n" +
				cluster("node_os_channel_upgrade = var.channel", "") + clusterState,
			unproven: "node_os_channel_upgrade of azurerm_kubernetes_cluster.demo is not what the source gives it",
		},
		"another workspace": {
			text: version3 + pool("") + stateFile(state, "", "Ubuntu") +
				stateFile("terraform.tfstate.d/prod/"+state, "", "Mariner"),
			unproven: "prod/terraform.tfstate: this state was not compared",
		},
		"a backend": {text: version3 + backend + pool(""), unproven: "the state is in a backend"},
		"a constraint under another local name": {
			text: requires("azure", "~> 3.62") + pool("provider = azure"), writes: []string{`"~> 4.74"`},
		},
	})
}

func TestAnEnvironmentIsInTheLocalWorkspaceOfItsName(t *testing.T) {
	root := version3 + pool("os_sku = var.os") + `variable "os" {}
variable "stage" {
  validation {
    condition     = var.stage == terraform.workspace
    error_message = "Wrong workspace."
  }
}
-- .terraform/environment --
dev
-- dev.tfvars --
stage = "dev"
os    = "Ubuntu"
-- prod.tfvars --
stage = "prod"
os    = "AzureLinux"
` + stateFile("terraform.tfstate.d/dev/terraform.tfstate", "", "Ubuntu")
	const prod = "terraform.tfstate.d/prod/terraform.tfstate"
	verifyAll(t, "azurerm@4", map[string]verdictCase{
		"the state matches": {text: root + stateFile(prod, "", "AzureLinux")},
		"the state differs": {
			text: root + stateFile(prod, "", "Ubuntu"), unproven: "in prod, os_sku of",
		},
	})
}

func TestEveryLocalStateIsComparedOrUnproven(t *testing.T) {
	const differs, uncompared = "pass the variables that it is deployed with", ": this state was not compared"
	root := func(settings string) string {
		return version3 + "terraform {\nbackend \"local\" {\n" + settings + "\n}\n}\n" +
			"variable \"os\" { default = \"Ubuntu\" }\n" + pool("os_sku = var.os")
	}
	record := func(dir, kind, config string) string {
		return fmt.Sprintf("-- %s/terraform.tfstate --\n"+`{"backend": {"type": %q, "config": {%s}}}`+"\n",
			dir, kind, config)
	}
	initialised := func(config string) string { return record(".terraform", "local", config) }
	same := func(path string) string { return stateFile(path, "", "Ubuntu") }
	other := func(path string) string { return stateFile(path, "", "Mariner") }
	verifyAll(t, "azurerm@4", map[string]verdictCase{
		"a path from init": {
			text: root("") + initialised(`"path": "s/prod"`) + other("s/prod"), unproven: differs,
		},
		"the same, and it matches": {text: root("") + initialised(`"path": "s/prod"`) + same("s/prod")},
		"a path that init overrode": {
			text:     root(`path = "dev"`) + initialised(`"path": "prod"`) + same("prod") + other("dev"),
			unproven: "dev" + uncompared,
		},
		"workspace_dir": {
			text:     root(`workspace_dir = "ws"`) + same("terraform.tfstate") + other("ws/prod/terraform.tfstate"),
			unproven: uncompared,
		},
		"workspace_dir from init": {
			text:     root("") + initialised(`"path": null, "workspace_dir": "ws"`) + other("ws/prod/terraform.tfstate"),
			unproven: uncompared,
		},
		"the selected workspace in workspace_dir": {
			text: root(`workspace_dir = "ws"`) + "-- .terraform/environment --\nprod\n" +
				same("ws/prod/terraform.tfstate"),
		},
		"a path beside the selected workspace": {
			text: root(`path = "dev"`) + "-- .terraform/environment --\nprod\n" +
				same("terraform.tfstate.d/prod/terraform.tfstate") + other("dev"),
			unproven: "dev" + uncompared,
		},
		"TF_DATA_DIR": {
			text:    root("") + record("data", "local", `"path": "prod"`) + other("prod"),
			environ: []string{"TF_DATA_DIR=data"}, unproven: differs,
		},
		"no init":            {text: root(""), unproven: "run init"},
		"a computed setting": {text: root("workspace_dir = var.os") + same("terraform.tfstate"), unproven: "run init"},
		"a damaged record":   {text: root("") + "-- .terraform/terraform.tfstate --\n{", unproven: "cannot be read"},
		"a remote backend that only init knows": {
			text: version3 + pool("") + record(".terraform", "azurerm", ""), unproven: "the state is in a backend",
		},
	})
}

func providerBlock(name, arguments string) string {
	return fmt.Sprintf("\nprovider %q {\n  %s\n  subscription_id = \"one\"\n  features {}\n}\n\n", name, arguments)
}

func TestEveryResourceIsSwitchedOrUnproven(t *testing.T) {
	const hub = `alias = "hub"`
	azurerm := version4 + providerBlock("azurerm", "")
	call := func(providers string) string {
		return "module \"m\" {\n  source = \"./m\"\n  providers = {\n    " + providers + "\n  }\n}\n-- m/main.tf --\n"
	}
	switched := map[string]verdictCase{
		"another local name": {
			text:   requires("azure", "~> 4.74") + providerBlock("azure", "") + pool("provider = azure"),
			writes: []string{`+provider "slipway"`, "+  provider = slipway\n"},
		},
		"a quoted reference": {
			text:   azurerm + providerBlock("azurerm", hub) + pool(`provider = "azurerm.hub"`),
			writes: []string{"+  provider = slipway.hub\n"},
		},
		"other names on both sides of a call": {
			text: requires("azure", "~> 4.74") + providerBlock("azure", hub) + call(`"az" = "azure.hub"`) +
				requires("az", "~> 4.74") + pool("provider = az"),
			writes: []string{"= slipway.hub\n"},
		},
		"an import": {
			text: azurerm + providerBlock("azurerm", hub) + pool("count = 0\n  provider = azurerm.hub") +
				cluster("", "") +
				"import {\n  for_each = []\n  to = azurerm_kubernetes_cluster_node_pool.work[0]\n  id = \"x\"\n" +
				"  provider = azurerm.hub # import\n}\n",
			writes: []string{"slipway.hub # import"},
		},
		"a whole object as an output": {
			text: azurerm + pool("") + "output \"o\" { value = azurerm_kubernetes_cluster_node_pool.work }\n",
		},
	}
	for name, c := range switched {
		t.Run(name, func(t *testing.T) {
			c.enter(t)
			must(t, c.verify(t, "slipway").Write(t.Context(), false))
			back := edited(t, Job{Input: check.Input{Path: "."}, To: "azurerm@4"})
			for _, f := range back.Files() {
				if strings.Contains(f.Text(), "slipway") || len(back.Left) > 0 {
					t.Errorf("the way back leaves %v and:\n%s", back.Left, f.Text())
				}
			}
		})
	}
	verifyAll(t, "slipway", map[string]verdictCase{
		"a provider block in JSON": {
			text: version4 + pool("") + "-- p.tf.json --\n" +
				`{"provider": {"azurerm": {"subscription_id": "one"}}}`,
			unproven: "would lose the settings of the provider block in p.tf.json",
		},
		"a provider block that JSON overrides": {
			text:     azurerm + pool("") + "-- override.tf.json --\n" + `{"provider": {"azurerm": {"tenant_id": "t"}}}`,
			unproven: "would reach Azure with other settings",
		},
		"a slipway block that differs": {
			text: azurerm + "provider \"slipway\" {}\n" + pool(""), unproven: "would reach Azure with other settings",
		},
		"requirements in JSON": {
			text: pool("") + "-- v.tf.json --\n" +
				`{"terraform": {"required_providers": {"azurerm": {"source": "hashicorp/azurerm"}}}}`,
			unproven: "needs slipway in its module's required_providers",
		},
		"a resource that JSON overrides": {
			text: azurerm + pool("") + "-- override.tf.json --\n" +
				`{"resource": {"azurerm_kubernetes_cluster_node_pool": {"work": {"provider": "azurerm"}}}}`,
			unproven: "work stays with azurerm",
		},
		"a call in JSON": {
			text: azurerm + providerBlock("azurerm", strings.Replace(hub, "hub", "two", 1)+"\n  tenant_id = \"t\"") +
				"-- m.tf.json --\n" + `{"module": {"m": {"source": "./m", "providers": {"azurerm": "azurerm.two"}}}}` +
				"\n-- m/main.tf --\n" + pool(""),
			unproven: "would reach Azure with other settings",
		},
		"an old name behind a fallback": {
			text: azurerm + pool("host_encryption_enabled = true") +
				"locals { x = try(azurerm_kubernetes_cluster_node_pool.work.enable_host_encryption, false) }\n",
			unproven: "this falls back today",
		},
	})
}

func TestAFileThatTwoModulesShareIsEditedOnce(t *testing.T) {
	links := map[string]func() error{
		"symbolic": func() error { return os.Symlink("../versions.tf", "m/versions.tf") },
		"hard":     func() error { return os.Link("versions.tf", "m/versions.tf") },
	}
	for kind, link := range links {
		for to, want := range map[string]string{"slipway": slipwaySource, "azurerm@4": "~> 4.74"} {
			t.Run(kind+" to "+to, func(t *testing.T) {
				c := verdictCase{text: cluster(`node_os_channel_upgrade = "NodeImage"`, "") +
					"module \"m\" { source = \"./m\" }\n-- m/main.tf --\n" + pool("enable_host_encryption = true") +
					"-- versions.tf --\n" + version3}
				c.enter(t)
				must(t, link())
				must(t, c.verify(t, to).Write(t.Context(), false))
				if files := snapshot(t); strings.Count(files["m/versions.tf"], want) != 1 {
					t.Errorf("got %s", files["m/versions.tf"])
				}
			})
		}
	}
}

func TestAVarFileBehindALinkIsUnproven(t *testing.T) {
	c := verdictCase{text: version3 + "variable \"os\" { default = \"Ubuntu\" }\n" + pool("os_sku = var.os")}
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "prod.tfvars"), []byte(`os = "Mariner"`), 0o600))
	c.enter(t)
	c.verify(t, "azurerm@4")
	must(t, os.Symlink(outside, "envs"))
	c.unproven = "behind a link"
	c.verify(t, "azurerm@4")
}
