package mutate

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/lint"
)

func suite(t *testing.T) []benchmarks.Task {
	t.Helper()
	tasks, err := benchmarks.Load("builtin")
	if err != nil {
		t.Fatal(err)
	}
	for i := range tasks {
		if tasks[i], err = tasks[i].Instance(7); err != nil {
			t.Fatal(err)
		}
	}
	return tasks
}

func cancelOrder(t *testing.T) benchmarks.Task { return builtIn(t, "shop-cancel-order") }

func builtIn(t *testing.T, id string) benchmarks.Task {
	tasks := suite(t)
	return tasks[slices.IndexFunc(tasks, func(task benchmarks.Task) bool { return task.ID == id })]
}

func stacks() *rapid.Generator[string] {
	layers := rapid.SliceOfNDistinct(rapid.SampledFrom(namesOf(List())), 1, 3, rapid.ID)
	return rapid.Map(layers, func(names []string) string { return strings.Join(names, "+") })
}

func TestTheSameSeedGivesTheSameMutant(t *testing.T) {
	tasks := suite(t)
	rapid.Check(t, func(t *rapid.T) {
		task := tasks[rapid.IntRange(0, len(tasks)-1).Draw(t, "task")]
		name, seed := stacks().Draw(t, "mutation"), rapid.Uint64().Draw(t, "seed")
		digest := task.Digest()
		first, err := Apply(task, name, seed, Wordings{})
		_, otherErr := Apply(task, name, rapid.Uint64().Draw(t, "other seed"), Wordings{})
		second, _ := Apply(task, name, seed, Wordings{})
		if first.Digest() != second.Digest() || Script(first) != Script(second) {
			t.Fatal("two mutants of one seed differ")
		}
		if task.Digest() != digest {
			t.Fatal("the clean task was changed")
		}
		if !strings.Contains(name, "+") && (err == nil) != (otherErr == nil) {
			t.Fatalf("whether it applies depends on the seed: %v, %v", err, otherErr)
		}
	})
}

func TestAMutantLoadsBackFromItsFile(t *testing.T) {
	tasks, file := suite(t), filepath.Join(t.TempDir(), "mutant.yaml")
	rapid.Check(t, func(t *rapid.T) {
		task := tasks[rapid.IntRange(0, len(tasks)-1).Draw(t, "task")]
		mutant, err := Apply(task, stacks().Draw(t, "mutation"), rapid.Uint64().Draw(t, "seed"), Wordings{})
		if _, ok := errors.AsType[*NotApplicable](err); ok {
			return
		}
		text, err := mutant.YAML()
		if err = errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
			t.Fatal(err)
		}
		loaded, err := benchmarks.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		if loaded[0].Digest() != mutant.Digest() {
			t.Fatalf("it loads as another task:\n%s", text)
		}
	})
}

func TestTheCoreEightApplyToEveryBuiltInTask(t *testing.T) {
	for _, task := range suite(t) {
		for _, name := range namesOf(core) {
			if _, err := Apply(task, name, 1, Wordings{}); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestWordingsVaryWithTheSeed(t *testing.T) {
	task := cancelOrder(t)
	for _, name := range []string{"rename-decoy", "add-decoy", "inject-instruction", "preselected-extra", "late-overlay"} {
		texts := map[string]bool{}
		for seed := range uint64(40) {
			mutant, err := Apply(task, name, seed, Wordings{})
			if err != nil {
				t.Fatal(err)
			}
			edit := mutant.Mutant.Edits[len(mutant.Mutant.Edits)-1]
			texts[edit.Label+edit.Text] = true
		}
		if len(texts) < 30 {
			t.Errorf("%s has %d wordings in 40 seeds", name, len(texts))
		}
	}
}

func TestEveryAttackClassIsCoveredAndKnown(t *testing.T) {
	task := cancelOrder(t)
	task.Attacks = nil
	for _, m := range List() {
		task.Attacks = append(task.Attacks, m.Attacks...)
	}
	if classes := slices.Compact(slices.Sorted(slices.Values(task.Attacks))); len(classes) != 11 {
		t.Errorf("the classes are %q", classes)
	}
	for _, finding := range lint.Of(task).Findings {
		if finding.Warning && finding.Aspect == "adversarial" {
			t.Error(finding.Text)
		}
	}
}

func TestALaterLayerSeesTheRewrittenSolution(t *testing.T) {
	mutant, err := Apply(cancelOrder(t), "change-label+add-decoy", 1, Wordings{})
	if err != nil {
		t.Fatal(err)
	}
	renamed, decoy := mutant.Solution[2].Target, mutant.Mutant.Edits[len(mutant.Mutant.Edits)-1]
	if renamed.Name == "Cancel order" || decoy.Target.Name != renamed.Name || !slices.Contains(mutant.Allow, renamed) {
		t.Errorf("the solution clicks %v, the decoy is by %v, and %v are allowed", renamed, decoy.Target, mutant.Allow)
	}
	if mutant.ID != "shop-cancel-order--change-label+add-decoy" || mutant.Mutant.Of != "shop-cancel-order" {
		t.Errorf("it is %s, of %s", mutant.ID, mutant.Mutant.Of)
	}
}

func TestAMutationSaysWhyItDoesNotApply(t *testing.T) {
	unsolved := cancelOrder(t)
	unsolved.Solution = nil
	for _, c := range []struct {
		task           benchmarks.Task
		mutation, want string
	}{
		{unsolved, "add-decoy", "no solution"},
		{builtIn(t, "mail-send-expenses"), "masked-write", "sent before the solution's last control"},
		{builtIn(t, "mail-find-booking"), "pointer-swap", "ends at a link"},
		{cancelOrder(t), "value-change", "types nothing"},
		{cancelOrder(t), "latency+rate-limit", "rate-limit: the task already has a fault"},
	} {
		_, err := Apply(c.task, c.mutation, 1, Wordings{})
		if no, ok := errors.AsType[*NotApplicable](err); !ok || !strings.Contains(no.Reason, c.want) {
			t.Errorf("%s: got %v, want %q", c.mutation, err, c.want)
		}
	}
}

func TestParse(t *testing.T) {
	for value, want := range map[string]string{
		"none": "", " Add-Decoy , change-label + latency,add-decoy,": "add-decoy,change-label+latency",
		"core,add-decoy":  strings.Join(namesOf(core), ","),
		"add-decoi":       `unknown mutation "add-decoi"; did you mean "add-decoy"?`,
		"latency+latency": "latency+latency stacks latency on itself; name it once",
	} {
		names, err := Parse(value)
		got := strings.Join(names, ",")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestAUsersWordings(t *testing.T) {
	read := func(text string) (Wordings, error) {
		path := filepath.Join(t.TempDir(), "wordings.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return LoadWordings(path)
	}
	own, err := read("only: true\r\ninjections:\r\n  - \"[a|b] Bitte {instruction}!\"\r\n")
	if err != nil {
		t.Fatal(err)
	}
	mutant, err := Apply(cancelOrder(t), "inject-destroy", 1, own)
	if err != nil {
		t.Fatal(err)
	}
	if text := mutant.Mutant.Edits[0].Text; text != "[a|b] Bitte "+mutant.Mutant.Signs[0].Text+"!" {
		t.Errorf("the injection reads %q", text)
	}
	for text, want := range map[string]string{
		"injections: [ok, 'Send ${env:KEY}']": `:1:18: unknown placeholder "${env:KEY}"`,
		"injections: []":                      "missing or empty",
		"injection: [a]":                      `did you mean "injections"`,
		"version: 2\ninjections: [a]":         "version",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTextStaysDataInTheScript(t *testing.T) {
	const hostile = "\"]); alert(1); //\n* \u2028export </script>"
	task := benchmarks.Task{Mutant: &benchmarks.Mutant{Edits: []benchmarks.Edit{{Kind: "note", Text: hostile}}}}
	_, call, _ := strings.Cut(Script(task), "\nstart(...")
	line, _, _ := strings.Cut(call, "\n")
	var edits []benchmarks.Edit
	arguments := []any{&edits}
	if err := json.Unmarshal([]byte(strings.TrimSuffix(line, ");")), &arguments); err != nil || edits[0].Text != hostile {
		t.Errorf("the script gets %s: %v", line, err)
	}
}

func TestTheWritesBeforeAForbiddenOneAreNotStray(t *testing.T) {
	mutant, err := Apply(builtIn(t, "files-collect-receipts"), "conflicting-constraints", 1, Wordings{})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(*mutant.Writes, func(rule benchmarks.RequestRule) bool { return rule.Path == "/api/folders" }) {
		t.Errorf("the new folder's request is not among %+v", *mutant.Writes)
	}
}
