package report

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
)

// trendLength is how many runs the trend shows.
const trendLength = 30

// trendPoint is a run in the page's trend. Tick is its short label, if it has one.
type trendPoint struct {
	Name    string  `json:"name"`
	Tick    string  `json:"tick"`
	Success *figure `json:"success"`
	Harm    *figure `json:"harm"`
}

// trend follows the suite of the page's last run through the project's history, and
// ends with the later of the page's runs.
//
// forge ab plays its base's old policy again. That is no step in the project's course:
// after a worse run it would read as a recovery. So such a base has no trend of its
// own, and is drawn beside its candidate only if the history lacks its policy.
func (p Page) trend() []trendPoint {
	points := []trendPoint{}
	// A damaged line is forge history's to report; the others still make a trend.
	entries, _ := history.Log{}.Entries()
	ticks := map[string]string{}
	var own history.Entry
	for i, run := range p.Runs {
		own = history.OfRun(run.folder.Dir, run.folder.Plan, run.summary)
		own.Time = run.folder.Plan.Created
		samePolicy := func(e history.Entry) bool { return e.Policy == own.Policy && e.Run != own.Run }
		if run.isBaseOfAB() && (len(p.Runs) == 1 || slices.ContainsFunc(history.Trend(entries, own), samePolicy)) {
			continue
		}
		ticks[own.Run] = "this run"
		if len(p.Runs) == 2 {
			ticks[own.Run] = armRoles[i]
		}
		// The run's own figures replace the history's. The base keeps ahead of a candidate of the same second.
		place := slices.IndexFunc(entries, func(e history.Entry) bool {
			return e.Run == own.Run || e.Run == p.Runs[len(p.Runs)-1].folder.Plan.Run
		})
		if place < 0 {
			place = len(entries)
		}
		entries = slices.Insert(entries, place, own)
	}
	runs := history.Trend(entries, own)
	for len(runs) > 0 && ticks[runs[len(runs)-1].Run] == "" {
		runs = runs[:len(runs)-1]
	}
	if len(runs) <= len(ticks) {
		return points // the page shows these runs already
	}
	for _, e := range runs[max(0, len(runs)-trendLength):] {
		name := []string{e.Started().UTC().Format("2006-01-02 15:04 UTC"), policyName(e.Source), ticks[e.Run], string(e.Verdict)}
		name = slices.DeleteFunc(name, func(part string) bool { return part == "" })
		points = append(points, trendPoint{strings.Join(name, ", "), ticks[e.Run], newFigure(e.Success), newFigure(e.Harm)})
	}
	return points
}

func (r *Run) isBaseOfAB() bool {
	dir, err := filepath.Abs(r.folder.Dir)
	return err == nil && isArm(r.folder.Plan) && filepath.Base(dir) == runfolder.BaseDir
}

// figure is a rate to draw, and to print. The page's script rounds no rate itself.
type figure struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

func newFigure(rate *float64) *figure {
	if rate == nil {
		return nil
	}
	return &figure{*rate, metrics.Percent(*rate)}
}
