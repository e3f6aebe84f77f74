package plan

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Shard is the Index-th of Count parts of a run, counted from 1. The zero value
// is the whole run.
//
// A shard's plan still lists every trial. So whatever reads its folder sees a run
// that lacks trials, and cannot take it for the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// maxShards is far above the size of any CI matrix.
const maxShards = 10_000

// ParseShard reads "I/N". The empty text and "1/1" are the whole run.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if errors.Join(indexErr, countErr) != nil || i < 1 || i > n || n > maxShards {
		return Shard{}, fmt.Errorf("--shard must be I/N, such as 2/4, with I from 1 to N and N up to %d; not %q", maxShards, text)
	}
	if n == 1 {
		return Shard{}, nil
	}
	return Shard{i, n}, nil
}

// Whole reports whether the run is not split.
func (s Shard) Whole() bool { return s == Shard{} }

func (s Shard) String() string {
	if s.Whole() {
		return "the whole run"
	}
	return fmt.Sprintf("shard %d/%d", s.Index, s.Count)
}

// Share yields the trials of the plan's shard, in the order of [Plan.Trials].
// The repeats of each case are dealt out in turn, so a slow task slows all shards
// alike, and their sizes differ by at most one.
func (p *Plan) Share() iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		n := 0
		for t := range p.Trials() {
			dealt := n%len(p.Cases)*p.Settings.Trials + t.Repeat - p.Settings.FirstRepeat
			n++
			if (p.Shard.Count < 2 || dealt%p.Shard.Count == p.Shard.Index-1) && !yield(t) {
				return
			}
		}
	}
}

// ShareSize is the number of trials in the plan's shard.
func (p *Plan) ShareSize() int {
	if p.Shard.Count < 2 {
		return p.Size()
	}
	return (p.Size() + p.Shard.Count - p.Shard.Index) / p.Shard.Count
}
