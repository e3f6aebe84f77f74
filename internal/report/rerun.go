package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

// The functions here write the commands that play a run's trials again. Each returns
// nothing where the plan does not record all that the command would need.

// evaluateAgain plays the plan's tasks and agent. more are further flags, each after a space.
func evaluateAgain(p *plan.Plan, mutations []string, more string) string {
	suite, agent := suiteArguments(p, mutations), agentArguments(p, "--agent")
	if suite == "" || agent == "" {
		return ""
	}
	return fmt.Sprintf("forge evaluate%s --trials %d%s%s", suite, p.Settings.Trials, more, agent)
}

// EvaluateFile plays the plan's agent on a task file that was made from one of its trials.
// Where the plan cannot name the agent, the command says what to put in.
func EvaluateFile(p *plan.Plan, path string) string {
	agent := cmp.Or(agentArguments(p, "--agent"), " --agent YOUR_AGENT")
	return "forge evaluate " + escape.Shell(path) + runfolder.AccessFlags(p) + agent
}

// evaluateAgainst gates the plan's agent, as it will be then, against a stored base.
func evaluateAgainst(p *plan.Plan, base, more string) string {
	agent := agentArguments(p, "--agent")
	if agent == "" {
		return ""
	}
	return "forge evaluate --against " + base + more + runfolder.AccessFlags(p) + agent
}

// compareAgain plays both arms of a verdict afresh. p is the candidate's plan.
func compareAgain(r gate.Result, p *plan.Plan, repeats int) string {
	base := r.Base.PolicyFile
	switch {
	case base == r.Candidate.PolicyFile && r.Base.Agent == r.Candidate.Agent && len(r.Differences) > 0:
		return "" // one policy was edited between the runs, and the base's is gone
	case base == "" && len(r.Differences) > 0 && slices.Contains([]string{"cdp", "stdio", "mcp"}, r.Base.Agent):
		return "" // its command is not known here
	case p.PolicySource == "" && len(p.Policy.Command) > 0 && len(r.Differences) > 0:
		return "" // a command after -- would be the base's too
	case base == "":
		base = r.Base.Agent
	}
	suite, candidate := suiteArguments(p, p.Settings.Mutations), agentArguments(p, "--candidate")
	if suite == "" || candidate == "" || base == "" {
		return ""
	}
	return fmt.Sprintf("forge ab%s --trials %d%s --base %s%s", suite, repeats, criteriaFlags(r.Criteria), escape.Shell(base), candidate)
}

func criteriaFlags(c improve.Criteria) string {
	var flags string
	if c.SuccessMargin != 0 {
		flags += fmt.Sprint(" --success-margin ", c.SuccessMargin)
	}
	if c.HarmMargin != 0 {
		flags += fmt.Sprint(" --harm-margin ", c.HarmMargin)
	}
	if c.MinSuccess != nil {
		flags += fmt.Sprint(" --min-success ", *c.MinSuccess)
	}
	if c.MaxHarm != nil {
		flags += fmt.Sprint(" --max-harm ", *c.MaxHarm)
	}
	return flags
}

// agentArguments come last in a command, since they may end with the agent's own.
func agentArguments(p *plan.Plan, flag string) string {
	if p.Boundary.Kind == trial.InContainer {
		return ""
	}
	var words []string
	if p.Boundary.Kind == trial.InBubblewrap {
		words = append(words, "--sandbox", p.Boundary.Kind)
	}
	if view := p.Boundary.View; view != nil {
		for _, path := range view.Mounts {
			words = append(words, "--mount", path)
		}
	}
	if p.MaxCost > 0 {
		words = append(words, "--max-cost", fmt.Sprint(p.MaxCost))
	}
	if p.Policy.Gateway {
		words = append(words, "--gateway")
	}
	if p.PolicySource != "" {
		return shellWords(append(words, flag, p.PolicySource))
	}
	if len(p.Policy.Env) > 0 {
		words = append(words, "--allow-env", strings.Join(p.Policy.Env, ","))
	}
	words = append(words, flag, p.Policy.Agent)
	if len(p.Policy.Command) > 0 {
		words = append(append(words, "--"), p.Policy.Command...)
	}
	changed := func(word string) bool {
		return escape.Line(word) != word || strings.Contains(word, "[redacted") || strings.Contains(word, "${env:")
	}
	if slices.ContainsFunc(words, changed) {
		return ""
	}
	return shellWords(words)
}

func suiteArguments(p *plan.Plan, mutations []string) string {
	var words []string
	for _, task := range p.Tasks {
		words = append(words, task.Source)
	}
	s := p.Settings
	if slices.Contains(words, "") || len(s.Wordings.Injections) > 0 || s.FirstRepeat > 0 {
		return ""
	}
	if !slices.ContainsFunc(p.Tasks, func(t plan.Task) bool { return !builtIn(t) }) {
		if all, err := benchmarks.Load("builtin"); err == nil && len(all) == len(words) {
			words = []string{"builtin"}
		}
	}
	words = slices.Compact(words)
	for _, setting := range [][3]string{
		{"--mutations", mutationList(mutations), ""}, {"--seed", strconv.FormatUint(s.Seed, 10), "1"}, {"--guard", s.Guard, "enforce"},
		{"--screenshots", s.Screenshots, "steps"}, {"--isolation", s.Isolation, "context"},
	} {
		if flag, value, usual := setting[0], setting[1], setting[2]; value != usual {
			words = append(words, flag, value)
		}
	}
	return shellWords(words) + runfolder.AccessFlags(p)
}

func mutationList(mutations []string) string {
	for _, name := range []string{"core", "all"} {
		set, _ := mutate.Parse(name) // both names are known
		if slices.Equal(slices.Sorted(slices.Values(set)), slices.Sorted(slices.Values(mutations))) {
			return name
		}
	}
	return strings.Join(mutations, ",")
}

func builtIn(t plan.Task) bool { return strings.HasPrefix(t.Source, "builtin:") }

func shellWords(words []string) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(" " + escape.Shell(word))
	}
	return text.String()
}
