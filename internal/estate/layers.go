package estate

import (
	"cmp"
	"slices"
)

// mostLayerings bounds how often one environment is checked again.
const mostLayerings = 8

// Layerings returns other lists of var files that a discovered environment may really be deployed
// with. Discovery cannot tell whether two files that it keeps apart are passed together.
func (e *Estate) Layerings(env Environment) (layerings [][]string) {
	module, err := e.loader.Module(env.Root)
	if env.Declared || env.Root == "" || err != nil || e.folderAt(env.Root).has("terragrunt.hcl") {
		return nil
	}
	r := e.describe(e.folderAt(env.Root), module)
	groups := e.groupsOf(r)
	at := slices.IndexFunc(groups, func(g grouped) bool { return g.own.path == env.OwnFile() })
	add := func(layers ...grouped) {
		paths := r.layered(layers)
		if !slices.ContainsFunc(layerings, func(other []string) bool { return slices.Equal(other, paths) }) {
			layerings = append(layerings, paths)
		}
	}
	for _, other := range groups {
		switch {
		case len(layerings) >= mostLayerings:
			return layerings[:mostLayerings]
		case at < 0 && !r.hasLocalState(): // the automatic files may be only what the others start from
			add(other)
		case at >= 0 && !r.areRivals(groups[at], other):
			layers := []grouped{groups[at], other}
			add(layers...)
			for _, further := range groups {
				if !slices.ContainsFunc(layers, func(layer grouped) bool { return r.areRivals(layer, further) }) {
					layers = append(layers, further)
				}
			}
			add(layers...)
		}
	}
	return layerings[:min(len(layerings), mostLayerings)]
}

// areRivals reports whether the files of two environments are plainly passed in each
// other's place: they are for different stages, or set nearly the same variables.
func (r *root) areRivals(a, b grouped) bool {
	first, second := r.stagesOf(a), r.stagesOf(b)
	namesA, namesB := a.own.names.and(r.declared), b.own.names.and(r.declared)
	common := len(namesA.and(namesB))
	return !first.within(second) && !second.within(first) || 4*common >= 3*(len(namesA)+len(namesB)-common)
}

func (r *root) stagesOf(g grouped) set { return r.wordsTo(g.own).and(stageWords) }

// layered returns the files of several environments as one list. A stage's, or else the shorter, comes later and wins.
func (r *root) layered(layers []grouped) (paths []string) {
	layers = slices.Clone(layers)
	slices.SortStableFunc(layers, func(a, b grouped) int {
		return cmp.Or(cmp.Compare(len(r.stagesOf(a)), len(r.stagesOf(b))),
			cmp.Compare(len(b.own.names), len(a.own.names)))
	})
	for _, layer := range layers {
		for _, file := range layer.files {
			if !slices.Contains(paths, file.path) {
				paths = append(paths, file.path)
			}
		}
	}
	return paths
}
