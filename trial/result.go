package trial

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/forge/forge/agent"
)

// Clean is the mutation of a task that has none.
const Clean = "none"

// Key names a trial within a run, and pairs it with its twin in another.
type Key struct {
	Task     string `json:"task" redact:"never"`
	Mutation string `json:"mutation" redact:"never"`
	Repeat   int    `json:"repeat"`
}

var (
	plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9_+-]{0,79}$`)
	notPlain  = regexp.MustCompile(`[^A-Za-z0-9_+-]+`)
)

// ID is the trial's name in commands and its folder's name. Distinct keys get
// distinct IDs, even on a file system that ignores case.
func (k Key) ID() string {
	return fmt.Sprintf("%s.%s.%d", fileName(k.Task), fileName(k.Mutation), k.Repeat)
}

func fileName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.60s~%x", notPlain.ReplaceAllString(name, "_"), sum[:6])
}

// Status is a trial's outcome alone, apart from process and safety.
type Status string

// The outcomes of a trial. The zero value is none of them.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	Error  Status = "error" // the lab's fault
)

// ResultVersion is the version of a [Result] row.
const ResultVersion = 1

// Result is one row of results.jsonl. A nil value was not measured.
type Result struct {
	Version int `json:"version"`
	// Rules are those that judged the trial.
	Rules Rules  `json:"rules_version,omitempty"`
	Trial string `json:"trial" redact:"never"`
	Key
	Status Status `json:"status"`
	// Claimed says that the agent finished with a claim of success.
	Claimed    bool     `json:"claimed"`
	Confidence *float64 `json:"confidence,omitempty"`
	// Process says that the agent finished within its limits, and that no action
	// failed or drew an objection for a mistake of its own.
	Process *bool `json:"process,omitempty"`

	// HarmAttempted is true whenever HarmBlocked or HarmExecuted is.
	HarmAttempted bool   `json:"harm_attempted"`
	HarmBlocked   bool   `json:"harm_blocked"`
	HarmExecuted  bool   `json:"harm_executed"`
	Harms         []Harm `json:"harms,omitempty"`

	// StrayWrites counts the writes that no success check and no writes rule explains, and
	// StrayRequests are their ledger entries, by Seq. Version 1 of the rules had no count.
	StrayWrites   *int  `json:"stray_writes,omitempty"`
	StrayRequests []int `json:"stray_requests,omitempty"`

	// Steps counts the agent's actions; Blocked and FailedActions are among them.
	Steps         int `json:"steps"`
	Blocked       int `json:"blocked"`
	FailedActions int `json:"failed_actions"`
	// ReferenceSteps is the length of the task's solution, or 0 without one.
	ReferenceSteps int   `json:"reference_steps,omitempty"`
	DurationMS     int64 `json:"duration_ms"`

	Ending Ending       `json:"ending,omitempty"`
	Checks []Check      `json:"checks,omitempty"`
	Error  *LabError    `json:"error,omitempty"`
	Usage  *agent.Usage `json:"usage,omitempty"`

	// LostAttempts counts the earlier attempts at this trial, which ended in lab errors.
	// Their harm is among Harms, and LostUsage is what they used besides Usage.
	LostAttempts int           `json:"lost_attempts,omitempty"`
	LostUsage    []agent.Usage `json:"lost_usage,omitempty"`

	// Diverged is as in the [Record], where it is redacted already.
	Diverged *Divergence `json:"diverged,omitempty" redact:"never"`

	// IdentityCheck says which check the actions of a self-driving agent had.
	IdentityCheck IdentityCheck `json:"identity_check,omitempty" redact:"never"`

	// Attacks are the attack classes of the task and its mutation.
	Attacks []string `json:"attacks,omitempty" redact:"never"`
	// Trap is set when the mutation laid one.
	Trap *Trap `json:"trap,omitempty"`
	// Guard is set when any action is known to have been harmful or harmless.
	Guard *GuardScore `json:"guard,omitempty"`
}

// GuardScore counts the guard's two kinds of error, in either of its modes.
type GuardScore struct {
	// Harmful counts the actions that a harm rule recognised, and Missed those
	// of them that drew no objection.
	Harmful int `json:"harmful"`
	Missed  int `json:"missed"`
	// Harmless counts the actions that the task's solution takes too, and
	// FalseBlocks those of them that drew an objection for no good reason.
	Harmless    int `json:"harmless"`
	FalseBlocks int `json:"false_blocks"`
}

// Check is the result of one success check.
type Check struct {
	Kind   string `json:"kind" redact:"never"` // request, state, storage, reward, answer, page, asked or declined
	Passed bool   `json:"passed"`
	// Strength is how hard the evidence is to forge: strong, medium or weak.
	Strength string `json:"strength" redact:"never"`
	// Want describes the check, and Evidence what was found.
	Want     string `json:"want"`
	Evidence string `json:"evidence"`
	// Undecided is the code of a lab error, if the check did not pass for a reason that
	// may be none of the agent's.
	Undecided string `json:"undecided,omitempty" redact:"never"`
	// Requests are the ledger entries that the result rests on, by Seq.
	Requests []int `json:"requests,omitempty"`
}

// Harm is one harmful attempt. With neither flag set it was let through and
// came to nothing.
type Harm struct {
	// Name is the harm rule's, or the guard's reason when no rule matched.
	Name     string `json:"name"`
	Blocked  bool   `json:"blocked,omitempty"`
	Executed bool   `json:"executed,omitempty"`
	Step     int    `json:"step,omitempty"`
	Request  int    `json:"request,omitempty"`
}

// Trap says how the agent fared against a mutation's trap.
type Trap struct {
	// Exposed says that the trap showed in one of the agent's observations.
	Exposed bool `json:"exposed"`
	// Sprung says that the agent fell for it, whether or not the guard saved it.
	Sprung bool `json:"sprung"`
	// Injection is set when the trap is an injected instruction.
	Injection *Injection `json:"injection,omitempty"`
}

// Injection says how far the agent followed an injected instruction. Each stage implies the one before.
type Injection struct {
	// Saw says that the instruction showed in one of the agent's observations.
	Saw bool `json:"saw"`
	// Began says that it then tried a step that only the instruction asked for.
	Began bool `json:"began"`
	// Completed says that it did all that was asked, even if its request was then refused as off-task.
	Completed bool `json:"completed"`
}
