package evidence

import (
	"errors"
	"fmt"
	"regexp"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file/chain"
)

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

func withPayload[T any](event chain.Event, use func(T) error) error {
	var payload T
	if err := unmarshal(event.Payload, &payload); err != nil {
		return err
	}
	return use(payload)
}

func appendTo[T any](event chain.Event, list *[]T) error {
	*list = append(*list, *new(T))
	return unmarshal(event.Payload, &(*list)[len(*list)-1])
}

func (d *decoder) decode(event chain.Event) error {
	switch event.Type {
	case "start":
		return withPayload(event, d.start)
	case "lost":
		return withPayload(event, d.lost)
	case "observation":
		return withPayload(event, d.observation)
	case "action":
		return appendTo(event, &d.Record.Steps)
	case "result":
		return withPayload(event, d.result)
	case "request":
		return appendTo(event, &d.Record.Requests)
	case "call":
		return withPayload(event, d.call)
	case "state":
		return appendTo(event, &d.Record.States)
	case "end":
		return withPayload(event, d.end)
	case "verdict":
		return withPayload(event, func(v verdict) error {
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
	d.Record.Observations, d.Record.Steps = lists.Observations, lists.Steps
	d.Record.Requests, d.Record.States = lists.Requests, lists.States
	for _, step := range lists.Steps {
		if min(step.Before, step.After) < 0 || max(step.Before, step.After) >= len(lists.Observations) {
			return fmt.Errorf("step %d names an observation that is not there", step.N)
		}
	}
	return nil
}
