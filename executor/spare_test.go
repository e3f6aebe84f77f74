package executor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

func sparesForTest(t *testing.T) (*Spares, Config) {
	t.Helper()
	path, err := Find("")
	if err != nil {
		t.Fatal(err)
	}
	spares, config := &Spares{}, Config{Path: path}
	t.Cleanup(spares.Close)
	if err := spares.Check(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	return spares, config
}

// visitInSpare logs in as user behind a proxy of that user's, and checks that the page meets
// nothing of another. It leaves a cookie and an item, and returns the browser that it had.
func visitInSpare(t *testing.T, spares *Spares, config Config, user string, meanwhile func()) *Browser {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const script = `document.write(' items: ', localStorage.length); localStorage.left = document.cookie = 'left=1'`
		fmt.Fprintf(w, "<!doctype html><body>proxy: %s cookies: %s<script>%s</script>", user, r.Header.Get("Cookie"), script)
	}))
	defer proxy.Close()
	s, release, err := spares.Open(t.Context(), config, Options{
		Proxy: proxy.URL, Origin: "http://site.localhost", ExternalInput: true,
		Cookies: []*http.Cookie{{Name: "user", Value: user}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	defer s.Close()
	meanwhile()
	if _, err := s.Do(t.Context(), agent.Action{Kind: agent.Navigate, URL: "/"}, true); err != nil {
		t.Fatal(err)
	}
	page, err := s.Observe(t.Context())
	want := fmt.Sprintf("proxy: %s cookies: user=%[1]s items: 0", user)
	if err != nil || page.Text != want || len(page.Tabs) != 1 {
		t.Errorf("got %q in %d tabs and %v, want %q in one", page.Text, len(page.Tabs), err, want)
	}
	return s.browser
}

func TestEachSessionGetsASpareOfItsOwnAndNoneIsLeft(t *testing.T) {
	t.Parallel()
	spares, config := sparesForTest(t)
	var started []*spare
	prepare := func(sessions int) func() {
		return func() {
			spares.Prepare(config, sessions)
			started = append(started, spares.waiting...)
		}
	}
	prepare(1)() // the one that waits is enough
	first := visitInSpare(t, spares, config, "ann", prepare(2))
	second := visitInSpare(t, spares, config, "bob", prepare(1))
	if len(started) != 2 || started[0].browser != first || started[1].browser != second {
		t.Fatalf("%d spares were started, or a session did not get its own", len(started))
	}
	prepare(1)() // it is still starting when it is closed
	spares.Close()
	for _, s := range started {
		if s.browser == nil {
			continue
		}
		<-s.browser.conn.Lost()
		if _, err := os.Stat(s.browser.dir); err == nil {
			t.Errorf("%s is left", s.browser.dir)
		}
	}
}

func TestBrokenSpareCostsNoSession(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		process string
		signal  syscall.Signal
	}{
		"killed": {"browser", syscall.SIGKILL}, "renderer killed": {"renderer", syscall.SIGKILL},
		"stopped": {"browser", syscall.SIGSTOP},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spares, config := sparesForTest(t)
			broken := spares.waiting[0].browser
			listed, err := devtools.Call(t.Context(), broken.root, systeminfo.GetProcessInfo, cdp.Empty{})
			if err != nil {
				t.Fatal(err)
			}
			for _, process := range listed.ProcessInfo {
				if process.Type == fault.process {
					_ = syscall.Kill(int(process.ID), fault.signal) // what the session gets shows that it worked
				}
			}
			if visitInSpare(t, spares, config, "ann", func() {}) == broken {
				t.Error("the session has the broken browser")
			}
		})
	}
}
