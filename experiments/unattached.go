package experiments

import (
	"errors"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// unattachedTrials holds back the trials in which a command never connected to
// its browser, or started one of its own. If it does right in any trial they are its failures.
// If in none, it was never wired up and nothing was measured, so they are lab errors.
type unattachedTrials struct {
	mu       sync.Mutex
	attached bool
	held     []evidence.Trial
}

// store adds a trial to the folder, now or once it is known what it means.
func (a *unattachedTrials) store(folder *runfolder.Writer, played evidence.Trial) error {
	ready := []evidence.Trial{played}
	a.mu.Lock()
	switch failure := played.Record.Report.Failure; {
	case played.Result.Status == trial.Error:
	case failure != agent.NotAttached && failure != agent.OwnBrowser:
		ready = append(a.held, played)
		a.attached, a.held = true, nil
	case !a.attached:
		a.held = append(a.held, played)
		ready = nil
	}
	a.mu.Unlock()
	for _, t := range ready {
		if err := folder.Add(t); err != nil {
			return err
		}
	}
	return nil
}

// shown is a result as it stands for now, so that the progress of a command that
// is not wired up says at once how to do that.
func (a *unattachedTrials) shown(result trial.Result) *trial.Result {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.held) > 0 && result.Status != trial.Error {
		result.Status, result.Error = trial.Error, neverAttached(a.held[0])
	}
	return &result
}

func neverAttached(t evidence.Trial) *trial.LabError {
	return &trial.LabError{Code: trial.AgentNotStarted, Message: t.Record.Report.Message}
}

// flush stores what is still held. No trial may be playing.
func (a *unattachedTrials) flush(folder *runfolder.Writer) (err error) {
	for _, t := range a.held {
		t.Record.Ending, t.Record.Report.Failure = trial.LabFailed, ""
		t.Record.Error = neverAttached(t)
		t.Result = verifier.Judge(t.Task, t.Record, t.Result.Checks)
		err = errors.Join(err, folder.Add(t))
	}
	a.held = nil
	return err
}
