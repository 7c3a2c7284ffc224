package terraform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

// planResource plans each instance of a resource or data block.
func (e *evaluation) planResource(n *node, m *moduleInstance) {
	address := n.resource.Address
	address.Module = m.path
	r := e.in(m).repeat(address.String(), n.block)
	if !r.isKnown() {
		if address.Data {
			r.dependOnArguments(e.in(m), n.block)
		}
		e.skip(address.String(), r.unknown, n, []*Resource{n.resource})
	}
	instances := make([]*Instance, len(r.each))
	for i, each := range r.each {
		address.Key = each.key
		instance := e.newInstance(n, address, each.scope)
		if e.exceeded != nil {
			return
		}
		e.decide(instance, n, each.scope)
		if instance.Action != None && n.changed == "" {
			n.changed = address.String()
		}
		instances[i], m.resources[n.name] = instance, append(m.resources[n.name], instance)
		e.result.Instances = append(e.result.Instances, instance)
	}
	m.planned[n.name] = &plannedResource{repetition: r, instances: instances, values: map[string]cty.Value{}}
}

// plannedResource is a block's instances. Their objects are large and seldom read whole, so a reference
// works out only the attribute that it selects.
type plannedResource struct {
	repetition
	instances []*Instance
	values    map[string]cty.Value // by the one attribute that they have; "" has all
}

// valueFor returns the block's value, or as much of it as some steps from there can reach.
func (r *plannedResource) valueFor(steps hcl.Traversal) cty.Value {
	only := stepName(steps, 0)
	if r.argument != "" {
		only = stepName(steps, 1) // the first selects an instance
	}
	if _, ok := r.values[only]; !ok {
		objects := make([]cty.Value, len(r.instances))
		for i, instance := range r.instances {
			objects[i] = instance.planned(only)
		}
		r.values[only] = r.combine(objects)
	}
	return r.values[only]
}

func (e *evaluation) newInstance(n *node, address Address, s scope) *Instance {
	e.begun++
	lifecycle := nestedBlock(n.block, "lifecycle")
	instance := &Instance{
		Address: address, Provider: n.frame.providerOf(n.resource),
		CreateBeforeDestroy: n.createBeforeDestroy, PreventDestroy: n.lifecycleSets("prevent_destroy"),
		Origin: originOf(n.at), Call: originOf(n.rootCall()), places: map[string]arm.Origin{}, node: n,
	}
	if from := n.inheritedFrom; from != nil {
		instance.InheritedFrom = &Dependent{Resource: from.address(), Origin: originOf(from.at)}
	}
	s.checkConditions(address.String(), nestedBlocks(lifecycle, "precondition"), failedPrecondition)
	instance.Written = bodyReader{address.String(), instance.places}.object(s, n.block, "")
	instance.Config = instance.Written
	e.checkSize(n.at, instance.Written)

	ignored := ignoredPaths(lifecycle)
	for _, path := range ignored {
		instance.Ignored = append(instance.Ignored, cmp.Or(traversalText(path), "all"))
	}
	importID, hasImportBlock := e.importOf(n, address)
	instance.HasImportBlock = hasImportBlock
	prior := e.priors.claim(address)
	if prior == nil {
		instance.ImportID, instance.Imported = importID, hasImportBlock
		if e.adopt(instance); instance.Exists() {
			instance.ignore(ignored)
		}
		return instance
	}
	instance.Prior, instance.Before = prior.Value, prior.instance
	if prior.Address != address {
		instance.MovedFrom = prior.Address
	}
	e.adopt(instance)
	instance.ignore(ignored)
	if prior.Tainted {
		instance.Reason = Tainted
	} else if trigger := s.trigger(lifecycle); trigger != "" {
		instance.Reason, instance.Trigger = Triggered, trigger
	}
	return instance
}

// decide asks the planner, and settles an instance's action and planned value.
func (e *evaluation) decide(instance *Instance, n *node, s scope) {
	var because string
	if instance.Address.Data && !s.Deployed {
		because = deferral(instance, n)
	}
	var answer Answer
	if e.Planner != nil {
		answer = e.Planner.Plan(instance)
		e.exceeded = cmp.Or(e.exceeded, answer.Exceeded)
	}
	switch {
	case because != "":
		instance.Action = Read
	case instance.Address.Data, instance.Imported && !instance.Exists():
		instance.Action = None
	case !instance.Exists():
		instance.Action = Create
	case instance.Reason != "":
		instance.Action, instance.Causes = Replace, answer.Causes
	case answer.Action != "":
		instance.Action, instance.Causes = answer.Action, answer.Causes
	default:
		instance.Action, instance.Causes = defaultAction(instance, answer.Immutable)
	}
	instance.expression = instance.objectExpression(answer.Immutable)
	instance.planned = func(only string) cty.Value { return e.plannedValue(instance, answer, because, only) }
}

// deferral says why a data source is read only during the apply, if it is.
func deferral(instance *Instance, n *node) string {
	waitsFor := slices.Clone(n.waitsFor)
	for f := n.frame; f.start != nil; f = f.parent {
		waitsFor = append(waitsFor, f.start.waitsFor...)
	}
	for i, other := range slices.Concat(waitsFor, n.needs) {
		isManaged := other.resource != nil && !other.resource.Address.Data
		if other.changed == "" || i >= len(waitsFor) && !isManaged {
			continue
		}
		instance.Reason, instance.Trigger = Waiting, other.changed
		if i >= len(waitsFor) {
			return fmt.Sprintf("it refers to %s, which changes", other.changed)
		}
		return fmt.Sprintf("depends_on waits for %s, which changes", other.changed)
	}
	if awaited, ok := awaits(instance.Config); ok {
		instance.Reason, instance.Trigger = Waiting, awaited.Address
		return cmp.Or(awaited.Because, "its arguments depend on "+within(awaited.Address, awaited.Attribute))
	}
	return ""
}

// defaultAction compares the arguments of a type that the planner does not know.
func defaultAction(instance *Instance, immutable []string) (Action, []string) {
	changed := instance.changedArguments()
	replacing := slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return !instance.forcesNew(name, immutable)
	})
	switch {
	case len(replacing) > 0:
		return Replace, replacing
	case len(changed) > 0:
		return Update, changed
	}
	return None, nil
}

// forcesNew reports whether a change to an argument replaces the instance.
func (i *Instance) forcesNew(argument string, immutable []string) bool {
	return isGenerated(i.Address.Type) || slices.Contains(immutable, argument) ||
		argument == "triggers" || argument == "triggers_replace"
}
