package terraform

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Error says why input cannot be read or evaluated, and where.
type Error struct {
	Origin  arm.Origin
	Message string

	summary string // the kind of a syntax error, which quotes nothing
}

func (e *Error) Error() string { return e.Origin.String() + ": " + e.Message }

func errorAt(at hcl.Range, format string, args ...any) *Error {
	return &Error{Origin: originOf(at), Message: fmt.Sprintf(format, args...)}
}

// firstError returns the first error among diagnostics, which the rest tend to follow from.
func firstError(diags hcl.Diagnostics, file string) error {
	for _, diag := range diags {
		if diag.Severity != hcl.DiagError {
			continue
		}
		at := hcl.Range{Filename: file}
		if diag.Subject != nil {
			at = *diag.Subject
		}
		err := &Error{Origin: originOf(at), Message: diag.Summary, summary: diag.Summary}
		if diag.Detail != "" {
			err.Message += ": " + oneLine(diag.Detail)
		}
		return err
	}
	return nil
}

func originOf(at hcl.Range) arm.Origin {
	return arm.Origin{
		File: at.Filename, Line: at.Start.Line, Column: at.Start.Column, EndLine: at.End.Line, EndColumn: at.End.Column,
	}
}

func namedOrigin(at hcl.Range, name string) arm.Origin {
	origin := originOf(at)
	origin.Name = name
	return origin
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func rangeOf(origin arm.Origin) hcl.Range {
	return hcl.Range{
		Filename: origin.File,
		Start:    hcl.Pos{Line: origin.Line, Column: origin.Column},
		End:      hcl.Pos{Line: origin.EndLine, Column: origin.EndColumn},
	}
}
