package diagnose

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/runfolder"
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
	l := &lazyLab{config: lab.Config{Browser: options.Browser, Trust: options.Trust, AllowEnv: options.AllowEnv}}
	defer l.close()
	if !options.RulesOnly {
		if err := r.checkAccess(ids, l.config); err != nil {
			return nil, err
		}
	}

	var mu sync.Mutex
	byID := map[string]rca.Diagnosis{}
	err := lab.Each(ctx, options.Jobs, ids, func(ctx context.Context, id string) error {
		d, err := r.diagnose(ctx, l, id, options.RulesOnly)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		byID[id] = d
		if options.Progress != nil {
			options.Progress(len(byID), len(ids))
		}
		return nil
	})
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	rows := make([]rca.Diagnosis, len(ids))
	for i, id := range ids {
		rows[i] = byID[id]
	}
	if options.Shrink != nil && !options.RulesOnly {
		if err := r.shrinkAll(ctx, l, rows, *options.Shrink); err != nil {
			return nil, err
		}
	}
	return rows, r.write(rows)
}

// lazyLab starts its browser when the first trial is played, as many runs need none.
type lazyLab struct {
	config lab.Config
	once   sync.Once
	lab    *lab.Lab
	err    error
}

func (l *lazyLab) open(ctx context.Context) (*lab.Lab, error) {
	l.once.Do(func() { l.lab, l.err = lab.Open(ctx, l.config) })
	return l.lab, l.err
}

func (l *lazyLab) close() {
	if l.lab != nil {
		l.lab.Close()
	}
}

func (r *Run) diagnose(ctx context.Context, lazy *lazyLab, id string, rulesOnly bool) (rca.Diagnosis, error) {
	s, err := r.load(id)
	if err != nil {
		return rca.Diagnosis{}, err
	}
	c := rca.Case{Task: s.stored.Task, Record: s.stored.Record, Result: s.stored.Result}
	if rulesOnly {
		c.WhyNot = rca.RulesOnly
	} else if err := s.check(lazy.config); err != nil {
		c.WhyNot = rca.NotReplayable + err.Error()
	} else {
		c.Play = func(ctx context.Context, e rca.Experiment) (rca.Outcome, error) {
			l, err := lazy.open(ctx)
			if err != nil {
				return rca.Outcome{}, err
			}
			o, _, err := s.play(ctx, l, e, 0)
			return o, err
		}
	}
	d, err := rca.Diagnose(ctx, c)
	d.Reproduce = r.replays.Command(id)
	return d, err
}

func (r *Run) write(rows []rca.Diagnosis) error {
	write := func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		for _, row := range rows {
			if err := encoder.Encode(withoutPaths(row)); err != nil {
				return err
			}
		}
		return nil
	}
	return runfolder.WriteReports(r.Dir, map[string]func(io.Writer) error{rca.File: write})
}

// withoutPaths takes this machine's absolute paths out of the errors that a diagnosis quotes.
func withoutPaths(d rca.Diagnosis) rca.Diagnosis {
	d.Unconfirmed = file.ShortenPaths(d.Unconfirmed)
	if d.Minimal != nil {
		d.Minimal = new(*d.Minimal)
		d.Minimal.Note = file.ShortenPaths(d.Minimal.Note)
	}
	return d
}
