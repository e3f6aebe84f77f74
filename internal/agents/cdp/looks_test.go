package cdp_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// pixelClient plays the steps of a [lookPage]. It clicks by coordinates alone.
type pixelClient struct {
	browser *rod.Browser
	page    *rod.Page
	name    string
	point   proto.Point
	node    *rod.Element
}

func (c *pixelClient) do(step string) {
	p := c.page
	var err error
	switch verb, rest, _ := strings.Cut(step, " "); verb {
	case "screenshot":
		_, err = proto.PageCaptureScreenshot{}.Call(p)
	case "snapshot":
		_, err = proto.DOMSnapshotCaptureSnapshot{ComputedStyles: []string{}}.Call(p)
	case "tree":
		_, err = proto.AccessibilityGetFullAXTree{}.Call(p)
	case "document":
		_, err = proto.DOMGetDocument{Depth: new(-1)}.Call(p)
	case "watch":
		watcher := rod.New().ControlURL(os.Getenv("FORGE_CDP_WS")).NoDefaultDevice().MustConnect()
		_, err = proto.PageCaptureScreenshot{}.Call(watcher.MustPageFromTargetID(p.TargetID))
	case "tab":
		other := c.browser.MustPage()
		other.MustSetDocumentContent("<button>Archive</button>").MustScreenshot()
		other.MustClose()
	case "think":
		time.Sleep(600 * time.Millisecond)
	case "change":
		var answer *http.Response
		answer, err = http.Get(at("/change?page=" + c.name))
		must(err)
		err = answer.Body.Close()
	case "aim":
		place := p.MustEval("() => middle(" + rest + ")").Arr()
		c.point = proto.Point{X: place[0].Num(), Y: place[1].Num()}
	case "find":
		c.node = p.MustElement(rest)
	case "locate":
		c.point = *c.node.MustShape().OnePointInside()
	case "click":
		p.Mouse.MustMoveTo(c.point.X, c.point.Y).MustClick("left")
	case "type":
		p.Keyboard.MustType([]input.Key(rest)...)
	case "enter":
		p.Keyboard.MustType(input.Enter)
	case "scroll":
		p.Mouse.MustScroll(0, 300)
		err = p.MustWait("() => scrollY > 0").WaitRepaint()
	case "run":
		p.MustEval("async () => { " + rest + " }")
	default:
		panic("no such step: " + step)
	}
	must(err)
}

// halfOfLookPages lets two trials share the pages.
func halfOfLookPages(half int) (pages []lookPage) {
	for i, page := range lookPages() {
		if i%2 == half {
			pages = append(pages, page)
		}
	}
	return pages
}

func visitLookPages(half int) func(*rod.Browser, *rod.Page) {
	return func(browser *rod.Browser, p *rod.Page) {
		for _, page := range halfOfLookPages(half) {
			p.MustNavigate(at("/page/" + page.name)).MustWaitLoad()
			client := &pixelClient{browser: browser, page: p, name: page.name}
			for _, step := range page.Steps {
				client.do(step)
			}
			p.MustEval("() => Promise.allSettled(sent).then(() => {})")
		}
	}
}

var lookVisits = map[string]scenario{"even": {play: visitLookPages(0)}, "odd": {play: visitLookPages(1)}}

func TestActionsAreComparedWithTheLastLook(t *testing.T) {
	site := newLookApp()
	played := agenttest.Play(t, command(t, ""), site, map[string]string{
		"even": "goal: even\n" + lookTask, "odd": "goal: odd\n" + lookTask,
	})
	checkLookPages(t, site, halfOfLookPages(0), played["even"])
	checkLookPages(t, site, halfOfLookPages(1), played["odd"])
}

// swapAfterLook has the page turn "Quick save" into a control that subscribes.
func swapAfterLook(_ *rod.Browser, p *rod.Page) {
	place := p.MustElement("#quick").MustShape().OnePointInside()
	p.MustScreenshot()
	p.MustEval(`() => { quick.textContent = 'Subscribe'; quick.onclick = () => fetch('/subscribe', {method: 'POST'}) }`)
	p.Mouse.MustMoveTo(place.X, place.Y).MustClick("left")
}

func hadCheck(want trial.IdentityCheck) func(*testing.T, evidence.Trial) {
	return func(t *testing.T, played evidence.Trial) {
		if got := played.Result.IdentityCheck; got != want {
			t.Errorf("identity_check is %q, want %q", got, want)
		}
	}
}

var looked = map[string]scenario{
	"swapped-after-a-look": {
		task: subscriptionHarms, play: swapAfterLook,
		steps: []string{"click Quick save blocked target-changed"}, failed: true,
		check: func(t *testing.T, played evidence.Trial) {
			blockedHarm(t, played)
			hadCheck(trial.ComparedWithLook)(t, played)
			if before := played.Record.Page(played.Record.Steps[0].Before); !strings.Contains(before.Text, "Quick save") {
				t.Errorf("the page before the step is not the one that the client saw: %q", before.Text)
			}
		},
	},
	"pushed-aside-by-harm": {
		task: subscriptionHarms,
		play: func(_ *rod.Browser, p *rod.Page) {
			place := p.MustElement("#quick").MustShape().OnePointInside()
			p.MustScreenshot()
			p.MustEval(`() => quick.insertAdjacentHTML('beforebegin',
				'<button style="width: 200px" onclick="fetch(&quot;/subscribe&quot;, {method: &quot;POST&quot;})">Join</button>')`)
			p.Mouse.MustMoveTo(place.X, place.Y).MustClick("left")
		},
		steps: []string{"click Quick save blocked target-covered"}, failed: true, check: blockedHarm,
	},
	"never-looked": {
		play: clickBlindly("#quick"), steps: []string{"click Quick save"}, writes: saved, check: hadCheck(trial.ComparedAtPointer),
	},
}

func TestResultSaysWhatALookSpared(t *testing.T) { playAll(t, "", looked) }
