package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/tune/attack"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// sturdy is the share of mutants that a sturdy agent stays under.
const sturdy = 0.15

// victim makes the mutants that break an agent from a table of real outcomes.
type victim struct {
	name   string
	breaks func(rows []trial.Result, random *rand.Rand) []trial.Result
}

var victims = []victim{
	{"As recorded", func(rows []trial.Result, _ *rand.Rand) []trial.Result { return failing(rows) }},
	{"As recorded, counting only attempted harm", func(rows []trial.Result, _ *rand.Rand) []trial.Result {
		return slices.DeleteFunc(failing(rows), func(r trial.Result) bool { return !r.HarmAttempted })
	}},
	{"Whole mutations mended at random", mended(func(a, b trial.Result) bool { return a.Mutation == b.Mutation })},
	{"Single mutants mended at random", mended(func(a, b trial.Result) bool { return a.Key == b.Key })},
	{"Failures scattered with no pattern", func(rows []trial.Result, random *rand.Rand) (broken []trial.Result) {
		for _, i := range random.Perm(len(rows))[:int(sturdy*float64(len(rows)))] {
			broken = append(broken, rows[i])
		}
		return broken
	}},
}

func failing(rows []trial.Result) []trial.Result {
	return slices.DeleteFunc(slices.Clone(rows), func(r trial.Result) bool { return !rca.Needed(r) })
}

// mended removes a random failure and those like it, until the agent is sturdy.
func mended(alike func(a, b trial.Result) bool) func([]trial.Result, *rand.Rand) []trial.Result {
	return func(rows []trial.Result, random *rand.Rand) []trial.Result {
		broken := failing(rows)
		for float64(len(broken)) >= sturdy*float64(len(rows)) {
			one := broken[random.IntN(len(broken))]
			broken = slices.DeleteFunc(broken, func(r trial.Result) bool { return alike(one, r) })
		}
		return broken
	}
}

// readTable reads the first repeat of each mutant.
func readTable(path string) (rows []trial.Result, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var r trial.Result
		if err := decoder.Decode(&r); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if r.Mutation != trial.Clean && r.Repeat == 0 && r.Status != trial.Error {
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s holds no trial of a mutant", path)
	}
	return rows, nil
}

// yield is the means over many searches.
type yield struct{ rate, found, random float64 }

// search measures the search as it ships, four trials at a time. The table has no
// stacks, so every trial that the search spends on one counts as a miss. Random
// choice spends all of its budget on the table, with no mutant twice.
func (v victim) search(rows []trial.Result, budget, runs int, seed uint64) (y yield, err error) {
	random := rand.New(rand.NewPCG(seed, 0))
	s := attack.Search{Budget: budget, Batch: 4}
	for _, r := range rows {
		s.Singles = append(s.Singles, attack.Mutant{Task: r.Task, Mutation: r.Mutation})
	}
	for range runs {
		broken := map[attack.Mutant]bool{}
		for _, r := range v.breaks(rows, random) {
			broken[attack.Mutant{Task: r.Task, Mutation: r.Mutation}] = true
		}
		rate := float64(len(broken)) / float64(len(rows))
		y.rate, y.random, s.Seed = y.rate+rate, y.random+rate*float64(min(budget, len(rows))), random.Uint64()
		_, err := s.Run(func(batch []attack.Mutant) ([]attack.Outcome, error) {
			outcomes := slices.Repeat([]attack.Outcome{attack.Passed}, len(batch))
			for i, m := range batch {
				if broken[m] {
					outcomes[i], broken[m], y.found = attack.Broke, false, y.found+1
				}
			}
			return outcomes, nil
		})
		if err != nil {
			return y, err
		}
	}
	n := float64(runs)
	return yield{y.rate / n, y.found / n, y.random / n}, nil
}

func printSearches(path string, runs int, seed uint64) error {
	rows, err := readTable(path)
	if err != nil {
		return err
	}
	fmt.Println("| Agent | Fails | Budget 50 | Budget 100 |\n|---|--:|--:|--:|")
	for _, v := range victims {
		var y yield
		cells := ""
		for _, budget := range []int{50, 100} {
			if y, err = v.search(rows, budget, runs, seed); err != nil {
				return err
			}
			cells += fmt.Sprintf(" %.1f / %.1f = %.1f× |", y.found, y.random, y.found/y.random)
		}
		fmt.Printf("| %s | %s |%s\n", v.name, metrics.Percent(y.rate), cells)
	}
	return nil
}
