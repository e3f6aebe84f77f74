package experiments

import (
	"fmt"
	"slices"

	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// maxRetries bounds the attempts that one trial's evidence holds.
const maxRetries = 10

// retries is how often a trial that the lab lost is played again.
func (o Options) retries() int {
	switch {
	case o.RetryErrors != nil:
		return *o.RetryErrors
	case o.protocol != nil:
		return 1
	}
	return 0
}

func (o Options) checkRetries() error {
	if n := o.retries(); n < 0 || n > maxRetries {
		return fmt.Errorf("--retry-errors must be from 0 to %d, not %d", maxRetries, n)
	}
	return nil
}

// lasting are the lab errors that stay until the user does something about them.
var lasting = []string{trial.SpendingLimit, trial.ProviderAuth, trial.ProviderQuota}

func mayPassNextTime(result trial.Result) bool {
	return result.Status == trial.Error && !slices.Contains(lasting, result.Error.Code)
}

// withRetries plays a trial until the lab does not lose it, or the retries are used
// up. The last attempt is the trial, and holds the others. An agent's failure is
// never played again.
func (j *job) withRetries(attempt func() (evidence.Trial, error)) (evidence.Trial, error) {
	var lost []evidence.Trial
	for {
		played, err := attempt()
		if err != nil {
			return played, err
		}
		if !mayPassNextTime(played.Result) || len(lost) == j.options.retries() {
			played.Follow(lost)
			return played, nil
		}
		lost = append(lost, played)
	}
}
