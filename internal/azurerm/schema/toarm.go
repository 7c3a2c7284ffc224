package schema

import (
	"github.com/slipway-aks/slipway/internal/arm"
)

// ToARM returns live with the change made, and all else kept. For a new resource
// live is the zero Remote. The default pool is changed, and renamed, inside the
// cluster's body. A window that is missing from the result is to be deleted.
func (c *Change) ToARM(live Remote) Remote {
	index := defaultPoolIndex(live.Body, c.Before)
	document := withPoolFirst(live.document(), index)
	document = armWriter{slipway: c.Version.slipway}.rows(c.Resource.compiled(c.Version), c.Before, c.After, document)
	changed := live.withDocument(withPoolFirst(document, index))
	for name, window := range changed.Windows {
		// AKS refuses a start date in the past, and keeps one that is left out.
		const start arm.Path = "properties.maintenanceWindow.startDate"
		if was := live.Windows[name]; !window.Equal(was) && window.Get(start).Equal(was.Get(start)) {
			changed.Windows[name] = window.Without(start)
		}
	}
	return changed
}

// Deployed returns what a state says that Azure holds, read-only values included.
func (r *Resource) Deployed(state arm.Value) Remote {
	id, _ := state.Field("id").ID()
	document := armWriter{deployed: true}.rows(r.compiled(Slipway), arm.Value{}, state, arm.Object())
	return Remote{ID: id}.withDocument(document)
}

type armWriter struct {
	slipway  bool
	deployed bool // it writes what Azure would return, not a request
}

// rows changes target, the ARM object of a block, from before to after.
func (w armWriter) rows(block *field, before, after, target arm.Value) arm.Value {
	isNew := !IsWritten(before)
	if isNew {
		target = target.Merge(block.constants.value())
	}
	for _, f := range block.attributes {
		was, now := before.Field(f.name), after.Field(f.name)
		// Azure never returned a secret, so a change to its block must send it again.
		unchanged := !isNew && f.reading != readNever && f.same(was, now)
		switch {
		case f.path == "" || unchanged:
		case w.deployed && (f.reading == readNever || !IsWritten(now)), !w.deployed && f.use == useReadOnly:
		case f.convert.write != nil:
			target = f.convert.write(target, after)
		case IsLeftToAzure(now) && f.returnedAfterRemoval: // other rows may have written to its object
		case IsLeftToAzure(now):
			target = target.Without(f.path)
		case f.isSingleBlock():
			target = w.block(f, was, now, target, isNew)
		default:
			target = target.With(f.path, w.value(f, now, isNew))
		}
	}
	return target
}

// block changes a nested block's part of target.
func (w armWriter) block(f *field, was, now, target arm.Value, inNewBlock bool) arm.Value {
	object := target.Get(f.path)
	switch {
	case now.IsUnknown() && !f.returnedAfterRemoval: // otherwise other rows may share its object
		object = now
	case IsWritten(now):
		object = w.rows(f, was, now, object.Or(arm.Object())).From(now.Origin())
	case inNewBlock && f.sending != sendAlways:
	case f.removal.value().IsSet():
		object = object.Merge(f.removal.value())
	case f.returnedAfterRemoval:
		object = w.rows(f, was, arm.Object(), object)
	default:
		object = arm.Value{}
	}
	return target.With(f.path, object)
}

// value returns the property for a row that is no single block.
func (w armWriter) value(f *field, now arm.Value, inNewBlock bool) arm.Value {
	switch {
	case f.kind == kindBlock && HasValue(now):
		return now.Map(func(_ string, item arm.Value) arm.Value {
			if item.IsUnknown() {
				return item
			}
			return w.rows(f, arm.Value{}, item, arm.Object()).From(item.Origin())
		})
	case !arm.IsZero(now):
		if w.slipway && len(f.choices) > 0 {
			now = eachText(f.currentValue)(now)
		}
		return converted(f.convert.encode, now)
	case inNewBlock && f.sending != sendAlways && (f.kind != kindFlag || f.sending == sendIfOn):
		return arm.Value{}
	case f.none.value().IsSet():
		return inPlaceOf(now, f.none.value())
	case f.shape != shapeOne || f.kind == kindFlag || f.sending == sendAlways || f.sending == sendToClear:
		return converted(f.convert.encode, inPlaceOf(now, f.zero()))
	default:
		return arm.Value{}
	}
}
