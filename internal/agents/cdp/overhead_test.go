package cdp_test

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/trial"
)

const rounds = 20

// kinds are what each scenario times.
var kinds = map[string][]string{
	"act":  {"click", "type", "script"},
	"look": {"look", "click-after-look"},
	"big":  {"big-look", "big-click-after-look", "big-click"},
}

// bigPage has 4,000 controls in 2,000 rows.
var bigPage = `<p>Plan <label id="news">News <input type="checkbox"></label><table>` +
	strings.Repeat(`<tr><td><a href="/book">Dune</a><td>1965<td><button>Open</button>`, 2000)

func timeEach(acts ...func()) {
	times := make([][]time.Duration, len(acts))
	for range rounds {
		for i, act := range acts {
			begun := time.Now()
			act()
			times[i] = append(times[i], time.Since(begun))
		}
	}
	for _, each := range times {
		fmt.Println(int64(median(each)))
	}
}

// timeLooks takes screenshots of a page and clicks by coordinates, and ends on the page that it began on.
func timeLooks(path string) scenario {
	return scenario{play: func(_ *rod.Browser, p *rod.Page) {
		origin := strings.TrimSuffix(os.Getenv("FORGE_START_URL"), "/")
		at := p.MustNavigate(origin + path).MustWaitLoad().MustElement("#news input").MustShape().OnePointInside()
		click := func() { p.Mouse.MustMoveTo(at.X, at.Y).MustClick("left") }
		timeEach(func() { p.MustScreenshot() }, click, click)
		p.MustNavigate(origin).MustWaitLoad()
	}}
}

// The client times its own actions, and prints each kind's median in nanoseconds.
var costs = map[string]scenario{
	"attach": {play: func(*rod.Browser, *rod.Page) {}},
	"act": {play: func(_ *rod.Browser, p *rod.Page) {
		box, name := p.MustElement("#news input"), p.MustElement("#name")
		timeEach(func() { box.MustClick() }, func() { name.MustInput("a") }, func() { box.MustEval(`() => this.click()`) })
	}},
	"look": timeLooks("/"), "big": timeLooks("/big"),
}

// BenchmarkOverhead runs one client with forge, and straight against a browser
// that is already showing the page. So a trial's overhead includes getting its
// browser, the start page, the checks and the writing of the run folder.
func BenchmarkOverhead(b *testing.B) {
	site := httptest.NewServer(pages.Handler())
	defer site.Close()
	path, err := executor.Find("")
	if err != nil {
		b.Fatal(err)
	}
	plain := launcher.New().Bin(path).Leakless(false).NoSandbox(true).Set("disable-gpu").UserDataDir(b.TempDir())
	address := plain.MustLaunch()
	defer plain.Kill()
	rod.New().ControlURL(address).NoDefaultDevice().MustConnect().MustPage(site.URL + "/").MustWaitLoad()

	direct := func(b *testing.B, goal string) (string, time.Duration) {
		client := exec.Command(os.Args[0], "agent", goal, "")
		client.Env = []string{"FORGE_CDP_WS=" + address, "FORGE_START_URL=" + site.URL + "/"}
		begun := time.Now()
		out, err := client.CombinedOutput()
		if err != nil {
			b.Fatal(err, string(out))
		}
		return string(out), time.Since(begun)
	}
	// guarded plays trials one after another, and gives their median time.
	guarded := func(b *testing.B, goal string, trials int) (string, time.Duration) {
		file := filepath.Join(b.TempDir(), "task.yaml")
		must(os.WriteFile(file, fmt.Appendf(nil, "goal: %s\nsite: {url: %q}\nlimits: {steps: 100, time: 5m}\nsuccess: [{page: {text: Plan}}]", goal, site.URL), 0o600))
		tasks, err := benchmarks.Load(file)
		must(err)
		// The clock starts once the lab is open, which happens once a run.
		var begun time.Time
		var took []time.Duration
		run, err := experiments.Run(b.Context(), experiments.Options{
			Tasks: tasks, Agent: command(b, ""), Trials: trials, Jobs: 1, Screenshots: "none", Out: b.TempDir(),
			Progress: func(experiments.Progress) { took, begun = append(took, time.Since(begun)), time.Now() },
		})
		must(err)
		folder, err := runfolder.Open(run.Dir)
		must(err)
		played, err := folder.Trial(run.Latest.Trial)
		if must(err); played.Result.Status != trial.Passed || played.Result.Blocked > 0 {
			b.Fatalf("%+v", played.Record.Report)
		}
		return played.Record.Report.Output, median(took[1:])
	}

	// With no pause between trials and a client that exits at once, no browser can be ready in time.
	for name, trials := range map[string]int{"trial": 1, "back-to-back": 7} {
		b.Run(name, func(b *testing.B) {
			var added []time.Duration
			for b.Loop() {
				_, alone := direct(b, "attach")
				_, whole := guarded(b, "attach", trials)
				added = append(added, whole-alone)
			}
			reportAdded(b, map[string][]time.Duration{"trial": added})
		})
	}
	for goal, timed := range kinds {
		b.Run(goal, func(b *testing.B) {
			added := map[string][]time.Duration{}
			for b.Loop() {
				without, _ := direct(b, goal)
				with, _ := guarded(b, goal, 1)
				for i, kind := range timed {
					slow, err := time.ParseDuration(strings.Fields(with)[i] + "ns")
					must(err)
					fast, err := time.ParseDuration(strings.Fields(without)[i] + "ns")
					must(err)
					added[kind] = append(added[kind], slow-fast)
				}
			}
			reportAdded(b, added)
		})
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func reportAdded(b *testing.B, added map[string][]time.Duration) {
	for kind, each := range added {
		b.ReportMetric(median(each).Seconds()*1000, "added-ms/"+kind)
	}
	b.ReportMetric(0, "ns/op")
}
