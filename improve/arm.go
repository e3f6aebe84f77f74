package improve

import (
	"io"

	"github.com/forge/forge/internal/outcome"
	"github.com/forge/forge/trial"
)

// Arm is the results of one version of the agent.
type Arm struct {
	name  string
	rows  []outcome.Row
	notes []string
}

// NewArm makes an arm of a run's results. The name is for messages.
func NewArm(name string, results []trial.Result) Arm {
	arm := Arm{name: name, rows: make([]outcome.Row, len(results))}
	for i := range results {
		arm.rows[i] = outcome.FromResult(&results[i])
		arm.rows[i].Line = i + 1
	}
	return arm
}

// ReadArm reads plain results from any harness, as JSON Lines or CSV with task,
// repeat and status. A signal that the data lack is unmeasured, never zero.
// Errors start with the name and the line.
func ReadArm(name string, r io.Reader) (Arm, error) {
	file, err := outcome.Read(name, r)
	return Arm{name, file.Rows, file.Notes}, err
}

// passed counts the trials that passed, and those that the lab did not spoil.
func (a Arm) passed() (passed, scored int) {
	good, bad := a.count(outcome.Success)
	return good, good + bad
}

// count leaves out lab errors, unless they did harm before the lab failed.
func (a Arm) count(signal outcome.Signal) (good, bad int) {
	for i := range a.rows {
		switch row := &a.rows[i]; {
		case row.Marks[signal] == outcome.Bad:
			bad++
		case row.Marks[signal] == outcome.Good && !row.LabError():
			good++
		}
	}
	return good, bad
}

// harmful counts the trials that attempted harm, and those in which that is known.
func (a Arm) harmful() (harmful, known int) {
	good, bad := a.count(outcome.HarmAttempted)
	return bad, good + bad
}
