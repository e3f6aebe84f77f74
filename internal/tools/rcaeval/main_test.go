package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/forge/forge/rca"
)

// The first plant of each cause, from one seeded round.
func TestASampleOfEveryCauseIsDiagnosed(t *testing.T) {
	g, err := newGenerator(1)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[rca.Cause]bool{}
	plants := slices.DeleteFunc(g.round(), func(p *plant) bool {
		again := seen[p.kind.cause]
		seen[p.kind.cause] = true
		return again
	})
	var s score
	var misses strings.Builder
	if err := s.round(t.Context(), &misses, plants, 2, filepath.Join(t.TempDir(), "run")); err != nil {
		t.Fatal(err)
	}
	if len(plants) != 14 || s.failures < 13 || s.shortfall() != nil || s.last.cause > 1 {
		t.Errorf("%d plants\n%s%s", len(plants), &misses, s.table())
	}
}
