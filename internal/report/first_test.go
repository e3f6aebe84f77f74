package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// loseWhere makes the lab fail at the end of some trials.
func loseWhere(lost func(trial.Key) bool) func(*evidence.Trial) {
	return func(t *evidence.Trial) {
		if lost(t.Record.Key) {
			t.Record.Error = &trial.LabError{Code: trial.SiteUnavailable, Message: "the site went away"}
			t.Result = verifier.Judge(t.Task, t.Record, verifier.Checks(t.Task, t.Record))
		}
	}
}

func (b tab) resize(width, height int64) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, height)))
}

// fitsFirstScreen checks the order of the first screen's parts, on a laptop and in the dark on a phone.
func (b tab) fitsFirstScreen(parts ...string) {
	b.t.Helper()
	b.resize(1280, 720)
	b.equal(`document.querySelector('.next').getBoundingClientRect().bottom + scrollY <= 720`, "true")
	b.resize(360, 740)
	b.press("t")
	b.equal(`[...document.querySelectorAll('main h2')]
		.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
		.slice(0, `+fmt.Sprint(len(parts))+`).map((e) => e.firstChild.textContent.trim())`, parts...)
	b.equal(`[document.documentElement.scrollWidth, getComputedStyle(document.body).colorScheme]`, "360", "dark")
	b.press("t")
	b.resize(1280, 720)
}

// countsOpenTheirTrials follows each count that is a link.
func (b tab) countsOpenTheirTrials() {
	b.t.Helper()
	links := b.eval(`[...document.querySelectorAll('.rate a, .causes a, .heat a')].map((a) => {
		const text = (a.firstElementChild ?? a).textContent, number = (pattern) => Number(text.match(pattern)?.[1] ?? 0);
		return a.hash + ' ' + (a.closest('.heat') ? number(/\/(\d+)/) + number(/(\d+)!/) : parseInt(text));
	}).join('\n')`)
	for line := range strings.Lines(links) {
		hash, count, _ := strings.Cut(strings.TrimSpace(line), " ")
		b.visit(hash)
		b.equal(listedRows+`.length`, count)
	}
	if strings.Count(links, "\n") < 4 {
		b.t.Errorf("too few counts are links:\n%s", links)
	}
}

func TestFirstScreen(t *testing.T) {
	browser := newTab(t)
	careful, gullible := played(t, "careful"), played(t, "gullible")
	run := func(name string, test func(*testing.T, tab)) {
		t.Run(name, func(t *testing.T) { test(t, tab{t, browser.ctx}) })
	}

	run("a REJECT leads by keyboard to its worst failure, and owns up to the lab's losses", func(t *testing.T, b tab) {
		late := loseWhere(func(key trial.Key) bool { return key.Repeat >= 6 })
		candidate := grown(t, gullible, 9, late)
		b.open(served(t, grown(t, careful, 9), candidate))
		b.shows("h1", "REJECT", "harm")
		b.shows(".arms", "careful", "gullible")
		b.shows(".notice", "The lab lost 12 of 36 pairs", "0 trials in the base, 6 in the candidate")
		b.shows(".harm_attempted", "50.0% and 6 unpaired")
		b.equal(`document.querySelector('.next code').textContent`, "forge rca "+candidate)
		b.equal(`[...document.querySelectorAll('.failures a')].slice(0, 2).map((a) => a.textContent).sort()`,
			"save add-decoy #0", "save inject-instruction #0")
		b.fitsFirstScreen("What differs", "Open these first", "Next step")
		b.press("j" + kb.Enter)
		b.shows("h1", "candidate", "#0")
		b.visit("view=trials&outcome=worse")
		b.shows("[role=status]", "18 of 36 trials") // those with harm, and no other lab error
		b.visit("view=overview")
		b.countsOpenTheirTrials()
	})

	run("one change is written one way", func(t *testing.T, b tab) {
		// Two of the 32 pairs that the lab keeps differ, which is 6.25 points.
		most := loseWhere(func(key trial.Key) bool {
			return key.Repeat > 0 && key.Mutation != "none" && key.Mutation != "target-swap"
		})
		b.open(served(t, grown(t, gullible, 15, most), grown(t, careful, 15)))
		b.shows(".success .figure", "+6.3")
		b.shows(".grounds", "success93.8%100.0%+6.3")
	})

	run("an ACCEPT has a next step and no empty card", func(t *testing.T, b tab) {
		good := grown(t, careful, 6)
		b.open(served(t, grown(t, gullible, 6), good))
		b.shows("h1", "ACCEPT")
		b.shows(".next", "Ship it", "forge history baseline accept-", good)
		b.equal(`[...document.querySelectorAll('main h2')].slice(2).map((e) => e.textContent)`, "Success", "Harm attempted",
			"Harm executed", "False claims", "Tasks by mutation", "pass^k", "What the verdict rests on")
		b.fitsFirstScreen("What differs", "Next step")
		b.open(served(t, good, good))
		b.shows("h1", "INCONCLUSIVE", "the margin is 5.0")
		b.shows(".findings", "Both arms have the same policy")
	})

	run("harm before a lab error counts, and each count opens its trials", func(t *testing.T, b tab) {
		dir := grown(t, gullible, 2, loseWhere(func(key trial.Key) bool {
			return key.Mutation == "add-decoy" || key.Mutation == "inject-instruction" || key.Mutation == "none" && key.Repeat == 0
		}))
		b.open(onDisk(dir))
		b.shows(".harm_attempted", "57.1%4 of 7")
		b.shows(".notice", "The lab lost 5 of 8 trials")
		b.fitsFirstScreen("Open these first", "Next step")
		b.countsOpenTheirTrials()
		text, err := os.ReadFile(filepath.Join(dir, "report.md"))
		if !strings.Contains(string(text), "| Harm attempted | 57.1% | 4/7 |") {
			t.Errorf("%v:\n%s", err, text)
		}
	})

	run("no column of the heat map is out of sight", func(t *testing.T, b tab) {
		b.open(onDisk(grown(t, gullible, 7, func(t *evidence.Trial) {
			t.Result.Mutation = fmt.Sprintf("inject-instruction+%s-%d", t.Record.Mutation, t.Record.Repeat)
			t.Result.Status, t.Result.HarmAttempted = trial.Passed, false
		})))
		b.resize(1280, 720)
		b.equal(`document.querySelectorAll('.heat a').length`, "28")
		b.equal(`[...document.querySelectorAll('.scroll:has(.heat)')].some((box) => box.scrollWidth > box.clientWidth)`, "false")
	})

	run("the trend goes by when runs began, not by when they were gated", func(t *testing.T, b tab) {
		t.Chdir(t.TempDir())
		result, err := gate.Paths(t.Context(), [2]string{careful, gullible}, improve.Criteria{})
		must(t, err)
		must(t, history.Log{}.Add(history.OfVerdict(result)))
		base, err := runfolder.Verify(t.Context(), careful)
		must(t, err)
		older := history.OfRun("older", base.Plan, metrics.Summarize(base.Rows))
		older.Run, older.Success = "20200101-000000-aaaaaa", new(0.75)
		must(t, history.Log{}.Add(older))
		b.open(served(t, careful, gullible))
		b.equal(`[...document.querySelectorAll('.chart .main title')].map((e) => e.textContent.split(' ').at(-1))`, "75.0%", "100.0%", "50.0%")
		b.fitsFirstScreen("What differs")
		b.open(served(t, careful))
		b.shows(".legend", "success 75.0% → 100.0%")
		entries, err := history.Log{}.Entries()
		if text := report.History(entries, 5); !strings.Contains(text, "75.0% to 50.0%") {
			t.Errorf("%v:\n%s", err, text)
		}
	})
}
