package cluster

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The names carry the version of the payloads and of the workflow's logic. Temporal
// replays histories, so a change to either needs new names.
const (
	workflowName = "forge-run-1"
	activityName = "forge-trial-1"
)

const (
	// batchSize is how many trials one history holds. Each adds at most six events,
	// and Temporal warns at 10,240 and ends a workflow at 51,200.
	batchSize = 1500
	// labAttempts is the attempt from which a lab error is the trial's result.
	labAttempts = 3
	// maxAttempts bounds the attempts that bring no result, as when a worker dies.
	maxAttempts = 10
	// refusal is the type of a worker's error that no further attempt would mend.
	refusal = "Refusal"
)

// course is the workflow's input. Its size does not grow with the trials.
type course struct {
	// Parcel is the digest of the run's inputs.
	Parcel string `json:"parcel"`
	Lanes  []lane `json:"lanes"`
	// Width is how many trials may be out at a time.
	Width int `json:"width"`
	Batch int `json:"batch"`
	// Silence is how long a worker may give no sign before it counts as lost.
	Silence time.Duration `json:"silence"`
	// Deadline bounds one attempt.
	Deadline time.Duration `json:"deadline"`
}

// order is the activity's input: a trial, by its place in the parcel's list.
type order struct {
	Parcel string `json:"parcel"`
	Index  int    `json:"index"`
}

// receipt is the activity's result.
type receipt struct {
	Trial string `json:"trial"`
	// Evidence is the digest of the trial's gzipped evidence.
	Evidence string `json:"evidence"`
	Attempt  int    `json:"attempt"`
}

// conduct is the workflow. It plays one batch, and hands the rest to a successor
// with an empty history.
func conduct(ctx workflow.Context, c course) error {
	trials, stop := workflow.WithCancel(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: c.Deadline, HeartbeatTimeout: c.Silence,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: time.Minute, MaximumAttempts: maxAttempts},
		// A resumed run must not start a trial on a site where one is still playing.
		WaitForCancellation: true,
		// Eager trials would all go to the worker that holds the workflow.
		DisableEagerExecution: true,
	}))
	defer stop()

	var failure error
	finished := workflow.NewSelector(ctx)
	playing, started, turn := 0, 0, 0
	for {
		// The lanes are asked in turn, so that a long one holds up no other.
		for refused := 0; refused < len(c.Lanes) && playing < c.Width && started < c.Batch && trials.Err() == nil; turn++ {
			l := &c.Lanes[turn%len(c.Lanes)]
			index, ok := l.take()
			if !ok {
				refused++
				continue
			}
			refused, playing, started = 0, playing+1, started+1
			finished.AddFuture(workflow.ExecuteActivity(trials, activityName, order{c.Parcel, index}), func(f workflow.Future) {
				playing, l.playing = playing-1, l.playing-1
				if err := f.Get(ctx, nil); err != nil && failure == nil {
					failure = err
					stop()
				}
			})
		}
		if playing == 0 {
			break
		}
		finished.Select(ctx)
	}

	c.Lanes = slices.DeleteFunc(c.Lanes, func(l lane) bool { return l.Next >= l.End })
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil || len(c.Lanes) == 0:
		return failure
	case started == 0:
		return errors.New("the course has no room for a trial")
	}
	return workflow.NewContinueAsNewError(ctx, workflowName, c)
}
