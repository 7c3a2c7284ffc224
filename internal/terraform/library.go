package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Some roots have one call install a whole library of modules, and name its folders in other calls
// as ./.terraform/modules/CALL/FOLDER. Those look local, but change with the version of the library.

// libraryOf returns the root's call whose package holds dir, and the way there. It is nil for an ordinary local call.
func (t tree) libraryOf(call *ModuleCall, dir string) (library *ModuleCall, inside string) {
	way, err := filepath.Rel(t.config.inDataDir("modules"), dir)
	if err != nil || !strings.Contains(call.Source, filepath.Base(t.config.inDataDir("."))) {
		return nil, ""
	}
	name, inside, _ := strings.Cut(way, string(filepath.Separator))
	for _, other := range t.config.Root.Calls {
		if other.Name == name && !isLocal(other.Source) {
			return other, inside
		}
	}
	return nil, ""
}

// locateInLibrary returns a folder of a library's package, or "" after noting why there is none.
func (t tree) locateInLibrary(call *Call, block *ModuleCall, inside string) string {
	library := &Call{ModuleCall: block, Address: "module." + block.Name}
	dir := t.locate(library)
	if dir == "" {
		call.missing = fmt.Sprintf("it is a part of %s, and %s", library.Address, library.missing)
		return ""
	}
	return filepath.Join(strings.TrimSuffix(dir, filepath.FromSlash("/"+parseRemote(block.Source).subdir)), inside)
}

// isLibrary reports whether a call of the root names a folder in this call's package, whose top may hold no source.
func (t tree) isLibrary(call *Call) bool {
	return slices.ContainsFunc(t.config.Root.Calls, func(other *ModuleCall) bool {
		library, _ := t.libraryOf(other, localDir(t.config.Root, other.Source))
		return library == call.ModuleCall
	})
}
