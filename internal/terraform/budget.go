package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/finding"
)

// budget bounds the work of one evaluation. Once a limit is passed, every
// expression fails at once, so that not even try carries on.
type budget struct {
	steps     int
	instances int // that count and for_each have asked for
	begun     int // instances whose evaluation has begun
	// depth is how many expressions are being evaluated, and stepsBefore is the steps taken before the outermost.
	depth, stepsBefore int
	exceeded           *Error
}

// Each kind of work takes steps in proportion to its time, so that all runaways end about as soon.
const (
	stepsPerExpression      = 3
	stepsPerPlaceless       = 1 // an expression whose result is not marked with its place
	stepsPerIteration       = 1
	stepsPerFailure         = 5  // for each expression that it ends
	stepsPerMarked          = 3  // for each value whose marks are copied
	stepsPerUnknown         = 20 // for each expression that gives one, and so works out its identity
	stepsPerCall            = 9
	stepsPerPattern         = 12 // a regular expression is compiled at each call
	stepsPerArgumentElement = 1  // cty copies a function's arguments to take their marks off
	stepsPerSetElement      = 11 // cty sorts a set whenever it is read
	stepsPerPrintedNumber   = 30 // cty searches for the shortest decimal form of 512 bits

	elementsPerStep = 2
	bytesPerStep    = 256
)

func (b *budget) exceed(at hcl.Range, format string, args ...any) *failure {
	if b.exceeded == nil {
		b.exceeded = errorAt(at, format, args...)
	}
	return &failure{rule: invalidExpression, at: at, problem: finding.Plain(b.exceeded.Message)}
}

func (b *budget) spend(steps int, at hcl.Range) *failure {
	b.steps += steps
	return b.afford(0, at)
}

// afford fails unless there are as many steps left.
func (b *budget) afford(steps int, at hcl.Range) *failure {
	steps += b.steps
	if limit := min(maxSteps, firstSteps+stepsPerInstance*b.begun); steps > limit || b.exceeded != nil {
		return b.exceed(at, "evaluating this root takes more than the limit of %d steps", limit)
	}
	if limit := firstSteps + expressionStepsPerInstance*b.begun; b.depth > 0 && steps-b.stepsBefore > limit {
		return b.exceed(at, "evaluating this expression takes more than the limit of %d steps", limit)
	}
	return nil
}

func (b *budget) enterExpression() {
	if b.depth++; b.depth == 1 {
		b.stepsBefore = b.steps
	}
}

// leaveExpression counts what an outcome has cost. The next step notices if that was too much.
func (b *budget) leaveExpression(result cty.Value, failed *failure) {
	b.depth--
	switch {
	case failed != nil:
		b.steps += stepsPerFailure
	case !result.IsMarked():
	case result.IsKnown():
		b.steps += stepsPerMarked
	default:
		b.steps += stepsPerUnknown
	}
}

func (b *budget) addInstances(count int, at hcl.Range) *failure {
	b.instances += min(count, maxInstances+1)
	if b.instances > maxInstances {
		return b.exceed(at, "this takes the root past the limit of %d instances", maxInstances)
	}
	return nil
}

// checkSize charges for the size of values. They share their parts, so one that is
// cheap to build can be too large for anything to walk.
func (b *budget) checkSize(at hcl.Range, values ...cty.Value) *failure {
	return b.spendOnSize(at, sizeOf(values...))
}

// checkArguments is checkSize for what a function is given.
func (b *budget) checkArguments(at hcl.Range, values ...cty.Value) *failure {
	w := sizeOf(values...)
	b.steps += stepsPerArgumentElement*w.elements + stepsPerMarked*w.marked
	return b.spendOnSize(at, w)
}

func (b *budget) spendOnSize(at hcl.Range, w valueSize) *failure {
	switch {
	case w.elements > maxElements:
		return b.exceed(at, "this value has more than the limit of %d elements", maxElements)
	case w.bytes > maxStringBytes:
		return b.exceed(at, "this value has more than the limit of %d MiB of text", maxStringBytes>>20)
	case w.tooDeep:
		return b.exceed(at, "this value nests deeper than the limit of %d levels", maxNesting)
	case w.hugeNumber:
		return b.exceed(at, "this number is past the limit of 2 to the power of %d", maxNumberBits)
	}
	return b.spend(w.elements/elementsPerStep+w.bytes/bytesPerStep+w.inSets*stepsPerSetElement, at)
}

type valueSize struct {
	elements, bytes         int
	numbers, marked, inSets int
	tooDeep, hugeNumber     bool
}

func sizeOf(values ...cty.Value) (w valueSize) {
	for _, v := range values {
		w.add(v, 0)
	}
	return w
}

func (w *valueSize) add(v cty.Value, depth int) {
	w.elements++
	if v.IsMarked() {
		w.marked++
		v = bare(v)
	}
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		w.bytes += len(v.AsString())
	case v.Type() == cty.Number:
		w.numbers++
		w.hugeNumber = w.hugeNumber || isHuge(v)
	case depth > maxNesting:
		w.tooDeep = true
	case isCollection(v.Type()):
		if v.Type().IsSetType() {
			w.inSets += v.LengthInt()
		}
		for _, item := range v.Elements() {
			w.add(item, depth+1)
			if w.elements > maxElements || w.tooDeep {
				return
			}
		}
	}
}
