package chain_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forge/forge/internal/file/chain"
)

var created = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

func sample(t testing.TB, last string) (lines [][]byte, genesis string, head chain.Head) {
	t.Helper()
	genesis = chain.Genesis("run", "trial", "task", created)
	w := chain.NewWriter(genesis)
	for _, text := range []string{"<one>", "twö\n", "three", last} {
		w.Append(created, "note", map[string]string{"text": text})
	}
	data, head, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(bytes.Lines(data)), genesis, head
}

func brokenAt(data []byte, genesis string, head chain.Head) int {
	_, err := chain.Read(data, genesis, head)
	if broken, ok := errors.AsType[*chain.Break](err); ok {
		return broken.Seq
	}
	return 0
}

func TestSumIsAsDocumented(t *testing.T) {
	want := fmt.Sprintf("%x", sha256.Sum256([]byte("\x00\x00\x00\x00\x00\x00\x00\x01d\x00\x00\x00\x00\x00\x00\x00\x02ab")))
	if got := chain.Sum("d", []byte("ab")); got != want {
		t.Errorf("Sum = %s, want %s", got, want)
	}
}

func TestEveryChangedByteNamesItsEvent(t *testing.T) {
	lines, genesis, head := sample(t, "four")
	if events, err := chain.Read(slices.Concat(lines...), genesis, head); err != nil || len(events) != 4 {
		t.Fatalf("the intact chain gave %d events and %v", len(events), err)
	}
	for n, line := range lines {
		for i := range line {
			for _, bit := range []byte{0x01, 0x20} {
				line[i] ^= bit
				if got := brokenAt(slices.Concat(lines...), genesis, head); got != n+1 {
					t.Fatalf("%q was blamed on event %d, want %d", line, got, n+1)
				}
				line[i] ^= bit
			}
		}
	}
}

func TestRearrangedChainNamesTheFirstMisplacedEvent(t *testing.T) {
	l, genesis, head := sample(t, "four")
	forged, _, _ := sample(t, "forged")
	respace := func(line []byte) []byte { return bytes.ReplaceAll(line, []byte(`":`), []byte(`": `)) }
	for name, c := range map[string]struct {
		lines [][]byte
		want  int
	}{
		"swapped":             {[][]byte{l[0], l[2], l[1], l[3]}, 2},
		"dropped":             {[][]byte{l[0], l[1], l[3]}, 3},
		"cut":                 {l[:3], 4},
		"emptied":             {nil, 1},
		"repeated":            {[][]byte{l[0], l[1], l[2], l[3], l[3]}, 5},
		"hashed anew":         {forged, 4},
		"respaced":            {[][]byte{l[0], respace(l[1]), l[2], l[3]}, 2},
		"respaced and edited": {[][]byte{respace(l[0]), l[1], []byte(strings.Replace(string(l[2]), "three", "3", 1)), l[3]}, 3},
	} {
		if got := brokenAt(slices.Concat(c.lines...), genesis, head); got != c.want {
			t.Errorf("%s: blamed event %d, want %d", name, got, c.want)
		}
	}
}

func TestChainIsValidOnlyForItsRunTrialTaskAndTime(t *testing.T) {
	lines, _, head := sample(t, "four")
	for _, genesis := range []string{
		chain.Genesis("other", "trial", "task", created), chain.Genesis("run", "other", "task", created),
		chain.Genesis("run", "trial", "other", created), chain.Genesis("run", "trial", "task", created.Add(time.Millisecond)),
		chain.Genesis("runt", "rial", "task", created),
	} {
		if got := brokenAt(slices.Concat(lines...), genesis, head); got != 1 {
			t.Errorf("blamed event %d, want 1", got)
		}
	}
}
