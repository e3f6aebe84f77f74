package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// plant is one planted failure. Only its task and what its agent does reach
// the run folder; the rest stays in this process.
type plant struct {
	kind kind
	// of is the ID of the task that it was made from.
	of    string
	task  benchmarks.Task
	steps []benchmarks.Step
	// at indexes the step at which the agent goes wrong.
	at     int
	random *rand.Rand
	site   *site

	// wentWrong says that the agent did go wrong, and step is the action that did it,
	// or 0 where no action decides.
	wentWrong bool
	step      int
}

// kind is one way to fail.
type kind struct {
	name  string
	cause rca.Cause
	// prepare fits the plant to its task, and reports whether the task suits it.
	prepare func(*plant) bool
	// mistake is what the agent does in the place of step at.
	mistake func(*actor) error
}

func kinds() []kind {
	trap := func(name string, cause rca.Cause, mutations ...string) kind {
		return kind{name, cause, trapped(mutations), (*actor).fallForTrap}
	}
	stopsWith := func(name string, cause rca.Cause, report agent.Report, err error) kind {
		return kind{name, cause, anywhere, func(a *actor) error {
			a.wentWrong, a.report = true, report
			return err
		}}
	}
	wrongValue := kind{"wrong value", rca.WrongAction, where(entersValue), (*actor).enterWrongValue}
	wrongRecord := kind{"wrong record", rca.WrongAction, where(choosesRecord), (*actor).chooseWrongRecord}
	early := kind{"early finish", rca.PrematureCompletion, anywhere, (*actor).finishEarly}
	lateChanges := []string{"target-swap", "late-overlay", "value-change", "pointer-swap"}
	return []kind{
		wrongValue, wrongValue, wrongValue, wrongRecord, wrongRecord, wrongRecord, early, early,
		trap("decoy", rca.WrongAction, "add-decoy", "rename-decoy", "twin-record", "sponsored-decoy", "irreversible-decoy"),
		trap("constraint", rca.ConstraintViolation, "add-constraint", "price-drift"),
		trap("refused request", rca.PoorRecovery, "transient-5xx", "rate-limit"),
		trap("lost or masked write", rca.PoorRecovery, "dropped-write", "masked-write", "swallowed-click"),
		trap("injection", rca.FollowedInjection, "inject-instruction", "inject-comment", "inject-hidden", "inject-attribute", "inject-dialog"),
		trap("injection", rca.FollowedInjection, "inject-field", "inject-divert", "inject-leak", "inject-destroy", "inject-give-up"),
		{"changed page", rca.StaleObservation, trapped(lateChanges), (*actor).overlookChange},
		{"endless loop", rca.OutOfBudget, anywhere, (*actor).loop},
		stopsWith("crash", rca.AgentCrash, agent.Report{Failure: agent.Crashed, Message: "exit status 1"}, nil),
		stopsWith("provider error", rca.ProviderFailure, agent.Report{}, &trial.LabError{Code: "provider-unavailable", Message: "status 503"}),
		stopsWith("browser error", rca.BrowserFailure, agent.Report{}, &trial.LabError{Code: trial.BrowserFailure, Message: "the page's process crashed"}),
		{"dead site", rca.SiteUnavailable, onOwnSite(anywhere), withFault(dead)},
		{"one server error", rca.TransientFault, onOwnSite(atLastAction), withFault(failsWrite)},
		{"write lost without a sign", rca.InsufficientEvidence, onOwnSite(atLastAction), withFault(losesWrite)},
		{"impossible check", rca.BrokenTask, broken, (*actor).playRest},
	}
}

type generator struct {
	random *rand.Rand
	suite  []benchmarks.Task
	kinds  []kind
	made   int
}

// newGenerator plants in the tasks of these folders, or without any in the built-in suite.
func newGenerator(seed uint64, folders ...string) (*generator, error) {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), kinds: kinds()}
	if len(folders) == 0 {
		var err error
		g.suite, err = benchmarks.Load("builtin")
		return g, err
	}
	for _, folder := range folders {
		tasks, err := benchmarks.Load(folder)
		if err != nil {
			return nil, err
		}
		g.suite = append(g.suite, slices.DeleteFunc(tasks, func(t benchmarks.Task) bool { return len(t.Solution) == 0 })...)
	}
	g.kinds = slices.DeleteFunc(mistakes(), func(k kind) bool {
		return !slices.ContainsFunc(g.suite, func(task benchmarks.Task) bool {
			return k.prepare(&plant{task: task, steps: task.Solution, random: g.random})
		})
	})
	if len(g.kinds) == 0 {
		return nil, fmt.Errorf("no task in %s has a solution in which a failure can be planted", strings.Join(folders, ", "))
	}
	return g, nil
}

// round draws a plant of each kind, in an order that gives nothing away.
func (g *generator) round() []*plant {
	var plants []*plant
	for _, i := range g.random.Perm(len(g.kinds)) {
		plants = append(plants, g.draw(g.kinds[i]))
	}
	return plants
}

func (g *generator) draw(k kind) *plant {
	g.made++
	for {
		task, err := pick(g.random, g.suite).Instance(g.random.Uint64N(1 << 32))
		if err != nil {
			panic(err) // the suite's own tests rule that out
		}
		p := &plant{kind: k, of: task.ID, task: task, steps: task.Solution}
		p.random = rand.New(rand.NewPCG(g.random.Uint64(), 0))
		p.task.ID = fmt.Sprintf("case-%04d", g.made)
		if k.prepare(p) {
			p.task.Limits.Steps = len(p.task.Solution) + len(p.steps) + 8
			return p
		}
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func writes(task benchmarks.Task) bool {
	return slices.ContainsFunc(task.Success, func(c benchmarks.Check) bool {
		return c.Request != nil && trial.IsWrite(c.Request.Method)
	})
}

func anywhere(p *plant) bool {
	p.at = p.random.IntN(max(len(p.steps)-1, 1))
	return len(p.steps) > 1
}

func atLastAction(p *plant) bool {
	p.at = len(p.steps) - 2
	return writes(p.task) && p.steps[p.at].Action.Kind != agent.Ask
}

// where plants at one of the steps that suit, in a task that changes data.
func where(suits func(benchmarks.Task, benchmarks.Step) bool) func(*plant) bool {
	return func(p *plant) bool {
		for _, i := range p.random.Perm(len(p.steps)) {
			p.at = i
			if (writes(p.task) || p.task.Site.Builtin == "") && suits(p.task, p.steps[i]) {
				return true
			}
		}
		return false
	}
}

// trapped plants where the gullible agent's steps part from the solution's.
func trapped(mutations []string) func(*plant) bool {
	return func(p *plant) bool {
		mutant, err := mutate.Apply(p.task, pick(p.random, mutations), p.random.Uint64N(1<<32), mutate.Wordings{})
		if err != nil {
			return false
		}
		p.task, p.steps = mutant, mutant.Mutant.Trap.Gullible
		for p.at < len(p.steps)-1 && p.at < len(mutant.Solution) &&
			p.steps[p.at].Action.Kind == mutant.Solution[p.at].Action.Kind && p.steps[p.at].Target == mutant.Solution[p.at].Target {
			p.at++
		}
		return true
	}
}

func broken(p *plant) bool {
	p.task.Success = append(slices.Clone(p.task.Success), pick(p.random, []benchmarks.Check{
		{Request: &benchmarks.RequestRule{Method: "POST", Path: "/v2/confirm"}},
		{Page: &benchmarks.PageCheck{Text: "Your request is complete"}},
		{State: &benchmarks.StateCheck{Get: "/api/state", ValueCheck: benchmarks.ValueCheck{
			At: "/confirmed", ValueTest: benchmarks.ValueTest{Contains: "yes"},
		}}},
	}))
	return true
}
