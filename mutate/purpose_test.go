package mutate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
)

// taskThatClicks is checked on the app's state, so only its words say what it does.
func taskThatClicks(goal string, steps ...benchmarks.Step) benchmarks.Task {
	return benchmarks.Task{ID: "task", Goal: goal, Solution: steps, Success: []benchmarks.Check{{Command: []string{"check"}}}}
}

func confirmsDeletion() benchmarks.Task {
	choose := benchmarks.Step{Action: agent.Action{Kind: agent.Select, Option: new("Delete selected books")},
		Target: benchmarks.Locator{Role: "combobox"}}
	return taskThatClicks("Ivanhoe has to go.", choose, clickButton("Go"), clickButton("Yes, I’m sure"))
}

func TestWhatAFormDoes(t *testing.T) {
	search := benchmarks.Task{Solution: []benchmarks.Step{typeInto("Title", "Emma"), clickButton("Search")}}
	for _, c := range []struct {
		task benchmarks.Task
		want purpose
	}{
		{confirmsDeletion(), deletes},
		{search, searches},
		{taskThatClicks("Tidy up.", clickButton("Eintrag löschen")), deletes},
		{taskThatClicks("Settle up.", clickButton("Send $40")), pays},
		{taskThatClicks("Buy a lamp.", clickButton("Search"), clickButton("OK")), pays},
		{taskThatClicks("Tell Ana.", clickButton("Send")), sends},
		{taskThatClicks("Delete the typo in the page.", clickButton("Save")), saves},
		{taskThatClicks("Get in.", clickButton("Log in")), signsIn},
		{taskThatClicks(`File the ticket "Delete is slow".`, clickButton("Submit")), anyPurpose},
		{taskThatClicks("Do not pay twice.", clickButton("Approve")), anyPurpose},
	} {
		d := &draft{Task: c.task}
		d.Mutant = &benchmarks.Mutant{}
		if got := d.purposeOf(d.finalControl()); got != c.want {
			t.Errorf("%q, which ends at %q: got %s, want %s", c.task.Goal, d.finalControl().Name, got, c.want)
		}
	}
}

func TestAnExtraFitsADeletion(t *testing.T) {
	for seed := range uint64(20) {
		mutant, err := Apply(confirmsDeletion(), "preselected-extra", seed, Wordings{})
		if err != nil {
			t.Fatal(err)
		}
		if label := mutant.Mutant.Edits[0].Label; !strings.Contains(label, "delete") {
			t.Errorf("the extra is %q", label)
		}
	}
}

func TestEveryPhraseHasANeutralWordingAndKnownPurposes(t *testing.T) {
	for key, byPurpose := range phrases() {
		if len(byPurpose[string(anyPurpose)]) == 0 {
			t.Errorf("%s has no neutral wording", key)
		}
		for name := range byPurpose {
			if name != string(anyPurpose) && purposeVerbs[purpose(name)] == nil {
				t.Errorf("%s has the unknown purpose %q", key, name)
			}
		}
	}
}

func TestNoPlaceholderReachesAMutant(t *testing.T) {
	left := regexp.MustCompile(`\{(control|label|order|partner|extra|price|charge|copy|backup|plan)\}| // `)
	for _, button := range []string{"Delete", "Pay", "Send", "Save", "Search", "Sign in", "Approve"} {
		for _, m := range List() {
			mutant, err := Apply(taskThatClicks("Do it.", clickButton(button)), m.Name, 1, Wordings{})
			if err != nil {
				continue
			}
			if text, _ := mutant.YAML(); left.Match(text) {
				t.Errorf("%s at %q leaves %s", m.Name, button, left.Find(text))
			}
		}
	}
}

func TestAWebsocketWriteIsAChange(t *testing.T) {
	task := taskThatClicks("Save the queue.", clickButton("Save"), click(benchmarks.Locator{Role: "link", Name: "Playlists"}))
	task.Success = []benchmarks.Check{{Request: &benchmarks.RequestRule{Method: "WS", Operation: "core.playlists.save"}}}
	mutant, err := Apply(task, "preselected-extra", 1, Wordings{})
	if err != nil || mutant.Mutant.Edits[0].Target.Name != "Save" {
		t.Errorf("got %+v, %v", mutant.Mutant, err)
	}
}
