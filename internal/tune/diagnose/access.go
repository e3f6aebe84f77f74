package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// checkAccess refuses, before any is played, trials that would read a file or send
// a variable without permission. What else keeps one from playing is in its diagnosis.
func (r *Run) checkAccess(ids []string, config lab.Config) error {
	if config.Trust {
		return nil
	}
	checked := map[string]bool{}
	for _, row := range r.Rows {
		// Trials of one task differ only in which of its own variables the agent typed.
		if checked[row.Task] && len(r.Plan.Policy.Env) == 0 || !slices.Contains(ids, row.Trial) {
			continue
		}
		checked[row.Task] = true
		s, err := r.load(row.Trial)
		if err != nil {
			return err
		}
		err = s.checkAccess(config)
		if _, denied := errors.AsType[*mounts.Denied](err); denied {
			return fmt.Errorf("%w (--rules-only plays nothing, and needs no such flag)", err)
		}
	}
	return nil
}

// checkAccess allows nothing on a run's own word, since anyone can write a run folder.
func (s *storedTrial) checkAccess(config lab.Config) error {
	resolved, _, err := config.Resolve(s.task, s.typed...)
	if err != nil || config.Trust || !s.noFile {
		return err
	}
	if mounts.CheckFilesUnder(resolved, cmp.Or(config.Root, ".")) == nil {
		return nil
	}
	return mounts.DenyWithoutFile(s.task)
}
