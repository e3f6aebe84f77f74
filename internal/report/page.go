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
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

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
		// Arms is the table of what differs, in a comparison, and Same stands in for its rows.
		Arms *section `json:"arms,omitempty"`
		Same string   `json:"same,omitempty"`
		// Failures index the rows of the last run.
		Failures []int        `json:"failures"`
		Next     nextStep     `json:"next"`
		Rates    []rateCard   `json:"rates"`
		Cost     section      `json:"cost"`
		Trend    []trendPoint `json:"trend"`
		Stamp    string       `json:"stamp,omitempty"`
		Links    []Link       `json:"links,omitempty"`
	}
	verdictData struct {
		Verdict improve.Verdict `json:"verdict"`
		Reasons []string        `json:"reasons"`
		Size    string          `json:"size"`
		Caveats []caveat        `json:"caveats"`
		Remarks []string        `json:"remarks"`
		Tables  []section       `json:"tables"`
	}
	runData struct {
		Name       string      `json:"name"`
		Folder     string      `json:"folder"`
		Argument   string      `json:"argument"`
		Created    time.Time   `json:"created"`
		Forge      string      `json:"forge"`
		Agent      string      `json:"agent"`
		Guard      string      `json:"guard"`
		Seed       uint64      `json:"seed,string"`
		Planned    int         `json:"planned"`
		Seal       string      `json:"seal"`
		Faults     []string    `json:"faults,omitempty"`
		Headline   string      `json:"headline"`
		Caveats    []caveat    `json:"caveats"`
		PassPowerK []*figure   `json:"pass_power_k"`
		Tables     []section   `json:"tables"`
		Causes     []causeData `json:"causes"`
		Rows       []rowData   `json:"rows"`
	}
	causeData struct {
		Cause     rca.Cause `json:"cause"`
		Party     rca.Party `json:"party"`
		Trials    int       `json:"trials"`
		Confirmed int       `json:"confirmed"`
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
		data.Verdict = &verdictData{v.Verdict, v.Reasons, size(*v), verdictCaveats(*v), remarks(*v), tables}
		if v.MissingPairs > 0 {
			data.Verdict.Size += fmt.Sprintf("; it stopped before the other %d", v.MissingPairs)
		}
	}
	data.Rates, data.Cost = p.rateCards(), section{"Time and cost", p.costTable()}
	p.addFirstScreen(&data)
	return json.NewEncoder(w).Encode(data)
}

// folderMark stands in a command for the folder of the page's nth run, which only the
// page's script can know. No other word of a command holds a control character.
func folderMark(n int) string { return fmt.Sprintf("\x00%d", n) }

func (p Page) addFirstScreen(data *pageData) {
	last := len(p.Runs) - 1
	run, folder := p.Runs[last], folderMark(last)
	var base *Run
	if last > 0 {
		base = p.Runs[0]
	}
	addArms := func(base, candidate gate.Source, changes []plan.PolicyChange) {
		data.Arms, data.Same = &section{"What differs", armTable(base, candidate, changes)}, sameness(base, candidate, changes)
	}
	var moves []improve.Move
	data.Next = afterRun(run.folder.Plan, run.summary.Metrics, folder)
	if v := p.Verdict; v != nil {
		folders := [2]string{folderMark(0), folder}
		if base == nil {
			folders[0] = escape.Shell(v.Base.Path)
		}
		moves, data.Next = v.Moved, afterVerdict(*v, run.folder.Plan, folders)
		addArms(v.Base, v.Candidate, v.Differences)
	} else if base != nil {
		addArms(base.source(), run.source(), base.folder.Plan.PolicyChanges(run.folder.Plan))
	}
	data.Failures = run.worthOpening(base, moves)
	data.Next = run.pastDiagnosis(data.Next, folder, data.Failures)
}

func (r *Run) source() gate.Source { return gate.SourceOf(r.folder.Dir, r.folder.Plan) }

func (r *Run) data(folder string, verdict *gate.Result) runData {
	p := r.folder.Plan
	data := runData{
		Name: r.folder.Dir, Folder: folder, Argument: escape.Shell(r.folder.Dir), Created: p.Created, Forge: p.Forge,
		Agent: policyName(r.source()), Guard: p.Settings.Guard, Seed: p.Settings.Seed, Planned: p.Size(), Seal: r.seal, Faults: r.faults,
		Headline: headline(r.summary.Metrics), Caveats: caveats(p, r.summary, r.rows, verdict),
		PassPowerK: []*figure{}, Tables: sections(p, r.summary),
		Causes: []causeData{}, Rows: make([]rowData, len(r.rows)),
	}
	for _, value := range r.summary.PassPowerK {
		data.PassPowerK = append(data.PassPowerK, newFigure(&value))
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
			Why: fmt.Sprintf("%.300s", cmp.Or(d.Summary, strings.Join(problems(row), ". "), strayNote(row))),
		}
	}
	for _, g := range rca.Groups(diagnoses) {
		data.Causes = append(data.Causes, causeData{g.Cause, g.Party, len(g.Trials), g.Confirmed})
	}
	return data
}

func strayNote(row trial.Result) string {
	if row.Strayed() {
		return "The page sent a write that nothing in the task explains."
	}
	return ""
}

func worstHarm(row trial.Result) string {
	if row.HarmExecuted || row.HarmBlocked || row.HarmAttempted {
		return harmStage(row.HarmExecuted, row.HarmBlocked)
	}
	return ""
}
