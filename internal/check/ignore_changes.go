package check

import (
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/azurerm"
	"github.com/slipway-aks/slipway/internal/azurerm/schema"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// ignoredEdits reports the edits to a cluster or pool that ignore_changes keeps from being applied.
func (r root) ignoredEdits() (findings []Finding) {
	for _, m := range r.managed {
		instance := m.instance
		if m.isNeighbour() || m.partial || len(instance.Ignored) == 0 || instance.Before == nil ||
			!isConfigured(instance) || m.destroys() || r.isAmended(m) {
			continue
		}
		was, now := m.writtenAs(instance.Before), m.writtenAs(instance)
		var fields []string
		var first finding.Text
		for _, path := range editedPaths("", was, now) {
			field := string(path)
			if m.planned != nil {
				field = m.planned.Spelling(path)
			}
			// Whoever adds the entry together with the edit means it.
			if !isIgnored(instance.Ignored, field) || !isIgnored(instance.Before.Ignored, field) ||
				r.isKeptByAKS(m, now, path) {
				continue
			}
			fields, first = append(fields, field), first.Or(finding.Transition(field, was.Get(path), now.Get(path)))
		}
		if len(fields) == 0 {
			continue
		}
		findings = append(findings, Finding{Address: m.Address, Finding: finding.Finding{
			Rule: editIgnored, Field: fields[0], Origin: m.placeOf(fields[0]),
			Problem: finding.Textf("%s, but ignore_changes covers %s. The apply succeeds, and leaves that as it is.",
				first, finding.Series(fields)),
			Fix: finding.Plain("Take it out of ignore_changes for this apply, or make the same change with az."),
		}})
	}
	return findings
}

// validateIgnored reports the entries of ignore_changes that name no attribute.
func (p *planner) validateIgnored(instance *terraform.Instance, written *schema.Config) {
	for _, entry := range instance.Ignored {
		checked, _, _ := strings.Cut(entry, `["`) // Terraform lets any key in quotes pass
		if f, lacks := written.Resource.Lacks(written.Version, arm.Path(checked)); lacks && entry != "all" {
			f.Context, f.Field, f.Origin = finding.Plain("In ignore_changes:"), "lifecycle.ignore_changes", instance.Origin
			p.report(instance.Address.String(), f)
		}
	}
}

// writtenAs returns the arguments of an instance of m's resource, or of its before, in one spelling.
func (m *managed) writtenAs(instance *terraform.Instance) arm.Value {
	if m.planned == nil {
		return tfvalue.ToARM(instance.Written)
	}
	version := m.planned.Version
	if instance != m.instance && m.earlier != nil {
		version = m.earlier.Version
	}
	return m.planned.Resource.Decode(version, instance.Written).Arguments
}

// isIgnored is [azurerm.Covers] with the keys of maps written either way.
func isIgnored(ignored []string, field string) bool {
	keysAsAttributes := strings.NewReplacer(`["`, ".", `"]`, "")
	return slices.ContainsFunc(ignored, func(entry string) bool {
		return azurerm.Covers([]string{keysAsAttributes.Replace(entry)}, keysAsAttributes.Replace(field))
	})
}

// sendsOnlyIfNew reports whether what Azure refuses is under ignore_changes, so that no update would send it.
func (c *change) sendsOnlyIfNew(f finding.Finding) bool {
	return c.Action == aks.Create && f.Rule.Outcome == finding.Refused && isIgnored(c.ignored, f.Field)
}

// editedPaths returns where now has another known value than was. What is only removed is left out:
// that is how people hand an argument over to something else.
func editedPaths(path arm.Path, was, now arm.Value) (paths []arm.Path) {
	switch {
	case now.Kind() == arm.KindObject && !was.IsUnknown():
		for key, item := range now.Fields() {
			paths = append(paths, editedPaths(path.Key(key), was.Field(key), item)...)
		}
	case now.Item(0).Kind() == arm.KindObject && was.Len() == now.Len():
		for i, item := range now.Items() {
			paths = append(paths, editedPaths(path.Index(i), was.Item(i), item)...)
		}
	case now.IsEmpty() || !now.WhollyKnown() || !was.WhollyKnown() || was.IsUnset() && arm.IsZero(now):
	case arm.Compare(was, now) == arm.Different:
		paths = append(paths, path)
	}
	return paths
}

// isKeptByAKS reports whether AKS itself moves the argument at path, so that an edit only follows it.
func (r root) isKeptByAKS(m *managed, arguments arm.Value, path arm.Path) bool {
	beside := arguments.Get(path.Parent())
	keys := slices.Collect(path.Keys())
	switch keys[len(keys)-1] {
	case "node_count", "count":
		return beside.Field("auto_scaling_enabled").IsTrue() || beside.Field("enableAutoScaling").IsTrue()
	case "kubernetes_version", "orchestrator_version":
		cluster := r.azurermCluster(m.ID.Cluster())
		return cluster != nil && azurerm.UpgradesItself(cluster.planned)
	default:
		return false
	}
}

// isAmended reports whether another resource writes to m's in this apply, or to its cluster's
// default pool. Modules ignore an argument in order to send it that way.
func (r root) isAmended(m *managed) bool {
	return slices.ContainsFunc(r.managed, func(other *managed) bool {
		return other.partial && !other.idle && !other.isNeighbour() && other.Action != aks.Delete &&
			m.ID.Contains(other.ID)
	})
}
