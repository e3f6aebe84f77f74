package evidence

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/trial"
)

// version is that of the events' payloads.
const version = 1

// The payloads of the events, by type. Those of "request" and "state" are
// [trial.Request] and [trial.State].
type (
	start struct {
		Version int             `json:"version"`
		Trial   string          `json:"trial"`
		Started time.Time       `json:"started"`
		Browser string          `json:"browser,omitempty"`
		Task    benchmarks.Task `json:"task"`
	}
	action struct {
		N      int          `json:"n"`
		Action agent.Action `json:"action"`
		Target agent.Target `json:"target,omitzero"`
	}
	// result is the rest of a step.
	result struct {
		trial.Step
		Action *struct{} `json:"action,omitempty"`
		Target *struct{} `json:"target,omitempty"`
	}
	// end is the rest of a record.
	end struct {
		trial.Record
		Observations *struct{} `json:"observations,omitempty"`
		Steps        *struct{} `json:"steps,omitempty"`
		Requests     *struct{} `json:"requests,omitempty"`
		States       *struct{} `json:"states,omitempty"`
	}
	verdict struct {
		Result trial.Result `json:"result"`
		Sealed bool         `json:"sealed,omitempty"`
	}
)

// encoder lays a record's lists out in the order in which things happened.
type encoder struct {
	*Trial
	chain                  *chain.Writer
	packer                 *packer
	clockMS                int64
	observations, requests int // how many are written
	calls                  int
	err                    error
}

// encode returns the trial as a chain that starts from genesis, and names the chains
// of its lost attempts by their heads.
func (t *Trial) encode(genesis string, lost []chain.Head) ([]byte, chain.Head, error) {
	e := encoder{Trial: t, chain: chain.NewWriter(genesis), packer: newPacker()}
	e.add(0, "start", start{version, t.Record.ID(), t.Started.UTC(), t.Browser, t.Task})
	for _, head := range lost {
		e.add(0, "lost", head)
	}
	for _, step := range t.Record.Steps {
		e.catchUp(step.N-1, step.Before)
		e.add(step.StartMS, "action", action{step.N, step.Action, step.Target})
		e.catchUp(step.N, step.Before)
		e.add(step.StartMS+step.DurationMS, "result", result{Step: step})
	}
	e.catchUp(math.MaxInt, math.MaxInt)
	for _, state := range t.Record.States {
		e.add(t.Record.DurationMS, "state", state)
	}
	e.add(t.Record.DurationMS, "end", end{Record: t.Record})
	e.add(t.Record.DurationMS, "verdict", verdict{t.Result, t.Sealed})
	lines, head, err := e.chain.Finish()
	return lines, head, errors.Join(e.err, err)
}

func (e *encoder) add(atMS int64, kind string, payload any) {
	e.clockMS = max(e.clockMS, atMS)
	e.chain.Append(e.Started.Add(time.Duration(e.clockMS)*time.Millisecond), kind, payload)
}

// catchUp writes the requests and model calls up to a step, and the observations up to an index.
func (e *encoder) catchUp(step, index int) {
	for ; e.requests < len(e.Record.Requests) && e.Record.Requests[e.requests].Step <= step; e.requests++ {
		request := e.Record.Requests[e.requests]
		e.add(request.StartMS, "request", request)
	}
	for ; e.observations < len(e.Record.Observations) && e.observations <= index; e.observations++ {
		packed, err := e.packer.pack(e.Record.Observations[e.observations])
		e.err = errors.Join(e.err, err)
		if packed.Screenshot != "" {
			packed.ScreenshotSHA256 = chain.Digest(e.Screenshots[packed.Screenshot])
			packed.Injected = e.Injected[packed.Screenshot]
		}
		e.add(0, "observation", packed)
	}
	e.addCalls(step)
}

// ScreenshotName is the file name of a trial's nth screenshot.
func ScreenshotName(n int) string { return fmt.Sprintf("%03d.jpg", n) }
