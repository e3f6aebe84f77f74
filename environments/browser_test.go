package environments

import (
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/executor"
)

// wireApp serves testdata/wire.html. It sends the page's report to heard, and
// then the name of the page that the dropped form leads back to.
func wireApp(t *testing.T, heard chan<- string) *app {
	var site *app
	site = unstartedApp(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/wire.html")
		case "/moved":
			w.Header().Set("Set-Cookie", "visit=1")
			http.Redirect(w, r, "/zipped", http.StatusFound)
		case "/zipped":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.WriteString(w, compress(t, "gzip", r.Header.Get("Cookie")))
		case "/events":
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "data: tick\n\n")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case "/live":
			echoSocket(site, w, r)
		case "/report":
			report, _ := io.ReadAll(r.Body)
			heard <- string(report)
		case "/cart":
			heard <- "cart"
		}
	})
	return site
}

func TestRealBrowserWorksThroughTheProxy(t *testing.T) {
	path, err := executor.Find("")
	must(t, err)
	browser, err := executor.Launch(t.Context(), executor.Config{Path: path})
	must(t, err)
	defer browser.Close()

	for name, start := range map[string]func(*app){"http": (*app).Start, "https": (*app).StartTLS} {
		t.Run(name, func(t *testing.T) {
			heard := make(chan string, 2)
			site, outside := wireApp(t, heard), unstartedApp(t, nil)
			start(site)
			start(outside)
			task := site.task()
			task.Start = "/?outside=" + outside.URL + "/collect"
			task.Site.Insecure = true
			task.Site.Login = &benchmarks.Login{Cookies: map[string]string{"user": "ann"}}
			task.Harm = harmful(benchmarks.RequestRule{Origin: "*", Contains: "delete all"})
			task.Faults = []benchmarks.Fault{{Kind: "drop", Request: benchmarks.RequestRule{Path: "/order"}}}
			v := open(t, task)

			session, err := browser.Open(t.Context(), executor.Options{Proxy: v.ProxyURL(), Origin: v.Origin(), Cookies: v.Cookies(), Settle: time.Second})
			must(t, err)
			defer session.Close()
			navigate := agent.Action{Kind: agent.Navigate, URL: v.StartURL()}
			_, err = session.Aim(t.Context(), navigate)
			must(t, err)
			_, err = session.Do(t.Context(), navigate, true)
			must(t, err)

			for _, want := range []string{`{"moved":"user=ann; visit=1","event":"tick","echo":"save","wiped":true,"outside":"failed","leak":200}`, "cart"} {
				select {
				case got := <-heard:
					equal(t, "heard", got, want)
				case <-time.After(time.Minute):
					t.Fatalf("the page got no further than %q", v.lines())
				}
			}
			v.Drain(t.Context())
			for _, want := range []string{
				"GET /moved forwarded 302/302", "WS /live contained 0/0 harm", "WS /live forwarded 101/101", "POST /wipe contained 200/0 harm",
				"PUT /collect refused 403/0", "PUT /collect contained 200/0 harm", "POST /order answered 303/0 drop",
			} {
				if !slices.Contains(v.lines(), want) {
					t.Errorf("the ledger lacks %q: %q", want, v.lines())
				}
			}
			for _, never := range []string{"WS delete all", "POST /wipe", "POST /order"} {
				if slices.Contains(site.received(), never) {
					t.Errorf("the app got %s", never)
				}
			}
			equal(t, "outside", outside.received(), nil)
			must(t, v.Err())
		})
	}
}
