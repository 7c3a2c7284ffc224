package migrate

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/testenv"
)

// unrelatedLine matches lines that look like a migration's targets, and must not change.
var unrelatedLine = regexp.MustCompile(`(?m)^.*unrelated\d+.*$`)

// addUnrelatedText puts unrelated lines and comments into source, and respaces it. Next
// to a line that the diff changes, a comment need only survive.
func addUnrelatedText(random *rand.Rand, name, text, diff string) string {
	lines := []string{"// unrelated%d enable_auto_scaling = true", "\t/* unrelated%d: vnetSubnetID é */  "}
	if strings.HasSuffix(name, ".tf") {
		lines = append(lines, "#unrelated%d ebpf_data_plane = \"{\"")
	}
	var out strings.Builder
	var edited, afterEdited bool
	for line := range strings.Lines(text) {
		afterEdited, edited = edited, strings.Contains(diff, "\n-"+line)
		switch random.IntN(8) {
		case 0:
			if edited || afterEdited {
				fmt.Fprintf(&out, "// remark%d\n", out.Len())
				break
			}
			fmt.Fprintf(&out, lines[random.IntN(len(lines))]+"\n", out.Len())
		case 1:
			line = strings.Replace(line, " = ", "=", 1)
		case 2:
			line = strings.ReplaceAll(line, "  ", "\t")
		case 3:
			line = strings.TrimSuffix(line, "\n") + fmt.Sprintf(" // remark%d\n", out.Len())
		}
		out.WriteString(line)
	}
	if strings.HasSuffix(name, ".tf") {
		out.WriteString("resource \"other\" \"unrelated1\" {   enable_auto_scaling=\"unrelated2\" }")
	}
	return out.String()
}

func TestUnrelatedTextStaysAndASecondRunChangesNothing(t *testing.T) {
	encodings := []encoding.Encoding{encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}
	remark := regexp.MustCompile(`// remark\d+\b`)
	seeds := uint64(12)
	if testing.Short() {
		seeds = 3
	}
	for _, s := range scenarios(t) {
		for seed := range seeds {
			t.Run(fmt.Sprintf("%s/%d", s.name(), seed), func(t *testing.T) {
				testenv.SampleIfShort(t)
				random := rand.New(rand.NewPCG(seed, 0))
				newline, saved := []string{"\n", "\r\n"}[seed%2], encodings[seed%3]
				files := s.inputs()
				for i, f := range files {
					if strings.HasSuffix(f.Name, ".tf") || isBicepFile(f.Name) {
						text := addUnrelatedText(random, f.Name, string(f.Data), string(s.Files[len(s.Files)-1].Data))
						files[i].Data, _ = saved.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", newline)))
					}
				}
				enter(t, files...)
				m := edited(t, s.job())
				for _, f := range m.Files() {
					before, after := f.Original(), f.Text()
					if f.Stored == nil {
						continue
					}
					want, got := unrelatedLine.FindAllString(before, -1), unrelatedLine.FindAllString(after, -1)
					if missing := notInOrder(want, got); missing != "" {
						t.Errorf("%q is lost or changed in:\n%s", missing, after)
					}
					for _, comment := range remark.FindAllString(before, -1) {
						if !strings.Contains(after, comment) {
							t.Errorf("%q is lost from:\n%s", comment, after)
						}
					}
					if strings.Count(after, newline) != strings.Count(after, "\n") ||
						newline == "\n" && strings.Contains(after, "\r") {
						t.Errorf("line ends are mixed in %q", after)
					}
					if want, _ := saved.NewEncoder().Bytes([]byte(after)); !bytes.Equal(f.Bytes(), want) {
						t.Errorf("%s changed its encoding", f.Path)
					}
				}
				must(t, writeAll(t.Context(), m.Files(), os.Rename))
				if again, _ := edited(t, s.job()).Diff(); again != "" {
					t.Errorf("a second run edits more:\n%s", again)
				}
			})
		}
	}
}

// notInOrder returns the first line of want that got lacks, taking both in order.
func notInOrder(want, got []string) string {
	for _, line := range want {
		at := slices.IndexFunc(got, func(other string) bool { return other == line || other == line+"\r" })
		if at < 0 {
			return line
		}
		got = got[at+1:]
	}
	return ""
}

func TestTheWayBackRestoresEveryByte(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/slipway.txtar")
	must(t, err)
	enter(t, scenario{Archive: archive}.inputs()...)
	before := snapshot(t)
	for _, to := range []string{"slipway", "azurerm@4"} {
		m := edited(t, Job{Input: check.Input{Path: "."}, To: to})
		if len(m.Files()) != 3 {
			t.Fatalf("--to %s edits %d files, want 3", to, len(m.Files()))
		}
		must(t, writeAll(t.Context(), m.Files(), os.Rename))
	}
	if diff := cmp.Diff(before, snapshot(t)); diff != "" {
		t.Error(diff)
	}
}
