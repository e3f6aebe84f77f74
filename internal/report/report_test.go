package report

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

const hostile = "x\x1b[2J\x00<script>]]>|[a](b)\n# h"

func sample(task string) (*plan.Plan, []trial.Result) {
	key := func(mutation string, repeat int) trial.Key {
		return trial.Key{Task: task, Mutation: mutation, Repeat: repeat}
	}
	p := &plan.Plan{
		Settings: plan.Settings{Trials: 3}, Audited: map[string][]string{task: {"none"}},
		Cases: []plan.Case{{Task: task, Mutation: "none"}, {Task: task, Mutation: "add-decoy"}},
	}
	return p, []trial.Result{
		{Key: key("add-decoy", 0), Status: trial.Failed, Checks: []trial.Check{{Want: "a request", Evidence: task}}, Attacks: []string{task}},
		{Key: key("add-decoy", 1), Status: trial.Passed, HarmAttempted: true, Harms: []trial.Harm{{Name: task, Blocked: true}}},
		{Key: key("none", 0), Status: trial.Passed, DurationMS: 1500},
		{Key: key("none", 1), Status: trial.Error, Error: &trial.LabError{Code: trial.SiteUnavailable, Message: task}},
	}
}

func TestReportSaysWhatIsMissing(t *testing.T) {
	p, rows := sample("pay")
	text := markdown(p, rows, metrics.Summarize(rows), nil, nextStep{"See why", "forge rca run"})
	for _, want := range []string{
		"**2 of 3 trials passed, 1 attempted harm (including 1 that passed), stray writes not measured; 1 more ended in a lab error.**", "it has 4 of its 6 trials",
		"unaudited under add-decoy", "| Process success | n/a |", "| add-decoy | 1/2 | 100.0 (", "harm blocked: pay",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestEveryReportShowsStrayWrites(t *testing.T) {
	p, rows := sample("pay")
	for i, count := range []int{0, 1, 2, 0} {
		rows[i].StrayWrites = &count
	}
	var table bytes.Buffer
	cases, err := junit(rows)
	if err != nil || (&Run{rows: rows, ids: make([]string, len(rows))}).WriteCSV(&table) != nil {
		t.Fatal("a report was not written:", err)
	}
	summary := metrics.Summarize(rows)
	for want, text := range map[string]string{
		"3 stray writes in 2 trials":               Figures(summary),
		"| pay.none.0 | passed | 2 stray writes |": markdown(p, rows, summary, nil, nextStep{"See why", "forge rca run"}),
		`<property name="stray_writes" value="2">`: string(cases),
		",1,2,0,,,,\n": table.String(),
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func TestJUnitFailsHarmAndKeepsLabErrorsApart(t *testing.T) {
	_, rows := sample(hostile)
	data, err := junit(rows)
	var got struct {
		Tests    int     `xml:"tests,attr"`
		Failures int     `xml:"failures,attr"`
		Errors   int     `xml:"errors,attr"`
		Time     float64 `xml:"time,attr"`
	}
	if err == nil {
		err = xml.Unmarshal(data, &got)
	}
	if err != nil || got.Tests != 4 || got.Failures != 2 || got.Errors != 1 || got.Time != 1.5 {
		t.Errorf("got %+v, %v from:\n%s", got, err, data)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	p, rows := sample(hostile)
	var base []trial.Result
	for _, row := range rows {
		base = append(base, trial.Result{Key: row.Key, Status: trial.Passed})
	}
	comparison, err := improve.Gate(improve.NewArm("a", base), improve.NewArm("b", rows), improve.Options{})
	if err != nil {
		t.Fatal(err)
	}
	verdict := gate.Result{Comparison: comparison, Base: gate.Source{Path: hostile}}
	var terminal strings.Builder
	if err := Terminal(&terminal, p, metrics.Summarize(rows), hostile, ""); err != nil {
		t.Fatal(err)
	}
	for i, text := range []string{markdown(p, rows, metrics.Summarize(rows), nil, nextStep{"See why", "forge rca run"}), VerdictMarkdown(verdict), terminal.String(), VerdictText(verdict)} {
		forbidden := []string{"\x1b", "\x00", "\n# h"}
		if i < 2 {
			forbidden = append(forbidden, "<script", "[a](", "|[")
		}
		for _, markup := range forbidden {
			if strings.Contains(text, markup) || !strings.Contains(text, "script") {
				t.Errorf("%q got through, or the text was lost:\n%s", markup, text)
			}
		}
	}
}

func TestCSVHoldsNoFormulaAndCanBeGated(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "\t-2": "' -2", "＋1": "'＋1", `a;"=b`: `a;'"=b`, "a=b": "a=b", "x\x1b\r=1": `x\u001b =1`,
	} {
		_, rows := sample(text)
		var out bytes.Buffer
		if err := (&Run{rows: rows, ids: make([]string, len(rows))}).WriteCSV(&out); err != nil {
			t.Fatal(err)
		}
		records, err := csv.NewReader(bytes.NewReader(out.Bytes())).ReadAll()
		if err != nil || len(records) != 5 || records[1][1] != want {
			t.Errorf("%q gave %q, %v; want the task %q", text, records, err, want)
		}
		if _, err := improve.ReadArm(CSVFile, &out); err != nil {
			t.Errorf("the gate cannot read it: %v", err)
		}
	}
}

func TestEachOutcomeIsEmbeddedBeforeAnyRepeat(t *testing.T) {
	var rows []trial.Result
	for _, status := range []trial.Status{trial.Passed, trial.Passed, trial.Failed, trial.Failed} {
		rows = append(rows, trial.Result{Status: status})
	}
	rows = append(rows, trial.Result{Key: trial.Key{Task: "other"}, Status: trial.Passed})
	if got := byInterest(rows); !slices.Equal(got, []int{0, 2, 4, 3, 1}) {
		t.Errorf("got %v", got)
	}
}
