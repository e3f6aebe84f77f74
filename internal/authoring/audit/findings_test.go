package audit

import (
	"path/filepath"
	"testing"
)

func TestTheLatestFindingOnADigestCounts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "audits.jsonl")
	for _, found := range []Finding{
		{Digest: "d1", Mutation: "none", Status: "passed"},
		{Digest: "d1", Mutation: "latency", Status: "passed"},
		{Digest: "d1", Mutation: "latency", Status: "failed"},
	} {
		if err := found.Append(path); err != nil {
			t.Fatal(err)
		}
	}
	audits, err := Load(path)
	if err != nil || !audits.Passed("d1", "none") || audits.Passed("d1", "latency") || audits.Passed("d2", "none") {
		t.Errorf("got %+v, %v", audits, err)
	}
}
