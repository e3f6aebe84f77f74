package prereg

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/plan"
)

// HoldoutRequest says what to set aside. The zero value sets nothing aside.
type HoldoutRequest struct {
	// Tasks are IDs. Share is a fraction of the tasks, picked by the plan's seed.
	Tasks []string
	Share float64
	// Seed is the seed of the holdout's data and mutants. Alone, it sets aside
	// every task under that seed. By default it follows from the plan's.
	Seed *uint64
	// Trials is by default enough for as many pairs as the main stage has, and for
	// at least MinPairs.
	Trials, MinPairs int
	// Level takes the place of the criteria's on the holdout.
	Level float64
	// Uses is the allowance, 1 by default.
	Uses int
}

// Holdout is what a plan keeps for confirming a candidate.
type Holdout struct {
	// Tasks are left out of the main stage. With none, only the Seed is.
	Tasks  []string `json:"tasks"`
	Seed   uint64   `json:"seed"`
	Trials int      `json:"trials"`
	Pairs  int      `json:"pairs"`
	// Uses is how often it may be looked at, over all candidates.
	Uses  int     `json:"uses"`
	Level float64 `json:"level,omitempty"`
}

// family keeps a mutant from a file on the same side as its clean task.
func family(task benchmarks.Task) string {
	if task.Mutant != nil {
		return task.Mutant.Of
	}
	return task.ID
}

func (p *Plan) setAside(r HoldoutRequest, whole *plan.Plan) error {
	if len(r.Tasks) == 0 && r.Share == 0 && r.Seed == nil {
		if r.Trials != 0 || r.Uses != 0 {
			return errors.New("nothing is set aside; add --holdout or --holdout-seed")
		}
		return nil
	}
	if r.Trials < 0 || r.Uses < 0 || !(r.Share >= 0 && r.Share < 1) {
		return errors.New("a holdout's trials and uses must be at least 1, and its share of the tasks below 1")
	}
	seed := *cmp.Or(r.Seed, new(plan.Seed(whole.Settings.Seed, "holdout", 0)))
	h := &Holdout{Seed: seed, Trials: r.Trials, Uses: cmp.Or(r.Uses, 1), Level: r.Level}
	var families []string
	for _, task := range p.suite.Tasks {
		families = append(families, family(task))
	}
	rank := func(id string) uint64 { return plan.Seed(whole.Settings.Seed, id, -1) }
	slices.SortFunc(families, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	families = slices.Compact(families)
	h.Tasks = append([]string{}, r.Tasks...)
	if r.Share > 0 {
		h.Tasks = append(h.Tasks, families[:max(1, int(math.Round(r.Share*float64(len(families)))))]...)
	}
	slices.Sort(h.Tasks)
	h.Tasks = slices.Compact(h.Tasks)
	for _, id := range h.Tasks {
		if !slices.Contains(families, id) {
			return fmt.Errorf("the holdout names %q, which is not the id of one of the plan's tasks", id)
		}
	}
	switch {
	case len(h.Tasks) == len(families):
		return errors.New("the holdout leaves no task for the main stage; set fewer aside, or only a seed with --holdout-seed")
	case len(h.Tasks) == 0 && h.Seed == whole.Settings.Seed:
		return errors.New("the holdout's seed is the plan's own, so nothing would be new in it")
	}
	p.Holdout = h
	return nil
}

func (p *Plan) sizeHoldout(minPairs int) error {
	h := p.Holdout
	if h == nil {
		return nil
	}
	stage, err := runPlan(p.holdoutStage())
	if err != nil {
		return fmt.Errorf("the holdout: %w", err)
	}
	h.Trials = cmp.Or(h.Trials, ceil(max(p.Pairs, minPairs), len(stage.Cases)))
	h.Pairs = h.Trials * len(stage.Cases)
	return nil
}

func (p *Plan) held(task benchmarks.Task) bool { return p.Holds(family(task)) }

// Holds reports whether a task, or the mutants of one, are set aside.
func (p *Plan) Holds(id string) bool { return p.Holdout != nil && slices.Contains(p.Holdout.Tasks, id) }

func (p *Plan) mainStage() experiments.Options {
	stage := p.suite
	stage.Tasks = slices.DeleteFunc(slices.Clone(stage.Tasks), p.held)
	return stage
}

func (p *Plan) holdoutStage() experiments.Options {
	stage := p.suite
	stage.Seed, stage.Trials = p.Holdout.Seed, p.Holdout.Trials
	if len(p.Holdout.Tasks) > 0 {
		stage.Tasks = slices.DeleteFunc(slices.Clone(stage.Tasks), func(task benchmarks.Task) bool { return !p.held(task) })
	}
	return stage
}

// heldIDs identifies what the holdout keeps by its content and not by the plan,
// so that freezing a new plan over the same tasks does not make them unseen.
func (p *Plan) heldIDs() (ids []string) {
	seed := ""
	if len(p.Holdout.Tasks) == 0 {
		seed = strconv.FormatUint(p.Holdout.Seed, 10)
	}
	for _, task := range p.holdoutStage().Tasks {
		ids = append(ids, chain.Sum("forge/held/1", []byte(task.Digest()), []byte(seed))[:16])
	}
	return ids
}

// CheckUses refuses another use of the holdout, if the history's entries show that
// any part of it has had its allowance.
func (p *Plan) CheckUses(entries []history.Entry) error {
	uses := map[string]int{}
	for _, e := range entries {
		for _, id := range e.Held {
			uses[id]++
		}
	}
	if slices.ContainsFunc(p.heldIDs(), func(id string) bool { return uses[id] >= p.Holdout.Uses }) {
		return fmt.Errorf("the holdout is used up: the plan's allowance is %d, and forge history lists the uses; "+
			"set other tasks or another seed aside", p.Holdout.Uses)
	}
	return nil
}

var errNoHoldout = errors.New("the plan has no holdout; freeze one with forge plan --holdout")
