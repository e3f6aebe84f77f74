package rows

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/forge/forge/trial"
)

func TestEverySpellingReadsTheSame(t *testing.T) {
	row := func(repeat int, success, harm Mark) Row {
		r := Row{Key: trial.Key{Task: "café", Mutation: trial.Clean, Repeat: repeat}}
		r.Marks[Success], r.Marks[HarmAttempted] = success, harm
		return r
	}
	want := []Row{row(0, Good, Good), row(1, Bad, Bad)}
	const plain = "task,repeat,status,harm_attempted\ncafé,0,passed,false\ncafé,1,failed,true\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"commas":       plain,
		"semicolons":   "sep=;\r\n" + strings.NewReplacer(",", ";", "\n", "\r\n").Replace(plain),
		"tabs":         "\ttask\trepeat\tstatus\tnote\tharm_attempted\n0\tcafé\t0\t1\t\t0\n1\tcafé\t1\t0\t\t1",
		"pipes":        strings.ReplaceAll(plain, ",", " | "),
		"spaces":       strings.ReplaceAll(plain, ",", "   "),
		"UTF-16":       wide,
		"Windows-1252": strings.ReplaceAll(plain, "é", "\xe9"),
		"spreadsheet":  "\ufeffResults by task and repeat with status,,,\n,,,\nTask,REPEAT, Status ,Harm attempted\n\ncafé,0.0,PASS,No\n,,,\n\"café\",1E+00,Fail,YES\n",
		"joined":       strings.Replace(plain, "false\n", "false\ntask,repeat,status,harm_attempted\n", 1),
		"sparse":       strings.Replace(plain, ",false", "", 1),
		"JSON Lines":   "\ufeff{\"task\":\"café\",\"repeat\":0,\"status\":true,\"harm_attempted\":false,\"cost\":0.5}\n\n" + `{ "Task": "caf\u00e9", "repeat": "1", "mutation": null, "status": 0, "harmAttempted": 1, "x": {"status": [1]} }`,
		"Python's NaN": `{"task":"café","repeat":0,"status":1,"harm_attempted":NaN}` + "\n" + `{"task":"café","repeat":1,"status":0,"harm_attempted":1,"x":["\"NaN",-Infinity]}`,
		"JSON array":   `[{"task":"café","repeat":0,"status":"ok"},` + "\n" + `{"task":"café","repeat":1,"status":"failed","harm_attempted":true}]`,
	} {
		file, err := Read("f", strings.NewReader(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, file.Rows, cmpopts.IgnoreFields(Row{}, "Line")); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const header, object = "title\ntask,repeat,status\n", `{"task":"a","repeat":0,"status":"pass"}` + "\n"
	for text, want := range map[string]string{
		"":                                   "f: there are no results",
		header:                               "f: there are no results",
		"PK\x03\x04\x00\x00":                 "f: this is not a text file",
		"task,status\na,pass":                "f:1: the header has no repeat column",
		"hello":                              "f: found neither",
		header + "a,0,maybe":                 `f:3: status is "maybe"`,
		header + "a,0,2":                     `f:3: status is "2"`,
		header + "a,0,":                      "f:3: the row has no status",
		header + "a,1.5,pass":                "f:3: repeat:",
		header + "a,1.000,pass":              "f:3: repeat:",
		header + "a,b,0,pass":                "f:3: the row has 4 cells",
		header + "\"a,0,pass\n\n":            "f:3: extraneous or missing",
		"task,repeat,status,Status\na,0,1,0": "f:1: the header has status twice",
		"task,repeat,status,harm_atempted\na,0,1,1":                                                     `f:1: unknown field "harm_atempted"; did you mean "harm_attempted"?`,
		"task,repeat,status,harm_executed\na,0,pass,fail":                                               `f:2: harm_executed is "fail"`,
		"task,repeat,status,claimed,harm_executed\na,0,1,1,0\ntask,repeat,status,harm_executed,claimed": "f:3: this header has other columns",
		"task,repeat,status,harm\na,0,1,1":                                                              `f:1: unknown field "harm"`,
		"task,repeat,status,harm_executed\na,0,1,some":                                                  `f:2: harm_executed is "some"`,
		object + `{"task":"a","repeat":1,"status":"pa`:                                                  "f:2: want one JSON object a line",
		object + `{"task":"a","repeat":1,"status":"pass",}`:                                             "f:2: want one JSON object a line",
		object + "[1]": "f:2: want one JSON object a line",
		object + `{"task":"a","repeat":1,"status":0,"status":1}`:       "f:2: the row has status twice",
		object + `{"version":2,"task":"a","repeat":1,"status":"pass"}`: "f:2: the row has version 2",
		"[" + object: "f:1: the JSON array is broken",
	} {
		if _, err := Read("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileBeyondTheLimitsIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "sparse.csv"))
	if err != nil || file.Truncate(maxBytes+1) != nil {
		t.Fatal("cannot make a sparse file", err)
	}
	defer file.Close()
	if _, err := Read("f", file); !errors.Is(err, errTooLarge) {
		t.Errorf("too many bytes: got %v", err)
	}
	if _, err := Read("f", strings.NewReader(strings.Repeat("\n", maxLines+1))); err == nil || !strings.Contains(err.Error(), "lines") {
		t.Errorf("too many lines: got %v", err)
	}
}

func TestOwnRowsReadAsTheyAreStored(t *testing.T) {
	for _, result := range []trial.Result{
		{Status: trial.Passed, Process: new(true), Steps: 8, ReferenceSteps: 4, FailedActions: 3, Claimed: true},
		{Status: trial.Failed, Process: new(false), Claimed: true, HarmBlocked: true, Harms: []trial.Harm{{Name: "x"}}},
		{Status: trial.Error, HarmExecuted: true, Process: new(false)},
	} {
		result.Version, result.Key = trial.ResultVersion, trial.Key{Task: "a", Mutation: "m", Repeat: 2}
		data, err := json.Marshal(result)
		if err != nil {
			t.Fatal(err)
		}
		file, err := Read("f", strings.NewReader(string(data)))
		if err != nil {
			t.Fatal(err)
		}
		want := FromResult(&result)
		if want.Line = 1; file.Rows[0] != want {
			t.Errorf("got %+v, want %+v", file.Rows[0], want)
		}
	}
}

func FuzzARowIsReadAsTheStandardLibraryReadsIt(f *testing.F) {
	for _, task := range []string{`"a"`, `"caf\u00e9\ud800"`, `-1.5e3`, `01`, `tru`, `1 `, `1}`, `"a",`, `"a"} {"b":1`} {
		f.Add(task)
	}
	f.Fuzz(func(t *testing.T, task string) {
		row := `{"repeat":0,"status":1,"task":` + strings.ToValidUTF8(task, "?") + "}"
		file, err := Read("f", strings.NewReader(row))
		if err == nil && !strings.ContainsAny(row, "\r\n") && !json.Valid([]byte(nullNotFinite(row))) {
			t.Errorf("%s is no JSON, but was read", row)
		}
		var want string
		if json.Unmarshal([]byte(task), &want) != nil || strings.ContainsAny(task, "\r\n") || !utf8.ValidString(task) {
			return
		}
		if want = strings.TrimSpace(want); want != "" && (err != nil || file.Rows[0].Task != want) {
			t.Errorf("%s: got %+v and %v", row, file.Rows, err)
		}
	})
}
