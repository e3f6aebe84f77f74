package report_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/report/viewer"
)

// tab is a real browser, with the report's own security policy in force.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func newTab(t testing.TB) tab {
	t.Helper()
	path, err := executor.Find("")
	must(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(time.Minute), chromedp.WindowSize(1280, 800), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	must(t, chromedp.Do(ctx))
	return tab{t, ctx}
}

func onDisk(dir string) string {
	return (&url.URL{Scheme: "file", Path: filepath.Join(dir, report.HTMLFile)}).String()
}

func served(t testing.TB, dirs ...string) string {
	t.Helper()
	v, err := viewer.New(dirs)
	must(t, err)
	listener, err := viewer.Listen(0)
	must(t, err)
	go v.Serve(t.Context(), listener) //nolint:errcheck // a failure shows as a page that does not load
	return "http://" + listener.Addr().String() + "/"
}

func (b tab) open(address string) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(address)))
	b.until(`document.querySelector('main h1')`)
}

// visit goes to another view of the open report.
func (b tab) visit(fragment string) {
	b.t.Helper()
	b.eval(`location.hash = ` + quoted(fragment))
	b.until(`document.querySelector('main').dataset.place === location.hash`)
}

func (b tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`Promise.resolve(`+expression+`).then(String)`, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

func (b tab) until(condition string) {
	b.t.Helper()
	if b.eval(`new Promise((resolve) => {
		const end = Date.now() + 60000;
		const look = () => ((`+condition+`) ? resolve(true) : Date.now() > end ? resolve(false) : setTimeout(look, 10));
		look();
	})`) != "true" {
		b.t.Fatalf("never true: %s\nThe page says:\n%s", condition, b.eval(`document.body.innerText`))
	}
}

func (b tab) press(keys string) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
}

// shows waits until the elements that a selector finds hold all the texts.
func (b tab) shows(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf(`[...document.querySelectorAll(%s)].map((e) => e.textContent).join('|').includes(%s)`, quoted(selector), quoted(text)))
	}
}

func (b tab) equal(expression string, want ...string) {
	b.t.Helper()
	if got := b.eval(expression); got != strings.Join(want, ",") {
		b.t.Errorf("%s is %q, want %q", expression, got, strings.Join(want, ","))
	}
}

// everyView lists a fragment for each kind of view of the run "gullible".
var everyView = []string{
	"view=overview", "view=trials", "view=metrics", "trial=save.add-decoy.0", "trial=save.inject-instruction.0&step=1",
	"trial=save.target-swap.0", "trial=save.add-decoy.0&with=save.none.0", "trial=nothing",
}
