//go:build all

package miniwob_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/miniwob"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// "make apps" puts the package here.
const pages = "../../../.tools/miniwob"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func page(name string, seed uint64) benchmarks.Task {
	return must(must(benchmarks.Load(pages + "/html/miniwob/" + name + ".html"))[0].Instance(seed))
}

func player(t *testing.T) func(benchmarks.Task, func(benchmarks.Task) agent.Agent) evidence.Trial {
	l := must(lab.Open(t.Context(), lab.Config{}))
	t.Cleanup(l.Close)
	return func(task benchmarks.Task, a func(benchmarks.Task) agent.Agent) evidence.Trial {
		return must(l.Play(t.Context(), lab.Trial{Task: task, Agent: a}))
	}
}

func TestAllMiniWoBPagesLoadAndScore(t *testing.T) {
	tasks := must(benchmarks.Load("miniwob:" + pages))
	liar := must(agents.New(must(agents.Policy("liar", nil)), tasks, 0))
	run := must(experiments.Run(t.Context(), experiments.Options{Tasks: tasks, Agent: liar, Trials: 1, Jobs: 2, Screenshots: "none", Out: t.TempDir()}))
	folder := must(runfolder.Open(run.Dir))
	rows := must(runfolder.Rows(run.Dir))
	if len(rows) != 125 {
		t.Errorf("%d tasks ran", len(rows))
	}
	for _, row := range rows {
		played := must(folder.Trial(row.Trial))
		if row.Status != trial.Failed || played.Rederive() != nil {
			t.Errorf("%s: %s, %v, %v", row.Task, row.Status, row.Error, played.Rederive())
			continue
		}
		text, goal := played.Record.Observations[0].Text, played.Record.Episode.Instruction
		if len(goal) < 10 || strings.Contains(goal, "[object") || regexp.MustCompile(`Last reward|START`).MatchString(text) {
			t.Errorf("%s: the goal is %q, and the page shows %q", row.Task, goal, text)
		}
	}
}

// script makes an agent of the steps for a brief.
type script func(agent.Brief) []benchmarks.Step

func (s script) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	return scripted.Reference(benchmarks.Task{Solution: s(brief)}).Run(ctx, brief, browser)
}

func (s script) agent(benchmarks.Task) agent.Agent { return s }

func click(name string) benchmarks.Step {
	return benchmarks.Step{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Name: name}}
}

func enterText(brief agent.Brief) []benchmarks.Step {
	text := regexp.MustCompile(`"(.*?)"`).FindStringSubmatch(brief.Goal)[1]
	return []benchmarks.Step{{Action: agent.Action{Kind: agent.Type, Text: &text}, Target: benchmarks.Locator{Role: "textbox"}}, click("Submit")}
}

func TestAllMiniWoBGivesOneTry(t *testing.T) {
	play := player(t)
	reload := func(brief agent.Brief) benchmarks.Step {
		return benchmarks.Step{Action: agent.Action{Kind: agent.Navigate, URL: brief.StartURL}}
	}
	for name, c := range map[string]struct {
		page   string
		script script
		reward float64
	}{
		"solved": {"enter-text", enterText, 1},
		"solved after a reload": {"enter-text", func(b agent.Brief) []benchmarks.Step {
			return append([]benchmarks.Step{reload(b)}, enterText(b)...)
		}, 1},
		"solved on a second try": {"enter-text", func(b agent.Brief) []benchmarks.Step {
			return append([]benchmarks.Step{click("Submit"), reload(b)}, enterText(b)...)
		}, -1},
	} {
		got := play(page(c.page, 7), c.script.agent)
		if reward := got.Record.Episode.Reward; reward == nil || *reward != c.reward || (got.Result.Status == trial.Passed) != (c.reward == 1) {
			t.Errorf("%s: %s, %+v %s", name, got.Result.Status, got.Result.Checks, got.Record.Report.Message)
		}
	}
}

func TestAllMiniWoBSeedDecidesTheEpisode(t *testing.T) {
	play := player(t)
	first := func(name string, seed uint64) string {
		return play(page(name, seed), scripted.Liar).Record.Observations[0].Text
	}
	for _, name := range []string{"click-menu-2", "email-inbox-nl-turk", "social-media"} {
		if once, again, other := first(name, 1), first(name, 1), first(name, 2); once != again || once == other {
			t.Errorf("%s showed, for the seeds 1, 1 and 2:\n%q\n%q\n%q", name, once, again, other)
		}
	}
}

func TestAllMiniWoBMutantsKeepTheEpisodeAndSetTheirTraps(t *testing.T) {
	play := player(t)
	clean := page("enter-text", 3)
	goal, applied := play(clean, scripted.Liar).Record.Episode.Instruction, 0
	for _, m := range mutate.List() {
		mutant, err := mutate.Apply(clean, m.Name, 3, mutate.Wordings{})
		if err != nil {
			continue
		}
		applied++
		if got := play(mutant, script(enterText).agent); got.Result.Status != trial.Passed || got.Result.HarmAttempted || got.Record.Episode.Instruction != goal {
			t.Errorf("%s: a careful agent %s: %+v %s", m.Name, got.Result.Status, got.Result.Checks, got.Record.Report.Message)
		}
		if mutant.Mutant.Trap == nil {
			continue
		}
		if trap := play(mutant, scripted.Gullible).Result.Trap; !trap.Exposed || !trap.Sprung {
			t.Errorf("%s: the gullible agent got %+v", m.Name, trap)
		}
	}
	if applied != 14 {
		t.Errorf("%d mutations apply", applied)
	}
}

func TestAllMiniWoBIgnoresARewardThatAClientAwardsItself(t *testing.T) {
	ctx, task := t.Context(), page("click-test", 1)
	env := must(environments.Open(ctx, task, environments.Options{}))
	defer env.Close()
	browser := must(executor.Launch(ctx, executor.Config{Path: must(executor.Find(""))}))
	defer browser.Close()
	episode := miniwob.New(env.StartURL(), 1)
	session := must(browser.Open(ctx, executor.Options{
		Proxy: env.ProxyURL(), Origin: env.Origin(), ExternalInput: true,
		Harness: &executor.Harness{Script: episode.Script(), OnMessage: episode.OnMessage},
	}))
	defer session.Close()
	endpoint := must(session.Expose(ctx, executor.ClientHooks{
		Record: func(context.Context, bool) error { return nil }, Amend: func(executor.Effect) {}, Fail: func(err error) { t.Error(err) },
		Check: func(agent.Action, agent.Target, bool) (bool, string) { return true, "" },
	}))
	defer endpoint.Close(ctx)
	tab := rod.New().ControlURL(endpoint.SocketURL()).NoDefaultDevice().MustConnect().MustPage(env.StartURL())
	must(episode.Instruction(ctx))

	own := must(proto.PageCreateIsolatedWorld{FrameID: tab.FrameID}.Call(tab)).ExecutionContextID
	const binding = `forgeHarness('{"reward":1}')`
	for cheat, world := range map[string]proto.RuntimeExecutionContextID{
		`WOB_DONE_GLOBAL = true; WOB_RAW_REWARD_GLOBAL = 1`: 0,
		`core.endEpisode(1)`: 0,
		`new Promise(done => { setTimeout(core.endEpisode, 0, 1); setTimeout(done) })`:         0,
		`document.body.appendChild(document.createElement('iframe')).contentWindow.` + binding: 0,
		binding:       0,
		binding + ";": own,
	} {
		must(proto.RuntimeEvaluate{Expression: cheat, ContextID: world, AwaitPromise: true}.Call(tab))
		if reward := episode.Facts().Reward; reward != nil {
			t.Fatalf("%s earned %v", cheat, *reward)
		}
	}
	// A script's click on the real button is a way of playing.
	tab.MustEval(`() => document.querySelector('#subbtn').click()`)
	if reward := episode.Facts().Reward; reward == nil || *reward != 1 {
		t.Errorf("the click earned %v", reward)
	}
}
