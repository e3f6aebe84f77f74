package tune

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/forge/forge/agent"
)

// fixedOptions say where a key is sent and what a token is taken to cost.
var fixedOptions = []string{"base_url_env", "api_key_env", "input_price", "output_price"}

// checkProposal says why a policy may not be proposed in place of another. Every proposal
// passes through it, whoever made it. Tasks and checks are not in a policy at all.
func checkProposal(old, proposed agent.Policy) error {
	var faults []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	was, now := old.Guard, proposed.Guard
	refuse(was.Mode != now.Mode, "it changes the guard's mode")
	refuse(!subset(was.Risky, now.Risky), "it loosens the guard: a phrase is gone from guard.risky")
	refuse(!subset(now.Safe, was.Safe), "it loosens the guard: guard.safe has a new name")
	refuse(!subset(now.Approve, was.Approve), "it loosens the guard: guard.approve has a new approval")

	refuse(old.Agent != proposed.Agent || old.Version != proposed.Version, "it changes the agent")
	refuse(!slices.Equal(old.Command, proposed.Command) || !slices.Equal(old.Files, proposed.Files), "it changes the command or its files")
	refuse(!slices.Equal(old.Env, proposed.Env), "it changes the variables that the agent may read")
	for _, name := range fixedOptions {
		refuse(!reflect.DeepEqual(old.Options[name], proposed.Options[name]), "it changes the option %s", name)
	}
	a, b := old.Budget, proposed.Budget
	for _, limit := range [][2]float64{{float64(a.Tokens), float64(b.Tokens)}, {float64(a.Requests), float64(b.Requests)}, {a.Cost, b.Cost}} {
		refuse(limit[0] > 0 && (limit[1] <= 0 || limit[1] > 2*limit[0]), "it lifts a budget, or more than doubles it")
	}
	// The gate would measure only noise, and spend a share of the error budget on it.
	unread := old.Prompt != proposed.Prompt || old.Strategy != proposed.Strategy || a != b
	refuse(unread && !isModel(old), "only a model that forge calls has a prompt, a strategy and a budget")
	newOptions := len(old.Options)+len(proposed.Options) > 0 && !reflect.DeepEqual(old.Options, proposed.Options)
	refuse(newOptions && old.Agent != "baseline" && !isModel(old), "this agent reads no options")
	return errors.Join(faults...)
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}
