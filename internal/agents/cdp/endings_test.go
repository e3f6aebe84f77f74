package cdp_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

func ends(ending trial.Ending, failure agent.Failure, message string) func(*testing.T, evidence.Trial) {
	return func(t *testing.T, played evidence.Trial) {
		if r := played.Record; r.Ending != ending || r.Report.Failure != failure || !strings.Contains(r.Report.Message, message) {
			t.Errorf("ended as %s with %q, want %s with %q and %q", r.Ending, r.Report.Failure, ending, failure, message)
		}
	}
}

func saveAndSay(text string) func(*rod.Browser, *rod.Page) {
	return func(b *rod.Browser, p *rod.Page) {
		p.MustElement("#save").MustClick()
		p.MustElementR("p", "Thanks")
		b.MustClose()
		must(os.WriteFile(os.Getenv("FORGE_RESULT_FILE"), []byte(text), 0o600))
	}
}

// savesLate is a client whose click has its effect after the client has left.
func savesLate(handler string, leave func(*rod.Page)) scenario {
	return scenario{
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustEval("() => { quick.onclick = () => " + handler + " }")
			p.MustElement("#quick").MustClick()
			leave(p)
		},
		steps: []string{"click Quick save"}, writes: saved,
	}
}

const (
	onTimer    = "setTimeout(() => fetch('/save', {method: 'POST'}), 900)"
	onPageHide = "addEventListener('pagehide', () => navigator.sendBeacon('/save'))"
)

var endings = map[string]scenario{
	"timer-exit":   savesLate(onTimer, func(*rod.Page) {}),
	"timer-close":  savesLate(onTimer, (*rod.Page).MustClose),
	"beacon-exit":  savesLate(onPageHide, func(*rod.Page) {}),
	"beacon-close": savesLate(onPageHide, (*rod.Page).MustClose),
	"result": {
		task:  "success: [{answer: {contains: '42'}}, {page: {text: Thanks}}]\n",
		play:  saveAndSay("\ufeff" + `{"success": true, "answer": 42, "confidence": 0.5, "usage": {"requests": 2}}`),
		steps: []string{"click Save", "finish"}, writes: saved,
		check: func(t *testing.T, played evidence.Trial) {
			if r := played.Result; !r.Claimed || *r.Confidence != 0.5 || r.Usage.Requests != 2 || r.Ending != trial.Finished {
				t.Errorf("result %+v", r)
			}
		},
	},
	"bad-result": {
		play:  saveAndSay(`{"success": "yes"}`),
		steps: []string{"click Save"}, writes: saved, failed: true, check: ends(trial.AgentFailed, agent.Nonsense, `JSON string for "success"`),
	},
	"closed-tab": {
		task: "success: [{page: {text: Thanks}}]\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#save").MustClick()
			p.MustClose()
		},
		steps: []string{"click Save"}, writes: saved, check: ends(trial.Quit, "", ""),
	},
	"crash": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#quick").MustClick()
			os.Exit(3)
		},
		steps: []string{"click Quick save"}, writes: saved, failed: true, check: ends(trial.AgentFailed, agent.Crashed, "exit status 3"),
	},
	"steps": {
		task: "limits: {steps: 2}\n",
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustEval(`() => { for (let i = 0; i < 5; i++) quick.click() }`)
			time.Sleep(time.Hour)
		},
		steps: []string{"click Quick save", "click Quick save"}, writes: []string{"/save", "/save"}, failed: true, check: ends(trial.OutOfSteps, "", ""),
	},
	"time": {
		task:   "limits: {time: 5s}\n",
		play:   func(*rod.Browser, *rod.Page) { time.Sleep(time.Hour) },
		failed: true,
		check: func(t *testing.T, played evidence.Trial) {
			// On a loaded machine, the time may be up before the client is.
			if played.Record.Report.Failure != agent.NotAttached {
				ends(trial.OutOfTime, "", "")(t, played)
			}
		},
	},
	"absent-until-the-end": {
		task: "limits: {time: 1s}\n", raw: func() { time.Sleep(time.Hour) },
		failed: true, check: ends(trial.AgentFailed, agent.NotAttached, "FORGE_CDP_URL"),
	},
	"absent": {raw: func() {}, failed: true, check: ends(trial.AgentFailed, agent.NotAttached, "FORGE_CDP_URL")},
}

func TestEndings(t *testing.T) { playAll(t, "", endings) }
