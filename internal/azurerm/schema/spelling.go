package schema

import (
	"github.com/slipway-aks/slipway/internal/arm"
)

// respelled returns a block with every argument under its newest name, and with
// no nulls. Where two spellings have values, the newest wins.
func (f *field) respelled(written arm.Value) arm.Value {
	block := written.Map(func(name string, value arm.Value) arm.Value {
		switch child := f.find(arm.Path(name)); {
		case child.renamedTo != "" || !IsWritten(value):
			return arm.Value{}
		case child.isSingleBlock():
			return child.respelled(value)
		default:
			return value
		}
	})
	for _, old := range f.children {
		if old.renamedTo != "" && written.Kind() == arm.KindObject && !IsWritten(block.Get(old.renamedTo)) {
			block = old.writeRenamed(block, written.Field(old.name))
		}
	}
	return block
}

// writeRenamed writes the value of an old spelling to its successor in block.
func (f *field) writeRenamed(block, value arm.Value) arm.Value {
	outer := f.renamedTo.Parent()
	switch {
	case !IsWritten(value), outer != "" && arm.IsZero(value):
		return block
	case outer != "" && value.IsUnknown() && block.Get(outer).IsAbsent():
		return block.With(outer, value) // whether there is a block depends on the value
	case f.convert.encode != nil:
		return block.With(f.renamedTo, inPlaceOf(value, f.convert.encode(value)))
	default:
		return block.With(f.renamedTo, value)
	}
}

// spelledValue returns what an old spelling holds, given the block that it is in.
func (f *field) spelledValue(block arm.Value) arm.Value {
	return converted(f.convert.decode, block.Get(f.renamedTo))
}

// Spelling returns the user's name for the attribute at path.
func (c *Config) Spelling(path arm.Path) string {
	root := c.Resource.compiled(c.Version)
	current := root.find(path)
	if current == nil || current.accepted && IsWritten(c.written.Get(current.at)) {
		return string(path)
	}
	for _, old := range current.oldSpellings {
		if IsWritten(c.written.Get(old.at)) || !current.accepted {
			rest, _ := path.Under(current.at)
			return string(old.at.Join(rest))
		}
	}
	return string(path)
}
