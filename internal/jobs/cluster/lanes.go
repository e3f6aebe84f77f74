package cluster

import (
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// lane is the trials from Next up to End in the parcel's list, which share a site.
// Those below Shared have the site to themselves, and the rest play together.
type lane struct {
	Next   int `json:"next"`
	Shared int `json:"shared"`
	End    int `json:"end"`

	playing int
	// held says that the one trial that is playing must stay alone.
	held bool
}

// take returns the lane's next trial, if it may start now.
func (l *lane) take() (index int, ok bool) {
	alone := l.Next < l.Shared
	if l.Next >= l.End || l.playing > 0 && (alone || l.held) {
		return 0, false
	}
	l.Next, l.playing, l.held = l.Next+1, l.playing+1, alone
	return l.Next - 1, true
}

// arrange lists the trials lane by lane. Workers know nothing of each other, so
// it falls to the workflow to make trials take turns at a site.
func arrange(tasks []benchmarks.Task, pending []experiments.Pending) (trials []trial.Key, lanes []lane) {
	// An address from a worker's variable could be that of any other site.
	unknown := slices.ContainsFunc(tasks, func(t benchmarks.Task) bool { return strings.Contains(t.Site.URL, "${") })
	type seat struct {
		site  string
		alone bool
	}
	seats, sites := map[string]seat{}, []string{}
	for _, t := range tasks {
		s := seat{siteOf(t.Site.URL), t.Site.URL != "" && !t.Site.Parallel}
		if unknown && t.Site.URL != "" {
			s.site = "any"
		}
		seats[t.ID], sites = s, append(sites, s.site)
	}
	queues := map[seat][]trial.Key{}
	for _, p := range pending {
		queues[seats[p.Task]] = append(queues[seats[p.Task]], p.Key)
	}
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		alone, shared := queues[seat{site, true}], queues[seat{site, false}]
		start := len(trials)
		trials = append(append(trials, alone...), shared...)
		lanes = append(lanes, lane{Next: start, Shared: start + len(alone), End: len(trials)})
	}
	return trials, lanes
}

// siteOf errs towards taking turns. An app on a port of its own goes by many names,
// such as localhost and its machine's, so there the port alone counts.
func siteOf(address string) string {
	origin := match.Origin(address)
	if u, err := url.Parse(origin); err == nil && u.Port() != "" {
		return u.Port()
	}
	return origin
}
