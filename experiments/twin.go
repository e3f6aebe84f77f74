package experiments

import (
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// twinFinder returns the stored trial whose model's replies a trial may share, or nil.
type twinFinder func(trial.Key) (*evidence.Trial, error)

// twinsIn finds each trial's twin in a run. It checks the twin's evidence as it reads it.
func twinsIn(folder *runfolder.Folder) twinFinder {
	return func(key trial.Key) (*evidence.Trial, error) {
		if !folder.Holds(key) {
			return nil, nil
		}
		twin, err := folder.Trial(key.ID())
		if err != nil {
			// The cause is not wrapped: altered evidence is bad input here, and no verdict.
			return nil, fmt.Errorf("cannot share the replies in %s: %s", folder.Dir, err.Error())
		}
		return &twin, nil
	}
}

// twin returns nil unless the trial may share replies.
func (j *job) twin(t plan.Trial) (*evidence.Trial, error) {
	if j.twinOf == nil || j.options.NoReuse || !callsModel(j.options.Agent.Policy) {
		return nil, nil
	}
	return j.twinOf(t.Key())
}

// order returns the arms in the order in which they play a pair. They take turns at
// being first, unless the candidate may get the base's replies.
func (ab *abRun) order(pair plan.Pair) [2]int {
	base, candidate := ab.arms[0].options.Agent.Policy, ab.arms[1].options.Agent.Policy
	sameModel := base.Gateway && candidate.Gateway || callsModel(base) && base.Agent == candidate.Agent
	if pair.CandidateFirst && (ab.options.NoReuse || !sameModel) {
		return [2]int{1, 0}
	}
	return [2]int{0, 1}
}

// callsModel reports whether forge sees an agent's model calls. Its own model agents
// are named PROVIDER/MODEL.
func callsModel(policy agent.Policy) bool {
	return policy.Gateway || strings.Contains(policy.Agent, "/")
}
