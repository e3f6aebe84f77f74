package server

import (
	"encoding/json"
	"time"
)

// state is where a job is in its life.
type state string

const (
	queued    state = "queued"
	running   state = "running"
	succeeded state = "succeeded"
	failed    state = "failed"
	cancelled state = "cancelled"
	timedOut  state = "timed_out"
)

var states = []state{queued, running, succeeded, failed, cancelled, timedOut}

// job is a job as the API shows it. The jsonschema tags here and in the requests
// are the text of the OpenAPI description.
type job struct {
	ID       string          `json:"id"`
	Kind     string          `json:"kind"`
	State    state           `json:"state" jsonschema:"succeeded means that the job ran to its end, whatever it found: see exit_code"`
	Request  json.RawMessage `json:"request"`
	Created  time.Time       `json:"created"`
	Started  time.Time       `json:"started,omitzero"`
	Finished time.Time       `json:"finished,omitzero"`
	Attempts int             `json:"attempts" jsonschema:"how often it was started, counting retries and restarts of the server"`
	Progress progress        `json:"progress"`
	ExitCode *int            `json:"exit_code,omitempty" jsonschema:"that of the same forge command: 0 done or passed, 1 a check said no, 3 inconclusive, 4 the lab failed"`
	Error    *problem        `json:"error,omitempty"`
	Result   json.RawMessage `json:"result,omitempty" jsonschema:"what the same forge command prints with --json; left out of lists"`

	seq     int64
	retries int
	// spent is how long it has run, as far as that was recorded.
	spent time.Duration
}

type progress struct {
	Done    int `json:"done" jsonschema:"trials that have finished, or the turns that a repair has begun"`
	Planned int `json:"planned" jsonschema:"the most that there can be"`
}

// problem is why a request was refused, or a job failed.
type problem struct {
	Code    string `json:"code" jsonschema:"stable, for programs"`
	Message string `json:"message"`

	status int
}

func (p *problem) Error() string { return p.Message }

// event is a step in a job's life.
type event struct {
	Seq    int64     `json:"seq"`
	At     time.Time `json:"at"`
	Type   string    `json:"type" jsonschema:"queued, started, retrying, interrupted, cancelling, or the final state"`
	Detail string    `json:"detail,omitempty"`
}

// ending is how a job ended.
type ending struct {
	state    state
	exitCode *int
	problem  problem
	result   []byte
}

func failure(code, message string) ending {
	return ending{state: failed, problem: problem{Code: code, Message: message}}
}
