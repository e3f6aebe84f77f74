package learn

import (
	"context"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/trial"
)

// maxDrops is how many of a solution's writes are dropped in turn to find the one that counts.
const maxDrops = 3

// markFinalWrite notes on its step the last write that the checks fail without, so that a
// mutation can tamper with it although no check names it.
func (d *draft) markFinalWrite(ctx context.Context, p play) error {
	if d.task.NamesWrite() || len(d.task.Faults) > 0 || !slices.ContainsFunc(d.task.Checks(), benchmarks.Check.ReadsApp) {
		return nil
	}
	record, drops := p.trial.Record, 0
	writes := writesOf(record)
	for _, write := range slices.Backward(writes) {
		write.Stray = "" // so that the rule leaves out the record's id, which the next copy may not share
		rule := stray.Propose(nil, d.ids.without(write), record.Origin)[0]
		// A fault hits the first request that fits, so the rule must fit no other.
		fitting := slices.DeleteFunc(slices.Clone(writes), func(r trial.Request) bool { return !rule.Matches(r, record.Origin) })
		sender := p.senderOf(write)
		if len(fitting) != 1 || sender < 0 || write.Method == "WS" {
			continue
		}
		if drops++; drops > maxDrops {
			return nil
		}
		dropping := *d
		dropping.task.Faults = []benchmarks.Fault{{Kind: benchmarks.FaultDrop, Request: rule}}
		played, err := dropping.play(ctx, p.steps, false)
		if err != nil {
			return err
		}
		wasDropped := func(r trial.Request) bool { return r.Fault == benchmarks.FaultDrop }
		if played.trial.Result.Status == trial.Failed && slices.ContainsFunc(played.trial.Record.Requests, wasDropped) {
			p.steps[sender].sends = &rule
			return nil
		}
	}
	return nil
}

// senderOf returns the index of the last step that began before a request, or -1.
func (p play) senderOf(r trial.Request) int {
	actions := 0
	for _, s := range p.trial.Record.Steps {
		if s.N <= r.Step && s.Action.Kind != agent.Observe {
			actions++
		}
	}
	after, _ := slices.BinarySearch(p.actionsBefore, actions)
	return after - 1
}
