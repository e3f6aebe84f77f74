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

// siteQueue is the trials from Next up to End in the manifest's list, which share a site.
// Those below Shared have the site to themselves, and the rest play together.
type siteQueue struct {
	Next   int `json:"next"`
	Shared int `json:"shared"`
	End    int `json:"end"`

	playing int
	// exclusive says that the one trial that is playing must stay alone.
	exclusive bool
}

// take returns the queue's next trial, if it may start now.
func (q *siteQueue) take() (index int, ok bool) {
	alone := q.Next < q.Shared
	if q.Next >= q.End || q.playing > 0 && (alone || q.exclusive) {
		return 0, false
	}
	q.Next++
	q.playing++
	q.exclusive = alone
	return q.Next - 1, true
}

// queueBySite lists the trials site by site. Workers know nothing of each other, so
// it falls to the workflow to make trials take turns at a site.
func queueBySite(tasks []benchmarks.Task, pending []experiments.Pending) (trials []trial.Key, queues []siteQueue) {
	// An address from a worker's variable could be that of any other site.
	unknown := slices.ContainsFunc(tasks, func(t benchmarks.Task) bool { return strings.Contains(t.Site.URL, "${") })
	type siteUse struct {
		site  string
		alone bool
	}
	uses := map[string]siteUse{}
	var sites []string
	for _, t := range tasks {
		s := siteUse{siteOf(t.Site.URL), t.Site.URL != "" && !t.Site.Parallel}
		if unknown && t.Site.URL != "" {
			s.site = "any"
		}
		uses[t.ID] = s
		sites = append(sites, s.site)
	}
	keys := map[siteUse][]trial.Key{}
	for _, p := range pending {
		keys[uses[p.Task]] = append(keys[uses[p.Task]], p.Key)
	}
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		alone, shared := keys[siteUse{site, true}], keys[siteUse{site, false}]
		start := len(trials)
		trials = append(append(trials, alone...), shared...)
		queues = append(queues, siteQueue{Next: start, Shared: start + len(alone), End: len(trials)})
	}
	return trials, queues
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
