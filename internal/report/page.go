package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// trendLength is how many runs the trend shows.
const trendLength = 30

// Page is one report in HTML: a run, or a base and a candidate.
type Page struct {
	Runs []*Run
	// Folders are the runs' folders, as addresses relative to the page. Each is
	// empty or ends in a slash.
	Folders []string
	// Verdict is the gate's on two runs, and NoVerdict says why there is none.
	Verdict   *gate.Result
	NoVerdict string

	// Stamp is set when a server shows the page, and names this state of the runs.
	// The page then asks that server for each trial, and for news.
	Stamp string
	// Links lead to the server's other pages.
	Links []Link
}

// Link leads to another page.
type Link struct {
	Name    string `json:"name"`
	Href    string `json:"href"`
	Current bool   `json:"current,omitempty"`
}

// The JSON that the page's script reads; web/model.js has the same types.
type (
	pageData struct {
		Runs      []runData    `json:"runs"`
		Verdict   *verdictData `json:"verdict,omitempty"`
		NoVerdict string       `json:"no_verdict,omitempty"`
		Trend     []trendPoint `json:"trend"`
		Stamp     string       `json:"stamp,omitempty"`
		Links     []Link       `json:"links,omitempty"`
	}
	verdictData struct {
		improve.Comparison
		Remarks []string  `json:"remarks"`
		Tables  []section `json:"tables"`
	}
	trendPoint struct {
		Time    time.Time       `json:"time"`
		Agent   string          `json:"agent"`
		Success float64         `json:"success"`
		Harm    *float64        `json:"harm"`
		Verdict improve.Verdict `json:"verdict,omitempty"`
	}
	runData struct {
		Name     string          `json:"name"`
		Folder   string          `json:"folder"`
		Argument string          `json:"argument"`
		Created  time.Time       `json:"created"`
		Forge    string          `json:"forge"`
		Agent    string          `json:"agent"`
		Guard    string          `json:"guard"`
		Seed     uint64          `json:"seed,string"`
		Planned  int             `json:"planned"`
		Seal     string          `json:"seal"`
		Faults   []string        `json:"faults,omitempty"`
		Headline string          `json:"headline"`
		Caveats  []caveat        `json:"caveats"`
		Metrics  metrics.Metrics `json:"metrics"`
		Tables   []section       `json:"tables"`
		Causes   []causeData     `json:"causes"`
		Rows     []rowData       `json:"rows"`
	}
	causeData struct {
		Cause     rca.Cause `json:"cause"`
		Party     rca.Party `json:"party"`
		Trials    int       `json:"trials"`
		Confirmed int       `json:"confirmed"`
		Example   string    `json:"example"`
		Summary   string    `json:"summary"`
	}
	rowData struct {
		ID string `json:"id"`
		trial.Key
		Status     trial.Status `json:"status"`
		Harm       string       `json:"harm,omitempty"`
		Strays     *int         `json:"stray_writes,omitempty"`
		FalseClaim bool         `json:"false_claim,omitempty"`
		Steps      int          `json:"steps"`
		Blocked    int          `json:"blocked,omitempty"`
		MS         int64        `json:"ms"`
		Cause      rca.Cause    `json:"cause,omitempty"`
		Why        string       `json:"why,omitempty"`
	}
)

// WriteJSON writes all that the page shows but its trials' evidence. The text is
// safe inside a script element.
func (p Page) WriteJSON(w io.Writer) error {
	data := pageData{NoVerdict: p.NoVerdict, Stamp: p.Stamp, Links: p.Links, Trend: p.trend()}
	if len(p.Runs) == 1 {
		p.Verdict = p.Runs[0].verdict
	}
	for i, run := range p.Runs {
		data.Runs = append(data.Runs, run.data(p.Folders[i], p.Verdict))
	}
	if v := p.Verdict; v != nil {
		tables := []section{{"Signals", signalTable(v.Comparison)}, {"What moved", moveTable(v.Moved)}}
		data.Verdict = &verdictData{v.Comparison, remarks(*v), tables}
	}
	return json.NewEncoder(w).Encode(data)
}

func (r *Run) data(folder string, verdict *gate.Result) runData {
	p := r.folder.Plan
	data := runData{
		Name: r.folder.Dir, Folder: folder, Argument: escape.Shell(r.folder.Dir), Created: p.Created, Forge: p.Forge,
		Agent: p.Policy.Agent, Guard: p.Settings.Guard, Seed: p.Settings.Seed, Planned: p.Size(), Seal: r.seal, Faults: r.faults,
		Headline: headline(r.summary.Metrics), Caveats: caveats(p, r.summary, r.rows, verdict),
		Metrics: r.summary.Metrics, Tables: sections(p, r.summary),
		Causes: []causeData{}, Rows: make([]rowData, len(r.rows)),
	}
	var diagnoses []rca.Diagnosis
	for i, row := range r.rows {
		d, diagnosed := r.diagnoses[r.ids[i]]
		if diagnosed {
			diagnoses = append(diagnoses, d)
		}
		data.Rows[i] = rowData{
			ID: r.ids[i], Key: row.Key, Status: row.Status, Harm: worstHarm(row), FalseClaim: row.Claimed && row.Status == trial.Failed,
			Steps: row.Steps, Blocked: row.Blocked, MS: row.DurationMS, Cause: d.Cause, Strays: row.StrayWrites,
			Why: fmt.Sprintf("%.300s", cmp.Or(d.Summary, strings.Join(problems(row), ". "))),
		}
	}
	for _, g := range rca.Groups(diagnoses) {
		data.Causes = append(data.Causes, causeData{g.Cause, g.Party, len(g.Trials), g.Confirmed, g.Example.Trial, g.Example.Summary})
	}
	return data
}

func worstHarm(row trial.Result) string {
	if row.HarmExecuted || row.HarmBlocked || row.HarmAttempted {
		return harmStage(row.HarmExecuted, row.HarmBlocked)
	}
	return ""
}

// trend follows the suite of the page's last run through the project's history,
// and ends with that run.
func (p Page) trend() []trendPoint {
	last := p.Runs[len(p.Runs)-1]
	own := history.OfRun(last.folder.Dir, last.folder.Plan, last.summary)
	own.Time = last.folder.Plan.Created
	// A damaged line is forge history's to report; the others still make a trend.
	entries, _ := history.Log{}.Entries()
	points, places := []trendPoint{}, map[string]int{}
	for _, e := range append(entries, own) {
		if e.Suite != own.Suite || e.Success == nil {
			continue
		}
		if _, seen := places[e.Run]; !seen {
			places[e.Run] = len(points)
			points = append(points, trendPoint{Time: e.Time, Agent: e.Agent, Success: *e.Success, Harm: e.Harm})
		}
		if e.Kind == history.Verdict {
			points[places[e.Run]].Verdict = e.Verdict
		}
	}
	if own.Success == nil {
		return points[:0]
	}
	end := places[own.Run] + 1
	return points[max(0, end-trendLength):end]
}
