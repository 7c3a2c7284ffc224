package terraform

import (
	"iter"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// unsupplied returns a value that Terraform will know at plan, but we do not. Its subject identifies it.
func unsupplied(subject, reason string) cty.Value {
	v := cty.DynamicVal.Mark(tfvalue.Unsupplied{Subject: subject, Reason: reason})
	return identified(v, tfvalue.Digest("unsupplied", subject))
}

func bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

// marksOf yields a value's own marks. Most of cty's methods copy them first, IsKnown and IsNull
// among them, and that is the main cost of evaluating.
func marksOf(v cty.Value) iter.Seq[any] { return cty.ValueMarksOfType[any](v) }

// placeOf is [tfvalue.Place] of a value's marks, which it copies only to choose among several.
func placeOf(v cty.Value) (place tfvalue.Written, ok bool) {
	for written := range cty.ValueMarksOfType[tfvalue.Written](v) {
		if ok {
			return tfvalue.Place(v.Marks())
		}
		place, ok = written, true
	}
	return place, ok
}

// hasOnlyPlaces reports whether v's own marks say nothing but where it was written.
func hasOnlyPlaces(v cty.Value) bool {
	for mark := range marksOf(v) {
		if _, isPlace := mark.(tfvalue.Written); !isPlace {
			return false
		}
	}
	return true
}

// withoutPlace drops the marks that say where v was written. Its parts keep theirs.
func withoutPlace(v cty.Value) cty.Value {
	if !v.IsMarked() {
		return v
	}
	v, marks := v.Unmark()
	for mark := range marks {
		if _, isPlace := mark.(tfvalue.Written); !isPlace {
			v = v.Mark(mark)
		}
	}
	return v
}

func isSensitive(v cty.Value) bool { return v.HasMark(tfvalue.Sensitive{}) }

func holdsSecret(v cty.Value) bool { return v.HasMarkDeep(tfvalue.Sensitive{}) }

// targetOf returns the resource whose ID an unknown is, or "".
func targetOf(v cty.Value) arm.ID {
	if identity := tfvalue.IdentityOf(v); identity.Attribute == "" {
		return identity.Resource
	}
	return ""
}

// derived gives the result of an operation the marks that follow from its
// operands: their secrecy, the best of their places and, if it is unknown, why.
// It leaves the result's identity alone: see [computed].
func derived(result cty.Value, operands ...cty.Value) cty.Value {
	if !result.IsMarked() && !slices.ContainsFunc(operands, cty.Value.IsMarked) && result.IsKnown() {
		return result
	}
	result, own := result.Unmark()
	marks := cty.ValueMarks{}
	known := result.IsKnown() && (len(own) == 0 && !result.Type().IsSetType() || result.IsWhollyKnown())
	take := func(from cty.ValueMarks, isOwn bool) {
		for mark := range from {
			var holds bool
			switch mark.(type) {
			case tfvalue.Sensitive:
				holds = true
			case tfvalue.Unsupplied, tfvalue.Awaited:
				holds = !known
			case tfvalue.Identity:
				holds = !known && isOwn
			}
			if holds {
				marks[mark] = struct{}{}
			}
		}
	}
	take(own, true)
	place, placed := tfvalue.Place(own)
	for _, operand := range operands {
		if other, ok := placeOf(operand); ok && (!placed || other.Depth < place.Depth) {
			place, placed = other, true
			place.Computed = true
		}
		if !result.IsKnown() {
			_, from := operand.UnmarkDeep()
			take(from, false)
		} else if !hasOnlyPlaces(operand) {
			take(operand.Marks(), false)
		}
	}
	if placed {
		marks[place] = struct{}{}
	}
	if o, ok := openness(own); ok && !result.Type().IsPrimitiveType() {
		marks[o] = struct{}{}
	}
	return result.WithMarks(marks)
}

// partOf gives the part at a key the marks of the whole that hold for it too.
func partOf(part cty.Value, whole cty.ValueMarks, key string) cty.Value {
	if len(whole) == 0 {
		return part
	}
	inherited := cty.ValueMarks{}
	_, placed := placeOf(part)
	for mark := range whole {
		var holds bool
		switch typed := mark.(type) {
		case tfvalue.Sensitive:
			holds = true
		case tfvalue.Identity:
		case tfvalue.Written:
			holds = !placed
			if whole.Has(tfvalue.Sensitive{}) {
				typed.Computed = true // its keys may be secret too
			} else if holds {
				typed.Part = pathTo(typed.Part, key)
			}
			mark = typed
		case open:
			holds = !part.Type().IsPrimitiveType() && !isOpen(part)
			if holds {
				mark = typed.at(key)
			}
		default:
			holds = !part.IsWhollyKnown()
		}
		if holds {
			inherited[mark] = struct{}{}
		}
	}
	if len(inherited) == 0 {
		return part
	}
	return part.WithMarks(inherited)
}

// placed marks v as written at a place, unless it has one that is no deeper.
func placed(v cty.Value, place tfvalue.Written) cty.Value {
	old, ok := placeOf(v)
	switch {
	case !ok:
		return v.Mark(place)
	case old.Depth <= place.Depth:
		return v
	}
	return replaceMark(v, old, place)
}

// named says what the user calls v, unless it has a name already.
func named(v cty.Value, name string) cty.Value {
	old, ok := placeOf(v)
	if !ok || old.Origin.Name != "" {
		return v
	}
	place := tfvalue.Written{Origin: old.Origin, Depth: old.Depth}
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

func isAwaited(v cty.Value) bool {
	_, ok := awaits(v)
	return ok
}

// whyUnknown says why we do not know v.
func whyUnknown(v cty.Value) string {
	_, marks := v.UnmarkDeep()
	if missing, ok := tfvalue.Missing(marks); ok {
		return missing.Reason
	}
	return "it is " + tfvalue.AfterApply
}
