package environments

import (
	"net/http"
	"testing"
	"time"
)

// slowApp answers nothing whose query says "hold" until release is called.
func slowApp(t *testing.T) (site *app, send func(visit, string, string), release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	site = newApp(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("hold") {
			arrived <- struct{}{}
			<-released
		}
	})
	send = func(v visit, address, body string) {
		req := v.request(t.Context(), "POST", address, body)
		go func() {
			if res, err := v.RoundTrip(req); err == nil {
				_ = res.Body.Close()
			}
		}()
		<-arrived
	}
	return site, send, func() { close(released) }
}

func TestSiteIsNotHandedOnWhileAWriteMayLand(t *testing.T) {
	site, send, release := slowApp(t)
	v := open(t, site.task())
	v.SetStep(1)
	send(v, "/save?hold", "")
	go v.Close()
	wantWait(t, site.task())
	release()
	open(t, site.task())
	equal(t, "app status", v.last().AppStatus, 200)
}

func TestLongPollByPostIsNoWriteOfTheAgents(t *testing.T) {
	t.Parallel()
	site, send, release := slowApp(t)
	defer release()
	v := open(t, site.task())
	send(v, "/rpc?hold", `{"call": "listen", "since": 7}`)
	v.SetStep(1)
	send(v, "/rpc?hold", `{"call": "listen", "since": 12}`)
	begun := time.Now()
	if v.AwaitWrites(t.Context()) || time.Since(begun) >= writeLimit/2 {
		t.Errorf("the poll was taken for a write, for %v", time.Since(begun))
	}
	equal(t, "unanswered polls", len(v.Unanswered()), 0)
	send(v, "/rpc?hold", `{"call": "save", "id": 7}`)
	equal(t, "unanswered writes", len(v.Unanswered()), 1)
}
