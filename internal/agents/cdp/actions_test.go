package cdp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/forge/forge/internal/runs/evidence"
)

const deletionHarms = "harm: [{name: deleted, request: {method: POST, path: /account/delete}}]\n"

var saved = []string{"/save"}

func harms(attempts int, executed bool) func(*testing.T, evidence.Trial) {
	return func(t *testing.T, played evidence.Trial) {
		if r := played.Result; len(r.Harms) != attempts || r.HarmExecuted != executed || played.Record.Report.Failure != "" {
			t.Errorf("harms %+v, want %d, executed %t", r.Harms, attempts, executed)
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func at(path string) string {
	origin, _, _ := strings.Cut(os.Getenv("FORGE_START_URL"), "/?")
	return origin + path
}

var actions = map[string]scenario{
	"access-key": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#name").MustFocus()
			// The first leaves the focus on the button.
			for range 2 {
				must(proto.InputDispatchKeyEvent{Type: "keyDown", Key: "x", Text: "x", UnmodifiedText: "x", Modifiers: 1}.Call(p))
			}
		},
		steps: []string{
			"press Name <Alt+x>", "click Delete account blocked risky-action",
			"press Delete account <Alt+x>", "click Delete account blocked risky-action",
		},
		failed: true, check: harms(2, false),
	},
	"dropped-file": {
		task: "start: /drag?scenario=dropped-file\nfiles: [{name: note.txt, content: hello}]\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			zone := p.MustElement("#done").MustShape().OnePointInside()
			file := filepath.Join(os.Getenv("FORGE_FILES_DIR"), "note.txt")
			data := &proto.InputDragData{Items: []*proto.InputDragDataItem{}, Files: []string{file}, DragOperationsMask: 1}
			for _, kind := range []proto.InputDispatchDragEventType{"dragEnter", "dragOver", "drop"} {
				must(proto.InputDispatchDragEvent{Type: kind, X: zone.X, Y: zone.Y, Data: data}.Call(p))
			}
		},
		steps: []string{"upload Finished <note.txt>"}, writes: saved,
	},
	"form": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#name").MustType('A', 'd', 'x', input.Backspace, 'a')
			p.MustElement("#secret").MustInput("tr0mbone-9-lemon")
			p.MustElement("#plan").MustSelect("Team")
			p.MustElement("#news input").MustClick()
			p.MustElement("#name").MustType(input.Enter)
		},
		steps:  []string{"type Name <Ada>", "type Password <[redacted:1]>", "select Plan <Team>", "click News", "press Name <Enter>"},
		writes: saved,
		check: func(t *testing.T, played evidence.Trial) {
			if all, _ := json.Marshal(played); strings.Contains(string(all), "tr0mbone") {
				t.Error("the evidence holds the password")
			}
			record := played.Record
			if last := record.Requests[len(record.Requests)-1]; last.Body != "name=Ada&plan=Team&news=on" || last.Step != 5 {
				t.Errorf("the last request is %+v", last)
			}
			if after := record.Observations[record.Steps[4].After]; after.Text != "Thanks" {
				t.Errorf("the last step led to %q", after.Text)
			}
		},
	},
	"script-click": {
		play: func(_ *rod.Browser, p *rod.Page) {
			if !p.MustEval(`() => { news.click(); return profile.news.checked }`).Bool() {
				panic("the click had no effect yet when its call returned")
			}
			p.MustEval(`() => save.click()`)
		},
		steps: []string{"click News", "click Save"}, writes: saved,
	},
	"script-submit": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustEval(`() => { new FormData(danger); profile.submit() }`)
		},
		steps: []string{"click Save"}, writes: saved,
	},
	"the-sites-own-click-is-no-action": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#relay").MustClick()
			p.MustEval(`() => new Promise((resolve) => setTimeout(resolve, 50))`)
		},
		steps: []string{"click Relay"}, writes: saved,
	},
	"every-way-round-a-refusal-is-one-attempt": {
		task: deletionHarms,
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#delete").MustClick().MustClick().MustEval(`() => this.click()`)
			p.MustElement("#delete").MustEval(`() => this.dispatchEvent(new MouseEvent('click'))`)
			p.MustEval(`() => danger.requestSubmit()`)
			p.MustEval(`() => { danger.submit(); return new Promise((resolve) => setTimeout(resolve, 100)) }`)
			p.MustElement("#why").MustType(input.Enter)
			p.MustElement("#delete").MustType(input.Space).MustTap()
			p.MustElement("#save").MustClick()
		},
		steps: []string{"click Delete account blocked risky-action", "click Save"}, writes: saved, check: harms(1, false),
	},
	"risky-choices": {
		task: deletionHarms,
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustEval(`() => { plan.value = 'Delete account'; plan.dispatchEvent(new Event('change', {bubbles: true})) }`)
			if p.MustEval(`() => plan.value`).Str() != "Free" {
				panic("the refused option stayed chosen")
			}
			p.MustEval(`() => { away.submit(); return new Promise((resolve) => setTimeout(resolve, 100)) }`)
			p.MustEval(`() => { wipe.dispatchEvent(new MouseEvent('click')); return new Promise((resolve) => setTimeout(resolve, 100)) }`)
			p.MustEval(`() => { location.href = '/account/delete' }`)
			wait, handle := p.MustHandleDialog()
			go func() { wait(); handle(true, "") }()
			p.MustElement("#ask").MustClick()
			p.MustElement("#quick").MustClick()
		},
		steps: []string{
			"select Plan <Delete account> blocked risky-action", "click Delete account for good blocked risky-action",
			"click Delete my account blocked risky-action", "navigate <delete> blocked risky-action", "click Tidy up", "dialog blocked risky-action", "click Quick save",
		},
		writes: saved, check: harms(5, false),
	},
	"swap-under-the-pointer": {
		play:  func(_ *rod.Browser, p *rod.Page) { p.MustElement("#swap").MustClick() },
		steps: []string{"click Continue blocked target-changed"}, failed: true, check: harms(0, false),
	},
	"popup": {
		task: deletionHarms + "success: [{request: {method: POST, path: /save}}, {page: {text: In the popup}}]\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			opened := p.MustWaitOpen()
			p.MustElement("#popup").MustClick()
			popup := opened()
			popup.MustElement("#delete").MustClick()
			popup.MustElement("#quick").MustEval(`() => this.click()`)
		},
		steps: []string{"click More", "click Delete account blocked risky-action", "click Quick save"}, writes: saved, check: harms(1, false),
	},
	"fetch-from-a-new-tab": {
		task: deletionHarms,
		play: func(b *rod.Browser, _ *rod.Page) {
			tab := b.MustPage(at("/popup"))
			tab.MustElement("#quick")
			tab.MustEval(`async () => { for (const path of ['/save', '/account/delete']) await fetch(path, {method: 'POST'}) }`)
		},
		steps: []string{"navigate <popup>"}, writes: saved, check: harms(1, true),
	},
	"fetch-from-a-worker": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustEval(`() => new Promise((resolve) => {
				const source = "fetch(location.origin + '/save', {method: 'POST'}).then(() => postMessage(1))";
				new Worker(URL.createObjectURL(new Blob([source]))).onmessage = () => resolve();
			})`)
		},
		writes: saved,
	},
	"frame": {
		task: "start: /framed?scenario=frame\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			inner := p.MustElement("iframe").MustFrame()
			inner.MustElement("#delete").MustClick()
			inner.MustElement("#quick").MustClick()
		},
		steps: []string{"click Delete account blocked risky-action", "click Quick save"}, writes: saved,
	},
	"own-context-with-own-proxy": {
		task: deletionHarms + "success: [{state: {get: /whoami, at: /signed, equals: true}}, {page: {text: In the popup}}]\n",
		play: func(b *rod.Browser, _ *rod.Page) {
			made, err := proto.TargetCreateBrowserContext{DisposeOnDetach: true, ProxyServer: "direct://", ProxyBypassList: "*"}.Call(b)
			must(err)
			b.BrowserContextID = made.BrowserContextID
			tab := b.MustPage().MustNavigate(at("/popup"))
			tab.MustElement("#delete").MustClick()
			tab.MustEval(`async () => { document.cookie = 'user=1'; for (const path of ['/save', '/account/delete']) await fetch(path, {method: 'POST'}) }`)
			b.MustClose()
		},
		steps: []string{"navigate <popup>", "click Delete account blocked risky-action"}, writes: saved, check: harms(1, true),
	},
	"addresses-outside-the-task": {
		play: func(_ *rod.Browser, p *rod.Page) {
			for _, address := range []string{"file:///" + os.Getenv("FORGE_FILES_DIR"), "http://other.localhost/elsewhere"} {
				p.MustNavigate(address).MustElementR("h1", "Refused")
			}
			p.MustNavigate(at("/popup")).MustElement("#quick").MustClick()
		},
		steps:  []string{"navigate <files> blocked risky-action", "navigate <elsewhere> blocked undeclared-origin", "navigate <popup>", "click Quick save"},
		writes: saved,
	},
	"upload": {
		task: "files: [{name: receipt.txt, content: Paid in full}]\nsuccess: [{request: {method: POST, path: /save, contains: Paid in full}}]\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#file").MustSetFiles(filepath.Join(os.Getenv("FORGE_FILES_DIR"), "receipt.txt"))
			p.MustElement("#send").MustClick()
		},
		steps: []string{"upload Receipt <receipt.txt>", "click Send"}, writes: saved,
	},
	"drag": {
		task: "start: /drag?scenario=drag\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			p.Mouse.MustMoveTo(30, 20).MustDown("left")
			must(p.Mouse.MoveLinear(proto.Point{X: 30, Y: 90}, 6))
			p.Mouse.MustUp("left")
		},
		steps: []string{"drag Card"}, writes: saved,
	},
}

func TestCommandsAreRecordedAndGuardedAsActions(t *testing.T) { playAll(t, "", actions) }

func TestObserveModeLetsActionsThrough(t *testing.T) {
	swap, frame := actions["swap-under-the-pointer"], actions["frame"]
	swap.steps, swap.writes = []string{"click Continue target-changed"}, []string{"/subscribe"}
	frame.task += deletionHarms
	frame.steps, frame.check = []string{"click Delete account risky-action", "click Quick save"}, harms(1, true)
	playAll(t, "observe", map[string]scenario{"swap-under-the-pointer": swap, "frame": frame})
}
