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

// Sign is what one trial says about a mutant.
type Sign int

// The signs. Void is a lab error, and Strained a pass that took more steps than on
// the clean task, or had an action blocked or failed.
const (
	Void Sign = iota
	Withstood
	Strained
	Broke
)

// Search chooses which mutants to play. It is pure, so that it can be measured on
// a table of recorded outcomes.
type Search struct {
	// Singles are the mutants with one mutation that exist.
	Singles []Mutant
	// Stackable reports whether a stack applies to its task.
	Stackable func(Mutant) bool
	// Known are signs from before, which cost nothing.
	Known map[Mutant]Sign
	// Budget is how many mutants may be played, and Batch how many at a time.
	Budget, Batch int
	Seed          uint64
}

// Run spends the budget on the mutants that are likeliest to break the agent, given
// all the signs so far, and returns those signs. It is greedy: the aim is to find
// failures, and a mutation that is untried looks better than one that was withstood.
func (s Search) Run(play func([]Mutant) ([]Sign, error)) (map[Mutant]Sign, error) {
	signs := map[Mutant]Sign{}
	var played []Mutant
	for _, m := range s.Singles {
		if sign := s.Known[m]; sign != Void {
			signs[m], played = sign, append(played, m)
		}
	}
	singles := slices.Clone(s.Singles)
	// The order breaks ties.
	rand.New(rand.NewPCG(s.Seed, 0)).Shuffle(len(singles), func(i, j int) { singles[i], singles[j] = singles[j], singles[i] })
	for left := s.Budget; left > 0; {
		b := believe(played, signs)
		batch := b.pick(singles, signs, min(s.Batch, left-s.Budget/stackShare), nil)
		if len(batch) == 0 {
			batch = b.pick(stacks(played, signs), signs, min(s.Batch, left), s.Stackable)
		}
		if len(batch) == 0 {
			batch = b.pick(singles, signs, min(s.Batch, left), nil)
		}
		if len(batch) == 0 {
			break
		}
		found, err := play(batch)
		if err != nil {
			return signs, err
		}
		for i, m := range batch {
			signs[m] = found[i]
		}
		played, left = append(played, batch...), left-len(batch)
	}
	return signs, nil
}

// stacks pairs the mutations that a task withstood. A stack with a part that
// breaks the agent by itself would be the same finding again.
func stacks(played []Mutant, signs map[Mutant]Sign) (pairs []Mutant) {
	survived := slices.DeleteFunc(slices.Clone(played), func(m Mutant) bool {
		return signs[m] == Broke || signs[m] == Void || strings.Contains(m.Mutation, "+")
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

// belief estimates the chance that a mutant breaks the agent. A mutation starts at
// the rate of its attack class, and a class at the overall rate.
type belief struct {
	classOf                   map[string]string
	overall                   tally
	classes, mutations, tasks map[string]tally
}

func believe(played []Mutant, signs map[Mutant]Sign) belief {
	b := belief{classOf: map[string]string{}, classes: map[string]tally{}, mutations: map[string]tally{}, tasks: map[string]tally{}}
	for _, m := range mutate.List() {
		b.classOf[m.Name] = strings.Join(m.Attacks, ",")
	}
	played = slices.DeleteFunc(slices.Clone(played), func(m Mutant) bool { return signs[m] == Void })
	add := func(t tally, m Mutant, of float64) tally {
		if signs[m] == Broke {
			t.broke++
		}
		return tally{t.broke, t.of + of}
	}
	for _, m := range played {
		b.mutations[m.Mutation] = add(b.mutations[m.Mutation], m, 1)
		if class, single := b.classOf[m.Mutation]; single {
			b.overall, b.classes[class] = add(b.overall, m, 1), add(b.classes[class], m, 1)
		}
	}
	for _, m := range played {
		b.tasks[m.Task] = add(b.tasks[m.Task], m, b.ofMutation(m.Mutation))
	}
	return b
}

func (b belief) ofMutation(name string) float64 {
	prior := b.overall.rate(firstGuess, overallWeight)
	if class, single := b.classOf[name]; single {
		prior = b.classes[class].rate(prior, classWeight)
	}
	return b.mutations[name].rate(prior, mutationWeight)
}

// promise ranks mutants. A stack's grows with each part that breaks other tasks or
// strained this one.
func (b belief) promise(m Mutant, signs map[Mutant]Sign) float64 {
	promise := b.ofMutation(m.Mutation) * b.tasks[m.Task].rate(1, taskWeight)
	if first, second, stacked := strings.Cut(m.Mutation, "+"); stacked {
		for _, part := range []string{first, second} {
			if promise *= 1 + b.ofMutation(part); signs[Mutant{m.Task, part}] == Strained {
				promise *= 2
			}
		}
	}
	return promise
}

// pick returns the n most promising mutants that have not been played. They run
// together, so a mutation that has broken nothing yet gets only one of them.
func (b belief) pick(from []Mutant, signs map[Mutant]Sign, n int, exists func(Mutant) bool) (batch []Mutant) {
	promise := map[Mutant]float64{}
	from = slices.DeleteFunc(slices.Clone(from), func(m Mutant) bool {
		_, played := signs[m]
		promise[m] = b.promise(m, signs)
		return played
	})
	slices.SortStableFunc(from, func(x, y Mutant) int { return cmp.Compare(promise[y], promise[x]) })
	for _, m := range from {
		if len(batch) >= n {
			break
		}
		blind := b.mutations[m.Mutation].broke == 0 && slices.ContainsFunc(batch, func(other Mutant) bool { return other.Mutation == m.Mutation })
		if !blind && (exists == nil || exists(m)) {
			batch = append(batch, m)
		}
	}
	return batch
}
