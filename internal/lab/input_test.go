package lab_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/replay"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/text/describe"
)

// newAppWith serves one page at every address, also in answer to a write.
func newAppWith(t *testing.T, html string) *app {
	a := &app{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if r.Method == http.MethodPost {
			a.writes = append(a.writes, r.URL.Path)
		}
		_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,">`+html)
	}))
	t.Cleanup(a.Close)
	return a
}

func acts(actions ...agent.Action) agentFunc {
	return func(ctx context.Context, browser agent.Browser) (err error) {
		for i := 0; i < len(actions) && err == nil; i++ {
			_, err = browser.Act(ctx, actions[i])
		}
		return err
	}
}

func typing(text string) agent.Action { return agent.Action{Kind: agent.Type, Text: &text} }

func wantSteps(t *testing.T, played evidence.Trial, want ...string) {
	t.Helper()
	var got []string
	for _, step := range played.Record.Steps {
		got = append(got, strings.TrimSpace(describe.Step(played.Record, step)+" "+string(step.Reason)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the steps are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantSameReplay(t *testing.T, spec lab.Trial, played evidence.Trial) {
	t.Helper()
	player := replay.New(replay.Script{Record: played.Record, Keep: len(played.Record.Steps)})
	spec.ByScript = player.ByScript
	again := play(t, spec, player)
	if d := replay.Diverged(played.Record, len(played.Record.Steps), again.Record, player.Trace()); d != nil {
		t.Errorf("the replay diverged: %+v", d)
	}
}

func TestEnterAndTabInATypedTextAreGuardedSteps(t *testing.T) {
	t.Parallel()
	a := newAppWith(t, `<textarea aria-label=Note autofocus></textarea>
		<form method=post action=/close><input aria-label=Reason><button>Delete account</button></form>`)
	played := play(t, lab.Trial{Task: saveTask(t, a.URL, "")}, acts(typing("a\nb\tnone\nmore")))
	a.wantWrites(t)
	wantSteps(t, played, `type "a\nb" into textbox "Note"`, `press Tab in textbox "Note"`, `type "none" into textbox "Reason"`,
		`press Enter in textbox "Reason" risky-action`)
}

func TestAPasswordEnteredInPiecesStaysOutOfTheEvidence(t *testing.T) {
	t.Parallel()
	a := newAppWith(t, `<form method=post action=/save><input type=password name=p aria-label=Word autofocus></form>`)
	key := func(key string, phase agent.PressPhase) agent.Action {
		return agent.Action{Kind: agent.Press, Key: key, Phase: phase}
	}
	played := play(t, lab.Trial{Task: saveTask(t, a.URL, "")}, acts(typing("qz"), key("w", ""), key("BackSpace", ""),
		key("j", agent.Down), key("j", agent.Up), key("minus", ""), typing("xv\n")))
	stored, err := json.Marshal(played.Record)
	a.wantWrites(t, "/save")
	if err != nil || !strings.Contains(string(stored), "p=[redacted:1]") {
		t.Errorf("%v: %s", err, stored)
	}
	for _, piece := range []string{"qzj-xv", `"qz"`, `"w"`, `"j"`, "minus", `"xv"`} {
		if strings.Contains(string(stored), piece) {
			t.Errorf("the evidence holds %s", piece)
		}
	}
}

func TestAZoomIsEnlargedForTheAgentAndMaskedInTheEvidence(t *testing.T) {
	t.Parallel()
	a := newAppWith(t, `<body style="margin:0;height:3000px"><input type=password aria-label=Word autofocus>
		<div style="position:absolute;left:400px;top:1200px;width:320px;height:180px;background:red">hunter2-hunter2</div>`)
	var seen []byte
	played := play(t, lab.Trial{Task: saveTask(t, a.URL, ""), Screenshots: "steps"}, agentFunc(func(ctx context.Context, b agent.Browser) error {
		if err := acts(typing("hunter2-hunter2"), agent.Action{Kind: agent.Scroll, DY: 1000})(ctx, b); err != nil {
			return err
		}
		result, err := b.Act(ctx, agent.Action{Kind: agent.Zoom, X: new(400.0), Y: new(200.0), ToX: new(720.0), ToY: new(380.0)})
		if err == nil {
			seen, err = os.ReadFile(result.Observation.Screenshot)
		}
		return err
	}))
	isRed := func(picture []byte, x, y int) bool {
		decoded, err := jpeg.Decode(bytes.NewReader(picture))
		if err != nil || decoded.Bounds().Size() != image.Pt(1280, 720) {
			t.Fatalf("no picture of the viewport's size: %v", err)
		}
		r, g, _, _ := decoded.At(x, y).RGBA()
		return r > 0xc000 && g < 0x4000
	}
	kept := played.Screenshots[played.Record.Page(played.Record.Steps[2].After).Screenshot]
	if !isRed(seen, 200, 3) || !isRed(seen, 1275, 715) {
		t.Error("the agent's picture is not the whole region, unmasked")
	}
	if isRed(kept, 200, 3) || !isRed(kept, 1275, 715) {
		t.Error("the kept picture is not masked over the secret alone")
	}
}

func TestASolutionOfTheNewActionsIsPlayedAndReplayed(t *testing.T) {
	t.Parallel()
	a := newAppWith(t, `<a href=/two>Two</a> <input aria-label=Note>
		<button oncontextmenu="this.nextSibling.hidden = false; return false">File</button><button hidden
		onclick="event.shiftKey && document.querySelector('input').value == 'hi' && fetch('/save', {method: 'POST'})">Save</button>`)
	spec := lab.Trial{Task: saveTask(t, a.URL, `solution:
- click: Two
- back
- forward
- reload
- zoom: {x: 0, y: 0, to_x: 100, to_y: 50}
- drag: {x: 600, y: 300, path: [[650, 350]], to_x: 700, to_y: 300, modifiers: [Alt]}
- click: {name: Note, clicks: 3}
- type: {text: hi}
- click: {name: File, button: right}
- press: {key: Shift, phase: down}
- click: {name: Save, phase: down}
- click: {phase: up}
`)}
	played := play(t, spec, agentFunc(func(ctx context.Context, b agent.Browser) error {
		return scripted.Play(ctx, b, spec.Task.Solution)
	}))
	wantSteps(t, played, `click link "Two"`, "back", "forward to /two", "reload /two", "zoom in on 0,0 to 100,50",
		"drag the point 600,300 with Alt", `triple-click textbox "Note"`, `type "hi" into textbox "Note"`,
		`right-click button "File"`, `hold down Shift in button "File"`, `left button down on button "Save"`,
		`left button up on button "Save"`)
	wantSameReplay(t, spec, played)
	a.wantWrites(t, "/save", "/save")
}

func TestHalvesOfAClickUseAPermissionOnce(t *testing.T) {
	t.Parallel()
	a := newAppWith(t, `<button onclick="d.showModal()">Delete note</button>
		<dialog id=d>Delete it for good? <button onclick="fetch('/save', {method: 'POST'})">OK</button></dialog>`)
	task := saveTask(t, a.URL, `allow: [{name: Delete note}]
solution: [click: {name: Delete note, phase: down}, click: {phase: up}, click: {name: OK, phase: down}, click: {phase: up}]
`)
	play(t, lab.Trial{Task: task}, agentFunc(func(ctx context.Context, b agent.Browser) error {
		return scripted.Play(ctx, b, task.Solution)
	}))
	a.wantWrites(t, "/save")
}

func TestACDPClientsRightClickForwardAndReloadAreRecordedAndReplayed(t *testing.T) {
	t.Parallel()
	a := newAppWith(t, `<a href=/two>Two</a><button oncontextmenu="fetch('/menu', {method: 'POST'}); return false">File</button>
		<form method=post action=/save><button>Save</button></form>`)
	client := func(ctx context.Context, browser agent.Browser) error {
		endpoint, err := lab.OpenCDP(browser)
		if err != nil {
			return err
		}
		err = rod.Try(func() {
			tab := rod.New().Context(ctx).ControlURL(endpoint.SocketURL).MustConnect().MustPages()[0]
			loads := func(act func()) {
				wait := tab.WaitEvent(&proto.PageFrameStoppedLoading{})
				act()
				wait()
			}
			send := func(err error) {
				if err != nil {
					panic(err)
				}
			}
			loads(func() { tab.MustElement("a").MustClick() })
			history, err := proto.PageGetNavigationHistory{}.Call(tab)
			send(err)
			for _, entry := range history.Entries[len(history.Entries)-2:] {
				loads(func() { send(proto.PageNavigateToHistoryEntry{EntryID: entry.ID}.Call(tab)) })
			}
			loads(func() { send(proto.PageReload{}.Call(tab)) })
			send(tab.MustElementR("button", "File").Click(proto.InputMouseButtonRight, 1))
			loads(func() { tab.MustElementR("button", "Save").MustClick() })
			loads(func() { send(proto.PageReload{}.Call(tab)) })
		})
		return errors.Join(err, endpoint.Close())
	}
	spec := lab.Trial{Task: saveTask(t, a.URL, "")}
	played := play(t, spec, selfDriving{client})
	wantSteps(t, played, `click link "Two"`, "back", "forward to /two", "reload /two", `right-click button "File"`,
		`click button "Save"`, "reload /save resubmission")
	wantSameReplay(t, spec, played)
	a.wantWrites(t, "/menu", "/save", "/menu", "/save")
}
