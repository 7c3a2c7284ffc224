package check

import (
	"context"

	"github.com/slipway-aks/slipway/internal/arm"
)

// Run checks one input. An error means that an input could not be read.
func Run(ctx context.Context, job Job) (*Result, error) {
	after := &side{Input: job.Input, date: job.Date, world: &arm.Inventory{}}
	after.result.Path = job.Input.Path
	if err := after.readTemplate(ctx); err != nil {
		return nil, err
	}
	return &after.result, nil
}
