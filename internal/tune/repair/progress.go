package repair

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/forge/forge/internal/agents/strategy"
)

// turnsFile stands in for the result while a repair runs. The trace cannot, since it
// is redacted only at the end, when all the secrets are known.
const turnsFile = ".turns.json"

func (j *job) countTurn(t strategy.Turn) error {
	j.result.Turns++
	if j.Progress != nil {
		fmt.Fprintf(j.Progress, "%s, turn %d\n", t.Role, t.N)
	}
	return WriteJSON(filepath.Join(j.Out, turnsFile), map[string]int{"turns": j.result.Turns})
}

// Turns counts the turns that the repair in a folder has begun.
func Turns(out string) int {
	for _, name := range []string{turnsFile, ResultFile} {
		var r Result
		if data, err := os.ReadFile(filepath.Join(out, name)); err == nil && json.Unmarshal(data, &r) == nil {
			return r.Turns
		}
	}
	return 0
}

// DefaultLimits are those of a repair that names none.
func DefaultLimits() strategy.Limits {
	return strategy.Limits{MaxTurns: 30, MaxReadTurns: 8, MaxRepairAttempts: 2}
}

// MostTurns is how many turns a repair can take.
func (o Options) MostTurns() int {
	read, work := min(o.Limits.MaxReadTurns, o.Limits.MaxTurns), o.Limits.MaxTurns
	switch o.Strategy {
	case strategy.Plan:
		return read + work
	case strategy.PlanAndVerify:
		return read + (work+read)*(1+o.Limits.MaxRepairAttempts)
	}
	return work
}
