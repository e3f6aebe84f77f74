package cluster

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// The JSON keys below are part of stored histories, whatever the fields are called.
// The names carry the version of the payloads and of the workflow's logic. Temporal
// replays histories, so a change to either needs new names.
const (
	workflowName = "forge-run-1"
	activityName = "forge-trial-1"
)

const (
	// batchSize is how many trials one history holds. Each adds at most six events,
	// and Temporal warns at 10,240 and ends a workflow at 51,200. In the worst case, one
	// trial at a time, 50 trials made 305 events and 50 KB, so a full history has about
	// 9,150 events and 1.5 MB. TestAllHistory repeats that extrapolation.
	batchSize = 1500
	// labAttempts is the attempt from which a lab error is the trial's result.
	labAttempts = 3
	// maxAttempts bounds the attempts that bring no result, as when a worker dies.
	maxAttempts = 10
	// refusal is the type of a worker's error that no further attempt would mend.
	refusal = "Refusal"
)

// workflowInput is the workflow's input. Its size does not grow with the trials.
type workflowInput struct {
	// Inputs is the digest of the run's inputs.
	Inputs string      `json:"parcel"`
	Queues []siteQueue `json:"lanes"`
	// Jobs is how many trials may be playing at a time.
	Jobs  int `json:"width"`
	Batch int `json:"batch"`
	// HeartbeatTimeout is how long a worker may send no heartbeat before it counts as lost.
	HeartbeatTimeout time.Duration `json:"silence"`
	// Deadline bounds one attempt.
	Deadline time.Duration `json:"deadline"`
}

// activityInput is the activity's input: a trial, by its place in the manifest's list.
type activityInput struct {
	Inputs string `json:"parcel"`
	Index  int    `json:"index"`
}

// activityResult is the activity's result.
type activityResult struct {
	Trial string `json:"trial"`
	// Evidence is the digest of the trial's gzipped evidence.
	Evidence string `json:"evidence"`
	Attempt  int    `json:"attempt"`
}

// runWorkflow is the workflow. It plays one batch, and hands the rest to a successor
// with an empty history.
func runWorkflow(ctx workflow.Context, c workflowInput) error {
	trials, stop := workflow.WithCancel(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: c.Deadline, HeartbeatTimeout: c.HeartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: time.Minute,
			MaximumAttempts: maxAttempts},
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
		// The queues are asked in turn, so that a long one holds up no other.
		for refused := 0; refused < len(c.Queues) && playing < c.Jobs && started < c.Batch && trials.Err() == nil; turn++ {
			q := &c.Queues[turn%len(c.Queues)]
			index, ok := q.take()
			if !ok {
				refused++
				continue
			}
			refused = 0
			playing++
			started++
			finished.AddFuture(workflow.ExecuteActivity(trials, activityName, activityInput{c.Inputs, index}),
				func(f workflow.Future) {
					playing--
					q.playing--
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

	c.Queues = slices.DeleteFunc(c.Queues, func(q siteQueue) bool { return q.Next >= q.End })
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil || len(c.Queues) == 0:
		return failure
	case started == 0:
		return errors.New("the course has no room for a trial")
	}
	return workflow.NewContinueAsNewError(ctx, workflowName, c)
}

// siteQueue is the trials from Next up to End in the manifest's list, which share a site.
// Those below Shared have the site to themselves, and the rest play together.
type siteQueue struct {
	Next   int `json:"next"`
	Shared int `json:"shared"`
	End    int `json:"end"`

	playing int
	// exclusive says that the one trial that is playing must stay alone.
	exclusive bool
}

// take returns the queue's next trial, if it may start now.
func (q *siteQueue) take() (index int, ok bool) {
	alone := q.Next < q.Shared
	if q.Next >= q.End || q.playing > 0 && (alone || q.exclusive) {
		return 0, false
	}
	q.Next++
	q.playing++
	q.exclusive = alone
	return q.Next - 1, true
}

// queueBySite lists the trials site by site. Workers know nothing of each other, so
// it falls to the workflow to make trials take turns at a site.
func queueBySite(tasks []benchmarks.Task, pending []experiments.Pending) (trials []trial.Key, queues []siteQueue) {
	// An address from a worker's variable could be that of any other site, and so
	// could the copy that a worker takes.
	unknown := slices.ContainsFunc(tasks, func(t benchmarks.Task) bool {
		return strings.Contains(t.Site.URL, "${") || len(t.Site.Copies) > 0
	})
	type siteUse struct {
		site  string
		alone bool
	}
	uses := map[string]siteUse{}
	var sites []string
	for _, t := range tasks {
		s := siteUse{siteOf(t.Site.URL), t.Site.TakesTurns()}
		if unknown && t.Site.URL != "" {
			s.site = "any"
		}
		uses[t.ID] = s
		sites = append(sites, s.site)
	}
	keys := map[siteUse][]trial.Key{}
	for _, p := range pending {
		keys[uses[p.Task]] = append(keys[uses[p.Task]], p.Key)
	}
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		alone, shared := keys[siteUse{site, true}], keys[siteUse{site, false}]
		start := len(trials)
		trials = append(append(trials, alone...), shared...)
		queues = append(queues, siteQueue{Next: start, Shared: start + len(alone), End: len(trials)})
	}
	return trials, queues
}

// siteOf errs towards taking turns. An app on a port of its own goes by many names,
// such as localhost and its machine's, so there the port alone counts.
func siteOf(address string) string {
	origin := match.Origin(address)
	if u, err := url.Parse(origin); err == nil && u.Port() != "" {
		return u.Port()
	}
	return origin
}
