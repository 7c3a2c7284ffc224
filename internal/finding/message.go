package finding

import (
	"cmp"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Message says what is wrong and what will happen. It is for printing only.
func (f Finding) Message() string { return f.message().String() }

func (f Finding) message() Text {
	parts := []Text{f.Context, f.Problem, Plain(f.consequence()), Plain(f.caveat())}
	if f.AssumedApplied != "" {
		parts = append(parts, Textf("This assumes that %s was applied as it is written.", f.AssumedApplied))
	}
	for _, place := range f.Related {
		parts = append(parts, place.Remark)
	}
	for _, effect := range f.Effects {
		parts = append(parts, effect.message())
	}
	return Sentences(parts...)
}

// consequence says what Azure does about a request that breaks a rule.
func (f Finding) consequence() string {
	switch {
	case f.outcome() != Refused:
		return ""
	case f.Deployed && cmp.Or(f.Evidence, f.Rule.Evidence).Grade == Documented:
		return "What is deployed can keep running, but " + f.service() + " does not support it."
	case f.Deployed:
		return "What is deployed can keep running, but could not be created like this again."
	case !f.isProven():
		return f.service() + " may refuse the request, or accept it and fail later."
	default:
		return f.service() + " will refuse the request."
	}
}

// service names who answers a request to the finding's resource. A role assignment or a lock may lie
// in a cluster, but belongs to another service.
func (f Finding) service() string {
	if t := f.Resource.Type(); f.Resource != "" && !t.Is(arm.Clusters) && !t.Parent().Is(arm.Clusters) {
		return "Azure"
	}
	return "AKS"
}

// caveat says why a proven failure may not happen in this apply.
func (f Finding) caveat() string {
	switch outcome := f.outcome(); {
	case outcome != Refused && outcome != Fails, !f.isProven(), f.Deployed:
		return ""
	case f.NotSent:
		return "Nothing is sent now, so this waits for the next change."
	case f.mayNotApply():
		return [...]string{
			Exists:   "What is deployed can keep running.",
			MayExist: "It is no error if this is running already.",
			StateInBackend: "The state is in a backend, so this may be running already, and then it is no error. " +
				"Pass --state to be sure.",
		}[f.Existence]
	case f.NeedsOthers && f.OthersUnplanned:
		return "This rests on another resource, which may change first. The apply checks again before it writes."
	default:
		return ""
	}
}
