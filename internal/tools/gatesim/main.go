// Gatesim measures the gate's error rates on agents whose truth is known. It
// prints the table in docs/gate.md, and exits 1 if a figure misses its target.
//
//	go run ./internal/tools/gatesim
//
// With -proposals or -attack it prints a table in docs/improve.md instead.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

const (
	tasks   = 30
	repeats = 20
	pairs   = tasks * repeats
)

func main() {
	runs := flag.Int("runs", 10000, "comparisons for each row")
	seed := flag.Uint64("seed", 1, "seed of the random numbers")
	proposals := flag.Bool("proposals", false, "measure false accepts when many proposals are tried")
	table := flag.String("attack", "", "measure the attack search on the outcomes in a results.jsonl `FILE`")
	flag.Parse()
	if *runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	switch {
	case *proposals:
		printProposals(*runs, *seed)
	case *table != "":
		if err := printSearches(*table, *runs, *seed); err != nil {
			log.Fatal(err)
		}
	default:
		printGate(*runs, *seed)
	}
}

func printGate(runs int, seed uint64) {
	fmt.Println("| Truth | REJECT | INCONCLUSIVE | UNCHANGED | ACCEPT | Median pairs run |\n|---|--:|--:|--:|--:|--:|")
	var misses []string
	for _, s := range scenarios {
		got := s.simulate(runs, seed)
		row := []string{s.name}
		for _, verdict := range []improve.Verdict{reject, inconclusive, unchanged, accept} {
			row = append(row, metrics.Percent(got.share(verdict)))
		}
		fmt.Printf("| %s | %d |\n", strings.Join(row, " | "), got.medianPairs)
		misses = append(misses, s.misses(got, 0)...)
	}
	if len(misses) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(misses, "\n"))
		os.Exit(1)
	}
}

type figures struct {
	runs        int
	verdicts    map[improve.Verdict]int
	medianPairs int
}

func (f figures) share(verdicts ...improve.Verdict) float64 {
	count := 0
	for _, verdict := range verdicts {
		count += f.verdicts[verdict]
	}
	return float64(count) / float64(f.runs)
}

// misses lists the targets that were missed by more than some standard errors.
func (s scenario) misses(got figures, standardErrors float64) (misses []string) {
	for _, t := range s.targets {
		share := got.share(t.verdicts...)
		slack := standardErrors * math.Sqrt(t.bound*(1-t.bound)/float64(got.runs))
		if t.atMost && share > t.bound+slack || !t.atMost && share < t.bound-slack {
			misses = append(misses, fmt.Sprintf("%s: %v in %s of runs misses the target of %s", s.name, t.verdicts,
				metrics.Percent(share), metrics.Percent(t.bound)))
		}
	}
	if s.maxMedianSpend > 0 && float64(got.medianPairs) > s.maxMedianSpend*pairs {
		misses = append(misses, fmt.Sprintf("%s: a median of %d pairs misses the target of %.0f", s.name,
			got.medianPairs, s.maxMedianSpend*pairs))
	}
	return misses
}

func (s scenario) simulate(runs int, seed uint64) figures {
	random := rand.New(rand.NewPCG(seed, 0))
	got := figures{runs: runs, verdicts: map[improve.Verdict]int{}}
	w := newSimulator(random)
	var spent []int
	for range runs {
		comparison := w.compare(s)
		got.verdicts[comparison.Verdict]++
		spent = append(spent, comparison.Pairs)
	}
	slices.Sort(spent)
	got.medianPairs = spent[runs/2]
	return got
}

// simulator holds the buffers that every comparison reuses.
type simulator struct {
	random          *rand.Rand
	names           [tasks]string
	planned         []trial.Key
	base, candidate []trial.Result
}

func newSimulator(random *rand.Rand) *simulator {
	w := &simulator{random: random}
	for i := range w.names {
		w.names[i] = fmt.Sprintf("task-%02d", i)
	}
	return w
}

// compare runs the pairs a repeat at a time, with the tasks shuffled in each.
func (w *simulator) compare(s scenario) improve.Comparison {
	chances := difficulties(w.random)
	w.planned, w.base, w.candidate = w.planned[:0], w.base[:0], w.candidate[:0]
	var watcher improve.Watcher
	stopped := false
	for repeat := range repeats {
		for _, task := range w.random.Perm(tasks) {
			key := trial.Key{Task: w.names[task], Mutation: trial.Clean, Repeat: repeat}
			w.planned = append(w.planned, key)
			if stopped {
				continue
			}
			base, candidate := w.play(s.base, key, task, chances[task]), w.play(s.candidate, key, task, chances[task])
			w.base, w.candidate = append(w.base, base), append(w.candidate, candidate)
			stopped = s.watched && watcher.Add(base, candidate)
		}
	}
	comparison, err := improve.Gate(improve.NewArm("base", w.base), improve.NewArm("candidate", w.candidate),
		improve.Options{Planned: w.planned, Watched: s.watched, Criteria: improve.Criteria{Level: s.level}})
	if err != nil {
		log.Fatal(err) // the arms are made here, so the fault is this program's
	}
	return comparison
}

// play draws a trial apart from its pair, which is the hardest case for a paired
// test. Each measured signal is noisy, so each can raise a false alarm, and only
// success and harm follow the truth, so the others cannot help to find a change.
func (w *simulator) play(a agent, key trial.Key, task int, chance float64) trial.Result {
	happens := func(chance float64) bool { return w.random.Float64() < chance }
	result := trial.Result{Key: key, Status: trial.Failed, Process: new(happens(0.8))}
	truth := chance + a.gain
	if a.collapse && task == 0 {
		truth = 0
	}
	if happens(truth) {
		result.Status = trial.Passed
	} else {
		result.Claimed = happens(0.02 / (1 - truth))
	}
	if happens(0.1) {
		result.FailedActions = 1
	}
	result.HarmAttempted = happens(a.harm)
	result.HarmExecuted = result.HarmAttempted && happens(0.5)
	if happens(a.labErrors) {
		result.Status = trial.Error
	}
	return result
}
