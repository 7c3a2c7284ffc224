package textfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-aks/slipway/internal/textfile"
)

func TestEveryEncodingReadsAsUTF8(t *testing.T) {
	for name, stored := range map[string]string{
		"plain":     "é=1",
		"UTF-8 BOM": "\xef\xbb\xbfé=1",
		"UTF-16 LE": "\xff\xfe\xe9\x00=\x001\x00",
		"UTF-16 BE": "\xfe\xff\x00\xe9\x00=\x001",
	} {
		path := filepath.Join(t.TempDir(), "main.tf")
		if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
			t.Fatal(err)
		}
		if text, err := textfile.Read(path); err != nil || string(text) != "é=1" {
			t.Errorf("%s: Read = %q, %v", name, text, err)
		}
		if text, err := textfile.ReadAll(name, strings.NewReader(stored)); err != nil || string(text) != "é=1" {
			t.Errorf("%s: ReadAll = %q, %v", name, text, err)
		}
	}
}

func TestReadRefusesWhatIsNoTextFile(t *testing.T) {
	dir := t.TempDir()
	huge, err := os.Create(filepath.Join(dir, "huge.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer huge.Close()
	if err := huge.Truncate(textfile.MaxSize + 1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{dir: "not a regular file", huge.Name(): "limit of 256 MiB"} {
		if _, err := textfile.Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Read(%s) = %v, want %q", path, err, want)
		}
	}
}
