package tune

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

// attempt is a candidate in the history.
type attempt struct {
	history.Entry
	// last is the verdict of the last stage that it finished, if it has one.
	last *history.Entry
}

func (a attempt) turnedDown() bool {
	return a.last != nil && !a.last.Void && a.last.Verdict != improve.Accept
}

// attempts lists the candidates that were tried against a base, oldest first.
func attempts(entries []history.Entry, baseDigest string) (found []attempt) {
	for i, e := range entries {
		if e.Kind == history.Proposal && e.Base != nil && e.Base.Policy == baseDigest {
			found = append(found, attempt{Entry: e})
		}
		at := slices.IndexFunc(found, func(a attempt) bool { return a.Plan == e.Plan })
		if at >= 0 && e.Kind == history.Verdict {
			found[at].last = &entries[i]
		}
	}
	return found
}

// enter puts a candidate on record before its first trial, since one that is
// abandoned has still had its chance. It finds the earlier attempt instead, if
// that stands or can be taken up.
func (ev Evaluator) enter(c Candidate) (attempt, error) {
	first, err := ev.plan(1)
	if err != nil {
		return attempt{}, err
	}
	own, err := plan.New(plan.Inputs{Tasks: ev.Suite.Tasks[:1], Policy: c.Agent.Policy})
	if err != nil {
		return attempt{}, err
	}
	// A candidate that cannot run spends nothing.
	if _, err := first.Main(c.Agent); err != nil {
		return attempt{}, err
	}
	// An attempt under other rules is neither recalled nor taken up.
	id := chain.Sum(fmt.Sprint("forge/attempt/", own.Rules.Version()), []byte(first.Fingerprint), []byte(own.PolicyDigest))[:16]
	var a attempt
	err = history.Log{}.AddIf(func(entries []history.Entry) (*history.Entry, error) {
		earlier := attempts(entries, first.Base.Digest)
		for _, a = range slices.Backward(earlier) {
			void := a.last != nil && a.last.Void
			if a.Attempt == id && (a.turnedDown() || !void && runfolder.Exists(runfolder.Arms(a.Path)[0])) {
				return nil, nil
			}
		}
		number := len(earlier) + 1
		p, err := ev.plan(number)
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(".forge", "runs", fmt.Sprintf("%s-proposal-%d", own.Run, number))
		a = attempt{Entry: history.Entry{
			Kind: history.Proposal, Number: number, Attempt: id, Plan: p.Fingerprint, Reason: c.Title, Diff: c.Diff,
			Source: gate.Source{Agent: c.Agent.Policy.Agent, Policy: own.PolicyDigest, Path: dir},
			Base:   &gate.Source{Agent: ev.Suite.Agent.Policy.Agent, Policy: first.Base.Digest},
		}}
		return &a.Entry, p.CheckUses(entries)
	})
	return a, err
}

// record adds a verdict, unless a resumed attempt had got that far before, and
// returns the highest success on record for its suite.
func record(verdict history.Entry) (best *float64, err error) {
	err = history.Log{}.AddIf(func(entries []history.Entry) (*history.Entry, error) {
		for _, e := range entries {
			if e.Kind == history.Verdict && e.Run == verdict.Run {
				return nil, nil
			}
			if e.Suite == verdict.Suite && e.Success != nil && (best == nil || *e.Success > *best) {
				best = e.Success
			}
		}
		return &verdict, nil
	})
	return best, err
}
