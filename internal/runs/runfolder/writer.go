package runfolder

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/sandbox/proc"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

const (
	lockFile = ".lock"
	// partial starts the name of whatever is not yet fully written. Renaming it is
	// the commit, so a kill at any point leaves each trial whole or absent.
	partial = file.Partial
	// maxFlushing is how many trials are flushed at a time. They wait for the disk,
	// which serves them together.
	maxFlushing = 16
)

// Writer adds finished trials to a run. It is safe for concurrent use, and keeps
// every other process from writing the same run.
type Writer struct {
	*Folder
	// unlock gives up the run's lock, and that of [lockForCommands].
	unlock func() error
	// flushing holds the trials that are on their way to the disk. With unflushed,
	// those of an earlier process may not be there either.
	flushing  errgroup.Group
	unflushed bool

	mu      sync.Mutex
	heads   map[string]chain.Head
	results *os.File
	// broken is set once a row could not be appended. A row after a torn one would
	// be unreadable, so nothing more is written.
	broken error
}

// Create starts a run in dir, which must be empty or absent.
func Create(dir string, p *plan.Plan) (*Writer, error) {
	// The first look spares somebody's folder a lock file, and the second is the
	// one that counts.
	if err := RequireEmpty(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return locked(dir, func(w *Writer) error {
		if err := RequireEmpty(dir); err != nil {
			return err
		}
		err := writeDocument(filepath.Join(dir, plan.File), p)
		if err != nil {
			return err
		}
		if w.Folder, err = Open(dir); err != nil {
			return err
		}
		return w.begin(nil)
	})
}

// RequireEmpty reports why no run can start in dir.
func RequireEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if Exists(dir) {
		return fmt.Errorf("%s already exists and holds a run; continue it with --resume, or name another folder with --out", dir)
	}
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && !strings.HasPrefix(name, partial) {
			return fmt.Errorf("%s already exists and is not empty; name another folder with --out", dir)
		}
	}
	return nil
}

// Exists reports whether a run was started in dir.
func Exists(dir string) bool { return file.Exists(dir, plan.File) }

func locked(dir string, open func(*Writer) error) (*Writer, error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	if got, err := lock.TryLock(); !got {
		return nil, cmp.Or(err, fmt.Errorf("%s is locked: another process is writing this run", dir))
	}
	release, err := lockForCommands(dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	w := &Writer{heads: map[string]chain.Head{}, unlock: func() error {
		release()
		return lock.Close()
	}}
	w.flushing.SetLimit(maxFlushing)
	if err := open(w); err != nil {
		return nil, errors.Join(err, w.unlock())
	}
	return w, nil
}

// begin clears what a killed process left half written, and gives each finished
// trial its row.
func (w *Writer) begin(trials map[string]checked) error {
	if err := os.MkdirAll(w.path(trialsDir), 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.path(trialsDir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partial) {
			err = errors.Join(err, os.RemoveAll(w.path(trialsDir, entry.Name())))
		}
	}
	for id, t := range trials {
		w.heads[id] = t.head
		if w.unflushed {
			w.flushTrial(id)
		}
	}
	if err := errors.Join(err, w.writeRows(rowsOf(trials))); err != nil {
		return err
	}
	w.results, err = os.OpenFile(w.path(resultsFile), os.O_WRONLY|os.O_APPEND, 0)
	return err
}

// Has reports whether the run already holds a trial.
func (w *Writer) Has(key trial.Key) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, has := w.heads[key.ID()]
	return has
}

// Len is the number of trials that the run holds.
func (w *Writer) Len() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.heads)
}

// Add stores a finished trial of the plan. A trial is stored once: adding it
// again is an error, and changes nothing.
func (w *Writer) Add(t evidence.Trial) error {
	id := t.Record.ID()
	if _, planned := w.planned[id]; !planned {
		return fmt.Errorf("trial %s is not in the plan", id)
	}
	if t.Result.Rules != w.Plan.Rules {
		return fmt.Errorf("trial %s was judged by rules version %d, and its run is by version %d",
			id, t.Result.Rules.Version(), w.Plan.Rules.Version())
	}
	files, head, err := t.Files(w.genesis(id))
	receiptLine, receiptErr := line(receipt{version, w.digest, id, head})
	row, rowErr := line(t.Result)
	if err := errors.Join(err, receiptErr, rowErr); err != nil {
		return fmt.Errorf("trial %s: %w", id, err)
	}
	files[receiptFile] = receiptLine

	dir := w.path(trialsDir, partial+id)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(name)), data, 0o644); err != nil {
			return err
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if _, has := w.heads[id]; has {
		return fmt.Errorf("trial %s is stored already", id)
	}
	if w.broken != nil {
		return w.broken
	}
	if err := os.Rename(dir, w.TrialDir(id)); err != nil {
		return err
	}
	w.heads[id] = head
	_, w.broken = w.results.Write(row)
	w.flushTrial(id)
	return w.broken
}

// flushTrial flushes a stored trial in the background, so that no trial waits for
// the disk. The manifest is written only once all are flushed.
func (w *Writer) flushTrial(id string) {
	w.flushing.Go(func() error {
		entries, err := os.ReadDir(w.TrialDir(id))
		for _, entry := range entries {
			err = errors.Join(err, file.Flush(filepath.Join(w.TrialDir(id), entry.Name())))
		}
		return errors.Join(err, file.Flush(w.TrialDir(id)))
	})
}

// Close writes the summary and the manifest, whether or not every trial is
// there, and gives up the lock. If it fails, [Resume] can still finish the run.
func (w *Writer) Close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer func() { err = errors.Join(err, w.unlock()) }()
	if err := errors.Join(w.broken, w.results.Close(), w.flushing.Wait(), file.Flush(w.path(trialsDir))); err != nil {
		return err
	}
	rows, err := Rows(w.Dir)
	if err != nil {
		return err
	}
	// This tells a run that is killed from here on from one that lost its manifest.
	if err := os.WriteFile(w.path(partial+manifestFile), nil, 0o644); err != nil {
		return err
	}
	summary := metrics.Summarize(rows)
	if err := errors.Join(w.writeRows(rows), writeDocument(w.path(summaryFile), summary)); err != nil {
		return err
	}
	m := manifest{Version: version, Run: w.Plan.Run, Complete: len(w.heads) == w.Plan.Size(), Files: map[string]string{}, Trials: w.heads}
	for _, name := range w.covered(&m) {
		if m.Files[name], err = chain.DigestFile(w.path(name)); err != nil {
			return err
		}
	}
	m.Seal = m.seal()
	if err := dropOutdatedReports(w.Dir, m.Run, m.Seal); err != nil {
		return err
	}
	return writeDocument(w.path(manifestFile), m)
}

func writeDocument(path string, value any) error {
	data, err := document(value)
	if err != nil {
		return err
	}
	return replace(path, file.Bytes(data))
}

// replace is for the holder of the run's lock.
func replace(path string, write func(io.Writer) error) error {
	return file.ReplaceThrough(filepath.Join(filepath.Dir(path), partial+filepath.Base(path)), path, write)
}

// commandsTime bounds the wait for a killed run's commands, which end by themselves.
const commandsTime = 90 * time.Second

// lockForCommands locks a run's folder itself, for as long as this process or any
// of its commands lives. So it first waits until the agents, apps and browsers of
// a writer that was killed are gone.
func lockForCommands(dir string) (release func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	locked := make(chan struct{})
	go func() {
		defer close(locked)
		// Any other error is from a file system that cannot lock a folder, such as NFS.
		for errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX), syscall.EINTR) {
			continue
		}
	}()
	select {
	case <-locked:
	case <-time.After(commandsTime):
		// The call cannot be cancelled, so a lock that it gets later is given back.
		go func() {
			<-locked
			_ = folder.Close()
		}()
		return nil, fmt.Errorf("%s is locked: commands of its earlier run are still running", dir)
	}
	stop := proc.KeepOpen(folder)
	return sync.OnceFunc(func() {
		stop()
		// A browser that goes on to another run still has the file.
		_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_UN)
		_ = folder.Close()
	}), nil
}
