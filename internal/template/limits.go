package template

import (
	"cmp"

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

// Slipway's own limits, where ARM documents none.
const (
	// MaxFileSize allows for white space, which ARM's limit leaves out, and of which compiled templates are mostly made.
	MaxFileSize = 4 * MaxSize
	// maxValues bounds one document. Real templates have fewer than one value for each 20 bytes.
	maxValues          = 500_000
	maxExpressionDepth = 500
	// maxCallDepth bounds the stack: calls, and the variables and resources that they lead to.
	maxCallDepth = 20_000
	// maxWork bounds a whole run. One unit is the work of passing over one value.
	maxWork = 20_000_000
	// workPerValue is for computing a value and holding it, so that maxWork bounds memory too.
	workPerValue = 6
	// keysPerWork is how many keys a lookup compares for one unit.
	keysPerWork = 16
	// bytesPerWork is the amount of text that counts as one unit of work.
	bytesPerWork = 16
	// workPerResource keeps nested loops of empty resources within maxWork.
	workPerResource = 1000
	// workPerCluster is what a cluster or node pool takes on top of that, for the time and memory of judging it.
	workPerCluster = 3000
)

var (
	errTooLarge    = errorf("a value grows past ARM's limit of %d MB", MaxSize>>20)
	errTooMuchWork = errorf("the template takes more than the limit of %d steps to evaluate: look for loops inside loops",
		maxWork)
	errTooDeep = errorf("the evaluation nests deeper than %d calls: look for a function that calls itself",
		maxCallDepth)
)

// countWork counts work, and returns the reason why the run must stop, if any.
func (r *run) countWork(work int) error {
	const betweenPolls = 1 << 14
	before := r.work
	r.work += work
	switch {
	case r.halted != nil:
	case r.work > maxWork:
		r.halted = errTooMuchWork
	case before/betweenPolls != r.work/betweenPolls:
		r.halted = r.ctx.Err()
	}
	return r.halted
}

// checkBuilt is checkSize for a function's result, whose items take new memory.
func (r *run) checkBuilt(v arm.Value) error {
	return cmp.Or(r.countWork(workPerValue*v.Len()), r.checkSize(v))
}

// checkSize counts the work of passing over a value, and stops the run if it
// is too large. Values share their parts, so a few steps can build a huge one.
func (r *run) checkSize(v arm.Value) error {
	var size, parts int
	var walk func(v arm.Value, depth int) bool
	walk = func(v arm.Value, depth int) bool {
		parts++
		size += len(pattern(v)) + len(`"",`)
		for _, item := range v.Items() {
			if !walk(item, depth+1) {
				return false
			}
		}
		for key, item := range v.Fields() {
			size += len(key)
			if !walk(item, depth+1) {
				return false
			}
		}
		return size <= MaxSize && depth <= arm.MaxDepth
	}
	if !walk(v, 0) && r.halted == nil {
		r.halted = errTooLarge
		if size <= MaxSize {
			r.halted = errorf("a value nests deeper than %d levels", arm.MaxDepth)
		}
	}
	return r.countWork(parts + size/bytesPerWork)
}
