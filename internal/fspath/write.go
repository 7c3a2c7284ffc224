package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteWhole is like [os.WriteFile], but readers see the old content or the new, and never a part.
// The file gets exactly the given mode, and a symbolic link at path is replaced. It does not wait for the disk.
func WriteWhole(path string, content []byte, mode fs.FileMode) error {
	return WithDraft(filepath.Dir(path), content, mode, func(draft string) error { return os.Rename(draft, path) })
}

// WithDraft writes content to a new file in dir, and calls place to rename or link it. No draft is left behind.
func WithDraft(dir string, content []byte, mode fs.FileMode, place func(draft string) error) error {
	draft, err := os.CreateTemp(dir, ".slipway-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	// A draft is private already, and some file systems, such as SMB shares, refuse any change of mode.
	if mode != 0o600 {
		err = errors.Join(err, draft.Chmod(mode))
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return place(draft.Name())
}
