package terraform

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// unsupplied returns a value that Terraform will know at plan, but we do not.
func unsupplied(reason string) cty.Value {
	return cty.DynamicVal.Mark(tfvalue.Unsupplied{Reason: reason})
}

func bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

func isSensitive(v cty.Value) bool { return v.HasMark(tfvalue.Sensitive{}) }

// derived gives the result of an operation the marks that follow from its
// operands: their secrecy, the best of their places and, if it is unknown, why.
func derived(result cty.Value, operands ...cty.Value) cty.Value {
	result, own := result.Unmark()
	marks := cty.ValueMarks{}
	known := result.IsKnown() && (len(own) == 0 && !result.Type().IsSetType() || result.IsWhollyKnown())
	take := func(from cty.ValueMarks) {
		for mark := range from {
			switch mark.(type) {
			case tfvalue.Sensitive:
				marks[mark] = struct{}{}
			case tfvalue.Unsupplied, tfvalue.Awaited:
				if !known {
					marks[mark] = struct{}{}
				}
			}
		}
	}
	take(own)
	place, placed := tfvalue.Place(own)
	for _, operand := range operands {
		from := operand.Marks()
		if other, ok := tfvalue.Place(from); ok && (!placed || other.Depth < place.Depth) {
			place, placed = other, true
		}
		if !result.IsKnown() {
			_, from = operand.UnmarkDeep()
		}
		take(from)
	}
	if placed {
		marks[place] = struct{}{}
	}
	if o, ok := openness(own); ok && !result.Type().IsPrimitiveType() {
		marks[o] = struct{}{}
	}
	return result.WithMarks(marks)
}

// partOf gives a part that was taken out of a whole the marks that hold for it too.
func partOf(part cty.Value, whole cty.ValueMarks) cty.Value {
	if len(whole) == 0 {
		return part
	}
	inherited := cty.ValueMarks{}
	_, placed := tfvalue.Place(part.Marks())
	for mark := range whole {
		var holds bool
		switch mark.(type) {
		case tfvalue.Sensitive:
			holds = true
		case tfvalue.Written:
			holds = !placed
		case open:
			holds = !part.Type().IsPrimitiveType() && !isOpen(part)
		default:
			holds = !part.IsWhollyKnown()
		}
		if holds {
			inherited[mark] = struct{}{}
		}
	}
	return part.WithMarks(inherited)
}

// placed marks v as written at a place, unless it has one that is no deeper.
func placed(v cty.Value, place tfvalue.Written) cty.Value {
	old, ok := tfvalue.Place(v.Marks())
	if ok && old.Depth <= place.Depth {
		return v
	}
	return replaceMark(v, old, place)
}

// named says what the user calls v, unless it has a name already.
func named(v cty.Value, name string) cty.Value {
	old, ok := tfvalue.Place(v.Marks())
	if !ok || old.Origin.Name != "" {
		return v
	}
	place := old
	place.Origin.Name = name
	return replaceMark(v, old, place)
}

func replaceMark(v cty.Value, old, mark any) cty.Value {
	v, marks := v.Unmark()
	delete(marks, old)
	return v.WithMarks(marks).Mark(mark)
}

// awaits returns what an unknown waits for, if Terraform cannot know it either.
func awaits(v cty.Value) (tfvalue.Awaited, bool) {
	_, marks := v.UnmarkDeep()
	if _, missing := tfvalue.Missing(marks); missing {
		return tfvalue.Awaited{}, false
	}
	return tfvalue.Awaits(marks)
}

// whyUnknown says why we do not know v.
func whyUnknown(v cty.Value) string {
	_, marks := v.UnmarkDeep()
	if reason, missing := tfvalue.Missing(marks); missing {
		return reason
	}
	return "it is " + tfvalue.AfterApply
}
