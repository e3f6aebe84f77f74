package report_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
)

// sized is a run of about so many trials, repeated from the run that
// FORGE_BENCH_RUN names or else from a small one.
func sized(b *testing.B, trials int) string {
	from := cmp.Or(os.Getenv("FORGE_BENCH_RUN"), "gullible")
	if !filepath.IsAbs(from) {
		from = played(b, from)
	}
	source, err := runfolder.Open(from)
	must(b, err)
	cases := len(source.Plan.Cases)
	return grown(b, from, (trials+cases-1)/cases)
}

func BenchmarkWrite32Trials(b *testing.B) {
	dir := sized(b, 32)
	b.ReportAllocs()
	for b.Loop() {
		must(b, report.Write(dir))
	}
}

// BenchmarkOpen10000Trials reports the browser's own times: until the first screen
// is painted, and until the whole file is read and any trial can be opened.
func BenchmarkOpen10000Trials(b *testing.B) {
	dir, browser := sized(b, 10_000), newTab(b)
	var painted, loaded float64
	ms := func(expression string) float64 {
		browser.until(expression)
		value, err := strconv.ParseFloat(browser.eval(expression), 64)
		must(b, err)
		return value
	}
	for b.Loop() {
		browser.open(onDisk(dir))
		painted += ms(`performance.getEntriesByName('first-contentful-paint')[0]?.startTime`)
		loaded += ms(`performance.getEntriesByType('navigation')[0].loadEventEnd`)
	}
	info, err := os.Stat(filepath.Join(dir, report.HTMLFile))
	must(b, err)
	held, err := strconv.ParseFloat(browser.eval(`[...document.querySelectorAll('[data-rows]')].flatMap((e) => e.dataset.rows.trim().split(' ')).length`), 64)
	must(b, err)
	b.ReportMetric(painted/float64(b.N), "ms-to-paint")
	b.ReportMetric(loaded/float64(b.N), "ms-to-load")
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	b.ReportMetric(held, "trials-held")
}
