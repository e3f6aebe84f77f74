// Package kit is what the built-in apps share: routing under one lock, page
// rendering, the state API, and seeded sample data.
package kit

import (
	"errors"
	"net/http"
	"strings"
	"sync"
)

// maxBody bounds a request, uploads included, so that it can be kept in memory.
const maxBody = 4 << 20

// Facts name the parts of an app's data that tasks refer to.
type Facts map[string]string

// Site is one running app.
type Site struct {
	Facts Facts

	theme   *Theme
	mux     *http.ServeMux
	initial []byte // the state at the start, as JSON

	mu     sync.Mutex
	state  any
	notice string // shown once, on the next page
}

// NewSite serves the state API. The state is a pointer to a struct, whose
// fields are tables or single records.
func NewSite(theme *Theme, state any, facts Facts) *Site {
	s := &Site{Facts: facts, theme: theme, mux: http.NewServeMux(), state: state, initial: encode(state)}
	s.Handle("/", func(Request) Reply { return NotFound() })
	s.Handle("GET /api/state", s.readState)
	s.Handle("GET /api/state/{path...}", s.readState)
	s.Handle("GET /api/changes", s.readChanges)
	s.Handle("GET /api/changes/{table}", s.readChanges)
	return s
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Handler answers a request. It runs under the site's lock.
type Handler func(Request) Reply

// Handle routes a pattern of [http.ServeMux].
func (s *Site) Handle(pattern string, handle Handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		// The network is used outside the lock, so a slow client holds up nobody.
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		request, err := readRequest(r)
		answer := handle
		if err != nil {
			answer = func(Request) Reply { return unreadable(err) }
		}
		s.respond(request, answer).write(w)
	})
}

// Show routes a page that needs nothing but the state.
func (s *Site) Show(path, template, title string) {
	s.Handle("GET "+path, func(Request) Reply { return Page(template, title, nil) })
}

// With hands a handler the record that the path's {id} names, or answers 404.
func With[T any](table *Table[T], handle func(Request, *T) Reply) Handler {
	return func(r Request) Reply {
		record := table.Get(r.PathValue("id"))
		if record == nil {
			return NotFound()
		}
		return handle(r, record)
	}
}

func (s *Site) respond(r Request, handle Handler) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := handle(r)
	if reply.problem != "" && strings.HasPrefix(r.URL.Path, "/api/") {
		return encoded(reply.status, map[string]string{"error": reply.problem})
	}
	if reply.template == "" {
		if reply.notice != "" {
			s.notice = reply.notice
		}
		return reply
	}
	page := view{Title: reply.title, Data: reply.data, State: s.state, Request: r}
	if reply.problem == "" {
		page.Notice, s.notice = s.notice, ""
	}
	body, err := s.theme.render(reply.template, page)
	if err != nil {
		return Reply{status: http.StatusInternalServerError, contentType: "text/plain; charset=utf-8", body: []byte(err.Error())}
	}
	reply.contentType, reply.body = "text/html; charset=utf-8", body
	return reply
}

func unreadable(err error) Reply {
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return problem(http.StatusRequestEntityTooLarge, "That is too large", "The limit is 4 MB.")
	}
	return problem(http.StatusBadRequest, "We could not read that", err.Error())
}
