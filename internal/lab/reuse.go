package lab

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/calls"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
)

// sharedReplies answers a trial's model calls with the replies of its twin. Each takes
// the agent as long as it took the twin.
type sharedReplies struct {
	twin   *calls.Twin
	origin string
	// timeless says that nothing in the trial can tell whether that time really passes.
	timeless bool

	mu sync.Mutex
	// skipped has, by Seq, the time that a call was charged and did not take.
	skipped map[int]time.Duration
}

// shareReplies lets the trial's twin answer its calls, if the twin made any.
func (t *trialRun) shareReplies() {
	twin := t.spec.Twin
	if twin == nil || len(twin.Calls.Calls) == 0 {
		return
	}
	// A built-in app has no clock, and mutations wait for the agent. Any other site may
	// change while the agent thinks, and a command may have timeouts of its own.
	delays := slices.ContainsFunc(t.task.Faults, func(f benchmarks.Fault) bool { return f.Delay > 0 })
	t.shared = &sharedReplies{
		twin: calls.NewTwin(twin.Calls, twin.Started), origin: t.env.Origin(), skipped: map[int]time.Duration{},
		timeless: t.task.Site.Builtin != "" && !delays && !t.spec.Policy.Gateway,
	}
	t.calls.Reuse, t.out.RawCalls.Twin = t.shared.reply, t.shared.twin
}

func (s *sharedReplies) reply(ctx context.Context, call trial.ModelCall) (trial.ModelCall, bool) {
	began := time.Now()
	earlier, ok := s.twin.Reply(call, s.origin)
	if earlier.Outcome == trial.CallAbandoned {
		return outwait(ctx, earlier)
	}
	if !ok {
		return earlier, false
	}
	first := began.Add(time.Duration(earlier.FirstByteMS) * time.Millisecond)
	last := began.Add(time.Duration(earlier.DurationMS) * time.Millisecond)
	if left := max(0, time.Until(last)); s.timeless && clock.Charge(ctx, left) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.skipped[call.Seq] = left
		return earlier, true
	}
	_ = waitUntil(ctx, first) // reading the reply reports that
	earlier.Reply = pacedBody{earlier.Reply, ctx, first, last}
	return earlier, true
}

// outwait keeps a call waiting for longer than the twin waited in vain. A second chance at
// each slow reply would favour whichever arm plays second. Only an agent that is still
// waiting then gets to ask the model.
func outwait(ctx context.Context, abandoned trial.ModelCall) (trial.ModelCall, bool) {
	const margin = time.Second
	if waitUntil(ctx, time.Now().Add(time.Duration(abandoned.DurationMS)*time.Millisecond+margin)) == nil {
		return abandoned, false
	}
	return trial.ModelCall{Status: http.StatusOK, Reply: pacedBody{Body: trial.Bytes(nil), ctx: ctx}}, true
}

// addSkippedTime makes the calls and the trial as long as they were charged. s may be nil.
func (s *sharedReplies) addSkippedTime(made []trial.ModelCall, record *trial.Record) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range made {
		skipped := s.skipped[made[i].Seq].Milliseconds()
		made[i].FirstByteMS += skipped
		made[i].DurationMS += skipped
		record.DurationMS += skipped
	}
}

func waitUntil(ctx context.Context, at time.Time) error {
	timer := time.NewTimer(time.Until(at))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// pacedBody is a reply whose events come evenly between two times.
type pacedBody struct {
	trial.Body
	ctx         context.Context
	first, last time.Time
}

func (b pacedBody) Open() io.Reader {
	data, _ := io.ReadAll(b.Body.Open()) // it is in memory
	return &pacedReader{pacedBody: b, data: data}
}

type pacedReader struct {
	pacedBody
	data []byte
	read int
}

func (r *pacedReader) Read(p []byte) (int, error) {
	rest := r.data[r.read:]
	if len(rest) == 0 {
		return 0, cmp.Or(r.ctx.Err(), io.EOF)
	}
	rest = rest[:min(len(rest), len(p))]
	for _, eventEnd := range []string{"\n\n", "\r\n\r\n"} {
		if at := bytes.Index(rest, []byte(eventEnd)); at >= 0 {
			rest = rest[:at+len(eventEnd)]
		}
	}
	part := float64(r.read+len(rest)) / float64(len(r.data))
	if err := waitUntil(r.ctx, r.first.Add(time.Duration(part*float64(r.last.Sub(r.first))))); err != nil {
		return 0, err
	}
	r.read += len(rest)
	return copy(p, rest), nil
}
