package schema

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

// compiled returns the root of the resource's fields as version v has them.
func (r *Resource) compiled(v Version) *field {
	root, ok := r.compilations.Load(v)
	if !ok {
		table := r.table().shaped(shapeBare)
		root, _ = r.compilations.LoadOrStore(v, table.compile(v, &field{}).withOldSpellings())
	}
	return root.(*field)
}

// withOldSpellings tells each field below the root f which others are spellings of it.
func (f *field) withOldSpellings() *field {
	for _, old := range f.descendants() {
		if old.renamedTo != "" && old.accepted {
			current := f.find(old.successor())
			current.oldSpellings = append(current.oldSpellings, old)
		}
	}
	return f
}

// in returns the row with the variations of v applied.
func (r row) in(v Version) row {
	var last scope
	for _, variation := range r.variations {
		if !variation.holds(v) {
			continue
		}
		if variation.scope != last { // of two with one scope, neither may overwrite the other
			r, last = r.redeclared(), variation.scope
		}
		r = variation.change(r)
	}
	return r
}

// compile returns the field that the row is in version v, below parent.
func (r *row) compile(v Version, parent *field) *field {
	varied, in3 := r, r
	if len(r.variations) > 0 { // rows are large, and few of them vary
		varied, in3 = new(r.in(v)), new(r.in(LastOf(3)))
	}
	f := &field{
		signature: varied.signature, versioning: varied.versioning, constraints: varied.constraints,
		planning: varied.planning, mapping: varied.mapping,

		accepted:       v.slipway || !slices.ContainsFunc(r.missing, func(s span) bool { return s.holds(v) }),
		hasOldSpelling: len(r.oldSpellings) > 0,
		computedIn3:    in3.use == useComputed,
	}
	if r.assumesDefault {
		f.whenAbsent = r.defaultValue
	}
	if r.enabledBy != "" {
		f.constants = constant{f.constants.value().With(r.enabledBy, arm.Bool(true))}
		f.removal = constant{f.removal.value().With(r.enabledBy, arm.Bool(false))}
	}
	// Slipway serves those who come from azurerm 3 too, so it enforces no default that has changed.
	was, now := in3.defaultValue.value(), f.defaultValue.value()
	sameDefault := arm.IsZero(was) && arm.IsZero(now) || was.Equal(now)
	if v.slipway && !sameDefault {
		f.keptWhenOmitted = true
	}
	if r.retirement != nil && (v.slipway || r.path == "") {
		f.ignored, f.path, f.reading, f.defaultValue = true, "", readNever, constant{}
	}
	format := varied.format
	if format.isID && !v.slipway && !r.azurermRecases {
		format.convert = converter{}
	}
	f.applyFormat(v, format)
	f.inherit(parent)
	if f.kind == kindBlock {
		f.compileChildren(v, r.rows)
	}
	f.deriveType()
	return f
}

func (f *field) applyFormat(v Version, format textFormat) {
	if f.check.accepts == nil {
		f.check = format.check
	}
	if f.convert.isZero() {
		f.convert = format.convert
	}
	f.normalize, f.fold = format.normalize, format.fold
	switch {
	case v.slipway && format.loose != nil:
		f.fold = format.loose
	case !v.slipway && f.echoesOldValues:
		f.fold = func(value string) string { return value }
	}
}

// inherit gives the field its place, and what holds for all of its block.
func (f *field) inherit(parent *field) {
	f.at, f.property = parent.at.Join(arm.Path(f.name)), parent.property.Join(f.path)
	f.secret = f.secret || parent.secret
	if parent.use == useReadOnly {
		f.use = useReadOnly
	}
	parentForcesNew := parent.onChange == Replace && parent.onlyIf.holds == nil && parent.use != useComputed
	switch {
	case f.onChange != Nothing:
	case parent.onChange == Rotate || parentForcesNew:
		f.onChange = parent.onChange
	default:
		f.onChange = Update
	}
}

func (f *field) compileChildren(v Version, rows []*row) {
	for _, r := range rows {
		current := r.compile(v, f)
		f.children = append(f.children, current)
		for j := range r.oldSpellings {
			old := r.oldSpellings[j].compile(v, f)
			if old.convert.isZero() {
				old.kind, old.shape, old.ctyType = current.kind, current.shape, current.ctyType
				old.check, old.choices = current.check, current.choices
			}
			f.children = append(f.children, old)
		}
	}
	spelledOtherwise := map[string]bool{}
	for _, child := range f.children {
		if child.accepted {
			f.inSchema = append(f.inSchema, child)
			name, _, _ := strings.Cut(string(child.renamedTo), ".")
			spelledOtherwise[name] = true
		}
	}
	for _, child := range f.children {
		if child.renamedTo == "" && (child.accepted || spelledOtherwise[child.name]) {
			f.attributes = append(f.attributes, child)
		}
	}
}

func (f *field) deriveType() {
	item := primitiveTypes[f.kind]
	if f.kind == kindBlock {
		attributes := make(map[string]cty.Type, len(f.inSchema))
		for _, child := range f.inSchema {
			attributes[child.name] = child.ctyType
		}
		item = cty.Object(attributes)
	}
	switch {
	case f.shape == shapeSet:
		f.ctyType = cty.Set(item)
	case f.shape == shapeMap:
		f.ctyType = cty.Map(item)
	case f.shape == shapeList, f.shape == shapeOne && f.kind == kindBlock:
		f.ctyType = cty.List(item)
	default:
		f.ctyType = item
	}
}

var primitiveTypes = map[kind]cty.Type{
	kindText: cty.String, kindFlag: cty.Bool, kindWhole: cty.Number, kindDecimal: cty.Number,
}
