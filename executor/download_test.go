package executor

import (
	"archive/zip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDownloadIsFoundAfterwards(t *testing.T) {
	site := http.NewServeMux()
	site.HandleFunc("/versions", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"channels":{"Beta":{"version":"2.0"},"Stable":{"version":"1.0"}}}`)
	})
	site.HandleFunc("/1.0/linux64/chrome-headless-shell-linux64.zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		_, _ = archive.Create("chrome-headless-shell-linux64/chrome-headless-shell")
		_ = archive.Close()
	})
	server := httptest.NewServer(site)
	defer server.Close()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	from := publisher{server.URL + "/versions", server.URL}
	if _, err := from.install(t.Context(), "mac-x64", io.Discard); err == nil || !strings.Contains(err.Error(), "answered 404") {
		t.Errorf("a missing build gave %v", err)
	}
	path, err := from.install(t.Context(), "linux64", io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	if found, ok := downloaded(); !ok || found != path {
		t.Errorf("found %q, want %s", found, path)
	}
	if left, _ := os.ReadDir(filepath.Dir(filepath.Dir(path))); len(left) != 1 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestBrowserWithoutASandboxSaysWhatToDo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho 'No usable sandbox!' >&2\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Launch(t.Context(), Config{Path: path}); err == nil || !strings.Contains(err.Error(), "FORGE_BROWSER_SANDBOX=off") {
		t.Errorf("got %v", err)
	}
}

func TestABrowserThatCrashesAsItStartsIsStartedOnceMore(t *testing.T) {
	browser, err := Find("")
	path := filepath.Join(t.TempDir(), "browser")
	script := "#!/bin/sh\nmkdir \"$0.crashed\" 2>/dev/null && kill -SEGV $$\nexec '" + browser + "' \"$@\"\n"
	if err != nil || os.WriteFile(path, []byte(script), 0o700) != nil {
		t.Fatal("no stand-in was written:", err)
	}
	b, err := Launch(t.Context(), Config{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	b.Close()
	if _, err := os.Stat(path + ".crashed"); err != nil {
		t.Error("the first start did not crash:", err)
	}
}
