package check

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/textfile"
)

// source is an input that has been opened.
type source struct {
	Input
	tree   terraform.Source // the disk or a commit
	kind   kind
	text   []byte            // of an input that is one file
	config *terraform.Config // of Terraform source
}

// open finds out what an input is, and parses it if it is Terraform source.
func open(in Input, tree terraform.Source, files *files) (*source, error) {
	src := &source{Input: in.WithEnvironment(), tree: files.listed(tree)}
	err := src.identify()
	if err == nil && src.kind == terraformSource {
		src.config, err = src.load(files)
	}
	if err == nil && src.config != nil && src.Workspace != "" {
		src.config.SelectWorkspace(src.Workspace)
	}
	return src, err
}

func (s *source) identify() error {
	entries, err := s.tree.ReadDir(s.Path)
	if err == nil {
		s.kind, err = kindOfFolder(s.Path, entries)
		return err
	}
	s.text, err = s.read(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", s.Path, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	s.kind, err = kindOfFile(s.Path, s.text)
	if s.kind == terraformSource {
		s.Path = filepath.Dir(s.Path) // Terraform reads no file without the others in its folder
	}
	return err
}

// read returns the text of a file as this source sees it.
func (s *source) read(path string) ([]byte, error) {
	if _, overlaid := s.Overlay[path]; overlaid {
		return s.Input.read(path)
	}
	data, err := s.tree.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(data)
}

// name returns what messages call the input.
func (s *source) name() string { return displayName(s.Path) }
