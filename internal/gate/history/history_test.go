package history

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestAnAllowanceHoldsUnderARace(t *testing.T) {
	log := Log{Project: t.TempDir()}
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			// Most are refused, which the count below shows.
			_ = log.AddIf(func(entries []Entry) (*Entry, error) {
				if len(entries) >= 3 {
					return nil, errors.New("used up")
				}
				return &Entry{Kind: Holdout}, nil
			})
		})
	}
	racers.Wait()
	if entries, err := log.Entries(); err != nil || len(entries) != 3 {
		t.Errorf("got %d entries and %v, want 3", len(entries), err)
	}
}

func TestANewerEntryIsNeverPassedOver(t *testing.T) {
	log := Log{Project: t.TempDir()}
	if err := errors.Join(log.Add(Entry{Kind: Run}), os.WriteFile(log.Path(), []byte("\r\n{\"version\":2}\r\n"), 0o644)); err != nil {
		t.Fatal(err)
	}
	err := log.AddIf(func([]Entry) (*Entry, error) { return &Entry{}, nil })
	if err == nil || !strings.Contains(err.Error(), "history.jsonl:2: the entry has version 2") {
		t.Errorf("got %v", err)
	}
}
