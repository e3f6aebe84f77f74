package rows

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// endless repeats a text for ever, and counts what was read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestTheWrongFileIsRefusedNearItsStart(t *testing.T) {
	const header = "task,repeat,status\n"
	for name, c := range map[string]struct{ start, rest, want string }{
		"zeros":              {"", "\x00", "not a text file"},
		"zeros after a row":  {header + "a,0,pass\n", "\x00", "not a text file"},
		"bytes without zero": {"", "\xff\x81\n\xfe", "found neither"},
		"one line":           {"", "x", "a line is over"},
		"one JSON string":    {`[{"task":"`, "x", "a line is over"},
		"another array":      {"[", `{"a":1},`, "the row has no task"},
		"a log":              {"", "GET / 200\n", "found neither"},
		"junk after header":  {header, "junk\n", "the row has no repeat"},
		"UTF-16":             {"\xff\xfe", "x\x00\n\x00", "found neither"},
		"one line of UTF-16": {"\xff\xfe", "x\x00", "a line is over"},
		"blank lines":        {"", "\n", "lines"},
	} {
		rest := &endless{text: strings.Repeat(c.rest, 4096)}
		_, err := Read("f", io.MultiReader(strings.NewReader(c.start), rest))
		if err == nil || !strings.Contains(err.Error(), c.want) || rest.read > 40<<20 {
			t.Errorf("%s: got %v after %d MB, want %q", name, err, rest.read>>20, c.want)
		}
	}
}

func TestAFileThatStopsBeingTextTakesLittleMemory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "damaged.csv")
	start := "task,repeat,status\n" + strings.Repeat("a,0,pass\n", 200_000)
	if err := errors.Join(os.WriteFile(path, []byte(start), 0o600), os.Truncate(path, 1500<<20)); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = Read("f", file)
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || used > 200 {
		t.Errorf("got %v after allocating %d MB", err, used)
	}
}

func TestAFileIsReadWhereverItsStartIsCut(t *testing.T) {
	const rows = 30_000
	const object = `{"task":"a}","repeat":0,"status":"pass","x":{"y":1}}`
	for name, text := range map[string]string{
		"cells of many lines": "task,repeat,status,note\n" + strings.Repeat("a,0,pass,\""+strings.Repeat("\n", 30)+"\"\n", rows),
		"an array":            "[" + strings.Repeat(object+",", rows-1) + object + "]",
	} {
		for shift := 0; shift < 50; shift += 25 {
			if file, err := Read("f", strings.NewReader(strings.Repeat("\n", shift)+text)); err != nil || len(file.Rows) != rows {
				t.Errorf("%s: got %d rows and %v", name, len(file.Rows), err)
			}
		}
	}
}
