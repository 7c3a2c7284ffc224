package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Set is the files of one migration. A file that links give several paths is in it once. The zero value is empty.
type Set struct {
	files  []*File
	byPath map[string]*File // under each path that it was opened by
	bySize map[int64][]storedFile
}

type storedFile struct {
	*File
	info fs.FileInfo
}

// Open returns the file at path, reading it the first time.
func (s *Set) Open(path string) (*File, error) {
	path = filepath.Clean(path)
	if f := s.Find(path); f != nil {
		return f, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	for _, stored := range s.bySize[info.Size()] {
		if os.SameFile(info, stored.info) {
			s.byPath[path] = stored.File
			return stored.File, nil
		}
	}
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	s.add(f)
	s.bySize[info.Size()] = append(s.bySize[info.Size()], storedFile{f, info})
	return f, nil
}

// Create is Open that starts an empty file if there is none.
func (s *Set) Create(path string) (*File, error) {
	f, err := s.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		f = newFile(filepath.Clean(path), "")
		s.add(f)
		return f, f.parse()
	}
	return f, err
}

// Find returns the file that has been opened by path, or nil.
func (s *Set) Find(path string) *File { return s.byPath[filepath.Clean(path)] }

func (s *Set) add(f *File) {
	if s.files == nil {
		s.byPath, s.bySize = map[string]*File{}, map[int64][]storedFile{}
	}
	s.files, s.byPath[f.Path] = append(s.files, f), f
}

// Commit applies the pending edits of every file. If it reports that there
// were some, every [Range] and outline taken before is out of date.
func (s *Set) Commit() (edited bool, err error) {
	for _, f := range s.files {
		if len(f.pending) == 0 {
			continue
		}
		fault := f.commit()
		if fault == nil {
			fault = f.keepFormatted()
		}
		edited, err = true, errors.Join(err, fault)
	}
	return edited, err
}

// Changed returns the files that differ from the disk, in the order of their paths.
func (s *Set) Changed() []*File {
	files := slices.DeleteFunc(slices.Clone(s.files), func(f *File) bool { return !f.Changed() })
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Overlay returns the [File.Bytes] of the changed files, under each of their paths.
func (s *Set) Overlay() map[string][]byte {
	overlay := map[string][]byte{}
	for path, f := range s.byPath {
		if f.Changed() {
			overlay[path] = f.Bytes()
		}
	}
	return overlay
}
