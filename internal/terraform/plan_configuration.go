package terraform

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// plannedModule is a module in a plan's configuration, which lists what each
// expression refers to. That is how an unknown ID is traced to its resource.
type plannedModule struct {
	address string
	body    arm.Value
	inputs  arm.Value // the expressions of its call
	parent  *plannedModule
}

// plannedBlock is a resource block in a plan's configuration.
type plannedBlock struct {
	after       []*plannedBlock        // those that it is seen to need; set by [Plan.Replay]
	reaches     map[*plannedBlock]bool // all that those lead to; nil until it is asked
	module      *plannedModule
	expressions arm.Value
	provider    *Provider
}

func (p *Plan) readConfiguration(document arm.Value) {
	providers := map[string]*Provider{}
	for key, entry := range document.Get("configuration.provider_config").Fields() {
		provider := providerNamed(entry.Field("full_name").Or(entry.Field("name")).Text())
		provider.Name, provider.Alias = entry.Field("name").Text(), entry.Field("alias").Text()
		provider.Config, providers[key] = constants(entry.Field("expressions")), provider
		if constraint := entry.Field("version_constraint"); constraint.Text() != "" {
			requirement := p.Requirements[provider.Source]
			written := Constraint{constraint.Text(), constraint.Origin()}
			requirement.Constraints = append(requirement.Constraints, written)
			p.Requirements[provider.Source] = requirement
		}
	}
	root := &plannedModule{body: document.Get("configuration.root_module")}
	for name, variable := range root.body.Field("variables").Fields() {
		if variable.Field("sensitive").IsTrue() {
			p.secrets = append(p.secrets, document.Field("variables").Field(name).Field("value").Secret())
		}
	}
	p.addModule(root, providers)
}

func (p *Plan) addModule(m *plannedModule, providers map[string]*Provider) {
	for _, resource := range m.body.Field("resources").Items() {
		p.blocks[within(m.address, resource.Field("address").Text())] = &plannedBlock{
			module: m, expressions: resource.Field("expressions"),
			provider: providers[resource.Field("provider_config_key").Text()],
		}
	}
	for name := range m.body.Field("module_calls").Fields() {
		p.addModule(m.child(name), providers)
	}
}

func (m *plannedModule) child(name string) *plannedModule {
	call := m.body.Field("module_calls").Field(name)
	return &plannedModule{within(m.address, "module."+name), call.Field("module"), call.Field("expressions"), m}
}

// expressionAt returns the expression that gives the value at path, and whether
// the value is configured at all. A plan leaves dynamic blocks out, so whatever
// is inside a block that it has no expressions for may be.
func (b *plannedBlock) expressionAt(path arm.Path, after arm.Value) (expression arm.Value, configured bool) {
	for at := path; at != ""; at = at.Parent() {
		if found := b.expressions.Get(at); found.Field("references").IsSet() || at == path && found.IsSet() {
			return found, true
		} else if found.IsSet() {
			return arm.Value{}, false
		}
	}
	return arm.Value{}, path.Parent() != "" && after.Get(path.Parent()).IsSet()
}

// target is an attribute of a resource block's instances. Neither part has keys.
type target struct{ resource, attribute string }

func (b *plannedBlock) needs() (targets []target) {
	for path := range b.expressions.Leaves() {
		if strings.HasSuffix(string(path), "references[0]") {
			targets = append(targets, b.module.targets(b.expressions.Get(path.Parent().Parent()))...)
		}
	}
	return targets
}

// targets returns the attributes that an expression refers to, through inputs and outputs.
func (m *plannedModule) targets(expression arm.Value) []target {
	return m.follow(expression, map[string]bool{})
}

func (m *plannedModule) follow(expression arm.Value, followed map[string]bool) (targets []target) {
	for _, reference := range expression.Field("references").Items() {
		text := withoutKeys(reference.Text())
		if followed[within(m.address, text)] {
			continue
		}
		followed[within(m.address, text)] = true
		parts, nameLength := strings.Split(text, "."), 2
		if parts[0] == "data" {
			nameLength = 3
		}
		switch {
		case parts[0] == "var" && len(parts) == 2 && m.parent != nil:
			targets = append(targets, m.parent.follow(m.inputs.Field(parts[1]), followed)...)
		case parts[0] == "module" && len(parts) == 3:
			child := m.child(parts[1])
			output := child.body.Field("outputs").Field(parts[2])
			targets = append(targets, child.follow(output.Field("expression"), followed)...)
		case len(parts) > nameLength && !slices.Contains([]string{"var", "local", "each", "module"}, parts[0]):
			resource := within(m.address, strings.Join(parts[:nameLength], "."))
			targets = append(targets, target{resource, strings.Join(parts[nameLength:], ".")})
		}
	}
	return targets
}
