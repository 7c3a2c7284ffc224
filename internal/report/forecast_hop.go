package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks/support"
	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/forecast"
)

// when says between which days a hop is to be made.
func (v forecastView) when(hop forecast.Hop) string {
	switch {
	case hop.For.IsOverdue(v.AsOf) && hop.How == forecast.ByUpgrade:
		return "unless that has happened"
	case hop.For.IsOverdue(v.AsOf):
		return "overdue since " + day(hop.For.Date)
	case hop.Waits && hop.How != forecast.ByUpgrade && !hop.Day.After(hop.For.Date):
		return fmt.Sprintf("from %s, by %s", day(hop.Day), day(hop.For.Date))
	default:
		return "by " + day(hop.For.Date)
	}
}

// hopLine is one thing to say of a hop. Code is shown as it is, after the text.
type hopLine struct{ label, text, code string }

func (v forecastView) hopLines(c *forecast.Cluster, hop forecast.Hop) (lines []hopLine) {
	say := func(label string, sentences ...string) {
		if text := joinPresent(" ", sentences...); text != "" {
			lines = append(lines, hopLine{label: label, text: text})
		}
	}
	say("for", hopCause(hop))
	for _, o := range hop.Obstacles {
		label := "may fail"
		if o.IsCertain {
			label = "blocked"
		}
		say(label, o.Problem, o.Fix, "("+o.Rule+")")
	}
	editLabel := "edit"
	switch hop.How {
	case forecast.ByUpgrade:
		if len(hop.Obstacles) == 0 {
			say("channel", "The upgrade channel makes this hop.")
		} else {
			say("channel", "The upgrade channel makes this hop once nothing is in its way.")
		}
		editLabel = "then edit"
	case forecast.ByCommand:
		for _, command := range hop.Commands {
			lines = append(lines, hopLine{label: "run", code: command})
		}
		editLabel = "then edit"
	case forecast.Manual:
		if hop.MakesCopies() {
			editLabel = "in a copy"
		}
	}
	for _, group := range groupEdits(hop.Edits) {
		lines = append(lines, hopLine{editLabel, group.place(), fmt.Sprintf("%s = %s", group.Field, group.Value)})
	}
	if others := v.alsoReached(c, hop); len(others) > 0 {
		reach := "The edit also reaches " + finding.Series(others).String()
		if hop.IsOneWay {
			reach += ", and can replace any cluster that has not made this hop"
		}
		say("shared", reach+".", "Give each a value of its own, or check them all before the apply.")
	}
	say("why", hop.Why)
	say("by hand", hop.ByHand)
	for _, sentence := range poolEffects(hop.Pools) {
		say("nodes", sentence)
	}
	say("caution", hop.Hazards...)
	say("unknown", hop.Unknown...)
	return lines
}

// alsoReached names the other clusters that a hop's edits reach, and the other resources of its own.
func (v forecastView) alsoReached(c *forecast.Cluster, hop forecast.Hop) (names []string) {
	for _, reader := range hop.AlsoReaches {
		name := v.labels[reader.Cluster]
		if reader.Cluster == c {
			name = reader.Address
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// hopCause names the deadline of a hop. One for a version is named by the hop itself.
func hopCause(hop forecast.Hop) string {
	if kind := hop.For.Kind; kind == support.Kubernetes || kind == support.APIVersion {
		return ""
	}
	return hop.For.Subject
}

// editGroup is the same edit in one place, which several resources may share.
type editGroup struct {
	forecast.Edit
	addresses []string
}

func groupEdits(edits []forecast.Edit) (groups []editGroup) {
	for _, e := range edits {
		i := slices.IndexFunc(groups, func(g editGroup) bool {
			// Several fields may read one value, such as a variable.
			isOneValue := !g.IsNew && !e.IsNew && !e.InModule && e.Origin.Column > 0
			return (g.Field == e.Field || isOneValue) && g.Origin == e.Origin && g.Value.Equal(e.Value)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, editGroup{Edit: e})
		}
		groups[i].addresses = append(groups[i].addresses, e.Address)
	}
	return groups
}

func (g editGroup) place() string {
	if g.Origin.IsZero() {
		return "in " + finding.Series(g.addresses).String()
	}
	if g.InModule {
		return "through the module called at " + fileAndLine(g.Origin)
	}
	if g.IsNew {
		return "to be added at " + fileAndLine(g.Origin)
	}
	return "at " + fileAndLine(g.Origin)
}

func fileAndLine(origin arm.Origin) string {
	if origin.Line == 0 {
		return filepath.ToSlash(origin.File)
	}
	return filepath.ToSlash(origin.File) + ":" + strconv.Itoa(origin.Line)
}

// poolEffects says what happens to the nodes of some pools, together for those to which the same happens.
func poolEffects(effects []support.PoolEffect) (sentences []string) {
	happens := func(e support.PoolEffect) string {
		text := "Reimaged"
		switch {
		case e.NewPool == e.Pool:
			text = "Deleted and made again"
		case e.NewPool != "":
			text = "Replaced by a pool that is here called " + e.NewPool
		case e.Reimage > 1:
			text = fmt.Sprintf("Reimaged %d times", e.Reimage)
		}
		if e.ToOS != "" {
			text += fmt.Sprintf(", from %s to %s", e.FromOS, e.ToOS)
		}
		return text
	}
	for effects = slices.Clone(effects); len(effects) > 0; {
		first := happens(effects[0])
		var pools []string
		effects = slices.DeleteFunc(effects, func(e support.PoolEffect) bool {
			nodes := nodeCount(effectCount(e))
			if e.Surge > 0 {
				nodes += fmt.Sprintf(", surge %d", e.Surge)
			}
			if happens(e) == first {
				pools = append(pools, e.Pool+" ("+nodes+")")
			}
			return happens(e) == first
		})
		sentences = append(sentences, first+": "+strings.Join(pools, ", ")+".")
	}
	return sentences
}

func effectCount(e support.PoolEffect) check.NodeCount {
	return check.NodeCount{Least: e.Least, Most: e.Most, IsKnown: e.IsCounted}
}
