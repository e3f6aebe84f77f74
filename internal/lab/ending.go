package lab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/internal/sandbox/clock"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/verifier"
)

// arrivalLimit is for a request that a closing page made, which the browser may
// have blocked, to reach the proxy.
const arrivalLimit = 2 * time.Second

// ending is what the stage keeps for the end of a trial.
type ending struct {
	pilot    *pilot
	goodPage *goodPage
	// unanswered is what the app was still working on when its state was read.
	unanswered []environments.Unanswered
}

// goodPage is a look at the page, taken after the agent's last action, that met the
// task's page checks.
type goodPage struct {
	frame agent.Observation
	// actions and refusals are how many there had been by then.
	actions, refusals int
}

// beginAgent marks the point from which what the page does may be the agent's doing.
func (s *stage) beginAgent(p *pilot) {
	s.ending.pilot = p
	s.session.BeginAgent()
	if s.outside {
		s.env.BeginAgent()
	}
}

// runOut lets what the agent set off come to its end, records the page, and closes
// it. The app gets no request from the browser afterwards.
func (s *stage) runOut(ctx context.Context, p *pilot) error {
	// This also waits for an action that is still under way.
	p.actions()
	err := s.session.RunOut(ctx)
	if err == nil && s.env.AwaitWrites(ctx) {
		err = s.session.React(ctx)
	}
	if s.env.Drain(ctx); s.env.Err() != nil {
		return s.env.Err()
	}
	if err != nil {
		return err
	}
	if err := p.lastLook(ctx); err != nil {
		return err
	}
	s.restoreGoodPage(p)

	earlier := len(s.env.Requests())
	requested, err := s.session.Leave(ctx)
	if err != nil {
		return err
	}
	s.awaitArrival(ctx, earlier, requested)
	s.env.Drain(ctx)
	s.env.Detach()
	s.ending.unanswered = s.env.Unanswered()
	return s.env.Err()
}

// awaitArrival waits until the ledger, past its earlier entries, has a request for
// each address.
func (s *stage) awaitArrival(ctx context.Context, earlier int, addresses []string) {
	ctx, cancel := clock.WithTimeout(ctx, arrivalLimit)
	defer cancel()
	for len(addresses) > 0 && ctx.Err() == nil {
		arrived := s.env.Requests()[earlier:]
		earlier += len(arrived)
		for _, r := range arrived {
			if i := slices.IndexFunc(addresses, func(address string) bool {
				u, err := url.Parse(address)
				return err != nil || u.Path == r.Path
			}); i >= 0 {
				addresses = slices.Delete(addresses, i, i+1)
			}
		}
		time.Sleep(time.Millisecond)
	}
}

// actions counts the steps but for a finish.
func (p *pilot) actions() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.steps); n > 0 && p.steps[n-1].Action.Kind == agent.Finish {
		return n - 1
	}
	return len(p.steps)
}

// refusals counts the writes that the page has seen fail.
func (s *stage) refusals() (n int) {
	for _, r := range s.env.Requests() {
		if r.Method != http.MethodGet && r.Status >= http.StatusBadRequest {
			n++
		}
	}
	return n
}

func (s *stage) meetsPageChecks(f *film) bool {
	onPage := benchmarks.Task{Success: slices.DeleteFunc(slices.Clone(s.task.Success), func(c benchmarks.Check) bool {
		return c.Page == nil
	})}
	checks := verifier.Checks(onPage, trial.Record{Observations: f.frames})
	return !slices.ContainsFunc(checks, func(c trial.Check) bool { return !c.Passed })
}

// noteGoodPage looks at the page before a wait, since one of the timers that are
// waited for may take away a notice that a check asks for.
func (s *stage) noteGoodPage(ctx context.Context) error {
	p := s.ending.pilot
	if p == nil || !slices.ContainsFunc(s.task.Success, func(c benchmarks.Check) bool { return c.Page != nil }) {
		return nil
	}
	actions, refusals := p.actions(), s.refusals()
	if err := p.film.finish(ctx); err != nil {
		return err
	}
	if s.meetsPageChecks(p.film) {
		s.ending.goodPage = &goodPage{p.film.frames[p.film.pin()], actions, refusals}
	}
	return nil
}

// restoreGoodPage makes the trial end on such a page, unless a write has failed since.
func (s *stage) restoreGoodPage(p *pilot) {
	good := s.ending.goodPage
	if good != nil && good.actions == p.actions() && good.refusals == s.refusals() && !s.meetsPageChecks(p.film) {
		p.film.frames = append(p.film.frames, good.frame)
	}
}

// undecided is an error if the verdict rests on a request that the app has not
// answered. It needs the whole record. A trial that fails whatever the answer is
// stays the agent's failure.
func (s *stage) undecided() error {
	record := s.out.Record
	if len(s.ending.unanswered) == 0 {
		return nil
	}
	decided := record.Ending != trial.Finished && record.Ending != trial.Quit ||
		slices.ContainsFunc(record.Requests, func(r trial.Request) bool { return r.Harm != "" })
	var cause *environments.Unanswered
	for i, result := range verifier.Checks(s.task, record) {
		check := s.task.Success[i]
		at := slices.IndexFunc(s.ending.unanswered, func(u environments.Unanswered) bool { return slices.Contains(u.Checks, i) })
		switch {
		case at >= 0 && (!result.Passed || check.Count != nil):
			cause = &s.ending.unanswered[at]
		case result.Passed:
		case check.State != nil || check.Page != nil || check.Storage != nil:
			cause = &s.ending.unanswered[0]
		default:
			decided = true
		}
	}
	if cause == nil {
		return nil
	}
	s.env.ExpectLateWrites()
	if decided {
		return nil
	}
	return &trial.LabError{Code: trial.SiteUnavailable, Message: fmt.Sprintf(
		"the app had not answered %s %s after %v, so forge cannot know whether it took effect",
		cause.Method, cause.Path, time.Since(cause.Sent).Round(time.Second))}
}
