package schema

import (
	"github.com/slipway-aks/slipway/internal/arm"
)

// leftToAzure stands in a plan for a value that the user omits and Azure chooses.
var leftToAzure = arm.Unknown{Kind: arm.ChosenByAzure, Omitted: true, Reason: "Azure chooses it"}.Value()

// IsLeftToAzure reports whether v stands for a value that the user omits and
// Azure chooses, or for a part of one. It is not sent. An unknown that the user
// gave is, and so is one that stands for what Azure chose for a deployed resource.
func IsLeftToAzure(v arm.Value) bool { return v.Unknown().Omitted }

// IsWritten reports whether v is anything but absent or null.
func IsWritten(v arm.Value) bool { return !v.IsAbsent() && v.Kind() != arm.KindNull }

// HasValue reports whether v is a block, or any other known value but zero.
// Like azurerm, conditions take an unknown for no value.
func HasValue(v arm.Value) bool {
	return v.Kind() == arm.KindObject || !v.IsUnknown() && !arm.IsZero(v)
}
