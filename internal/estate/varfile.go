package estate

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/terraform"
)

// varFile is a file that may give values to a root module's variables.
type varFile struct {
	path     string
	folder   *folder
	segments []string // of its absolute path, without its extensions

	names  set               // that it sets; nil until it is read
	claims map[*folder]claim // by root; nil until it is matched
	ways   []way             // by the number of segments that a root shares with it; nil until one is asked for
}

// way is what the end of a var file's path says. Many roots see the same end, so it is read once.
type way struct {
	words    set // nil until it is read
	isSample bool
}

// claim is how well a var file fits a root module.
type claim uint8

const (
	// partial means that another root declares all that this one does of the file and more,
	// or declares exactly what it sets.
	partial claim = iota + 1
	best
)

func (e *Estate) addVarFile(f *folder, name string) {
	switch file, isVarFile := newVarFile(f, name); {
	case isVarFile:
		e.varFiles = append(e.varFiles, file)
	case file != nil:
		e.plain = append(e.plain, file)
	}
}

// newVarFile returns a file of a folder, and whether its name says that it is a var file. It is nil if it cannot be one.
func newVarFile(f *folder, name string) (file *varFile, isVarFile bool) {
	stem, isVarFile := strings.CutSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
	if before, stage, _ := strings.Cut(name, ".tfvars."); stageWords[strings.ToLower(stage)] {
		stem, isVarFile = before+"."+stage, true
	}
	if !isVarFile {
		extension := filepath.Ext(name)
		if extension != ".json" && extension != ".hcl" && extension != ".vars" || terraform.IsConfigFile(name) {
			return nil, false
		}
		stem = strings.TrimSuffix(name, extension)
	}
	isLitter := strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#") // of macOS and of Emacs
	if strings.HasPrefix(name, ".") && (!isVarFile || isLitter) {
		return nil, false
	}
	segments := append(slices.Clip(f.segments), strings.TrimPrefix(stem, "."))
	return &varFile{path: join(f.path, name), folder: f, segments: segments}, isVarFile
}

func (e *Estate) namesIn(file *varFile) set {
	if file.names == nil {
		file.names = setOf(terraform.VariablesSetBy(e.source, file.path))
	}
	return file.names
}

// root is what matching needs to know of a root module.
type root struct {
	*folder
	declared   set
	given      set // by the var files that Terraform reads without being asked
	required   set // that have no default, and are not given
	configured bool
	words      []set // of each of its segments

	groups    []grouped
	isGrouped bool
}

func (e *Estate) describe(f *folder, module *terraform.Module) *root {
	if f.root != nil {
		return f.root
	}
	r := &root{folder: f, declared: set{}, given: set{}, required: set{}, configured: module.IsConfigured()}
	for _, name := range f.files {
		if terraform.IsAutomaticVarFile(name) {
			maps.Copy(r.given, setOf(terraform.VariablesSetBy(e.source, filepath.Join(f.path, name))))
		}
	}
	for _, variable := range module.Variables {
		r.declared[variable.Name] = true
		if variable.IsRequired() && !r.given[variable.Name] {
			r.required[variable.Name] = true
		}
	}
	for _, segment := range f.segments {
		r.words = append(r.words, wordsOf(segment))
	}
	f.root = r
	return r
}

// wayTo returns the segments of a file's path that it does not share with the root's.
func (r *root) wayTo(file *varFile) []string {
	return file.segments[sharedPrefix(r.segments, file.folder.segments):]
}

func (r *root) readWayTo(file *varFile) way {
	if file.ways == nil {
		file.ways = make([]way, len(file.segments))
	}
	shared := sharedPrefix(r.segments, file.folder.segments)
	if file.ways[shared].words == nil {
		file.ways[shared] = way{wordsOf(file.segments[shared:]...), marksSample(file.segments[shared:])}
	}
	return file.ways[shared]
}

// wordsTo returns the words of [root.wayTo]. Callers must not change them.
func (r *root) wordsTo(file *varFile) set { return r.readWayTo(file).words }

func (r *root) takesForSample(file *varFile) bool { return r.readWayTo(file).isSample }

// fits reports whether the root declares most of what a file sets, or gets most of what it needs from it.
func (r *root) fits(names set) bool {
	declared, needed := names.shares(r.declared), names.shares(r.required)
	return declared > 0 && 2*declared >= len(names) || needed > 1 && 2*needed >= len(r.required)
}

// varFilesOf returns the var files that are for a root, other than its automatic ones.
func (e *Estate) varFilesOf(r *root) []*varFile {
	var files, partly, empty []*varFile
	for _, file := range e.varFiles {
		switch {
		case !e.mayBeFor(r, file):
		case len(e.namesIn(file)) == 0:
			empty = append(empty, file)
		case !r.fits(file.names):
		case e.claimsOn(file)[r.folder] == best:
			files = append(files, file)
		case file.claims[r.folder] == partial:
			partly = append(partly, file)
		}
	}
	files, partly = r.withoutOtherComponents(files, files), r.withoutOtherComponents(partly, files)
	// A file that fits another root better is for this one too, if this one cannot do without it.
	lacking, hasOwn := r.required, len(files) > 0
	for _, file := range files {
		lacking = lacking.without(file.names)
	}
	for _, file := range partly {
		if !hasOwn || file.names.meets(lacking) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return e.plainFilesOf(r)
	}
	// An environment that keeps every default has an empty file beside those of the others.
	for _, file := range r.withoutOtherComponents(empty, files) {
		isAlike := func(other *varFile) bool {
			return other.folder == file.folder ||
				other.folder.parent == file.folder.parent && filepath.Base(other.path) == filepath.Base(file.path)
		}
		if slices.ContainsFunc(files, isAlike) {
			files = append(files, file)
		}
	}
	return files
}

// withoutOtherComponents applies where one of own is in a folder that is named after the
// root. The folders beside that one are then for other roots, unless their names say that they are shared.
func (r *root) withoutOtherComponents(files, own []*varFile) []*varFile {
	components := map[*folder]*folder{} // the root's folder, by its parent
	for _, file := range own {
		for f := file.folder; f != nil && !f.contains(r.folder); f = f.parent {
			if filepath.Base(f.path) == r.segments[len(r.segments)-1] {
				components[f.parent] = f
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file *varFile) bool {
		for f := file.folder; f != nil && !f.contains(r.folder); f = f.parent {
			if mine := components[f.parent]; mine != nil && mine != f {
				return !wordsOf(filepath.Base(f.path)).meets(sharedWords)
			}
		}
		return false
	})
}

// plainFilesOf returns the files with no .tfvars in their name that set only variables
// of a root and most of those that it needs, or that are a stage's and set mostly its variables.
func (e *Estate) plainFilesOf(r *root) (files []*varFile) {
	for _, file := range e.plain {
		isStaged := r.wordsTo(file).meets(stageWords)
		if !isStaged && len(r.required) == 0 || !e.mayBeFor(r, file) {
			continue
		}
		declared := len(file.names.and(r.declared))
		suppliesIt := len(r.required) > 0 && declared == len(file.names) &&
			2*len(file.names.and(r.required)) >= len(r.required)
		isForStage := isStaged && declared > 1 && 2*declared > len(file.names)
		if (suppliesIt || isForStage) && e.claimsOn(file)[r.folder] == best {
			files = append(files, file)
		}
	}
	return files
}

// mayBeFor rules out samples, backend settings, and the files of other modules and of Terragrunt.
func (e *Estate) mayBeFor(r *root, file *varFile) bool {
	if e.isAutomatic(file) || !e.ownerOf(file.folder).contains(r.folder) || file.folder.has("terragrunt.hcl") {
		return false
	}
	return !r.takesForSample(file) && !r.isBackendSettings(file, e.namesIn(file))
}

// isAutomatic reports whether Terraform reads a file unasked, for the module beside it.
func (e *Estate) isAutomatic(file *varFile) bool {
	return file.folder.isModule && e.ownerOf(file.folder) == file.folder &&
		terraform.IsAutomaticVarFile(filepath.Base(file.path))
}

func (r *root) isBackendSettings(file *varFile, names set) bool {
	return names.within(backendSettings) &&
		(r.wordsTo(file)["backend"] || names.meets(stateLocations) && !names.within(r.declared))
}

// ownerOf returns the nearest module with variables at or above a folder, or
// else the top. A var file in the folder is for a root at or below that.
func (e *Estate) ownerOf(f *folder) *folder {
	if f.owner != nil {
		return f.owner
	}
	f.owner = f
	if f.isModule {
		if module, err := e.loader.Module(f.path); err != nil || len(module.Variables) > 0 {
			return f
		}
	}
	if f.parent != nil {
		f.owner = e.ownerOf(f.parent)
	}
	return f.owner
}

// claimsOn returns the roots that a file is for: of those that it fits, the ones nearest to it.
func (e *Estate) claimsOn(file *varFile) map[*folder]claim {
	if file.claims != nil {
		return file.claims
	}
	var nearest []*root
	var highest []int
	for _, r := range e.rootsOwnedBy(e.ownerOf(file.folder)) {
		if !r.fits(file.names) {
			continue
		}
		switch rank := r.rank(file); slices.Compare(rank, highest) {
		case 1:
			nearest, highest = []*root{r}, rank
		case 0:
			nearest = append(nearest, r)
		}
	}
	file.claims = map[*folder]claim{}
	if len(nearest) == 0 {
		return file.claims
	}
	taken := func(r *root) set { return file.names.and(r.declared) }
	most := taken(slices.MaxFunc(nearest, func(a, b *root) int { return cmp.Compare(len(taken(a)), len(taken(b))) }))
	isWhollySet := func(r *root) bool { return len(r.declared) == len(file.names) && r.declared.within(file.names) }
	setsOneWholly := slices.ContainsFunc(nearest, isWhollySet)
	for _, r := range nearest {
		file.claims[r.folder] = best
		isAnothers := !isWhollySet(r) && setsOneWholly && !r.isShared(file)
		if own := taken(r); isAnothers || len(own) < len(most) && own.within(most) {
			file.claims[r.folder] = partial
		}
	}
	return file.claims
}

// rootsOwnedBy returns the module in a folder, if there is one, and the uncalled ones at or below it.
func (e *Estate) rootsOwnedBy(owner *folder) []*root {
	if owner.owned == nil {
		for _, dir := range append([]string{owner.path}, e.uncalled(owner)...) {
			if module, err := e.loader.Module(dir); err == nil {
				owner.owned = append(owner.owned, e.describe(e.folderAt(dir), module))
			}
		}
	}
	return owner.owned
}

// rank orders the roots that a file fits: one that is plainly deployed or holds
// the file, then the nearer, and then the one that the file's path names.
func (r *root) rank(file *varFile) []int {
	shared := sharedPrefix(r.segments, file.folder.segments)
	way, named := r.wayTo(file), 0
	for i, segment := range r.segments[shared:] {
		switch words := r.words[shared+i]; {
		case words.within(plainWords):
		case slices.Contains(way, segment):
			named += 2
		case words.within(r.wordsTo(file)):
			named++
		}
	}
	return []int{count(r.configured || shared == len(r.segments)), shared, named}
}
