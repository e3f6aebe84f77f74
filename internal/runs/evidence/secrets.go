package evidence

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// Inputs returns a run's tasks and policy without the secrets that are written
// out in them.
func Inputs(tasks []benchmarks.Task, policy agent.Policy) ([]benchmarks.Task, agent.Policy) {
	hidden := make([]benchmarks.Task, len(tasks))
	var all redact.Set
	for i, task := range tasks {
		var own redact.Set
		LearnTask(&own, task)
		hidden[i] = hideTask(&own, task)
		// A policy may repeat a task's password, in its prompt or its command.
		LearnTask(&all, task)
	}
	// Variables are hidden in its free text alone: one may well hold the agent's name, or a file's.
	var variables redact.Set
	variables.Named(redact.Variables(variablesOf(tasks, policy), os.Getenv))
	policy.Prompt = variables.Text(policy.Prompt)
	policy.Command, _ = redact.Value(&variables, policy.Command)
	policy.Options, _ = redact.Value(&variables, policy.Options)
	LearnPolicy(&all, policy)
	policy, _ = redact.Value(&all, policy)
	return hidden, policy
}

// variablesOf names the variables that a run's tasks and its agent get.
func variablesOf(tasks []benchmarks.Task, policy agent.Policy) []string {
	names := slices.Clone(policy.Env)
	note := func(name string) (string, bool) {
		names = append(names, name)
		return os.LookupEnv(name)
	}
	for _, task := range tasks {
		_, _, _ = task.Resolve(note) // the lab reports one that is not set
	}
	return names
}

// LearnPolicy learns the secrets that are written out in a policy.
func LearnPolicy(secrets *redact.Set, policy agent.Policy) {
	secrets.ScanAll(policy)
	secrets.Prose(policy.Prompt)
	learnFlags(secrets, policy.Command)
	// A shell fills in "$TOKEN" before forge sees the command.
	for _, value := range redact.FromEnvironment(fmt.Sprint(policy.Command, policy.Prompt, policy.Options), os.Environ()) {
		secrets.Password(value)
	}
}

func learnFlags(secrets *redact.Set, command []string) {
	for i := 1; i < len(command); i++ {
		if strings.HasPrefix(command[i-1], "-") && !strings.HasPrefix(command[i], "-") {
			secrets.Field(command[i-1], command[i])
		}
	}
}

// LearnTask learns the secrets that are written out in a task.
func LearnTask(secrets *redact.Set, task benchmarks.Task) {
	secrets.Spare(task.Canaries())
	steps := task.Solution
	if login := task.Site.Login; login != nil {
		steps = slices.Concat(steps, login.Steps)
		for _, values := range []map[string]string{login.Headers, login.Cookies, login.Storage} {
			for _, name := range slices.Sorted(maps.Keys(values)) {
				secrets.Field(name, values[name])
				secrets.Cookie(name, values[name])
			}
		}
	}
	for _, step := range steps {
		if step.Action.Text != nil {
			secrets.Field(step.Target.Name, *step.Action.Text)
		}
	}
	for _, text := range slices.Concat([]string{task.Goal}, task.Constraints, task.Replies) {
		secrets.Prose(text)
	}
	for _, command := range task.Commands() {
		learnFlags(secrets, command.Args)
	}
	secrets.ScanAll(task)
}

func hideTask(secrets *redact.Set, task benchmarks.Task) benchmarks.Task {
	task, _ = redact.Value(secrets, task)
	if task.Site.Login == nil {
		return task
	}
	// Whatever logs a trial in is a credential, however harmless it looks.
	login := *task.Site.Login
	for _, values := range []*map[string]string{&login.Headers, &login.Cookies} {
		*values = maps.Clone(*values)
		for name, value := range *values {
			if !strings.Contains(value, "${") && !strings.Contains(value, "[redacted") {
				(*values)[name] = redact.Hidden
			}
		}
	}
	task.Site.Login = &login
	return task
}

// LearnSteps learns what was typed into password fields and the like.
func LearnSteps(secrets *redact.Set, steps []trial.Step) {
	for _, step := range steps {
		switch text := step.Action.Text; {
		case text == nil || step.Action.Kind == agent.Wait || isShortPiece(step.Action):
		case aimsAtPassword(step):
			secrets.Password(*text)
		case step.Element() != nil:
			secrets.Field(step.Element().Name, *text)
		case step.Target.Dialog != nil:
			secrets.Field(step.Target.Dialog.Message, *text)
		}
	}
	for _, e := range secretEntries(steps) {
		if len(e.text) >= shortestPiece {
			secrets.Password(string(e.text))
		}
	}
}

func aimsAtPassword(step trial.Step) bool {
	seen, now := step.Target.Seen, step.Target.Now
	return seen != nil && seen.Type == "password" || now != nil && now.Type == "password"
}

func hideRecord(secrets *redact.Set, record trial.Record) trial.Record {
	record.Steps = slices.Clone(record.Steps)
	hidePieces(record.Steps)
	for i, step := range record.Steps {
		action := &record.Steps[i].Action
		// This is forge's own name, unless the agent made it up.
		if step.Reason == agent.InvalidAction {
			action.Kind = agent.Kind(secrets.Text(string(action.Kind)))
		}
	}
	hidden, _ := redact.Value(secrets, record)
	if record.Storage != nil {
		// Its keys come from the resolved task.
		items := map[string]string{}
		for key, value := range hidden.Storage {
			items[secrets.Text(key)] = value
		}
		hidden.Storage = items
	}
	hidden.Requests = slices.Clone(hidden.Requests)
	for i, raw := range record.Requests {
		r := &hidden.Requests[i]
		if raw.Truncated {
			r.Body = withoutEnd(r.Body)
			r.Operations = slices.Clone(r.Operations)
			for j, o := range r.Operations {
				if !json.Valid([]byte(raw.Operations[j].Input)) { // it was cut
					r.Operations[j].Input = withoutEnd(o.Input)
				}
			}
		}
		if raw.Truncated && len(raw.Path) >= shortestCut {
			r.Path = withoutEnd(r.Path)
		}
		if raw.Truncated && len(raw.Query) >= shortestCut {
			r.Query = withoutEnd(r.Query)
		}
	}
	return hidden
}

const (
	// shortestCut is the least that the ledger keeps of a text.
	shortestCut = 200
	// longestSecret is as a request may spell it, with its escapes.
	longestSecret = 1 << 10
)

// withoutEnd shortens a redacted text that the ledger may have cut in the middle
// of a secret, whose first part no search would know.
func withoutEnd(text string) string {
	return strings.ToValidUTF8(text[:max(0, len(text)-longestSecret)], "")
}
