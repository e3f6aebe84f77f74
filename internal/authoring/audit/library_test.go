package audit

import (
	"html/template"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// strictPolicy allows the app's own style sheet and forms, and nothing else. A
// violation would be reported to the app.
const strictPolicy = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; " +
	"require-trusted-types-for 'script'; report-uri /violations"

type loan struct{ ID, Title, Due string }

var loans = []loan{{"3905", "A Field Guide to Mosses", "3 March"}, {"4172", "Bridges of the North", "9 March"}, {"5230", "Sourdough at Home", "21 March"}}

// serveLibrary starts a plain server-rendered app that knows nothing of forge.
// strays lists what it got that its own pages would not have sent.
func serveLibrary(t *testing.T) (strays func() []string) {
	pages := template.Must(template.ParseFiles("testdata/library/pages.html"))
	var mu sync.Mutex
	var odd []string
	stray := func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		odd = append(odd, r.Method+" "+r.URL.String()+" "+r.PostForm.Encode())
		http.NotFound(w, r)
	}
	mux := http.NewServeMux()
	page := func(path, name string, data any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Security-Policy", strictPolicy)
			if err := pages.ExecuteTemplate(w, name, data); err != nil {
				t.Log(err) // the browser may have gone
			}
		})
	}
	page("/loans", "list", loans)
	page("/renewed", "done", nil)
	for _, l := range loans {
		page("/loans/"+l.ID, "loan", l)
	}
	mux.Handle("GET /style.css", http.FileServer(http.Dir("testdata/library")))
	mux.HandleFunc("POST /loans/4172/renew", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("op") != "Renew" || r.PostFormValue("note") != "Still reading" ||
			!slices.Equal(slices.Sorted(maps.Keys(r.PostForm)), []string{"note", "op", "weeks"}) {
			stray(w, r)
			return
		}
		http.Redirect(w, r, "/renewed", http.StatusSeeOther)
	})
	mux.HandleFunc("/", stray)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("LIBRARY_URL", server.URL)
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(odd)
	}
}
