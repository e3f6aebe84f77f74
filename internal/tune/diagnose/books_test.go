package diagnose_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/forge/forge/agent"
)

// newBooks serves an app with the habits of older server-rendered ones: a record is
// named in the query and in a hidden field, a bad form comes back under status 200,
// and a review page is a POST. A bill can be booked until the app is reset.
func newBooks(t *testing.T) string {
	var mu sync.Mutex
	var booked []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		id, sum := r.FormValue("id"), r.FormValue("sum")
		page := func(format string, args ...any) {
			fmt.Fprintf(w, `<!doctype html><nav><a href="/">Bills</a> <a href="/help">Help</a></nav>`+format, args...)
		}
		switch r.URL.Path {
		case "/reset":
			booked = nil
		case "/bill":
			page(`<p>Bill %s is due in %s</p>`, id, map[string]string{"41": "March", "42": "June"}[id])
			if !slices.Contains(booked, id) {
				fmt.Fprintf(w, `<form method="post" action="/review"><input type="hidden" name="id" value="%s"><label>Sum <input name="sum"></label>
					<label>Terms <select name="terms"><option>Cash<option>Card</select></label><button>Review</button></form>`, id)
			}
		case "/review":
			page(`<form method="post" action="/book"><input type="hidden" name="id" value="%s"><input type="hidden" name="sum" value="%s">
				<label>Code <input name="code"></label><button>Book</button></form>`, id, sum)
		case "/book":
			if code := r.FormValue("code"); len(code) != 2 {
				page(`A code has two letters. <form method="post"><input type="hidden" name="id" value="%s"><input type="hidden" name="sum" value="%s">
					<label>Code <input name="code"></label><button>Book</button></form>`, id, sum)
				return
			}
			booked = append(booked, id)
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case "/live":
			page(`<button onclick="fetch('/go',{method:'POST'})">Go</button><script>setTimeout(() => document.querySelector('button').textContent = 'Stop', 1500)</script>`)
		default:
			page(`<ul><li><a href="/bill?id=41">Bill 41</a><li><a href="/bill?id=42">Bill 42</a></ul>`)
		}
	}))
	t.Cleanup(site.Close)
	return site.URL
}

const (
	bill41, bill42 = `click: Bill 41`, `click: Bill 42`
	bills, book    = `click: Bills`, `click: Book`
	code           = `type: {name: Code, text: AB}`
	withReset      = "site: {url: %q, reset: {path: /reset}}\n"
	bookBill       = "goal: Book 15 on bill 42, by Card, with the code AB.\n" +
		"success: [{request: {method: POST, path: /book, fields: {id: '42', sum: '15', code: AB}}, count: 1}]\n"
)

var (
	review      = []string{`type: {name: Sum, text: "15"}`, `select: {name: Terms, option: Card}`, `click: Review`}
	rightWay    = slices.Concat([]string{bill42}, review, []string{code, book})
	bookingTask = bookBill + "solution:" + list(rightWay...)
)

func TestAWrongRecordIsToldFromADetour(t *testing.T) {
	show := "goal: Show bill 42.\nsuccess: [{page: {text: Bill 42 is due}}]\nsolution:" + list(bill42)
	read := "goal: When is bill 42 due?\nsuccess: [{answer: {contains: June}}]\nsolution:" + list(bill42, `finish: June`)
	then := func(first []string, rest ...string) []string { return slices.Concat(first, rest) }
	for name, c := range map[string]struct {
		task  string
		steps []string
		want  string
	}{
		"shown":                  {show, []string{help, bill41, finish}, "wrong-action at 2"},
		"looked at, and left":    {show, []string{bill41, bills, finish}, "premature-completion at 3"},
		"read from":              {read, []string{bill41, `finish: In March`}, "wrong-action at 1"},
		"opened, with work left": {bookingTask, []string{bill41, finish}, "premature-completion at 2"},
		"in a hidden field":      {bookBill, then([]string{bill41}, then(review, code, book, finish)...), "wrong-action at 1, a guess"},
		"reviewed twice":         {bookingTask, then(rightWay[:4], then([]string{bills}, then(rightWay[:4], finish)...)...), "premature-completion at 10"},
		"a refused code, then a wrong one, typed twice": {
			bookingTask, then(rightWay[:4], `type: {name: Code, text: A}`, book, `type: {name: Code, text: AC}`, `type: {name: Code, text: AC}`, book, finish),
			"wrong-action at 7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, evaluate(t, fmt.Sprintf(withReset, newBooks(t))+c.task, script(t, c.steps...)), c.want)
		})
	}
}

// The solution's first replay books the bill, and after that it never passes again.
func TestAJobThatIsUsedUpCondemnsNeitherADetourNorTheTask(t *testing.T) {
	t.Parallel()
	run := evaluate(t, fmt.Sprintf("site: {url: %q}\n", newBooks(t))+bookingTask, script(t, help, finish))
	for range 2 {
		expect(t, run, "premature-completion at 2, a guess")
	}
}

// ponderer clicks the last control, once the page has had time to change.
type ponderer struct{}

func (ponderer) Run(ctx context.Context, _ agent.Brief, browser agent.Browser) (agent.Report, error) {
	page, err := browser.Observe(ctx)
	if err == nil {
		time.Sleep(2 * time.Second)
		_, err = browser.Act(ctx, agent.Action{Kind: agent.Click, Ref: page.Elements[len(page.Elements)-1].Ref})
	}
	return agent.Report{}, err
}

func TestAPageThatChangedWhileTheAgentThoughtChangesInTheReplay(t *testing.T) {
	t.Parallel()
	task := fmt.Sprintf(withReset, newBooks(t)) + "goal: Go.\nstart: /live\nsuccess: [{request: {path: /go}}]"
	if again := replay(t, evaluate(t, task, ponderer{})); !again.Same || again.Diverged != nil {
		t.Errorf("%+v, %+v", again, again.Diverged)
	}
}
