package check

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/template"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// Stdin is the path of standard input, whose text the caller puts in the overlay.
const Stdin = "-"

// kind is what an input turns out to be.
type kind uint8

const (
	terraformSource kind = iota + 1
	terraformPlan
	terraformState
	armTemplate // Bicep too
	savedCluster
)

// isLive reports whether an input of this kind holds what Azure really chose.
func (k kind) isLive() bool { return k == terraformPlan || k == terraformState || k == savedCluster }

// errNothingToCheck is the absence of any input from a folder.
var errNothingToCheck = errors.New("holds no Terraform, Bicep or ARM files")

func kindOfFolder(dir string, entries []fs.DirEntry) (kind, error) {
	has := func(match func(name string) bool) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && match(e.Name()) })
	}
	switch {
	case has(isRootFile):
		return terraformSource, nil
	case has(isBicep), has(isJSON):
		return armTemplate, nil
	default:
		return 0, nothingIn(dir)
	}
}

func nothingIn(dir string) error {
	return fmt.Errorf("%s %w (for the folders below it, write %s/...)", dir, errNothingToCheck,
		filepath.ToSlash(filepath.Clean(dir)))
}

func isBicep(name string) bool { return fspath.HasExt(name, ".bicep", ".bicepparam") }
func isJSON(name string) bool  { return fspath.HasExt(name, ".json", ".jsonc") }

var (
	templateMarker = regexp.MustCompile(`(?i)"\$schema"\s*:\s*"[^"]*deployment|"contentVersion"\s*:`)
	clusterMarker  = regexp.MustCompile(`(?i)"agentPoolProfiles"\s*:`)
	// noClusters is what `az aks list`, or ARM, answers for a subscription that has none.
	noClusters = regexp.MustCompile(`^\s*(\[\s*\]|\{\s*"value"\s*:\s*\[\s*\]\s*(,\s*"nextLink"\s*:\s*null\s*)?\})\s*$`)
)

func kindOfFile(path string, text []byte) (kind, error) {
	switch {
	case isRootFile(filepath.Base(path)):
		return terraformSource, nil
	case isBicep(path):
		return armTemplate, nil
	}
	if err := arm.CheckJSONSize(displayName(path), text, arm.MaxValues); err != nil {
		return 0, err
	}
	start := text[:min(len(text), template.MaxFileSize)] // since the markers are slow to search for
	switch format := terraform.Detect(text); {
	case format == terraform.PlanFormat:
		return terraformPlan, nil
	case format == terraform.StateFormat:
		return terraformState, nil
	case templateMarker.Match(start):
		return armTemplate, nil
	case clusterMarker.Match(start), noClusters.Match(text):
		return savedCluster, nil
	case bytes.HasPrefix(text, []byte("PK")):
		return 0, fmt.Errorf("%s is a binary plan: check the output of `terraform show -json %[1]s`", path)
	case len(bytes.TrimSpace(text)) == 0:
		return 0, fmt.Errorf("%s is empty", displayName(path))
	default:
		return 0, fmt.Errorf("%s is no Terraform file, plan or state, no Bicep or ARM template, "+
			"and no cluster saved as JSON", displayName(path))
	}
}

func displayName(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// folderOf returns path if it is a folder, and otherwise the folder that holds it.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Clean(path)
	}
	return filepath.Dir(path)
}
