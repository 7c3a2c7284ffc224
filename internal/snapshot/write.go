package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/fspath"
	"github.com/slipway-aks/slipway/internal/textfile"
)

// Write saves a snapshot at path, for its owner alone. What was there is replaced whole, or not at all.
func (f *File) Write(path string) error {
	if err := f.validate(); err != nil {
		return err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(f); err != nil {
		return err
	}
	tooLarge := arm.CheckJSONSize(path, text.Bytes(), MaxValues)
	if text.Len() > textfile.MaxSize {
		tooLarge = textfile.TooLarge(path, textfile.MaxSize)
	}
	if tooLarge != nil {
		return fmt.Errorf("%w: take fewer subscriptions or groups at once", tooLarge)
	}
	return saveAt(path, text.Bytes(), syncAndRename)
}

// syncAndRename keeps a power cut from leaving an empty file in the place of an earlier snapshot.
func syncAndRename(draft, target string) error {
	file, err := os.OpenFile(draft, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, target)
}

// CheckWritable says why a snapshot could not be saved at path, before the time is spent to take it.
func CheckWritable(path string) error {
	return saveAt(path, nil, func(_, _ string) error { return nil })
}

// saveAt writes a private draft next to the file that path leads to, and has place put it there.
func saveAt(path string, text []byte, place func(draft, target string) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s, which is not a regular file", path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	err = fspath.WithDraft(filepath.Dir(target), text, 0o600, func(draft string) error { return place(draft, target) })
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}
