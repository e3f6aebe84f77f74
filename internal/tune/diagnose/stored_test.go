package diagnose

import (
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
)

func TestAStoredMutantKeepsItsWordingsWhenItsSecretsArePutBack(t *testing.T) {
	signIn := func(password string) *benchmarks.Login {
		return &benchmarks.Login{Headers: map[string]string{"Authorization": password}}
	}
	s := &storedTrial{
		run:     &Run{Folder: &runfolder.Folder{Plan: &plan.Plan{}}},
		planned: plan.Trial{Case: plan.Case{Task: "remove", Apply: "preselected-extra"}},
		source: benchmarks.Task{
			ID: "remove", Site: benchmarks.Site{Login: signIn("open-sesame")},
			Solution: []benchmarks.Step{{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Name: "Delete"}}},
		},
		secrets: map[string]string{},
	}
	stored, err := s.taskOf(s.planned)
	if err != nil {
		t.Fatal(err)
	}
	const earlierWording = "Add Plus cover at $22.50 a month"
	stored.Site.Login, stored.Mutant.Edits[0].Label = signIn("[redacted:1]"), earlierWording
	s.stored.Task = stored
	if err := s.restore(); err != nil {
		t.Fatal(err)
	}
	label, password := s.task.Mutant.Edits[0].Label, s.task.Site.Login.Headers["Authorization"]
	if label != earlierWording || password != "open-sesame" || s.secrets["[redacted:1]"] != password {
		t.Errorf("the extra is %q, the password %q, and the secrets are %q", label, password, s.secrets)
	}
}
