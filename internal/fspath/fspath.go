// Package fspath adds to [path/filepath] what the readers and writers of files share.
package fspath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Abs returns path as an absolute one or, if there is no working directory, cleaned.
func Abs(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Clean(path)
}

// Resolve returns a path that a user wrote, which is absolute or relative to dir.
func Resolve(dir, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Rel returns the way from dir to path, or path if there is none, as on another drive.
func Rel(dir, path string) string {
	if way, err := rel(dir, path); err == nil {
		return way
	}
	return path
}

// rel asks for the working directory, which takes system calls, only if the answer depends on it.
func rel(dir, path string) (string, error) {
	if !filepath.IsLocal(dir) || !filepath.IsLocal(path) {
		dir, path = Abs(dir), Abs(path)
	}
	return filepath.Rel(dir, path)
}

// Contains reports whether path is at or below dir, whether each is absolute or relative. It follows no links.
func Contains(dir, path string) bool {
	way, err := rel(dir, path)
	return err == nil && filepath.IsLocal(way)
}

// HasExt reports whether path has one of the extensions, which are in lower case, in any letter case.
func HasExt(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// Exists reports whether path leads to a file or folder on disk.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Same reports whether two paths lead to one file or folder on disk.
func Same(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
