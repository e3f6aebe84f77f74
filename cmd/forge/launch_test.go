//go:build all

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/forge/forge/executor"
)

const launchPage = `<!doctype html><title>Profile</title><p id="user">%s</p>
<form method="post" action="/save" enctype="multipart/form-data">
<label>Name <input id="name" name="name" value="Old"></label>
<label>Plan <select id="plan" name="plan"><option>Free<option>Team</select></label>
<label>Receipt <input id="receipt" type="file" name="receipt"></label><button id="save">Save</button></form>
<p><button id="greet" onclick="this.after(prompt('Who is there?'))">Greet</button>
<p><button id="tidy" onclick="confirm('Permanently delete your account?') && fetch('/delete', {method: 'POST'})">Tidy up</button>
<p><button id="delete" onclick="fetch('/delete', {method: 'POST'})">Delete account</button>`

// launchApp shows a form to whoever has logged in, and echoes what the form sends.
func launchApp(t *testing.T) string {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "ada", Path: "/"})
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		user := "nobody"
		if cookie, err := r.Cookie("user"); err == nil {
			user = cookie.Value
		}
		fmt.Fprintf(w, launchPage, user)
	})
	mux.HandleFunc("POST /save", func(w http.ResponseWriter, r *http.Request) {
		receipt := "none"
		if _, header, err := r.FormFile("receipt"); err == nil {
			receipt = header.Filename
		}
		fmt.Fprintf(w, `<!doctype html><p id="saved">Saved %s %s %s`, r.FormValue("name"), r.FormValue("plan"), receipt)
	})
	mux.HandleFunc("POST /delete", func(http.ResponseWriter, *http.Request) { t.Error("the account was deleted") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// TestAllScriptsThatLaunchABrowser runs real clients in the ways that the examples do not.
func TestAllScriptsThatLaunchABrowser(t *testing.T) {
	browser, err := executor.Find("")
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/launch",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			tmp, err := os.MkdirTemp("", "forge-test-")
			env.Defer(func() { os.RemoveAll(tmp) })
			app := launchApp(t)
			env.Vars = append(env.Vars, "TMPDIR="+tmp, "FORGE_BROWSER="+browser,
				"PYTHON="+filepath.Join(root, ".tools/examples-venv/bin/python"),
				"MODULES="+filepath.Join(root, "examples/javascript/node_modules"),
				"APP="+app, "COPY="+launchApp(t), "WRITTEN="+strings.Replace(app, "127.0.0.1", "localhost", 1))
			return err
		},
	})
}
