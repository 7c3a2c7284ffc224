package check

import (
	"context"
	"fmt"
)

// readTemplate reads a Bicep or ARM JSON file, or a folder that holds one.
func (s *side) readTemplate(context.Context) error {
	return fmt.Errorf("%s: templates cannot be read yet", s.Path)
}
