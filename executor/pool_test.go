package executor_test

import (
	"testing"

	"github.com/forge/forge/executor"
)

func TestPoolKeepsBrowsersAndSharesThemOnlyInACrowd(t *testing.T) {
	t.Parallel()
	path, err := executor.Find("")
	if err != nil {
		t.Fatal(err)
	}
	pool := &executor.Pool{Jobs: 200}
	defer pool.Close()
	take := func() (*executor.Browser, func()) {
		t.Helper()
		b, release, err := pool.Take(t.Context(), executor.Config{Path: path})
		if err != nil {
			t.Fatal(err)
		}
		return b, release
	}
	first, release := take()
	release()
	again, release := take()
	if again != first {
		t.Error("a browser was started although one was free")
	}
	again.Close()
	release()

	users := map[*executor.Browser]int{}
	for range 12 {
		b, _ := take()
		users[b]++
	}
	for b, n := range users {
		if n != 3 || !b.Alive() {
			t.Errorf("one of %d browsers has %d users and lives: %v; want 4 that live, with 3 each", len(users), n, b.Alive())
		}
	}
}
