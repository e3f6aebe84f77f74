package environments

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// queueDir holds the tickets of every forge process on this machine. It ignores
// TMPDIR, which differs between users and between CI jobs.
const queueDir = "/tmp/forge-turns"

const lockRetry = 10 * time.Millisecond

// ticket is a trial's place in the queue for a site: a file named SITE.NUMBER.MODE,
// locked for as long as the trial waits or plays. The system lifts the lock when
// the process dies. The file is empty unless a write is in flight.
type ticket struct {
	file *os.File
	lock *flock.Flock
}

// readOnlyLock works on the files of other users too.
func readOnlyLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK))
}

// joinQueue returns a ticket, and the paths of those that it must wait for.
func joinQueue(ctx context.Context, site string, parallel bool) (t *ticket, ahead []string, err error) {
	if err = os.Mkdir(queueDir, 0o777); err == nil {
		err = os.Chmod(queueDir, 0o777|fs.ModeSticky)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, nil, err
	}
	numbering := readOnlyLock(queueDir)
	if _, err := numbering.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, nil, err
	}
	defer func() { _ = numbering.Close() }()
	files, err := os.ReadDir(queueDir)
	if err != nil {
		return nil, nil, err
	}

	digest := sha256.Sum256([]byte(site))
	prefix := fmt.Sprintf("%x.", digest[:8])
	last := 0
	for _, file := range files {
		rest, sameSite := strings.CutPrefix(file.Name(), prefix)
		digits, mode, _ := strings.Cut(rest, ".")
		number, err := strconv.Atoi(digits)
		if !sameSite || err != nil {
			continue
		}
		last = max(last, number)
		if !parallel || mode != "parallel" {
			ahead = append(ahead, filepath.Join(queueDir, file.Name()))
		}
	}
	mode := "alone"
	if parallel {
		mode = "parallel"
	}
	t, err = newTicket(filepath.Join(queueDir, fmt.Sprintf("%s%d.%s", prefix, last+1, mode)))
	return t, ahead, err
}

func newTicket(path string) (*ticket, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, err
	}
	t := &ticket{file: file, lock: readOnlyLock(path)}
	// Other users must be able to open it, whatever the umask.
	if err := errors.Join(file.Chmod(0o644), t.lock.Lock()); err != nil {
		t.giveUp()
		return nil, err
	}
	return t, nil
}

// markWriting leaves word for the next holder, in case this process is killed.
func (t *ticket) markWriting(writing bool) {
	var size int64
	if writing {
		size = 1
	}
	_ = t.file.Truncate(size) // the trial itself does not depend on it
}

func (t *ticket) giveUp() {
	// A ticket that cannot be removed holds nobody up once it is empty and unlocked.
	t.markWriting(false)
	_ = os.Remove(t.file.Name())
	_ = t.file.Close()
	_ = t.lock.Close()
}

// awaitTicket waits until a ticket has been given up, or its holder has died.
func awaitTicket(ctx context.Context, path string) error {
	lock := readOnlyLock(path)
	defer func() { _ = lock.Close() }()
	_, err := lock.TryRLockContext(ctx, lockRetry)
	var left fs.FileInfo
	if err == nil {
		left, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// Nobody will hear the answer to a dead holder's write, so it gets the time
	// that a write may take.
	if left.Size() > 0 {
		if err := sleep(ctx, min(writeLimit, time.Until(left.ModTime().Add(writeLimit)))); err != nil {
			return err
		}
	}
	_ = os.Remove(path) // another user's stays, and holds nobody up
	return nil
}
