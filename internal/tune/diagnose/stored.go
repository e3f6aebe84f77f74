package diagnose

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/replay"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// storedTrial is a trial of the run, made ready to be played again.
type storedTrial struct {
	run    *Run
	stored evidence.Trial
	// planned is its place in the plan, and source the task that it was made from.
	planned plan.Trial
	source  benchmarks.Task
	// task is what was played. Unlike the stored one it has any secret that its
	// file spells out, and unplayable says why it could not be got back.
	task       benchmarks.Task
	unplayable error
	// secrets are the values behind the markers in the evidence.
	secrets map[string]string
	// changed says that the task's files are no longer as they were.
	changed bool
	// noFile says that no task file is where the run claims.
	noFile bool
	// typed names the agent's variables that its steps hold.
	typed []string
}

var redacted = regexp.MustCompile(`\[redacted(:\d+)?\]`)

func (r *Run) load(id string) (*storedTrial, error) {
	stored, err := r.Trial(id)
	if err != nil {
		return nil, err
	}
	stored.Screenshots = nil
	key := stored.Record.Key
	c := r.Plan.Cases[slices.IndexFunc(r.Plan.Cases, func(c plan.Case) bool {
		return c.Task == key.Task && c.Mutation == key.Mutation
	})]
	at := slices.IndexFunc(r.Plan.Tasks, func(t plan.Task) bool { return t.ID == c.TaskID() })
	if at < 0 {
		return nil, fmt.Errorf("the plan of %s lacks the task of trial %s", r.Dir, id)
	}
	frozen := r.Plan.Tasks[at]
	s := &storedTrial{
		run: r, stored: stored, planned: plan.Trial{Case: c, Repeat: key.Repeat},
		source: frozen.Task, task: stored.Task, secrets: map[string]string{},
	}
	loaded, _ := benchmarks.Load(frozen.Source) // a file that is gone counts as changed
	s.noFile = len(loaded) == 0
	if i := slices.IndexFunc(loaded, func(t benchmarks.Task) bool { return t.Digest() == frozen.Digest }); i >= 0 {
		s.source = loaded[i]
	} else {
		s.changed = true
	}
	if c.Apply != "" {
		s.source = r.Plan.Learned[frozen.ID].AddTo(s.source)
	}
	if slices.ContainsFunc(texts(stored.Task), redacted.MatchString) {
		s.unplayable = s.restore()
	}
	// Only the variables that the run itself named are read: an agent that typed
	// "${env:HOME}" does not get it filled in.
	_, named, _ := s.task.Resolve(os.LookupEnv) // lab.Config.Check reports one that is missing
	for _, name := range r.Plan.Policy.Env {
		marker, value := "${env:"+name+"}", os.Getenv(name)
		holdsMarker := func(text string) bool { return strings.Contains(text, marker) }
		if value != "" && slices.ContainsFunc(texts(stored.Record.Steps), holdsMarker) {
			s.secrets[marker] = value
			s.typed = append(s.typed, name)
		}
	}
	for name, value := range named {
		s.secrets["${env:"+name+"}"] = value
	}
	return s, nil
}

// texts lists every string in a value.
func texts[T any](value T) (all []string) {
	redact.Strings(value, func(text string) string {
		all = append(all, text)
		return text
	})
	return all
}

// under returns the same trial under another stack of mutations, or under none.
func (s *storedTrial) under(stack string) plan.Trial {
	t := s.planned
	t.Apply = stack
	return t
}

func (s *storedTrial) taskOf(t plan.Trial) (benchmarks.Task, error) {
	return s.run.Plan.Settings.TaskOf(t, s.source)
}

// restore takes the task from its file, and learns from the two versions what the
// markers in the evidence stand for.
func (s *storedTrial) restore() (err error) {
	if s.changed && slices.ContainsFunc(texts(s.source), redacted.MatchString) {
		return fmt.Errorf("the evidence does not hold the secrets that are written out in the task %s, "+
			"and its file has changed or gone; write them as ${env:NAME}", s.task.ID)
	}
	if s.task, err = s.taskOf(s.planned); err != nil && s.stored.Task.Mutant == nil {
		return err
	}
	if s.stored.Task.Mutant == nil {
		s.learnSecrets(texts(s.stored.Task), texts(s.task))
		return nil
	}
	return s.restoreMutant(err)
}

// restoreMutant puts the secrets back into the stored mutant, since another release
// may make another mutant of the same seed, or none, as notMade then says.
func (s *storedTrial) restoreMutant(notMade error) error {
	clean, err := s.taskOf(s.under(""))
	if err != nil {
		return err
	}
	stored := s.stored.Task
	if hidden, plain := texts(stored), texts(s.task); notMade == nil && len(hidden) == len(plain) {
		s.learnSecrets(hidden, plain)
	}
	// Last, since only these are sure to be the same texts.
	s.learnSecrets([]string{stored.Goal}, []string{clean.Goal})
	s.learnSecrets(texts(stored.Site), texts(clean.Site))
	var pairs []string
	for marker, value := range s.secrets {
		pairs = append(pairs, marker, value)
	}
	stored.Site = clean.Site
	stored, _ = redact.Strings(stored, strings.NewReplacer(pairs...).Replace)
	if slices.ContainsFunc(texts(stored), redacted.MatchString) {
		return notMade // the mutant that was made anew is the best there is
	}
	s.task = stored
	return nil
}

// learnSecrets compares texts that hold markers with the same texts in plain.
func (s *storedTrial) learnSecrets(hidden, plain []string) {
	maps.Copy(s.secrets, evidence.Secrets(hidden, plain))
}

// check says what keeps the trial from being played again.
func (s *storedTrial) check(config lab.Config) error {
	if s.unplayable != nil {
		return s.unplayable
	}
	if err := s.run.CheckSite(s.task); err != nil {
		return err
	}
	if err := s.checkAccess(config); err != nil {
		return err
	}
	err := config.Check(s.task)
	if s.noFile && s.task.Source != "" && (err != nil || !s.hasItsFolders()) {
		return errors.Join(err, fmt.Errorf("the task's file, %s, is not near the run or the working folder; "+
			"run forge in the folder that the run was made in", s.task.Source))
	}
	return err
}

// hasItsFolders reports whether the site's folder and that of the task's commands are there.
func (s *storedTrial) hasItsFolders() bool {
	missing := func(name string) bool { return !strings.Contains(name, "${") && !file.Exists(s.task.Path(name)) }
	site := s.task.Site
	return (site.Dir == "" || !missing(site.Dir)) && (len(s.task.Commands()) == 0 || !missing(site.Workdir))
}

// policy is the run's, with the mode that its guard had.
func (s *storedTrial) policy() agent.Policy {
	policy := s.run.Plan.Policy
	policy.Guard.Mode = s.run.Plan.Settings.Guard
	return policy
}

// play runs an experiment. pause is for a person who watches.
func (s *storedTrial) play(ctx context.Context, l *lab.Lab, e rca.Experiment, pause time.Duration) (rca.Outcome, *replay.Divergence, error) {
	t := lab.Trial{Key: s.planned.Key(), Task: s.task, Policy: s.policy(), Seed: s.run.Plan.Settings.SeedOf(s.planned)}
	if e.Reference {
		t.Agent = scripted.Reference
		played, err := l.Play(ctx, t)
		return rca.Outcome{Record: played.Record, Result: played.Result}, nil, err
	}
	var pairs []string
	for marker, value := range s.secrets {
		pairs = append(pairs, marker, value)
	}
	script := replay.Script{Record: s.stored.Record, Keep: e.Keep, Then: e.Then, Unguarded: e.Unguarded, Pause: pause}
	script, _ = redact.Strings(script, strings.NewReplacer(pairs...).Replace)
	player := replay.New(script)
	t.Agent = func(benchmarks.Task) agent.Agent { return player }
	t.Unguarded, t.Spared, t.ByScript = player.Unguarded, player.Spared, player.ByScript
	// The limits were the agent's. A replay waits for elements, and a counterfactual
	// has the solution to play as well.
	t.Task.Limits.Steps += 6 * (e.Keep + len(e.Then))
	t.Task.Limits.Time = 2*t.Task.Limits.Time + benchmarks.Duration(time.Minute+time.Duration(e.Keep)*pause)
	played, err := l.Play(ctx, t)
	if err != nil {
		return rca.Outcome{}, nil, err
	}
	trace := player.Trace()
	o := rca.Outcome{Record: played.Record, Result: played.Result, Steps: trace.Steps, Stuck: trace.Stuck != ""}
	diverged := replay.Diverged(s.stored.Record, e.Keep, played.Record, trace)
	if diverged != nil {
		// The player saw the page with its secrets.
		var known redact.Set
		for _, value := range s.secrets {
			known.Learn(value)
		}
		diverged.Problem = known.Text(diverged.Problem)
		o.Diverged = fmt.Sprintf("at step %d, %s", diverged.Step, diverged.Problem)
	}
	if o.Result.Status == trial.Passed && len(trace.Steps) < e.Keep {
		o.Result.Status = trial.Failed // it is not the experiment that was asked for
	}
	asRecorded := e.Keep == len(s.stored.Record.Steps) && len(e.Then) == 0 && !e.Unguarded
	if asRecorded && diverged == nil && differsOnlyInRules(s.stored, o) {
		o.Result = s.stored.Result
	}
	return o, diverged, nil
}
