// Package aks models what Azure Kubernetes Service makes of a request.
//
// [Predict] is the whole model: it prepares the resource as AKS would store it
// (prepare*.go, default*.go), prices the changes (cost*.go) and applies the
// rules (rule*.go). What it knows of versions and properties is embedded from
// the catalog folder (catalog*.go).
//
// Nothing here does I/O or reads a clock, and any part of any input may be unknown.
package aks
