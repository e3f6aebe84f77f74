package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/trial"
)

// ProtocolVersion is that of a [Protocol], and of the order of [Plan.Pairs].
const ProtocolVersion = 1

// Protocol says how two arms are run and judged. Both arms' plans hold it, so
// that none of it can be chosen once the results are in.
type Protocol struct {
	Version  int              `json:"version"`
	Criteria improve.Criteria `json:"criteria"`
	// EarlyStop lets the comparison end as soon as the candidate is shown worse.
	EarlyStop bool `json:"early_stop"`
	// The budgets are for both arms together. Zero is no limit.
	MaxTrials int                 `json:"max_trials,omitempty"`
	MaxTime   benchmarks.Duration `json:"max_time,omitempty"`
	MaxTokens int                 `json:"max_tokens,omitempty"`
	// Frozen is the fingerprint of the frozen plan that is being carried out.
	Frozen string `json:"frozen,omitempty"`
	// EarlyPass lets it also end as soon as the candidate is shown to be within the margins.
	EarlyPass bool `json:"early_pass,omitempty"`
	// Against is set when only the candidate runs, and only its plan holds the protocol.
	Against *Against `json:"against,omitempty"`
	// Method is that of the gate when the trials were begun. Runs with the first name none.
	Method improve.Method `json:"method,omitempty"`
}

// Against identifies a stored base, wherever it is kept.
type Against struct {
	Run string `json:"run"`
	// Seals are those of the run, and of each addition that it had by then.
	Seals []string `json:"seals"`
}

// GateOptions tell the gate how the trials of a run with this protocol came to be run.
func (p Protocol) GateOptions(run *Plan) improve.Options {
	return improve.Options{
		Criteria: p.Criteria, Planned: run.Keys(), Method: cmp.Or(p.Method, improve.FirstMethod),
		Watched: p.EarlyStop, EarlyPass: p.EarlyPass, Against: p.Against != nil, MaxPairs: p.MaxTrials / 2,
	}
}

// Validate reports a value that is out of range.
func (p Protocol) Validate() error {
	if p.MaxTrials < 0 || p.MaxTime < 0 || p.MaxTokens < 0 {
		return errors.New("a budget cannot be negative")
	}
	if p.MaxTrials == 1 {
		return errors.New("--max-trials counts both arms, so it must be at least 2")
	}
	return p.Criteria.Validate()
}

// ReadProtocol returns the plan's protocol, or nil for a run that was made alone.
func (p *Plan) ReadProtocol() (*Protocol, error) {
	if len(p.Protocol) == 0 {
		return nil, nil
	}
	var protocol Protocol
	if err := json.Unmarshal(p.Protocol, &protocol); err != nil {
		return nil, fmt.Errorf("the plan's protocol: %w", err)
	}
	if protocol.Version != ProtocolVersion {
		return nil, fmt.Errorf("the plan's protocol has version %d, and this forge reads version %d", protocol.Version, ProtocolVersion)
	}
	return &protocol, nil
}

// Pair is a trial that both arms play.
type Pair struct {
	Trial
	CandidateFirst bool
}

// Pairs orders the trials of a comparison: a repeat at a time, so that one which
// is cut short has covered its cases evenly, and shuffled by the seed within
// each. The arms take turns to go first in every case, so that neither always
// meets a warm cache. It hashes rather than draws, to give the same order for good.
func (p *Plan) Pairs() []Pair {
	type ranked struct {
		Pair
		rank string
	}
	seed := strconv.AppendUint(nil, p.Settings.Seed, 10)
	pairs, round := make([]Pair, 0, p.Size()), make([]ranked, len(p.Cases))
	for repeat := range p.Settings.Trials {
		for i, c := range p.Cases {
			t := Trial{c, p.Settings.FirstRepeat + repeat}
			candidateFirst := (p.Settings.Seed+uint64(i+repeat))%2 == 0
			round[i] = ranked{Pair{t, candidateFirst}, chain.Sum("forge/order/1", seed, []byte(t.Key().ID()))}
		}
		slices.SortFunc(round, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
		for _, r := range round {
			pairs = append(pairs, r.Pair)
		}
	}
	return pairs
}

// Keys names the trials in the order of [Plan.Pairs].
func (p *Plan) Keys() []trial.Key {
	keys := make([]trial.Key, 0, p.Size())
	for _, pair := range p.Pairs() {
		keys = append(keys, pair.Key())
	}
	return keys
}

// CheckPolicyFiles reports the policy's files that changed since the plan was made.
func (p *Plan) CheckPolicyFiles(policy agent.Policy) error {
	if len(policy.Files) == 0 {
		return nil
	}
	_, files, err := digestPolicy(policy)
	if changes := changed("the policy's file", p.PolicyFiles, files); err == nil && changes != nil {
		return errors.New(strings.Join(changes, "; "))
	}
	return err
}
