package chain_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/forge/forge/internal/file/chain"
)

func FuzzOnlyTheRecordedBytesReadAsTheChain(f *testing.F) {
	lines, genesis, head := sample(f, `","prev_hash":"`)
	recorded := slices.Concat(lines...)
	for _, seed := range [][]byte{
		recorded, nil, lines[0], bytes.TrimSpace(recorded), slices.Concat(recorded, []byte("\n")), []byte("null\n"), []byte(`{"seq":1,"time":"`),
		bytes.Replace(recorded, []byte(`"seq":1`), []byte(`"seq":1,"seq":1`), 1), bytes.ReplaceAll(recorded, []byte("\n"), []byte("\r\n")),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		events, err := chain.Read(data, genesis, head)
		broken, named := errors.AsType[*chain.Break](err)
		switch {
		case bytes.Equal(data, recorded):
			if err != nil || len(events) != head.Length {
				t.Errorf("the recorded chain gave %d events and %v", len(events), err)
			}
		case !named || broken.Seq < 1 || events != nil:
			t.Errorf("other bytes gave %d events and %v", len(events), err)
		}
	})
}
