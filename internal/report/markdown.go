package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/finding"
)

// Markdown writes a report for a pull request comment or a job summary.
func Markdown(w io.Writer, r *Report) error {
	var m markdown
	v := r.view()
	m.add(nil, always, "## Slipway: "+r.summary()+"\n")
	if r.Next != "" {
		m.block(nil, always, r.gaps()+" Next: "+code(r.Next))
	}
	m.fleet(v.overview)
	if v.folded != "" {
		m.block(nil, always, v.folded)
	}
	for _, s := range v.sections {
		m.section(s)
	}
	m.defaults(v.defaults, r.Verbose)
	m.fleet(v.inventory)
	text, isCut := m.fit()
	if isCut {
		text += "\nThe rest is left out to fit a comment. Run `slipway check` to see it all.\n"
	}
	_, err := fmt.Fprintf(w, "%s\n<sub>%s</sub>\n", text, r.dates())
	return err
}

// markdown lays a report out as a comment.
type markdown struct{ comment }

// block adds text that stands apart from what comes before.
func (m *markdown) block(heading *piece, p priority, text string) *piece {
	return m.add(heading, p, "\n"+text+"\n")
}

func (m *markdown) section(s section) {
	var heading *piece
	if s.title != "" {
		heading = m.block(nil, withContent, "### "+code(s.title))
	}
	m.resources(heading, s.resources)
	if s.unchanged != "" {
		m.block(heading, always, s.unchanged)
	}
	m.rehearsal(heading, s.rehearsal)
	for i := range s.findings {
		m.finding(heading, &s.findings[i])
	}
	var changes, waived, skipped []string
	for i := range s.resources {
		for _, c := range s.resources[i].Changes {
			changes = append(changes, fmt.Sprintf("%s: %s from %s to %s%s",
				code(s.resources[i].Address), code(c.Field), code(brief(c.From)), code(brief(c.To)), driftMark(c)))
		}
	}
	for i := range s.waived {
		f := &s.waived[i]
		waived = append(waived, joinPresent(" at ", code(f.Rule.ReportedID()), code(f.Address))+": "+prose(f.Waiver))
	}
	for _, u := range s.unchecked {
		if item := joinPresent(": ", code(u.place()), prose(u.reason)); u.isGap {
			m.block(heading, high, "**"+u.gapLabel()+"** "+item)
		} else {
			skipped = append(skipped, item)
		}
	}
	m.details(heading, "Changes", changes)
	m.details(heading, "Waived", waived)
	m.details(heading, "Not checked", skipped)
}

func (m *markdown) resources(heading *piece, resources []check.Resource) {
	header := m.header(heading, "Action", "Type", "Resource", "Because of")
	for i := range resources {
		r := &resources[i]
		what, p := action(r), low
		if r.Action >= aks.ReimageNodes {
			what, p = "**"+what+"**", high
		}
		m.add(header, p, markdownRow(what, typeName(r.Type), code(r.Address), code(causes(r))))
	}
}

func (m *markdown) finding(heading *piece, f *check.Finding) {
	level := "**" + capitalised(f.Level().String()) + "** "
	if f.Preexisting {
		level += "(old) "
	}
	parts := []string{joinPresent(" · ",
		level+code(f.Rule.ReportedID()), code(subrule(f.Rule)), code(f.Address), code(f.Origin.String()))}
	if f.Excerpt != "" {
		parts = append(parts, "    "+plain(f.Excerpt))
	}
	parts = append(parts, prose(f.Message()))
	if !f.Fix.IsZero() {
		parts = append(parts, "**Fix:** "+prose(f.Fix.String()))
	}
	var snippet []string
	for _, line := range f.Snippet {
		snippet = append(snippet, "    "+plain(line.String()))
	}
	if snippet != nil {
		parts = append(parts, strings.Join(snippet, "\n"))
	}
	switch f.Level() {
	case finding.Error: // its first line stays, whatever else has to go
		m.block(m.block(heading, always, parts[0]), highest, strings.Join(parts[1:], "\n\n"))
	case finding.Warning:
		m.block(heading, high, strings.Join(parts, "\n\n"))
	default:
		m.block(heading, lowest, strings.Join(parts, "\n\n"))
	}
}

func (m *markdown) defaults(groups []defaultGroup, areAll bool) {
	var items []string
	for _, group := range groups {
		items = append(items, code(group.subject())+": "+code(group.list))
	}
	if areAll {
		m.details(nil, "AKS fills in", items)
		return
	}
	for _, item := range items {
		m.block(nil, medium, "**AKS fills in** for "+item)
	}
}

func (m *markdown) details(heading *piece, summary string, items []string) {
	if len(items) > 0 {
		m.block(heading, low, fmt.Sprintf("<details><summary>%s (%d)</summary>\n\n- %s\n\n</details>",
			summary, len(items), strings.Join(items, "\n- ")))
	}
}

func (m *markdown) fleet(t table) {
	header := m.header(nil, t.headings...)
	for _, row := range t.rows {
		cells, p := slices.Clone(row.cells), medium
		for i := range t.names {
			cells[i] = code(cells[i])
		}
		if row.action >= aks.ReimageNodes {
			p = highest
		}
		m.add(header, p, markdownRow(cells...))
	}
}

// header starts a table, which is shown only if it gets a row.
func (m *markdown) header(heading *piece, cells ...string) *piece {
	return m.block(heading, withContent, markdownRow(cells...)+"|"+strings.Repeat("---|", len(cells)))
}
