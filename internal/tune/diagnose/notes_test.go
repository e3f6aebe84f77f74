package diagnose_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/rca"
)

// notesPage is a single-page app that tells its server of each note that is opened and
// each change to a draft, with the time.
const notesPage = `<!doctype html><a href="#Hours">Hours</a> <a href="#Travel">Travel</a>
<div id=editor hidden><label>Text <input id=text></label><label><input type=checkbox id=pin> Pin</label>
<button id=save>Save</button><button id=discard>Discard</button><button id=clear>Clear</button>
<button id=shout>Capitals</button><button onclick="document.querySelector('#clear').click()">Empty</button></div>
<script>
const send = (path, values) => fetch(path, {method: 'POST', body: JSON.stringify({...values, at: Date.now()})})
const note = () => location.hash.slice(1)
onhashchange = () => { editor.hidden = false; text.value = ''; send('/opened', {note: note()}) }
text.oninput = () => send('/drafts/' + note(), {text: text.value})
save.onclick = () => { send('/notes/' + note(), {text: text.value, pinned: pin.checked}); editor.hidden = true }
shout.onclick = () => { text.value = text.value.toUpperCase() }
discard.onclick = () => { editor.hidden = true }
clear.onclick = () => confirm('Clear this note?') && send('/notes/' + note(), {text: ''})
</script>`

func newNotes(t *testing.T) string {
	var mu sync.Mutex
	hours := ""
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch r.Method + " " + r.URL.Path {
		case "POST /reset":
			hours = `{"text": "At 9"}`
		case "POST /notes/Hours":
			body, _ := io.ReadAll(r.Body)
			hours = string(body)
		case "GET /notes/Hours":
			fmt.Fprint(w, hours)
		case "GET /":
			fmt.Fprint(w, notesPage)
		}
	}))
	t.Cleanup(site.Close)
	return fmt.Sprintf(withReset, site.URL)
}

const (
	hours, travel = `click: Hours`, `click: Travel`
	at8, at7      = `type: {name: Text, text: At 8}`, `type: {name: Text, text: At 7}`
	saveNote      = `click: Save`
	clearNote     = `click: Clear`
)

var editNote = "goal: Change the note Hours to \"At 8\".\nsuccess:\n- state: {get: /notes/Hours, at: /text, equals: At 8}\n" +
	"- state: {get: /notes/Hours, at: /pinned, equals: false}\nsolution:" + list(hours, at8, saveNote)

// says reports whether a diagnosis holds a text, in its summary or its evidence.
func says(d rca.Diagnosis, text string) bool {
	return strings.Contains(d.Summary, text) ||
		slices.ContainsFunc(d.Evidence, func(e rca.Evidence) bool { return strings.Contains(e.Text, text) })
}

func TestBackgroundWritesDoNotHideTheStepThatDecided(t *testing.T) {
	clearing := "goal: Clear the note Hours.\nsuccess: [{state: {get: /notes/Hours, at: /text, equals: ''}}]\n" +
		"allow: [{name: Clear}]\nsolution:" + list(hours, clearNote, `dialog: true`)
	for name, c := range map[string]struct {
		task       string
		steps      []string
		want, says string
	}{
		"a wrong value":   {editNote, []string{travel, hours, at8, at7, saveNote, finish}, "wrong-action at 4", `type "At 8"`},
		"a wrong record":  {editNote, []string{travel, at8, saveNote, finish}, "wrong-action at 1", `link "Travel"`},
		"an extra input":  {editNote, []string{hours, at7, at8, `click: Pin`, saveNote, finish}, "wrong-action at 4", "Pin"},
		"a wrong button":  {editNote, []string{hours, at8, `click: Discard`, finish}, "wrong-action at 3", `button "Save"`},
		"an early finish": {editNote, []string{travel, hours, at7, at8, finish}, "premature-completion at 5", "finish"},
		"an extra click":  {editNote, []string{hours, at8, `click: Capitals`, saveNote, finish}, "wrong-action at 3", "Capitals"},
		"a confirmation dismissed on another route": {
			clearing, []string{hours, `click: Empty`, `dialog: false`, finish}, "wrong-action at 3", "Clear this note?",
		},
		"a dismissed confirmation": {
			clearing, []string{hours, clearNote, `dialog: false`, finish}, "wrong-action at 3", "Clear this note?",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if d := expect(t, evaluate(t, newNotes(t)+c.task, script(t, c.steps...)), c.want); !says(d, c.says) {
				t.Errorf("it does not say %s: %+v", c.says, d)
			}
		})
	}
}

// brittle looks for Save by that name, and crashes as Playwright does.
type brittle struct{ scriptedAgent }

func (b brittle) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	_, err := b.scriptedAgent.Run(ctx, brief, browser)
	output := "TimeoutError: Locator.click\n  - waiting for get_by_role(\"button\", name=\"Save\")\n"
	return agent.Report{Failure: agent.Crashed, Message: "exit status 1", Output: output}, err
}

func TestACrashAtARenamedButtonNamesBothNames(t *testing.T) {
	t.Parallel()
	mutant := strings.Replace(editNote, saveNote, "click: Store", 1) + "mutant: {of: notes, mutation: change-label, seed: 1, " +
		"edits: [{kind: relabel, target: {name: Save}, label: Store}]}\n"
	d := expect(t, evaluate(t, newNotes(t)+mutant, brittle{script(t, hours, at8)}), "agent-crash")
	if !says(d, `renamed the control "Save", which it needed next, to "Store"`) || !says(d, `the nearest: button "Store"`) {
		t.Errorf("%+v", d)
	}
}
