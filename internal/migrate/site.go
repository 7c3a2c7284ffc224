package migrate

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// site is a resource or a module call whose inputs are rewritten.
type site struct {
	inputs *source.Value
	from   *version.Version // the release that it was written for
	// instances are its attributes as deployed. The pointer is nil without a state.
	instances *[]arm.Value
	// isResource says that it has blocks, and may have a lifecycle.
	isResource bool
	// keptLive says that leaving an input out kept the deployed value, as it
	// does with Slipway's provider, where a release would have sent its default.
	keptLive bool
}

func blockSite(b *source.Block) site {
	return site{inputs: &source.Value{Place: b.Place, Object: b.Body}}
}

// step is a change, with the release that made it.
type step struct {
	upgrade.Change
	release *version.Version
}

// isNewTo reports whether the site was written before the change. An older
// change still applies to a name that is out of date, but the site has been
// living with its defaults and types.
func (s step) isNewTo(at site) bool { return s.release.GreaterThan(at.from) }

// advise follows a statement of what is wrong with the step's advice.
func (s step) advise(problem string) string {
	if strings.HasSuffix(s.Advice, ".") {
		return problem + ". " + s.Advice
	}
	return strings.TrimSuffix(problem+": "+s.Advice, ": ")
}

// inTurn applies each step to the result of the last.
func inTurn[T any](m *Migration, steps []step, outline func() T, apply func(T, step)) error {
	current := outline()
	for _, s := range steps {
		apply(current, s)
		edited, err := m.files.Commit()
		if err != nil {
			return err
		}
		if edited {
			current = outline()
		}
	}
	return nil
}

// rewrite applies steps to the inputs of sites.
func (m *Migration) rewrite(steps []step, outline func() []site) error {
	return inTurn(m, steps, outline, func(sites []site, s step) {
		for _, at := range sites {
			r := rewriter{Migration: m, site: at, step: s, guarded: at.given(s.If, yes).and(at.given(s.Unless, no).not())}
			switch {
			case r.guarded == no:
			case s.Kind == upgrade.Move:
				r.move()
			case s.Kind == upgrade.Drop:
				r.drop()
			case s.isNewTo(at):
				r.pin()
			}
			r.updateIgnored()
		}
	})
}

// answer is no, yes, or that it cannot be told from the source.
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func (a answer) and(b answer) answer { return min(a, b) }
func (a answer) not() answer         { return yes - a }

// given says whether an input has a value other than false and null.
func (at site) given(input upgrade.Path, ifNone answer) answer {
	if input == "" {
		return ifNone
	}
	return given(at.inputs, input.Steps())
}

func given(v *source.Value, path []string) answer {
	var answers []answer
	for form := range v.Forms() {
		entry := (*source.Entry)(nil)
		if len(path) > 0 {
			entry = form.Object.Entry(path[0])
		}
		switch {
		case entry != nil:
			answers = append(answers, given(entry.Value, path[1:]))
		case len(path) > 0 && (form.Object != nil || form.Known()), form.Constant.IsUnset(), form.Constant.IsFalse():
			answers = append(answers, no)
		case len(path) == 0 && (form.Known() || form.NeverNull):
			answers = append(answers, yes)
		default:
			answers = append(answers, maybe)
		}
	}
	if slices.Min(answers) != slices.Max(answers) {
		return maybe
	}
	return answers[0]
}

// hidden is an expression that is computed out of sight, with the steps that
// remain to be taken inside it.
type hidden struct {
	*source.Value
	path []string
}

// mayHave reports whether the expression's type allows an entry at a path below h's.
func (h hidden) mayHave(below ...string) bool {
	t := h.Type
	for _, key := range slices.Concat(h.path, below) {
		switch {
		case t == cty.DynamicPseudoType:
			return true
		case t.IsCollectionType():
			t = t.ElementType()
		case t.IsObjectType() && t.HasAttribute(key):
			t = t.AttributeType(key)
		default:
			return key == upgrade.Each && !t.IsPrimitiveType()
		}
	}
	return true
}

// reach returns the objects at a path below v, and the expressions that may hide more.
func reach(v *source.Value, path []string) (objects []*source.Object, unseen []hidden) {
	descend := func(next *source.Value) {
		o, u := reach(next, path[1:])
		objects, unseen = append(objects, o...), append(unseen, u...)
	}
	for form := range v.Forms() {
		switch {
		case form.Object != nil && len(path) == 0:
			objects = append(objects, form.Object)
		case form.Object != nil:
			for _, entry := range form.Object.Entries {
				if path[0] == entry.Key || path[0] == upgrade.Each {
					descend(entry.Value)
				}
			}
		case form.List && len(path) > 0 && path[0] == upgrade.Each:
			for _, item := range form.Items {
				descend(item)
			}
		case !form.Known():
			unseen = append(unseen, hidden{form, path})
		}
	}
	return objects, unseen
}

// writtenOut follows path through the objects that stand inside one another,
// and returns the last of them with the steps that remain. The first remaining
// step is missing there, or is the last, or leads to something computed.
func writtenOut(o *source.Object, path []string) (*source.Object, []string) {
	for len(path) > 1 && o.Nested(path[0]) != nil {
		o, path = o.Nested(path[0]), path[1:]
	}
	return o, path
}
