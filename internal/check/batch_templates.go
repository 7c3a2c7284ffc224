package check

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/template"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// aksMention matches AKS's resource type, or a registry module that is named after it.
var aksMention = sync.OnceValue(func() *regexp.Regexp {
	const module = `'(br|ts)[/:][^']*(managed-?cluster|aks|kubernetes)`
	return regexp.MustCompile(`(?i)` + regexp.QuoteMeta(string(arm.Clusters)) + "|" + module)
})

func mentionsAKS(text []byte) bool { return aksMention().Match(text) }

// findTemplates returns the paths to check for the templates at or below top that deploy AKS.
func (b *Batch) findTemplates(repository *estate.Estate, top string) ([]string, error) {
	find := func(dir string) ([]template.Entry, []string) {
		isOther := func(path string) bool { return !isBicep(path) && !isJSON(path) }
		return template.Find(slices.DeleteFunc(repository.Files(dir), isOther), mentionsAKS)
	}
	entries, undecided := find(top)
	if above := estate.FoldersUpToRepository(top); len(above) > 1 && len(entries) > 0 && b.model.Input.Parameters == "" {
		all, _ := find(above[len(above)-1])
		entries = withParametersOutside(top, entries, all)
	}
	paths, err := b.addTemplates(entries, top, "")
	b.noteUndecided(undecided, top)
	return paths, err
}

// withParametersOutside adds to the entries below top those of all that give their templates a parameter file elsewhere.
func withParametersOutside(top string, entries, all []template.Entry) []template.Entry {
	for _, outside := range all {
		if outside.Parameters == "" || fspath.Contains(top, outside.Parameters) {
			continue
		}
		at := slices.IndexFunc(entries, func(e template.Entry) bool { return fspath.Same(e.Template, outside.Template) })
		switch {
		case at < 0:
		case entries[at].Parameters == "":
			entries[at].Parameters = outside.Parameters
		default:
			entries = append(entries, template.Entry{Template: entries[at].Template, Parameters: outside.Parameters})
		}
	}
	return entries
}

// noteUndecided notes as unread the parameter files that fit several templates, but for samples and declared ones.
func (b *Batch) noteUndecided(files []string, top string) {
	if b.model.namesOneDeployment() || len(b.model.Environments) > 0 {
		return
	}
	envs := slices.Concat(slices.Collect(maps.Values(b.templates))...)
	for _, file := range files {
		isSample := len(estate.WithoutSamples([]template.Entry{{Parameters: file}}, top)) == 0
		readsIt := func(env estate.Environment) bool { return fspath.Same(env.Parameters, file) }
		if !isSample && !slices.ContainsFunc(envs, readsIt) {
			b.undecided = append(b.undecided, unreadResult(file, "", finding.Textf("%s fits several templates, "+
				"so it was checked with none. Declare it in %s, or exclude it there.", file, estate.SettingsName)))
		}
	}
}

// pathsAt returns the paths to check for one that is no DIR/...: a folder of templates has one for
// each way to deploy it, and an azd project stands for what it provisions.
func (b *Batch) pathsAt(path string) ([]string, error) {
	listing, err := terraform.Disk().ReadDir(path)
	isFolder := err == nil
	k, _ := kindOfFolder(path, listing)
	if root := estate.AzdRoot(terraform.Disk(), path); root != "" && root != path && k != terraformSource {
		return b.pathsAt(root)
	}
	if isTemplate := k == armTemplate || isTemplateFile(path); !isTemplate || b.model.Input.Parameters != "" {
		return []string{path}, nil
	}
	entries, err := template.Entries(path, nil, mentionsAKS)
	switch entries = estate.WithoutSamples(entries, path); {
	case err != nil || len(entries) == 0 || entries[0].Parameters == path:
		return []string{path}, nil //nolint:nilerr // its job says what is wrong
	case isFolder && len(entries) > 1:
		return b.addTemplates(entries, path, "")
	default:
		return b.addTemplates(entries, path, path)
	}
}

// isTemplateFile reports whether a file, as a PATH, is read as a template or as the parameters of one.
func isTemplateFile(path string) bool {
	if !isJSON(path) {
		return isBicep(path)
	}
	text, _ := (&source{tree: terraform.Disk()}).read(path) // its job says why it cannot be read
	k, _ := kindOfFile(path, text)
	return k == armTemplate
}

// addTemplates notes the environments of some entries, and returns the paths by
// which they are reported: the one given, or else each entry's own.
func (b *Batch) addTemplates(entries []template.Entry, asked, given string) (paths []string, err error) {
	envs, err := b.estate(terraform.Disk(), asked).TemplateEnvironments(estate.WithoutSamples(entries, asked))
	for _, env := range envs {
		path := cmp.Or(given, env.Root)
		isBeside := filepath.Dir(env.Parameters) == filepath.Dir(env.Root)
		if given == "" && !env.Declared && (isBicep(env.Parameters) || isBeside && isTemplateFile(env.Parameters)) {
			path = env.Parameters
		}
		isSame := func(other estate.Environment) bool {
			return other.Name == env.Name && other.Parameters == env.Parameters
		}
		if !slices.ContainsFunc(b.templates[path], isSame) {
			b.templates[path] = append(b.templates[path], env)
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, err
}
