package runfolder_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

// killed is a run of a passed and a failed trial, as it is before it is closed.
func killed(t *testing.T) string {
	t.Helper()
	p, live, dir := newPlan(t, nil), t.TempDir(), t.TempDir()
	w, err := runfolder.Create(live, p)
	must(t, err)
	must(t, errors.Join(w.Add(played(p, 0)), w.Add(played(p, 1))))
	must(t, errors.Join(os.CopyFS(dir, os.DirFS(live)), w.Close()))
	return dir
}

func TestAKilledRunIsUnfinishedAndStillChecked(t *testing.T) {
	dir := killed(t)
	_, err := runfolder.Verify(t.Context(), dir)
	if u, ok := errors.AsType[*runfolder.Unfinished](err); !ok || u.Trials != 2 || len(u.Lost) != 0 {
		t.Errorf("got %v", err)
	}
	editLines(t, filepath.Join(dir, "results.jsonl"), func(l [][]byte) [][]byte {
		return [][]byte{l[0], bytes.Replace(l[1], []byte(`"failed"`), []byte(`"passed"`), 1)}
	})
	if got := altered(t, dir); got.File != "results.jsonl" {
		t.Errorf("got %v", got)
	}
}

func TestATrialThatAPowerCutDamagedIsPlayedAgainOnRecord(t *testing.T) {
	in := func(dir, name string) string { return filepath.Join(dir, "trials", second, name) }
	for name, cut := range map[string]func(dir string) error{
		"empty events":     func(dir string) error { return os.Truncate(in(dir, "events.jsonl"), 0) },
		"short events":     func(dir string) error { return os.Truncate(in(dir, "events.jsonl"), 700) },
		"zeros":            func(dir string) error { return os.WriteFile(in(dir, "receipt.json"), make([]byte, 200), 0o644) },
		"empty screenshot": func(dir string) error { return os.Truncate(in(dir, "000.jpg"), 0) },
		"no receipt":       func(dir string) error { return os.Remove(in(dir, "receipt.json")) },
		"no folder":        func(dir string) error { return os.RemoveAll(in(dir, "")) },
	} {
		dir, p := killed(t), newPlan(t, nil)
		must(t, cut(dir))
		editLines(t, filepath.Join(dir, "results.jsonl"), func(l [][]byte) [][]byte { return append(l, make([]byte, 90)) })
		w, err := runfolder.Resume(t.Context(), dir, p)
		must(t, err)
		if w.Len() != 1 {
			t.Errorf("%s: %d trials were kept", name, w.Len())
		}
		must(t, errors.Join(w.Add(played(p, 1)), w.Close()))
		v, err := runfolder.Verify(t.Context(), dir)
		if err != nil || !v.Complete || len(v.Lost) != 1 || v.Lost[0] != (runfolder.Lost{Trial: second, Status: trial.Failed}) {
			t.Errorf("%s: got %+v and %v", name, v.Lost, err)
		}
		must(t, os.Remove(filepath.Join(dir, "lost.jsonl")))
		if got := altered(t, dir); got.File != "lost.jsonl" {
			t.Errorf("%s: without the record, got %v", name, got)
		}
	}
}

func TestDamageThatNoCrashCausesIsRefused(t *testing.T) {
	closed := write(t, newPlan(t, nil), 0, 1)
	must(t, os.Remove(filepath.Join(closed, "manifest.json")))
	must(t, os.Truncate(filepath.Join(closed, "trials", second, "events.jsonl"), 0))
	gap := killed(t)
	must(t, os.RemoveAll(filepath.Join(gap, "trials", first)))
	for _, dir := range []string{closed, gap} {
		if _, err := runfolder.Resume(t.Context(), dir, newPlan(t, nil)); err == nil || !strings.Contains(err.Error(), "missing") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAResultOfEarlierRulesMustStillFitItsRecord(t *testing.T) {
	for status, fits := range map[trial.Status]bool{trial.Failed: true, trial.Passed: false} {
		p, dir := newPlan(t, nil), t.TempDir()
		p.Rules = 0
		w, err := runfolder.Create(dir, p)
		must(t, err)
		old := played(p, 1)
		if err := w.Add(old); err == nil {
			t.Error("a trial joined a run of other rules")
		}
		old.Result.Rules, old.Result.Status = 0, status
		must(t, errors.Join(w.Add(old), w.Close()))
		if _, err := runfolder.Verify(t.Context(), dir); fits != (err == nil) {
			t.Errorf("%s with a failed check: got %v", status, err)
		}
	}
}
