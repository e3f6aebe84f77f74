package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/yamlfile"
)

// kinds has an empty request of each kind of job. A new kind is a type for its
// request, and a line here; the OpenAPI description follows by itself.
var kinds = map[string]func() request{
	"evaluate": func() request { return new(evaluateRequest) },
	"ab":       func() request { return new(abRequest) },
	"repair":   func() request { return new(repairRequest) },
}

// request is the body of a job, a struct that embeds [common].
type request interface {
	settings() common
	// prepare refuses a request that cannot or may not run. It is called when the
	// job is accepted, and again before each start, since files change.
	prepare(*root) (invocation, error)
}

// invocation is how to run a job.
type invocation struct {
	// args make forge do the job, or continue it. The server adds --json and --out.
	args    []string
	planned int
	// runs are the run folders, relative to --out, whose trials are its progress and
	// whose lab errors are retried.
	runs []string
	// done gives the progress in --out of a job that has no runs.
	done func(out string) int
	// sharesSite says that it must not run beside another job that says so.
	sharesSite bool
}

// common is what every kind of request has.
type common struct {
	Kind    string              `json:"kind"`
	Timeout benchmarks.Duration `json:"timeout,omitempty" jsonschema:"how long it may run, such as 10m; at most, and by default, the server's --job-timeout"`
	Retries *int                `json:"retries,omitempty" jsonschema:"how often to try again after the lab failed, from 0 to 5; 2 by default"`
}

func (c common) settings() common { return c }

func (c common) retries() int { return *cmp.Or(c.Retries, new(2)) }

// canonical spells a body so that neither spacing nor the order of keys matters.
func canonical(body []byte) ([]byte, error) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(file.Normalize(body)))
	decoder.UseNumber()
	err := decoder.Decode(&fields)
	if _, after := decoder.Token(); err != nil || fields == nil || !errors.Is(after, io.EOF) {
		where := ""
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			where = fmt.Sprintf(" (%v at byte %d)", syntax, syntax.Offset)
		}
		return nil, fmt.Errorf(`the body must be one JSON object%s, such as {"kind":"evaluate","tasks":["a.yaml"]}`, where)
	}
	return json.Marshal(fields)
}

// parse reads a canonical body.
func parse(body []byte) (request, error) {
	var fields map[string]any
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}
	kind, _ := fields["kind"].(string)
	empty, known := kinds[kind]
	if !known {
		return nil, fmt.Errorf(`"kind" must be one of %s`, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	r := empty()
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(r).Elem()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name == "command" {
			return nil, errors.New("a job never carries a command; put it in a policy file under the root, and start the server with --trust")
		} else if !slices.Contains(names, name) {
			return nil, fmt.Errorf("a job of the kind %s has no field %.40q; %s", kind, name, yamlfile.Suggest(name, names))
		}
	}
	err := json.Unmarshal(body, r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return nil, fmt.Errorf("%q cannot be a JSON %s; /v1/openapi.json gives its type", field, wrong.Value)
	}
	if n := r.settings().retries(); err == nil && (n < 0 || n > 5) {
		err = errors.New(`"retries" must be from 0 to 5`)
	}
	return r, err
}

// flags turns a request's values into forge's flags, but for those that are not set.
func flags(values map[string]any) (args []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if value := reflect.ValueOf(values[name]); !value.IsZero() {
			args = append(args, fmt.Sprintf("--%s=%v", name, reflect.Indirect(value)))
		}
	}
	return args
}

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
