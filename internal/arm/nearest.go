package arm

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" if none is close.
func Nearest(name string, candidates []string) string {
	nearest, limit := "", max(2, len(name)/4)+1
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil); distance < limit {
			nearest, limit = candidate, distance
		}
	}
	return nearest
}
