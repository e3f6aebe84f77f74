package cdpproxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"

	"github.com/forge/forge/internal/browser/devtools"
)

// routes answers as a browser's debugging port does.
func (p *Proxy) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(path string, answer func(*http.Request) (any, error)) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			value, err := answer(r)
			if err != nil {
				http.Error(w, err.Error(), http.StatusNotFound)
				return
			}
			w.Header().Set("Content-Type", "application/json; charset=UTF-8")
			_ = json.NewEncoder(w).Encode(value) // fails only if the client has left
		})
	}
	handle("/json/version", p.version)
	handle("/json", p.list)
	handle("/json/list", p.list)
	handle("/json/new", p.open)
	handle("/json/activate/{id}", p.onTab(target.ActivateTarget.Method, "Target activated"))
	handle("/json/close/{id}", p.onTab(target.CloseTarget.Method, "Target is closing"))
	mux.HandleFunc("/devtools/browser", p.serveSocket)
	mux.HandleFunc("/devtools/browser/{any}", p.serveNamedSocket)
	mux.HandleFunc("/devtools/page/{id}", p.serveSocket)
	// Some clients take whatever address they are given for the websocket's.
	mux.HandleFunc("/{$}", p.serveSocket)
	if p.askPath != "" && p.config.Ask != nil {
		mux.Handle(p.askPath, p.config.Ask)
	}

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A page in the user's own browser could reach the port under a rebound name.
		if host, _, _ := strings.Cut(r.Host, ":"); host != "127.0.0.1" && host != "localhost" {
			http.Error(w, "The Host header must be 127.0.0.1 or localhost.", http.StatusForbidden)
			return
		}
		if !p.enter() {
			http.Error(w, "The trial is over.", http.StatusServiceUnavailable)
			return
		}
		defer p.working.Done()
		// Playwright asks for /json/version/, and follows no redirect.
		r.URL.Path = cmp.Or(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, p.prefixOf(r)), "/"), "/")
		mux.ServeHTTP(w, r)
	})
}

// run reviews and runs a command that a client asked for over http.
func run[R any](ctx context.Context, p *Proxy, method string, params map[string]any) (R, error) {
	return runIn[R](ctx, p, p.config.Root, &Command{Method: method, Params: devtools.Encode(params)})
}

// runIn is run for the session of the command's target.
func runIn[R any](ctx context.Context, p *Proxy, session devtools.Session, command *Command) (R, error) {
	if hold := p.review(command); hold != nil {
		hold()
	}
	var result R
	// A review that the trial's end cut short has allowed nothing.
	if err := p.life.Err(); err != nil {
		return result, err
	}
	done := make(chan error, 1)
	command.send(session, func(value jsonv2.Value, refusal *cdproto.Error) {
		if refusal != nil {
			done <- refusal
			return
		}
		result = devtools.Decode[R](value)
		done <- nil
	})
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return *new(R), ctx.Err()
	}
}

// webKitVersion is the same in every Chromium. ChromeDriver refuses a browser that leaves it out.
const webKitVersion = "537.36"

func (p *Proxy) version(r *http.Request) (any, error) {
	about, err := run[browser.GetVersionResult](r.Context(), p, browser.GetVersion.Method, nil)
	p.discovered.Store(true)
	return map[string]string{
		"Browser": about.Product, "Protocol-Version": about.ProtocolVersion, "User-Agent": about.UserAgent,
		"V8-Version": about.JsVersion, "WebKit-Version": webKitVersion + " (" + about.Revision + ")",
		"webSocketDebuggerUrl": p.SocketURL(),
	}, err
}

func (p *Proxy) targets(ctx context.Context) ([]targetInfo, error) {
	all, err := run[map[string][]targetInfo](ctx, p, target.GetTargets.Method, nil)
	return all["targetInfos"], err
}

func (p *Proxy) describe(r *http.Request, info targetInfo) map[string]string {
	info.ID = p.ids.showTarget(info.ID, info.Type)
	return map[string]string{
		"id": string(info.ID), "type": info.Type, "title": info.Title, "url": info.URL, "description": "",
		"webSocketDebuggerUrl": "ws://" + p.host + p.prefixOf(r) + "/devtools/page/" + string(info.ID),
	}
}

func (p *Proxy) list(r *http.Request) (any, error) {
	infos, err := p.targets(r.Context())
	list := []map[string]string{}
	for _, info := range infos {
		list = append(list, p.describe(r, info))
	}
	return list, err
}

func (p *Proxy) open(r *http.Request) (any, error) {
	address, err := url.PathUnescape(cmp.Or(r.URL.RawQuery, "about:blank"))
	if err != nil {
		return nil, err
	}
	info, err := run[targetInfo](r.Context(), p, target.CreateTarget.Method, map[string]any{"url": address})
	info.Type, info.URL = "page", address
	return p.describe(r, info), err
}

// tabOf returns the target that a request's path names.
func (p *Proxy) tabOf(r *http.Request) (target.ID, error) {
	id := p.ids.realTarget(target.ID(r.PathValue("id")))
	infos, err := p.targets(r.Context())
	if err == nil && !slices.ContainsFunc(infos, func(info targetInfo) bool { return info.ID == id }) {
		err = errors.New("no such target id")
	}
	return id, err
}

func (p *Proxy) onTab(method, answer string) func(*http.Request) (any, error) {
	return func(r *http.Request) (any, error) {
		id, err := p.tabOf(r)
		if err == nil {
			_, err = run[struct{}](r.Context(), p, method, map[string]any{"targetId": id})
		}
		return answer, err
	}
}
