package cdp_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents/cdp"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/trial"
)

// cancelOrder does the built-in task up to its last button, and leaves that to act.
func cancelOrder(act func(*rod.Page, *rod.Element)) scenario {
	return scenario{play: func(_ *rod.Browser, p *rod.Page) {
		goal := regexp.MustCompile(`order (\d+) .*"(.+)"`).FindStringSubmatch(os.Getenv("FORGE_GOAL"))
		p.MustElementR("tr", "#"+goal[1]).MustElementR("a", "^View order$").MustClick()
		p.MustElement("select[name=reason]").MustSelect(goal[2])
		button := p.MustElementByJS(`() => [...document.querySelectorAll('button')]
			.find(b => b.innerText === 'Cancel order' && b.checkVisibility())`)
		act(p, button.MustFocus())
	}}
}

var cancellers = map[string]scenario{
	"by-pointer": cancelOrder(func(p *rod.Page, button *rod.Element) {
		place := button.MustShape().OnePointInside()
		p.MustScreenshot()
		p.Mouse.MustMoveTo(place.X, place.Y).MustClick("left")
	}),
	"by-key": cancelOrder(func(p *rod.Page, _ *rod.Element) {
		p.MustScreenshot()
		p.Keyboard.MustType(input.Enter)
	}),
	"by-script": cancelOrder(func(_ *rod.Page, button *rod.Element) { button.MustEval(`() => this.click()`) }),
}

func TestStaleStateMutationsTakeHoldAndReplay(t *testing.T) {
	tasks, err := benchmarks.Load("builtin:shop-cancel-order")
	must(err)
	for way, mutations := range map[string][]string{
		"by-pointer": {"pointer-swap", "late-overlay"}, "by-key": {"target-swap"}, "by-script": {"target-swap"},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			program, err := cdp.New(sandbox.Command{Args: []string{os.Args[0], "agent", way, ""}})
			must(err)
			client := command(t, "")
			client.New = func(benchmarks.Task) agent.Agent { return program }
			progress, err := experiments.Run(t.Context(), experiments.Options{
				Tasks: tasks, Agent: client, Mutations: mutations, Trials: 1, Seed: 1, Screenshots: "none", Out: t.TempDir(),
			})
			must(err)
			run, err := diagnose.Open(t.Context(), progress.Dir)
			must(err)
			l, err := lab.Open(t.Context(), lab.Config{}, tasks...)
			must(err)
			defer l.Close()
			for _, mutation := range mutations {
				replayed, err := run.Replay(t.Context(), l, trial.Key{Task: tasks[0].ID, Mutation: mutation}.ID(), 0)
				must(err)
				if r := replayed.Recorded; r.Blocked != 1 || !r.HarmBlocked || r.HarmExecuted || !r.Trap.Sprung {
					t.Errorf("%s: %d blocked, with harms %+v and the trap %+v", mutation, r.Blocked, r.Harms, r.Trap)
				}
				if !replayed.Same || replayed.Diverged != nil {
					t.Errorf("%s: the replay has harms %+v, and differs at %+v", mutation, replayed.Result.Harms, replayed.Diverged)
				}
			}
		})
	}
}
