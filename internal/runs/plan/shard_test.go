package plan

import (
	"testing"

	"pgregory.net/rapid"
)

func TestShardsPartTheTrialsEvenly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := &Plan{Settings: Settings{Trials: rapid.IntRange(1, 9).Draw(t, "trials")}}
		for i := range rapid.IntRange(1, 12).Draw(t, "cases") {
			p.Cases = append(p.Cases, Case{Task: string(rune('a' + i))})
		}
		count, dealt := rapid.IntRange(2, 20).Draw(t, "shards"), map[Trial]bool{}
		for index := 1; index <= count; index++ {
			p.Shard = Shard{index, count}
			before := len(dealt)
			for trial := range p.Share() {
				if dealt[trial] {
					t.Fatalf("%v is in two shards", trial)
				}
				dealt[trial] = true
			}
			if size, least := len(dealt)-before, p.Size()/count; size != p.ShareSize() || size < least || size > least+1 {
				t.Fatalf("%v has %d of %d trials, and says %d", p.Shard, size, p.Size(), p.ShareSize())
			}
		}
		if len(dealt) != p.Size() {
			t.Fatalf("the shards have %d of %d trials", len(dealt), p.Size())
		}
	})
}

func TestParseShard(t *testing.T) {
	for text, want := range map[string]Shard{"": {}, "1/1": {}, "2/4": {2, 4}, "4/4": {4, 4}} {
		if got, err := ParseShard(text); got != want || err != nil {
			t.Errorf("%q: got %v and %v", text, got, err)
		}
	}
	for _, text := range []string{"0/4", "5/4", "2", "/", "1/0", "-1/-1", "1/2/3", "a/b", "1/99999999999999999999"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
