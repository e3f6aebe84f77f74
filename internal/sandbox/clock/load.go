package clock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// usage is how long threads have run, and how long they were ready to run but had
// no core. Only Linux says so; elsewhere it is zero, and no load is ever seen.
type usage struct{ ran, queued time.Duration }

// threads holds the usage of each thread, by its folder in /proc.
type threads map[string]usage

// add reads the threads of a process, and returns their folders.
func (t threads) add(pid int) (folders []string) {
	root := "/proc/" + strconv.Itoa(pid) + "/task"
	entries, _ := os.ReadDir(root) // a process that is gone has none
	for _, entry := range entries {
		folder := filepath.Join(root, entry.Name())
		text, _ := os.ReadFile(folder + "/schedstat")
		var u usage
		if _, err := fmt.Sscan(string(text), &u.ran, &u.queued); err == nil {
			t[folder] = u
			folders = append(folders, folder)
		}
	}
	return folders
}

// since adds up what the threads have used since an earlier reading.
func (t threads) since(earlier threads) (sum usage) {
	for folder, now := range t {
		sum.ran += max(0, now.ran-earlier[folder].ran)
		sum.queued += max(0, now.queued-earlier[folder].queued)
	}
	return sum
}

// tree is a reading of a process and its descendants.
type tree struct {
	threads threads
	// reaped changes whenever one of the processes has seen a child end.
	reaped int
	// ready says that one of them is running, or waits for a core or the disk.
	ready bool
}

func readTree(pid int) tree {
	t := tree{threads: threads{}}
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		t.readStat(queue[0])
		for _, folder := range t.threads.add(queue[0]) {
			children, _ := os.ReadFile(folder + "/children")
			for word := range strings.FieldsSeq(string(children)) {
				if child, err := strconv.Atoi(word); err == nil {
					queue = append(queue, child)
				}
			}
		}
	}
	return t
}

// readStat takes the state and cminflt of proc_pid_stat(5). Even the shortest child
// raises the latter.
func (t *tree) readStat(pid int) {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(line[strings.LastIndexByte(string(line), ')')+1:]))
	if len(fields) < 9 {
		return
	}
	faults, _ := strconv.Atoi(fields[8])
	t.reaped += faults
	t.ready = t.ready || fields[0] == "R" || fields[0] == "D"
}

const (
	// shortestTick is the least time between two readings of the load.
	shortestTick = 100 * time.Millisecond
	// minSpeed bounds the allowance for load in a wait that may be for nothing.
	minSpeed = 0.1
)

var load struct {
	sync.Mutex
	read    time.Time
	threads threads
	speed   float64
}

// speed is how fast the lab has worked lately: 1 on a quiet machine, and near 0 on
// an overloaded one. forge's own threads are the sample, since they queue for the same cores
// as its browsers, under the same limits of a container.
func speed() float64 {
	load.Lock()
	defer load.Unlock()
	window := time.Since(load.read)
	if window < shortestTick {
		return load.speed
	}
	now := threads{}
	now.add(os.Getpid())
	used := now.since(load.threads)
	// A forge that hardly ran says little, so a few late wake-ups must not count for much.
	ran := used.ran + min(window, time.Second)/20
	load.read, load.threads = time.Now(), now
	load.speed = float64(ran) / float64(ran+used.queued)
	return load.speed
}

// underLoad is how long a wait for the lab would have been on a quiet machine.
func underLoad(d time.Duration) time.Duration { return scale(d, max(minSpeed, speed())) }

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// WithTimeout is [context.WithTimeout] for the lab's own work. Its time passes as
// much slower as the machine is overloaded, up to ten times.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx := newExpiring(parent)
	var check func(left time.Duration)
	check = func(left time.Duration) {
		begun := time.Now()
		time.AfterFunc(min(max(left, shortestTick/10), time.Second), func() {
			if ctx.Err() != nil {
				return
			}
			if left -= underLoad(time.Since(begun)); left > 0 {
				check(left)
			} else {
				ctx.expire()
			}
		})
	}
	check(limit)
	return ctx, func() { ctx.cancel(nil) }
}

// expiring is a context that can be made to end as if at a deadline.
type expiring struct {
	context.Context
	cancel context.CancelCauseFunc
	// done is a channel apart, or derived contexts would take their error from the
	// embedded one, which can only be cancelled.
	done chan struct{}
}

func newExpiring(parent context.Context) *expiring {
	e := &expiring{done: make(chan struct{})}
	e.Context, e.cancel = context.WithCancelCause(parent)
	context.AfterFunc(e.Context, func() { close(e.done) })
	return e
}

func (e *expiring) expire() { e.cancel(context.DeadlineExceeded) }

func (e *expiring) Done() <-chan struct{} { return e.done }

func (e *expiring) Err() error {
	err := e.Context.Err()
	if err == nil {
		return nil
	}
	<-e.done
	if errors.Is(context.Cause(e.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}

// AfterFunc spares each derived context a goroutine.
func (e *expiring) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(e.Context, f) }
