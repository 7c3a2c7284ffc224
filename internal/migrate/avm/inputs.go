package avm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

// input is an argument of the new call, or a member of one.
type input struct{ name, source string }

func linesOf(inputs []input) (lines []string) {
	for _, in := range inputs {
		lines = append(lines, in.name+" = "+in.source)
	}
	return lines
}

// part is the part of a document that a row is about, at one sample.
type part struct {
	sample
	document *document
	value    arm.Value
}

// level is a place in the new call, and in the documents that it is generated from.
type level struct {
	name      string   // for the variables that it needs
	property  arm.Path // in the documents
	arguments arguments
	parts     []part
}

// newInputs returns the arguments of the new call.
func (c *call) newInputs() []input {
	cluster := level{arguments: c.old.arguments(c.deployments[0].cluster.instance.Address)}
	defaultPool := level{name: "default_pool", arguments: cluster.arguments}
	for _, d := range c.deployments {
		at := sample{deployment: d}
		cluster.parts = append(cluster.parts, part{at, d.cluster, d.cluster.body})
		defaultPool.parts = append(defaultPool.parts, part{at, d.defaultPool, d.toWrite(d.defaultPool)})
	}
	inputs := c.inputsOf(clusterRows(), cluster)
	inputs = slices.Insert(inputs, 1, input{"parent_id", c.parentID(cluster)})
	inputs = append(inputs,
		input{"default_agent_pool", braces(linesOf(c.inputsOf(defaultPoolRows(), defaultPool)))},
		input{"agent_pools", c.pools()},
		input{"maintenanceconfiguration", c.windows(cluster.arguments)},
		input{"enable_telemetry", "false"}, // the old module sent none
	)
	return slices.DeleteFunc(inputs, func(in input) bool { return in.source == "" })
}

// inputsOf returns the inputs that a row gives at a level.
func (c *call) inputsOf(r row, around level) (inputs []input) {
	at := around.below(r)
	if r.input == "" {
		for _, inner := range r.rows {
			inputs = append(inputs, c.inputsOf(inner, at)...)
		}
		return inputs
	}
	var text string
	switch {
	case r.isMap:
		text = mapOf(c.inputsOf(under("", r.rows...), at))
	case r.rows != nil:
		text = c.object(r, at)
	default:
		text = c.value(r, at)
	}
	switch {
	case text == "" && !r.isRequired:
		return nil
	case r.isSensitive:
		text = "sensitive(" + text + ")"
	}
	return []input{{r.input, cmp.Or(text, "null")}}
}

// value returns an input that holds no others.
func (c *call) value(r row, at level) string {
	argument := at.argument(r)
	all := request{at.name, at.arguments.values[argument], r.conversion, at.wanted()}
	if r.sorting != "" && slices.ContainsFunc(all.wanted, func(w wanted) bool { return w.value.Len() > 1 }) {
		all.conversion = r.sorting
	}
	set := all
	set.wanted = slices.DeleteFunc(at.wanted(), func(w wanted) bool { return hasNoValue(w.value) })
	isSometimesSet := len(set.wanted) > 0 && len(set.wanted) < len(all.wanted)
	if isSometimesSet && r.isIgnoredIfUnset {
		return c.express(set)
	}
	if text, ok := c.reuse(all); ok {
		return text
	}
	if isSometimesSet {
		presence := request{name: "has_" + at.name, candidates: at.arguments.conditionsAround(argument)}
		for _, w := range all.wanted {
			presence.wanted = append(presence.wanted, wanted{w.sample, arm.Bool(!hasNoValue(w.value))})
		}
		if condition, ok := c.reuse(presence); ok {
			return asCondition(condition) + " ? " + c.express(set) + " : null"
		}
	}
	return c.writeOut(all.name, all.wanted)
}

// below returns the level of a row inside l.
func (l level) below(r row) level {
	l.name, l.property = strings.Trim(l.name+"_"+r.input, "_"), l.property.Join(r.property)
	l.parts = slices.Clone(l.parts)
	for i, p := range l.parts {
		v := p.value.Get(r.property)
		if r.read != nil {
			v = r.read(v)
		}
		if (r.onlyIfGiven || r.zeroOnlyIfGiven && isNone(v)) && !p.document.isGiven(l.property) {
			v = arm.Value{}
		}
		l.parts[i].value = v.Or(arm.Value{})
	}
	return l
}

// argument returns the path of the old resource's argument for the row of this level.
func (l level) argument(r row) string {
	path := l.parts[0].document.argument(l.property)
	if r.argument != "" {
		return path[:strings.LastIndexByte(path, '.')+1] + r.argument
	}
	return path
}

func (l level) wanted() (values []wanted) {
	for _, p := range l.parts {
		values = append(values, wanted{p.sample, p.value})
	}
	return values
}

// isUsed reports whether a row, at its level with one part, has any value to write.
func (l level) isUsed(r row) bool {
	if value := l.parts[0].value; r.rows == nil || value.IsAbsent() {
		return !hasNoValue(value)
	}
	return slices.ContainsFunc(r.rows, func(inner row) bool { return l.below(inner).isUsed(inner) })
}

// object returns an input that holds others. It is null at the samples that have none of them.
func (c *call) object(r row, at level) string {
	used, presence := at, []wanted(nil)
	used.parts = nil
	for _, p := range at.parts {
		one := at
		one.parts = []part{p}
		isUsed := one.isUsed(r)
		if presence = append(presence, wanted{p.sample, arm.Bool(isUsed)}); isUsed {
			used.parts = append(used.parts, p)
		}
	}
	if len(used.parts) == 0 {
		return ""
	}
	var members []input
	var conditions []string
	for _, inner := range r.rows {
		members = append(members, c.inputsOf(inner, used)...)
		conditions = append(conditions, used.conditions(inner)...)
	}
	text := braces(linesOf(members))
	if r.isListed {
		text = "[" + text + "]"
	}
	if len(used.parts) == len(at.parts) {
		return text
	}
	return c.condition(at.name, slices.Compact(conditions), presence) + " ? " + text + " : null"
}

// conditions returns the old module's expressions that may decide whether a row inside l has a value.
func (l level) conditions(r row) (conditions []string) {
	at := l.below(r)
	for _, inner := range r.rows {
		conditions = append(conditions, at.conditions(inner)...)
	}
	if r.rows != nil {
		return conditions
	}
	argument := at.argument(r)
	conditions = at.arguments.conditionsAround(argument)
	for _, value := range at.arguments.values[argument] {
		if r.input == "enabled" {
			conditions = append(conditions, value)
		}
	}
	return conditions
}

func (c *call) condition(name string, candidates []string, presence []wanted) string {
	text := c.express(request{name: "has_" + name, candidates: candidates, wanted: presence})
	// Null is no condition, and would fail the plan for a pool that is added later.
	if tried, ok := strings.CutSuffix(text, ", null)"); ok && strings.HasPrefix(text, "try(") {
		text = tried + ", false)"
	}
	return asCondition(text)
}

// parentID returns the ID of the cluster's resource group, of which the old module took the name.
func (c *call) parentID(cluster level) string {
	names := request{name: "resource_group_name", candidates: cluster.arguments.values["resource_group_name"]}
	ids := request{name: "parent_id"}
	for _, p := range cluster.parts {
		names.wanted = append(names.wanted, wanted{p.sample, arm.String(p.cluster.id.ResourceGroup())})
		ids.wanted = append(ids.wanted, wanted{p.sample, arm.String(p.cluster.id.Parent())})
	}
	name := c.express(names)
	if group, ok := strings.CutSuffix(name, ".name"); ok {
		if fitOf("", group+".id", ids).isExact() {
			return group + ".id"
		}
	}
	return splice(`"/subscriptions/${`+c.subscription()+`}/resourceGroups/${`, name, `}"`)
}

// subscription returns the cluster's subscription, from a data source that the root has already if there is one.
func (c *call) subscription() string {
	var ids request
	for _, d := range c.deployments {
		ids.wanted = append(ids.wanted, wanted{sample{deployment: d}, arm.String(d.cluster.id.Subscription())})
	}
	for _, r := range c.environments[0].Config.Root.Resources {
		id := r.Address.String() + ".subscription_id"
		if f := fitOf("", id, ids); r.Address.Type == clientConfigType && f.isExact() {
			return id
		}
	}
	return c.clientConfig + ".subscription_id"
}

// windows returns the maintenance windows, by name.
func (c *call) windows(arguments arguments) string {
	byName := map[string][]part{}
	for _, d := range c.deployments {
		for name, window := range d.windows {
			byName[name] = append(byName[name], part{sample{deployment: d}, window, window.body})
		}
	}
	var members []input
	for _, name := range sortedKeys(byName) {
		at := level{name: "window_" + snakeCase(name), arguments: arguments, parts: byName[name]}
		text := braces(linesOf(c.inputsOf(windowRows(), at)))
		if len(at.parts) < len(c.deployments) {
			presence := c.presence(func(d *deployment) bool { return d.windows[name] != nil })
			text = c.condition(at.name, at.conditions(windowRows()), presence) + " ? " + text + " : null"
		}
		members = append(members, input{name, text})
	}
	return mapOf(members)
}

// mapOf returns a map of those members that are not null, or "" if there are none.
func mapOf(members []input) string {
	switch text := braces(linesOf(members)); {
	case len(members) == 0:
		return ""
	case slices.ContainsFunc(members, func(in input) bool { return operand(in.source) != in.source }):
		return "{ for name, value in " + text + " : name => value if value != null }"
	default:
		return text
	}
}

// presence returns whether something is there, in each environment.
func (c *call) presence(has func(*deployment) bool) (values []wanted) {
	for _, d := range c.deployments {
		values = append(values, wanted{sample{deployment: d}, arm.Bool(has(d))})
	}
	return values
}
