package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

// maxRefusals is how many different refusals a trial's output lists.
const maxRefusals = 10

// endpoint is one trial's own address at the gateway.
type endpoint struct {
	*Gateway
	// ctx is the agent's.
	ctx     context.Context
	log     *modelcalls.Log
	address string
	standIn string
	server  *http.Server
	meter   meter
	outages outages
	// serving is read-locked by each request, and stays locked once the endpoint is closed.
	serving sync.RWMutex
	// stopped is closed when a limit has refused a call, and blame says which.
	stopped chan struct{}

	mu       sync.Mutex
	blame    modelcalls.Blame
	refusals []string
}

func (g *Gateway) open(ctx context.Context, calls *modelcalls.Log) (*endpoint, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	e := &endpoint{
		Gateway: g, ctx: ctx, log: calls, address: listener.Addr().String(), standIn: "forge-" + rand.Text(),
		meter:   meter{budget: g.budget, run: &g.spending},
		outages: outages{began: time.Now(), answered: map[string]bool{}, unanswered: map[model]*attempt{}},
		stopped: make(chan struct{}),
	}
	e.server = newServer(ctx, e)
	go func() { _ = e.server.Serve(listener) }() // it returns once the server is closed
	return e, nil
}

func newServer(ctx context.Context, h http.Handler) *http.Server {
	return &http.Server{
		Handler: h, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
	}
}

// close breaks off the calls in progress, and returns once they are in the log.
func (e *endpoint) close() {
	_ = e.server.Close() // its connections are closed even if the listener's close fails
	e.serving.Lock()
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !e.serving.TryRLock() {
		panic(http.ErrAbortHandler)
	}
	defer e.serving.RUnlock()
	refused := e.serve(w, r)
	if refused == nil {
		return
	}
	e.mu.Lock()
	if len(e.refusals) < maxRefusals && !slices.Contains(e.refusals, refused.message) {
		e.refusals = append(e.refusals, refused.message)
	}
	e.mu.Unlock()
	refused.send(w, r)
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request) *refusal {
	v, route, refused := accept(r, e.standIn)
	if refused != nil {
		return refused
	}
	u, setUp := e.upstreams[v.name]
	if !setUp {
		e.outages.calledMissing(v)
		return refuse(http.StatusUnauthorized, "the call is for %s", v.notSetUp())
	}
	request, refused := e.read(r, route)
	if refused != nil {
		return refused
	}
	settle, refused := e.admit(r.Context(), request)
	if refused != nil {
		return refused
	}

	a := attempt{began: time.Now()}
	heard := a.began
	transport := modelcalls.Transport{Base: u, Prices: e.prices.of, Credential: u.digestKey}
	transport.Ended = func(call trial.ModelCall) {
		a.ModelCall, a.ended, a.silence = call, time.Now(), time.Since(heard)
		a.outOfTime = errors.Is(e.ctx.Err(), context.DeadlineExceeded)
		clock.Refund(e.ctx, e.outages.add(a))
		settle(call.Usage)
	}
	response, err := transport.Send(e.log, u.request(r.Context(), r, route), request)
	switch {
	case err != nil && r.Context().Err() != nil:
		panic(http.ErrAbortHandler)
	case err != nil:
		return unreachable(u, err)
	}
	a.retryAfter = modelapi.RetryAfter(response.Header, time.Now())
	if response.StatusCode/100 != 2 {
		// The call must have ended before the agent, seeing the status, sends it again.
		holdBody(response, func(text []byte) []byte { return text })
	}
	deliver(w, response, func() { heard = time.Now() })
	return nil
}

func (e *endpoint) read(r *http.Request, route modelapi.Route) (modelcalls.Request, *refusal) {
	request, err := e.log.ReadRequest(route, io.LimitReader(r.Body, MaxRequest+1))
	switch {
	case errors.Is(err, modelcalls.ErrSpool):
		return request, e.stop(modelcalls.Blame{Limit: &trial.LabError{Code: trial.InternalFailure, Message: err.Error()}})
	case err != nil:
		return request, refuse(http.StatusBadRequest, "the request's body could not be read: %v", err)
	case request.Body.Size() > MaxRequest:
		return request, tooLarge()
	case request.Background:
		return request, refuse(http.StatusBadRequest, "a response in the background could not be measured; leave background out")
	}
	return request, nil
}

// admit holds a call to the limits. The caller must call settle with its usage.
func (e *endpoint) admit(ctx context.Context, request modelcalls.Request) (settle func(agent.Usage), refused *refusal) {
	if request.Route.API.Free() {
		return func(agent.Usage) {}, nil
	}
	least := agent.Usage{InputTokens: request.Tokens}
	least.Cost = e.prices.of(request.ModelName()).Cost(least)
	if least.Cost == nil && e.limitsCost() {
		message := "a limit on cost needs the prices of the model " + strconv.Quote(request.ModelName()) + "; add them to the option model_prices"
		return nil, e.stop(modelcalls.Blame{Limit: &trial.LabError{Code: llm.CodeSpendingLimit, Message: message}})
	}
	settle, blame := e.meter.admit(ctx, sizeOf(least))
	switch {
	case settle != nil:
		return settle, nil
	case blame == modelcalls.Blame{}:
		panic(http.ErrAbortHandler) // the agent has stopped waiting
	}
	return nil, e.stop(blame)
}

// stop ends the trial for a limit. No SDK retries the status of its refusal.
func (e *endpoint) stop(blame modelcalls.Blame) *refusal {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.blame == (modelcalls.Blame{}) {
		e.blame = blame
		close(e.stopped)
	}
	if blame.Budget != "" {
		return refuse(http.StatusPaymentRequired, "%s", blame.Budget)
	}
	return refuse(http.StatusPaymentRequired, "%s", blame.Limit.Message)
}
