package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Schema is a property through all api-versions. A nil schema describes nothing.
type Schema struct {
	Name    string
	Forms   []Form
	Members map[string]*Schema // of an object, by lower-case name
	Element *Schema            // of an array or a map
}

// Form is a property in some of the api-versions.
type Form struct {
	Kind            string // object, map, array, string, integer, boolean or any
	Flag            string // required, read-only, withheld, lower-case or ""; see observed.tsv
	stable, preview span
	Values          []string // of an enumeration
}

// span is a range of api-versions' dates. An empty bound is open.
type span struct{ first, last string }

const never = "9999"

func parseSpan(text string) span {
	if text == "-" {
		return span{first: never}
	}
	first, last, _ := strings.Cut(text, "..")
	return span{first, last}
}

func (f *Form) holdsIn(a API) bool {
	s := f.stable
	if a.Preview {
		s = f.preview
	}
	return a.Date >= s.first && (s.last == "" || a.Date <= s.last)
}

var schemas = sync.OnceValue(func() *Schema {
	root := &Schema{}
	// The first form that holds wins, so what was observed goes first.
	for _, file := range []string{"observed.tsv", "properties.tsv"} {
		parents := []*Schema{root}
		for row := range rows(file, 6) {
			name := strings.TrimLeft(row[0], " ")
			depth := len(row[0]) - len(name)
			s := parents[depth].declare(name)
			parents = append(parents[:depth+1], s)
			if row[1] != "" {
				s.Forms = append(s.Forms, Form{
					Kind: row[1], Flag: row[2], stable: parseSpan(row[3]), preview: parseSpan(row[4]),
					Values: strings.FieldsFunc(row[5], func(r rune) bool { return r == '|' }),
				})
			}
		}
	}
	// A pool inside a cluster is a pool's properties and its name.
	inline := root.Member("cluster").Member("properties").Member("agentPoolProfiles").Element
	inline.Members = maps.Clone(root.Member("pool").Member("properties").Members)
	inline.declare("name").Forms = []Form{{Kind: "string", Flag: "required"}}
	return root
})

func (s *Schema) declare(name string) *Schema {
	if name == "[]" || name == "*" {
		if s.Element == nil {
			s.Element = &Schema{}
		}
		return s.Element
	}
	key := strings.ToLower(name)
	if s.Members == nil {
		s.Members = map[string]*Schema{}
	}
	if s.Members[key] == nil {
		s.Members[key] = &Schema{Name: name}
	}
	return s.Members[key]
}

// SchemaOf describes a cluster, a pool or a maintenance window. It is nil for any other type.
func SchemaOf(t arm.Type) *Schema {
	switch {
	case t.Is(arm.Clusters):
		return schemas().Member("cluster")
	case t.Is(arm.Pools):
		return schemas().Member("pool")
	case t.Is(arm.MaintenanceWindows):
		return schemas().Member("maintenance")
	default:
		return nil
	}
}

// ProfileSchema describes a pool as its cluster lists it.
func ProfileSchema() *Schema {
	return SchemaOf(arm.Clusters).At("properties.agentPoolProfiles[0]")
}

// Member returns the schema of one field, or with "" of a list's items.
func (s *Schema) Member(key string) *Schema {
	switch {
	case s == nil:
		return nil
	case key == "" || s.IsMap():
		return s.Element
	default:
		member, _ := arm.ByKey(s.Members, key)
		return member
	}
}

// In returns the property as an api-version has it, or nil.
func (s *Schema) In(a API) *Form {
	for i := 0; s != nil && i < len(s.Forms); i++ {
		if s.Forms[i].holdsIn(a) {
			return &s.Forms[i]
		}
	}
	return nil
}

// Latest returns the property in the last form that the catalog has for it.
func (s *Schema) Latest() *Form {
	if s == nil || len(s.Forms) == 0 {
		return nil
	}
	return &s.Forms[len(s.Forms)-1]
}

// IsMap reports whether the property's keys are chosen by users.
func (s *Schema) IsMap() bool { return s.Latest() != nil && s.Latest().Kind == "map" }

// FirstStable returns the first stable api-version that has the property, or ""
// if none has, or all that the catalog describes.
func (s *Schema) FirstStable() string {
	first := never
	for i := 0; s != nil && i < len(s.Forms); i++ {
		first = min(first, s.Forms[i].stable.first)
	}
	return strings.TrimPrefix(first, never)
}

// Settable returns the members that an api-version lets a request set, sorted.
func (s *Schema) Settable(a API) []string {
	return s.namesWhere(a, func(f *Form) bool { return !f.ReadOnly() })
}

// Required returns the members that an api-version demands, sorted.
func (s *Schema) Required(a API) []string {
	return s.namesWhere(a, func(f *Form) bool { return f.Flag == "required" })
}

func (s *Schema) namesWhere(a API, keep func(*Form) bool) []string {
	var names []string
	for _, m := range s.Members {
		if f := m.In(a); f != nil && keep(f) {
			names = append(names, m.Name)
		}
	}
	slices.Sort(names)
	return names
}

// ReadOnly reports whether only AKS sets the property.
func (f *Form) ReadOnly() bool { return f.Flag != "" && f.Flag != "required" }

// Holds returns the kind of value that the property takes, or absent for any kind.
func (f *Form) Holds() arm.Kind {
	switch f.Kind {
	case "object", "map":
		return arm.KindObject
	case "array":
		return arm.KindList
	case "string":
		return arm.KindString
	case "integer":
		return arm.KindNumber // the published types have no other kind of number
	case "boolean":
		return arm.KindBool
	default:
		return arm.KindAbsent
	}
}

// Allows reports whether v is one of the property's values, in any letter case.
func (f *Form) Allows(v arm.Value) bool { return len(f.Values) == 0 || v.Is(f.Values...) }
