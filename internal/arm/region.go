package arm

import "strings"

// Region returns a location as ARM stores it: "West Europe" is westeurope.
func Region(location string) string {
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}
