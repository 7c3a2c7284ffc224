package template

import (
	"fmt"

	"github.com/slipway-aks/slipway/internal/arm"
)

// ARM's documented limits.
const (
	MaxSize             = 4 << 20 // bytes in a template, a parameter file or a value
	maxParameters       = 256
	maxVariables        = 512
	maxOutputs          = 64
	maxResources        = 800 // in one template, counting copies
	maxExpressionLength = 24_576
	maxRange            = 10_000
)

// Our own limits, where ARM documents none.
const (
	maxExpressionDepth = 500
	// maxCallDepth bounds the stack: calls, and the variables and resources that they lead to.
	maxCallDepth = 20_000
	// maxWork bounds a whole run, in calls made and values built. A module call
	// with a cluster and two pools takes about ten thousand.
	maxWork = 20_000_000
	// bytesPerWork is the amount of text that counts as one unit of work.
	bytesPerWork = 16
	// workPerResource keeps nested loops of empty resources within maxWork.
	workPerResource = 200
)

var (
	errTooLarge    = fmt.Errorf("a value grows past ARM's limit of %d MB", MaxSize>>20)
	errTooMuchWork = fmt.Errorf("the template takes more than %d steps to evaluate: look for loops inside loops", maxWork)
	errTooDeep     = fmt.Errorf("the evaluation nests deeper than %d calls: look for a function that calls itself", maxCallDepth)
)

// spend counts work, and returns the reason why the run must stop, if any.
func (r *run) spend(work int) error {
	const betweenPolls = 1 << 14
	before := r.work
	switch r.work += work; {
	case r.halted != nil:
	case r.work > maxWork:
		r.halted = errTooMuchWork
	case before/betweenPolls != r.work/betweenPolls:
		r.halted = r.ctx.Err()
	}
	return r.halted
}

// weigh charges for a value that was just built. Values share their parts, so a
// few steps can build one that would take forever to walk.
func (r *run) weigh(v arm.Value) error {
	var size, parts int
	var walk func(v arm.Value, depth int) bool
	walk = func(v arm.Value, depth int) bool {
		parts++
		size += len(spelling(v)) + len(`"",`)
		for _, item := range v.Items() {
			if !walk(item, depth+1) {
				return false
			}
		}
		for key, item := range v.Fields() {
			if size += len(key); !walk(item, depth+1) {
				return false
			}
		}
		return size <= MaxSize && depth <= arm.MaxDepth
	}
	if !walk(v, 0) && r.halted == nil {
		r.halted = errTooLarge
		if size <= MaxSize {
			r.halted = fmt.Errorf("a value nests deeper than %d levels", arm.MaxDepth)
		}
	}
	return r.spend(parts + size/bytesPerWork)
}
