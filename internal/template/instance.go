package template

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

const managementGroups arm.Type = "Microsoft.Management/managementGroups"

// instance is one copy of a declaration.
type instance struct {
	*declaration
	env          env
	address      string
	origin       arm.Origin
	condition    arm.Value
	resourceType arm.Type
	name         arm.Value // with those of its parents, as in "cluster/pool"
	id           arm.ID    // "" if it has none
	state        state

	batchBefore  []*instance // the copies that a serial loop deploys just before it
	dependencies []*instance // by dependsOn, reference() or list*()
	writes       []arm.ID    // its own ID, or those of a nested deployment's resources
}

type state uint8

const (
	waiting state = iota
	inProgress
	done
	failed
)

// expand adds the instances of d, and of the resources declared inside it.
func (e env) expand(d *declaration, parent *instance) {
	e.address = joinAddress(e.prefix, cmp.Or(d.symbol, shortType(arm.Type(d.body.Field("type").Text()))))
	loop := d.body.Field("copy")
	if loop.Kind() != arm.KindObject {
		e.instantiate(d, parent, "", d.key)
		return
	}
	name := loop.Field("name").Text()
	for _, alias := range []string{name, d.key} {
		e.alias(alias, nil) // a loop without copies can be depended on too
	}
	count := e.count(loop)
	if count.IsUnknown() {
		e.partial = true
		e.skipResource(d, finding.Textf("its number of copies is not known: %s", e.reason(count)))
	} else if integer(count) == 0 {
		e.switchOff(d)
	}
	outer, first := e.loops, len(e.instances)
	for i := int64(0); i < integer(count) && e.halted == nil; i++ {
		e.loops = &binding{name, arm.Int(i), &binding{resourceLoop, arm.Int(i), outer}}
		index := fmt.Sprintf("[%d]", i)
		e.instantiate(d, parent, index, name, d.key, d.key+index)
	}
	if e.value(loop.Field("mode")).Is("serial") {
		copies := slices.DeleteFunc(slices.Clone(e.instances[first:]), func(in *instance) bool {
			return in.declaration != d || in.condition.IsFalse()
		})
		orderBatches(copies, e.value(loop.Field("batchSize")))
	}
}

// orderBatches makes each batch of a serial loop's copies wait for the one before it.
func orderBatches(copies []*instance, batchSize arm.Value) {
	size, _ := batchSize.AsInt()
	var before []*instance
	for batch := range slices.Chunk(copies, int(min(max(size, 1), maxResources))) {
		for _, in := range batch {
			in.batchBefore = before
		}
		before = batch
	}
}

// resourceLoop is the loop that copyIndex() means when it names none.
const resourceLoop = ""

func (e env) skipResource(d *declaration, reason finding.Text) {
	e.skip(Skipped{Address: e.address, Whole: true, Types: d.types(), Origin: d.body.Origin(), Reason: reason})
}

func (e env) switchOff(d *declaration) {
	if !e.speculative {
		off := Skipped{Address: e.address, Whole: true, Types: d.types(), Origin: cmp.Or(d.body.Origin(), e.origin)}
		e.result.SwitchedOff = append(e.result.SwitchedOff, off)
	}
}

func (e env) instantiate(d *declaration, parent *instance, index string, aliases ...string) {
	if len(e.instances) == maxResources && e.halted == nil {
		e.halted = errorf("the template has more than %d resources, counting copies, which is ARM's limit",
			maxResources)
	}
	if err := e.countWork(workPerResource); err != nil {
		e.failed(d.body.Origin(), err)
		return
	}
	in := &instance{declaration: d, origin: cmp.Or(d.body.Origin(), e.origin)}
	e.address += index
	in.condition = e.value(d.body.Field("condition")).Or(arm.Bool(true))
	if in.condition.Kind() == arm.KindString {
		in.condition, _ = toBool([]arm.Value{in.condition})
	}
	if in.condition.Kind() != arm.KindBool && !in.condition.IsUnknown() {
		in.condition = e.failed(d.body.OriginAt("condition"), errorf("a resource's condition must be true or false"))
	}
	if in.condition.IsTrue() {
		e.identify(in, parent)
	} else {
		e.ignoringFaults(func() { e.identify(in, parent) }) // its name need only be right if it is deployed
	}
	if !in.condition.IsFalse() && (in.resourceType.Is(arm.Clusters) || in.resourceType.Is(arm.Pools)) {
		if err := e.countWork(workPerCluster); err != nil {
			e.failed(in.origin, err)
			return
		}
	}
	if d.symbol == "" {
		name := arm.WithoutPlaceholders(pattern(in.name))
		if in.name.IsSecret() {
			name = arm.Redacted
		}
		e.address = joinAddress(e.prefix, shortType(in.resourceType)+"/"+name[strings.LastIndexByte(name, '/')+1:])
	}
	if in.condition.Kind() == arm.KindBool && !in.condition.IsTrue() {
		e.switchOff(d)
	}
	e.current = in
	in.env, in.address = e, e.address
	e.register(in, aliases)
	for _, child := range d.children {
		e.expand(child, in)
	}
}

// ignoringFaults runs f and forgets its faults.
func (e env) ignoringFaults(f func()) {
	faults, failures := len(e.result.Faults), e.failures
	f()
	if e.halted != nil {
		return
	}
	for _, fault := range e.result.Faults[faults:] {
		delete(e.reported, fault.key())
	}
	e.result.Faults, e.failures = e.result.Faults[:faults], failures
}

func (e env) register(in *instance, aliases []string) {
	e.instances = append(e.instances, in)
	if in.id == "" {
		e.partial = e.partial || !in.condition.IsFalse()
	} else {
		if in.isWritten() && slices.ContainsFunc(e.aliases[in.id.Key()], (*instance).isWritten) {
			e.failed(in.origin, errorf("the template declares %s %s more than once",
				in.resourceType, describeName(in.name)))
			in.state = failed
		}
		aliases = append(aliases, string(in.id), relativeID(in.id), pattern(in.name), in.id.Name(),
			string(in.resourceType)+"/"+pattern(in.name))
	}
	if in.resourceType.Is(arm.ResourceGroups) && in.id != "" { // as subscriptionResourceId() spells a group
		aliases = append(aliases, string(in.id.Parent().Resource(in.resourceType, in.id.Name())))
	}
	slices.Sort(aliases)
	for _, alias := range slices.Compact(aliases) {
		e.alias(alias, in)
	}
}

func (e env) alias(alias string, in *instance) {
	alias = strings.ToLower(alias)
	if alias == "" {
		return
	}
	instances := e.aliases[alias]
	if in != nil {
		instances = append(instances, in)
	}
	e.aliases[alias] = instances
}

// isWritten reports whether the instance certainly makes a request.
func (in *instance) isWritten() bool {
	return in.condition.IsTrue() && !in.body.Field("existing").IsTrue()
}

// isExtension reports whether the instance belongs to a Bicep extension, such
// as Kubernetes or Microsoft Graph, and not to ARM.
func (in *instance) isExtension() bool {
	return in.body.Field("import").IsSet() || in.body.Field("extension").IsSet()
}

// identify works out an instance's type, name and ID.
func (e env) identify(in *instance, parent *instance) {
	in.resourceType = arm.Type(e.value(in.body.Field("type")).Text())
	if in.isExtension() {
		return
	}
	in.name = e.withStandIns(e.value(in.body.Field("name")))
	if in.name.IsSecret() {
		e.result.Secrets = append(e.result.Secrets, e.export(in.name))
	}
	namespace, _, _ := strings.Cut(string(in.resourceType), "/")
	if parent != nil && !strings.Contains(namespace, ".") {
		in.resourceType = parent.resourceType + "/" + in.resourceType
		whole := withOriginOf(fromPattern(pattern(parent.name)+"/"+pattern(in.name)), in.name)
		in.name = secretIf(parent.name.IsSecret() || in.name.IsSecret(), whole)
	}
	scope := e.scopeOf(in.body)
	if in.resourceType.Is(arm.ResourceGroups) && pattern(in.name) != "" {
		in.id = arm.GroupID(scope.Subscription(), pattern(in.name))
		return
	}
	var ok bool
	in.id, ok = e.joinID(scope, in.resourceType, strings.Split(pattern(in.name), "/"))
	if !ok {
		e.failed(cmp.Or(in.name.Origin(), in.origin), errorf(
			"the name %s does not fit the type %s, which needs %d non-empty parts separated by slashes",
			describeName(in.name), in.resourceType, strings.Count(string(in.resourceType), "/")))
	}
}

// scopeOf returns the group, subscription or resource that a resource lies in.
func (e env) scopeOf(body arm.Value) arm.ID {
	subscription, group := pattern(e.value(body.Field("subscriptionId"))), pattern(e.value(body.Field("resourceGroup")))
	target := e.target
	switch {
	case group != "":
		target = arm.GroupID(cmp.Or(subscription, e.subscription()), group)
	case subscription != "":
		target = arm.SubscriptionID(subscription)
	}
	switch scope := pattern(e.value(body.Field("scope"))); {
	case scope == "":
		return target
	case strings.HasPrefix(scope, "/"):
		return arm.ID(strings.TrimSuffix(scope, "/"))
	case strings.HasPrefix(strings.ToLower(scope), strings.ToLower(string(managementGroups))):
		return arm.ID("/providers/" + scope)
	case !strings.Contains(scope, "/"): // wholly unknown
		return arm.GroupID(e.subscription(), scope)
	default:
		return target + arm.ID("/providers/"+scope)
	}
}

func (d *deployment) subscription() string { return cmp.Or(d.target.Subscription(), someSubscription) }

// joinID interleaves a type's segments with names.
func (r *run) joinID(scope arm.ID, kind arm.Type, names []string) (arm.ID, bool) {
	segments := strings.Split(strings.Trim(string(kind), "/"), "/")
	// An unknown name may hold the slashes that are missing.
	if whole := fromPattern(strings.Join(names, "/")); whole.IsUnknown() {
		for len(names) < len(segments)-1 {
			names = append(names, pattern(r.derive("segment", whole, arm.Int(len(names)))))
		}
	}
	if len(names) != len(segments)-1 || slices.Contains(names, "") || len(names) == 0 {
		return "", false
	}
	id := scope + arm.ID("/providers/"+segments[0])
	for i, name := range names {
		id = id.Child(segments[i+1], name)
	}
	return id, true
}

// relativeID returns an ID from its last namespace on.
func relativeID(id arm.ID) string {
	const providers = "/providers/"
	if i := strings.LastIndex(string(id), providers); i >= 0 {
		return string(id[i+len(providers):])
	}
	return string(id)
}

func shortType(t arm.Type) string { return string(t[strings.LastIndexByte(string(t), '/')+1:]) }

func describeName(name arm.Value) arm.Value {
	return secretIf(name.IsSecret(), arm.String(arm.WithoutPlaceholders(pattern(name))))
}

func joinAddress(outer, inner string) string { return strings.TrimPrefix(outer+"."+inner, ".") }
