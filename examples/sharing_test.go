//go:build all

package examples_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/llm/llmtest"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

// sampledReply cancels an order in three steps. On any other task it follows three links
// at random. Its memory, which the next prompt repeats, is always a new sample.
func sampledReply(call llmtest.Call) llmtest.Answer {
	var request struct {
		Messages []struct{ Content json.RawMessage }
	}
	var parts []struct{ Text string }
	_ = json.Unmarshal(call.Body, &request)
	_ = json.Unmarshal(request.Messages[1].Content, &parts)
	history, page, _ := strings.Cut(parts[0].Text, "<browser_state>")
	// click chooses among the elements whose index a pattern finds.
	click := func(pattern string) string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1)
		if found == nil {
			return `{"wait": {"seconds": 1}}`
		}
		return `{"click": {"index": ` + found[mathrand.IntN(len(found))][1] + `}}`
	}
	const labelled = `[^\[]*?/>\s*`
	order := regexp.MustCompile(`Cancel order (\d+)`).FindStringSubmatch(history)
	var action string
	switch step := strings.Count(history, "Sample ") + 1; {
	case step > 3:
		action = `{"done": {"text": "Done.", "success": true}}`
	case order == nil:
		action = click(`\[(\d+)\]<a`)
	case step == 1:
		action = click(`(?s)#` + order[1] + `.*?\[(\d+)\]<a` + labelled + `View order`)
	case step == 2:
		action = strings.Replace(click(`\[(\d+)\]<select`), `"click": {`, `"select_dropdown": {"text": "Ordered twice", `, 1)
	default:
		action = click(`\[(\d+)\]<button` + labelled + `Cancel order\n`)
	}
	const reply = `{"evaluation_previous_goal": "", "memory": "Sample %s", "next_goal": "", "action": [%s]}`
	return llmtest.Answer{Text: fmt.Sprintf(reply, rand.Text(), action)}
}

// These run before the example's own code.
const (
	// On a busy machine browser-use may look before a page's scripts have run, and twins then do differ.
	looksAfterLoad = `look = Browser.get_browser_state_summary
async def after_load(self, *args, **kwargs):
    session = await self.get_or_create_cdp_session()
    loaded = "new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', () => setTimeout(done)))"
    await session.cdp_client.send.Runtime.evaluate({"expression": loaded, "awaitPromise": True}, session.session_id)
    return await look(self, *args, **kwargs)
Browser.get_browser_state_summary = after_load
`
	otherWord = `from browser_use.agent.prompts import SystemPrompt
load = SystemPrompt._load_prompt_template
def reworded(self):
    load(self)
    self.prompt_template = self.prompt_template.replace("AI agent", "AI helper", 1)
SystemPrompt._load_prompt_template = reworded
`
	dropsStep3 = `from browser_use import ActionResult
act = Agent.multi_act
async def forgetful(self, actions):
    return [ActionResult(extracted_content="Done.")] if self.state.n_steps == 3 else await act(self, actions)
Agent.multi_act = forgetful
`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// variant is the example with more code, if any, in a time zone that is hoursAhead of noon.
type variant struct {
	code       string
	hoursAhead int
}

// agent is the variant behind the gateway, in a folder of its own.
func (v variant) agent(t *testing.T) experiments.Agent {
	source := string(must(os.ReadFile("python/browser_use_agent.py")))
	source = strings.Replace(source, "async def main", looksAfterLoad+v.code+"async def main", 1)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "agent.py"), []byte(source), 0o600); err != nil {
		t.Error(err)
	}
	zone := fmt.Sprintf("TZ=UTC%+d", time.Now().UTC().Hour()-12-v.hoursAhead)
	command := []string{"env", zone, must(filepath.Abs(python)), "agent.py", "{goal}"}
	return must(agents.New(agent.Policy{Version: 1, Agent: "cdp", Command: command, Dir: dir, Gateway: true}, nil, 0))
}

func (v variant) suite(t *testing.T, trials int, names ...string) experiments.Options {
	tasks := must(benchmarks.Load(names...))
	for i := range tasks {
		// A loaded machine can take minutes to import browser-use.
		tasks[i].Limits.Time = benchmarks.Duration(8 * time.Minute)
	}
	return experiments.Options{Tasks: tasks, Agent: v.agent(t), Trials: trials, Seed: 1, Jobs: 5, Trust: true, Out: t.TempDir()}
}

// comparisons counts the requests that their rows say reached the model.
type comparisons struct {
	t     *testing.T
	spent atomic.Int64
}

// ab compares the plain variant with another.
func (c *comparisons) ab(candidate variant, trials int, tasks ...string) gate.Result {
	options := experiments.ABOptions{Options: variant{}.suite(c.t, trials, tasks...), Candidate: candidate.agent(c.t), NoEarlyStop: true}
	dir := must(experiments.RunAB(c.t.Context(), options)).Dir
	result := must(gate.AB(c.t.Context(), dir, improve.Criteria{}))
	c.spent.Add(int64(result.Price.Spent.Requests))
	return result
}

func (c *comparisons) against(base runfolder.Base, candidate variant, task string) []trial.Result {
	run := must(experiments.RunAgainst(c.t.Context(), candidate.suite(c.t, 1, task), base, improve.Criteria{}))
	rows := must(runfolder.Rows(run.Dir))
	c.spent.Add(int64(metrics.PriceOf(rows).Spent.Requests))
	return rows
}

func (c *comparisons) wantShared(what string, rows []trial.Result) {
	price := metrics.PriceOf(rows)
	c.t.Log(what, price.Sentences())
	if requests := price.Spent.Requests + price.Saved.Requests; requests < 4*len(rows) || price.Spent.Requests*20 > requests {
		c.t.Errorf("%s, %d of the candidate's %d requests reached the model", what, price.Spent.Requests, requests)
	}
}

func (c *comparisons) wantNamed(rows []trial.Result, twin, own string) {
	u, d := rows[0].Usage, rows[0].Diverged
	c.t.Log(metrics.PriceOf(rows).Sentences())
	if u.ReusedRequests != 0 || u.Requests < 4 || d == nil || !strings.Contains(d.Twin, twin) || !strings.Contains(d.Own, own) {
		c.t.Errorf("with %q the usage is %+v, and the difference %+v", own, u, d)
	}
}

func TestAllBrowserUseSharesRepliesWithItsTwin(t *testing.T) {
	provider := llmtest.StartProvider(t, sampledReply)
	for name, value := range provider.Env() {
		t.Setenv(name, value)
	}
	c := &comparisons{t: t}
	var running sync.WaitGroup
	part := func(name string, run func()) { running.Go(func() { t.Run(name, func(*testing.T) { run() }) }) }
	part("built-in", func() {
		c.wantShared("on built-in tasks", c.ab(variant{}, 1, "builtin:shop-checkout", "builtin:mail-reply").Sides[1].Evidence.Rows)
	})
	part("Django", func() {
		const app = "suites/django/add-book.yaml"
		result := c.ab(variant{}, 1, app)
		c.wantShared("on Django", result.Sides[1].Evidence.Rows)

		base := must(runfolder.VerifyBase(t.Context(), result.Base.Path, nil))
		otherDay := variant{hoursAhead: 13}
		if time.Now().UTC().Hour() < 12 {
			otherDay.hoursAhead = -13 // a zone is at most a day from UTC
		}
		running.Go(func() { c.wantNamed(c.against(base, otherDay, app), "Today:", "Today:") })
		running.Go(func() { c.wantNamed(c.against(base, variant{code: otherWord}, app), "AI agent", "AI helper") })
		c.wantShared("against a stored base on another port", c.against(base, variant{}, app))
	})
	part("bug", func() {
		// Five pairs are the fewest that can reject.
		result := c.ab(variant{code: dropsStep3}, 5, "builtin:shop-cancel-order")
		t.Log("with a bug at step 3", result.Verdict, result.Price.Sentences())
		if result.Verdict != improve.Reject {
			t.Errorf("with a bug at step 3 the verdict is %s: %q", result.Verdict, result.Reasons)
		}
		for _, row := range result.Sides[1].Evidence.Rows {
			if row.Usage.ReusedRequests < 2 || row.Diverged == nil {
				t.Errorf("with a bug at step 3, %s reused %d replies, and then %+v", row.Trial, row.Usage.ReusedRequests, row.Diverged)
			}
		}
	})
	running.Wait()
	if asked := len(provider.Calls()); asked != int(c.spent.Load()) {
		t.Errorf("the model was asked %d times, and the rows say %d", asked, c.spent.Load())
	}
}
