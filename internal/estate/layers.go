package estate

import (
	"maps"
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
		case at < 0 && !r.hasLocalState() && !namesDeployment(r.given.and(other.own.names)):
			add(other) // the automatic files may be only what the others start from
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

// areRivals reports whether the files of another environment are plainly passed in place of own's, and not with them.
func (r *root) areRivals(own, other grouped) bool {
	first, second := r.stagesOf(own), r.stagesOf(other)
	ownNames, otherNames := own.own.names.and(r.declared), other.own.names.and(r.declared)
	common := ownNames.and(otherNames)
	switch {
	case !first.within(second) && !second.within(first):
		return true
	case 4*len(common) >= 3*(len(ownNames)+len(otherNames)-len(common)):
		return true
	case r.refines(own, other):
		return false
	}
	// That only one names a stage tells nothing: teams have stages of all names.
	shareHalf := 2*len(common) >= min(len(ownNames), len(otherNames))
	return namesDeployment(common) || shareHalf && !r.refines(other, own)
}

// namesDeployment reports whether one of some variables tells one deployment from another.
func namesDeployment(variables set) bool {
	return wordsOf(slices.Collect(maps.Keys(variables))...).meets(namingWords)
}

// refines reports whether the path of a's file adds words to that of b's, as prod-eu does to prod.
func (r *root) refines(a, b grouped) bool {
	particular, general := r.wordsTo(a.own).without(plainWords), r.wordsTo(b.own).without(plainWords)
	return len(general) < len(particular) && general.within(particular)
}

func (r *root) stagesOf(g grouped) set { return r.wordsTo(g.own).and(stageWords) }

// layered returns the files of several environments as one list. The first environment
// is overridden only by one whose path is more particular: by a stage, or by further words.
func (r *root) layered(layers []grouped) (paths []string) {
	own := layers[0]
	rank := func(g grouped) []int {
		return []int{len(r.stagesOf(g)), count(r.refines(g, own)), count(g.own == own.own)}
	}
	layers = slices.Clone(layers)
	slices.SortStableFunc(layers, func(a, b grouped) int { return slices.Compare(rank(a), rank(b)) })
	for _, layer := range layers {
		for _, file := range layer.files {
			if !slices.Contains(paths, file.path) {
				paths = append(paths, file.path)
			}
		}
	}
	return paths
}
