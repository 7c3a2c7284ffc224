package terraform

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// ModuleDir says where one version of a remote module is on disk. Name is the
// label of a module block, its address or its source.
type ModuleDir struct{ Name, Version, Dir string }

// ParseModuleDir reads NAME@VERSION=DIR.
func ParseModuleDir(text string) (ModuleDir, error) {
	module, dir, _ := strings.Cut(text, "=")
	at := strings.LastIndexByte(module, '@')
	if at < 1 || at == len(module)-1 || dir == "" {
		return ModuleDir{}, fmt.Errorf("%q is not NAME@VERSION=DIR, such as Azure/aks/azurerm@9.0.0=../aks", text)
	}
	return ModuleDir{Name: module[:at], Version: module[at+1:], Dir: dir}, nil
}

// installedModule is an entry of the manifest that `terraform init` writes.
type installedModule struct{ Key, Source, Version, Dir string }

func readManifest(source Source, dir string) (map[string]installedModule, error) {
	path := filepath.Join(dir, ManifestName)
	text, err := readText(source, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var manifest struct{ Modules []installedModule }
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("%s: %w; run `terraform init` again", path, err)
	}
	installed := map[string]installedModule{}
	for _, module := range manifest.Modules {
		installed[module.Key] = module
	}
	return installed, nil
}

// Fetcher downloads remote modules.
type Fetcher interface {
	// Fetch returns the folder of the module at source, and its version if a registry chose one.
	Fetch(source, constraint string) (dir, version string, err error)
	// Dir returns the folder that holds all downloads.
	Dir() string
}

// Locate returns the folder of the remote module at source, for use as a root:
// one of the loader's module folders, or else a download. The source and the
// constraint are those of a module block. An error says what to do next.
func (l *Loader) Locate(source, constraint string) (string, error) {
	call := &Call{ModuleCall: &ModuleCall{Source: source, Version: constraint}}
	dir := l.givenDir(call)
	switch {
	case dir != "":
	case l.fetcher != nil:
		dir = l.fetch(call)
	default:
		call.missing = fmt.Sprintf("%s is not on disk: pass --fetch or %s", call.title(), call.moduleDirFlag())
	}
	if dir == "" {
		return "", errors.New(call.missing)
	}
	return dir, nil
}

// locate returns the folder of a remote module, or "" after noting why there is none.
func (t tree) locate(call *Call) string {
	if call.Source == "" {
		call.missing = "its source is computed, and only a literal source is followed"
		return ""
	}
	if dir := t.loader.givenDir(call); dir != "" {
		return dir
	}
	dir, problem := t.installedDir(call)
	switch {
	case dir != "":
		return dir
	case call.unneeded:
		call.missing = fmt.Sprintf("%s was not fetched, because it is no use to this check: "+
			"to have it read, pass %s", call.title(), call.moduleDirFlag())
		return ""
	case t.loader.fetcher != nil:
		return t.loader.fetch(call)
	}
	call.missing = fmt.Sprintf("%s %s: run `terraform init`, or check with --fetch or %s",
		call.title(), problem, call.moduleDirFlag())
	return ""
}

// givenDir returns the newest of the loader's module folders that suits a call, or "".
func (l *Loader) givenDir(call *Call) (dir string) {
	wanted := parseRemote(call.Source)
	for _, given := range l.dirs {
		bySource := parseRemote(given.Name).pkg == wanted.pkg
		named := bySource || given.Name == call.Name || given.Name == call.Address
		isBest := dir == "" || isNewer(given.Version, call.Resolved)
		if named && wanted.accepts(call.Version, given.Version) && isBest {
			dir, call.Resolved = given.Dir, given.Version
			inside := filepath.Join(dir, filepath.FromSlash(wanted.subdir))
			if _, err := l.source.ReadDir(inside); bySource || err == nil {
				dir = inside
			}
		}
	}
	return dir
}

// installedDir returns the folder where `terraform init` put a call's module, or else what is wrong.
func (t tree) installedDir(call *Call) (dir, problem string) {
	wanted := parseRemote(call.Source)
	found, ok := t.installed[call.manifestKey()]
	dir = t.config.inRoot(filepath.FromSlash(strings.ReplaceAll(found.Dir, `\`, "/")))
	entries, _ := t.loader.source.ReadDir(dir)
	switch {
	case !ok || len(entries) == 0:
		return "", "is not installed"
	case parseRemote(found.Source) != wanted:
		return "", "is installed from " + parseRemote(found.Source).String()
	case call.Version != "" && !wanted.accepts(call.Version, found.Version):
		return "", "is installed at version " + found.Version
	}
	call.Resolved = cmp.Or(found.Version, strings.TrimPrefix(wanted.ref, "v"))
	return dir, ""
}

// fetch downloads a call's module, or returns "" after noting why it could not.
func (l *Loader) fetch(call *Call) string {
	dir, release, err := l.fetcher.Fetch(call.Source, call.Version)
	if err != nil {
		call.missing = fmt.Sprintf("%s could not be fetched (%v): get a copy, and pass %s",
			call.title(), err, call.moduleDirFlag())
		return ""
	}
	call.Resolved = cmp.Or(release, strings.TrimPrefix(parseRemote(call.Source).ref, "v"))
	return dir
}

func (c *Call) manifestKey() string {
	if c == nil {
		return ""
	}
	return within(c.parent.manifestKey(), c.Name)
}

// title names a call's remote module, without credentials.
func (c *Call) title() string {
	return strings.TrimSpace(parseRemote(c.Source).String() + " " + c.Version)
}

// moduleDirFlag returns the flag that would supply a call's remote module.
func (c *Call) moduleDirFlag() string {
	source := parseRemote(c.Source)
	release := cmp.Or(source.ref, "VERSION")
	if exact, err := version.NewVersion(strings.TrimLeft(c.Version, "= ")); err == nil {
		release = exact.Original()
	}
	return fmt.Sprintf("--module-dir %s@%s=DIR", cmp.Or(c.Name, source.pkg), release)
}

// remote is a module's source, free of credentials and of what `init` respells.
type remote struct{ pkg, subdir, ref string }

// password matches one in a URL, even if it holds characters that should have been escaped.
var password = regexp.MustCompile(`://[^/:@]*:(\d*[^\d/@][^@]*)?@`)

func parseRemote(source string) (r remote) {
	source, query, _ := strings.Cut(password.ReplaceAllString(source, "://"), "?")
	parameters, _ := url.ParseQuery(query)
	for _, prefixEnd := range []string{"::", "://"} {
		if _, rest, ok := strings.Cut(source, prefixEnd); ok {
			source = rest
		}
	}
	source, r.subdir, _ = strings.Cut(source, "//")
	source = strings.Replace(strings.ToLower(source[strings.LastIndexByte(source, '@')+1:]), ":", "/", 1)
	parts := strings.SplitN(source, "/", 4)
	if len(parts) == 4 && slices.Contains([]string{"github.com", "bitbucket.org"}, parts[0]) {
		source, r.subdir = strings.Join(parts[:3], "/"), cmp.Or(r.subdir, parts[3])
	}
	r.pkg = strings.TrimSuffix(withoutRegistry(source), ".git")
	r.subdir, r.ref = strings.Trim(r.subdir, "/"), parameters.Get("ref")
	return r
}

func (r remote) String() string {
	text := r.pkg
	if r.subdir != "" {
		text += "//" + r.subdir
	}
	if r.ref != "" {
		text += "?ref=" + r.ref
	}
	return text
}

// accepts reports whether a release suits the source's ref and a version constraint.
func (r remote) accepts(constraint, release string) bool {
	if r.ref != "" {
		return strings.TrimPrefix(r.ref, "v") == strings.TrimPrefix(release, "v")
	}
	if constraint == "" {
		return true
	}
	allowed, constraintErr := version.NewConstraint(constraint)
	parsed, releaseErr := version.NewVersion(release)
	return constraintErr == nil && releaseErr == nil && allowed.Check(parsed)
}

func isNewer(release, than string) bool {
	a, errA := version.NewVersion(release)
	b, errB := version.NewVersion(than)
	return errA == nil && errB == nil && a.GreaterThan(b)
}
