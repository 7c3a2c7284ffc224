package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// changedArguments returns the arguments that are sure to differ from what is deployed.
func (i *Instance) changedArguments() (changed []string) {
	now, then, fromSource := tfvalue.Attributes(i.Config), tfvalue.Attributes(i.Prior), i.Before != nil
	if fromSource {
		then = tfvalue.Attributes(i.Before.Config)
	}
	names := slices.Collect(maps.Keys(now))
	if fromSource {
		names = slices.AppendSeq(names, maps.Keys(then))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name != "timeouts" && differs(then[name], now[name], fromSource) {
			changed = append(changed, name)
		}
	}
	return changed
}

// differs compares without a schema, so it overlooks what providers commonly
// do: letter case, spaces and order. What only a state has may be computed, and
// counts only if the old value is exact, as arguments from source are.
func differs(was, now cty.Value, exact bool) bool {
	switch {
	case now != cty.NilVal && !now.IsKnown():
		return isAwaited(now) || was != cty.NilVal && namesOther(was, now)
	case was != cty.NilVal && !was.IsKnown():
		return false
	case isEmpty(now):
		return exact && !isEmpty(was)
	case isEmpty(was):
		return exact || was != cty.NilVal && !bare(now).RawEquals(cty.False)
	case isMapping(now.Type()) && isSequence(was.Type()): // one block, in JSON syntax
		return differs(was, cty.TupleVal([]cty.Value{now}), exact)
	case isMapping(now.Type()) && isMapping(was.Type()):
		return objectsDiffer(tfvalue.Attributes(was), tfvalue.Attributes(now), exact)
	case isSequence(now.Type()) && isSequence(was.Type()):
		return listsDiffer(bare(was).AsValueSlice(), bare(now).AsValueSlice(), exact)
	}
	return folded(was) != folded(now)
}

func objectsDiffer(was, now map[string]cty.Value, exact bool) bool {
	for name, v := range now {
		if differs(was[name], v, exact) {
			return true
		}
		delete(was, name)
	}
	maps.DeleteFunc(was, func(_ string, v cty.Value) bool { return isEmpty(v) })
	return exact && len(was) > 0
}

func listsDiffer(was, now []cty.Value, exact bool) bool {
	if len(was) != len(now) {
		return true
	}
	for i, item := range now {
		same := func(old cty.Value) bool { return !differs(old, item, exact) }
		if !same(was[i]) && !slices.ContainsFunc(was, same) {
			return true
		}
	}
	return false
}

// namesOther reports whether two unknowns are the IDs of different resources.
func namesOther(was, now cty.Value) bool {
	from, to := targetOf(was), targetOf(now)
	return from != "" && to != "" && !from.Equal(to)
}

func isEmpty(v cty.Value) bool {
	if v == cty.NilVal || v.IsNull() {
		return true
	}
	v = bare(v)
	return v.IsKnown() && (v.RawEquals(cty.StringVal("")) || isCollection(v.Type()) && v.LengthInt() == 0)
}

func folded(v cty.Value) string {
	text, err := convert.Convert(bare(v), cty.String)
	if err != nil {
		return v.Type().FriendlyName()
	}
	return strings.ToLower(strings.Join(strings.Fields(text.AsString()), ""))
}
