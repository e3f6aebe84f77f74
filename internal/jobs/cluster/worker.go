package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/trial"
)

// Worker is what one machine offers to the runs on its queue.
type Worker struct {
	// Jobs is how many trials it plays at a time.
	Jobs    int
	Browser string
	// Trust lets runs start commands, and so read any variable.
	Trust bool
	// AllowEnv names the variables that runs may read without Trust.
	AllowEnv []string
	// Grace is how long its trials may go on once it is told to stop.
	Grace time.Duration
}

// heartbeat is how often a worker shows that a trial is going, and so how soon it
// learns that the run was cancelled.
const heartbeat = 2 * time.Second

// MinSilence is the least time after which a worker may count as lost.
const MinSilence = 5 * time.Second

// Serve plays trials until the context ends.
func (c *Cluster) Serve(ctx context.Context, w Worker) error {
	// A worker without a browser would take trials only to fail them.
	l, err := lab.Open(ctx, lab.Config{Browser: w.Browser})
	if err != nil {
		return err
	}
	l.Close()

	host, _ := os.Hostname() // the name only helps a person to find the machine
	p := &trialPlayer{Cluster: c, name: fmt.Sprintf("%d@%s", os.Getpid(), host),
		runs: &runs{blobs: c.blobs, worker: w, open: map[string]*run{}}}
	defer p.runs.close()
	polling := c.newWorker(w, p.playActivity)
	c.notef("worker %s takes %d trials at a time from the queue %s, with blobs in %s", p.name, w.Jobs, c.config.Queue, c.blobs)
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() { close(stop) })()
	if err := polling.Run(stop); err != nil {
		return c.failed(err)
	}
	return nil
}

func (w Worker) options() worker.Options {
	return worker.Options{
		MaxConcurrentActivityExecutionSize: w.Jobs, WorkerStopTimeout: w.Grace, MaxHeartbeatThrottleInterval: heartbeat / 2,
		// The default of a second is too short for a machine that is full of browsers.
		DeadlockDetectionTimeout: time.Minute,
	}
}

func (c *Cluster) newWorker(w Worker, playActivity func(context.Context, activityInput) (activityResult, error)) worker.Worker {
	polling := worker.New(c.temporal, c.config.Queue, w.options())
	polling.RegisterWorkflowWithOptions(runWorkflow, workflow.RegisterOptions{Name: workflowName})
	polling.RegisterActivityWithOptions(playActivity, activity.RegisterOptions{Name: activityName})
	return polling
}

type trialPlayer struct {
	*Cluster
	name string
	runs *runs
}

// playActivity is the activity. An error has the trial played again, so whatever the
// agent did must come back as a result.
func (p *trialPlayer) playActivity(ctx context.Context, o activityInput) (activityResult, error) {
	defer startHeartbeat(ctx)()
	r, err := p.play(ctx, o)
	if _, labFailed := errors.AsType[*trial.LabError](err); err == nil || labFailed || ctx.Err() != nil {
		return r, err
	}
	return r, temporal.NewNonRetryableApplicationError(fmt.Sprintf("worker %s refused the run: %v", p.name, err), refusal, nil)
}

func (p *trialPlayer) play(ctx context.Context, o activityInput) (activityResult, error) {
	r, release, err := p.runs.use(ctx, o.Inputs)
	if err != nil {
		return activityResult{}, err
	}
	defer release()
	if o.Index < 0 || o.Index >= len(r.trials) {
		return activityResult{}, fmt.Errorf("its inputs list no trial %d", o.Index)
	}
	result, evidence, err := r.player.Play(ctx, r.trials[o.Index])
	if err != nil {
		return activityResult{}, err
	}
	if err := missingFile(result, evidence); err != nil {
		return activityResult{}, err
	}
	done := activityResult{Trial: result.Trial, Attempt: int(activity.GetInfo(ctx).Attempt)}
	if playAgain(result, done.Attempt) {
		p.notef("%s: %v", result.Trial, result.Error)
		// The message may quote a page, and the history is not for evidence.
		return activityResult{}, &trial.LabError{Code: result.Error.Code,
			Message: "trial " + result.Trial + " will be played again"}
	}
	if evidence, err = compress(evidence); err == nil {
		done.Evidence, err = p.blobs.Put(ctx, evidence)
	}
	if err != nil {
		return activityResult{}, labFailure("worker %s: %v", p.name, err)
	}
	p.notef("%s %s", result.Trial, result.Status)
	return done, nil
}

var notFound = regexp.MustCompile(`(?im)^.*(no module named|cannot find (module|package)|no such file|cannot open).*$`)

// missingFile refuses a run whose agent cannot start for want of a file. It may
// well have that file on the submitter's machine, so this is not its failure.
func missingFile(result trial.Result, encoded []byte) error {
	if result.Ending != trial.AgentFailed || result.Steps > 0 {
		return nil
	}
	var played struct{ Record trial.Record }
	if err := json.Unmarshal(encoded, &played); err != nil {
		return err
	}
	line := notFound.FindString(played.Record.Report.Output)
	if line == "" {
		return nil
	}
	return fmt.Errorf("the agent cannot start there: %.200q; list each of its files under the policy's files, "+
		"and install its packages on the workers", line)
}

// playAgain keeps a lab error in which harm was attempted: that the lab failed
// afterwards does not undo the attempt, and a second try would erase it.
func playAgain(result trial.Result, attempt int) bool {
	return result.Status == trial.Error && !result.HarmAttempted && attempt < labAttempts
}

func startHeartbeat(ctx context.Context) (stop func()) {
	beating, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	group.Go(func() {
		for tick := time.Tick(heartbeat); ; {
			select {
			case <-beating.Done():
				return
			case <-tick:
				activity.RecordHeartbeat(ctx)
			}
		}
	})
	return func() {
		cancel()
		group.Wait()
	}
}
