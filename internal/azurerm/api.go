package azurerm

import (
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
)

// APIVersion is the api-version that the table's ARM paths are written for.
const APIVersion = "2025-10-01"

// Resource is a resource type or a data source.
type Resource struct {
	Name string   // as in Terraform
	Type arm.Type // what it is in ARM
	Data bool     // it is a data source
}

// The resource types and data sources.
var (
	Cluster      = &Resource{Name: "azurerm_kubernetes_cluster", Type: aks.Clusters}
	Pool         = &Resource{Name: "azurerm_kubernetes_cluster_node_pool", Type: aks.Pools}
	ClusterData  = &Resource{Name: Cluster.Name, Type: aks.Clusters, Data: true}
	PoolData     = &Resource{Name: Pool.Name, Type: aks.Pools, Data: true}
	VersionsData = &Resource{Name: "azurerm_kubernetes_service_versions", Data: true}
)

// Resources returns the resource types and then the data sources.
func Resources() []*Resource { return []*Resource{Cluster, Pool, ClusterData, PoolData, VersionsData} }

// Lookup returns the resource type or data source of that name, or nil.
func Lookup(name string, data bool) *Resource {
	for _, r := range Resources() {
		if r.Name == name && r.Data == data {
			return r
		}
	}
	return nil
}

// Schema returns the schema that version v serves, with id and timeouts.
func (r *Resource) Schema(v Version) *tfjson.Schema { return nil }

// ImpliedType returns the type of the objects that [Resource.Encode] makes.
func (r *Resource) ImpliedType(v Version) cty.Type { return cty.EmptyObject }

// AttributePath turns a finding's Field into the path that a diagnostic needs.
func (r *Resource) AttributePath(field string) cty.Path { return nil }

// Timeout returns the limit on "create", "read", "update" or "delete".
func (r *Resource) Timeout(attributes arm.Value, operation string) time.Duration { return 0 }

// ID returns the ID in attributes or, for something new, the one that it will
// have. A part that is unknown becomes an [arm.Placeholder] made from seed.
func (r *Resource) ID(attributes arm.Value, subscription, seed string) arm.ID { return "" }

// Config is a resource's arguments as someone wrote them.
type Config struct {
	Resource *Resource
	Version  Version
	// Arguments holds only what was written, in the form of attributes.
	Arguments arm.Value
}

// Decode reads a configuration, be it typed by the schema or as written with
// none. What [Config.Validate] refuses is left out, or unknown.
func (r *Resource) Decode(v Version, written cty.Value) *Config { return &Config{Resource: r, Version: v} }

// Validate returns what `terraform validate` would say. Each finding has a Field.
// One that is OnlyIfNew is about a retired feature, and is no error for a
// resource that runs. Use it on arguments before ignore_changes.
func (c *Config) Validate() []arm.Finding { return nil }

// Spelling returns the user's name for the attribute at path.
func (c *Config) Spelling(path arm.Path) string { return string(path) }

// DecodeState reads a state or a plan of any version, typed or not. Null and
// cty.NilVal give an absent value.
func (r *Resource) DecodeState(state cty.Value) arm.Value { return arm.Value{} }

// UpgradeState reads the JSON attributes that any version stored.
func (r *Resource) UpgradeState(stored []byte) (arm.Value, error) { return arm.Value{}, nil }

// Encode returns attributes as an object of v's schema, with no marks and with
// every spelling filled in. An absent value gives null.
func (r *Resource) Encode(v Version, attributes arm.Value) cty.Value { return cty.NilVal }

// Change is a planned creation or update.
type Change struct {
	*Config
	Before arm.Value // absent for a new resource
	After  arm.Value // unknown where Azure will choose
}

// Plan returns what the provider plans, given the prior state or an absent
// value. If nothing changes, After equals Before. To replace, plan again with none.
func (c *Config) Plan(prior arm.Value) *Change { return &Change{Config: c, Before: prior} }

// Resume returns the change to carry out at apply. Terraform does not apply
// ignore_changes to the configuration then, so an update follows planned.
func (c *Config) Resume(prior, planned arm.Value) *Change { return c.Plan(prior) }

// Foresee returns After with Azure's firm defaults as known values, given the
// prediction for the request that creates the resource.
func (c *Change) Foresee(prediction aks.Prediction) arm.Value { return c.After }

// Planned returns After for the evaluator: configured values keep their marks.
func (c *Change) Planned() cty.Value { return cty.NilVal }

// Settle returns the state to store after an apply: planned, with its unknowns
// taken from actual. It warns of each foreseen default that Azure did not choose.
func (c *Change) Settle(planned, actual arm.Value) (arm.Value, []arm.Finding) { return actual, nil }

// WayBack returns a warning with the lines to change before azurerm 4 plans
// nothing for this resource, or no finding if it would already.
func (c *Change) WayBack() []arm.Finding { return nil }

// Reaction is what azurerm does about a changed argument.
type Reaction uint8

// Reactions, from mildest to harshest.
const (
	Nothing Reaction = iota
	Update
	Rotate // the pool, or the cluster's default pool
	Replace
)

// Difference is one attribute that a change alters.
type Difference struct {
	Path     arm.Path // in the attributes
	Field    string   // the same in the user's spelling
	Property arm.Path // in the resource's ARM body, with the default pool at index 0; "" if it is not there
	From, To arm.Value
	Reaction Reaction // azurerm's; for Slipway, that of [Reference]
}

// Differences lists what an update alters. A new resource has none.
func (c *Change) Differences() []Difference { return nil }

// Reaction returns the harshest reaction, and the fields that cause it.
func (c *Change) Reaction() (Reaction, []string) { return Nothing, nil }

// WindowNames are the maintenance configurations that a cluster's blocks stand for.
var WindowNames = []string{"default", "aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"}

// Remote is a resource in ARM's terms.
type Remote struct {
	ID   arm.ID
	Body arm.Value // for VersionsData, the answer to the list of orchestrators
	// Windows holds the bodies of a cluster's maintenance configurations by name.
	Windows map[string]arm.Value
	// The answers to listClusterUserCredential and listClusterAdminCredential.
	UserCredentials, AdminCredentials arm.Value
}

// ToARM returns live with the change made, and all else kept. For a new resource
// live is the zero Remote. The default pool is changed, and renamed, inside the
// cluster's body. A window that is missing from the result is to be deleted.
func (c *Change) ToARM(live Remote) Remote { return live }

// Deployed returns what a state says that Azure holds, read-only values included.
func (r *Resource) Deployed(state arm.Value) Remote { return Remote{} }

// FromARM returns the state that version v reads from remote, which may hold
// unknowns. Prior supplies what Azure does not return, and the default pool's
// name. It is absent on import, and a data source's arguments for one of those.
func (r *Resource) FromARM(v Version, remote Remote, prior arm.Value) arm.Value { return prior }

// HasAdminCredentials reports whether azurerm asks for a cluster's admin kubeconfig.
func HasAdminCredentials(cluster arm.Value) bool { return false }

// Speller names properties in the user's spelling, for one request of the change:
// to the resource itself, its default pool or one of its windows.
func (c *Change) Speller(id arm.ID, body arm.Value) aks.Speller { return nil }

// ArgumentRules describes the rules that Validate, Settle and WayBack report.
func ArgumentRules() []arm.Rule { return nil }

// Explain describes every argument that has the given name or path, in any
// spelling, as plain text. It returns "" if there is none.
func Explain(argument string) string { return "" }

// ArgumentNames returns the path of every argument in every spelling.
func ArgumentNames() []string { return nil }

// EditKind says what an [Edit] does.
type EditKind uint8

// The kinds of Edit.
const (
	Move EditKind = iota + 1 // the value at From goes to To, which may be the same place
	Drop                     // From has no successor
	Pin                      // To must be written where its block is and it is not
)

// Edit is one step that keeps a configuration's meaning across a major release.
// Paths name blocks without indexes, as in default_node_pool.os_sku. Moves and
// drops hold for references to the attribute too.
type Edit struct {
	Kind     EditKind
	From, To string

	Respell   map[string]string // a Move's values that change; "" has no successor
	ListOfOne bool              // a Move turns a string into a list, which is empty for ""

	Only []arm.Value // the values besides null that a Drop may remove; nil means any

	Value arm.Value // what a Pin writes
	Live  string    // or the attribute of the state that holds it, since Azure chose it
	Block bool      // the Pin adds the block around To as well
	// If and Unless name an argument that must, or must not, be set for a Pin.
	If, Unless string

	Advice string // what to do by hand when the edit cannot be made
}

// Edits returns the steps, in order, from the major before to the last known
// release of major, which is 4 or 5.
func (r *Resource) Edits(major int) []Edit { return nil }
