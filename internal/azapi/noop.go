package azapi

import (
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/slipway-aks/slipway/internal/arm"
)

// IgnoresNoOps reports whether the provider plans nothing for an edit that Azure has
// already. Locked is its version, or "", and option is its ignore_no_op_changes.
func IgnoresNoOps(locked string, option arm.Value) bool {
	v, err := version.NewVersion(locked)
	return !option.IsFalse() && (err != nil || !v.LessThan(version.Must(version.NewVersion("2.5.0"))))
}

// beside are the parts of a request that have arguments of their own.
var beside = []arm.Path{"location", "tags", "identity"}

func inner(body arm.Value) arm.Value { return body.Without(beside...) }

// matcher compares what a body sets with what Azure has. What the body leaves out does not count.
type matcher struct {
	ignoreCasing bool
	ignoreNulls  bool
	partial      bool // Azure may have more than is known
}

func (m matcher) match(body, remote arm.Value) (likeness arm.Likeness) {
	switch {
	case remote.IsUnset() && arm.IsZero(body):
		return arm.Same
	case remote.IsAbsent() && m.partial && !body.IsUnknownOf(arm.UntilApply):
		return arm.Undecided
	case body.Kind() == arm.KindObject && remote.Kind() == arm.KindObject:
		for key, item := range body.Fields() {
			if !m.ignoreNulls || item.Kind() != arm.KindNull {
				likeness = max(likeness, m.match(item, remote.Entry(key)))
			}
		}
		return likeness
	case body.Kind() == arm.KindList && remote.Kind() == arm.KindList:
		if body.Len() != remote.Len() {
			return arm.Different
		}
		for i, item := range body.Items() {
			likeness = max(likeness, m.match(item, counterpart(remote, body, i).Or(arm.Null())))
		}
		return likeness
	case m.ignoreCasing && body.Text() != "" && strings.EqualFold(body.Text(), remote.Text()):
		return arm.Same
	}
	return arm.Compare(remote, body)
}
