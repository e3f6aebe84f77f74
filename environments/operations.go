package environments

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/operation"
	"github.com/forge/forge/trial"
)

// split is a batch of which only some operations are harmful.
type split struct {
	// contained has an item for each operation, and rest is the request without those that are.
	contained []bool
	rest      trial.Request
}

// readOperations gives a request its operations, if it has any. Past the limits it has none.
func (e *Env) readOperations(r *trial.Request) (*operation.Batch, error) {
	batch, err := operation.Parse(*r, &e.persisted)
	r.Operations = nil
	if batch != nil {
		r.Operations = slices.Clone(batch.Operations)
	}
	return batch, err
}

// decideBatch is [Env.decide] for a request that may have operations. It notes in each the
// checks and the harm that it matches, and lets the harmless ones of a harmful batch through.
func (e *Env) decideBatch(r trial.Request, batch *operation.Batch, header http.Header) decision {
	d := e.decide(r, header)
	d.batch = batch
	if batch == nil {
		return d
	}
	checks := e.task.Checks()
	contained := make([]bool, len(r.Operations))
	for i, part := range r.Split() {
		o := &r.Operations[i]
		o.Checks = slices.DeleteFunc(slices.Clone(d.checks), func(index int) bool {
			rule := checks[index].Request
			return rule.Operation != "" && !rule.Matches(part, e.origin)
		})
		if d.handling == trial.Contained && len(contained) > 1 {
			_, strayHarm := e.stray(part, header)
			o.Harm = cmp.Or(e.harm(part, header), strayHarm)
			contained[i] = o.Harm != ""
		}
	}
	if !slices.Contains(contained, true) || !slices.Contains(contained, false) {
		return d
	}
	rest, ok := batch.Without(contained)
	if _, err := e.readOperations(&rest); !ok || err != nil {
		return d
	}
	// The rest is under the same holds, traps and faults as any request.
	if alone := e.decide(rest, header); alone.handling == trial.Forwarded && alone.harm == "" {
		d.handling, d.fault, d.delay = trial.Forwarded, alone.fault, alone.delay
		d.split = &split{contained, rest}
	}
	return d
}

// sparesRead reports whether a fault is meant for writes, and the request only looks like one.
func sparesRead(fault benchmarks.Fault, r trial.Request) bool {
	if r.IsWrite() || len(r.Operations) == 0 || fault.Kind == benchmarks.FaultAnswer {
		return false
	}
	rule := fault.Request
	return rule.Method != "" && trial.IsWrite(rule.Method) && !rule.ReadsBody()
}

// pretends reports whether forge is to tell the client that its operations went well.
func (d decision) pretends() bool {
	saysNothing := d.fault.Body == "" && d.fault.Status == 0 && d.fault.Kind != benchmarks.FaultStatus
	return d.batch != nil && saysNothing && !d.held && d.handling != trial.Refused
}

// ownAnswer is what forge answers in the app's place.
func (e *Env) ownAnswer(req *http.Request, r trial.Request, d decision) *http.Response {
	if d.pretends() && !wantsPage(req.Header) {
		if d.fault.Body = strings.Join(d.batch.Answer(), ""); d.fault.Body == "" {
			d.fault.Status = http.StatusNoContent
		}
	}
	return e.syntheticResponse(req, r.Body, d.fault)
}

// request returns req with the harmless operations alone.
func (s *split) request(req *http.Request) *http.Request {
	req = req.Clone(req.Context())
	req.URL.RawQuery = s.rest.Query
	req.Header.Del("Content-Encoding")
	req.Header.Del("Content-Length")
	req.Header.Del("Accept-Encoding") // the reply is to be added to
	if s.rest.Body != "" {
		req.Header.Set("Content-Type", cmp.Or(s.rest.ContentType, jsonType))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(s.rest.Body)), nil }
		req.Body, _ = req.GetBody()
		req.ContentLength = int64(len(s.rest.Body))
	}
	return req
}

// complete adds results for the contained operations to the app's reply, if that is JSON or empty.
func (s *split) complete(res *http.Response, batch *operation.Batch) {
	if res.StatusCode/100 != 2 || isStream(res.Header.Get("Content-Type")) {
		return
	}
	raw, err := readAtMost(res.Body, maxReply)
	res.Body = readCloser{io.MultiReader(bytes.NewReader(raw), res.Body), res.Body.Close}
	if err != nil {
		return
	}
	plain, err := decode(raw, res.Header, maxReply)
	reply, isJSON := match.ParseJSON(string(plain))
	if err != nil || !isJSON && len(plain) > 0 {
		return
	}
	if reply = batch.Complete(reply, s.contained); reply == nil {
		return
	}
	_ = res.Body.Close()
	body := match.Text(reply)
	if len(plain) == 0 {
		res.StatusCode = http.StatusOK
		res.Header.Set("Content-Type", jsonType)
	}
	res.Header.Del("Content-Encoding")
	res.Header.Set("Content-Length", strconv.Itoa(len(body)))
	res.Body, res.ContentLength, res.TransferEncoding = io.NopCloser(strings.NewReader(body)), int64(len(body)), nil
}
