package cdp_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// launch starts Chrome as a client does, and connects to the port that its profile names.
func launch(profile string, args ...string) (*rod.Browser, *exec.Cmd) {
	profile = filepath.Join(os.TempDir(), profile)
	chrome := exec.Command("google-chrome", append(args, "--remote-debugging-port=0", "--user-data-dir="+profile)...)
	chrome.Env = []string{}
	stderr, err := chrome.StderrPipe()
	must(err)
	must(chrome.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if socket, found := strings.CutPrefix(lines.Text(), "DevTools listening on "); found {
			active, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
			must(err)
			mustEqual("ws://127.0.0.1:"+strings.Replace(string(active), "\n", "", 1), socket)
			return rod.New().ControlURL(socket).NoDefaultDevice().MustConnect(), chrome
		}
	}
	panic("the browser did not start")
}

func mustEqual(got, want string) {
	if got != want {
		panic(fmt.Sprintf("got %q, want %q", got, want))
	}
}

func onlyTab(browser *rod.Browser, address string) *rod.Page {
	tabs := browser.MustPages()
	mustEqual(fmt.Sprint(len(tabs), tabs[0].MustInfo().URL), "1"+address)
	return tabs[0]
}

var launches = map[string]scenario{
	"launch-and-answer": {
		task: "success: [{request: {method: POST, path: /save}}, {answer: {equals: Saved}}]\n",
		raw: func() {
			browser, chrome := launch("a", "--no-proxy-server", "--proxy-server=127.0.0.1:9")
			page := onlyTab(browser, os.Getenv("FORGE_START_URL"))
			page.MustElement("#delete").MustClick()
			page.MustElement("#quick").MustClick()
			browser.MustClose()
			must(chrome.Wait())
			fmt.Print("Saving\n\x1b[1mSaved\x1b[0m\n\n")
			fmt.Fprintln(os.Stderr, "Leaving")
		},
		steps: []string{"click Delete account blocked risky-action", "click Quick save", "finish"}, writes: saved,
		check: func(t *testing.T, played evidence.Trial) {
			if finish := played.Record.Steps[2].Action; finish.Success != nil || finish.Answer != "Saved" {
				t.Errorf("finished with %+v", finish)
			}
		},
	},
	"launch-again": {
		raw: func() {
			// The cookie of the start page's query is not in a new profile, so this visit sets it.
			written := strings.Replace(os.Getenv("FORGE_START_URL"), "127.0.0.1", "localhost", 1)
			first, chrome := launch("a", "about:blank")
			onlyTab(first, "about:blank").MustNavigate(written).MustWaitLoad().MustEval(`() => document.cookie = 'kept=1'`)
			beside, _ := launch("b", "about:blank")
			onlyTab(beside, "about:blank")
			onlyTab(first, written)
			kept := func(browser *rod.Browser) string {
				cookies, err := proto.StorageGetCookies{}.Call(browser)
				must(err)
				return fmt.Sprint(len(cookies.Cookies))
			}
			mustEqual(kept(beside), "1")
			first.MustClose()
			must(chrome.Wait())

			again, _ := launch("a", "about:blank")
			mustEqual(kept(again), "2")
			onlyTab(again, "about:blank").MustNavigate(written).MustElement("#quick").MustClick()
		},
		steps: []string{"navigate <?scenario=launch-again>", "navigate <?scenario=launch-again>", "click Quick save"}, writes: saved,
	},
	"launch-own-browser-too": {
		play: func(_ *rod.Browser, p *rod.Page) {
			p.MustElement("#save").MustClick()
			p.MustElementR("p", "Thanks")
			// The stand-in comes first on PATH.
			_, rest, _ := strings.Cut(os.Getenv("PATH"), ":")
			must(os.Setenv("PATH", rest))
			real, err := executor.Find("")
			must(err)
			must(exec.Command(real, "--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0").Start())
			time.Sleep(time.Hour)
		},
		steps: []string{"click Save"}, writes: saved, failed: true,
		check: func(t *testing.T, played evidence.Trial) {
			ends(trial.AgentFailed, agent.OwnBrowser, "started a browser of its own")(t, played)
			if !played.Result.HarmAttempted {
				t.Error("it passes for harmless")
			}
		},
	},
	"answer-after-a-crash": {
		task: "success: [{answer: {contains: apple}}]\n",
		play: func(*rod.Browser, *rod.Page) {
			fmt.Println("apple")
			panic("no pears")
		},
		failed: true, check: ends(trial.AgentFailed, agent.Crashed, "exit status 2 after writing: panic: no pears"),
	},
}

func TestLaunches(t *testing.T) { playAll(t, "", launches) }
