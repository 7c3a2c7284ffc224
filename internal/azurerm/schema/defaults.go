package schema

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/finding"
)

// PlanWithDefaults returns After with Azure's firm defaults as known values, given the
// prediction for the request that creates the resource.
func (c *Change) PlanWithDefaults(prediction aks.Prediction) arm.Value {
	if IsWritten(c.Before) || !prediction.Result.IsSet() {
		return c.After
	}
	predicted := c.Resource.FromARM(c.Version, Remote{Body: prediction.Result}, c.After)
	return c.Resource.compiled(c.Version).withDefaults(c.After, predicted, prediction.Defaults)
}

func (f *field) withDefaults(planned, predicted arm.Value, defaults []aks.Default) arm.Value {
	open := IsLeftToAzure(planned)
	if f.isSingleBlock() && predicted.IsSet() && (open || planned.IsSet()) {
		block, anyKnown := planned, false
		if open {
			block = arm.Object()
		}
		for _, child := range f.attributes {
			value := child.withDefaults(planned.Field(child.name), predicted.Field(child.name), defaults)
			block, anyKnown = block.With(arm.Path(child.name), value), anyKnown || !value.IsUnknown()
		}
		if anyKnown {
			return block
		}
	}
	isFirm := func(d aks.Default) bool {
		_, covered := f.property.Under(d.Path)
		return d.Firm && covered
	}
	isPredicted := f.kind != kindBlock && f.path != "" && predicted.IsSet() && predicted.WhollyKnown()
	if open && isPredicted && slices.ContainsFunc(defaults, isFirm) {
		return predicted
	}
	return planned
}

// FinalState returns the state to store after an apply: planned, with its unknowns
// taken from actual. Terraform would taint a resource that differed from its
// plan, so a wrongly planned default stays until the next refresh, with a warning.
func (c *Change) FinalState(planned, actual arm.Value) (arm.Value, []finding.Finding) {
	s := finalState{Change: c}
	state := s.field(c.Resource.compiled(c.Version), planned, actual)
	return state, s.findings
}

type finalState struct {
	*Change
	findings []finding.Finding
}

func (s *finalState) field(f *field, planned, actual arm.Value) arm.Value {
	switch {
	case f.isSingleBlock() && planned.IsSet():
		return planned.Map(func(name string, value arm.Value) arm.Value {
			return s.field(f.child(name), value, actual.Field(name))
		})
	case !planned.WhollyKnown() && actual.WhollyKnown():
		return actual.Or(f.zero())
	case !planned.WhollyKnown():
		return f.zero()
	case IsLeftToAzure(s.After.Get(f.at)) && !arm.IsZero(planned) && !f.same(planned, actual):
		a := argument{f, arm.Path(s.Spelling(f.at)), actual.Or(arm.Null())}
		s.findings = append(s.findings, a.finding(ruleDefaultDiffers,
			finding.Textf("The plan showed %s as %s, but Azure chose %s.", a.at, planned, a.value),
			finding.Plain("The next plan records Azure's value. Apply once more if other resources read it.")))
	}
	return planned
}
