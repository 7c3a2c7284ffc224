package terraform

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// open marks a resource's object, and its parts. We have no provider's schema,
// so an attribute that is missing from one is unknown, and no mistake.
type open struct {
	*owner
	path       arm.Path // of the part in the object
	expression string   // identifies the part
}

// owner is the instance that an open object belongs to.
type owner struct {
	address  string
	stage    stage
	because  string                   // why a deferred data source waits
	unknowns []map[string]arm.Unknown // each as in [Answer]; a later one wins
	lacks    func(arm.Path) (finding.Finding, bool)
}

// stage says who knows the attributes that an open object lacks.
type stage uint8

const (
	inState      stage = iota // it exists, and its state has them
	readAtPlan                // a data source
	toBeCreated               // the provider knows some at plan, and the rest after apply
	knownAtApply              // nobody knows any before the apply
)

func openness(marks cty.ValueMarks) (first open, ok bool) {
	for mark := range marks {
		if o, is := mark.(open); is && (!ok || o.compare(first) < 0) {
			first, ok = o, true
		}
	}
	return first, ok
}

func (o open) compare(other open) int {
	return cmp.Or(cmp.Compare(o.address, other.address), cmp.Compare(o.expression, other.expression))
}

func isOpen(v cty.Value) bool {
	for range cty.ValueMarksOfType[open](v) {
		return true
	}
	return false
}

func holdsOpen(v cty.Value) bool {
	for range cty.ValueMarksOfTypeDeep[open](v) {
		return true
	}
	return false
}

// reopened is for a value that was computed from an open one. It is still open,
// but is no longer a part of the resource, and expression identifies it.
func reopened(v cty.Value, expression string) cty.Value {
	old, ok := openness(v.Marks())
	if !ok {
		return v
	}
	detached := *old.owner
	detached.unknowns, detached.lacks = nil, nil
	return replaceMark(v, old, open{owner: &detached, expression: expression})
}

// at returns the mark for the part that keys select.
func (o open) at(keys ...string) open {
	for _, key := range keys {
		o.path = pathTo(o.path, key)
	}
	o.expression = tfvalue.Derive(o.expression, keys...)
	return o
}

func pathTo(parent arm.Path, key string) arm.Path {
	if i, err := strconv.Atoi(key); err == nil {
		return parent.Index(i)
	}
	return parent.Key(key)
}

// described adds to an identity what the planner says of the part.
func (o open) described(identity tfvalue.Identity) tfvalue.Identity {
	for _, unknowns := range o.unknowns {
		if u, ok := unknowns[string(o.path)]; ok {
			identity.Resource, identity.Attribute, identity.Prefix, identity.Length =
				u.Resource, u.Attribute, u.Prefix, u.Length
		}
	}
	return identity
}

// unknown returns the value of an attribute that the object lacks. Only an ID
// is sure to be missing from the plan of a new resource: any other attribute
// might have a default.
func (o open) unknown(name string) cty.Value {
	why := o.whyUnknown(name)
	isID := name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids")
	if o.stage == toBeCreated && !isID {
		attribute := within(o.address, name)
		why = tfvalue.Unsupplied{Subject: attribute, Reason: "only its provider knows " + attribute + ": " + checkPlan}
	}
	part := o.at(name)
	return tfvalue.WithIdentity(cty.DynamicVal.Mark(why), part.described(tfvalue.Identity{Expression: part.expression}))
}

const checkPlan = "check the plan, as `terraform show -json` prints it"

// whyUnknown returns the mark for an attribute that the provider computes.
func (o *owner) whyUnknown(name string) any {
	switch o.stage {
	case inState:
		attribute := within(o.address, name)
		return tfvalue.Unsupplied{Subject: attribute, Reason: "only the state holds " + attribute + ": pass --state"}
	case readAtPlan:
		reason := fmt.Sprintf("%s is read at plan: pass --state, or %s", o.address, checkPlan)
		return tfvalue.Unsupplied{Subject: o.address, Reason: reason}
	default:
		return tfvalue.Awaited{Address: o.address, Attribute: name, Because: o.because}
	}
}

// identifyUnknowns gives each unknown in a resource's object an identity. One
// that came in through an argument keeps its expression.
func (o open) identifyUnknowns(object cty.Value) cty.Value {
	return tfvalue.MapUnknowns(object, func(keys []string, v cty.Value) cty.Value {
		if v.IsKnown() {
			return v // a set among the arguments
		}
		part, identity := o.at(keys...), tfvalue.IdentityOf(v)
		if identity.Expression == "" || identity.Kind == arm.ChosenByAzure {
			identity.Expression, identity.Kind, identity.Omitted = part.expression, 0, false
		}
		if missing, ok := tfvalue.Missing(v.Marks()); ok && missing.Subject == "" {
			subject := within(o.address, string(part.path))
			v = replaceMark(v, missing, tfvalue.Unsupplied{Subject: subject, Reason: missing.Reason})
		}
		return tfvalue.WithIdentity(v, part.described(identity))
	})
}
