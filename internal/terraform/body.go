package terraform

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
)

// metaArguments are what Terraform itself reads in a resource or provider block.
var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}

// bodyReader evaluates a block with no schema, into the form of [Instance.Written].
type bodyReader struct {
	address string
	places  map[string]arm.Origin
}

// object evaluates the body at path. An argument that fails is reported, and unknown.
func (r bodyReader) object(s scope, block *hclsyntax.Block, path arm.Path) cty.Value {
	attributes := make(map[string]cty.Value, len(block.Body.Attributes))
	for _, attribute := range attributesInOrder(block.Body) {
		if path != "" || !slices.Contains(metaArguments, attribute.Name) {
			v, failed := s.value(attribute.Expr)
			attributes[attribute.Name] = s.recover(r.address, v, failed)
			r.places[string(path.Key(attribute.Name))] = originOf(attribute.NameRange)
		}
	}
	lists := map[string][]cty.Value{}
	for _, nested := range block.Body.Blocks {
		name := generatedType(nested)
		if _, unknown := attributes[name]; unknown || path == "" && slices.Contains(metaArguments, name) {
			continue
		}
		content, scopes, unknown := r.generate(s, nested)
		if unknown != cty.NilVal {
			attributes[name] = unknown
			delete(lists, name)
		}
		for _, inner := range scopes {
			at := path.Key(name)
			if len(lists[name]) > 0 {
				at = at.Index(len(lists[name]))
			}
			r.places[string(at)] = originOf(nested.DefRange())
			lists[name] = append(lists[name], r.object(inner, content, at))
		}
	}
	for name, list := range lists {
		attributes[name] = cty.TupleVal(list)
	}
	return cty.ObjectVal(attributes)
}

// generate returns a nested block's content, and a scope for each time that it
// occurs or, if that is not known, a value that says why.
func (r bodyReader) generate(s scope, block *hclsyntax.Block) (content *hclsyntax.Block, scopes []scope, unknown cty.Value) {
	if block.Type != "dynamic" {
		return block, []scope{s}, cty.NilVal
	}
	expr, content := argument(block, "for_each"), nestedBlock(block, "content")
	if expr == nil || content == nil {
		return nil, nil, s.recover(r.address, cty.NilVal, fail(block.DefRange(), "Invalid dynamic block", "it needs for_each and content"))
	}
	v, failed := s.value(expr)
	if failed == nil && v.IsKnown() && (v.IsNull() || !isCollection(v.Type())) {
		failed = fail(expr.Range(), "Invalid for_each of a dynamic block", "it must be a collection", v)
	}
	if v = s.recover(r.address, v, failed); !v.IsKnown() {
		return nil, nil, derived(cty.DynamicVal, v)
	}
	if failed := s.spend(bare(v).LengthInt(), expr.Range()); failed != nil {
		return nil, nil, afterFailure
	}
	for key, item := range elements(v) {
		scopes = append(scopes, s.with(iteratorOf(block), cty.ObjectVal(map[string]cty.Value{"key": key, "value": item})))
	}
	return content, scopes, cty.NilVal
}

func iteratorOf(dynamic *hclsyntax.Block) string {
	return cmp.Or(stepName(staticTraversal(argument(dynamic, "iterator")), 0), generatedType(dynamic))
}
