package estate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A root's var files that set the same variables are alternatives: one is passed
// at a time. Files that set different variables complete each other.

// alternatives are var files of which an environment has one.
type alternatives struct {
	files  []*varFile
	names  set // of the root's variables that any of them sets
	shared bool
}

// grouped is the var files of one environment.
type grouped struct {
	own   *varFile // the one that sets it apart
	files []*varFile
}

// groupsOf returns the environments that a root's var files make. Callers must not change them.
func (e *Estate) groupsOf(r *root) []grouped {
	if !r.isGrouped {
		r.groups, r.isGrouped = group(r, e.varFilesOf(r)), true
	}
	return r.groups
}

// group sorts var files into environments.
func group(r *root, files []*varFile) (groups []grouped) {
	families := alternativesAmong(r, files)
	if len(families) == 0 {
		return nil
	}
	leading := families[0]
	for _, file := range leading.files {
		groups = append(groups, grouped{own: file})
	}
	telling := tellingWords(r, leading.files)
	marks := map[*varFile]set{} // the words that an environment's path must have, for a file to be part of it
	var others []*varFile
	for _, family := range families[1:] {
		own := tellingWords(r, family.files)
		for _, file := range family.files {
			words := r.wordsTo(file)
			mark := words.and(telling)
			maps.Copy(mark, words.and(stageWords))
			maps.Copy(mark, words.and(own).without(sharedWords))
			joins := slices.ContainsFunc(leading.files, func(other *varFile) bool {
				return mark.within(r.wordsTo(other))
			})
			if joins && (family.shared || len(mark) > 0 || r.completes(family, leading)) {
				marks[file], others = mark, append(others, file)
			} else {
				groups = append(groups, grouped{own: file})
			}
		}
	}
	// The more particular file comes later, and so wins.
	slices.SortStableFunc(others, func(a, b *varFile) int {
		return cmp.Or(cmp.Compare(len(marks[a]), len(marks[b])), cmp.Compare(len(a.segments), len(b.segments)))
	})
	for i, g := range groups {
		words := r.wordsTo(g.own)
		for _, file := range others {
			if marks[file].within(words) {
				groups[i].files = append(groups[i].files, file)
			}
		}
		groups[i].files = append(groups[i].files, g.own)
	}
	return groups
}

// completes reports whether a file with nothing in its path to tell is passed with
// the leading ones, and not in their place: one of the two cannot do without the other.
func (r *root) completes(family, leading *alternatives) bool {
	return family.names.meets(r.required) || leading.names.meets(r.required)
}

// alternativesAmong sorts files into those that set mostly the same variables.
// The first family is the one whose files are most likely to be environments.
func alternativesAmong(r *root, files []*varFile) (families []*alternatives) {
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *varFile) int { return cmp.Compare(len(b.names), len(a.names)) })
	for _, file := range files {
		names, shared := file.names.and(r.declared), r.isShared(file) && !r.standsAlone(file, files)
		at := slices.IndexFunc(families, func(f *alternatives) bool {
			return f.shared == shared && 2*len(names.and(f.names)) >= len(names)
		})
		if at < 0 {
			at, families = len(families), append(families, &alternatives{names: set{}, shared: shared})
		}
		families[at].files = append(families[at].files, file)
		maps.Copy(families[at].names, names)
	}
	likelihood := func(f *alternatives) []int {
		staged := slices.ContainsFunc(f.files, func(file *varFile) bool {
			return r.wordsTo(file).meets(stageWords)
		})
		return []int{count(!f.shared), len(f.files), count(staged)}
	}
	slices.SortStableFunc(families, func(a, b *alternatives) int {
		return slices.Compare(likelihood(b), likelihood(a))
	})
	return families
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// isShared reports whether a file's name, or its folder's if the name is plain,
// says that it is passed with another. shared-services.tfvars is an environment.
func (r *root) isShared(file *varFile) bool {
	for _, segment := range slices.Backward(r.wayTo(file)) {
		if words := wordsOf(segment).without(plainWords); len(words) > 0 {
			return words.meets(sharedWords) && words.without(stageWords).within(sharedWords)
		}
	}
	return false
}

// standsAlone reports whether a file such as global.tfvars is an environment in spite
// of its name: it sets the very variables that each of the others does.
func (r *root) standsAlone(file *varFile, files []*varFile) bool {
	names := file.names.and(r.declared)
	differs := func(other *varFile) bool {
		return !r.isShared(other) &&
			!maps.Equal(other.names.and(r.declared), names)
	}
	return r.wordsTo(file).meets(sharedOrOwnWords) && !slices.ContainsFunc(files, differs)
}

// tellingWords returns the words that are in the paths of some files, but not of all.
func tellingWords(r *root, files []*varFile) set {
	some, all := set{}, r.wordsTo(files[0])
	for _, file := range files {
		words := r.wordsTo(file)
		maps.Copy(some, words)
		all = all.and(words)
	}
	return some.without(all).without(plainWords)
}

// isDeployedAlone reports whether a root is also deployed with no further var
// file: it has a local state, or its automatic files set all that the others do.
func (r *root) isDeployedAlone(groups []grouped) bool {
	setsMore := func(g grouped) bool { return !g.own.names.and(r.declared).within(r.given) }
	return r.hasLocalState() || len(r.given) > 0 && !slices.ContainsFunc(groups, setsMore)
}

func namesOf(r *root, groups []grouped) []string {
	ways := make([][]string, len(groups))
	for i, g := range groups {
		ways[i] = r.wayTo(g.own)
	}
	return distinctNames(ways, r.segments[max(0, len(r.segments)-1):])
}

// distinctNames names each of some files by the parts of its path that say most.
// No part is taken that only repeats one of known, such as the root's own name.
func distinctNames(ways [][]string, known []string) []string {
	parts := make([][]string, len(ways))
	occurrences := map[string]int{}
	for i, way := range ways {
		last := len(way) - 1
		stem := slices.DeleteFunc(strings.Split(way[last], "."), func(part string) bool {
			return plainWords[strings.ToLower(part)] || slices.Contains(known, part)
		})
		parts[i] = slices.DeleteFunc(append(slices.Clone(way[:last]), strings.Join(stem, ".")),
			func(part string) bool { return part == "" })
		for part := range setOf(parts[i]) {
			occurrences[part]++
		}
	}
	isStage := func(part string) bool { return wordsOf(part).meets(stageWords) }
	short, long, whole := make([]string, len(ways)), make([]string, len(ways)), make([]string, len(ways))
	for i, way := range ways {
		telling := slices.DeleteFunc(parts[i], func(part string) bool {
			return len(ways) > 1 && occurrences[part] == len(ways) && !isStage(part)
		})
		var chosen []string
		for at, part := range telling {
			if isStage(part) || at == len(telling)-1 && (len(ways) > 1 || len(chosen) == 0) {
				chosen = append(chosen, part)
			}
		}
		short[i] = cmp.Or(strings.Join(chosen, "/"), way[len(way)-1])
		long[i] = cmp.Or(strings.Join(telling, "/"), way[len(way)-1])
		whole[i] = strings.Join(way, "/")
	}
	for _, names := range [][]string{short, long} {
		if len(setOf(names)) == len(names) {
			return names
		}
	}
	return whole
}
