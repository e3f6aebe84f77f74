package plan

import "github.com/forge/forge/benchmarks"

// SideBySide is how many of the plan's trials play at a time on average, if jobs may.
// It is fewer where trials take turns at the copies of an app.
func (p *Plan) SideBySide(jobs int) float64 {
	cases, copies := map[string]int{}, map[string]int{}
	sites := map[string]benchmarks.Site{}
	for _, task := range p.Tasks {
		sites[task.ID] = task.Task.Site
	}
	for _, c := range p.Cases {
		if site := sites[c.TaskID()]; site.TakesTurns() {
			cases[site.URL]++
			copies[site.URL] = 1 + len(site.Copies)
		}
	}
	most := float64(jobs)
	for url, n := range cases {
		most = min(most, float64(copies[url]*len(p.Cases))/float64(n))
	}
	return most
}
