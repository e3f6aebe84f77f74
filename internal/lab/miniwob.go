package lab

import (
	"context"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/lab/miniwob"
)

// harness prepares the episode, if the site is a MiniWoB++ page.
func (t *trialRun) harness() *executor.Harness {
	site := t.task.Site
	if site.MiniWoB == "" || site.Seed == nil {
		return nil
	}
	t.episode = miniwob.New(t.env.StartURL(), *site.Seed)
	return &executor.Harness{Script: t.episode.Script(), Hear: t.episode.Hear}
}

// awaitEpisode makes the page's instruction the goal.
func (t *trialRun) awaitEpisode(ctx context.Context) (err error) {
	if t.episode != nil {
		t.task.Goal, err = t.episode.Instruction(ctx)
	}
	return err
}

// inspectPage gathers what the checks need from the browser.
func (t *trialRun) inspectPage(ctx context.Context) error {
	record := &t.out.Record
	if t.episode != nil {
		record.Episode = t.episode.Facts()
	}
	if !slices.ContainsFunc(t.task.Success, func(c benchmarks.Check) bool { return c.Storage != nil }) {
		return nil
	}
	items, err := t.session.Storage(ctx, t.env.BlankURL())
	// The other items may be credentials, so they stay out of the evidence.
	record.Storage = map[string]string{}
	for _, check := range t.task.Success {
		if check.Storage == nil {
			continue
		}
		if value, stored := items[check.Storage.Key]; stored {
			record.Storage[check.Storage.Key] = value
		}
	}
	return err
}
