package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// failure is something that Terraform would refuse. Unlike an [Error] it ends
// only one expression, and try and can catch it.
type failure struct {
	rule         *finding.Rule
	at           hcl.Range
	problem, fix finding.Text

	cause   arm.Origin // of the value that is to blame, if that is known
	culprit cty.Value  // that value, or cty.NilVal
	// doubtful says that it rests on what we only expect a state to hold. It is not reported.
	doubtful bool
	// planners, if set, is the planner's account of it. Its Origin is what the user wrote to cause it.
	planners *finding.Finding
}

// fail describes an expression that fails on its operands, the likeliest
// culprit first. The detail may quote them, so it is left out if one is secret.
func fail(at hcl.Range, summary finding.Text, detail string, operands ...cty.Value) *failure {
	if slices.ContainsFunc(operands, holdsSecret) {
		detail = secretDetail
	}
	return failSaying(at, summary, detail, operands...)
}

const secretDetail = "the value is sensitive"

// failSaying is [fail] for a detail that gives no secret away.
func failSaying(at hcl.Range, summary finding.Text, detail string, operands ...cty.Value) *failure {
	f := &failure{rule: invalidExpression, at: at, problem: finding.Textf("%s: %s.", summary, clause(detail))}
	if i := slices.IndexFunc(operands, cty.Value.IsNull); i >= 0 {
		f.blameNull(operands[i])
		return f
	}
	for _, operand := range operands {
		if f.cause.IsZero() {
			f.blame(operand)
		}
	}
	return f
}

func (f *failure) blame(culprit cty.Value) *failure {
	f.cause, f.culprit = tfvalue.Origin(culprit.Marks()), culprit
	return f
}

// blameNull names the very value that is null, which may be only a part of what
// the user wrote, or be worked out from it.
func (f *failure) blameNull(null cty.Value) {
	f.blame(null).rule = nullValue
	place, _ := tfvalue.Place(null.Marks())
	isNull, remedy := finding.Textf("The value is null."), finding.Textf("Set the value")
	switch name := place.Origin.Name; {
	case place.Computed && name != "":
		isNull, remedy = finding.Textf("A value that depends on %s is null.", name), finding.Textf("Change %s", name)
	case !place.Computed && (name != "" || place.Part != ""):
		f.cause.Name = string(arm.Path(name).Join(place.Part))
		isNull, remedy = finding.Textf("%s is null.", f.cause.Name), finding.Textf("Set %s", f.cause.Name)
	}
	f.problem = finding.Sentences(isNull, f.problem)
	f.fix = finding.Textf("%s, or make the expression allow for null.", remedy)
}

// failedWith returns the first error among HCL's diagnostics, or nil.
func failedWith(diags hcl.Diagnostics, at hcl.Range, operands ...cty.Value) *failure {
	for _, diag := range diags {
		if diag.Severity == hcl.DiagError {
			return fail(at, finding.Plain(diag.Summary), diag.Detail, operands...)
		}
	}
	return nil
}

// failedToSelect is [failedWith] for an attribute or index that HCL refuses. Its words may quote keys, but
// no element, so none is searched for a secret: try and lookup fail all the time, and on large tables.
func failedToSelect(diags hcl.Diagnostics, at hcl.Range, operands ...cty.Value) *failure {
	detail := diags[0].Detail
	if slices.ContainsFunc(operands, isSensitive) {
		detail = secretDetail
	}
	return failSaying(at, finding.Plain(diags[0].Summary), detail, operands...)
}

// invalid describes a wrong use of the language, as in "Invalid count: it must be a number."
func invalid(at hcl.Range, what, detail string, operands ...cty.Value) *failure {
	return fail(at, finding.Textf("Invalid %s", what), detail, operands...)
}

// clause makes the words of a library or of the user fit into a sentence of ours.
func clause(words string) string { return strings.TrimRight(oneLine(words), ". ") }

// causeKey is the same for failures that have one cause.
type causeKey struct {
	rule  *finding.Rule
	cause arm.Origin
	block string // the address without keys, so that a fault of every instance counts once
	at    arm.Origin
}

// report adds a failure, if there is one, to the findings. A null or missing value that
// several expressions fail on gives one finding, with a place for each.
func (e *evaluation) report(address string, f *failure) {
	if f == nil || f.doubtful {
		return
	}
	at := originOf(f.at)
	key := causeKey{f.rule, f.cause, withoutKeys(address), at}
	if _, repeated := e.reported[key]; repeated {
		return
	}
	position := len(e.result.Findings)
	e.reported[key] = position
	if (f.rule == nullValue || f.planners != nil) && !f.cause.IsZero() {
		sameValue := causeKey{rule: f.rule, cause: f.cause}
		if f.planners != nil {
			sameValue.block = f.planners.Field
		}
		if first, ok := e.reported[sameValue]; ok {
			earlier := &e.result.Findings[first]
			earlier.Related = append(earlier.Related, failingPlace(at))
			return
		}
		e.reported[sameValue] = position
	}
	e.result.Findings = append(e.result.Findings, Finding{Address: address, Finding: f.finding()})
}

func (f *failure) finding() finding.Finding {
	at := originOf(f.at)
	if f.planners != nil {
		found := *f.planners
		found.Origin = at
		if !f.cause.IsZero() {
			found.Related = []finding.Place{{Origin: f.cause, Label: finding.Plain("the cause")}}
		}
		return found
	}
	found := finding.Finding{
		Rule: f.rule, Problem: f.problem, Fix: f.fix,
		Origin: cmp.Or(f.cause, at), Field: strings.TrimPrefix(f.cause.Name, "var."),
	}
	found.OnlyIfNew = f.rule == unknownInstances
	if f.culprit != cty.NilVal {
		found.Values = []arm.Value{tfvalue.ToARM(f.culprit)}
	}
	if rangeOf(found.Origin) != rangeOf(at) && at.File != "" {
		place := failingPlace(at)
		if at.File != found.Origin.File || at.Line != found.Origin.Line {
			place.Remark = finding.Textf("It fails at %s.", at)
		}
		found.Related = []finding.Place{place}
	}
	return found
}

func failingPlace(at arm.Origin) finding.Place {
	return finding.Place{Origin: at, Label: finding.Textf("the expression that fails")}
}

// valueOrReport evaluates an expression. If that fails it reports why, and gives an unknown.
func (s scope) valueOrReport(address string, expr hclsyntax.Expression) cty.Value {
	v, failed := s.value(expr)
	if failed != nil {
		s.report(address, failed)
		return afterFailure(s.syntaxFingerprint(expr))
	}
	return v
}

// afterFailure stands for the value of something that failed, so that nothing
// fails a second time for the same cause.
func afterFailure(expression string) cty.Value {
	return identified(unsupplied("failure", "it depends on an expression that fails"), expression)
}
