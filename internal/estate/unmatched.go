package estate

import "slices"

// Unmatched returns the var files that discovery gave to no root, though they set variables of this one.
// Each may be an environment that is not checked.
func (e *Estate) Unmatched(dir string) (paths []string) {
	module, err := e.loader.Module(dir)
	if err != nil || e.folderAt(dir).has("terragrunt.hcl") {
		return nil
	}
	r := e.describe(e.folderAt(dir), module)
	mayBeOwn := func(file *varFile, names set) bool {
		declared := len(names.and(r.declared))
		return (declared > 1 || declared == 1 && r.fits(file.names)) && !r.isBackendSettings(file, file.names)
	}
	for file, names := range e.unusedValues() {
		if mayBeOwn(file, names) && !r.takesForSample(file) {
			paths = append(paths, file.path)
		}
	}
	for _, file := range e.varFiles {
		// A folder such as templates may hold what is deployed, and a stage's name suggests that it does.
		if !e.ownerOf(file.folder).contains(r.folder) {
			continue
		}
		way, words := r.wayTo(file), r.wordsTo(file)
		if r.takesForSample(file) && !words.meets(certainSampleWords) && !words["tests"] &&
			wordsOf(way[len(way)-1]).meets(stageWords) && mayBeOwn(file, e.namesIn(file)) {
			paths = append(paths, file.path)
		}
	}
	slices.Sort(paths)
	return paths
}

// unusedValues returns, by var file, the names that no root which takes the file declares.
func (e *Estate) unusedValues() map[*varFile]set {
	if e.unused != nil {
		return e.unused
	}
	e.unused = map[*varFile]set{}
	for _, file := range e.varFiles {
		names := e.namesIn(file)
		if len(names) == 0 || file.folder.has("terragrunt.hcl") {
			continue
		}
		if e.isAutomatic(file) {
			module, err := e.loader.Module(file.folder.path)
			if err != nil {
				continue // checking it says why
			}
			names = names.without(e.describe(file.folder, module).declared)
		} else {
			for claimant := range e.claimsOn(file) {
				names = names.without(claimant.root.declared)
			}
		}
		if len(names) > 0 {
			e.unused[file] = names
		}
	}
	return e.unused
}
