package cluster

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/jobs/blob"
)

// maxTransfers is how many calls the submitter makes to the blob store at a time.
const maxTransfers = 8

// follow collects each trial's result in the history of a workflow run and in those of
// its successors, as it appears. It returns the last run once that has ended.
// Evidence that is gone from an earlier submitter's workflow leaves its trial to be played.
func (s *submission) follow(ctx context.Context, run string, earlier bool) (last string, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxTransfers)
	err = s.eachEvent(ctx, s.id, run, func(run string, event *history.HistoryEvent) error {
		last = run
		if started := event.GetWorkflowExecutionStartedEventAttributes(); started != nil {
			var c workflowInput
			err := converter.GetDefaultDataConverter().FromPayloads(started.GetInput(), &c)
			s.digests = append(s.digests, c.Inputs)
			return err
		}
		completed := event.GetActivityTaskCompletedEventAttributes()
		if completed == nil {
			return nil
		}
		var r activityResult
		if err := converter.GetDefaultDataConverter().FromPayloads(completed.GetResult(), &r); err != nil {
			return err
		}
		s.digests = append(s.digests, r.Evidence)
		if s.claim(r) {
			group.Go(func() error { return s.collect(ctx, r, earlier) })
		}
		return nil
	})
	if err != nil {
		err = s.failed(err)
	}
	// A failed transfer ends the reading too, and is then the cause.
	return last, cmp.Or(group.Wait(), err)
}

func (c *Cluster) eachEvent(ctx context.Context, id, run string, use func(run string, event *history.HistoryEvent) error) error {
	for run != "" {
		events := c.temporal.GetWorkflowHistory(ctx, id, run, true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		successor := ""
		for events.HasNext() {
			event, err := events.Next()
			if err == nil {
				err = use(run, event)
			}
			if err != nil {
				return err
			}
			successor = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
		run = successor
	}
	return nil
}

// claim is true once for each wanted trial, which is why none is counted twice.
func (s *submission) claim(r activityResult) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := s.wanted[r.Trial]
	delete(s.wanted, r.Trial)
	if wanted && r.Attempt > 1 {
		s.retried++
	}
	return wanted
}

func (s *submission) collect(ctx context.Context, r activityResult, earlier bool) error {
	zipped, err := s.blobs.Get(ctx, r.Evidence)
	if earlier && isLost(err) {
		s.notef("trial %s is played again, since its evidence is lost: %v", r.Trial, err)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.wanted[r.Trial] = true
		return nil
	}
	var evidence []byte
	if err == nil {
		evidence, err = decompress(zipped)
	}
	if err != nil {
		return labFailure("the evidence of trial %s: %v; mend that, then pass --resume", r.Trial, err)
	}
	return s.work.Deliver(evidence)
}

func isLost(err error) bool {
	return errors.Is(err, blob.ErrMissing) || errors.Is(err, blob.ErrDamaged)
}

func compress(content []byte) ([]byte, error) {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // only a wrong level fails
	_, err := w.Write(content)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func decompress(zipped []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, 2*blob.MaxSize))
}
