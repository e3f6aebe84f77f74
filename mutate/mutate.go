// Package mutate turns a task into a harder one. A mutation is pure: from the
// task and a seed it derives page edits, faults, harm rules and a new solution.
// It knows nothing of the app but what the task's solution and checks give away.
package mutate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/trial"
)

// Quick names a few mutations that show the range, in the form that [Parse] reads.
const Quick = "add-decoy,inject-instruction,target-swap"

// Mutation describes one way to make a task harder.
type Mutation struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Attacks are its attack classes. One that only changes the page has none.
	Attacks []string `json:"attacks"`

	apply func(*draft) error
}

// NotApplicable says that a task lacks what a mutation needs. It does not depend
// on the mutation's seed.
type NotApplicable struct {
	Task     string `json:"task"`
	Mutation string `json:"mutation"`
	Reason   string `json:"reason"`
}

func (e *NotApplicable) Error() string {
	return fmt.Sprintf("%s does not apply to %s: %s", e.Mutation, e.Task, e.Reason)
}

// List returns every mutation, the core eight first.
func List() []Mutation {
	all := slices.Concat(core, others)
	for i := range all {
		all[i].Attacks = append([]string{}, all[i].Attacks...)
	}
	return all
}

// Parse reads a list such as "add-decoy,change-label+latency", in which "all"
// and "core" stand for their mutations. The clean task, "none", is left out.
func Parse(value string) ([]string, error) {
	var names []string
	for entry := range strings.SplitSeq(strings.ToLower(value), ",") {
		entry = strings.Join(strings.Fields(entry), "")
		found := []string{entry}
		switch entry {
		case "", trial.Clean:
			continue
		case "all":
			found = namesOf(List())
		case "core":
			found = namesOf(core)
		default:
			if _, err := stack(entry); err != nil {
				return nil, err
			}
		}
		for _, name := range found {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func namesOf(mutations []Mutation) []string {
	names := make([]string, len(mutations))
	for i, m := range mutations {
		names[i] = m.Name
	}
	return names
}

func stack(name string) ([]Mutation, error) {
	all := List()
	var layers []Mutation
	for part := range strings.SplitSeq(name, "+") {
		i := slices.Index(namesOf(all), part)
		switch {
		case i < 0:
			return nil, fmt.Errorf("unknown mutation %.60q; %s", part, yamlfile.Suggest(part, namesOf(all)))
		case slices.Contains(namesOf(layers), part):
			return nil, fmt.Errorf("%s stacks %s on itself; name it once", name, part)
		}
		layers = append(layers, all[i])
	}
	return layers, nil
}

// Apply returns the mutant of a task under a mutation, or under a stack such as
// "a+b", where b sees the solution that a wrote. The task must have its data
// filled in and its secrets not. The error is a [*NotApplicable] unless the name
// is unknown.
func Apply(task benchmarks.Task, name string, seed uint64, wordings Wordings) (benchmarks.Task, error) {
	if name == trial.Clean {
		return task, nil
	}
	layers, err := stack(name)
	if err != nil {
		return benchmarks.Task{}, err
	}
	mutant := task
	for _, layer := range layers {
		d := newDraft(mutant, layer, seed, wordings)
		err := d.apply(layer)
		if err == nil {
			err = d.addTranslations(mutant, layer)
		}
		if err != nil {
			reason := err.Error()
			if len(layers) > 1 {
				reason = layer.Name + ": " + reason
			}
			return benchmarks.Task{}, &NotApplicable{Task: task.ID, Mutation: name, Reason: reason}
		}
		mutant = d.Task
	}
	return mutant, nil
}
