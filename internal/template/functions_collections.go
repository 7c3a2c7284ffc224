package template

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
)

func collectionFunctions() map[string]function {
	const builds = shallow | carries
	return map[string]function{
		"array": {takes: "*", traits: builds, pure: func(args []arm.Value) (arm.Value, error) { return toArray(args[0]), nil }},
		"createArray": {takes: "*?+", traits: builds | tolerant, pure: func(args []arm.Value) (arm.Value, error) {
			return arm.List(args...), nil
		}},
		"createObject":    {takes: "*?+", traits: builds | tolerant, pure: createObject},
		"concat":          {takes: "*?+", traits: builds | tolerant, pure: concat},
		"flatten":         {takes: "a", traits: builds, pure: flatten},
		"union":           {takes: "aon aon+", traits: builds, pure: union},
		"shallowMerge":    {takes: "a", traits: builds, pure: shallowMerge},
		"items":           {takes: "o", traits: builds, pure: items},
		"intersection":    {takes: "aon aon+", traits: carries, pure: intersection},
		"distinct":        {takes: "a", traits: carries, pure: union},
		"objectKeys":      {takes: "o", traits: shallow, pure: objectKeys},
		"length":          {takes: "saon", traits: shallow, pure: func(args []arm.Value) (arm.Value, error) { return arm.Int(length(args[0])), nil }},
		"empty":           {takes: "saon", traits: shallow | tolerant, pure: empty},
		"contains":        {takes: "sao *", traits: shallow, impure: contains},
		"indexOf":         {takes: "sa *", pure: indexOf(strings.Index, false)},
		"lastIndexOf":     {takes: "sa *", pure: indexOf(strings.LastIndex, true)},
		"first":           {takes: "sa", traits: selects, pure: end(func(int) int { return 0 })},
		"last":            {takes: "sa", traits: selects, pure: end(func(n int) int { return n - 1 })},
		"take":            {takes: "sa i", traits: builds, pure: portion(func(n, _ int) (int, int) { return 0, n })},
		"skip":            {takes: "sa i", traits: builds, pure: portion(func(n, size int) (int, int) { return n, size })},
		"tryGet":          {takes: "* si+", traits: selects | tolerant, impure: tryGet},
		"indexFromEnd":    {takes: "a i", traits: selects, impure: func(e env, args []arm.Value) (arm.Value, error) { return e.access(args[0], fromEnd(args)) }},
		"tryIndexFromEnd": {takes: "* i si?+", traits: selects, impure: tryIndexFromEnd},
	}
}

// identity renders a value so that those that ARM holds equal are the same text.
func identity(v arm.Value) string {
	var parts []string
	switch v.Kind() {
	case arm.KindString, arm.KindUnknown:
		return strconv.Quote(spelling(v))
	case arm.KindList:
		for _, item := range v.Items() {
			parts = append(parts, identity(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case arm.KindObject:
		for key, item := range v.Fields() {
			parts = append(parts, strconv.Quote(key)+":"+identity(item))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	default:
		text, _ := v.MarshalJSON() // only an unknown has no JSON
		return string(text)
	}
}

// builder makes an object in which a later key replaces an earlier one in any letter case.
type builder struct {
	fields    []arm.Field
	positions map[string]int
	secret    bool
}

// at returns the place of a key's value, which is absent at first.
func (b *builder) at(key string) *arm.Value {
	folded := strings.ToLower(key)
	i, ok := b.positions[folded]
	if !ok {
		if i = len(b.fields); i == 0 {
			b.positions = map[string]int{}
		}
		b.positions[folded], b.fields = i, append(b.fields, arm.Field{Key: key})
	}
	return &b.fields[i].Value
}

// keyed is at for a key that was computed, and so may be unknown or secret.
func (b *builder) keyed(key arm.Value) (*arm.Value, error) {
	if key.Kind() != arm.KindString && !key.IsUnknown() {
		return nil, blame(key, fmt.Errorf("a key must be a string, and one is %s", describe(key)))
	}
	b.secret = b.secret || key.IsSecret()
	return b.at(spelling(key)), nil
}

func (b *builder) object() arm.Value { return secretIf(b.secret, arm.Object(b.fields...)) }

func toArray(v arm.Value) arm.Value {
	if v.Kind() == arm.KindList {
		return v
	}
	return arm.List(v)
}

func createObject(args []arm.Value) (arm.Value, error) {
	if len(args)%2 != 0 {
		return arm.Value{}, errors.New("it needs a value for each key")
	}
	var b builder
	for pair := range slices.Chunk(args, 2) {
		place, err := b.keyed(pair[0])
		if err != nil {
			return arm.Value{}, err
		}
		*place = pair[1]
	}
	return b.object(), nil
}

func concat(args []arm.Value) (arm.Value, error) {
	if slices.ContainsFunc(args, func(v arm.Value) bool { return v.Kind() == arm.KindList }) {
		return flatten([]arm.Value{arm.List(args...)})
	}
	size := 0
	for _, arg := range args {
		if size += len(arg.Text()); size > MaxSize {
			return arm.Value{}, errTooLarge
		}
		if arg.Kind() == arm.KindObject {
			return arm.Value{}, blame(arg, errors.New("it joins strings or arrays, and is given an object"))
		}
	}
	text, err := joinStrings(args, "")
	return secretIf(slices.ContainsFunc(args, arm.Value.IsSecret), from(text, args...)), err
}

func flatten(args []arm.Value) (arm.Value, error) {
	var flat []arm.Value
	for _, list := range args[0].Items() {
		switch {
		case list.IsUnknown():
			return arm.Value{}, errUnknown
		case list.Kind() != arm.KindList:
			return arm.Value{}, blame(list, fmt.Errorf("it joins arrays, and is also given %s", describe(list)))
		case len(flat) > MaxSize/len(`"",`):
			return arm.Value{}, errTooLarge
		}
		flat = append(flat, itemsOf(list)...)
	}
	return arm.List(flat...), nil
}

// alike drops the nulls among a set function's arguments, and checks that the rest are of one kind.
func alike(args []arm.Value) ([]arm.Value, error) {
	args = slices.DeleteFunc(slices.Clone(args), arm.Value.IsUnset)
	if len(args) == 0 || slices.ContainsFunc(args, func(v arm.Value) bool { return v.Kind() != args[0].Kind() }) {
		return nil, errors.New("it needs either arrays or objects")
	}
	return args, nil
}

func union(args []arm.Value) (arm.Value, error) {
	args, err := alike(args)
	if err != nil {
		return arm.Value{}, err
	}
	if args[0].Kind() == arm.KindObject {
		return merge(args...), nil
	}
	all, err := flatten([]arm.Value{arm.List(args...)})
	seen := map[string]bool{}
	return all.Map(func(_ string, item arm.Value) arm.Value {
		key := identity(item)
		if seen[key] {
			return arm.Value{}
		}
		seen[key] = true
		return item
	}), err
}

// merge joins objects at every depth. As in ARM, null replaces nothing, and a
// key that comes again takes its later spelling and place.
func merge(objects ...arm.Value) arm.Value {
	var fields []arm.Field
	places, secret := map[string]int{}, false
	for _, o := range objects {
		secret = secret || o.IsSecret()
		for key, item := range o.Fields() {
			if at, again := places[strings.ToLower(key)]; again {
				switch old := fields[at].Value; {
				case item.Kind() == arm.KindNull, old.IsUnknown() && item.Kind() == arm.KindObject: // an unknown may have more to add
					continue
				case old.Kind() == arm.KindObject && item.Kind() == arm.KindObject:
					item = merge(old, item)
				}
				fields[at].Value = arm.Value{}
			}
			places[strings.ToLower(key)], fields = len(fields), append(fields, arm.Field{Key: key, Value: item})
		}
	}
	return secretIf(secret, arm.Object(slices.DeleteFunc(fields, func(f arm.Field) bool { return f.Value.IsAbsent() })...))
}

func shallowMerge(args []arm.Value) (arm.Value, error) {
	var b builder
	for _, o := range args[0].Items() {
		if o.IsUnknown() {
			return arm.Value{}, errUnknown
		}
		if err := expect(o, "on", "each item", 0); err != nil {
			return arm.Value{}, blame(o, fmt.Errorf("it merges objects, and is given %s", describe(o)))
		}
		b.secret = b.secret || o.IsSecret()
		for key, item := range o.Fields() {
			*b.at(key) = item
		}
	}
	return b.object(), nil
}

func intersection(args []arm.Value) (arm.Value, error) {
	args, err := alike(args)
	if err != nil {
		return arm.Value{}, err
	}
	common, err := union(args[:1])
	for _, other := range args[1:] {
		held := map[string]bool{}
		other.Map(func(key string, item arm.Value) arm.Value {
			held[strings.ToLower(key)+identity(item)] = true
			return item
		})
		common = common.Map(func(key string, item arm.Value) arm.Value {
			if !held[strings.ToLower(key)+identity(item)] {
				return arm.Value{}
			}
			return item
		})
	}
	return common, err
}

func items(args []arm.Value) (arm.Value, error) {
	var pairs []arm.Value
	for key, value := range args[0].Fields() {
		pairs = append(pairs, object("key", secretIf(args[0].IsSecret(), from(spelled(key), value)), "value", value))
	}
	slices.SortStableFunc(pairs, func(a, b arm.Value) int { return byUpperCase(a.Field("key"), b.Field("key")) })
	return arm.List(pairs...), nil
}

func objectKeys(args []arm.Value) (arm.Value, error) {
	var keys []arm.Value
	for key := range args[0].Fields() {
		keys = append(keys, spelled(key))
	}
	slices.SortStableFunc(keys, byUpperCase)
	return arm.List(keys...), nil
}

func byUpperCase(a, b arm.Value) int {
	return strings.Compare(strings.ToUpper(spelling(a)), strings.ToUpper(spelling(b)))
}

func length(v arm.Value) int { return v.Len() + len(units(v.Text())) }

func empty(args []arm.Value) (arm.Value, error) {
	v := args[0]
	if v.IsUnknown() && !isText(v) {
		return arm.Value{}, errUnknown
	}
	return arm.Bool(v.Len() == 0 && spelling(v) == ""), nil
}

func contains(e env, args []arm.Value) (arm.Value, error) {
	container, sought := args[0], args[1]
	if err := e.weigh(container); err != nil {
		return arm.Value{}, err
	}
	if container.Kind() == arm.KindList {
		found := position(container, sought, false) >= 0
		if !found && (!container.WhollyKnown() || !sought.WhollyKnown()) {
			return arm.Value{}, errUnknown
		}
		return arm.Bool(found), nil
	}
	text, err := stringOf(sought)
	if container.Kind() == arm.KindString {
		return arm.Bool(strings.Contains(container.Text(), text)), err
	}
	v := e.lookUp(container, arm.String(text))
	if v.IsUnknown() && container.Field(text).IsAbsent() {
		return v, nil
	}
	return arm.Bool(!v.IsAbsent()), err
}

func position(list, sought arm.Value, last bool) int {
	found, wanted := -1, identity(sought)
	for i, item := range list.Items() {
		if (last || found < 0) && identity(item) == wanted {
			found = i
		}
	}
	return found
}

func indexOf(search func(text, sought string) int, last bool) func([]arm.Value) (arm.Value, error) {
	return func(args []arm.Value) (arm.Value, error) {
		if args[0].Kind() == arm.KindList {
			return arm.Int(position(args[0], args[1], last)), nil
		}
		text := strings.ToUpper(args[0].Text())
		i := search(text, strings.ToUpper(args[1].Text()))
		if i > 0 {
			i = len(units(text[:i]))
		}
		return arm.Int(i), expect(args[1], "s", "a search in a string", 1)
	}
}

func end(index func(size int) int) func([]arm.Value) (arm.Value, error) {
	return func(args []arm.Value) (arm.Value, error) {
		v := args[0]
		i := index(length(v))
		switch {
		case v.Kind() == arm.KindList:
			return orNull(v.Item(i)), nil
		case v.Text() == "":
			return v, nil
		default:
			return slice(v, i, i+1), nil
		}
	}
}

func portion(bounds func(n, size int) (start, end int)) func([]arm.Value) (arm.Value, error) {
	return func(args []arm.Value) (arm.Value, error) {
		size := length(args[0])
		start, end := bounds(int(min(max(integer(args[1]), 0), int64(size))), size)
		return slice(args[0], start, end), nil
	}
}

func slice(v arm.Value, start, end int) arm.Value {
	if v.Kind() == arm.KindList {
		return arm.List(itemsOf(v)[start:end]...)
	}
	return secretIf(v.IsSecret(), from(fromUnits(units(v.Text())[start:end]), v))
}

// tryGet gives null if the first step finds nothing. The steps after it must succeed.
func tryGet(e env, args []arm.Value) (v arm.Value, err error) {
	if v = e.lookUp(args[0], args[1]); v.IsAbsent() || v.Kind() == arm.KindNull {
		return orNull(v), nil
	}
	for _, key := range args[2:] {
		if v, err = e.access(v, key); err != nil {
			break
		}
	}
	return v, err
}

func fromEnd(args []arm.Value) arm.Value { return arm.Int(int64(args[0].Len()) - integer(args[1])) }

func tryIndexFromEnd(e env, args []arm.Value) (arm.Value, error) {
	return tryGet(e, slices.Concat(args[:1], []arm.Value{fromEnd(args)}, args[2:]))
}
