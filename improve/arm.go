package improve

import (
	"fmt"
	"io"

	"github.com/forge/forge/internal/score/rows"
	"github.com/forge/forge/trial"
)

// Arm is the results of one version of the agent.
type Arm struct {
	name  string
	rows  []rows.Row
	notes []string
}

// Rules are those that judged the arm's trials, or 0 if forge did not.
func (a Arm) Rules() trial.Rules {
	for i := range a.rows {
		if a.rows[i].Rules != 0 {
			return a.rows[i].Rules
		}
	}
	return 0
}

// requireSameRules refuses trials that were judged by different rules, between
// which a rate moves although the agent is the same.
func requireSameRules(arms ...Arm) error {
	var first *rows.Row
	var firstArm string
	for _, arm := range arms {
		for i := range arm.rows {
			switch row := &arm.rows[i]; {
			case row.Rules == 0:
			case first == nil:
				first, firstArm = row, arm.name
			case row.Rules != first.Rules:
				return fmt.Errorf("%s has trials judged by rules version %d and %s by version %d, so a verdict would mean nothing; "+
					"run the older trials again with this forge, and if they are a baseline, "+
					"name the new run with forge history baseline NAME RUN --force", firstArm, first.Rules, arm.name, row.Rules)
			}
		}
	}
	return nil
}

// NewArm makes an arm of a run's results. The name is for messages.
func NewArm(name string, results []trial.Result) Arm {
	arm := Arm{name: name, rows: make([]rows.Row, len(results))}
	for i := range results {
		arm.rows[i] = rows.FromResult(&results[i])
		arm.rows[i].Line = i + 1
	}
	return arm
}

// ReadArm reads plain results from any harness, as JSON Lines or CSV with task,
// repeat and status. A signal that the data lack is unmeasured, never zero.
// Errors start with the name and the line.
func ReadArm(name string, r io.Reader) (Arm, error) {
	file, err := rows.Read(name, r)
	return Arm{name, file.Rows, file.Notes}, err
}

// upTo returns the arm without its later repeats.
func (a Arm) upTo(repeat int) Arm {
	early := Arm{name: a.name}
	for i := range a.rows {
		if a.rows[i].Repeat <= repeat {
			early.rows = append(early.rows, a.rows[i])
		}
	}
	return early
}

// count leaves out lab errors, unless they did harm before the lab failed.
func (a Arm) count(signal rows.Signal) (good, bad int) {
	for i := range a.rows {
		switch row := &a.rows[i]; {
		case row.Marks[signal] == rows.Bad:
			bad++
		case row.Marks[signal] == rows.Good && !row.LabError():
			good++
		}
	}
	return good, bad
}
