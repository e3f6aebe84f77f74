// Package prereg fixes an experiment before it runs: its tasks, policies, seeds,
// order, budgets and margins, and the holdout that confirms a candidate.
package prereg

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

// version is that of a plan file.
const version = 1

// Noise is the share of pairs in which two runs of one agent differ: as it was in
// a pilot run, or 0.2 if none is named.
func Noise(ctx context.Context, pilot string) (float64, error) {
	if pilot == "" {
		return 0.2, nil
	}
	run, err := runfolder.Verify(ctx, pilot)
	if err != nil {
		return 0, err
	}
	consistency := metrics.Summarize(run.Rows).Consistency
	if consistency == nil {
		return 0, fmt.Errorf("%s repeats no task, so it says nothing of noise; run it with --trials 2 or more", pilot)
	}
	return 1 - *consistency, nil
}

// Plan is the content of a plan file. It holds digests, and no secrets.
type Plan struct {
	Version     int       `json:"version"`
	Fingerprint string    `json:"fingerprint"`
	Created     time.Time `json:"created"`
	// Project is the folder at which paths start, and whose history counts the uses
	// of the holdout. In the file it is relative to the file.
	Project string `json:"project"`

	Tasks []Item `json:"tasks"`
	Base  Item   `json:"base"`
	// Candidates are the only ones that may be run. None means that any may.
	Candidates []Item `json:"candidates"`
	// AllowEnv names the variables that were added to each policy's.
	AllowEnv []string `json:"allow_env,omitempty"`
	// Gateway says that it was turned on for each policy.
	Gateway bool `json:"gateway,omitempty"`
	// Bubblewrap says that the agents' commands are confined, with these Mounts.
	Bubblewrap bool          `json:"bubblewrap,omitempty"`
	Mounts     []string      `json:"mounts,omitempty"`
	Settings   plan.Settings `json:"settings"`
	Protocol   plan.Protocol `json:"protocol"`
	// Pairs is the size of the main stage, and Order the digest of their order.
	Pairs    int      `json:"pairs"`
	Order    string   `json:"order"`
	Holdout  *Holdout `json:"holdout,omitempty"`
	Estimate Estimate `json:"estimate"`

	// suite holds the loaded tasks, and the base as its agent.
	suite experiments.Options
}

// Item is a task or a policy.
type Item struct {
	// Source is a file, "builtin:ID" or the name of an agent.
	Source string `json:"source"`
	ID     string `json:"id,omitempty"`
	Digest string `json:"digest"`
	// Code is the digest of the scripts that a policy's command names. Older plans
	// have none.
	Code string `json:"code,omitempty"`
}

func policyItem(source string, p *plan.Plan) Item {
	item := Item{Source: source, Digest: p.PolicyDigest}
	if code := p.CommandFiles.Code; len(code) > 0 {
		// Where the scripts are changes no result.
		item.Code = chain.Sum("forge/code/1", fmt.Append(nil, slices.Sorted(maps.Values(code))))
	}
	return item
}

// matches reports whether a policy is still as this item froze it.
func (i Item) matches(p *plan.Plan) bool {
	now := policyItem("", p)
	return i.Digest == now.Digest && (i.Code == "" || i.Code == now.Code)
}

// Estimate says how large the main stage should be.
type Estimate struct {
	Noise float64 `json:"noise"`
	// Pairs show an unchanged agent to be within the margins four times in five,
	// and Trials repeats of each task and mutation give that many.
	Pairs  int `json:"pairs"`
	Trials int `json:"trials"`
}

// Policy is an agent, with the value of --agent that it was made from.
type Policy struct {
	Source string
	Agent  experiments.Agent
}

// Inputs are what a plan is made from. Paths start at the working directory,
// which becomes the plan's project.
type Inputs struct {
	// Suite gives the tasks and the settings. Its agent is ignored.
	Suite      experiments.Options
	Base       Policy
	Candidates []Policy
	AllowEnv   []string
	Gateway    bool
	// Mounts are those of the base's sandbox, as the user named them.
	Mounts   []string
	Protocol plan.Protocol
	Holdout  HoldoutRequest
	// Noise is what [Noise] returns.
	Noise float64
}

// New freezes an experiment. The plan is ready to run, whether or not it is written.
func New(in Inputs) (*Plan, error) {
	if err := in.Protocol.Validate(); err != nil {
		return nil, err
	}
	p := &Plan{
		Version: version, Created: time.Now().UTC().Truncate(time.Second), Project: ".",
		Candidates: []Item{}, AllowEnv: in.AllowEnv, Gateway: in.Gateway, Protocol: in.Protocol, suite: in.Suite,
		Bubblewrap: in.Base.Agent.Boundary.Kind == trial.InBubblewrap, Mounts: in.Mounts,
	}
	p.Protocol.Version = plan.ProtocolVersion
	p.suite.Agent = in.Base.Agent
	whole, err := runPlan(p.suite)
	if err != nil {
		return nil, err
	}
	p.Settings, p.Base = whole.Settings, policyItem(in.Base.Source, whole)
	for _, task := range in.Suite.Tasks {
		p.Tasks = append(p.Tasks, Item{Source: task.Source, ID: task.ID, Digest: task.Digest()})
	}
	slices.SortFunc(p.Tasks, func(a, b Item) int { return cmp.Compare(a.ID, b.ID) })
	for _, candidate := range in.Candidates {
		one, err := p.planOf(candidate.Agent)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", candidate.Source, err)
		}
		p.Candidates = append(p.Candidates, policyItem(candidate.Source, one))
	}
	if err := p.setAside(in.Holdout, whole); err != nil {
		return nil, err
	}
	main, err := runPlan(p.mainStage())
	if err != nil {
		return nil, err
	}
	p.Pairs, p.Order = main.Size(), order(main)
	needed := improve.PairsNeeded(in.Protocol.Criteria, in.Noise)
	p.Estimate = Estimate{math.Round(1000*in.Noise) / 1000, needed, ceil(needed, len(main.Cases))}
	if err := p.sizeHoldout(in.Holdout.MinPairs); err != nil {
		return nil, err
	}
	p.Fingerprint, err = p.fingerprint()
	return p, err
}

func ceil(a, b int) int { return (a + b - 1) / b }

// runPlan is the plan of one arm, as the runner will make it.
func runPlan(o experiments.Options) (*plan.Plan, error) {
	return plan.New(plan.Inputs{Tasks: o.Tasks, Policy: o.Agent.Policy, Learned: o.Learned, Settings: plan.Settings{
		Trials: o.Trials, Seed: o.Seed, Mutations: o.Mutations, Screenshots: o.Screenshots, Isolation: o.Isolation, Wordings: o.Wordings,
	}})
}

// planOf plans one task for a policy that can run under the plan's settings.
func (p *Plan) planOf(a experiments.Agent) (*plan.Plan, error) {
	one, err := runPlan(experiments.Options{Tasks: p.suite.Tasks[:1], Agent: a})
	if err != nil {
		return nil, err
	}
	if one.Settings.Guard != p.Settings.Guard {
		return nil, fmt.Errorf("its guard's mode is %s and the plan's is %s; the arms must run under equal settings", one.Settings.Guard, p.Settings.Guard)
	}
	return one, nil
}

func order(p *plan.Plan) string {
	var pairs [][]byte
	for _, pair := range p.Pairs() {
		pairs = append(pairs, fmt.Append(nil, pair.Key().ID(), " ", pair.CandidateFirst))
	}
	return chain.Sum("forge/frozen-order/1", pairs...)
}

// fingerprint leaves out when the plan was made, where its files are and its
// estimate, since none of them changes a result.
func (p *Plan) fingerprint() (string, error) {
	placeless := func(items ...Item) []Item {
		items = slices.Clone(items)
		for i := range items {
			items[i].Source = ""
		}
		return items
	}
	fixed := *p
	fixed.Fingerprint, fixed.Created, fixed.Project, fixed.Estimate = "", time.Time{}, "", Estimate{}
	fixed.Tasks, fixed.Base, fixed.Candidates = placeless(p.Tasks...), placeless(p.Base)[0], placeless(p.Candidates...)
	data, err := json.Marshal(fixed)
	return chain.Sum("forge/frozen/1", data), err
}
