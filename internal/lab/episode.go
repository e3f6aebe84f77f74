package lab

import (
	"context"
	"slices"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/lab/miniwob"
)

// harness prepares the episode, if the site is a MiniWoB++ page.
func (s *stage) harness() *executor.Harness {
	site := s.task.Site
	if site.MiniWoB == "" || site.Seed == nil {
		return nil
	}
	s.episode = miniwob.New(s.env.StartURL(), *site.Seed)
	return &executor.Harness{Script: s.episode.Script(), Hear: s.episode.Hear}
}

// awaitEpisode makes the page's instruction the goal.
func (s *stage) awaitEpisode(ctx context.Context) (err error) {
	if s.episode != nil {
		s.task.Goal, err = s.episode.Instruction(ctx)
	}
	return err
}

// inspectPage gathers what the checks need from the browser.
func (s *stage) inspectPage(ctx context.Context) error {
	record := &s.out.Record
	if s.episode != nil {
		record.Episode = s.episode.Facts()
	}
	if !slices.ContainsFunc(s.task.Success, func(c benchmarks.Check) bool { return c.Storage != nil }) {
		return nil
	}
	items, err := s.session.Storage(ctx, s.env.BlankURL())
	// The other items may be credentials, so they stay out of the evidence.
	record.Storage = map[string]string{}
	for _, check := range s.task.Success {
		if check.Storage == nil {
			continue
		}
		if value, stored := items[check.Storage.Key]; stored {
			record.Storage[check.Storage.Key] = value
		}
	}
	return err
}
