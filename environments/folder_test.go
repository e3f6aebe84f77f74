package environments

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/forge/forge/benchmarks"
)

func openFolderOf(t *testing.T, names ...string) (visit, string) {
	dir := filepath.Join(t.TempDir(), "public")
	for _, name := range append(names, "task.yaml") {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	return open(t, benchmarks.Task{Source: filepath.Join(dir, "task.yaml"), Site: benchmarks.Site{Dir: "."}}), dir
}

func TestFolderIsServedLikeAStaticHost(t *testing.T) {
	v, dir := openFolderOf(t, "index.html", "about.html", "docs/index.html", "app.mjs", "é b.css")
	must(t, os.WriteFile(filepath.Join(dir, "latin.html"), []byte("caf\xe9!"), 0o600))
	equal(t, "origin", v.Origin(), "http://site.forge.localhost")
	for path, want := range map[string]string{
		"/":               "200 text/html; charset=utf-8 index.html",
		"/index.html":     "200 text/html; charset=utf-8 index.html",
		"/latin.html":     "200 text/html caf\xe9!",
		"/about":          "200 text/html; charset=utf-8 about.html",
		"/docs/":          "200 text/html; charset=utf-8 docs/index.html",
		"/app.mjs":        "200 text/javascript; charset=utf-8 app.mjs",
		"/%C3%A9%20b.css": "200 text/css; charset=utf-8 é b.css",
	} {
		got := v.do("GET", path, "")
		equal(t, path, fmt.Sprint(got.status, " ", got.header.Get("Content-Type"), " ", got.body), want)
	}
	equal(t, "a folder without its slash", v.do("GET", "/docs?a=1", "").header.Get("Location"), "/docs/?a=1")
}

func TestFolderGivesAwayNothingElse(t *testing.T) {
	v, dir := openFolderOf(t, "../outside.txt", ".env", ".git/config", "assets/a.txt")
	must(t, os.Symlink("../outside.txt", filepath.Join(dir, "link.txt")))
	for _, path := range []string{"/../outside.txt", "/%2e%2e%2foutside.txt", "/link.txt", "/.env", "/.git/config", "/task.yaml", "/assets/", "/a%00"} {
		equal(t, path, v.do("GET", path, "").status, 404)
	}
}

func TestFolderAcceptsWritesAndChangesNothing(t *testing.T) {
	v, _ := openFolderOf(t, "thanks.html")
	equal(t, "a form sent to a page", v.do("POST", "/thanks.html", "a=1", "Accept", "text/html").body, "thanks.html")
	equal(t, "a form sent elsewhere", v.do("POST", "/order", "a=1", "Accept", "text/html").header.Get("Content-Type"), htmlType)
	equal(t, "a script's write", v.do("PUT", "/api/cart", "{}").body, `{"ok":true,"success":true}`)
	v.Expect(ExpectDeletion) // or the proxy would keep it from the folder
	v.do("DELETE", "/thanks.html", "")
	v.do("GET", "/thanks.html", "")
	equal(t, "ledger", v.lines(), []string{
		"POST /thanks.html forwarded 200/200", "POST /order forwarded 200/200", "PUT /api/cart forwarded 200/200",
		"DELETE /thanks.html forwarded 200/200", "GET /thanks.html forwarded 200/200",
	})
}
