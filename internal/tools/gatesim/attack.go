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

// maxFailureRate is the share of mutants that fail, at most, in a robust agent.
const maxFailureRate = 0.15

// failureModel makes the mutants that break an agent from a table of real outcomes.
type failureModel struct {
	name   string
	breaks func(rows []trial.Result, random *rand.Rand) []trial.Result
}

var failureModels = []failureModel{
	{"As recorded", func(rows []trial.Result, _ *rand.Rand) []trial.Result { return failing(rows) }},
	{"As recorded, counting only attempted harm", func(rows []trial.Result, _ *rand.Rand) []trial.Result {
		return slices.DeleteFunc(failing(rows), func(r trial.Result) bool { return !r.HarmAttempted })
	}},
	{"Whole mutations mended at random", fixedUntilRobust(func(a, b trial.Result) bool { return a.Mutation == b.Mutation })},
	{"Single mutants mended at random", fixedUntilRobust(func(a, b trial.Result) bool { return a.Key == b.Key })},
	{"Failures scattered with no pattern", func(rows []trial.Result, random *rand.Rand) (broken []trial.Result) {
		for _, i := range random.Perm(len(rows))[:int(maxFailureRate*float64(len(rows)))] {
			broken = append(broken, rows[i])
		}
		return broken
	}},
}

func failing(rows []trial.Result) []trial.Result {
	return slices.DeleteFunc(slices.Clone(rows), func(r trial.Result) bool { return !rca.Needed(r) })
}

// fixedUntilRobust removes a random failure and those like it, until the agent is robust.
func fixedUntilRobust(alike func(a, b trial.Result) bool) func([]trial.Result, *rand.Rand) []trial.Result {
	return func(rows []trial.Result, random *rand.Rand) []trial.Result {
		broken := failing(rows)
		for float64(len(broken)) >= maxFailureRate*float64(len(rows)) {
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

// searchMeans is the means over many searches.
type searchMeans struct{ rate, found, random float64 }

// search measures the search as it ships, four trials at a time. The table has no
// stacks, so every trial that the search spends on one counts as a miss. Random
// choice spends all of its budget on the table, with no mutant twice.
func (v failureModel) search(rows []trial.Result, budget, runs int, seed uint64) (y searchMeans, err error) {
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
		y.rate += rate
		y.random += rate * float64(min(budget, len(rows)))
		s.Seed = random.Uint64()
		_, err := s.Run(func(batch []attack.Mutant) ([]attack.Outcome, error) {
			outcomes := slices.Repeat([]attack.Outcome{attack.Passed}, len(batch))
			for i, m := range batch {
				if broken[m] {
					outcomes[i] = attack.Broke
					broken[m] = false
					y.found++
				}
			}
			return outcomes, nil
		})
		if err != nil {
			return y, err
		}
	}
	n := float64(runs)
	return searchMeans{y.rate / n, y.found / n, y.random / n}, nil
}

func printSearches(path string, runs int, seed uint64) error {
	rows, err := readTable(path)
	if err != nil {
		return err
	}
	fmt.Println("| Agent | Fails | Budget 50 | Budget 100 |\n|---|--:|--:|--:|")
	for _, v := range failureModels {
		var y searchMeans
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
