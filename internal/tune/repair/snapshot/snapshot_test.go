package snapshot

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/internal/text/redact"
)

var token = "ghp" + "_" + strings.Repeat("a1B2", 9)

func TestFrozenStaging(t *testing.T) {
	want := map[string]string{
		"main.py": "", ".env.example": "", ".gitignore": "", "src/keys.py": "", "docs/secrets.md": "", "a b/ü.txt": "", "cache.go": "", "spinner.css": "",
		".env": Secret, "app/.env.local": Secret, "tls/server.pem": Secret, "id_ed25519": Secret, ".aws": Secret, "notes.txt": Secret,
		".git": VersionControl, "sub/.hg": VersionControl, "node_modules": Cache, "a.pyc": Cache, "big.bin": Oversized, "link": Link,
	}
	files := Files{}
	for name := range want {
		files[name] = File{Text: map[string]string{"notes.txt": token, "big.bin": strings.Repeat("x", MaxFile+1), "spinner.css": ".sk-folding-cube-large-item {}"}[name]}
	}
	delete(files, "link")
	delete(files, ".git")
	files[".git/config"] = File{}
	dir := t.TempDir()
	if err := errors.Join(files.Write(dir), os.Symlink("main.py", filepath.Join(dir, "link"))); err != nil {
		t.Fatal(err)
	}
	staged, left, err := Read(dir)
	got := map[string]string{}
	for name := range staged {
		got[name] = ""
	}
	for _, o := range left {
		got[o.Path] = o.Reason
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestFrozenPatches(t *testing.T) {
	before := Files{"src/a.py": {Text: "a = 1\n"}, "src/dos.txt": {Text: "a\r\nb\r\n"}, "run.sh": {Text: "x\n"}, "tests/test_a.py": {Text: "assert a\n"}, "Makefile": {Text: "test:\n"}}
	const gone, executable = "(gone)", "(executable)"
	for _, c := range []struct{ want, name, text, scope string }{
		{"", "src/a.py", "a = 2\n", ""},
		{"", "src/a.py", "a = 2", "src"},
		{"", "src/a.py", "password = read_password()\ntoken = \"placeholder\"\n", "src/*.py"},
		{"", "src/a.py", gone, ""},
		{"", "src/a.py", executable, ""},
		{"", "src/dos.txt", "a\r\nc\r\n", ""},
		{"", "src/new ü.py", "b = 1\n", ""},
		{"", "src/__init__.py", "", ""},
		{"", "src/latin.txt", "caf\xe9\n", ""},
		{"", "src/latest.py", "b = 1\n", ""},
		{"", "run.sh", "y\n", "run.sh"},
		{NoPatch, "src/a.py", "a = 1\n", ""},
		{ChecksChanged, "tests/test_a.py", "pass\n", ""},
		{ChecksChanged, "tests/test_a.py", gone, "tests"},
		{ChecksChanged, "conftest.py", "x\n", ""},
		{ChecksChanged, "src/a_test.go", "x\n", ""},
		{ChecksChanged, "run.sh", "exit 0\n", ""},
		{ChecksChanged, "Makefile", "x\n", ""},
		{OutOfScope, "src2/a.py", "x\n", "src"},
		{UnsafePath, "../a.py", "x\n", ""},
		{UnsafePath, ".git/hooks/pre-commit", "x\n", ""},
		{UnsafePath, "a\nb", "x\n", ""},
		{BadPatch, "src/a.bin", "\x00", ""},
		{BadPatch, "src/a.py", strings.Repeat("x", maxPatch), ""},
		{SecretInPatch, "src/a.py", "# " + token + "\n", ""},
		{SecretInPatch, "src/a.py", "db_password = 'tr0ub4dor-and-3'\n", ""},
		{SecretInPatch, "src/a.py", "a = 'known-value-77'\n", ""},
	} {
		after := maps.Clone(before)
		switch after[c.name] = (File{Text: c.text}); c.text {
		case gone:
			delete(after, c.name)
		case executable:
			after[c.name] = File{before[c.name].Text, true}
		}
		g := Gates{Check: "make test && sh ./run.sh", Scope: strings.Fields(c.scope), Known: new(redact.Set)}
		g.Known.Learn("known-value-77")
		patch, objections := g.Judge(before, after, nil)
		if got := append(objections, Objection{})[0]; got.Code != c.want {
			t.Errorf("%s, %.30q: got %+v, want %q", c.name, c.text, got, c.want)
		} else if c.want == "" {
			gitApplies(t, before, patch, after)
		}
	}
}

func gitApplies(t *testing.T, before Files, patch string, want Files) {
	t.Helper()
	cmd := exec.Command("git", "apply")
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(patch)
	if err := before.Write(cmd.Dir); err != nil {
		t.Fatal(err)
	}
	out, _ := cmd.CombinedOutput()
	if got, _, err := Read(cmd.Dir); err != nil || !maps.Equal(got, want) {
		t.Errorf("git apply gave %v, %v: %s\n%s", got, err, out, patch)
	}
}
