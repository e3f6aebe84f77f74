package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

// meter shows a run's progress: as a bar on a terminal, and else as a line for
// each tenth of the run, and whenever the log has been quiet for a while.
type meter struct {
	w        io.Writer
	bar      *progressbar.ProgressBar
	statuses map[trial.Status]int
	lastLine time.Time
	// forecast, if set, says at the start what the trials will take.
	forecast func(experiments.Progress) []string
}

func newMeter(w io.Writer) *meter { return &meter{w: w, statuses: map[trial.Status]int{}} }

// newComparisonMeter is a meter that first says what a comparison will take. base is
// the folder of its stored base, or empty if it plays both arms.
func newComparisonMeter(w io.Writer, jobs int, base string) *meter {
	m := newMeter(w)
	m.forecast = func(p experiments.Progress) []string {
		upcoming := history.Upcoming{Trials: p.Planned - p.Done, Jobs: jobs, Base: base}
		dirs := []string{p.Dir}
		if base == "" {
			dirs = new(runfolder.Arms(p.Dir))[:]
		}
		for _, dir := range dirs {
			armPlan, err := plan.Read(dir)
			if err != nil {
				return nil // the comparison itself will say so
			}
			upcoming.Plans = append(upcoming.Plans, armPlan)
		}
		return history.Log{}.Forecast(upcoming)
	}
	return m
}

func (m *meter) update(p experiments.Progress) {
	if p.Latest == nil {
		m.start(p)
		return
	}
	m.statuses[p.Latest.Status]++
	// A fault in the set-up shows in every trial, and is worth knowing at once.
	if failure := p.Latest.Error; failure != nil && m.statuses[trial.Error] == 1 {
		m.close()
		fmt.Fprintln(m.w, escape.Line(fmt.Sprintf("lab error in %s: %v", p.Latest.Trial, failure)))
	}
	tally := fmt.Sprintf("%d passed, %d failed", m.statuses[trial.Passed], m.statuses[trial.Failed])
	if n := m.statuses[trial.Error]; n > 0 {
		tally += fmt.Sprintf(", %d lab errors", n)
	}
	if m.bar != nil {
		m.bar.Describe(tally)
		_ = m.bar.Set(p.Done) // progress that cannot be shown stops nothing
	} else if p.Done*10/p.Planned > (p.Done-1)*10/p.Planned || time.Since(m.lastLine) > 30*time.Second {
		fmt.Fprintf(m.w, "%d/%d  %s\n", p.Done, p.Planned, tally)
		m.lastLine = time.Now()
	}
}

func (m *meter) start(p experiments.Progress) {
	if p.Done > 0 {
		fmt.Fprintf(m.w, "Resuming %s: %d of %d trials are done\n", escape.Line(p.Dir), p.Done, p.Planned)
	} else {
		fmt.Fprintf(m.w, "Running %s into %s\n", metrics.Count(p.Planned, "trial"), escape.Line(p.Dir))
	}
	if m.forecast != nil && p.Done < p.Planned {
		for _, sentence := range m.forecast(p) {
			fmt.Fprintln(m.w, escape.Line(sentence))
		}
	}
	m.lastLine = time.Now()
	if file, ok := m.w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		m.bar = progressbar.NewOptions(p.Planned,
			progressbar.OptionSetWriter(m.w), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionThrottle(50*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
		_ = m.bar.Set(p.Done)
	}
}

// close takes the bar off the screen.
func (m *meter) close() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}

func printNote(cmd *cobra.Command, text string) { cmd.PrintErrln("note: " + escape.Line(text)) }
