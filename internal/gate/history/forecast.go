package history

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
)

// Upcoming is a comparison that is about to be played.
type Upcoming struct {
	// Plans are those of the arms that will be played, and Trials is the most that they
	// have left, of which Jobs may be played at a time.
	Plans        []*plan.Plan
	Trials, Jobs int
	// Base is the folder of a stored base, if it has one.
	Base string
}

// Forecast says what a comparison will take, as far as earlier runs tell.
func (l Log) Forecast(u Upcoming) (sentences []string) {
	entries, _ := l.Entries() // a forecast can do with those that are whole
	slices.Reverse(entries)
	for _, dir := range l.runsLike(u, entries) {
		if rows, err := runfolder.Rows(dir); err == nil && len(rows) > 0 {
			sentences = append(sentences, atMost(u, metrics.ForecastOf(rows, u.Trials), dir))
			break
		}
	}
	ofSuite := suite(u.Plans[0])
	last := slices.IndexFunc(entries, func(e Entry) bool {
		return e.Kind == Verdict && e.Price != nil && e.Suite == ofSuite && e.Agent == u.Plans[0].Policy.Agent
	})
	if last >= 0 {
		price := entries[last].Price
		took := metrics.Count(price.Trials, "trial")
		if price.Spent != nil && price.Spent.Cost != nil {
			took += " and " + metrics.Dollars(*price.Spent.Cost)
		}
		sentences = append(sentences, "The last comparison on this suite took "+took+".")
	}
	return sentences
}

// runsLike lists the run folders that may tell, the most alike first. entries has the newest first.
func (l Log) runsLike(u Upcoming, entries []Entry) []string {
	var byLikeness [3][]string
	if u.Base != "" {
		byLikeness[0] = []string{u.Base}
	}
	consider := func(run gate.Source, ofSuite string) {
		dir := filepath.FromSlash(run.Path)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(l.Project, dir)
		}
		for _, p := range u.Plans {
			samePolicy, sameSuite := run.Policy == p.PolicyDigest, ofSuite == suite(p)
			switch {
			case samePolicy && sameSuite:
				byLikeness[0] = append(byLikeness[0], dir)
			case samePolicy:
				byLikeness[1] = append(byLikeness[1], dir)
			case sameSuite && run.Agent == p.Policy.Agent:
				byLikeness[2] = append(byLikeness[2], dir)
			}
		}
	}
	for _, e := range entries {
		consider(e.Source, e.Suite)
		if e.Base != nil {
			consider(*e.Base, e.Suite)
		}
	}
	return slices.Concat(byLikeness[:]...)
}

func atMost(u Upcoming, f metrics.Forecast, earlier string) string {
	takes := roughly(time.Duration(float64(f.Time) / u.Plans[0].SideBySide(u.Jobs)))
	switch {
	case f.Cost != nil:
		takes += " and " + metrics.Dollars(*f.Cost)
	case f.Tokens > 0:
		takes += " and " + metrics.Count(f.Tokens, "token")
	}
	return fmt.Sprintf("Expect at most %s: %s, going by %s. Shared replies and an early stop make it less.",
		metrics.Count(u.Trials, "trial"), takes, earlier)
}

func roughly(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < 100*time.Minute:
		return fmt.Sprintf("about %.0f min", math.Ceil(d.Minutes()))
	}
	return fmt.Sprintf("about %.1f h", d.Hours())
}
