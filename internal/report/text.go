package report

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/slipway-aks/slipway/internal/aks"
	"github.com/slipway-aks/slipway/internal/check"
)

// Text writes a report for a person at a terminal or reading a log.
func Text(w io.Writer, r *Report) error {
	p, v := newPage(w), r.view()
	p.fleet(v.overview)
	if v.folded != "" {
		p.line(v.folded)
		p.line()
	}
	for _, s := range v.sections {
		if s.title != "" {
			p.line(p.bold.Render("── " + plain(s.title)))
			p.line()
		}
		p.resources(s.resources)
		if s.unchanged != "" {
			p.line(s.unchanged)
			p.line()
		}
		p.rehearsal(s.rehearsal)
		for i := range s.findings {
			p.finding(&s.findings[i])
		}
		p.changes(s.resources)
		p.waived(s.waived)
		p.unchecked(s.unchecked)
	}
	p.defaults(v.defaults)
	p.fleet(v.inventory)
	p.line(p.bold.Render(r.summary() + "."))
	if r.Next != "" {
		p.paragraph("", r.gaps())
		p.line(p.bold.Render("Next:"), " ", plain(r.Next))
	}
	if len(r.Results) == 1 {
		p.basis(r.Results[0])
	}
	p.line(p.faint.Render(r.dates()))
	return p.Flush()
}

// basis says what a result was compared with and judged by.
func (p *page) basis(result *check.Result) {
	isNew := func(r check.Resource) bool { return r.Action == aks.Create }
	if result.Baseline != "" {
		p.line(p.faint.Render("Compared with " + plain(result.Baseline) + "."))
	} else if slices.ContainsFunc(result.Resources, isNew) {
		p.line(p.faint.Render("Everything is taken as new. To check a change, add --base, --before or --state."))
	}
	if result.Provider != "" {
		p.line(p.faint.Render("Judged by " + plain(result.Provider) + "."))
	}
}

func (p *page) resources(resources []check.Resource) {
	if len(resources) == 0 {
		return
	}
	rows := make([][]string, len(resources))
	for i := range resources {
		r := &resources[i]
		rows[i] = []string{action(r), typeName(r.Type), r.Address}
		if len(r.Causes) > 0 {
			rows[i][2] += "  (" + causes(r) + ")"
		}
	}
	p.table("", rows, func(row, column int) *lipgloss.Style {
		if column == 0 {
			return p.actionStyle(resources[row].Action)
		}
		return nil
	})
	p.line()
}

func (p *page) finding(f *check.Finding) {
	rule := p.bold.Render(f.Rule.ReportedID())
	if id := subrule(f.Rule); id != "" {
		rule += " (" + id + ")"
	}
	if f.Preexisting {
		rule += p.faint.Render(" (old)")
	}
	p.line(p.severityStyle(f.Level()).Render(f.Level().String()), " ", rule, "  ", plain(f.Address))
	if f.Origin.File != "" {
		p.line("  ", p.faint.Render(plain(f.Origin.String())))
	}
	if f.Excerpt != "" {
		p.line("  ", p.faint.Render(strconv.Itoa(f.Origin.Line)+" │"), " ", plain(f.Excerpt))
	}
	p.paragraph("  ", f.Message())
	if !f.Fix.IsZero() {
		p.paragraph("  "+p.green.Render("Fix:")+" ", f.Fix.String())
	}
	for _, line := range f.Snippet {
		p.line("    ", plain(line.String()))
	}
	p.line()
}

func (p *page) changes(resources []check.Resource) {
	for i := range resources {
		r := &resources[i]
		if len(r.Changes) == 0 {
			continue
		}
		p.line(p.bold.Render("Changes"), " to ", plain(r.Address))
		rows := make([][]string, len(r.Changes))
		for j, change := range r.Changes {
			rows[j] = []string{change.Field, brief(change.From) + " → " + brief(change.To) + driftMark(change)}
		}
		p.table("  ", rows, func(int, int) *lipgloss.Style { return nil })
		p.line()
	}
}

func (p *page) defaults(groups []defaultGroup) {
	for _, group := range groups {
		p.line(p.bold.Render("AKS fills in"), " for ", plain(group.subject()))
		p.paragraph("  ", group.list)
		p.line()
	}
}

func (p *page) waived(findings []check.Finding) {
	if len(findings) == 0 {
		return
	}
	p.line(p.bold.Render("Waived"))
	for i := range findings {
		f := &findings[i]
		p.paragraph("  - ", joinPresent(" at ", f.Rule.ReportedID(), f.Address)+": "+f.Waiver)
	}
	p.line()
}

func (p *page) unchecked(entries []unchecked) {
	if len(entries) == 0 {
		return
	}
	p.line(p.bold.Render("Not checked"))
	for _, u := range entries {
		p.paragraph("  - ", joinPresent(": ", u.place(), u.reason))
	}
	p.line()
}

func (p *page) fleet(t table) {
	if len(t.rows) == 0 {
		return
	}
	rows := [][]string{t.headings}
	for _, row := range t.rows {
		rows = append(rows, row.cells)
	}
	p.table("", rows, func(row, column int) *lipgloss.Style {
		switch {
		case row == 0:
			return &p.bold
		case t.headings[column] == changeHeading:
			return p.actionStyle(t.rows[row-1].action)
		default:
			return nil
		}
	})
	p.line()
}

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
