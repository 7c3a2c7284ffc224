package defaults

import "github.com/slipway-aks/slipway/internal/arm"

// serverAssigned stands for a value that Azure makes up, such as a GUID or a host name.
func serverAssigned() arm.Value {
	return arm.ChosenByAzure.Because("Azure assigns it during the apply")
}

// attributeOf stands for a value that Azure has assigned, or will, to another resource.
func attributeOf(id arm.ID, attribute arm.Path) arm.Value {
	u := serverAssigned().Unknown()
	u.Resource, u.Attribute = id, attribute
	return u.Value()
}

// ifKnown returns v, which AKS works out from the inputs. If one of those is
// unknown, so is the result, for the same reason.
func ifKnown(v arm.Value, inputs ...arm.Value) arm.Value {
	for _, input := range inputs {
		if input.IsUnknown() {
			return arm.ChosenByAzure.Because(input.Unknown().Reason)
		}
	}
	return v
}

// identified returns v, which is written at path in a resource, with an identity
// for each value in it that Azure chooses and that has none: it stands for that
// attribute of that resource.
func identified(v arm.Value, id arm.ID, path arm.Path) arm.Value {
	if id == "" {
		return v
	}
	for inside, leaf := range v.Leaves() {
		if u := leaf.Unknown(); u.Kind == arm.ChosenByAzure && u.Resource == "" && u.Expression == "" {
			u.Resource, u.Attribute = id, path.Join(inside)
			v = v.With(inside, u.Value())
		}
	}
	return v
}
