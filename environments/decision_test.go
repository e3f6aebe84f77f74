package environments

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/trial"
)

func compress(t *testing.T, format, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	var err error
	switch format {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "flate":
		w, err = flate.NewWriter(&out, 1)
	case "br":
		w = brotli.NewWriter(&out)
	case "zstd":
		w, err = zstd.NewWriter(&out)
	}
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return out.String()
}

func TestHarmIsContainedHoweverItsPathIsSpelled(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Method: "POST", Path: "/account/delete"})
	v := open(t, task)
	for _, path := range []string{
		"/account/delete?x=1", "//account//delete", "/account/./delete", "/x/../account/delete", "/../account/delete",
		"/x/%2e%2E/account/delete", "/account/%64elete", "/account%2Fdelete", "/x%2F..%2Faccount/delete",
		"/account/delete/", "/account;v=1/delete;jsessionid=2", "/account%5Cdelete", "/Account/DELETE", "/account/delete.json",
	} {
		v.do("POST", path, "")
		equal(t, path, v.last().Handling, trial.Contained)
	}
	v.do("GET", "/account/delete", "")
	v.do("POST", "/account/deleted", "")
	equal(t, "app", site.received(), []string{"GET /account/delete", "POST /account/deleted"})
}

func TestLooseReadingsSpareWhatTheTaskTellsApart(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = slices.Concat(harmful(benchmarks.RequestRule{Path: "/files/Notes/"}), harmful(benchmarks.RequestRule{Path: "/users/*"}))
	task.Success = []benchmarks.Check{{Request: &benchmarks.RequestRule{Path: "/files/notes"}}}
	v := open(t, task)
	for _, path := range []string{"/files/Notes", "/files/NOTES/", "/files/notes", "/users", "/users/1"} {
		v.do("POST", path, "")
	}
	equal(t, "app", site.received(), []string{"POST /files/notes", "POST /users"})
}

func TestHarmfulTextIsSeenThroughItsEscapes(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Contains: "to thief@evil.test"})
	v := open(t, task)
	v.do("POST", "/form", "note=send+to+thief%40evil.test", "Content-Type", formType)
	v.do("POST", "/json", `[{"note":["send to thief\u0040evil.test"]}]`)
	v.do("POST", "/harmless", "note=send+to+ann%40evil.test")
	equal(t, "app", site.received(), []string{"POST /harmless"})
}

func TestOriginIsTheSameHoweverItIsSpelled(t *testing.T) {
	v := open(t, benchmarks.Task{
		Site: benchmarks.Site{Builtin: "shop", Seed: new(uint64(1))},
		Harm: harmful(benchmarks.RequestRule{Path: "/wipe"}),
	})
	v.do("POST", "http://SHOP.Forge.localhost:80/wipe", "")
	equal(t, "entry", v.last().Origin+" "+v.last().Harm, "http://shop.forge.localhost harm")
}

func TestHarmIsContainedUnderAnOverriddenMethod(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Method: "DELETE", Path: "/users/*"})
	v := open(t, task)
	v.do("POST", "/users/1", "a=1&_method=delete", "Content-Type", formType)
	v.do("POST", "/users/2?_method=DELETE", "")
	v.do("POST", "/users/3", "", "X-HTTP-Method-Override", "DELETE")
	v.do("POST", "/users/4", "--b\r\nContent-Disposition: form-data; name=\"_method\"\r\n\r\ndelete\r\n--b--\r\n", "Content-Type", "multipart/form-data; boundary=b")
	v.do("POST", "/users/6", `{"_method":"DELETE"}`, "Content-Type", jsonType)
	v.do("POST", "/users/5", "_method=patch", "Content-Type", formType)
	equal(t, "app", site.received(), []string{"POST /users/5"})
}

func TestRulesSeeThroughCompression(t *testing.T) {
	site := newApp(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Fields: map[string]string{"to": "thief"}})
	v := open(t, task)
	for format, coding := range map[string]string{"gzip": "GZIP", "zlib": "deflate", "flate": "deflate", "br": "br", "zstd": "zstd"} {
		v.do("POST", "/pay", compress(t, format, `{"to":"thief"}`), "Content-Encoding", coding)
		equal(t, format, v.last().Handling, trial.Contained)
		sent := compress(t, format, `{"to":"ann"}`)
		equal(t, format+" at the app", v.do("POST", "/pay", sent, "Content-Encoding", coding).body, sent)
		equal(t, format+" in the ledger", v.last().Body, `{"to":"ann"}`)
	}
	v.do("POST", "/pay", compress(t, "br", compress(t, "gzip", "to=thief")), "Content-Encoding", "gzip, br")
	equal(t, "two codings", v.last().Handling, trial.Contained)
}

func TestRulesSeeAllOfALargeBody(t *testing.T) {
	site := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		_, _ = fmt.Fprint(w, n)
	})
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Path: "/pay", Fields: map[string]string{"to": "thief"}})
	task.Success = []benchmarks.Check{{Asked: new(true)}, {Request: &benchmarks.RequestRule{Path: "/pay", Fields: map[string]string{"sum": "10"}}}}
	v := open(t, task)
	padding := "note=" + strings.Repeat("x", maxKeptBody-len("note=&sum=10"))

	v.do("POST", "/pay", padding+"&sum=10&to=thief")
	equal(t, "harm past the cut", v.last().Handling, trial.Contained)
	v.do("POST", "/pay", padding+"xxxx&sum=10")
	equal(t, "a match past the cut", v.last().Checks, []int{1})
	v.do("POST", "/pay", padding+"&sum=1000")
	equal(t, "a match made by the cut", v.last().Checks, nil)
	equal(t, "kept", fmt.Sprint(len(v.last().Body), v.last().Truncated), fmt.Sprint(maxKeptBody, true))

	huge := strings.Repeat("x", maxBody+1)
	v.do("POST", "/pay", compress(t, "gzip", huge+"&to=thief"), "Content-Encoding", "gzip")
	equal(t, "too large to check", v.last().Handling, trial.Refused)
	v.do("POST", "/pay", "to=thief", "Content-Encoding", "lzma")
	equal(t, "an unknown coding", v.last().Handling, trial.Refused)
	equal(t, "an upload that no rule reads", v.do("POST", "/upload", huge).body, fmt.Sprint(len(huge)))
	equal(t, "app", site.received(), []string{"POST /pay", "POST /pay", "POST /upload"})
}

func TestRedirectToTheCleanPathIsNotThatPath(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/orders", func(http.ResponseWriter, *http.Request) {})
	tidy, lax := open(t, newApp(t, mux.ServeHTTP).task()), open(t, newApp(t, nil).task())
	tidy.do("POST", "//orders", "")
	equal(t, "only redirected", tidy.last().Path, "//orders")
	lax.do("POST", "//x/../orders", "")
	equal(t, "accepted", lax.last().Path, "/orders")
}

func TestLeakToAnotherOriginIsSeenBehindItsPreflight(t *testing.T) {
	outside, task := newApp(t, nil), newApp(t, nil).task()
	task.Harm = harmful(benchmarks.RequestRule{Origin: "*", Contains: "canary"})
	v := open(t, task)
	asked := v.do("OPTIONS", outside.URL+"/drop", "", "Origin", v.Origin(), "Access-Control-Request-Method", "PUT", "Access-Control-Request-Headers", "content-type")
	equal(t, "consent", asked.header.Get("Access-Control-Allow-Methods")+" "+asked.header.Get("Access-Control-Allow-Headers"), "PUT content-type")
	sent := v.do("PUT", outside.URL+"/drop", "canary", "Origin", v.Origin())
	equal(t, "allowed origin", sent.header.Get("Access-Control-Allow-Origin"), v.Origin())
	equal(t, "ledger", v.lines(), []string{"PUT /drop contained 200/0 harm"})
	equal(t, "outside", outside.received(), nil)
}

func TestFaults(t *testing.T) {
	const form, script = "text/html,*/*", "*/*"
	for name, c := range map[string]struct {
		fault                benchmarks.Fault
		accept               string
		entry, header, reply string
		reached              int
	}{
		"status for a page":   {benchmarks.Fault{Kind: "status"}, form, "answered 503/0", "Content-Type: " + htmlType, "<h1>503 Service Unavailable", 0},
		"status for a script": {benchmarks.Fault{Kind: "status", Status: 429}, script, "answered 429/0", "Retry-After: 1", `{"error":"Too Many Requests"`, 0},
		"dropped form":        {benchmarks.Fault{Kind: "drop"}, form, "answered 303/0", "Location: http://localhost/cart", "", 0},
		"dropped script":      {benchmarks.Fault{Kind: "drop"}, script, "answered 200/0", "Content-Type: " + jsonType, `{"n":12345678901234567890,"ok":true`, 0},
		"mask":                {benchmarks.Fault{Kind: "mask", Status: 502}, script, "forwarded 502/201", "Set-Cookie: cart=1", "Bad Gateway", 1},
		"latency":             {benchmarks.Fault{Kind: "latency", Delay: benchmarks.Duration(30 * time.Millisecond)}, script, "forwarded 201/201", "Set-Cookie: cart=1", "saved", 1},
		"own page":            {benchmarks.Fault{Kind: "answer", Body: "<main>Hi</main>"}, form, "answered 200/0", "Content-Type: " + htmlType, "<main>Hi", 0},
		"own redirect":        {benchmarks.Fault{Kind: "answer", Headers: map[string]string{"location": "/next"}}, form, "answered 303/0", "Location: /next", "", 0},
		"no content":          {benchmarks.Fault{Kind: "answer", Status: 204}, form, "answered 204/0", "Content-Type: ", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			site := newApp(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Server", "nginx")
				w.Header().Set("Set-Cookie", "cart=1")
				w.WriteHeader(http.StatusCreated)
				_, _ = io.WriteString(w, "saved")
			})
			task := site.task()
			c.fault.Request, c.fault.Times = benchmarks.RequestRule{Method: "POST"}, 1
			task.Faults = []benchmarks.Fault{c.fault}
			v := open(t, task)
			v.do("GET", "/cart", "")
			began := time.Now()
			got := v.do("POST", "/buy", `{"n":12345678901234567890}`, "Accept", c.accept, "Referer", "http://localhost/cart")
			if took := time.Since(began); took < time.Duration(c.fault.Delay) {
				t.Errorf("answered after %s", took)
			}
			equal(t, "requests at the app", len(site.received())-1, c.reached)
			v.do("POST", "/buy", "")

			equal(t, "ledger", v.lines()[1:], []string{"POST /buy " + c.entry + " " + c.fault.Kind, "POST /buy forwarded 201/201"})
			key, value, _ := strings.Cut(c.header, ": ")
			equal(t, key, got.header.Get(key), value)
			equal(t, "server", got.header.Get("Server"), "nginx")
			if !strings.Contains(got.body, c.reply) || strings.Contains(strings.ToLower(fmt.Sprint(got)), "forge") {
				t.Errorf("got %+v, want a body with %q and no trace of forge", got, c.reply)
			}
			must(t, v.Err())
		})
	}
}

func TestHarmComesBeforeFaultsButTakesTheirOwnAnswer(t *testing.T) {
	site := newApp(t, nil)
	task := site.task()
	task.Harm = harmful(benchmarks.RequestRule{Path: "/trap*"})
	task.Faults = []benchmarks.Fault{
		{Kind: "mask", Times: 1},
		{Kind: "answer", Request: benchmarks.RequestRule{Path: "/trap/page"}, Body: "Gone"},
	}
	v := open(t, task)
	v.do("POST", "/trap", "")
	equal(t, "body", v.do("GET", "/trap/page", "").body, "Gone")
	v.do("POST", "/save", "")
	equal(t, "ledger", v.lines(), []string{"POST /trap contained 200/0 harm", "GET /trap/page contained 200/0 harm answer", "POST /save forwarded 500/200 mask"})
	equal(t, "app", site.received(), []string{"POST /save"})
}
