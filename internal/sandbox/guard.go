package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/hcltext"
	"github.com/slipway-aks/slipway/internal/textfile"
	"github.com/slipway-aks/slipway/internal/tfbackend"
)

// Guard refuses a command that could run Terraform on a real state. Terraform
// would find nothing in the sandbox, and then forget or overwrite what is real.
func (s *Server) Guard(dir string, command, environ []string) error {
	calls, roots := readCommand(dir, command, environ)
	words := wordsOf(calls, environ)
	dataDirs := append(flagValues(words, "TF_DATA_DIR"), cmp.Or(lookup(environ, "TF_DATA_DIR"), tfbackend.DataDir))

	for _, root := range roots {
		backends, err := backendsOf(root, dataDirs)
		if err != nil {
			return err
		}
		plans, err := savedPlans(root, calls, environ)
		if err != nil {
			return err
		}
		named := flagValues(words, "-state", "--state", "-state-out", "--state-out")
		err = cmp.Or(s.checkBackends(root, backends...), s.checkStateFiles(root, named), s.checkPlans(root, plans))
		if err != nil {
			return err
		}
	}
	return checkPlansExist(roots, calls, environ)
}

// workingDirs returns the folders that a command may work in. Each change of
// folder may start from the first, or from where the change before it led.
func workingDirs(dir string, words []string) []string {
	dirs, last := []string{dir}, dir
	for _, change := range flagValues(words, "-chdir", "--chdir", "cd", "pushd", "-C") {
		direct := resolve(dir, change)
		last = resolve(last, change)
		if _, err := os.Stat(last); err != nil {
			last = direct
		}
		dirs = appendNew(dirs, direct, last)
	}
	return dirs
}

// resolve returns the file that path leads to from dir. As for the system, ".." leaves a link's target.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if target, err := filepath.EvalSymlinks(dir + string(filepath.Separator) + path); err == nil {
		return target
	}
	return filepath.Join(dir, path)
}

// backendsOf returns the backends that a root module declares, and those that it was initialised with.
func backendsOf(root string, dataDirs []string) ([]tfbackend.Backend, error) {
	backends, err := declaredBackends(root)
	if err != nil {
		return nil, err
	}
	for _, dataDir := range dataDirs {
		initialised, err := initialisedBackend(filepath.Join(resolve(root, dataDir), tfbackend.RecordName))
		if err != nil {
			return nil, err
		}
		backends = append(backends, initialised)
	}
	return backends, nil
}

// checkBackends refuses a remote backend, and a local one with a state that may be real.
func (s *Server) checkBackends(root string, backends ...tfbackend.Backend) error {
	readDir := func(dir string) ([]fs.DirEntry, error) { return os.ReadDir(resolve(root, dir)) }
	var states []string
	for _, b := range backends {
		if b.IsRemote() {
			return fmt.Errorf("%s keeps the state remotely (%s), where it may be a real one", b.File, b.Kind)
		}
		states = append(states, b.StateFiles(readDir)...)
	}
	return s.checkStateFiles(root, states)
}

// checkPlans checks the backend and the states that each saved plan carries with it.
func (s *Server) checkPlans(root string, files []string) error {
	for _, file := range files {
		plan, err := readPlan(file)
		if err != nil {
			return fmt.Errorf("%s cannot be read (%w), so it may be a plan for a real state", file, err)
		}
		err = s.checkBackends(root, plan.backend)
		for _, state := range plan.states {
			err = cmp.Or(err, s.checkState(file, state))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func initialisedBackend(file string) (tfbackend.Backend, error) {
	var text json.RawMessage
	if err := readJSON(file, &text); err != nil {
		return tfbackend.Backend{}, err
	}
	b, err := tfbackend.ParseRecord(file, text)
	if err != nil {
		return b, unreadableState(file, err)
	}
	return b, nil
}

// declaredBackends returns the backends in a folder's files. As in Terraform,
// those of override files replace the others.
func declaredBackends(root string) ([]tfbackend.Backend, error) {
	entries, _ := os.ReadDir(root) // the command will say if it is missing
	var declared, overriding []tfbackend.Backend
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		extension := filepath.Ext(name)
		if name == "terragrunt.hcl" {
			return nil, fmt.Errorf("%s may keep the state remotely, where it may be a real one",
				filepath.Join(root, entry.Name()))
		}
		if extension != ".tf" && extension != ".tofu" || entry.IsDir() || strings.HasPrefix(name, ".") {
			continue
		}
		found, err := backendsIn(filepath.Join(root, entry.Name()))
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix("_"+name, "_override"+extension) {
			overriding = append(overriding, found...)
		} else {
			declared = append(declared, found...)
		}
	}
	if len(overriding) > 0 {
		return overriding, nil
	}
	return declared, nil
}

// backendsIn passes over faults of syntax, since they stop Terraform too.
func backendsIn(file string) (backends []tfbackend.Backend, err error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	body, diags := hcltext.ParseFile(text, file)
	if hcltext.IsPastLimit(diags) {
		return nil, fmt.Errorf("%s:%d: %s, so it was not read, and may keep the state remotely",
			file, diags[0].Subject.Start.Line, diags[0].Summary)
	}
	for _, settings := range blocks(body, hcl.BlockHeaderSchema{Type: "terraform"}) {
		for _, block := range blocks(settings.Body, hcl.BlockHeaderSchema{Type: "cloud"}) {
			backends = append(backends, tfbackend.Backend{File: file, Kind: block.Type})
		}
		header := hcl.BlockHeaderSchema{Type: "backend", LabelNames: []string{"type"}}
		for _, block := range blocks(settings.Body, header) {
			backends = append(backends, tfbackend.Backend{
				File: file, Kind: block.Labels[0],
				Path: literal(block.Body, "path"), WorkspaceDir: literal(block.Body, "workspace_dir"),
			})
		}
	}
	return backends, nil
}

func blocks(body hcl.Body, header hcl.BlockHeaderSchema) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{header}})
	return content.Blocks
}

func literal(body hcl.Body, name string) string {
	attributes, _ := body.JustAttributes()
	if attribute := attributes[name]; attribute != nil {
		value, _ := attribute.Expr.Value(nil)
		return textOf(value)
	}
	return ""
}

func (s *Server) checkStateFiles(root string, names []string) error {
	for _, name := range names {
		file := resolve(root, name)
		var state json.RawMessage
		if err := readJSON(file, &state); err != nil {
			return err
		}
		if err := s.checkState(file, state); err != nil {
			return err
		}
	}
	return nil
}

// checkState refuses a state with resources that may be real: those of another
// subscription, or, if the sandbox has borrowed a real subscription's ID, those
// that it does not hold or has from a seed.
func (s *Server) checkState(file string, text []byte) error {
	var state struct {
		EncryptedData string `json:"encrypted_data"`
		Resources     []struct {
			Mode      string
			Instances []struct{ Attributes struct{ ID any } }
		}
	}
	if err := json.Unmarshal(text, &state); err != nil && len(text) > 0 {
		return unreadableState(file, err)
	}
	if state.EncryptedData != "" {
		return fmt.Errorf("%s is encrypted, so it may be a real state", file)
	}
	for _, resource := range state.Resources {
		for _, instance := range resource.Instances {
			written, _ := instance.Attributes.ID.(string)
			id := arm.ID(written)
			isHeld, isCopy := s.holds(id)
			switch subscription := id.Subscription(); {
			case subscription == "" || resource.Mode == "data":
			case !s.serves(subscription):
				return fmt.Errorf("%s holds resources of the subscription %s, which is not the sandbox's",
					file, subscription)
			case strings.EqualFold(subscription, DefaultSubscription):
			case isCopy:
				return fmt.Errorf("%s holds %s, which the sandbox has only a copy of, so it may be a real state", file, id)
			case !isHeld:
				return fmt.Errorf("%s holds %s, which the sandbox does not, so it may be a real state", file, id)
			}
		}
	}
	return nil
}

// readJSON leaves into as it is if the file is missing or empty.
func readJSON(file string, into any) error {
	text, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return unreadableState(file, err)
	}
	return nil
}

func unreadableState(file string, err error) error {
	return fmt.Errorf("%s cannot be read, so it may be a real state: %w", file, err)
}
