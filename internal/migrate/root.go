package migrate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/textfile"
	"github.com/slipway-aks/slipway/internal/tfvalue"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// root is a Terraform root module. Only its local modules are edited.
type root struct {
	*terraform.Config
	localModules []*localModule    // the root, and the modules that it reaches by local paths
	remoteCalls  []*terraform.Call // the calls of every other module
	// deployed holds the attributes of each resource's instances, by its
	// address without keys. It is nil without a state.
	deployed  map[string][]arm.Value
	state     *terraform.State // nil if there is none
	statePath string
	loader    *terraform.Loader
}

// localModule is the root module, or one that it reaches by local paths.
type localModule struct {
	*terraform.Module
	addresses []string // where it is called; "" is the root
	files     []*source.File
}

func (f *localModule) outline() *source.Module { return source.Outline(f.files) }

func (m *Migration) load() (*root, error) {
	var dirs []terraform.ModuleDir
	for module, dir := range m.job.Input.ModuleDirs {
		parsed, err := terraform.ParseModuleDir(module + "=" + dir)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, parsed)
	}
	loader := terraform.NewLoader(terraform.Disk(), dirs...).WithDataDir(m.job.Input.DataDir())
	if m.job.Fetcher != nil {
		loader = loader.Fetching(m.job.Fetcher, check.ClusterInterest)
	}
	config, err := loader.Load(m.job.Input.Path)
	if err != nil {
		return nil, err
	}
	in := &m.job.Input
	isUnplaced := in.Workspace == "" && m.job.State == "" && in.Environment.State == ""
	if isUnplaced && config.LocalState(in.Environment.Name) != "" {
		in.Workspace = in.Environment.Name // as check takes it, and for both sides of the proof
	}
	if in.Workspace != "" {
		config.SelectWorkspace(in.Workspace)
	} else if in.Environment.Name != "" {
		config.StateFile = "" // nothing says which environment it is of
	}
	r := &root{
		Config: config, loader: loader, statePath: cmp.Or(m.job.State, in.Environment.State, config.StateFile),
		localModules: []*localModule{{Module: config.Root, addresses: []string{""}}},
	}
	for _, call := range config.Calls {
		r.addCall(call)
	}
	for _, f := range r.localModules {
		if err := m.open(f); err != nil {
			return nil, err
		}
	}
	return r, r.readDeployed()
}

// editedConfig loads the root with the edits that have been committed.
func (m *Migration) editedConfig() (*terraform.Config, error) {
	return m.root.loader.With(terraform.Overlay(terraform.Disk(), m.files.Overlay())).Load(m.job.Input.Path)
}

// statePath returns the state that was given or found, or "".
func (m *Migration) statePath() string {
	if m.root == nil {
		return m.job.State
	}
	return m.root.statePath
}

// callIn returns a call that f makes, at the first place where f is called.
func (r *root) callIn(f *localModule, name string) *terraform.Call {
	address := within(f.addresses[0], "module."+name)
	return r.Calls[slices.IndexFunc(r.Calls, func(call *terraform.Call) bool { return call.Address == address })]
}

// within returns the full address of something in a module.
func within(module, address string) string { return strings.TrimPrefix(module+"."+address, ".") }

func (r *root) addCall(call *terraform.Call) {
	path := filepath.ToSlash(call.Source)
	isLocal := strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../")
	if call.Module == nil || !isLocal || r.localModuleAt(caller(call)) == nil {
		r.remoteCalls = append(r.remoteCalls, call)
		return
	}
	at := slices.IndexFunc(r.localModules, func(f *localModule) bool { return f.Dir == call.Module.Dir })
	if at < 0 {
		at, r.localModules = len(r.localModules), append(r.localModules, &localModule{Module: call.Module})
	}
	r.localModules[at].addresses = append(r.localModules[at].addresses, call.Address)
}

// caller returns the address of the module that holds a call.
func caller(call *terraform.Call) string {
	return strings.TrimSuffix(strings.TrimSuffix(call.Address, "module."+call.Name), ".")
}

// localModuleAt returns the module at an address if it may be edited.
func (r *root) localModuleAt(address string) *localModule {
	for _, f := range r.localModules {
		if slices.Contains(f.addresses, address) {
			return f
		}
	}
	return nil
}

func (m *Migration) open(f *localModule) error {
	for _, file := range f.Files {
		if file.JSON {
			continue
		}
		opened, err := m.files.Open(file.Path)
		if err != nil {
			return err
		}
		f.files = append(f.files, opened)
	}
	for _, v := range f.Variables {
		if v.Sensitive && v.Default.Type().IsPrimitiveType() {
			m.secrets = append(m.secrets, tfvalue.ToARM(v.Default).Text())
		}
	}
	return nil
}

func readState(path string) (*terraform.State, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return terraform.ReadState(path, text)
}

func (r *root) readDeployed() (err error) {
	if r.statePath == "" {
		return nil
	}
	r.state, err = readState(r.statePath)
	if err != nil {
		return err
	}
	r.deployed = map[string][]arm.Value{}
	for _, object := range r.state.Objects {
		address, resourceType := object.Address.Resource(), object.Address.Type
		switch {
		case isAKS(object.Address):
			r.deployed[address] = append(r.deployed[address], schema.Lookup(resourceType, false).DecodeState(object.Value))
		case len(upgrade.Azurerm4()[resourceType].Changes) > 0:
			r.deployed[address] = append(r.deployed[address], tfvalue.ToARM(object.Value))
		}
	}
	return nil
}

// instances returns the state of each instance of the resource at an address in
// f. For a module call, it returns that of each cluster inside. It returns nil
// if there is no state.
func (r *root) instances(f *localModule, address string) *[]arm.Value {
	if r.deployed == nil {
		return nil
	}
	var instances []arm.Value
	for _, module := range f.addresses {
		full := within(module, address)
		instances = append(instances, r.deployed[full]...)
		if !strings.HasPrefix(address, "module.") {
			continue
		}
		for other, deployed := range r.deployed {
			if strings.HasPrefix(other, full+".") && strings.Contains(other, "."+schema.Cluster.Name+".") {
				instances = append(instances, deployed...)
			}
		}
	}
	return &instances
}

func idOf(object *terraform.Object) arm.ID {
	id, _ := tfvalue.ToARM(object.Value).Field("id").ID()
	return id
}

// aksResources returns a module's clusters and pools.
func aksResources(module *terraform.Module) []*terraform.Resource {
	if module == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(module.Resources), func(r *terraform.Resource) bool {
		return !isAKS(r.Address)
	})
}

func isAKS(address terraform.Address) bool {
	return !address.Data && schema.Lookup(address.Type, false) != nil
}

// aksBlock is the block of a cluster or pool, at one place in the tree of modules.
type aksBlock struct {
	*terraform.Resource
	module *terraform.Module
	call   *terraform.Call // nil in the root
}

func (b aksBlock) address() string {
	if b.call == nil {
		return b.Address.String()
	}
	return within(b.call.Address, b.Address.String())
}

// aksBlocks returns the clusters and pools of every module, whether or not they have instances.
func aksBlocks(config *terraform.Config) (blocks []aksBlock) {
	for _, resource := range aksResources(config.Root) {
		blocks = append(blocks, aksBlock{resource, config.Root, nil})
	}
	for _, call := range config.Calls {
		for _, resource := range aksResources(call.Module) {
			blocks = append(blocks, aksBlock{resource, call.Module, call})
		}
	}
	return blocks
}
