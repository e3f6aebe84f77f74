package lab

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// secretLocations notes where a trial's screenshots show secrets, while their pages are still
// there to ask. The pictures are painted over at the end, and the agent's copies never.
type secretLocations struct {
	// shown is by the name of the screenshot.
	shown map[string]capturedPage
	// known is apart from the trial's own secrets, whose numbers must not depend on
	// when pictures were taken.
	known *redact.Set

	mu sync.Mutex
	// typed are the steps with text or a key, by number. One grows while a client types key by key.
	typed map[int]trial.Step
}

// capturedPage is what is known of the page in one screenshot.
type capturedPage struct {
	evidence.Shown
	// laterTexts, if set, waits for the rest of Texts, so that the agent need not.
	laterTexts func(context.Context) []string
}

// collect returns all that is known, by the name of the screenshot.
func (m *secretLocations) collect() map[string]evidence.Shown {
	// Only a page that hangs has not answered by now, and it draws nothing new.
	ctx, cancel := context.WithTimeout(context.Background(), observeTimeout)
	defer cancel()
	all := map[string]evidence.Shown{}
	for name, page := range m.shown {
		if page.laterTexts != nil {
			page.Texts = page.laterTexts(ctx)
		}
		all[name] = page.Shown
	}
	return all
}

// noteStep may be called while a screenshot is taken.
func (m *secretLocations) noteStep(step trial.Step) {
	if step.Action.Text == nil && step.Action.Key == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.typed == nil {
		m.typed = map[int]trial.Step{}
	}
	m.typed[step.N] = step
}

func (m *secretLocations) noteScreenshot(name string, shown capturedPage) {
	if m.shown == nil {
		m.shown = map[string]capturedPage{}
	}
	m.shown[name] = shown
}

// secretsSoFar returns those that the trial has given away, up to and with a page.
func (m *secretLocations) secretsSoFar(t *trialRun, page agent.Observation) *redact.Set {
	if m.known == nil {
		m.known = t.secrets.Clone()
		evidence.LearnTask(m.known, t.task)
	}
	for value := range t.credentials.Range {
		m.known.Credential(value.(string))
	}
	m.known.Scan(page.URL)
	m.known.Scan(page.Text)

	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.typed) == 0 {
		return m.known
	}
	secrets := m.known.Clone()
	evidence.LearnSteps(secrets, slices.SortedFunc(maps.Values(m.typed), func(a, b trial.Step) int { return a.N - b.N }))
	return secrets
}

// capture takes a screenshot of a page that has just been observed. If it may be
// stored, the places of secrets are taken before and after, and must agree.
func (l *observationLog) capture(
	ctx context.Context, page agent.Observation, shoot func(context.Context) ([]byte, error),
) (image []byte, shown capturedPage, err error) {
	session := l.run.session
	shown.Page = page
	secrets := &redact.Set{}
	if l.keep == "steps" || l.keep == "final" {
		secrets = l.locations.secretsSoFar(l.run, page)
	}
	if secrets.Empty() {
		image, err = shoot(ctx)
		return image, shown, err
	}

	shown.Located = map[string]bool{}
	find := func(text string) (ranges [][2]int) {
		shown.Texts = append(shown.Texts, text)
		for _, m := range evidence.FindDrawn(secrets, text) {
			shown.Located[m.Secret] = true
			ranges = append(ranges, [2]int{m.Start, m.End})
		}
		return ranges
	}
	var before executor.Located
	suspect := page.Truncated || evidence.ShowsSecret(secrets, page)
	if suspect {
		if before, err = session.Locate(ctx, find); err != nil {
			return nil, shown, err
		}
	}
	if image, err = shoot(ctx); err != nil || image == nil {
		return nil, shown, err
	}
	if !suspect {
		// A secret may have come up since the page was observed.
		var ok bool
		if shown.laterTexts, ok = session.TextIfChanged(); ok {
			return image, shown, nil
		}
	}
	after, err := session.Locate(ctx, find)
	shown.Boxes, shown.View = after.Boxes, after.View
	moved := !slices.Equal(before.Boxes, after.Boxes) || len(after.Boxes) > 0 && before.View != after.View
	shown.Lost = moved || suspect && before.Lost || after.Lost && len(shown.Located) > 0
	return image, shown, err
}
