package terraform

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Requirement says which versions of a provider may be used.
type Requirement struct {
	Constraints []Constraint // of every module, the root's first
	Locked      string       // the version in the lock file, or ""
	LockedAt    arm.Origin
}

// Constraint is a version constraint as written.
type Constraint struct {
	Text   string
	Origin arm.Origin
}

// requiredProvider is an entry of required_providers.
type requiredProvider struct {
	source     string
	constraint Constraint
}

func newRequiredProvider(entry *hclsyntax.Attribute) requiredProvider {
	required := requiredProvider{constraint: constraintOf(entry.Expr)}
	for _, item := range objectItems(entry.Expr) {
		switch stepName(staticTraversal(item.KeyExpr), 0) {
		case "source":
			required.source = constantText(item.ValueExpr)
		case "version":
			required.constraint = constraintOf(item.ValueExpr)
		}
	}
	return required
}

func constraintOf(expr hclsyntax.Expression) Constraint {
	if text := constantText(expr); text != "" {
		return Constraint{Text: text, Origin: originOf(expr.Range())}
	}
	return Constraint{}
}

// providerSource returns what a provider's local name stands for in the module.
func (m *Module) providerSource(name string) string {
	if name == "terraform" {
		return "terraform.io/builtin/terraform"
	}
	source := withoutRegistry(strings.ToLower(cmp.Or(m.required[name].source, name)))
	if !strings.Contains(source, "/") {
		return "hashicorp/" + source
	}
	return source
}

func withoutRegistry(source string) string {
	return strings.TrimPrefix(strings.TrimPrefix(source, "registry.terraform.io/"), "registry.opentofu.org/")
}

// providerKey returns the name by which resources choose a provider block.
func providerKey(block *hclsyntax.Block) string {
	return within(block.Labels[0], constantText(argument(block, "alias")))
}

// providerKeyOf reads a reference to a provider block, such as azurerm.hub.
func providerKeyOf(reference hcl.Traversal) string {
	return within(stepName(reference, 0), stepName(reference, 1))
}

func (c *Config) addConstraints(m *Module) {
	add := func(name string, constraint Constraint) {
		source := m.providerSource(name)
		requirement := c.Requirements[source]
		if constraint.Text != "" && !slices.Contains(requirement.Constraints, constraint) {
			requirement.Constraints = append(requirement.Constraints, constraint)
		}
		c.Requirements[source] = requirement
	}
	for _, name := range slices.Sorted(maps.Keys(m.required)) {
		add(name, m.required[name].constraint)
	}
	for _, block := range m.blocks["provider"] {
		add(block.Labels[0], constraintOf(argument(block, "version")))
	}
}

func (c *Config) readLockFile() error {
	path := filepath.Join(c.Root.Dir, ".terraform.lock.hcl")
	text, err := readText(c.source, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	file, err := parseFile(path, text, nil)
	if err != nil {
		return err
	}
	for _, block := range file.Body.Blocks {
		if locked := constraintOf(argument(block, "version")); block.Type == "provider" && len(block.Labels) == 1 {
			source := withoutRegistry(strings.ToLower(block.Labels[0]))
			requirement := c.Requirements[source]
			requirement.Locked, requirement.LockedAt = locked.Text, locked.Origin
			c.Requirements[source] = requirement
		}
	}
	return nil
}
