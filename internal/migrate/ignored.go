package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/upgrade"
)

// ignoreChanges returns a resource's ignore_changes, or nil.
func (at site) ignoreChanges() *source.Entry {
	if !at.isResource {
		return nil
	}
	return at.inputs.Object.Nested("lifecycle").Entry("ignore_changes")
}

var attributeName = regexp.MustCompile(`[A-Za-z_]\w*`)

// ignoredPath returns the names in an item of ignore_changes, without its indexes.
func ignoredPath(item *source.Value) []string { return attributeName.FindAllString(item.Text(), -1) }

// indexed writes a path through blocks as a reference does.
func indexed(path upgrade.Path) string { return strings.Join(path.Steps(), "[0].") }

// ignores reports whether the resource ignores changes to an argument.
func (at site) ignores(argument upgrade.Path) bool {
	entry, steps := at.ignoreChanges(), argument.Steps()
	return entry != nil && (entry.Source() == "all" || slices.ContainsFunc(entry.Value.Items, func(item *source.Value) bool {
		path := ignoredPath(item)
		return len(path) <= len(steps) && slices.Equal(path, steps[:len(path)])
	}))
}

// ignore adds an argument to the resource's ignore_changes.
func (at site) ignore(argument upgrade.Path) {
	if entry := at.ignoreChanges(); entry != nil {
		entry.Value.Push(indexed(argument))
		return
	}
	into, path := writtenOut(at.inputs.Object, []string{"lifecycle", "ignore_changes"})
	into.Add(source.Draft{Path: path, Source: "[" + indexed(argument) + "]"})
}

// ignoreEchoed ignores the step's argument if a deployed resource may still hold its old value.
func (r rewriter) ignoreEchoed(rewritten bool) {
	holdsOld := slices.ContainsFunc(r.deployed(r.To), func(v arm.Value) bool { return r.Echoed && !r.Convert.Literal(v).Equal(v) })
	if r.Echoed && r.isResource && !r.ignores(r.To) && (holdsOld || rewritten && r.instances == nil) {
		r.ignore(r.To)
		r.say("%s is now in ignore_changes: a running pool goes on reporting the old name, and azurerm would rebuild the pool for the new one.", r.To)
	}
}

// updateIgnored keeps ignore_changes in step with a move or a drop.
func (r rewriter) updateIgnored() {
	entry := r.ignoreChanges()
	if entry == nil || r.Kind == upgrade.Pin || r.From == r.To {
		return
	}
	for _, item := range entry.Value.Items {
		switch {
		case !slices.Equal(ignoredPath(item), r.From.Steps()):
		case r.Kind == upgrade.Drop || r.ignores(r.To) && !sameParent(r.Change):
			item.Erase()
		default:
			item.Replace(indexed(r.To))
		}
	}
}
