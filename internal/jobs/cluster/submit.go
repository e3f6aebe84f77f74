package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/experiments"
)

// submission is one submitter's work on a run, from its start or a resume.
type submission struct {
	*Cluster
	options experiments.Options
	work    experiments.Work
	id      string

	mu sync.Mutex
	// wanted holds the trials that have not come back, by ID.
	wanted map[string]bool
	// digests name the blobs of the workflow that is being followed.
	digests []string
	retried int
}

// Delegate returns the [experiments.Options.Delegate] that has the workers play
// a run of these options, options.Jobs trials at a time. silence is how long a worker
// may send no heartbeat before it counts as lost.
func (c *Cluster) Delegate(options experiments.Options, silence time.Duration) func(context.Context, experiments.Work) error {
	return func(ctx context.Context, work experiments.Work) error {
		s := &submission{Cluster: c, options: options, work: work, id: "forge-" + work.Run, wanted: map[string]bool{}}
		for _, p := range work.Trials {
			s.wanted[p.Key.ID()] = true
		}
		err := s.collectEarlier(ctx)
		if err == nil && len(s.wanted) > 0 {
			err = s.start(ctx, silence)
		}
		if s.retried > 0 {
			c.notef("%d of the trials had more than one attempt, after a lab error or the loss of a worker", s.retried)
		}
		if err == nil {
			return nil
		}
		s.cancel(context.WithoutCancel(ctx))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return err
	}
}

// collectEarlier collects what the workers played for an earlier submitter. If that was
// killed its workflow is still going, and is followed to its end.
func (s *submission) collectEarlier(ctx context.Context) error {
	described, err := s.temporal.DescribeWorkflow(ctx, s.id, "")
	if isNotFound(err) {
		return nil
	} else if err != nil {
		return s.failed(err)
	}
	info := described.RawResponse.GetWorkflowExecutionInfo()
	if info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		s.noteIfNoWorker(ctx, info.GetTaskQueue())
	}
	first := info.GetFirstRunId()
	// The oldest histories of a long run may have expired.
	if _, err := s.temporal.DescribeWorkflow(ctx, s.id, first); isNotFound(err) {
		first = info.GetExecution().GetRunId()
	}
	_, err = s.follow(ctx, first, true)
	if err == nil {
		s.removeBlobs(ctx)
	}
	return err
}

func isNotFound(err error) bool {
	_, is := errors.AsType[*serviceerror.NotFound](err)
	return is
}

func (s *submission) start(ctx context.Context, silence time.Duration) error {
	pending := slices.DeleteFunc(slices.Clone(s.work.Trials), func(p experiments.Pending) bool { return !s.wanted[p.Key.ID()] })
	trials, queues := queueBySite(s.options.Tasks, pending)
	packed, files, err := pack(s.work.Run, s.options, trials, s.config.Blobs)
	if err != nil {
		return err
	}
	c := workflowInput{Queues: queues, Jobs: s.options.Jobs, Batch: batchSize, HeartbeatTimeout: silence}
	if c.Inputs, err = s.blobs.Put(ctx, packed); err != nil {
		return labFailure("%v", err)
	}
	for _, task := range s.options.Tasks {
		// A trial keeps its own time. This only ends a worker that hangs, and leaves
		// room to wait for a site that another run is using.
		c.Deadline = max(c.Deadline, time.Duration(task.Limits.Time)+time.Hour)
	}
	run, err := s.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: s.id, TaskQueue: s.config.Queue, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, workflowName, c)
	if err != nil {
		return s.failed(err)
	}
	s.notef("started the workflow %s; files sent through %s: %d", s.id, s.blobs, files)
	s.noteIfNoWorker(ctx, s.config.Queue)
	last, err := s.follow(ctx, run.GetRunID(), false)
	if err != nil {
		return err
	}
	if err = s.runError(s.temporal.GetWorkflow(ctx, s.id, last).Get(ctx, nil)); err == nil {
		s.removeBlobs(ctx)
	}
	return err
}

// noteIfNoWorker explains a wait that would otherwise be silent.
func (s *submission) noteIfNoWorker(ctx context.Context, queue string) {
	described, err := s.temporal.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err == nil && len(described.GetPollers()) == 0 {
		s.notef("waiting for a worker; start one with: forge worker --temporal %s --temporal-namespace %s --temporal-queue %s --blobs %s",
			s.config.Address, s.config.Namespace, queue, s.blobs)
	}
}

// runError turns the end of a workflow into the run's error.
func (s *submission) runError(err error) error {
	const next = "the finished trials are kept, and --resume continues"
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok && cause.Type() == refusal {
		return fmt.Errorf("%s\n%s", cause.Message(), next)
	}
	if gaveUp, ok := errors.AsType[*temporal.ActivityError](err); ok {
		return labFailure("a trial brought no result in %d attempts: %v; %s", maxAttempts, gaveUp.Unwrap(), next)
	}
	return labFailure("%v; %s", err, next)
}

// cancel stops the workers, who would go on spending for a run that nobody awaits.
func (s *submission) cancel(ctx context.Context) {
	ctx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	if err := s.temporal.CancelWorkflow(ctx, s.id, ""); err != nil && !isNotFound(err) {
		s.notef("the workflow %s could not be cancelled, and may still be going: %v", s.id, err)
	}
}

// removeBlobs removes the blobs of a workflow that has ended and been collected. A store
// that does not answer must not hold back the run's result.
func (s *submission) removeBlobs(ctx context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxTransfers)
	for _, digest := range s.digests {
		group.Go(func() error {
			ctx, stop := context.WithTimeout(ctx, callTimeout)
			defer stop()
			return s.blobs.Remove(ctx, digest)
		})
	}
	s.digests = nil
	if err := group.Wait(); err != nil {
		s.notef("the run's blobs were not all removed: %v", err)
	}
}
