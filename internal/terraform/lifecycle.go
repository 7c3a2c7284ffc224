package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// lifecycleSets reports whether a flag of the node's lifecycle block is true.
func (n *node) lifecycleSets(flag string) bool {
	return constantBool(argument(nestedBlock(n.block, "lifecycle"), flag), false)
}

// rootCall returns the block of the root module that leads to a node.
func (n *node) rootCall() hcl.Range {
	for n.frame.start != nil {
		n = n.frame.start
	}
	return n.at
}

// ignoredPaths reads ignore_changes, where an empty path stands for all.
func ignoredPaths(lifecycle *hclsyntax.Block) (paths []hcl.Traversal) {
	expr := argument(lifecycle, "ignore_changes")
	if stepName(staticTraversal(expr), 0) == "all" {
		return []hcl.Traversal{{}}
	}
	for _, item := range listItems(expr) {
		if path := staticTraversal(item); path != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// ignore gives the arguments at paths the values that are deployed.
func (i *Instance) ignore(paths []hcl.Traversal) {
	deployed := i.Prior
	if i.Before != nil {
		deployed = i.Before.Config
	}
	for _, path := range paths {
		if len(path) > 0 {
			i.Config = restored(i.Config, deployed, path)
			continue
		}
		if i.Before != nil {
			i.Config = deployed
		}
		for name := range tfvalue.Attributes(i.Config) {
			i.Config = restored(i.Config, deployed, hcl.Traversal{hcl.TraverseAttr{Name: name}})
		}
	}
}

// restored returns v with the part at path taken from old. Either may be cty.NilVal.
func restored(v, old cty.Value, path hcl.Traversal) cty.Value {
	if len(path) == 0 {
		return old
	}
	if v == cty.NilVal || !v.IsKnown() || v.IsNull() {
		return v
	}
	key := cty.StringVal(stepName(path, 0))
	if step, ok := path[0].(hcl.TraverseIndex); ok {
		key = step.Key
	}
	if key.Type() == cty.String && isMapping(v.Type()) {
		attributes, name := tfvalue.Attributes(v), key.AsString()
		attributes[name] = restored(attributes[name], tfvalue.Attributes(old)[name], path[1:])
		if attributes[name] == cty.NilVal {
			delete(attributes, name)
		}
		return cty.ObjectVal(attributes).WithSameMarks(v)
	}
	if key.Type() != cty.Number || !isSequence(v.Type()) || old == cty.NilVal {
		return v
	}
	items := itemsOf(v)
	at, _ := key.AsBigFloat().Int64()
	if oldItem, failed := knownIndex(old, key, hcl.Range{}); failed == nil && at >= 0 && at < int64(len(items)) {
		items[at] = restored(items[at], oldItem, path[1:])
	}
	return tupleLike(v, items)
}

// trigger returns the entry of replace_triggered_by that fires, if one does.
func (s scope) trigger(lifecycle *hclsyntax.Block) string {
	for _, item := range listItems(argument(lifecycle, "replace_triggered_by")) {
		reference := s.withKeys(item)
		if reference == nil {
			continue
		}
		name, rest := declaredName(reference)
		instances := s.module.resources[name]
		if len(rest) > 0 && stepName(rest, 0) == "" {
			key := traversalText(rest[:1])
			at := slices.IndexFunc(instances, func(i *Instance) bool { return i.Address.Key == key })
			instances, rest = instances[max(at, 0):at+1], rest[1:]
		}
		if slices.ContainsFunc(instances, func(i *Instance) bool { return i.changesAt(rest) }) {
			return within(s.module.path, traversalText(reference))
		}
	}
	return ""
}

// changesAt reports whether an update or replacement changes the part at path.
func (i *Instance) changesAt(path hcl.Traversal) bool {
	if i.Action != Update && i.Action != Replace {
		return false
	}
	if len(path) == 0 || slices.Contains(i.Causes, stepName(path, 0)) && len(path) == 1 {
		return true
	}
	was, _ := traverse(i.Prior, path)
	now, _ := traverse(i.planned(stepName(path, 0)), path)
	return differs(was, now, true)
}

// withKeys reads a reference whose keys may be computed, or returns nil.
func (s scope) withKeys(expr hclsyntax.Expression) hcl.Traversal {
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		if key, failed := s.value(e.Key); failed == nil && key.IsKnown() && !key.IsNull() {
			if source := s.withKeys(e.Collection); source != nil {
				return append(slices.Clip(source), hcl.TraverseIndex{Key: bare(key)})
			}
		}
		return nil
	case *hclsyntax.RelativeTraversalExpr:
		if source := s.withKeys(e.Source); source != nil {
			return slices.Concat(source, e.Traversal)
		}
		return nil
	}
	return staticTraversal(expr)
}
