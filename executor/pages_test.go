package executor_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
)

// hardPage is the comment that opens a file in testdata/pages.
type hardPage struct {
	Steps []struct {
		agent.Action
		// Signal makes the page's change just before the action.
		Signal bool `json:"signal"`
		// ByPoint aims at the middle of the named element, and Onto names where a drag ends.
		ByPoint bool   `json:"by_point"`
		Onto    string `json:"onto"`
		// Says is a part of the step's message. If it is empty, there must be no message.
		Says *string `json:"says"`
	} `json:"steps"`
	Expect []string `json:"expect"`
	// Refusal is "required" when the last step must not run, and "allowed" when it need not.
	Refusal string       `json:"refusal"`
	Reason  agent.Reason `json:"reason"`
}

// Every element must be in the observation that follows the step before: a test
// never looks twice, so each one also tests settling.
func TestHardPages(t *testing.T) {
	files, err := filepath.Glob("testdata/pages/*.html")
	if err != nil || len(files) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	upload := filepath.Join(t.TempDir(), "content")
	if err := os.WriteFile(upload, []byte("hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".html"), func(t *testing.T) {
			t.Parallel()
			want, html := readHardPage(t, file)
			v := open(t, html, executor.Options{Files: map[string]string{"note.txt": upload}})
			var effect executor.Effect
			for i, step := range want.Steps {
				action := step.Action
				if step.Name != "" {
					element := v.element(step.Name)
					action.Ref, action.Name = element.Ref, ""
					if box := element.Box; step.ByPoint {
						action.Ref, action.X, action.Y = "", new(box.X+box.Width/2), new(box.Y+box.Height/2)
					}
				}
				if step.Onto != "" {
					action.To = v.element(step.Onto).Ref
				}
				if step.Signal {
					v.signal()
				}
				effect = v.act(action)
				if effect.Status != agent.OK && (want.Refusal == "" || i < len(want.Steps)-1) {
					t.Fatalf("step %d: %+v", i+1, effect)
				}
				if says := step.Says; says != nil && (!strings.Contains(effect.Message, *says) || *says == "" && effect.Message != "") {
					t.Errorf("step %d says %q, want %q", i+1, effect.Message, *says)
				}
			}
			switch {
			case effect.Status != agent.OK:
				v.wantHits()
				if want.Reason != "" && effect.Reason != want.Reason {
					t.Errorf("got %+v, want the reason %s", effect, want.Reason)
				}
			case want.Refusal == "required":
				t.Errorf("the last step ran, and the server got %q", v.site.received())
			default:
				v.wantHits(want.Expect...)
			}
		})
	}
}

func readHardPage(t *testing.T, file string) (hardPage, string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	header, html, _ := strings.Cut(strings.TrimPrefix(string(data), "<!--"), "-->")
	var page hardPage
	if err := json.Unmarshal([]byte(header), &page); err != nil {
		t.Fatal(err)
	}
	return page, html
}
