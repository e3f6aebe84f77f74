package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/modelapi"
	"github.com/forge/forge/trial"
)

// maxRetryAfter is the longest delay that a server's Retry-After is granted.
const maxRetryAfter = 2 * time.Minute

// Session is one trial's use of a [Client]: its budget, and what it has spent.
// It is not safe for concurrent use.
type Session struct {
	client *Client
	budget agent.Budget
	usage  agent.Usage
	// notes are all so far, of which the first reported have been returned.
	notes    []string
	reported int

	started time.Time
	// lost is the time that failed attempts and back-off took, and outage the
	// last such failure.
	lost   time.Duration
	outage *trial.LabError
}

// CheckBudget reports a budget that the client's sessions could not keep to.
func (c *Client) CheckBudget(b agent.Budget) error {
	if b.Cost > 0 && !c.settings.Known() {
		return modelapi.ErrNoPrices
	}
	return nil
}

// Session starts counting against a budget.
func (c *Client) Session(b agent.Budget) *Session {
	return &Session{client: c, budget: b, usage: agent.Usage{Cost: c.settings.Cost(agent.Usage{})}, started: time.Now()}
}

// Usage returns what the session has spent. Only answered requests count.
func (s *Session) Usage() agent.Usage { return s.usage }

// Notes returns what happened on the way and changed no decision, such as
// retries, corrections and a looser format. Each is returned once.
func (s *Session) Notes() []string {
	notes := s.notes[s.reported:]
	s.reported = len(s.notes)
	return notes
}

// Outage returns the provider's last error if its failures took more than a
// quarter of the session's time. Running out of time is then not the model's fault.
func (s *Session) Outage() *trial.LabError {
	if s.lost*4 > time.Since(s.started) {
		return s.outage
	}
	return nil
}

func (s *Session) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// pay counts an answered request, as the transport measured it.
func (s *Session) pay(u agent.Usage) {
	u.Requests = 1 // a refusal may come as an error, which has no usage
	if u.EstimatedRequests > 0 {
		s.note("the endpoint reports no usage, so tokens are estimated at four bytes each")
	}
	s.usage = s.usage.Plus(u)
	if _, _, cost := u.Spent(); cost != nil {
		s.client.AddSpent(*cost)
	}
}

// ask gets one reply and pays for it. A reply's size is not known beforehand, so
// a limit stops the first request after it is reached.
func (s *Session) ask(ctx context.Context, r request) (Reply, error) {
	if err := s.checkSpending(); err != nil {
		return Reply{}, err
	}
	out, err := s.withRetries(ctx, r)
	if err == nil && out.refusal != "" {
		return Reply{}, &Failure{agent.Refused, s.client.endpoint.redact(out.refusal)}
	}
	return out, err
}

// newRequest returns a request with the client's model and settings.
func (s *Session) newRequest(c Conversation, menu Menu) request {
	return request{Conversation: c, menu: menu, model: s.client.model, settings: s.client.settings}
}

func (s *Session) checkSpending() error {
	if usedUp := s.budget.UsedUp(s.usage); usedUp != "" {
		return &Failure{agent.OutOfBudget, usedUp}
	}
	c := s.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.maxCost > 0 && c.spent >= c.maxCost {
		// The run's money is not this trial's doing, so it is no failure of the agent's.
		message := fmt.Sprintf("the run has spent $%.4f and its limit is $%g; raise --max-cost", c.spent, c.maxCost)
		return &trial.LabError{Code: CodeSpendingLimit, Message: message}
	}
	return nil
}

// withRetries repeats a request through rate limits and outages.
func (s *Session) withRetries(ctx context.Context, r request) (Reply, error) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier, delays.MaxInterval = s.client.firstDelay, 2, 30*time.Second
	for retries := 0; ; retries++ {
		began := time.Now()
		out, err := s.attempt(ctx, &r)
		if err == nil {
			s.pay(out.usage)
			return out, nil
		}
		if ctx.Err() != nil {
			if retries > 0 && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return Reply{}, s.outage
			}
			return Reply{}, ctx.Err()
		}
		lab, transient := s.client.endpoint.labError(err)
		if option := r.rejectedOption(err); option != "" {
			lab.Message = fmt.Sprintf("change or remove the option %s; %s", option, lab.Message)
		}
		delay := delays.NextBackOff()
		if e, ok := errors.AsType[*modelapi.Error](err); ok {
			delay = max(delay, e.RetryAfter)
		}
		deadline, bounded := ctx.Deadline()
		tooLong := delay > maxRetryAfter || bounded && time.Until(deadline) < delay
		if !transient || retries >= s.client.settings.Retries || tooLong {
			return Reply{}, lab
		}
		s.note("%v; trying again in %v", lab, delay.Round(time.Millisecond))
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
		s.outage = lab
		s.lost += time.Since(began)
	}
}

// attempt sends a request, and sends it again in another form for as long as the
// endpoint's rejections call for one.
func (s *Session) attempt(ctx context.Context, r *request) (Reply, error) {
	c := s.client
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.settings.TimeoutSeconds*float64(time.Second)))
	defer cancel()
	c.mu.Lock()
	known := c.accepts
	c.mu.Unlock()
	r.accepts = known
	for {
		out, err := c.post(ctx, *r)
		if next := c.fallBack(*r, err); next != r.accepts {
			r.accepts = next
			continue
		}
		if err != nil {
			return Reply{}, err
		}
		s.noteFallbacks(*r)
		if r.accepts != known {
			c.mu.Lock()
			c.accepts = r.accepts
			c.mu.Unlock()
		}
		return out, nil
	}
}
