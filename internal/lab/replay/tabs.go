package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// followTab switches to the tab in which a step was taken. A CDP client acts in
// whichever tab it likes, so its record has no step for that.
func (p *Player) followTab(ctx context.Context, step trial.Step) error {
	record, now := p.script.Record, p.page()
	if !record.SelfDriving || now.Dialog != nil {
		return nil
	}
	then := record.Page(step.Before)
	shows := func(tab agent.TabInfo) bool { return alike(pathOf(then.URL), pathOf(tab.URL)) }
	i := slices.IndexFunc(then.Tabs, func(tab agent.TabInfo) bool { return tab.Active })
	if len(then.Tabs) != len(now.Tabs) || i < 0 || !shows(now.Tabs[i]) {
		if shows(agent.TabInfo{URL: now.URL}) {
			return nil
		}
		i = slices.IndexFunc(now.Tabs, shows)
	}
	if i < 0 || now.Tabs[i].Active {
		return nil
	}
	return p.act(ctx, agent.Action{Kind: agent.Tab, Tab: &i})
}

// opensTab reports whether a CDP client loaded a step's address in a new tab: afterwards it
// had one more than the replay has, and the replay's present page was still in its place.
func (p *Player) opensTab(step trial.Step) bool {
	record, now := p.script.Record, p.page()
	after := record.Page(step.After).Tabs
	if !record.SelfDriving || step.Action.Kind != agent.Navigate || len(after) <= len(now.Tabs) {
		return false
	}
	i := slices.IndexFunc(now.Tabs, func(tab agent.TabInfo) bool { return tab.Active })
	return i >= 0 && alike(pathOf(after[i].URL), pathOf(now.URL))
}

// inOtherTab reports whether a replay has the page in some tab on which a CDP client
// went on after a step.
func inOtherTab(recorded trial.Record, step trial.Step, replayed agent.Observation) bool {
	want := pathOf(recorded.Page(step.After).URL)
	return recorded.SelfDriving &&
		slices.ContainsFunc(replayed.Tabs, func(tab agent.TabInfo) bool { return alike(want, pathOf(tab.URL)) })
}

func pathOf(address string) string {
	path, _, _ := strings.Cut(match.WithoutOrigin(address), "?")
	return path
}
