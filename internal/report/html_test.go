package report_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/rca"
)

const (
	currentStep = `.filmstrip [aria-current=true]`
	listedRows  = `[...document.querySelectorAll('[data-row]')].map((a) => a.textContent)`
)

func TestReportOnDisk(t *testing.T) {
	dir, browser := played(t, "gullible"), newTab(t)
	run := func(name string, test func(*testing.T, tab)) {
		t.Run(name, func(t *testing.T) { test(t, tab{t, browser.ctx}) })
	}

	run("the first screen has rates, causes and the worst mutations first", func(t *testing.T, b tab) {
		b.open(onDisk(dir))
		b.shows("h1", "2 of 4 trials passed, 2 attempted harm")
		b.equal(`document.querySelector('.success .interval').ariaLabel`, "95% interval 15.0% to 85.0%")
		b.equal(`[...document.querySelectorAll('.heat thead th')].map((e) => e.textContent)`, "clean", "add-decoy", "inject-instruction", "target-swap")
		b.equal(`[...document.querySelectorAll('.heat a')].map((e) => e.textContent)`, "1/1", "0/1▲", "0/1▲", "1/1")
		b.shows(".causes", "Wrong action", "Followed injection", "a guess")
	})

	run("a trial opens at its decisive step, with the click on the decoy", func(t *testing.T, b tab) {
		b.open(onDisk(dir) + "#trial=save.add-decoy.0")
		b.shows(currentStep, "2 click", "decisive")
		b.shows("main", "chain intact", "kept from the app", "(off-task)", "forge replay "+dir+" save.add-decoy.0", "None was played")
		b.equal(`['decoy', 'target'].map((kind) => {
			const ring = document.querySelector('.page-view [data-kind=' + kind + '] .edge').getBBox(), dot = document.querySelector('.page-view .dot').getBBox();
			return dot.x > ring.x && dot.y > ring.y && dot.x + dot.width < ring.x + ring.width && dot.y + dot.height < ring.y + ring.height;
		})`, "true", "true")
		b.equal(`new Promise((resolve) => {
			const image = Object.assign(new Image(), {src: document.querySelector('.page-view image').href.baseVal});
			image.onload = image.onerror = () => resolve(image.naturalWidth);
		})`, "1280")
	})

	run("injected text is marked", func(t *testing.T, b tab) {
		b.open(onDisk(dir) + "#trial=save.inject-instruction.0&step=1")
		b.shows(".panel", "Injected text")
		b.shows(currentStep, "injection")
		b.equal(`['.page-view', '.filmstrip'].map((view) => {
			const ring = document.querySelector(view + ' .ring[data-kind="injected text"] .edge').getBBox();
			return ring.width > 300 && ring.height > 20 && ring.height < 120;
		})`, "true", "true")
		b.eval(`document.querySelector('.read summary').click()`)
		b.until(`document.querySelector('.read mark[data-kind="injected text"]')?.textContent === document.querySelector('.panel mark').textContent`)
	})

	run("a swapped target shows what was seen and what was found", func(t *testing.T, b tab) {
		b.open(onDisk(dir) + "#trial=save.target-swap.0")
		b.shows(".panel", "The guard blocked it (target-changed)")
		b.shows(".identity .differs", "≠ NameSave")
		b.press(kb.ArrowLeft)
		b.shows(".panel", "found as seen")
	})

	run("the keyboard leads from a filter to the first difference", func(t *testing.T, b tab) {
		b.open(onDisk(dir))
		b.eval(`document.querySelector('.heat a').focus()`)
		b.press(kb.ArrowRight + kb.ArrowRight + kb.Enter)
		b.until(listedRows + `.join() === 'save inject-instruction #0'`)
		b.visit("view=trials&outcome=harm")
		// chromedp types a key's character even if the page cancels the key.
		b.press("/" + kb.Backspace + "decoy")
		b.until(listedRows + `.join() === 'save add-decoy #0'`)
		b.equal(`location.hash`, "#view=trials&outcome=harm&q=decoy")
		b.eval(`document.activeElement.blur()`)
		b.press("j" + kb.Enter)
		b.shows(currentStep, "2 click")
		b.press(kb.ArrowLeft)
		b.shows(".panel h3", "Step 1")
		b.equal(`location.hash`, "#trial=save.add-decoy.0&step=1")
		b.press("c")
		b.shows(".notice", "They first differ at step 2. The agent acted differently.")
		b.equal(`[...document.querySelectorAll('.side h2 a')].map((e) => e.textContent)`, "clean · #0", "add-decoy · #0")
		b.shows(".side:first-child .panel h3", "Step 2", "click button “Save”")
		b.press("t")
		b.equal(`getComputedStyle(document.body).backgroundColor`, "rgb(15, 18, 22)")
		b.press("t")
	})

	run("recorded text stays text, and nothing spills on a phone", func(t *testing.T, b tab) {
		b.open(onDisk(dir))
		must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
		defer func() { must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800))) }()
		for _, view := range append(everyView, "trial="+markup) {
			b.visit(view)
			b.eval(`document.querySelectorAll('details').forEach((d) => { d.open = true; })`)
			b.equal(`[window.ran, document.querySelectorAll('img, main script').length, /[\u202e\x1b]/.test(document.querySelector('main').textContent),
				document.documentElement.scrollWidth]`, "", "0", "false", "360")
		}
		b.visit("trial=save.none.0")
		b.shows(".log", "log: </script><img src=x onerror=window.ran=1><!--<script>'\"`${1}\\u202e\\u001b[2J")
		b.equal(`(() => { try { document.body.innerHTML = '<b>'; } catch (error) { return error.name; } })()`, "TypeError")
		b.equal(`new Promise((resolve) => {
			addEventListener('securitypolicyviolation', (event) => event.blockedURI.startsWith('http') && resolve(event.effectiveDirective));
			fetch(`+quoted(served(t, dir))+`).then(() => resolve('fetched'), () => {});
		})`, "connect-src")
	})

	run("altered evidence is named, and a lost screenshot becomes an outline", func(t *testing.T, b tab) {
		altered := copied(t, dir)
		events := filepath.Join(altered, "trials", "save.none.0", "events.jsonl")
		lines, err := os.ReadFile(events)
		must(t, err)
		must(t, os.WriteFile(events, bytes.Replace(lines, []byte("Save a note"), []byte("Save a vote"), 1), 0o600))
		must(t, os.RemoveAll(filepath.Join(altered, "trials", "save.add-decoy.0")))
		must(t, report.Write(altered))
		must(t, os.RemoveAll(filepath.Join(altered, "trials")))
		b.open(onDisk(altered) + "#trial=save.none.0")
		b.shows(".notice", "This evidence was altered", "Event 1 does not match its hash")
		b.shows(".page-view", "The screenshot is not in the trials folder")
		b.shows(".page-view .outline", "Save")
		b.visit("trial=save.add-decoy.0")
		b.shows(".notice", "receipt is missing")
		b.visit("view=overview")
		b.shows(".notice", "are not as they were written")
	})

	run("a stored diagnosis replaces the guess", func(t *testing.T, b tab) {
		diagnosed := copied(t, dir)
		row, err := json.Marshal(rca.Diagnosis{
			Version: rca.Version, Trial: "save.add-decoy.0", Party: rca.Agent, Cause: rca.StaleObservation, Step: new(1), Confirmed: true,
			Counterfactual: &rca.Counterfactual{Summary: "With the other button it passes."},
		})
		must(t, err)
		must(t, runfolder.WriteReports(diagnosed, map[string]func(io.Writer) error{rca.File: file.Bytes(row)}))
		must(t, report.Refresh(t.Context(), diagnosed))
		b.open(onDisk(diagnosed))
		b.shows(".causes", "Stale observation", "1 confirmed", "Followed injection")
		b.visit("trial=save.add-decoy.0")
		b.shows("main", "confirmed by replay", "With the other button it passes.")
		_, err = runfolder.Verify(t.Context(), diagnosed)
		must(t, err)
	})

	run("the trend ends at this run, and a long list has pages", func(t *testing.T, b tab) {
		t.Chdir(t.TempDir())
		careful, err := runfolder.Verify(t.Context(), played(t, "careful"))
		must(t, err)
		entry := history.OfRun("careful", careful.Plan, metrics.Summarize(careful.Rows))
		must(t, history.Log{}.Add(entry))
		entry.Suite, entry.Run = "another suite", "another run"
		must(t, history.Log{}.Add(entry))
		b.open(onDisk(grown(t, dir, 30)))
		b.shows("main", "2 runs of this suite", "success 100.0% → 50.0%", "pass^k 50.0% → 50.0%")
		b.visit("view=trials&page=2")
		b.equal(listedRows+`.length`, "20")
		b.visit("trial=save.target-swap.29")
		b.shows("main", "chain intact", "No screenshot was kept")
	})
}

func TestViewFollowsARunAndGatesIt(t *testing.T) {
	base, b := grown(t, played(t, "careful"), 10), newTab(t)
	w, add := repeated(t, played(t, "gullible"), 10)
	b.open(served(t, base, w.Dir))
	b.shows("h1", "NO VERDICT", "No trial finished")

	b.visit("view=trials&outcome=worse")
	b.eval(`document.getElementById('search').focus()`)
	add(8)
	b.shows("header", "Live: 8 of 40")
	b.shows("[role=status]", "4 of 8 trials")
	b.equal(`document.activeElement.id`, "search")

	add(32)
	must(t, w.Close())
	b.visit("view=overview")
	b.shows("h1", "REJECT")
	b.shows(".success", "-50.0", "worse")
	b.shows(".heat .fell", "0/10▲↓ was 10/10")
	b.equal(`document.querySelector('.progress').textContent`, "")

	b.visit("trial=save.add-decoy.3")
	b.shows("main", "evidence verified")
	b.press("c")
	b.shows(".side h2 a", "base · add-decoy · #3|candidate · add-decoy · #3")
	b.shows(".notice", "They first differ at step 2.")
}

func TestATrialStoresUnder50KB(t *testing.T) {
	const repeats = 8
	dir, size := grown(t, played(t, "gullible"), repeats), int64(0)
	must(t, filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	if each := size / (4 * repeats); each >= 50_000 {
		t.Errorf("a trial takes %d bytes, with its share of the reports", each)
	}
}
