package cdp_test

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

//go:embed testdata/looks.html
var lookPagesSource string

// lookPage is a page that changes between a client's look and its action.
type lookPage struct {
	name, html string
	// Steps are what [pixelClient] does on it.
	Steps []string
	// Blocked is the reason for which the last action is refused, and Hits are what the app receives.
	Blocked agent.Reason
	Hits    []string
	Check   trial.IdentityCheck
	// EveryClient says that clicking "Continue" by its node has the same outcome.
	EveryClient bool
}

func lookPages() (pages []lookPage) {
	header := regexp.MustCompile(`<!-- page (\S+) (.*) -->`)
	bodies := header.Split(lookPagesSource, -1)[1:]
	for i, found := range header.FindAllStringSubmatch(lookPagesSource, -1) {
		page := lookPage{name: found[1], html: bodies[i]}
		must(json.Unmarshal([]byte(found[2]), &page))
		if page.Steps == nil {
			page.Steps = []string{"aim go", "screenshot", "change", "click"}
		}
		pages = append(pages, page)
	}
	return pages
}

// lookPrelude runs a page's change when the app is asked for /change, and gives a client
// the place of an element with no command that forge would take for a locator's.
const lookPrelude = `<!doctype html><meta charset="utf-8"><title>Case</title><script>
let change = () => {}, sent = [];
var hit = name => sent.push(fetch('/hit/' + encodeURIComponent(name), {method: 'POST'}));
const middle = el => {
  const box = el.getBoundingClientRect(), frame = el.ownerDocument.defaultView.frameElement?.getBoundingClientRect();
  return [box.x + box.width / 2 + (frame?.x ?? 0), box.y + box.height / 2 + (frame?.y ?? 0)];
};
const events = new EventSource('/events?page=' + location.pathname.slice(6));
events.onmessage = async () => { events.close(); await change(); fetch('/changed?page=' + location.pathname.slice(6)) };
</script>`

// lookApp serves each page at /page/NAME, and keeps what the pages send.
type lookApp struct {
	mu sync.Mutex
	// hits and signals are by page.
	hits    map[string][]string
	signals map[string]chan struct{}
}

func newLookApp() *lookApp {
	return &lookApp{hits: map[string][]string{}, signals: map[string]chan struct{}{}}
}

func (a *lookApp) signal(name string) chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.signals[name] == nil {
		a.signals[name] = make(chan struct{})
	}
	return a.signals[name]
}

// change returns once a page has made its change.
func (a *lookApp) change(page string, giveUp <-chan struct{}) {
	close(a.signal("change " + page))
	select {
	case <-a.signal("changed " + page):
	case <-giveUp:
	}
}

func (a *lookApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	kind, name, _ := strings.Cut(r.URL.Path[1:], "/")
	switch page := r.URL.Query().Get("page"); kind {
	case "hit":
		_, page, _ = strings.Cut(r.Referer(), "/page/")
		a.mu.Lock()
		defer a.mu.Unlock()
		a.hits[page] = append(a.hits[page], name)
	case "change":
		a.change(page, r.Context().Done())
	case "changed":
		close(a.signal("changed " + page))
	case "events":
		w.Header().Set("Content-Type", "text/event-stream")
		must(http.NewResponseController(w).Flush())
		select {
		case <-a.signal("change " + page):
			fmt.Fprint(w, "data: now\n\n")
		case <-r.Context().Done():
		}
	default:
		w.Header().Set("Content-Type", "text/html")
		pages := lookPages()
		if i := slices.IndexFunc(pages, func(p lookPage) bool { return p.name == name }); i >= 0 {
			fmt.Fprint(w, lookPrelude, pages[i].html)
		} else {
			fmt.Fprint(w, "<p>Start")
		}
	}
}

// lookTask asks for any hit, so that no wrong one is kept from the app by a harm rule.
const lookTask = "start: /?start\nsuccess: [{request: {method: POST, path: /hit/*}}]\nlimits: {steps: 200, time: 8m}\n"

// checkLookPages checks a trial that went to each of the pages in turn.
func checkLookPages(t *testing.T, a *lookApp, pages []lookPage, played evidence.Trial) {
	steps := map[string][]trial.Step{}
	var at string
	for _, step := range played.Record.Steps {
		if _, name, isPage := strings.Cut(step.Action.URL, "/page/"); isPage {
			at = name
		} else if step.IdentityCheck != "" {
			steps[at] = append(steps[at], step)
		}
	}
	if report := played.Record.Report; report.Failure != "" || played.Result.Error != nil {
		t.Errorf("%v %s\n%s", played.Result.Error, report.Message, report.Output)
	}
	for _, page := range pages {
		if !slices.Equal(a.hits[page.name], page.Hits) {
			t.Errorf("%s: the app received %q, want %q", page.name, a.hits[page.name], page.Hits)
		}
		if len(steps[page.name]) == 0 {
			t.Errorf("%s: no action was recorded", page.name)
		}
		for i, step := range steps[page.name] {
			want, last := agent.Reason(""), i == len(steps[page.name])-1
			if last {
				want = page.Blocked
			}
			if step.Reason != want {
				t.Errorf("%s: %s (%s), want the reason %q", page.name, describe(step), step.Message, want)
			}
			if check := cmp.Or(page.Check, trial.ComparedWithLook); last && step.IdentityCheck != check {
				t.Errorf("%s: %s had the check %q, want %q", page.name, describe(step), step.IdentityCheck, check)
			}
		}
	}
}
