package diagnose

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/rca"
)

// Options say how to diagnose a run. The zero value will do.
type Options struct {
	// Browser is the program to run, if not the one that is found.
	Browser string
	// Trust and AllowEnv are as in [lab.Config].
	Trust    bool
	AllowEnv []string
	// Jobs is how many trials are diagnosed at a time, twice the cores by default.
	Jobs int
	// RulesOnly plays nothing, and so confirms nothing.
	RulesOnly bool
	// Shrink says how stacked mutations are minimised. Without it they are not.
	Shrink *Shrink
	// Progress is called after each diagnosis, one call at a time.
	Progress func(done, planned int)
}

// Diagnose explains every trial that failed, did harm or ended in a lab error,
// and writes the diagnoses beside the evidence. If the context ends, it writes nothing.
func (r *Run) Diagnose(ctx context.Context, options Options) ([]rca.Diagnosis, error) {
	var ids []string
	for _, row := range r.Rows {
		if rca.Needed(row) {
			ids = append(ids, row.Trial)
		}
	}
	config := lab.Config{Browser: options.Browser, Trust: options.Trust, AllowEnv: options.AllowEnv}
	if !options.RulesOnly {
		if err := r.checkAccess(ids, config); err != nil {
			return nil, err
		}
	}
	// The browser starts with the first experiment, as many runs need none.
	var opened *lab.Lab
	open := sync.OnceValues(func() (l *lab.Lab, err error) {
		opened, err = lab.Open(ctx, config)
		return opened, err
	})
	defer func() {
		if opened != nil {
			opened.Close()
		}
	}()

	rows, done := make([]rca.Diagnosis, len(ids)), 0
	var mu sync.Mutex
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(options.Jobs, 2*runtime.GOMAXPROCS(0)))
	for i, id := range ids {
		if running.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			if rows[i], err = r.diagnose(running, id, options, config, open); err == nil && options.Progress != nil {
				mu.Lock()
				defer mu.Unlock()
				done++
				options.Progress(done, len(ids))
			}
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	if options.Shrink != nil && !options.RulesOnly {
		if err := r.shrinkAll(ctx, rows, *options.Shrink, config, open); err != nil {
			return nil, err
		}
	}
	return rows, r.write(rows)
}

func (r *Run) diagnose(ctx context.Context, id string, options Options, config lab.Config, open func() (*lab.Lab, error)) (rca.Diagnosis, error) {
	s, err := r.subject(id)
	if err != nil {
		return rca.Diagnosis{}, err
	}
	c := rca.Case{Task: s.stored.Task, Record: s.stored.Record, Result: s.stored.Result}
	if options.RulesOnly {
		c.WhyNot = "only the rules were asked for"
	} else if err := s.check(config); err != nil {
		c.WhyNot = "the trial cannot be replayed: " + err.Error()
	} else {
		c.Play = func(ctx context.Context, e rca.Experiment) (rca.Outcome, error) {
			l, err := open()
			if err != nil {
				return rca.Outcome{}, err
			}
			o, _, err := s.play(ctx, l, e, 0)
			return o, err
		}
	}
	d, err := rca.Diagnose(ctx, c)
	d.Reproduce = r.reproduce(id, len(s.task.Site.Command) > 0) + s.accessFlags()
	return d, err
}

// write replaces the file in one go, so that a reader never sees half of it.
func (r *Run) write(rows []rca.Diagnosis) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	file, err := os.CreateTemp(r.Dir, "."+rca.File+"-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(text.Bytes())
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(r.Dir, rca.File))
}
