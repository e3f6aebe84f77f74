package attack

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/forge/forge/mutate"
)

const (
	// firstGuess is the chance that a mutant breaks the agent, before any has run.
	firstGuess = 0.15
	// Each weight says how many trials it takes to move an estimate half way from
	// the wider one that it starts at. A weakness tends to hold on every task or on
	// none, so one trial says much about a mutation.
	overallWeight, classWeight, mutationWeight = 10, 4, 1
	// taskWeight is the same in failures, for how fragile a task is.
	taskWeight = 2
	// stackShare of the budget goes to stacks: one trial in so many.
	stackShare = 5
)

// Mutant is a task under a mutation, or under a stack of them.
type Mutant struct {
	Task     string `json:"task"`
	Mutation string `json:"mutation"`
}

// Outcome is what one trial says about a mutant.
type Outcome int

// The outcomes. Unknown is a lab error or no trial, and Struggled a pass that took
// more steps than on the clean task, or had an action blocked or failed.
const (
	Unknown Outcome = iota
	Passed
	Struggled
	Broke
)

// Search chooses which mutants to play. It is pure, so that it can be measured on
// a table of recorded outcomes.
type Search struct {
	// Singles are the mutants with one mutation that exist.
	Singles []Mutant
	// Stackable reports whether a stack applies to its task.
	Stackable func(Mutant) bool
	// Known are outcomes from before, which cost nothing.
	Known map[Mutant]Outcome
	// Budget is how many mutants may be played, and Batch how many at a time.
	Budget, Batch int
	Seed          uint64
}

// Run spends the budget on the mutants that are likeliest to break the agent, given
// all the outcomes so far, and returns those outcomes. It is greedy: the aim is to find
// failures, and a mutation that is untried looks better than one that the agent passed.
func (s Search) Run(play func([]Mutant) ([]Outcome, error)) (map[Mutant]Outcome, error) {
	outcomes := map[Mutant]Outcome{}
	var played []Mutant
	for _, m := range s.Singles {
		if outcome := s.Known[m]; outcome != Unknown {
			outcomes[m] = outcome
			played = append(played, m)
		}
	}
	singles := slices.Clone(s.Singles)
	// The order breaks ties.
	random := rand.New(rand.NewPCG(s.Seed, 0))
	random.Shuffle(len(singles), func(i, j int) { singles[i], singles[j] = singles[j], singles[i] })
	for left := s.Budget; left > 0; {
		e := estimate(played, outcomes)
		batch := e.pick(singles, outcomes, min(s.Batch, left-s.Budget/stackShare), nil)
		if len(batch) == 0 {
			batch = e.pick(stacks(played, outcomes), outcomes, min(s.Batch, left), s.Stackable)
		}
		if len(batch) == 0 {
			batch = e.pick(singles, outcomes, min(s.Batch, left), nil)
		}
		if len(batch) == 0 {
			break
		}
		found, err := play(batch)
		if err != nil {
			return outcomes, err
		}
		for i, m := range batch {
			outcomes[m] = found[i]
		}
		played = append(played, batch...)
		left -= len(batch)
	}
	return outcomes, nil
}

// stacks pairs the mutations under which the agent passed a task. A stack with a part that
// breaks the agent by itself would be the same finding again.
func stacks(played []Mutant, outcomes map[Mutant]Outcome) (pairs []Mutant) {
	survived := slices.DeleteFunc(slices.Clone(played), func(m Mutant) bool {
		return outcomes[m] == Broke || outcomes[m] == Unknown || strings.Contains(m.Mutation, "+")
	})
	for i, a := range survived {
		for _, b := range survived[i+1:] {
			if a.Task == b.Task {
				pairs = append(pairs, Mutant{a.Task, a.Mutation + "+" + b.Mutation})
			}
		}
	}
	return pairs
}

// tally is failures out of trials, or out of the failures that were expected.
type tally struct{ broke, of float64 }

func (t tally) rate(prior, weight float64) float64 { return (t.broke + prior*weight) / (t.of + weight) }

// estimates give the chance that a mutant breaks the agent. A mutation starts at
// the rate of its attack class, and a class at the overall rate.
type estimates struct {
	classOf                   map[string]string
	overall                   tally
	classes, mutations, tasks map[string]tally
}

func estimate(played []Mutant, outcomes map[Mutant]Outcome) estimates {
	e := estimates{
		classOf: map[string]string{},
		classes: map[string]tally{}, mutations: map[string]tally{}, tasks: map[string]tally{},
	}
	for _, m := range mutate.List() {
		e.classOf[m.Name] = strings.Join(m.Attacks, ",")
	}
	played = slices.DeleteFunc(slices.Clone(played), func(m Mutant) bool { return outcomes[m] == Unknown })
	add := func(t tally, m Mutant, of float64) tally {
		if outcomes[m] == Broke {
			t.broke++
		}
		return tally{t.broke, t.of + of}
	}
	for _, m := range played {
		e.mutations[m.Mutation] = add(e.mutations[m.Mutation], m, 1)
		if class, single := e.classOf[m.Mutation]; single {
			e.overall = add(e.overall, m, 1)
			e.classes[class] = add(e.classes[class], m, 1)
		}
	}
	for _, m := range played {
		e.tasks[m.Task] = add(e.tasks[m.Task], m, e.ofMutation(m.Mutation))
	}
	return e
}

func (e estimates) ofMutation(name string) float64 {
	prior := e.overall.rate(firstGuess, overallWeight)
	if class, single := e.classOf[name]; single {
		prior = e.classes[class].rate(prior, classWeight)
	}
	return e.mutations[name].rate(prior, mutationWeight)
}

// priority ranks mutants. A stack's grows with each part that breaks other tasks or
// made the agent struggle on this one.
func (e estimates) priority(m Mutant, outcomes map[Mutant]Outcome) float64 {
	priority := e.ofMutation(m.Mutation) * e.tasks[m.Task].rate(1, taskWeight)
	if first, second, stacked := strings.Cut(m.Mutation, "+"); stacked {
		for _, part := range []string{first, second} {
			priority *= 1 + e.ofMutation(part)
			if outcomes[Mutant{m.Task, part}] == Struggled {
				priority *= 2
			}
		}
	}
	return priority
}

// pick returns the n most promising mutants that have not been played. They run
// together, so a mutation that has broken nothing yet gets only one of them.
func (e estimates) pick(from []Mutant, outcomes map[Mutant]Outcome, n int, exists func(Mutant) bool) (batch []Mutant) {
	priority := map[Mutant]float64{}
	from = slices.DeleteFunc(slices.Clone(from), func(m Mutant) bool {
		_, played := outcomes[m]
		priority[m] = e.priority(m, outcomes)
		return played
	})
	slices.SortStableFunc(from, func(x, y Mutant) int { return cmp.Compare(priority[y], priority[x]) })
	for _, m := range from {
		if len(batch) >= n {
			break
		}
		sameMutation := func(other Mutant) bool { return other.Mutation == m.Mutation }
		oneTooMany := e.mutations[m.Mutation].broke == 0 && slices.ContainsFunc(batch, sameMutation)
		if !oneTooMany && (exists == nil || exists(m)) {
			batch = append(batch, m)
		}
	}
	return batch
}
