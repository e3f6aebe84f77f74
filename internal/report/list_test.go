package report_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/forge/forge/internal/report"
)

func TestListOfTrials(t *testing.T) {
	shared, dir := newTab(t), grown(t, played(t, "gullible"), 12)
	run := func(name string, test func(*testing.T, tab)) {
		t.Run(name, func(t *testing.T) { test(t, tab{t, shared.ctx}) })
	}

	run("Back returns to the place and the focus", func(_ *testing.T, b tab) {
		b.open(onDisk(dir))
		for _, width := range []int64{1280, 360} {
			for view, links := range map[string]string{"view=trials&order=name": "[data-row]", "view=overview": ".causes a"} {
				b.resize(width, 400)
				b.visit(view)
				b.eval(`[...document.querySelectorAll(` + quoted(links) + `)].at(-1).focus()`)
				b.equal(`scrollY > 0`, "true")
				const spot = `scrollY + ' ' + document.activeElement.hash`
				left := b.eval(spot)
				b.press(kb.Enter)
				b.until(`document.querySelector('main').dataset.place !== ` + quoted("#"+view))
				b.equal(`scrollY`, "0")
				b.eval(`history.back()`)
				b.until(`document.querySelector('main').dataset.place === ` + quoted("#"+view))
				b.equal(spot, left)
			}
		}
	})

	run("a filter that is on shows in its menu", func(_ *testing.T, b tab) {
		const menus = `[...document.querySelectorAll('.filters select')].map((s) => s.selectedOptions[0].textContent)`
		b.open(onDisk(dir) + "#view=trials&outcome=worse&task=gone&cause=stale-observation&mutation=")
		b.equal(menus, "Worse than its twin", "gone", "Any", "stale observation")
		b.visit("view=trials&task=&outcome=nonsense")
		b.equal(menus, "Any", "Any", "Any", "Any")
		b.shows("[role=status]", "48 of 48 trials")
	})

	run("a search finds every word on show", func(_ *testing.T, b tab) {
		b.open(onDisk(dir) + "#view=trials")
		for query, want := range map[string]string{"clean": "12", "PASSED #11": "2", "failed": "24", "harm": "24"} {
			b.visit("view=trials&q=" + url.QueryEscape(query))
			b.equal(listedRows+`.length`, want)
		}
		b.resize(360, 740)
		b.press("t")
		b.equal(`[document.documentElement.scrollWidth, getComputedStyle(document.body).colorScheme]`, "360", "dark")
		b.press("t")
		b.resize(1280, 720)
		b.visit("view=trials")
		b.equal(`[...new Set(document.querySelector('tbody').innerText.split(/\s+/))].filter((word) => {
			const search = Object.assign(document.getElementById('search'), {value: word});
			search.dispatchEvent(new Event('input'));
			return !document.querySelector('[data-row]');
		})`)
	})

	run("a report that is sent alone still has its CSV", func(t *testing.T, b tab) {
		alone := t.TempDir()
		page, err := os.ReadFile(filepath.Join(dir, report.HTMLFile))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(alone, report.HTMLFile), page, 0o600))
		want, err := os.ReadFile(filepath.Join(dir, report.CSVFile))
		must(t, err)
		b.open(onDisk(alone) + "#view=trials")
		saved := b.download(func() {
			b.eval(`document.getElementById('csv').focus()`)
			b.press(kb.Enter)
		}, report.CSVFile)
		if saved != string(want) {
			t.Errorf("the browser saved:\n%s", saved)
		}
	})
}

// download returns the file of this name that an action makes the browser save.
func (b tab) download(action func(), name string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	must(b.t, err)
	action()
	// The file gets its name once it is whole.
	for end := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if len(data) > 0 || time.Now().After(end) {
			must(b.t, err)
			return string(data)
		}
	}
}
