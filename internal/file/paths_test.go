package file_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/forge/forge/internal/file"
)

func TestShortenPathsLeavesNoneOfThisMachine(t *testing.T) {
	root := t.TempDir()
	project := filepath.Join(root, "home", "my project")
	if err := os.MkdirAll(project, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("TMPDIR", filepath.Join(root, "temp"))
	for text, want := range map[string]string{
		`File "` + project + `/agent.py", line 3`:                        `File "./agent.py", line 3`,
		"it ran in " + project + ".":                                     "it ran in ..",
		"at file://" + project + "/a.mjs:3:7":                            "at file://./a.mjs:3:7",
		"open " + root + "/temp/forge-1/a.pdf: no such file":             "open $TMPDIR/forge-1/a.pdf: no such file",
		"PATH=" + root + "/home/bin:/usr/bin/env":                        "PATH=~/bin:.../bin/env",
		"fork/exec /usr/lib/chromium/chrome: denied":                     "fork/exec .../chromium/chrome: denied",
		root + "/temp/forge.tmp-1/tmp/forge.tmp-2" + root + "/home/a.py": "~/a.py",
		root + "/temp/forge.tmp-1/Users/ada/shop/agent/a.py":             ".../agent/a.py",
		"GET /orders/1042/ship answered 500":                             "GET /orders/1042/ship answered 500",
		"http://127.0.0.1:80/usr/bin/env and a/usr/bin":                  "http://127.0.0.1:80/usr/bin/env and a/usr/bin",
	} {
		if got := file.ShortenPaths(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
