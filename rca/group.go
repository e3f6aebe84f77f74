package rca

import (
	"cmp"
	"maps"
	"slices"
)

// Group is the trials of a run that have one cause.
type Group struct {
	Party Party `json:"party"`
	Cause Cause `json:"cause"`
	// Cost is the sum of the trials' costs.
	Cost      int      `json:"cost"`
	Trials    []string `json:"trials"`
	Confirmed int      `json:"confirmed"`
	// Tasks and Mutations count the trials by name, the most frequent first.
	Tasks     []Count `json:"tasks"`
	Mutations []Count `json:"mutations"`
	// Example is the trial that shows the cause best, and Reproduce its command.
	Example   Diagnosis `json:"example"`
	Reproduce string    `json:"reproduce"`
}

// Count is how many of a group's trials have a name in common.
type Count struct {
	Name   string `json:"name"`
	Trials int    `json:"trials"`
}

// Groups gathers diagnoses by cause, the costliest first.
func Groups(diagnoses []Diagnosis) []Group {
	byCause := map[Cause][]Diagnosis{}
	for _, d := range diagnoses {
		byCause[d.Cause] = append(byCause[d.Cause], d)
	}
	groups := []Group{}
	for cause, members := range byCause {
		g := Group{Party: cause.Party(), Cause: cause}
		tasks, mutations := map[string]int{}, map[string]int{}
		for _, d := range members {
			g.Cost += d.Cost
			g.Trials = append(g.Trials, d.Trial)
			if d.Confirmed {
				g.Confirmed++
			}
			tasks[d.Task]++
			mutations[d.Mutation]++
		}
		g.Tasks, g.Mutations = ranked(tasks), ranked(mutations)
		// The best example is proved, costly and typical.
		g.Example = slices.MinFunc(members, func(a, b Diagnosis) int {
			return cmp.Or(oneIf(b.Confirmed)-oneIf(a.Confirmed), b.Cost-a.Cost,
				mutations[b.Mutation]-mutations[a.Mutation], tasks[b.Task]-tasks[a.Task], cmp.Compare(a.Trial, b.Trial))
		})
		g.Reproduce = g.Example.Reproduce
		groups = append(groups, g)
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Cost-a.Cost, cmp.Compare(a.Cause, b.Cause)) })
	return groups
}

func ranked(counts map[string]int) []Count {
	var all []Count
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, Count{name, counts[name]})
	}
	slices.SortStableFunc(all, func(a, b Count) int { return b.Trials - a.Trials })
	return all
}

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
