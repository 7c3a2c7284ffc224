package schema

import (
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// FromARM returns the state that version v reads from remote, which may hold
// unknowns. Prior supplies what Azure does not return, and the default pool's
// name. It is absent on import, and a data source's arguments for one of those.
func (r *Resource) FromARM(v Version, remote Remote, prior arm.Value) arm.Value {
	document := remote.document().With(credentialsKey, kubeconfigs(remote.UserCredentials, remote.AdminCredentials))
	switch r {
	case Cluster:
		document = withPoolFirst(document, defaultPoolIndex(document, prior))
	case VersionsData:
		document = offeredVersions(remote.Body, prior)
	}
	if document.IsUnknown() { // the arguments and the ID are known all the same
		root := r.compiled(v)
		return root.readRows(document, prior).With("id", arm.String(remote.ID))
	}
	if remote.ID != "" {
		document = document.With("id", arm.String(remote.ID))
	}
	return r.compiled(v).readRows(document, prior)
}

// readRows reads a block from its ARM object.
func (f *field) readRows(source, prior arm.Value) arm.Value {
	attributes := make([]arm.Field, len(f.attributes))
	for i, child := range f.attributes {
		value := child.readRow(source, prior)
		if child.secret {
			value = value.Secret()
		}
		attributes[i] = arm.Field{Key: child.name, Value: value}
	}
	return arm.Object(attributes...)
}

// readRow reads one row, given the ARM object and the prior state of its block.
func (f *field) readRow(source, priorBlock arm.Value) arm.Value {
	prior := priorBlock.Field(f.name)
	var raw arm.Value
	switch {
	case f.reading == readNever && !IsWritten(prior):
		return f.defaultValue.value().Or(prior)
	case f.reading == readNever, f.reading == readIfStated && !prior.IsSet():
		return prior
	case source.IsUnknown():
		raw = source.Field(f.name)
	case f.convert.read != nil:
		raw = f.convert.read(source)
	case f.path != "":
		raw = source.Get(f.path)
	}
	switch {
	case raw.IsUnknown():
		return raw
	case raw.IsUnset() && f.reading == readIfThere && IsWritten(prior):
		return prior
	case f.isSingleBlock():
		return f.readBlock(raw, prior)
	}
	value := f.readValue(raw)
	// What was planned as null stays so: turning it into "" would change outputs.
	mayBeNull := f.use == useOptional && f.kind != kindFlag && !f.defaultValue.value().IsSet()
	if mayBeNull && arm.IsZero(value) && !IsWritten(prior) && IsWritten(priorBlock) {
		return prior
	}
	return value
}

func (f *field) readBlock(source, prior arm.Value) arm.Value {
	switch {
	case f.present == nil && source.IsSet(), f.present != nil && f.present(source):
		return f.readRows(source, prior)
	case f.returnedAfterRemoval && prior.IsSet() && f.same(prior, arm.Object()):
		return prior // a block that asks for nothing leaves no trace in Azure
	default:
		return arm.Value{}
	}
}

func (f *field) readValue(raw arm.Value) arm.Value {
	if raw.IsUnset() {
		return f.whenAbsent.value().Or(f.zero())
	}
	value := converted(f.convert.decode, raw)
	if f.shape == shapeOne {
		return f.readItem(value).Or(f.zero())
	}
	if value.Kind() != f.zero().Kind() {
		return f.zero()
	}
	return tfvalue.NormalizedMap(value).Map(func(_ string, item arm.Value) arm.Value { return f.readItem(item) })
}

// readItem returns one value in azurerm's spelling, or nothing if it is not of the row's type.
func (f *field) readItem(item arm.Value) arm.Value {
	wanted := [...]arm.Kind{
		kindText: arm.KindString, kindFlag: arm.KindBool, kindWhole: arm.KindNumber, kindDecimal: arm.KindNumber,
		kindBlock: arm.KindObject,
	}
	switch {
	case item.IsUnknown():
		return item
	case item.Kind() != wanted[f.kind], f.none.value().IsSet() && item.Is(f.none.value().Text()):
		return arm.Value{}
	case f.kind == kindBlock:
		return f.readRows(item, arm.Value{})
	case f.normalize != nil:
		return eachText(f.normalize)(item)
	}
	if i := slices.IndexFunc(f.choices, func(c choice) bool { return item.Is(c.value) }); i >= 0 {
		return inPlaceOf(item, arm.String(f.choices[i].value))
	}
	return item
}

// WithoutEmptyBlocks drops the blocks that azurerm 3 stored unasked and with
// nothing in them, as a refresh by a later one does.
func (c *Config) WithoutEmptyBlocks(state arm.Value) arm.Value {
	if c.Version.slipway {
		return state
	}
	for _, f := range c.Resource.compiled(c.Version).attributes {
		unasked := f.use != useComputed && f.computedIn3 && !IsWritten(c.Arguments.Field(f.name))
		if unasked && f.isSingleBlock() && f.same(state.Field(f.name), arm.Object()) {
			state = state.With(f.at, arm.Null())
		}
	}
	return state
}
