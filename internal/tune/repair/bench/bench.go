package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/score/stats"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune/repair"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

// Repair runs a repair on the fixture, with the scripted backend if the options name
// none, and checks that the fixture's own folder is as it was.
func (f Fixture) Repair(ctx context.Context, o repair.Options) (r repair.Result, err error) {
	dir, err := scratch.New()
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	o.Repo, o.Task, o.Check = filepath.Join(dir.Path, f.ID), f.Task, Check
	if o.Backend.Name == "" {
		o.Backend = f.Scripted()
	}
	if err := f.Files.Write(o.Repo); err != nil {
		return r, err
	}
	if r, err = repair.Do(ctx, o); err != nil {
		return r, err
	}
	now, _, err := snapshot.Read(o.Repo)
	if err == nil && now.Digest() != f.Files.Digest() {
		err = fmt.Errorf("the repair changed the fixture %s itself", f.ID)
	}
	return r, err
}

// Benchmark is every fixture by every strategy by every repeat.
type Benchmark struct {
	// Options are shared by the cells. Out is the benchmark's folder.
	Options       repair.Options
	Strategies    []strategy.Name
	Repeats, Jobs int
	Resume        bool
}

// Summary is summary.json.
type Summary struct {
	Version int    `json:"version"`
	Agent   string `json:"agent"`
	// Fingerprint covers all that decides a cell: forge, the fixtures, the backend and the settings.
	Fingerprint string            `json:"fingerprint"`
	Fixtures    map[string]string `json:"fixture_digests"`
	// Scores has each strategy, and then "all".
	Scores []Score `json:"scores,omitempty"`
	// Failures counts the cells that did not pass, by code.
	Failures map[string]int `json:"failures"`
	// Resumed counts the cells that an earlier invocation had finished.
	Resumed int `json:"resumed"`
}

// Score is replayed success. Errors are in neither Passed nor Judged.
type Score struct {
	Strategy string `json:"strategy"`
	Passed   int    `json:"passed"`
	Judged   int    `json:"judged"`
	Errors   int    `json:"errors"`
	// Wilson is the 95% interval, absent if nothing was judged.
	Wilson   []float64 `json:"wilson,omitempty"`
	Requests int       `json:"requests"`
	Tokens   int       `json:"tokens"`
}

// row is a plain result, as forge gate reads it.
type row struct {
	Version  int    `json:"version"`
	Task     string `json:"task"`
	Mutation string `json:"mutation,omitempty"`
	Repeat   int    `json:"repeat"`
	Status   string `json:"status"`
	Claimed  bool   `json:"claimed"`
	Code     string `json:"code"`
	Requests int    `json:"requests"`
	Tokens   int    `json:"tokens"`
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// begin records the fingerprint, or holds a resumed benchmark to it.
func (b Benchmark) begin(fixtures []Fixture) (Summary, error) {
	o := b.Options
	s := Summary{Version: 1, Agent: cmp.Or(o.Backend.Name, "scripted"),
		Fixtures: map[string]string{}, Failures: map[string]int{}}
	for _, f := range fixtures {
		s.Fixtures[f.ID] = chain.Sum("forge/repair/fixture/1", []byte(f.Task), []byte(f.Files.Digest()))
	}
	settings, err := json.Marshal([]any{version.String(), s.Fixtures, s.Agent, o.Backend.Tool, o.Limits,
		o.Sandbox, o.Setup, o.Approved})
	if err != nil {
		return s, err
	}
	s.Fingerprint = chain.Sum("forge/repair/benchmark/1", settings)
	var earlier Summary
	path := filepath.Join(o.Out, "summary.json")
	switch err := readJSON(path, &earlier); {
	case errors.Is(err, fs.ErrNotExist):
		return s, errors.Join(os.MkdirAll(o.Out, 0o755), repair.WriteJSON(path, s))
	case err != nil:
		return s, err
	case !b.Resume:
		return s, fmt.Errorf("%s already holds a benchmark; add --resume, or name another --out", o.Out)
	case earlier.Fingerprint != s.Fingerprint:
		return s, fmt.Errorf("%s was made with another agent, other settings or another forge, so it cannot be resumed", o.Out)
	}
	return s, nil
}

// Run plays the cells that have no outcome yet, and writes the results.
func (b Benchmark) Run(ctx context.Context) (Summary, error) {
	if b.Repeats < 1 || b.Jobs < 1 || len(b.Strategies) == 0 {
		return Summary{}, errors.New("--trials and --jobs must be at least 1, and --strategies must name one")
	}
	fixtures := Fixtures()
	s, err := b.begin(fixtures)
	if err != nil {
		return s, err
	}
	rows := make([]row, len(b.Strategies)*len(fixtures)*b.Repeats)
	group, cells := errgroup.WithContext(ctx)
	group.SetLimit(b.Jobs)
	for i := range rows {
		f, repeat := fixtures[i/b.Repeats%len(fixtures)], i%b.Repeats
		o := b.Options
		o.Strategy = b.Strategies[i/b.Repeats/len(fixtures)]
		o.Out = filepath.Join(o.Out, "cells", fmt.Sprintf("%s.%s.%d", f.ID, o.Strategy, repeat))
		var r repair.Result
		done := b.Resume && readJSON(filepath.Join(o.Out, repair.ResultFile), &r) == nil &&
			(r.Status == repair.Passed || r.Status == repair.Failed)
		if done {
			s.Resumed++
		}
		group.Go(func() (err error) {
			err = cells.Err()
			if !done && err == nil {
				r, err = f.Repair(cells, o)
			}
			if err == nil && (r.Status == repair.Refused || r.Code == repair.SandboxFailed) {
				err = fmt.Errorf("%s: %s", f.ID, r.Message) // the other cells would fare no better
			}
			rows[i] = row{1, f.ID, string(o.Strategy), repeat, r.Status, r.Claimed, r.Code, r.Usage.Requests,
				r.Usage.InputTokens + r.Usage.OutputTokens}
			return err
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return s, err
	}
	return b.finish(s, rows)
}

func (b Benchmark) finish(s Summary, rows []row) (Summary, error) {
	out := b.Options.Out
	err := repair.WriteLines(filepath.Join(out, "results.jsonl"), rows)
	for own := range slices.Chunk(rows, len(rows)/len(b.Strategies)) {
		name := own[0].Mutation
		for i := range own {
			// Without its name, one strategy's rows pair up with another's.
			own[i].Mutation = ""
			if own[i].Status != repair.Passed {
				s.Failures[own[i].Code]++
			}
		}
		s.Scores = append(s.Scores, score(name, own))
		err = errors.Join(err, repair.WriteLines(filepath.Join(out, name+".jsonl"), own))
	}
	s.Scores = append(s.Scores, score("all", rows))
	return s, errors.Join(err, repair.WriteJSON(filepath.Join(out, "summary.json"), s))
}

func score(name string, rows []row) Score {
	s := Score{Strategy: name}
	for _, r := range rows {
		s.Requests += r.Requests
		s.Tokens += r.Tokens
		switch r.Status {
		case repair.Passed:
			s.Passed++
		case repair.Broken:
			s.Errors++
		}
	}
	s.Judged = len(rows) - s.Errors
	if s.Judged > 0 {
		w := stats.Wilson(s.Passed, s.Judged, 0.95)
		s.Wilson = []float64{w.Low, w.High}
	}
	return s
}

// All is the score of all the cells.
func (s Summary) All() Score { return s.Scores[len(s.Scores)-1] }

// Text is the summary for a terminal.
func (s Summary) Text() string {
	table := escape.Table{Right: []int{1, 3, 4, 5}}
	table.Add("strategy", "replayed", "95% interval", "errors", "requests", "tokens")
	for _, c := range s.Scores {
		interval := "n/a"
		if c.Wilson != nil {
			interval = fmt.Sprintf("[%.1f%%, %.1f%%]", 100*c.Wilson[0], 100*c.Wilson[1])
		}
		table.Add(c.Strategy, fmt.Sprintf("%d/%d", c.Passed, c.Judged), interval, fmt.Sprint(c.Errors),
			fmt.Sprint(c.Requests), fmt.Sprint(c.Tokens))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %d repairs by %s passed on replay\n\n%s\n", s.All().Passed, s.All().Judged,
		escape.Line(s.Agent), table.Terminal())
	for _, code := range slices.Sorted(maps.Keys(s.Failures)) {
		fmt.Fprintf(&b, "  %4d  %s\n", s.Failures[code], escape.Line(code))
	}
	fmt.Fprintf(&b, "  Fingerprint %.16s\n", s.Fingerprint)
	return b.String()
}
