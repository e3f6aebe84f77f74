package lab_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/forge/forge/internal/lab"
)

func TestEachStopsAtTheFirstErrorAndWaitsForWhatIsPlaying(t *testing.T) {
	broken := errors.New("broken")
	var playing sync.WaitGroup
	var stopped atomic.Int32
	playing.Add(3)
	err := lab.Each(t.Context(), 3, []int{0, 1, 2, 3, 4}, func(ctx context.Context, n int) error {
		defer stopped.Add(1)
		playing.Done()
		playing.Wait()
		if n == 1 {
			return broken
		}
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, broken) || stopped.Load() != 3 {
		t.Errorf("got %v after %d items, want the error after 3", err, stopped.Load())
	}
}

func TestEachIsInterruptedOnlyIfSomethingIsLeft(t *testing.T) {
	items := []int{1, 2, 3}
	for last, want := range map[int]error{2: context.Canceled, 3: nil} {
		ctx, interrupt := context.WithCancel(t.Context())
		var played []int
		err := lab.Each(ctx, 1, items, func(_ context.Context, n int) error {
			played = append(played, n)
			if n == last {
				interrupt()
			}
			return nil
		})
		interrupt()
		if !errors.Is(err, want) || !slices.Equal(played, items[:last]) {
			t.Errorf("interrupted at %d: played %v, with %v", last, played, err)
		}
	}
}
