// Package tune is forge improve. From the causes of a run's failures it proposes
// changes to the agent's policy ([Loop]) or code ([CodeRepair]), and tries them one at
// a time until one is accepted ([Evaluator]).
package tune

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/evidence"
)

// proposal is a whole policy to put in the old one's place.
type proposal struct {
	Title  string
	Policy agent.Policy
}

// Loop improves one policy.
type Loop struct {
	// Policy is as File has it, without what a run's flags add. File may be empty.
	Policy agent.Policy
	File   string
	// Make returns the agent of a policy, with those flags.
	Make      func(agent.Policy) (experiments.Agent, error)
	Findings  Findings
	Evaluator Evaluator
	// Model makes the proposals. If it is nil, rules do.
	Model *llm.Session
	// Most is how many proposals may run.
	Most int
	// DryRun only lists them.
	DryRun bool
	// Trying, if set, is called before each runs.
	Trying func(Candidate)
}

// Result is what came of a loop.
type Result struct {
	// Proposals are in the order of their trying. In a dry run they have no verdict.
	Proposals []Outcome `json:"proposals"`
	// Refused were never run, being against the rules.
	Refused []Refusal `json:"refused,omitempty"`
	// Written is the new policy file, if a proposal was accepted.
	Written string `json:"written,omitempty"`
}

// Best is the verdict that came nearest to an ACCEPT, or empty if there is none.
func (r Result) Best() improve.Verdict {
	for _, verdict := range []improve.Verdict{improve.Accept, improve.Inconclusive, improve.Unchanged, improve.Reject} {
		if slices.ContainsFunc(r.Proposals, func(o Outcome) bool { return o.Verdict == verdict }) {
			return verdict
		}
	}
	return ""
}

// Refusal is a proposal that broke the rules.
type Refusal struct {
	Title string `json:"title"`
	Why   string `json:"why"`
}

// Run tries proposals until one is accepted and confirmed, or none is left. With an
// error it still returns what it had got.
func (l Loop) Run(ctx context.Context) (Result, error) {
	r := Result{Proposals: []Outcome{}}
	earlier, err := l.recall()
	if err != nil {
		return r, err
	}
	rules := proposeByRules(l.Policy, l.Findings)
	seen := map[string]bool{"": true} // by diff, which is empty for no change
	for asked, ran := 0, 0; ran < l.Most; asked++ {
		p, more, refusal, err := l.next(ctx, asked, rules, earlier)
		if !more || err != nil {
			return r, err
		}
		var c Candidate
		if refusal == nil {
			c, refusal = l.candidate(p)
		}
		if refusal != nil {
			r.Refused = append(r.Refused, Refusal{p.Title, strings.ReplaceAll(refusal.Error(), "\n", "; ")})
			earlier = append(earlier, fmt.Sprintf("%s: refused, because %v", p.Title, refusal))
			continue
		}
		if seen[c.Diff] {
			continue
		}
		seen[c.Diff] = true
		o, err := l.try(ctx, c)
		if o.Title != "" {
			r.Proposals = append(r.Proposals, o)
		}
		if err == nil && o.Verdict == improve.Accept {
			r.Written, err = writePolicy(p.Policy, l.File)
		}
		if err != nil || r.Written != "" {
			return r, err
		}
		if !o.Recalled {
			ran++
			earlier = append(earlier, fmt.Sprintf("%s: %s\n%s", o.Title, o.Verdict, o.Diff))
		}
	}
	return r, nil
}

// next returns the proposal after those that were asked for, if there are more. A
// model gets three answers for each proposal that may run.
func (l Loop) next(ctx context.Context, asked int, rules []proposal, earlier []string) (p proposal, more bool, refusal, err error) {
	if l.Model == nil && asked < len(rules) {
		return rules[asked], true, nil, nil
	}
	if l.Model == nil || asked >= 3*l.Most || len(l.Findings.Groups) == 0 {
		return p, false, nil, nil
	}
	shown, err := l.text(l.Policy)
	if err != nil {
		return p, false, nil, err
	}
	s, err := suggest(ctx, l.Model, l.Policy, shown, l.Findings, earlier)
	if _, broke := errors.AsType[*llm.Failure](err); broke {
		return proposal{Title: "The model's answer"}, true, err, nil
	} else if err != nil || s.Action == "stop" {
		return p, false, nil, err
	}
	p.Title = fmt.Sprintf("%.100s", cmp.Or(s.Title, "The model's proposal"))
	p.Policy, refusal = s.applyTo(l.Policy)
	return p, true, refusal, nil
}

func (l Loop) try(ctx context.Context, c Candidate) (Outcome, error) {
	if l.DryRun {
		return Outcome{Title: c.Title, Diff: c.Diff}, nil
	}
	if l.Trying != nil {
		l.Trying(c)
	}
	return l.Evaluator.Try(ctx, c)
}

// candidate checks a proposal. Its Diff is empty if it changes nothing.
func (l Loop) candidate(p proposal) (Candidate, error) {
	if err := checkProposal(l.Policy, p.Policy); err != nil {
		return Candidate{}, err
	}
	before, beforeErr := l.text(l.Policy)
	after, afterErr := l.text(p.Policy)
	a, err := l.Make(p.Policy)
	name := filepath.Base(cmp.Or(l.File, "policy.yaml"))
	diff := udiff.Unified(name, "proposed", before, after)
	return Candidate{Title: p.Title, Diff: diff, Agent: a}, errors.Join(beforeErr, afterErr, err)
}

// text is a policy as it may be shown, stored and sent to a model.
func (l Loop) text(policy agent.Policy) (string, error) {
	_, hidden := evidence.Inputs(l.Evaluator.Suite.Tasks, policy)
	text, err := yamlfile.Marshal(hidden)
	return string(text), err
}

// recall describes the proposals of earlier invocations. Of the holdout it gives
// away no more than the verdict.
func (l Loop) recall() (earlier []string, err error) {
	p, err := l.Evaluator.plan(1)
	if err != nil {
		return nil, err
	}
	entries, err := history.Log{}.Entries()
	for _, a := range attempts(entries, p.Base.Digest) {
		if a.last != nil && !a.last.Void {
			earlier = append(earlier, fmt.Sprintf("%s: %s\n%s", a.Reason, a.last.Verdict, a.Diff))
		}
	}
	return earlier, err
}

var suffix = regexp.MustCompile(`(\.improved(-\d+)?)?(\.[^.]*)?$`)

// writePolicy puts an accepted policy beside the old one's file, under the first name
// that is free or holds it already, and returns that name.
func writePolicy(policy agent.Policy, oldFile string) (string, error) {
	text, err := yamlfile.Marshal(policy)
	if err != nil {
		return "", err
	}
	stem, mode := "policy", fs.FileMode(0o644)
	if info, err := os.Stat(oldFile); err == nil {
		// A file that is private may be so because it holds a secret.
		mode = info.Mode().Perm()
		stem = filepath.Join(filepath.Dir(oldFile), suffix.ReplaceAllString(filepath.Base(oldFile), ""))
	}
	path := stem + ".improved.yaml"
	for n := 2; ; n++ {
		if err := file.Write(path, text, mode); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		if there, _ := os.ReadFile(path); bytes.Equal(there, text) {
			return path, nil
		}
		path = fmt.Sprintf("%s.improved-%d.yaml", stem, n)
	}
}
