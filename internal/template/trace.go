package template

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/template/bicep"
)

// tracer leads a compiled template back to the Bicep files that it came from.
// What it cannot trace points at the declaration around it.
type tracer struct {
	*loader
	outlines outlines
}

// module traces the template that call names, seen from the file from.
func (tr tracer) module(t *Template, from string, call Call) *Template {
	if bicep.IsRemote(call.Source) {
		tr.foreign(t, call)
		return t
	}
	path := filepath.Join(filepath.Dir(from), filepath.FromSlash(call.Source))
	if !isBicep(path) {
		if own, err := tr.readJSONTemplate(path); err == nil {
			t = own
		}
	} else if f, err := tr.scan(path); err == nil {
		tr.template(t, f)
	}
	t.outlines = tr.outlines
	return t
}

func (tr tracer) foreign(t *Template, call Call) {
	t.call, t.outlines = call, tr.outlines
	for _, d := range t.resources {
		if d.nested != nil {
			tr.foreign(d.nested, call)
		}
	}
}

func (tr tracer) template(t *Template, f *bicep.File) {
	t.outlines, t.origin = tr.outlines, arm.Origin{File: f.Name}
	t.parameters = tr.section(t.parameters, f, "param", "defaultValue")
	t.outputs = tr.section(t.outputs, f, "output", "value")

	// The variables are one object, whose loops are compiled like those of any other.
	variables := &bicep.Node{Kind: bicep.Object}
	for _, d := range f.Declarations {
		if d.Keyword == "var" && d.Value != nil {
			variables.Properties = append(variables.Properties, bicep.Property{Span: d.Span, Key: d.Name, Value: d.Value})
		}
	}
	t.variables = tr.outlines.locate(t.variables, site{file: f, node: variables}, 0)

	candidates := deployables(f)
	for _, d := range t.resources {
		i := slices.IndexFunc(candidates, func(c deployable) bool { return c.is(d) })
		if i < 0 {
			d.body = d.body.From(t.origin)
			continue
		}
		tr.resource(d, f, candidates[i])
		candidates = slices.Delete(candidates, i, i+1)
	}
}

// section traces parameters or outputs, whose expressions stand under key.
func (tr tracer) section(section arm.Value, f *bicep.File, keyword string, key arm.Path) arm.Value {
	if section.IsAbsent() {
		return section
	}
	return section.Map(func(name string, entry arm.Value) arm.Value {
		d := f.Find(keyword, name)
		if d == nil {
			return entry
		}
		s := site{file: f, node: d.Value}
		if keyword == "param" {
			s.name = arm.Path(name)
		}
		return entry.With(key, tr.outlines.locate(entry.Get(key), s, d.Start)).From(s.originAt(d.Start))
	})
}

func (tr tracer) resource(d *declaration, f *bicep.File, source deployable) {
	d.symbol = source.symbol
	body := site{file: f, node: source.Body()}
	if source.Keyword == "module" && d.nested != nil {
		const arguments = "properties.parameters"
		if params := body.node.Property("params"); params != nil {
			d.body = d.body.With(arguments, tr.arguments(d.body.Get(arguments), body.field(params)))
		}
		d.nested = tr.module(d.nested, f.Name, Call{source.Name, source.Source})
	}
	d.body = tr.outlines.locate(d.body, body, source.Start)
}

// arguments traces {name: {value}} to the keys of the object at s.
func (tr tracer) arguments(arguments arm.Value, s site) arm.Value {
	if arguments.Len() == 0 {
		return arguments
	}
	return arguments.Map(func(name string, argument arm.Value) arm.Value {
		p := s.node.Property(name)
		if p == nil {
			return argument
		}
		// Seen as {value: expression}, an argument has the shape that it compiles to.
		entry := &bicep.Node{Span: p.Span, Kind: bicep.Object, Properties: []bicep.Property{{Span: p.Span, Key: "value", Value: p.Value}}}
		return tr.outlines.locate(argument, site{file: s.file, node: entry, argument: arm.Path("").Key(name)}, p.Start)
	})
}

// parameterFile traces the arguments that a .bicepparam file compiles to.
func (tr tracer) parameterFile(arguments arm.Value, f *bicep.File) arm.Value {
	params := &bicep.Node{Kind: bicep.Object}
	for _, d := range f.Declarations {
		if d.Keyword == "param" && d.Value != nil {
			params.Properties = append(params.Properties, bicep.Property{Span: d.Span, Key: d.Name, Value: d.Value})
		}
	}
	return tr.arguments(arguments, site{file: f, node: params})
}

// deployable is a resource or a module in a Bicep file.
type deployable struct {
	*bicep.Declaration
	symbol string // such as network::subnet
	kind   arm.Type
}

// deployables lists them as the compiler emits them: resources declared inside
// others, then the rest, then modules.
func deployables(f *bicep.File) []deployable {
	var inner, outer, modules []deployable
	var descend func(parent deployable)
	descend = func(parent deployable) {
		for _, d := range parent.Children {
			kind, _, _ := strings.Cut(d.Source, "@")
			child := deployable{d, parent.symbol + "::" + d.Name, parent.kind + "/" + arm.Type(kind)}
			descend(child)
			inner = append(inner, child)
		}
	}
	for _, d := range f.Declarations {
		switch kind, _, _ := strings.Cut(d.Source, "@"); d.Keyword {
		case "resource":
			outer = append(outer, deployable{d, d.Name, arm.Type(kind)})
			descend(outer[len(outer)-1])
		case "module":
			modules = append(modules, deployable{d, d.Name, Deployments})
		}
	}
	return slices.Concat(inner, outer, modules)
}

// is reports whether d can be what c compiles to. Without symbolic names, only the type tells.
func (c deployable) is(d *declaration) bool {
	if d.key != "" {
		return d.key == c.symbol
	}
	return !c.Existing && d.body.Field("type").Is(string(c.kind))
}
