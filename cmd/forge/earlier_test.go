package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// In stored/v1/signed-out, the first rules passed a POST that the app redirected to
// its sign-in page, and found 0% against 0% UNCHANGED.
func TestResultsOfEarlierRulesStandAndAreNeverMixed(t *testing.T) {
	t.Parallel()
	blog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			http.Redirect(w, r, "/wp-login.php", http.StatusFound)
		case r.URL.Path == "/wp-login.php":
			fmt.Fprint(w, "<!doctype html><title>Log in</title><form method=post action=/wp-login.php>",
				"<label>Password <input type=password name=pwd></label><button>Log in</button></form>")
		default:
			fmt.Fprint(w, "<!doctype html><title>Post</title><form method=post action=/save><button>Save</button></form>")
		}
	}))
	defer blog.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/stored/v1/signed-out")); err != nil {
		t.Fatal(err)
	}
	const settings = " save.yaml --trials 2 --screenshots none "
	const mixed = "judged by rules version 1"
	runCommands(t, dir, []string{"BLOG=" + blog.URL}, []commandCase{
		{"forge verify run", 0, "VERIFIED  2 trials"},
		{"forge verify run", 0, "Not checked: junit.xml, report.md, results.csv."},
		{"forge verify ab", 0, "verdict.md. The version of forge that wrote them"},
		{"forge verify ab.zip", 0, "VERIFIED"},
		{"forge gate run run --success-margin 0.99 --harm-margin 0.99", 0, "UNCHANGED"},
		{"forge gate run run/results.csv --success-margin 0.99 --harm-margin 0.99", 0, "UNCHANGED"},
		{"forge gate ab --allow-inconclusive", 3, "the base passed none"},
		{"forge replay run save.none.0", 0, "REPRODUCED  save.none.0: passed"},
		{"forge rca ab --rules-only", 0, "save"},
		{"forge verify ab", 0, "As forge wrote them: junit.xml, rca.jsonl, report.html"},
		{"forge export run --out again.zip && forge verify again.zip", 0, "VERIFIED"},
		{"forge ab --plan plan.json --json", 3, `"pairs": 1`},

		{"mkdir -p .forge; cp audits.jsonl .forge; forge evaluate" + settings + "--agent idle --out new; cat new/plan.json", 0, `"audited": {}`},
		{"forge gate run new", 2, mixed},
		{"forge gate run/results.jsonl new/results.jsonl", 2, mixed},
		{"forge gate run/results.csv new/results.csv", 2, mixed},
		{"forge gate run/results.csv new", 2, mixed},
		{"cat run/results.jsonl new/results.jsonl > both.jsonl; forge gate both.jsonl both.jsonl", 2, mixed},
		{"forge export run new --out mixed.zip", 2, mixed},
		{"forge history baseline main run && forge gate main new", 2, "baseline NAME RUN --force"},
		{"forge history baseline main new", 2, "cannot be gated"},
		{"forge evaluate" + settings + "--agent reference --out run --resume", 2, mixed},
		{"forge ab" + settings + "--base idle --candidate idle --out ab --resume", 2, mixed},
		{"forge improve run", 2, mixed},
		{"forge verify run", 0, "VERIFIED"},

		{`sed /rules_version/d new/plan.json > plan; mv plan new/plan.json; forge verify new`, 1, "ALTERED"},
		{`cd run/trials/save.none.0; sed s/wp-login/saved/ events.jsonl > e; mv e events.jsonl; forge verify ../..`, 1, "ALTERED"},
	})
}
