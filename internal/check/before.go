package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/estate"
	"github.com/slipway-aks/slipway/internal/finding"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// readDeployed returns what a job takes as deployed.
func readDeployed(ctx context.Context, job Job, src *source, files *files) (deployment, error) {
	if job.Snapshot != nil {
		return readWithSnapshot(ctx, job, src, files)
	}
	return readRecorded(ctx, job, src, job.borrowed.deployment(), files)
}

// readRecorded returns d with a job's state on top, and then its before or base.
func readRecorded(ctx context.Context, job Job, src *source, d deployment, files *files) (deployment, error) {
	given := job.State != "" || job.Before.Path != "" || job.Base != ""
	switch {
	case job.OptionalInputs:
		return d, nil
	case src.kind.isLive() && given:
		return d, fmt.Errorf("%s says itself what is deployed, so it takes no --before, --base or --state", src.name())
	case !given && src.config != nil:
		var isOwn bool
		if job.State, isOwn = src.localState(); !isOwn {
			if job.State != "" && job.Snapshot == nil {
				d.unread = append(d.unread, unclaimedState(job.State))
			}
			job.State = ""
		}
		backend := src.config.Root.Backend
		d.stateUnread = job.State == "" && backend != "" && backend != "local"
	}
	if job.State != "" {
		state, err := openState(Input{Path: job.State, Overlay: src.Overlay}, files)
		if err == nil {
			d, err = deploy(ctx, state, d, job.Date)
		}
		if err != nil {
			return d, err
		}
	}
	switch {
	case job.isNew:
		d.baseline = job.Base + ", where this environment does not exist yet"
		return d, nil
	case job.Base != "":
		return deployBase(ctx, job, src, d, files)
	case job.Before.Path != "":
		before, err := open(job.Before, job.Before.disk(), files)
		if err != nil {
			return d, err
		}
		return deploy(ctx, before, d, job.Date)
	default:
		return d, nil
	}
}

// localState returns a root module's local state, and whether that is known to be its environment's. An
// environment that names no workspace is in the one of its own name, if that has a state, and it is selected.
func (src *source) localState() (file string, isOwn bool) {
	name := src.Environment.Name
	if name == "" || src.Workspace != "" {
		return src.config.StateFile, true
	}
	if src.config.LocalState(name) == "" {
		return src.config.StateFile, false
	}
	src.config.SelectWorkspace(name)
	return src.config.StateFile, true
}

func unclaimedState(file string) Unchecked {
	u := newUnread("", arm.Origin{}, finding.Textf("It was taken as new, because nothing says whether %s is its "+
		"state. Pass --workspace, or give the environment its workspace in %s.", file, estate.SettingsName))
	u.Need = NeedsWorkspace
	return u
}

func openState(in Input, files *files) (*source, error) {
	src, err := open(in, in.disk(), files)
	if err == nil && src.kind != terraformState {
		err = fmt.Errorf("%s is not a Terraform state (`terraform state pull` writes one); "+
			"for anything else, use --before",
			src.name())
	}
	return src, err
}

// deployBase returns d with the source's own path deployed as it was at the job's base.
func deployBase(ctx context.Context, job Job, src *source, d deployment, files *files) (deployment, error) {
	commit, err := files.commit(ctx, folderOf(src.Path), job.Base)
	in := job.Input
	if job.environmentAtBase != nil {
		in.Environment = *job.environmentAtBase
	}
	in.Path = src.Path
	in.Azurerm, in.Overlay = "", nil
	if err == nil && src.kind == armTemplate {
		in.Overlay, err = commit.templates()
	}
	if err != nil {
		return d, fmt.Errorf("--base: %w", err)
	}
	base, err := open(in, commit, files)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNothingToCheck) {
		d.baseline = job.Base + ", where it does not exist yet"
		return d, nil
	}
	if isBrokenSource(err) && src.config != nil { // the change may be what repairs it
		return withUnreadBase(d, src, job.Base, err), nil
	}
	if err == nil {
		d, err = deploy(ctx, base, d, job.Date)
	}
	if err != nil {
		return d, fmt.Errorf("at %s: %w", job.Base, err)
	}
	d.baseline, d.fromCommit = job.Base, true
	return d, nil
}

func isBrokenSource(err error) bool {
	_, isFaulty := errors.AsType[*terraform.Error](err)
	_, isAbsent := errors.AsType[*terraform.SubmoduleError](err)
	return isFaulty || isAbsent
}

// withUnreadBase returns d for a root whose base cannot be read, so that all it declares may be deployed.
func withUnreadBase(d deployment, src *source, base string, cause error) deployment {
	if d.state == nil {
		d.state = &terraform.State{}
		for _, resource := range src.config.Root.Resources {
			d.state.Partial = append(d.state.Partial, resource.Address.String())
		}
		for _, call := range src.config.Root.Calls {
			d.state.Partial = append(d.state.Partial, "module."+call.Name)
		}
	}
	d.baseline = base + ", where it cannot be read"
	d.unread = append(d.unread, newUnread("", arm.Origin{}, finding.Textf(
		"The change was compared with nothing, because the root cannot be read at %s (%s). "+
			"Pass the commit that was last applied as --base, or pass --state.", base, cause)))
	return d
}

// deploy returns what is deployed once src has been applied on top of d. Its own faults are not reported.
func deploy(ctx context.Context, src *source, d deployment, date time.Time) (deployment, error) {
	var after deployment
	var unchecked []Unchecked
	var err error
	switch src.kind {
	case terraformSource, terraformPlan:
		after, unchecked, err = applyTerraform(src, d, date)
	case armTemplate:
		after, unchecked, err = applyTemplate(ctx, src, d, date)
	default:
		var p plan
		p, err = planRunning(src, d, date)
		after = p.deployed.declaring(p.running())
	}
	if err != nil {
		return d, err
	}
	after.baseline, after.fromTemplate = src.name(), src.kind == armTemplate
	// What could not be read of a before would otherwise pass for new.
	for _, u := range unchecked {
		if u.HidesResources {
			u.Reason = finding.Textf("In what is deployed: %s", u.Reason)
			after.unread = append(after.unread, u)
		}
	}
	return after, nil
}
