package terraform

// WaitsFor reports whether Terraform applies i only after other, through any chain of references or
// depends_on. Terraform orders whole blocks, so the answer is the same for all their instances.
//
// A plan does not show what locals refer to, so there only a yes is known.
func (i *Instance) WaitsFor(other *Instance) (waits, known bool) {
	switch {
	case i.node != nil && other.node != nil:
		if i.node.reaches == nil {
			i.node.reaches = reachable(i.node, func(n *node) []*node { return n.needs })
		}
		return i.node.reaches[other.node], true
	case i.block != nil && other.block != nil:
		if i.block.reaches == nil {
			i.block.reaches = reachable(i.block, func(b *plannedBlock) []*plannedBlock { return b.after })
		}
		waits = i.block.reaches[other.block]
		return waits, waits
	default: // one has left the configuration
		return false, !i.FromPlanFile
	}
}

// WaitsFor reports whether Terraform configures the provider only after an instance is applied.
func (p *Provider) WaitsFor(other *Instance) bool {
	return p.node != nil && reachable(p.node, func(n *node) []*node { return n.needs })[other.node]
}

// reachable returns all that start leads to, in one step or more.
func reachable[T comparable](start T, next func(T) []T) map[T]bool {
	seen := map[T]bool{}
	for queue := []T{start}; len(queue) > 0; queue = queue[1:] {
		for _, step := range next(queue[0]) {
			if !seen[step] {
				seen[step], queue = true, append(queue, step)
			}
		}
	}
	return seen
}
