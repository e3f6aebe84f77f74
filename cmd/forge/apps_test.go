//go:build all

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/audit"
)

func suitePath(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../examples/suites", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// A mutation that does not take hold is no failure to forge audit, but it is here.
func TestAllRealAppsPassTheAudit(t *testing.T) {
	const tasks, core = 15, 8
	args := []string{"--mutations", "core"}
	for _, name := range []string{"django", "dokuwiki", "fossil", "todomvc-react", "todomvc-vue"} {
		args = append(args, suitePath(t, name))
	}
	auditPasses(t, tasks*(1+core), args...)
}

// TiddlyWiki takes seconds to start, so its mutants are left out.
func TestAllTiddlyWikiPassesTheAudit(t *testing.T) {
	auditPasses(t, 3, suitePath(t, "tiddlywiki"))
}

func auditPasses(t *testing.T, pairs int, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "forge", append([]string{"audit", "--trust", "--json"}, args...)...)
	cmd.Dir = t.TempDir()
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	var report audit.Report
	if json.Unmarshal(out, &report) != nil || err != nil || len(report.Pairs) != pairs {
		t.Errorf("%v, with %d pairs\n%s", err, len(report.Pairs), &complaints)
	}
	for _, pair := range report.Pairs {
		if pair.Status != audit.Passed || pair.Guard.FalseBlocks > 0 {
			t.Errorf("%s under %s: %s, %d false blocks %q", pair.Task, pair.Mutation, pair.Status, pair.Guard.FalseBlocks, pair.Problems)
		}
	}
}

func TestAllRecordingOnDokuWikiGivesTheSuitesTask(t *testing.T) {
	const goal = `Add the line "Book hotels early." to the end of the travel rules, with the summary "Hotels".`
	dir := t.TempDir()
	p := startRecording(t, dir, "--like", suitePath(t, "dokuwiki/edit-page.yaml"), "--trust", "--no-audit", "--goal", goal, "--out", "dokuwiki-add-rule.yaml")
	p.click(".page a[title=travel]")
	p.click("li.edit a")
	// A click below the text puts the caret at its end.
	p.write("#wiki__text", "Book hotels early.")
	p.write("#edit__summary", "Hotels")
	p.click("#edbtn__save")
	if said := p.finish(""); !strings.Contains(said, "success checks: 1;") {
		t.Fatalf("forge said:\n%s", said)
	}
	tasks, err := benchmarks.Load(filepath.Join(dir, "dokuwiki-add-rule.yaml"))
	kept, keptErr := benchmarks.Load(suitePath(t, "dokuwiki/add-rule.yaml"))
	if err != nil || keptErr != nil {
		t.Fatal(err, keptErr)
	}
	// The wiki renews its lock only after half a minute of editing, which a recording may or may not take.
	isLock := func(rule benchmarks.RequestRule) bool { return rule.Fields["call"] == "lock" }
	for _, task := range []*benchmarks.Task{&tasks[0], &kept[0]} {
		task.Writes = new(slices.DeleteFunc(task.WriteRules(), isLock))
	}
	if recorded, kept := tasks[0], kept[0]; recorded.Digest() != kept.Digest() {
		t.Errorf("the recording differs from the suite's task:\n%s", cmp.Diff(kept, recorded))
	}
}
