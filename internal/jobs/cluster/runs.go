package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/jobs/blob"
	"github.com/forge/forge/trial"
)

// idleTimeout is how long a worker keeps a run's files and browser after its last trial.
const idleTimeout = 30 * time.Second

// runs holds what a worker has set up, by the digest of each run's inputs.
type runs struct {
	blobs  *blob.Store
	worker Worker

	mu   sync.Mutex
	open map[string]*run
	// busy counts the runs that are not yet taken down.
	busy    sync.WaitGroup
	closing bool
}

// run is set up by the first of its trials to get that far.
type run struct {
	// users and idle belong to the lock of the runs.
	users int
	idle  *time.Timer

	mu     sync.Mutex
	dir    *scratch.Dir
	player *experiments.Player
	trials []trial.Key
}

// use returns a run that is ready to play until release is called.
func (rs *runs) use(ctx context.Context, digest string) (_ *run, release func(), err error) {
	rs.mu.Lock()
	if rs.closing {
		rs.mu.Unlock()
		return nil, nil, labFailure("the worker is stopping")
	}
	r := rs.open[digest]
	if r == nil {
		r = &run{}
		r.idle = time.AfterFunc(idleTimeout, func() { rs.dropIfIdle(digest, r) })
		rs.open[digest] = r
		rs.busy.Add(1)
	}
	r.users++
	rs.mu.Unlock()
	release = func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		r.users--
		if rs.closing {
			r.idle.Reset(0)
		} else {
			r.idle.Reset(idleTimeout)
		}
	}

	r.mu.Lock()
	if r.player == nil {
		err = rs.setUp(ctx, r, digest)
	}
	r.mu.Unlock()
	if err != nil {
		release()
		return nil, nil, err
	}
	return r, release, nil
}

func (rs *runs) dropIfIdle(digest string, r *run) {
	rs.mu.Lock()
	idle := r.users == 0 && rs.open[digest] == r
	if idle {
		delete(rs.open, digest)
	}
	rs.mu.Unlock()
	if !idle {
		return
	}
	defer rs.busy.Done()
	if r.player != nil {
		r.player.Close()
		_ = r.dir.Remove() // what is left goes with a later sweep
	}
}

// close takes each run down as soon as its last trial has ended.
func (rs *runs) close() {
	rs.mu.Lock()
	rs.closing = true
	for _, r := range rs.open {
		r.idle.Reset(0)
	}
	rs.mu.Unlock()
	rs.busy.Wait()
}

// setUp returns a [*trial.LabError] if another attempt might succeed.
func (rs *runs) setUp(ctx context.Context, r *run, digest string) error {
	packed, err := rs.blobs.Get(ctx, digest)
	if isLost(err) {
		return fmt.Errorf("its inputs cannot be read: %w; give the submitter and every worker the same store with --blobs", err)
	} else if err != nil {
		return labFailure("%v", err)
	}
	if r.dir, err = scratch.New(); err != nil {
		return labFailure("%v", err)
	}
	if err = rs.worker.newPlayer(ctx, r, packed); err == nil {
		return nil
	}
	_ = r.dir.Remove() // what is left goes with a later sweep
	if _, labFailed := errors.AsType[*trial.LabError](err); labFailed || ctx.Err() != nil {
		return err
	}
	// Without the worker's folder, a path is the one that the submitter knows.
	return errors.New(strings.ReplaceAll(err.Error(), r.dir.Path, ""))
}

func (w Worker) newPlayer(ctx context.Context, r *run, packed []byte) error {
	options, trials, err := unpack(packed, r.dir.Path)
	if err != nil {
		return err
	}
	if err := w.admit(options); err != nil {
		return err
	}
	options.Browser, options.Jobs, options.Trust = w.Browser, w.Jobs, w.Trust
	options.AllowEnv, options.Root = w.AllowEnv, r.dir.Path
	if options.Agent, err = agents.New(options.Agent.Policy, options.Tasks, 0); err != nil {
		return err
	}
	r.trials = trials
	r.player, err = experiments.NewPlayer(ctx, options)
	return err
}

// admit keeps a run from commands and variables that the worker has not offered.
// A task can send any variable that it may read to any address.
func (w Worker) admit(o experiments.Options) error {
	if w.Trust {
		return nil
	}
	const needsTrust = "is a command, which runs only on a worker that was started with --trust"
	policy := o.Agent.Policy
	if len(policy.Command) > 0 {
		return errors.New("the agent " + needsTrust)
	}
	names := slices.Clone(policy.Env)
	for option, value := range policy.Options {
		if name, ok := value.(string); ok && name != "" && strings.HasSuffix(strings.ToLower(option), "_env") {
			names = append(names, name)
		}
	}
	for _, task := range o.Tasks {
		if len(task.Site.Command) > 0 {
			return fmt.Errorf("%s: the site %s", task.Source, needsTrust)
		}
		if len(task.Commands()) > 0 {
			return fmt.Errorf("%s: its reset or one of its checks %s", task.Source, needsTrust)
		}
		// This only lists the names. One that is not set is reported when the run is planned.
		_, _, _ = task.Resolve(func(name string) (string, bool) {
			names = append(names, name)
			return os.LookupEnv(name)
		})
	}
	for _, name := range names {
		if !slices.Contains(w.AllowEnv, name) {
			return fmt.Errorf("it reads the variable %s; set that on the worker, and start it with --allow-env %[1]s or --trust", name)
		}
	}
	return nil
}
