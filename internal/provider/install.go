package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/textfile"
)

// UserMirror returns the folder that Terraform and OpenTofu search without being told.
func UserMirror() (string, error) {
	if runtime.GOOS == "windows" {
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "terraform.d", "plugins"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".terraform.d", "plugins"), err
}

// Install copies program into a filesystem mirror, and returns the copy's path.
// Lock files hold the checksum of a version, so another build of it is replaced
// only by force.
func Install(program, mirror, version string, force bool) (string, error) {
	name := "terraform-provider-slipway_v" + version
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	dir := filepath.Join(mirror, filepath.FromSlash(Address), version, runtime.GOOS+"_"+runtime.GOARCH)
	path := filepath.Join(dir, name)

	binary, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	switch installed, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", err
	case bytes.Equal(installed, binary):
		return path, nil
	case !force:
		return "", fmt.Errorf("%s is another build of version %s, to which projects may be locked. "+
			"Replace it with --force, then remove %s from each project's .terraform.lock.hcl and run init",
			path, version, Address)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// The draft lies one folder up, since all that is beside a provider counts towards its checksum.
	return path, fspath.WithDraft(filepath.Dir(dir), binary, 0o755, func(draft string) error {
		return os.Rename(draft, path)
	})
}

// ConfigThatHides returns a CLI configuration file that switches the user's
// mirror off, or "". Any provider_installation block does, unless it names the mirror.
func ConfigThatHides(mirror string) string {
	var candidates []string
	if named := os.Getenv("TF_CLI_CONFIG_FILE"); named != "" {
		candidates = []string{named}
	} else {
		home := filepath.Dir(filepath.Dir(mirror))
		candidates, _ = filepath.Glob(filepath.Join(filepath.Dir(mirror), "*.tfrc"))
		for _, name := range []string{".terraformrc", ".tofurc", "terraform.rc", "tofu.rc", ".config/opentofu/tofurc"} {
			candidates = append(candidates, filepath.Join(home, name))
		}
	}
	block := regexp.MustCompile(`(?m)^\s*"?provider_installation\b`)
	for _, path := range candidates {
		text, err := textfile.Read(path)
		namesMirror := strings.Contains(strings.ReplaceAll(string(text), `\\`, "/"), filepath.ToSlash(mirror))
		if err == nil && block.Match(text) && !namesMirror {
			return path
		}
	}
	return ""
}
