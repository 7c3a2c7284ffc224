package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// rewriter applies one step to one site.
type rewriter struct {
	*Migration
	site
	step
	guarded answer // whether the step's If and Unless hold
}

// entries returns the entries at the step's From. What may hide more is left to the user.
func (r rewriter) entries(byHand string) (entries []*source.Entry) {
	path := r.From.Steps()
	key := path[len(path)-1]
	objects, unseen := reach(r.inputs, path[:len(path)-1])
	for _, h := range unseen {
		if r.isNewTo(r.site) && h.mayHave(key) && byHand != "" {
			r.leave(h.Place, "if what is passed here has %s, %s", r.From, byHand)
		}
	}
	for _, o := range objects {
		if entry := o.Entry(key); entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (r rewriter) drop() {
	byHand := r.Advice
	if r.Only == nil && r.If == "" && r.Unless == "" {
		byHand = cmp.Or(byHand, "remove it")
	}
	for _, entry := range r.entries(byHand) {
		switch {
		case r.guarded == yes && (r.Only == nil || slices.ContainsFunc(r.Only, entry.Value.Constant.Equal)):
			entry.Remove()
		case r.Advice != "":
			r.leave(entry.Place, "%s", r.advise(string(r.From)+" is gone in version "+r.release.Original()))
		}
	}
}

func (r rewriter) move() {
	byHand := "move it to " + string(r.To)
	if r.From == r.To {
		byHand = "convert it for version " + r.release.Original()
	}
	if r.Convert.Format != "" {
		byHand += ", as " + fmt.Sprintf(r.Convert.Format, "VALUE")
	}
	for _, entry := range r.entries(byHand) {
		if r.guarded == maybe || !r.moveEntry(entry) {
			r.Advice = cmp.Or(r.Advice, byHand)
			r.leave(entry.Place, "%s", r.advise(string(r.From)+" cannot be rewritten safely"))
		}
	}
}

// moveEntry reports whether it could move the entry.
func (r rewriter) moveEntry(entry *source.Entry) bool {
	value, ok := r.convert(entry)
	if !ok {
		return false
	}
	from, to := r.From.Steps(), r.To.Steps()
	if r.From == r.To {
		r.ignoreEchoed(value != entry.Source())
		entry.Rewrite(source.Draft{Path: []string{entry.Key}, Source: value})
		return true
	}
	// The entry leaves each object that only it fills, up to the one that both paths share.
	shared := 0
	for shared < min(len(from), len(to))-1 && from[shared] == to[shared] {
		shared++
	}
	around, leaving := entry.Owner, entry
	for range len(from) - 1 - shared {
		if around.Holder == nil {
			return false
		}
		if leaving.Owner == around && len(around.Entries) == 1 {
			leaving = around.Holder
		}
		around = around.Holder.Owner
	}
	into, path := writtenOut(around, to[shared:])
	taken := into.Entry(path[0])
	isItem := path[len(path)-1] == upgrade.Each
	isEmpty := entry.Value.Constant.Kind() == arm.KindNull || around.Blocks && entry.Value.List && len(entry.Value.Items) == 0
	switch {
	case isEmpty && (taken != nil || len(path) > 1):
		leaving.Remove()
		return true
	case taken != nil && isItem && len(path) == 2 && taken.Value.Constant.Kind() == arm.KindList:
		taken.Value.Push(value)
		leaving.Remove()
		return true
	case taken != nil:
		return false
	case isItem:
		path, value = path[:len(path)-1], "["+value+"]"
	}
	draft := source.Draft{Path: path, Source: value}
	if !entry.Value.NeverNull {
		// An empty block is not what Azure returns, so it would show in every plan.
		draft.While = "try(length(" + value + "), 0) > 0"
	}
	if into == leaving.Owner {
		leaving.Rewrite(draft)
	} else {
		draft.Comment = leaving.Cut(value)
		into.Add(draft)
	}
	return true
}

// convert returns the source of an entry's value in its new form.
func (r rewriter) convert(entry *source.Entry) (string, bool) {
	text, v, conversion := entry.Source(), entry.Value, r.Convert
	switch {
	case conversion.KeepsNull && v.Constant.Kind() == arm.KindNull:
		return text, true
	case v.Known() && conversion.Literal != nil:
		converted := conversion.Literal(v.Constant)
		if converted.Equal(v.Constant) {
			return text, true
		}
		return entry.File.Literal(converted), !converted.IsAbsent()
	case conversion.Format == "" || r.From == r.To && !r.isNewTo(r.site):
		return text, true
	case conversion.KeepsNull && !v.NeverNull && !v.Known():
		return operand(text) + " == null ? null : " + fmt.Sprintf(conversion.Format, text), !source.Verbatim(text)
	default:
		return fmt.Sprintf(conversion.Format, text), !source.Verbatim(text)
	}
}

// operand puts an expression in parentheses unless it is a plain reference.
func operand(expr string) string {
	if strings.ContainsAny(expr, " ?!=<>&|\n") {
		return "(" + expr + ")"
	}
	return expr
}
