package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// tally counts right answers. The step counts only where one was planted.
type tally struct{ failures, party, cause, stepped, step, confirmed, wronglyConfirmed int }

func (t *tally) add(p *plant, d rca.Diagnosis) {
	count := func(n *int, right bool) {
		if right {
			*n++
		}
	}
	t.failures++
	count(&t.party, d.Party == p.kind.cause.Party())
	count(&t.cause, d.Cause == p.kind.cause)
	count(&t.stepped, p.step > 0)
	count(&t.step, p.step > 0 && stepOf(d) == p.step)
	count(&t.confirmed, d.Confirmed)
	count(&t.wronglyConfirmed, d.Confirmed && p.isMissedBy(d))
}

func (p *plant) isMissedBy(d rca.Diagnosis) bool {
	return d.Cause != p.kind.cause || p.step > 0 && stepOf(d) != p.step
}

func stepOf(d rca.Diagnosis) int {
	if d.Step == nil {
		return 0
	}
	return *d.Step
}

func share(n, of int) string {
	if of == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(n)/float64(of), n, of)
}

func (t tally) cells(name string) []string {
	return []string{
		name, share(t.party, t.failures), share(t.cause, t.failures), share(t.step, t.stepped),
		share(t.confirmed, t.failures), strconv.Itoa(t.wronglyConfirmed),
	}
}

// score is forge rca's tally, beside those of simpler methods.
type score struct {
	tally
	rules, last, lastButFinish tally
	// parts are the tallies by cause, and for tasks of one's own by task and kind.
	parts map[string]*tally
	// ownTasks says that the plants are in tasks of one's own, whose commands are run.
	ownTasks bool
	replays  []int
	// ineffective are the plants that did not come off, or did the trial no damage.
	ineffective int
}

// round plays the plants, has the run diagnosed, and lists the misses.
func (s *score) round(ctx context.Context, w io.Writer, plants []*plant, jobs int, dir string) error {
	byID, byName := map[string]*plant{}, map[string]*plant{}
	options := experiments.Options{Trials: 1, Jobs: jobs, Screenshots: "none", Out: dir, Trust: s.ownTasks}
	for _, p := range plants {
		if p.site != nil {
			defer p.site.Close()
		}
		task, err := onDisk(p.task, dir+"-tasks")
		if err != nil {
			return err
		}
		options.Tasks = append(options.Tasks, task)
		byID[task.ID], byName[task.ID] = p, p
		if p.task.Mutant != nil {
			byName[p.task.Mutant.Of] = p
		}
	}
	options.Agent = experiments.Agent{
		Policy: agent.Policy{Version: 1, Agent: "scripted"}, New: func(t benchmarks.Task) agent.Agent { return byID[t.ID] },
	}
	if _, err := experiments.Run(ctx, options); err != nil {
		return err
	}
	run, err := diagnose.Open(ctx, dir)
	if err != nil {
		return err
	}
	s.ineffective += len(plants)
	run.Rows = slices.DeleteFunc(run.Rows, func(r trial.Result) bool { return !byName[r.Task].wentWrong })
	diagnoses, err := run.Diagnose(ctx, diagnose.Options{Jobs: jobs, Trust: s.ownTasks})
	for _, d := range diagnoses {
		stored, err := run.Trial(d.Trial)
		if err != nil {
			return err
		}
		p := byName[d.Task]
		s.count(p, d, stored.Record)
		s.rules.add(p, rca.Guess(stored.Task, stored.Record, stored.Result))
		if p.isMissedBy(d) {
			fmt.Fprintf(w, "miss: %s (%s) was %s (%s) at step %d, and is diagnosed as %s at step %d, confirmed: %t\n",
				d.Trial, p.of, p.kind.cause, p.kind.name, p.step, d.Cause, stepOf(d), d.Confirmed)
		}
	}
	return err
}

// onDisk gives a task a file, as a user's has.
func onDisk(task benchmarks.Task, dir string) (benchmarks.Task, error) {
	path := filepath.Join(dir, task.ID+".yaml")
	task, err := task.Rebase(dir)
	if err != nil {
		return task, err
	}
	text, err := task.YAML()
	if err := errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(path, text, 0o644)); err != nil {
		return task, err
	}
	loaded, err := benchmarks.Load(path)
	if err != nil {
		return task, err
	}
	return loaded[0], nil
}

func (s *score) count(p *plant, d rca.Diagnosis, record trial.Record) {
	if s.parts == nil {
		s.parts = map[string]*tally{}
	}
	parts := []string{string(p.kind.cause)}
	if s.ownTasks {
		parts = []string{"kind: " + p.kind.name, "task: " + p.of}
	}
	for _, part := range parts {
		if s.parts[part] == nil {
			s.parts[part] = &tally{}
		}
		s.parts[part].add(p, d)
	}
	s.add(p, d)
	s.replays = append(s.replays, d.Replays)
	s.ineffective--

	blame := func(n int) rca.Diagnosis { return rca.Diagnosis{Party: rca.Agent, Cause: rca.WrongAction, Step: &n} }
	n := len(record.Steps)
	s.last.add(p, blame(n))
	if record.Ending == trial.Finished {
		n--
	}
	s.lastButFinish.add(p, blame(n))
}

func (s *score) median() int {
	if len(s.replays) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(s.replays))[len(s.replays)/2]
}

func (s *score) headline() string {
	return fmt.Sprintf("party %s, cause %s, step %s", share(s.party, s.failures), share(s.cause, s.failures), share(s.step, s.stepped))
}

func (s *score) table() string {
	table := escape.Table{Right: []int{1, 2, 3, 4, 5}}
	table.Add("", "party", "cause", "step", "confirmed", "wrongly")
	table.Add(s.cells("forge rca")...)
	for _, part := range slices.Sorted(maps.Keys(s.parts)) {
		table.Add(s.parts[part].cells("  " + part)...)
	}
	table.Add(s.rules.cells("its rules alone")...)
	table.Add(s.last.cells("blame the last action")...)
	table.Add(s.lastButFinish.cells("the same, but not the finish")...)
	return fmt.Sprintf("\n%s\nReplays for a diagnosis: median %d, at most %d. Plants that did not come off: %d.\n",
		table.Terminal(), s.median(), slices.Max(append(s.replays, 0)), s.ineffective)
}

// shortfall says whether the figures are below what the docs promise.
func (s *score) shortfall() error {
	if s.ownTasks && (100*s.step < 90*s.stepped || s.wronglyConfirmed > 0) {
		return errors.New("below the targets: step 90%, and no wrong diagnosis confirmed")
	}
	if 100*s.party < 98*s.failures || 100*s.cause < 90*s.failures || 100*s.step < 85*s.stepped || s.median() > 6 {
		return errors.New("below the targets: party 98%, cause 90%, step 85%, a median of 6 replays")
	}
	return nil
}
