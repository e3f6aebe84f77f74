package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/improve"
)

// figure is something measured over many comparisons.
type figure string

const (
	passes      figure = "the share that pass"
	accepts     figure = "the share of ACCEPT"
	rejects     figure = "the share of REJECT"
	passesIn200 figure = "the share that pass in 200 fresh trials"
	meanFresh   figure = "the mean of fresh trials"
	// addedInconclusive is against the first truth.
	addedInconclusive figure = "the added share of INCONCLUSIVE"
)

type figures map[figure]float64

func (f figures) inconclusive() float64 { return 1 - f[passes] - f[rejects] }

// table holds the figures of each truth in each of its modes.
type table struct {
	suite suite
	runs  int
	rows  []truth
	cells []map[mode]figures
}

func (s suite) targets(t truth) []target {
	return slices.DeleteFunc(slices.Clone(t.targets), func(t target) bool { return !t.anySuite && s.name != suites[0].name })
}

func simulate(s suite, rows []truth, runs int, seed uint64) table {
	t := table{suite: s, runs: runs, rows: rows}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, row := range rows {
		cells := map[mode]figures{}
		t.cells = append(t.cells, cells)
		for _, m := range everyMode {
			if !slices.ContainsFunc(s.targets(row), func(t target) bool { return slices.Contains(t.modes, m) }) {
				continue
			}
			got := figures{}
			cells[m] = got
			// Each cell has its own random numbers, whichever others are simulated.
			stream := fnv.New64()
			fmt.Fprint(stream, row.name, m)
			group.Go(func() error {
				got.measure(newSimulator(seed, stream.Sum64(), s), row, m, runs)
				return nil
			})
		}
	}
	_ = group.Wait() // nothing fails
	for _, cells := range t.cells {
		for m, got := range cells {
			got[addedInconclusive] = got.inconclusive() - t.cells[0][m].inconclusive()
		}
	}
	return t
}

func (f figures) measure(w *simulator, t truth, m mode, runs int) {
	for range runs {
		c, fresh := w.compare(t, m)
		f[passes] += float64(oneIf(c.Verdict.Passes()))
		f[accepts] += float64(oneIf(c.Verdict == improve.Accept))
		f[rejects] += float64(oneIf(c.Verdict == improve.Reject))
		f[passesIn200] += float64(oneIf(c.Verdict.Passes() && fresh <= 200))
		f[meanFresh] += float64(fresh)
	}
	for name := range f {
		f[name] /= float64(runs)
	}
}

// misses lists the targets that were missed by more than some standard errors.
func (t table) misses(standardErrors float64) (misses []string) {
	for i, row := range t.rows {
		for _, target := range t.suite.targets(row) {
			spread := math.Sqrt(target.bound * (1 - target.bound))
			switch target.figure {
			case meanFresh:
				spread = target.bound / 2
			case addedInconclusive:
				spread = 0.7
			}
			slack := standardErrors * spread / math.Sqrt(float64(t.runs))
			for _, m := range target.modes {
				got := t.cells[i][m][target.figure]
				if target.atMost && got > target.bound+slack || !target.atMost && got < target.bound-slack {
					misses = append(misses, fmt.Sprintf("%s, in %s: %s is %.4g, and misses the target of %g",
						row.name, m, target.figure, got, target.bound))
				}
			}
		}
	}
	return misses
}

func (m mode) String() string {
	sharing := map[float64]string{0: "shared", 0.1: "a tenth diverge", 1: "not shared"}
	return fmt.Sprintf("`%s`, %s", m.command, sharing[m.diverging])
}

// String gives each cell as the percent that pass, the percent of REJECT, and the mean
// of fresh trials where a comparison can stop early.
func (t table) String() string {
	var b strings.Builder
	b.WriteString("| Truth |")
	for _, m := range everyMode {
		fmt.Fprintf(&b, " %s |", m)
	}
	b.WriteString("\n|---|" + strings.Repeat("--:|", len(everyMode)) + "\n")
	for i, row := range t.rows {
		if len(t.cells[i]) == 0 {
			continue
		}
		fmt.Fprintf(&b, "| %s |", row.name)
		for _, m := range everyMode {
			if got, simulated := t.cells[i][m]; simulated {
				fmt.Fprintf(&b, " %.1f / %.1f", 100*got[passes], 100*got[rejects])
				if m.command != gate {
					fmt.Fprintf(&b, " (%.0f)", got[meanFresh])
				}
			}
			b.WriteString(" |")
		}
		b.WriteString("\n")
	}
	return b.String()
}
