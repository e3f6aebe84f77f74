package server

import (
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// A migration that has been released is never edited: a change is a new file. The
// database's user_version counts those that it has had.
//
//go:embed migrations/*.sql
var migrations embed.FS

// store keeps jobs and their events. A change and its event are one transaction,
// which is on disk before the call returns.
type store struct{ db *sql.DB }

func openStore(path string, steps fs.FS) (*store, error) {
	source := url.URL{Scheme: "file", Path: path,
		RawQuery: "_pragma=busy_timeout(30000)&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	// One connection puts the transactions in a row.
	db.SetMaxOpenConns(1)
	s := &store{db}
	if err := s.migrate(steps); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return s, nil
}

func (s *store) migrate(steps fs.FS) error {
	names, err := fs.Glob(steps, "migrations/*.sql")
	if err != nil {
		return err
	}
	return s.change(func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version < 0 || version > len(names) {
			return fmt.Errorf("it has version %d, and this forge reads up to version %d; upgrade forge", version, len(names))
		}
		for _, name := range names[version:] {
			text, err := fs.ReadFile(steps, name)
			if err == nil {
				_, err = tx.Exec(string(text))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		_, err := tx.Exec(fmt.Sprint("PRAGMA user_version = ", len(names)))
		return err
	})
}

func (s *store) change(do func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // the first error is the one to know
		return err
	}
	return tx.Commit()
}

// update sets fields of a job, and records the event that did it.
func update(tx *sql.Tx, id, eventType, detail, set string, values ...any) error {
	if _, err := tx.Exec("UPDATE jobs SET "+set+" WHERE id = ?", append(values, id)...); err != nil {
		return err
	}
	return addEvent(tx, id, eventType, detail)
}

func addEvent(tx *sql.Tx, id, eventType, detail string) error {
	_, err := tx.Exec("INSERT INTO events (job, at, type, detail) VALUES (?, ?, ?, ?)", id, now(), eventType, detail)
	return err
}

func now() int64 { return time.Now().UnixMilli() }

func fromMillis(millis sql.NullInt64) time.Time {
	if !millis.Valid {
		return time.Time{}
	}
	return time.UnixMilli(millis.Int64).UTC()
}

// querier is the database, or a transaction in it.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// selectJobs reads jobs. result is the column "result", or "NULL" to leave it out.
func selectJobs(from querier, result, where string, args ...any) ([]job, error) {
	rows, err := from.Query(`SELECT seq, id, kind, request, state, created, started, finished, attempts, retries, spent,
		done, planned, exit_code, error_code, error, `+result+` FROM jobs WHERE `+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	jobs := []job{}
	for rows.Next() {
		var j job
		var created, started, finished sql.NullInt64
		var why problem
		err := rows.Scan(&j.seq, &j.ID, &j.Kind, (*[]byte)(&j.Request), &j.State, &created, &started, &finished,
			&j.Attempts, &j.retries, &j.spent,
			&j.Progress.Done, &j.Progress.Planned, &j.ExitCode, &why.Code, &why.Message, (*[]byte)(&j.Result))
		if err != nil {
			return nil, err
		}
		if why.Code != "" {
			j.Error = &why
		}
		j.Created, j.Started, j.Finished = fromMillis(created), fromMillis(started), fromMillis(finished)
		jobs = append(jobs, j)
	}
	return jobs, rows.Err()
}

// selectJob returns nil if there is no such job.
func selectJob(from querier, where string, args ...any) (*job, error) {
	jobs, err := selectJobs(from, "result", where+" ORDER BY seq LIMIT 1", args...)
	if len(jobs) == 0 {
		return nil, err
	}
	return &jobs[0], err
}

var errFull = errors.New("the queue is full")

func (s *store) job(id string) (*job, error) { return selectJob(s.db, "id = ?", id) }

// byFingerprint finds the job with a key's fingerprint. No job has the empty one.
func (s *store) byFingerprint(fingerprint string) (*job, error) {
	return selectJob(s.db, "key = ?", fingerprint)
}

// add queues a job, unless one has its fingerprint already: then it returns that.
func (s *store) add(kind string, request []byte, fingerprint string, planned, maxQueued int) (j *job, err error) {
	err = s.change(func(tx *sql.Tx) error {
		if j, err = selectJob(tx, "key = ?", fingerprint); j != nil || err != nil {
			return err
		}
		var waiting int
		if err := tx.QueryRow("SELECT count(*) FROM jobs WHERE state = ?", queued).Scan(&waiting); err != nil {
			return err
		}
		if waiting >= maxQueued {
			return errFull
		}
		id := strings.ToLower(rand.Text())
		if _, err := tx.Exec("INSERT INTO jobs (id, kind, request, key, state, created, planned) VALUES (?, ?, ?, nullif(?, ''), ?, ?, ?)",
			id, kind, string(request), fingerprint, queued, now(), planned); err != nil {
			return err
		}
		j, err = selectJob(tx, "id = ?", id)
		return errors.Join(err, addEvent(tx, id, string(queued), ""))
	})
	return j, err
}

// jobs lists the newest first, from before a seq, in one state if it is given.
func (s *store) jobs(only state, before int64, limit int) ([]job, error) {
	return selectJobs(s.db, "NULL", "(?1 = '' OR state = ?1) AND (?2 = 0 OR seq < ?2) ORDER BY seq DESC LIMIT ?3", only, before, limit)
}

func (s *store) events(id string, after int64, limit int) ([]event, error) {
	rows, err := s.db.Query("SELECT seq, at, type, detail FROM events WHERE job = ? AND seq > ? ORDER BY seq LIMIT ?", id, after, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	events := []event{}
	for rows.Next() {
		var e event
		var at sql.NullInt64
		if err := rows.Scan(&e.Seq, &at, &e.Type, &e.Detail); err != nil {
			return nil, err
		}
		e.At = fromMillis(at)
		events = append(events, e)
	}
	return events, rows.Err()
}

// claim starts the job that has waited longest. It returns nil if none waits.
func (s *store) claim() (j *job, err error) {
	err = s.change(func(tx *sql.Tx) error {
		if j, err = selectJob(tx, "state = ?", queued); j == nil {
			return err
		}
		return update(tx, j.ID, "started", "", "state = ?, started = coalesce(started, ?), attempts = attempts + 1", running, now())
	})
	return j, err
}

func (s *store) retry(id, why string, spent time.Duration) error {
	return s.change(func(tx *sql.Tx) error {
		return update(tx, id, "retrying", why, "retries = retries + 1, attempts = attempts + 1, spent = ?", spent)
	})
}

// pause keeps what a job had done when the server stopped.
func (s *store) pause(id string, p progress, spent time.Duration) error {
	_, err := s.db.Exec("UPDATE jobs SET done = ?, planned = ?, spent = ? WHERE id = ?", p.Done, p.Planned, spent, id)
	return err
}

func (s *store) finish(id string, p progress, e ending) error {
	return s.change(func(tx *sql.Tx) error {
		return update(tx, id, string(e.state), e.problem.Message,
			"state = ?, finished = ?, done = ?, planned = ?, exit_code = ?, error_code = ?, error = ?, result = nullif(?, '')",
			e.state, now(), p.Done, p.Planned, e.exitCode, e.problem.Code, e.problem.Message, string(e.result))
	})
}

// cancel ends a job that waits. Of one that runs it records the wish, so that a
// restart does not resume it.
func (s *store) cancel(id string) error {
	return s.change(func(tx *sql.Tx) error {
		j, err := selectJob(tx, "id = ? AND NOT cancelling", id)
		switch {
		case j != nil && j.State == queued:
			return update(tx, id, string(cancelled), "", "state = ?, finished = ?", cancelled, now())
		case j != nil && j.State == running:
			return update(tx, id, "cancelling", "", "cancelling = 1")
		}
		return err
	})
}

// requeue takes up the jobs that an earlier server left running.
func (s *store) requeue() error {
	return s.change(func(tx *sql.Tx) error {
		toCancel, err := selectJobs(tx, "NULL", "state = ? AND cancelling", running)
		for _, j := range toCancel {
			err = errors.Join(err, update(tx, j.ID, string(cancelled), "", "state = ?, finished = ?", cancelled, now()))
		}
		left, leftErr := selectJobs(tx, "NULL", "state = ?", running)
		for _, j := range left {
			err = errors.Join(err, update(tx, j.ID, "interrupted", "the server stopped; the job resumes", "state = ?", queued))
		}
		return errors.Join(err, leftErr)
	})
}
