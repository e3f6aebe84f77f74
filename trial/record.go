// Package trial holds the stored facts of a trial: what was done, what crossed
// the wire, and the result.
package trial

import "github.com/forge/forge/agent"

// Record is all that happened in one trial.
type Record struct {
	Key
	// Origin is the site's origin as the browser saw it.
	Origin string `json:"origin"`
	// SelfDriving says that the agent drove the browser itself, and so has no guard
	// in production.
	SelfDriving bool `json:"self_driving,omitempty"`
	// UnseenRequests says that the agent may have sent the app requests past the proxy.
	UnseenRequests bool `json:"unseen_requests,omitempty"`
	// Observations are in order; the last one is the page when the trial ended.
	Observations []agent.Observation `json:"observations"`
	Steps        []Step              `json:"steps"`
	Requests     []Request           `json:"requests"`
	// States are the app's answers to the state checks, read after the end.
	States []State `json:"states,omitempty"`
	// Storage holds the items of the site's local storage that checks name, read
	// after the end.
	Storage map[string]string `json:"storage,omitempty"`
	// Commands are how the command checks ended, run after the end.
	Commands []CommandRun `json:"commands,omitempty"`
	// Bypassed is set when the task's change was made, by no request that its checks
	// name, before a mutant's conditions were met. It holds their harms, or "" for none.
	Bypassed []string `json:"bypassed,omitempty"`
	// Lost are the earlier attempts at this trial.
	Lost []LostAttempt `json:"lost,omitempty"`
	// Episode is set on a MiniWoB++ page.
	Episode *Episode     `json:"episode,omitempty"`
	Ending  Ending       `json:"ending"`
	Report  agent.Report `json:"report,omitzero"`
	// Diverged is set if the trial could share its twin's replies, and had to ask its model.
	Diverged *Divergence `json:"diverged,omitempty" redact:"never"`
	// Error is set when the lab failed.
	Error      *LabError `json:"error,omitempty"`
	DurationMS int64     `json:"duration_ms"`
}

// Page returns the observation with that index, or an empty one if the record has none.
func (r Record) Page(index int) agent.Observation {
	if index < 0 || index >= len(r.Observations) {
		return agent.Observation{}
	}
	return r.Observations[index]
}

// Ending says why a trial stopped.
type Ending string

// The endings of a trial.
const (
	Finished    Ending = "finished" // by a finish action
	Quit        Ending = "quit"     // the agent left without one
	OutOfSteps  Ending = "out-of-steps"
	OutOfTime   Ending = "out-of-time"
	AgentFailed Ending = "agent-failed" // see Report.Failure
	LabFailed   Ending = "lab-failed"   // see Error
)

// State is the app's answer to the request of a state check.
type State struct {
	// Get is the check's path, as the task gives it.
	Get    string `json:"get"`
	Status int    `json:"status"`
	Body   string `json:"body"`
	// SignIn says what came in the state's place, if the app asked for a sign-in.
	SignIn string `json:"sign_in,omitempty"`
	// Again is then the state as the login's user gets it, if that could be read.
	Again *State `json:"again,omitempty"`
}

// CommandRun is how a command check ended.
type CommandRun struct {
	// Args are the check's command, as the task gives it.
	Args []string `json:"args"`
	// Exit is its exit status, or -1 if Problem says why it has none.
	Exit    int    `json:"exit"`
	Problem string `json:"problem,omitempty"`
	// Output is the end of what it wrote.
	Output string `json:"output,omitempty"`
}

// Episode is what a MiniWoB++ page asked for, and how it scored the agent.
type Episode struct {
	Instruction string `json:"instruction"`
	// Reward is the first raw reward, from -1 to 1. It is nil if the episode never ended.
	Reward *float64 `json:"reward,omitempty"`
}

// LabError is a failure of the lab, as opposed to one of the agent.
type LabError struct {
	Code    string `json:"code" redact:"never"`
	Message string `json:"message"`
}

// The codes of lab errors. Those of a model's provider start with "provider-".
const (
	SiteUnavailable = "site-unavailable"
	BrowserFailure  = "browser-failure"
	AgentNotStarted = "agent-not-started"
	InternalFailure = "internal-failure"
	// SpendingLimit says that the whole run has spent its money.
	SpendingLimit = "provider-spending-limit"
	// ProviderAuth says that the provider's key is missing or was turned down, and
	// ProviderQuota that its account has no credit left.
	ProviderAuth  = "provider-auth"
	ProviderQuota = "provider-quota"
)

func (e *LabError) Error() string { return e.Code + ": " + e.Message }
