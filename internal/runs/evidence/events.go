package evidence

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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
	err                    error
}

// Encode returns the trial as a chain that starts from genesis.
func (t *Trial) Encode(genesis string) ([]byte, chain.Head, error) {
	e := encoder{Trial: t, chain: chain.NewWriter(genesis), packer: newPacker()}
	e.add(0, "start", start{version, t.Record.ID(), t.Started.UTC(), t.Browser, t.Task})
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

// catchUp writes the requests up to a step and the observations up to an index.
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
}

// ScreenshotName is the file name of a trial's nth screenshot.
func ScreenshotName(n int) string { return fmt.Sprintf("%03d.jpg", n) }

// screenshotName keeps a chain from naming a file outside its folder.
var screenshotName = regexp.MustCompile(`^\d+\.jpg$`)

type decoder struct {
	Trial
	unpacker unpacker
	readFile func(name string) ([]byte, error)
}

// Decode rebuilds a trial from the events of a checked chain, and checks the
// screenshots, which it gets from readFile. An error is a [*chain.Break].
func Decode(events []chain.Event, readFile func(name string) ([]byte, error)) (Trial, error) {
	d := decoder{Trial: Trial{Screenshots: map[string][]byte{}}, readFile: readFile}
	if len(events) < 3 {
		return Trial{}, &chain.Break{Seq: len(events) + 1, Why: "is missing"}
	}
	places := map[string]int{"start": 1, "end": len(events) - 1, "verdict": len(events)}
	for kind, seq := range places {
		if events[seq-1].Type != kind {
			return Trial{}, &chain.Break{Seq: seq, Why: "is not the trial's " + kind}
		}
	}
	for _, event := range events {
		err := d.decode(event)
		if seq, fixed := places[event.Type]; fixed && seq != event.Seq {
			err = errors.New("it is out of place")
		}
		if err != nil {
			return Trial{}, &chain.Break{Seq: event.Seq, Why: fmt.Sprintf("(%s) fails: %v", event.Type, err)}
		}
	}
	return d.Trial, nil
}

// unmarshal reads whatever encoding/json writes, and faster than that does.
// Decoding is most of the cost of verifying a run.
func unmarshal(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func with[T any](event chain.Event, use func(T) error) error {
	var payload T
	if err := unmarshal(event.Payload, &payload); err != nil {
		return err
	}
	return use(payload)
}

func appendTo[T any](event chain.Event, list *[]T) error {
	return with(event, func(item T) error {
		*list = append(*list, item)
		return nil
	})
}

func (d *decoder) decode(event chain.Event) error {
	switch event.Type {
	case "start":
		return with(event, d.start)
	case "observation":
		return with(event, d.observation)
	case "action":
		return appendTo(event, &d.Record.Steps)
	case "result":
		return with(event, d.result)
	case "request":
		return appendTo(event, &d.Record.Requests)
	case "state":
		return appendTo(event, &d.Record.States)
	case "end":
		return with(event, d.end)
	case "verdict":
		return with(event, func(v verdict) error {
			d.Result, d.Sealed = v.Result, v.Sealed
			return nil
		})
	}
	return errors.New("there is no such type of event")
}

func (d *decoder) start(s start) error {
	if s.Version != version {
		return fmt.Errorf("it has version %d, and this forge reads version %d", s.Version, version)
	}
	d.Task, d.Started, d.Browser = s.Task, s.Started, s.Browser
	return nil
}

func (d *decoder) observation(packed observation) error {
	o, err := d.unpacker.unpack(packed)
	d.Record.Observations = append(d.Record.Observations, o)
	if err != nil || o.Screenshot == "" {
		return err
	}
	if !screenshotName.MatchString(o.Screenshot) {
		return fmt.Errorf("%q is not the name of a screenshot", o.Screenshot)
	}
	if d.Screenshots[o.Screenshot], err = d.readFile(o.Screenshot); err != nil {
		return fmt.Errorf("its screenshot %s is missing", o.Screenshot)
	}
	if chain.Digest(d.Screenshots[o.Screenshot]) != packed.ScreenshotSHA256 {
		return fmt.Errorf("its screenshot %s was changed", o.Screenshot)
	}
	if len(packed.Injected) > 0 {
		if d.Injected == nil {
			d.Injected = map[string][]agent.Box{}
		}
		d.Injected[o.Screenshot] = packed.Injected
	}
	return nil
}

func (d *decoder) result(r result) error {
	if r.N < 1 || r.N != len(d.Record.Steps) {
		return errors.New("it follows no action")
	}
	step := &d.Record.Steps[r.N-1]
	r.Step.Action, r.Step.Target = step.Action, step.Target
	*step = r.Step
	return nil
}

func (d *decoder) end(e end) error {
	lists := d.Record
	d.Record = e.Record
	d.Record.Observations, d.Record.Steps, d.Record.Requests, d.Record.States = lists.Observations, lists.Steps, lists.Requests, lists.States
	for _, step := range lists.Steps {
		if min(step.Before, step.After) < 0 || max(step.Before, step.After) >= len(lists.Observations) {
			return fmt.Errorf("step %d names an observation that is not there", step.N)
		}
	}
	return nil
}
