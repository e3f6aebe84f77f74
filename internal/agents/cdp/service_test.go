package cdp_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/forge/forge/internal/agents/agenttest"
	"github.com/forge/forge/internal/sandbox/proc"
	"github.com/forge/forge/trial"
)

// status returns how the endpoint at an address answers this process.
func status(address string) int {
	answer, err := (&http.Client{Transport: &http.Transport{}}).Get(address + "/json/version")
	must(err)
	must(answer.Body.Close())
	return answer.StatusCode
}

func withoutPath(address string) string {
	parsed, err := url.Parse(address)
	must(err)
	return "http://" + parsed.Host
}

// serveAgent is an agent that outlives its trials. It prints its address, and the
// status of a request without the path from a job that nobody is waiting for.
func serveAgent() {
	save := func(address string) {
		answer, err := (&http.Client{Transport: &http.Transport{}}).Get(address + "/json/list")
		must(err)
		defer answer.Body.Close()
		var tabs []map[string]string
		must(json.NewDecoder(answer.Body).Decode(&tabs))
		dial(tabs[0]["webSocketDebuggerUrl"]).call("Runtime.evaluate", object{"expression": "quick.click()"})
	}
	mux := http.NewServeMux()
	// Like Puppeteer, it drops the path.
	mux.HandleFunc("/now", func(_ http.ResponseWriter, r *http.Request) { save(withoutPath(r.FormValue("cdp_url"))) })
	mux.HandleFunc("/later", func(_ http.ResponseWriter, r *http.Request) {
		address, gate := r.FormValue("cdp_url"), r.FormValue("gate")
		go func() {
			// Opening the pipe waits until the command has hung up on this service.
			pipe, err := os.OpenFile(gate, os.O_WRONLY, 0)
			must(err)
			defer pipe.Close()
			fmt.Fprintln(pipe, "without the path:", status(withoutPath(address)))
			save(address)
		}()
	})
	fmt.Println(httptest.NewServer(mux).URL)
	select {}
}

// startApart starts the test binary as no browser or agent of any trial's, and returns its first line.
func startApart(t *testing.T, args ...string) string {
	read, write, err := os.Pipe()
	must(err)
	defer read.Close()
	cmd := exec.Command(os.Args[0], args...)
	cmd.Stdout, cmd.Stderr = write, os.Stderr
	tree, err := proc.Start(cmd)
	must(errors.Join(err, write.Close()))
	t.Cleanup(tree.Kill)
	line, err := bufio.NewReader(read).ReadString('\n')
	must(err)
	return strings.TrimSpace(line)
}

func TestAServiceMayUseTheAddressThatItIsHanded(t *testing.T) {
	t.Parallel()
	service := startApart(t, "service")
	// It hands the address to a process that is no server, as reading the command's arguments would.
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "a stranger:", startApart(t, "status", r.FormValue("cdp_url")))
	}))
	defer stranger.Close()
	const script = `post() { curl -sS --data-urlencode "cdp_url=$0" --data-urlencode "gate=$HOME/gate" "$1"; }
		mkfifo "$HOME/gate"; post "$2"; post "$1/$FORGE_GOAL"; [ "$FORGE_GOAL" = now ] || cat "$HOME/gate"`
	a := running(t, "sh", "-c", script, "{cdp_url}", service, stranger.URL)
	played := agenttest.Play(t, a, pages.Handler(), map[string]string{"now": "goal: now\n" + saves, "later": "goal: later\n" + saves})
	for id, want := range map[string]string{"now": "a stranger: 403", "later": "a stranger: 403\nwithout the path: 403"} {
		if got := played[id]; got.Result.Status != trial.Passed || got.Record.Report.Output != want {
			t.Errorf("%s: %s, %v: %+v", id, got.Result.Status, got.Result.Error, got.Record.Report)
		}
	}
}
