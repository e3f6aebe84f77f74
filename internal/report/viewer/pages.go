package viewer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/rca"
)

// Viewer shows each of its runs alone, and each against the first.
type Viewer struct {
	sources []*source
	views   []*view
}

// source is a run folder, read again only when it has changed.
type source struct {
	dir string

	mu    sync.Mutex
	stamp string
	run   *report.Run
}

// view is what one page shows.
type view struct {
	name string
	// runs index the viewer's sources.
	runs []int

	mu   sync.Mutex
	page report.Page
}

// New reads the run folders, of which there must be one at least.
func New(dirs []string) (*Viewer, error) {
	v := &Viewer{}
	var alone []*view
	for i, dir := range dirs {
		s := &source{dir: dir}
		if _, err := s.read(); err != nil {
			return nil, err
		}
		v.sources = append(v.sources, s)
		alone = append(alone, &view{name: dir, runs: []int{i}})
		if i > 0 {
			v.views = append(v.views, &view{name: dir + " against " + dirs[0], runs: []int{0, i}})
		}
	}
	v.views = append(v.views, alone...)
	return v, nil
}

func (s *source) currentStamp() string { return runfolder.Stamp(s.dir, rca.File, "../ab.json") }

func (s *source) read() (*report.Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The stamp is taken first, so a change during the reading is seen next time.
	if stamp := s.currentStamp(); s.run == nil || stamp != s.stamp {
		run, err := report.ReadRun(s.dir, s.run)
		if err != nil {
			return nil, err
		}
		s.run, s.stamp = run, stamp
	}
	return s.run, nil
}

func (v *Viewer) stamp(shown *view) string {
	var stamps []string
	for _, n := range shown.runs {
		stamps = append(stamps, v.sources[n].currentStamp())
	}
	return strings.Join(stamps, "_")
}

func (v *Viewer) page(ctx context.Context, shown *view) (report.Page, error) {
	shown.mu.Lock()
	defer shown.mu.Unlock()
	page := report.Page{Stamp: v.stamp(shown)}
	if page.Stamp == shown.page.Stamp {
		return shown.page, nil
	}
	for _, n := range shown.runs {
		run, err := v.sources[n].read()
		if err != nil {
			return page, err
		}
		page.Runs = append(page.Runs, run)
		page.Folders = append(page.Folders, fmt.Sprintf("runs/%d/", n))
	}
	for n, other := range v.views {
		page.Links = append(page.Links, report.Link{Name: other.name, Href: fmt.Sprintf("?show=%d", n), Current: other == shown})
	}
	if len(shown.runs) == 2 {
		page.Verdict, page.NoVerdict = verdictOf(ctx, page.Runs, [2]string{v.sources[shown.runs[0]].dir, v.sources[shown.runs[1]].dir})
	}
	if err := ctx.Err(); err != nil {
		return page, err
	}
	shown.page = page
	return page, nil
}

// verdictOf gives the verdict that forge gate would, or the reason why there is none.
// It is not put in the history: looking decides nothing.
func verdictOf(ctx context.Context, runs []*report.Run, dirs [2]string) (*gate.Result, string) {
	if slices.ContainsFunc(runs, func(run *report.Run) bool { return !run.Closed() }) {
		return nil, "The gate decides once both runs have ended."
	}
	result, err := gate.Paths(ctx, dirs, improve.Criteria{})
	if err != nil {
		return nil, err.Error()
	}
	return &result, ""
}
