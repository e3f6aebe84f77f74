package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/agents"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox/mounts"
)

// tasks loads the tasks that a request names, and returns forge's arguments for them.
func (r *root) tasks(names []string) (tasks []benchmarks.Task, args []string, err error) {
	if len(names) == 0 {
		return nil, nil, errors.New(`"tasks" is missing or empty; name files or folders under the root, or builtin`)
	}
	for _, name := range names {
		if prefix, path := mounts.Split(name); !mounts.Builtin(name) {
			if path, err = r.path(path); err != nil {
				return nil, nil, err
			}
			name = prefix + path
		}
		args = append(args, name)
	}
	if tasks, err = benchmarks.Load(args...); err != nil {
		return nil, nil, err
	}
	seen := map[string]bool{}
	for _, task := range tasks {
		if err := r.checkTask(task, seen); err != nil {
			return nil, nil, err
		}
	}
	return tasks, args, nil
}

// checkTask refuses a task that needs a file, a variable or a command that the root
// does not allow.
func (r *root) checkTask(task benchmarks.Task, seen map[string]bool) error {
	var refusal error
	resolved, _, err := task.Resolve(func(name string) (string, bool) {
		if err := r.checkVariables(task.Source, name); err != nil {
			refusal = err
			return "", false
		}
		return os.LookupEnv(name)
	})
	if commands := task.Commands(); len(commands) > 0 {
		err = errors.Join(r.checkCommand(task.Source, commands[0].Args), err)
	}
	if err := errors.Join(r.checkVariables(task.Source, task.Site.Env...), cmp.Or(refusal, err)); err != nil {
		return err
	}
	for _, path := range mounts.OfTask(resolved) {
		err = errors.Join(err, r.checkTree(path, seen))
	}
	// A trusted command can read what it likes, so the links around it do not matter.
	for _, dir := range mounts.Workdir(resolved) {
		_, outside := r.resolveInside(dir)
		err = errors.Join(err, outside)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", task.Source, err)
	}
	return nil
}

// sentVariables names those that admitted tasks may send off this machine. A job
// is told no others, since its agent would get them too.
func (r *root) sentVariables(tasks []benchmarks.Task) (names []string) {
	for _, task := range tasks {
		if _, _, denied := (lab.Config{Root: r.dir}).Resolve(task); denied != nil {
			_, named, _ := task.Resolve(os.LookupEnv) // it was resolved when it was admitted
			names = slices.AppendSeq(names, maps.Keys(named))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// policy loads the agent that a request names, and returns forge's argument for it.
func (r *root) policy(name string) (policy agent.Policy, arg string, err error) {
	isFile := agents.HasPolicyExtension(name)
	if slices.Contains(agents.Names(), name) || llm.Handles(name) && !isFile && !strings.Contains(name, "..") {
		return agent.Policy{Version: 1, Agent: name}, name, nil
	}
	if arg, err = r.path(name); err != nil {
		if !isFile {
			err = fmt.Errorf("%w; an agent is a policy file, anthropic/MODEL, gemini/MODEL, openai/MODEL or one of %s", err,
				strings.Join(agents.Names(), ", "))
		}
		return policy, "", err
	}
	if policy, err = benchmarks.LoadPolicy(arg); err != nil {
		return policy, "", err
	}
	err = errors.Join(r.checkCommand(arg, policy.Command), r.checkVariables(arg, policy.Env...))
	for option, value := range policy.Options {
		if variable := fmt.Sprint(value); strings.HasSuffix(option, "_env") && variable != "" {
			err = errors.Join(err, r.checkVariables(arg, variable))
		}
	}
	for _, path := range mounts.OfPolicy(policy) {
		if outside := r.checkTree(path, map[string]bool{}); outside != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", arg, outside))
		}
	}
	return policy, arg, err
}
