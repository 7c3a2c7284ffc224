package check

import (
	"io/fs"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/terraform"
	"github.com/slipway-aks/slipway/internal/textfile"
)

// Job is one check.
type Job struct {
	Input Input
	// Before stands for what is deployed. It takes what Input takes, a state,
	// or a cluster saved as JSON. Its own faults are not reported.
	Before Input
	// State is a Terraform state file. Given together with Before, it supplies
	// the live values, and Before is taken to have been applied on top of it.
	State string
	// Base is a Git revision. Input's own path at that revision stands for Before.
	Base string
	// Snapshot, if set, corrects what State, Before and Base say is deployed, or stands for them.
	Snapshot *Snapshot
	Date     time.Time
	// Fetcher downloads the remote modules of both sides that are not on disk. Nil downloads nothing.
	Fetcher terraform.Fetcher

	// OptionalInputs takes Input as a Terraform module, and tries it with each
	// optional input left out, null and unknown.
	OptionalInputs bool
	// KeepApply fills in [Result.Apply], for a rehearsal or a forecast.
	KeepApply bool
	// KeepInstances fills in [Result.Instances], for a migration.
	KeepInstances bool
	// Waivers is a file of waivers to read in place of the .slipway.hcl files around Input.
	Waivers string
	// Environments holds the names of those that a [Batch] is to check, in which * stands for any text.
	Environments []string

	environmentAtBase *estate.Environment // nil if it is taken to be the same
	isNew             bool                // the environment did not exist at Base
	borrowed          borrowed            // from the other jobs of its batch
}

// Input is one side of a check. The zero value is no input.
type Input struct {
	Path string
	// Overlay holds files to read in place of those on disk, or beside them. A
	// key is the file's path, cleaned, as it is reached from Path. Nil hides a file.
	Overlay map[string][]byte

	// Environment supplies what the fields below leave out.
	Environment estate.Environment

	Workspace  string
	VarFiles   []string
	Vars       []string          // each NAME=VALUE
	Environ    []string          // for TF_VAR_ and SLIPWAY_ variables
	ModuleDirs map[string]string // the folder of each NAME@VERSION
	Azurerm    string            // the provider's version, in place of the lock file's

	Parameters string // a template's parameter file
	Target     Target
}

// Getenv returns a variable of Environ, or "".
func (in Input) Getenv(name string) (value string) {
	for _, entry := range in.Environ {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			value = text
		}
	}
	return value
}

// DataDir returns the folder that TF_DATA_DIR has `init` write to, or "".
func (in Input) DataDir() string { return in.Getenv("TF_DATA_DIR") }

// disk returns the files on disk, with the input's overlay.
func (in Input) disk() terraform.Source {
	if len(in.Overlay) == 0 {
		return terraform.Disk()
	}
	return terraform.Overlay(terraform.Disk(), in.Overlay)
}

// read returns the text of a file as this input sees it.
func (in Input) read(path string) ([]byte, error) {
	if data, ok := in.Overlay[path]; ok {
		if data == nil {
			return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
		}
		return textfile.Decode(data)
	}
	return textfile.Read(path)
}
