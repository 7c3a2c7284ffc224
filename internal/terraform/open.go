package terraform

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// open marks a resource's object, and its parts. We have no provider's schema,
// so an attribute that is missing from one is unknown, and no mistake.
type open struct {
	address string
	stage   stage
	because string // why a deferred data source waits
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
		if o, is := mark.(open); is && (!ok || o.address < first.address) {
			first, ok = o, true
		}
	}
	return first, ok
}

func isOpen(v cty.Value) bool {
	_, ok := openness(v.Marks())
	return ok
}

func holdsOpen(v cty.Value) bool {
	_, marks := v.UnmarkDeep()
	_, ok := openness(marks)
	return ok
}

// unknown returns the value of an attribute that the object lacks. Only an ID
// is sure to be missing from the plan of a new resource: any other attribute
// might have a default.
func (o open) unknown(name string) cty.Value {
	isID := name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids")
	if o.stage == toBeCreated && !isID {
		return unsupplied(fmt.Sprintf("only its provider knows %s.%s: check the plan, as `terraform show -json` prints it", o.address, name))
	}
	return cty.DynamicVal.Mark(o.whyUnknown(name))
}

// whyUnknown returns the mark for an attribute that the provider computes. A
// reason is the same before and after a change, which is how the two are matched.
func (o open) whyUnknown(name string) any {
	switch o.stage {
	case inState:
		return tfvalue.Unsupplied{Reason: fmt.Sprintf("only the state holds %s.%s: pass --state", o.address, name)}
	case readAtPlan:
		return tfvalue.Unsupplied{Reason: fmt.Sprintf("%s is read at plan: pass --state, or check the plan, as `terraform show -json` prints it", o.address)}
	default:
		return tfvalue.Awaited{Address: o.address, Attribute: name, Because: o.because}
	}
}
