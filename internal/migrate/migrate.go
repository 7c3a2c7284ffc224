// Package migrate rewrites source for another provider or another release of a
// module, and proves with package check what that does to the clusters.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/check"
	"github.com/slipway-aks/slipway/internal/migrate/source"
	"github.com/slipway-aks/slipway/internal/terraform"
)

// Job is one migration.
type Job struct {
	Input check.Input
	// To is azurerm@4, azurerm@5 or slipway or, with Module, a version, "latest" or "avm".
	To string
	// From is the version that is deployed, where the source does not say.
	From   string
	Module string // a module's name, or the label of a call
	State  string
	Date   time.Time
	// Environments narrows the proof to some, as in [check.Job].
	Environments []string
	// States holds state files by the name of their environment, in place of those that are declared.
	States map[string]string
	// Fetcher downloads the remote modules that are not on disk. Nil downloads nothing.
	Fetcher terraform.Fetcher
}

// Migration is the edits that a job calls for. None is on disk until [Migration.Write].
// Its lists of notes may hold one more than once.
type Migration struct {
	Left  []Note   // what has to be done by hand
	Notes []string // what else the user should know
	Proof Proof

	job     Job
	files   source.Set
	secrets []string
	root    *root // nil for Bicep
	// checkedPath is the job's path or, in a folder of templates, the environment's own.
	checkedPath    string
	comparedStates []string // those of all the environments
	unreadVarFiles []string // that may be further environments
	// switchesOnly means that the provider changes, and no argument does.
	switchesOnly bool
	// computedArguments are those that stay as they are, though some of the values that they may have need an edit.
	computedArguments []arm.Path
	// upgradesNeighbours means that more than clusters and pools goes from azurerm 3 to 4.
	upgradesNeighbours bool
	setReads           []setRead
	// The azurerm versions of each side of the proof, if the source does not say.
	azurermBefore, azurermAfter string
}

// Plan works out a migration, and proves it in every environment.
func Plan(ctx context.Context, job Job) (*Migration, error) {
	all, err := migrationsOf(job)
	if err != nil {
		return nil, err
	}
	if job.movesToAVM() {
		return planAVM(ctx, all)
	}
	return planEach(ctx, all)
}

func (m *Migration) edit() error {
	var migrate func(*root) error
	switch to := strings.ToLower(m.job.To); {
	case to == "":
		return errors.New("say what to migrate to, with --to")
	case m.job.Module != "" && isBicep(m.job.Input.Path):
		return m.upgradeBicep()
	case m.job.Module != "":
		migrate = m.upgradeModule
	case to == "slipway":
		migrate = m.switchToSlipway
	case to == "azurerm@4":
		migrate = func(r *root) error { return m.upgradeAzurerm(r, 4, m.job.From) }
	case to == "azurerm@5":
		migrate = func(r *root) error { return m.upgradeAzurerm(r, 5, m.job.From) }
	default:
		return fmt.Errorf("--to takes azurerm@4, azurerm@5 or slipway, or a version with --module, and not %q",
			m.job.To)
	}
	r, err := m.load()
	if err != nil {
		return err
	}
	m.root = r
	return migrate(r)
}

// Files returns the files that the migration changes, adds or removes.
func (m *Migration) Files() []*source.File { return m.files.Changed() }

// commit ends a round of edits.
func (m *Migration) commit() error {
	_, err := m.files.Commit()
	return err
}
