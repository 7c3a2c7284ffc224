package source

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// keepFormatted lays a Terraform file out as `terraform fmt` does, if it was so before any edit.
// That moves only what stands beside an edit. Any other file keeps its author's layout.
func (f *File) keepFormatted() error {
	if f.language != &hclLanguage {
		return nil
	}
	formatted := format(f.text)
	if formatted == f.text || format(f.original) != f.original {
		return nil
	}
	// Formatting changes only the spaces within lines. With an edit for each line, a [Mark] stays on its own.
	start := 0
	for line := range strings.Lines(f.text) {
		end := start + len(line)
		old := strings.TrimSuffix(line, "\n")
		var wanted string
		wanted, formatted, _ = strings.Cut(formatted, "\n")
		if wanted != old {
			f.pending = append(f.pending, textEdit{Span{start, start + len(old)}, wanted})
		}
		start = end
	}
	return f.commit()
}

func format(text string) string { return string(hclwrite.Format([]byte(text))) }
