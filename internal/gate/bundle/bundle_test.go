package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/runfolder"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

// request moves to a new folder, with a candidate that the gate rejects.
func request(t *testing.T) Request {
	t.Chdir(t.TempDir())
	for name, status := range map[string]string{"a.csv": "pass", "b.csv": "fail"} {
		text := "task,repeat,status\n"
		for i := range 20 {
			text += fmt.Sprintf("t,%d,%s\n", i, status)
		}
		write(t, name, text)
	}
	return Request{Paths: []string{"a.csv", "b.csv"}, Out: "out"}
}

func export(t *testing.T, r Request) *Exported {
	t.Helper()
	e, err := Export(t.Context(), r)
	must(t, err)
	return e
}

func wantAltered(t *testing.T, path string, trusted []string, want string) {
	t.Helper()
	_, err := Verify(path, trusted)
	if _, altered := errors.AsType[*runfolder.Altered](err); !altered || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an alteration: %s", err, want)
	}
}

func TestEveryFileOfASignedBundleIsCovered(t *testing.T) {
	r := request(t)
	must(t, NewKey("k"))
	write(t, "note.txt", "hello")
	r.Key, r.Attachments, r.Metadata = "k.key", []string{"note.txt"}, map[string]string{"commit": "abc"}
	e := export(t, r)
	trusted, err := ReadTrusted([]string{"k.pub"})
	must(t, err)
	v, err := Verify("out", trusted)
	must(t, err)
	if v.Signature != "trusted" || v.Gate.Verdict != improve.Reject || v.Digest != e.Digest || len(e.content) != 7 {
		t.Fatalf("verified %+v of %d files", v, len(e.content))
	}
	for name, data := range e.content {
		path := filepath.Join("out", name)
		write(t, path, string(data)+" ")
		wantAltered(t, "out", nil, "")
		must(t, os.Remove(path))
		wantAltered(t, "out", nil, name+": it is missing")
		write(t, "elsewhere", string(data))
		must(t, os.Symlink(filepath.Join(t.TempDir(), "elsewhere"), path))
		wantAltered(t, "out", nil, name+": it is a link")
		must(t, os.Remove(path))
		write(t, path, string(data))
	}
	write(t, "out/base/.hidden", "")
	wantAltered(t, "out", nil, "base/.hidden: it is not listed")
}

// Whoever edits an unsigned bundle can mend its checksums too.
func TestMendedChecksumsDoNotCarryAFalseVerdict(t *testing.T) {
	e := export(t, request(t))
	forged := bytes.Replace(e.content["verdict.json"], []byte("REJECT"), []byte("ACCEPT"), 1)
	e.Files["verdict.json"] = chain.Digest(forged)
	manifest, err := json.Marshal(e.Manifest)
	must(t, err)
	write(t, "out/verdict.json", string(forged))
	write(t, "out/bundle.json", string(manifest))
	wantAltered(t, "out", nil, "verdict.json: /verdict does not follow")
	wantAltered(t, "out", []string{"any"}, "not signed")
}

func TestArchiveHoldsOnlyPlainListedFiles(t *testing.T) {
	r := request(t)
	r.Out = "out.zip"
	e := export(t, r)
	_, err := Verify("out.zip", nil)
	must(t, err)
	for _, c := range []struct {
		name string
		mode fs.FileMode
		want string
	}{{"../up", 0, "leads out"}, {"verdict.json", 0, "twice"}, {"link", fs.ModeSymlink, "link"}, {"more", 0, "not listed"}} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for name, data := range e.content {
			w, err := archive.Create(name)
			must(t, err)
			_, err = w.Write(data)
			must(t, err)
		}
		header := &zip.FileHeader{Name: c.name}
		header.SetMode(c.mode | 0o644)
		_, err := archive.CreateHeader(header)
		must(t, errors.Join(err, archive.Close()))
		write(t, "bad.zip", packed.String())
		wantAltered(t, "bad.zip", nil, c.want)
	}
	write(t, "cut.zip", "PK")
	wantAltered(t, "cut.zip", nil, "not a whole ZIP file")
}

func TestCredentialsAndProfilesAreRefused(t *testing.T) {
	r := request(t)
	const secret = "hunter2hunter2"
	write(t, "profile/Local State", "{}")
	must(t, os.Symlink("a.csv", "link.txt"))
	for name, c := range map[string][2]string{
		".env.local":              {"A=1", "file of credentials"},
		"agent.log":               {"started\nAuthorization: Bearer " + secret, "agent.log:2: this looks like a credential"},
		"config.yaml":             {"user: ada\npassword: " + secret + "\n", "config.yaml:2"},
		"renamed.txt":             {privatePrefix + secret, "credential"},
		"profile/Default/History": {"", "browser profile"},
		"profile.bin":             {"PK\x03\x04", "archive"},
		"link.txt":                {"", "link"},
		"profile":                 {"", "folder"},
	} {
		if _, err := os.Lstat(name); err != nil {
			write(t, name, c[0])
		}
		r.Attachments = []string{name}
		if _, err := Export(t.Context(), r); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v, want %s", name, err, c[1])
		}
	}
	r.Attachments, r.Metadata = nil, map[string]string{"api_key": secret}
	if _, err := Export(t.Context(), r); err == nil {
		t.Error("a key was taken as metadata")
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("a refused export left a bundle")
	}
}
