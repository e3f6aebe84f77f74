package file

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEverySpellingOfATextReadsTheSame(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":               "a\né",
		"a mark and CRLF":     "\ufeffa\r\né",
		"CR":                  "a\ré",
		"UTF-16LE":            "\xff\xfea\x00\r\x00\n\x00\xe9\x00",
		"UTF-16BE":            "\xfe\xff\x00a\x00\n\x00\xe9",
		"UTF-16 with no mark": "a\x00\n\x00\xe9\x00",
	} {
		streamed, err := io.ReadAll(NewReader(strings.NewReader(data)))
		if got := Normalize([]byte(data)); err != nil || string(got) != "a\né" || string(Normalize(streamed)) != "a\né" {
			t.Errorf("%s: got %q, and streamed %q with %v", name, got, streamed, err)
		}
	}
}

func TestAFailedReplacementLeavesTheOldFileAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "report")
	if err := errors.Join(Replace(path, Bytes([]byte("first"))), Replace(path, Bytes([]byte("second")))); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, func(out io.Writer) error {
		_, _ = out.Write(make([]byte, 1<<20))
		return io.ErrShortWrite
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, io.ErrShortWrite) || string(content) != "second" || len(entries) != 1 {
		t.Errorf("got %v, the content %.20q and the files %v", err, content, entries)
	}
}

func TestALogOutlivesATornLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	read := func() (text string) {
		lines, err := LogLines(path)
		if err != nil {
			t.Fatal(err)
		}
		for number, line := range lines {
			text += fmt.Sprintf("%d:%s ", number, line)
		}
		return text
	}
	if got := read(); got != "" {
		t.Errorf("a missing log has %s", got)
	}
	crashed := "{\"a\":1}\n\n\x00\x00\nedited\n{\"a\":"
	if err := errors.Join(Write(path, []byte(crashed), 0o644), AppendJSON(path, map[string]int{"a": 2})); err != nil {
		t.Fatal(err)
	}
	if got, want := read(), `1:{"a":1} 4:edited 6:{"a":2} `; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBelowGoesByWholeNames(t *testing.T) {
	for path, want := range map[string]string{"/a/b": ".", "/a/b/..c": "..c", "/a/bc": "", "/a/b/../c": "", "/a": "", "b": ""} {
		if got, ok := Below("/a/b", path); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q and %v, want %q", path, got, ok, want)
		}
	}
}
