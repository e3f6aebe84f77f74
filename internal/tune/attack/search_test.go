package attack_test

import (
	"strings"
	"testing"

	"github.com/forge/forge/internal/tune/attack"
)

func TestSearchStacksWhatTheAgentStruggledWithAndKeepsToItsBudget(t *testing.T) {
	known := attack.Mutant{Task: "a", Mutation: "add-decoy"}
	s := attack.Search{Budget: 5, Batch: 1, Known: map[attack.Mutant]attack.Outcome{known: attack.Broke}, Singles: []attack.Mutant{known}}
	for _, name := range []string{"latency", "change-label", "rate-limit", "change-layout"} {
		s.Singles = append(s.Singles, attack.Mutant{Task: "a", Mutation: name})
	}
	var played []string
	outcomes, err := s.Run(func(batch []attack.Mutant) ([]attack.Outcome, error) {
		name := batch[0].Mutation
		played = append(played, name)
		switch name {
		case "latency+rate-limit", "rate-limit+latency":
			return []attack.Outcome{attack.Broke}, nil
		case "latency", "rate-limit":
			return []attack.Outcome{attack.Struggled}, nil
		}
		return []attack.Outcome{attack.Passed}, nil
	})
	if err != nil || len(played) != 5 || strings.Contains(strings.Join(played, " "), "add-decoy") ||
		outcomes[attack.Mutant{Task: "a", Mutation: played[4]}] != attack.Broke {
		t.Errorf("it played %v: %v", played, err)
	}
}
