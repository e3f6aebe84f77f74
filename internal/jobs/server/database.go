package server

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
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
