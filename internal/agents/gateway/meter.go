package gateway

import (
	"context"
	"fmt"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/lab/modelcalls"
	"github.com/forge/forge/trial"
)

// spending is the money of a whole run, in US dollars.
type spending struct {
	// limit is 0 for none.
	limit float64

	mu sync.Mutex
	// expected is what the calls in progress are likely to cost.
	spent, expected float64
}

func (s *spending) add(spent, expected float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spent += spent
	s.expected += expected
}

// check returns an error once the limit is reached. near says that the calls in progress may reach it.
func (s *spending) check() (near bool, reached *trial.LabError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limit > 0 && s.spent >= s.limit {
		message := fmt.Sprintf("the run has spent $%.4f and its limit is $%g; raise --max-cost", s.spent, s.limit)
		return true, &trial.LabError{Code: llm.CodeSpendingLimit, Message: message}
	}
	return s.limit > 0 && s.spent+s.expected >= s.limit, nil
}

// size is what a call takes, or is expected to.
type size struct {
	tokens int
	cost   float64
}

func sizeOf(u agent.Usage) size {
	if u.Cost == nil {
		return size{tokens: u.Tokens()}
	}
	return size{u.Tokens(), *u.Cost}
}

func larger(a, b size) size { return size{max(a.tokens, b.tokens), max(a.cost, b.cost)} }

// meter counts one trial's usage, and holds it to its budget and the run's limit. A reply's
// size is not known beforehand, so a limit stops the first call after it is reached. Calls
// run side by side only while those in progress are unlikely to reach one.
type meter struct {
	budget agent.Budget
	run    *spending

	mu   sync.Mutex
	used agent.Usage
	// open counts the calls in progress, and expected is their likely size together.
	open     int
	expected size
	// largest is the most that one call has taken.
	largest size
	// changed, if set, is closed when a call ends.
	changed chan struct{}
}

func (m *meter) usage() agent.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used
}

// admit waits until a call of at least this size may begin. The caller must then call
// settle with its usage. If settle is nil, the blame says why, or else ctx has ended.
func (m *meter) admit(ctx context.Context, least size) (settle func(agent.Usage), blame modelcalls.Blame) {
	for {
		m.mu.Lock()
		runIsNear, reached := m.run.check()
		blame = modelcalls.Blame{Budget: m.budget.UsedUp(m.used), Limit: reached}
		if blame != (modelcalls.Blame{}) {
			m.mu.Unlock()
			return nil, blame
		}
		if m.open == 0 || !runIsNear && m.hasRoom() {
			defer m.mu.Unlock()
			return m.reserve(larger(least, m.largest)), blame
		}
		if m.changed == nil {
			m.changed = make(chan struct{})
		}
		changed := m.changed
		m.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, blame
		}
	}
}

func (m *meter) hasRoom() bool {
	if m.largest.tokens == 0 && (m.budget.Tokens > 0 || m.budget.Cost > 0 || m.run.limit > 0) {
		return false // nothing tells yet what a call takes
	}
	inProgress := agent.Usage{Requests: m.open, InputTokens: m.expected.tokens, Cost: &m.expected.cost}
	return m.budget.UsedUp(m.used.Plus(inProgress)) == ""
}

func (m *meter) reserve(expected size) (settle func(agent.Usage)) {
	m.open++
	m.expected = size{m.expected.tokens + expected.tokens, m.expected.cost + expected.cost}
	m.run.add(0, expected.cost)
	return func(u agent.Usage) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.open--
		m.expected = size{m.expected.tokens - expected.tokens, m.expected.cost - expected.cost}
		m.used, m.largest = m.used.Plus(u), larger(m.largest, sizeOf(u))
		m.run.add(sizeOf(u).cost-u.ReusedCost, -expected.cost)
		if m.changed != nil {
			close(m.changed)
			m.changed = nil
		}
	}
}
