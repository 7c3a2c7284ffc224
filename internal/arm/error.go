package arm

import "strings"

// Error is a refusal or failure as ARM reports it.
type Error struct {
	Status  int     `json:"-"` // the HTTP status, or 0 for a failed operation
	Code    string  `json:"code"`
	Subcode string  `json:"subcode,omitempty"`
	Message string  `json:"message"`
	Target  string  `json:"target,omitempty"`
	Details []Error `json:"details,omitempty"`
}

func (e *Error) Error() string {
	parts := []string{e.Code + ": " + e.Message}
	for i := range e.Details {
		parts = append(parts, e.Details[i].Error())
	}
	return strings.Join(parts, "; ")
}
