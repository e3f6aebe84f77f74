package tune

import (
	"errors"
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

// Attempt is a candidate in the history.
type Attempt struct {
	history.Entry
	// Last is the verdict of the last stage that it finished, if it has one.
	Last *history.Entry
}

func (a Attempt) turnedDown() bool {
	return a.Last != nil && !a.Last.Void && a.Last.Verdict != improve.Accept
}

// Attempts lists the candidates that were tried against a base, oldest first.
func Attempts(entries []history.Entry, baseDigest string) (attempts []Attempt) {
	for i, e := range entries {
		if e.Kind == history.Proposal && e.Base != nil && e.Base.Policy == baseDigest {
			attempts = append(attempts, Attempt{Entry: e})
		} else if at := slices.IndexFunc(attempts, func(a Attempt) bool { return a.Plan == e.Plan }); at >= 0 && e.Kind == history.Verdict {
			attempts[at].Last = &entries[i]
		}
	}
	return attempts
}

var errOnRecord = errors.New("it is in the history already")

// enter puts a candidate on record before its first trial, since one that is
// abandoned has still had its chance. It finds the earlier attempt instead, if
// that stands or can be taken up.
func (t Tryout) enter(c Candidate) (Attempt, error) {
	first, err := t.Freeze(1)
	if err != nil {
		return Attempt{}, err
	}
	own, err := plan.New(plan.Inputs{Tasks: t.Suite.Tasks[:1], Policy: c.Agent.Policy})
	if err != nil {
		return Attempt{}, err
	}
	// A candidate that cannot run spends nothing.
	if _, err := first.Main(c.Agent); err != nil {
		return Attempt{}, err
	}
	// An attempt under other rules is neither recalled nor taken up.
	id := chain.Sum(fmt.Sprint("forge/attempt/", own.Rules.Version()), []byte(first.Fingerprint), []byte(own.PolicyDigest))[:16]
	var a Attempt
	err = history.Log{}.AddIf(func(entries []history.Entry) (history.Entry, error) {
		earlier := Attempts(entries, first.Base.Digest)
		for _, a = range slices.Backward(earlier) {
			void := a.Last != nil && a.Last.Void
			if a.Attempt == id && (a.turnedDown() || !void && runfolder.Exists(runfolder.Arms(a.Path)[0])) {
				return history.Entry{}, errOnRecord
			}
		}
		p, err := t.Freeze(len(earlier) + 1)
		if err != nil {
			return history.Entry{}, err
		}
		if left, err := p.UsesLeft(); err != nil || left == 0 {
			return history.Entry{}, errors.Join(err, p.UsedUp())
		}
		a = Attempt{Entry: history.Entry{
			Kind: history.Proposal, Number: len(earlier) + 1, Attempt: id, Plan: p.Fingerprint, Reason: c.Title, Diff: c.Diff,
			Base: &gate.Source{Agent: t.Suite.Agent.Policy.Agent, Policy: first.Base.Digest},
		}}
		a.Source = gate.Source{Agent: c.Agent.Policy.Agent, Policy: own.PolicyDigest, Path: filepath.Join(".forge", "runs", fmt.Sprintf("%s-proposal-%d", own.Run, a.Number))}
		return a.Entry, nil
	})
	if errors.Is(err, errOnRecord) {
		err = nil
	}
	return a, err
}

// record adds a verdict, unless a resumed attempt had got that far before, and
// returns the highest success on record for its suite.
func record(verdict history.Entry) (best *float64, err error) {
	err = history.Log{}.AddIf(func(entries []history.Entry) (history.Entry, error) {
		for _, e := range entries {
			if e.Kind == history.Verdict && e.Run == verdict.Run {
				return e, errOnRecord
			}
			if e.Suite == verdict.Suite && e.Success != nil && (best == nil || *e.Success > *best) {
				best = e.Success
			}
		}
		return verdict, nil
	})
	if errors.Is(err, errOnRecord) {
		err = nil
	}
	return best, err
}
