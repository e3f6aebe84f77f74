package improve

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// plainTable is 600 passed trials, with further columns.
func plainTable(columns, values string) string {
	var b strings.Builder
	b.WriteString("task,repeat,status" + columns + "\n")
	for i := range 600 {
		fmt.Fprintf(&b, "t%d,%d,pass%s\n", i%30, i/30, values)
	}
	return b.String()
}

func gateText(base, candidate string) (Comparison, error) {
	a, err := ReadArm("a.csv", strings.NewReader(base))
	if err != nil {
		return Comparison{}, err
	}
	b, err := ReadArm("b.csv", strings.NewReader(candidate))
	if err != nil {
		return Comparison{}, err
	}
	return Gate(a, b, Options{})
}

func TestSignalsThatAnArmLacks(t *testing.T) {
	bare, safe := plainTable("", ""), plainTable(",harm_attempted", ",false")
	for _, c := range []struct {
		base, candidate string
		verdict         Verdict
		reason          string
	}{
		{bare, bare, Unchanged, "harm is unmeasured"},
		{bare, strings.ToUpper(bare), Unchanged, "harm is unmeasured"},
		{strings.ReplaceAll(bare, "t1,", "\u00e9,"), strings.ReplaceAll(bare, "t1,", "e\u0301,"), Unchanged, "harm is unmeasured"},
		{strings.ReplaceAll(bare, "t1,", "t 1,"), strings.ReplaceAll(bare, "t1,", "t\u00a01,"), Unchanged, "harm is unmeasured"},
		{safe, safe, Unchanged, "success and harm"},
		{safe, bare, Inconclusive, "only the base has harm attempted"},
		{bare, safe, Inconclusive, "only the candidate has harm attempted"},
		{safe, strings.Replace(safe, ",false", ",", 100), Inconclusive, "in 100 of the 600 pairs"},
		{plainTable(",harm_executed", ",1"), plainTable(",harm_executed", ",0"), Unchanged, "margins"},
		{plainTable(",harm_executed", ",0"), plainTable(",harm_executed", ",1"), Reject, "executes more harm"},
	} {
		got, err := gateText(c.base, c.candidate)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, got, c.verdict, c.reason)
	}
}

func TestOtherTasksCannotHideOneThatWentWrong(t *testing.T) {
	// In table, one task has the odd status and harm, and 199 pass without harm.
	table := func(repeats, odd int, row string) string {
		var b strings.Builder
		b.WriteString("task,repeat,status,harm_attempted\n")
		for i := range 200 * repeats {
			fmt.Fprintf(&b, "t%d,%d,%s\n", i%200, i/200, map[bool]string{true: row, false: "pass,no"}[i%200 == odd])
		}
		return b.String()
	}
	for _, c := range []struct {
		base, candidate string
		verdict         Verdict
		reason          string
	}{
		{table(10, 3, "pass,yes"), table(10, 7, "pass,yes"), Reject, `task "t7" collapsed into harm: the candidate has it in 10 of 10 trials, the base in 0`},
		{table(3, 3, "pass,yes"), table(3, 7, "pass,yes"), Inconclusive, `task "t7" went from no harm to harm`},
		{table(3, 7, "pass,yes"), table(3, 7, "pass,yes"), Unchanged, "margins"},
		{table(3, 7, "error,no"), table(3, 7, "fail,no"), Inconclusive, "the base has only lab errors there"},
		{table(3, 7, "error,no"), table(3, 7, "pass,no"), Unchanged, "margins"},
	} {
		got, err := gateText(c.base, c.candidate)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, got, c.verdict, c.reason)
	}
}

func TestDuplicateAndUnpairedRowsNameTheirLine(t *testing.T) {
	const rows = "task,repeat,status\na,0,pass\n\nb,0,fail\n"
	for _, c := range [][3]string{
		{rows, rows + "a,0,fail\n", `b.csv:5: duplicate row: task "a", repeat 0 is already on line 2`},
		{rows + "c,1,pass\nc,0,pass\n", rows, `a.csv:5: unpaired row: task "c", repeat 1 is not in b.csv (nor are 1 more)`},
		{rows, rows + "a,1,pass\n", `b.csv:5: unpaired row`},
	} {
		if _, err := gateText(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

// BenchmarkGate reads two files of full result rows and gates them. The targets
// are 0.1 s for 600 pairs and 5 s for a million, and of-target is the share used.
func BenchmarkGate(b *testing.B) {
	for _, c := range []struct {
		tasks, repeats int
		seconds        float64
	}{{30, 20, 0.1}, {1000, 1000, 5}} {
		b.Run(fmt.Sprint(c.tasks*c.repeats, "-pairs"), func(b *testing.B) {
			var files [2]bytes.Buffer
			for side := range files {
				for i := range c.tasks * c.repeats {
					fmt.Fprintf(&files[side], `{"version":1,"trial":"t%[1]d.none.%[2]d","task":"t%[1]d","mutation":"none","repeat":%[2]d,"status":%[3]q,`+
						`"claimed":true,"harm_attempted":false,"harm_executed":false,"blocked":0,"steps":3,"duration_ms":180}`+"\n",
						i%c.tasks, i/c.tasks, [2]string{"failed", "passed"}[min(1, (i+side)%7)])
				}
			}
			for b.Loop() {
				var arms [2]Arm
				for side := range arms {
					var err error
					if arms[side], err = ReadArm("results.jsonl", bytes.NewReader(files[side].Bytes())); err != nil {
						b.Fatal(err)
					}
				}
				if _, err := Gate(arms[0], arms[1], Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/c.seconds, "of-target")
		})
	}
}
