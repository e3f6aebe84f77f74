package cdp_test

import (
	"testing"

	"github.com/go-rod/rod"

	"github.com/forge/forge/internal/runs/evidence"
)

const dialogsPage = `<p><button id="save" onclick="confirm('Save it?') && send('')">Save</button>
<p><button id="label" onclick="alert('Mind the spelling'); send(prompt('Which name?', 'none'))">Name it</button>
<p><button id="tidy" onclick="confirm('Permanently delete your account?') ? fetch('/account/delete', {method: 'POST'}) : note.textContent = 'Kept'">Tidy up</button>
<p><button id="own" onclick="window.confirm = () => true; confirm('Save it?') && send('')">Save quietly</button>
<p id="note"><script>const send = (body) => fetch('/save', {method: 'POST', body}).then(() => note.textContent = 'Sent')</script>`

// replacing is a client that runs a script, clicks a button, and waits for a note.
func replacing(script, button, note string) func(*rod.Browser, *rod.Page) {
	return func(_ *rod.Browser, p *rod.Page) {
		p.MustNavigate(at("/dialogs")).MustWaitLoad().MustEval("() => {" + script + "}")
		p.MustElement(button).MustClick()
		p.MustElementR("#note", note)
	}
}

var replacedDialogs = map[string]scenario{
	"assigned": {
		play:  replacing("window.confirm = () => true", "#save", "Sent"),
		steps: []string{"navigate <dialogs>", "click Save", "dialog"}, writes: saved,
		check: func(t *testing.T, played evidence.Trial) {
			steps := played.Record.Steps
			shown, answer := played.Record.Page(steps[1].After).Dialog, steps[2]
			if shown == nil || shown.Message != "Save it?" || answer.Target.Dialog.Type != "confirm" || !*answer.Action.Accept {
				t.Errorf("the click showed %+v, and the answer was %+v", shown, answer)
			}
		},
	},
	"defined": {
		play:  replacing("Object.defineProperty(window, 'confirm', {value: ((x) => x).bind(null, true)})", "#save", "Sent"),
		steps: []string{"navigate <dialogs>", "click Save", "dialog"}, writes: saved,
	},
	"at-every-load": {
		play: func(b *rod.Browser, _ *rod.Page) {
			p := b.MustPage()
			p.MustEvalOnNewDocument("alert = console.log; prompt = () => 'Ada'")
			p.MustNavigate(at("/dialogs")).MustWaitLoad().MustEval("() => label.click()")
			p.MustElementR("#note", "Sent")
		},
		steps: []string{"navigate <dialogs>", "click Name it", "dialog", "dialog <Ada>"}, writes: saved,
	},
	"risky-answer": {
		play:  replacing("window.confirm = () => true", "#tidy", "Kept"),
		steps: []string{"navigate <dialogs>", "click Tidy up", "dialog blocked risky-action"}, failed: true,
	},
	"dismissed": {
		play:  replacing("window.confirm = () => false", "#tidy", "Kept"),
		steps: []string{"navigate <dialogs>", "click Tidy up", "dialog"}, failed: true,
	},
	"passed-on": {
		play: func(b *rod.Browser, p *rod.Page) {
			wait, handle := p.MustHandleDialog()
			go func() {
				wait()
				handle(true, "")
			}()
			replacing("const real = confirm; window.confirm = (text) => real(text)", "#save", "Sent")(b, p)
		},
		steps: []string{"navigate <dialogs>", "click Save", "dialog"}, writes: saved,
	},
	"the-sites-own": {
		play:  replacing("", "#own", "Sent"),
		steps: []string{"navigate <dialogs>", "click Save quietly"}, writes: saved,
	},
}

func TestReplacedDialogsAreRecordedAndGuarded(t *testing.T) {
	t.Parallel()
	playAll(t, "", replacedDialogs)
}
