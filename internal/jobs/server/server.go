// Package server is the job API. It keeps jobs in SQLite, and runs each as a forge
// command of its own, which is how a job comes to have neither the server's
// environment nor a way to bring it down. docs/reference/serve.md is its manual.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/file"
)

// TokenVariable holds the bearer token.
const TokenVariable = "FORGE_API_TOKEN"

// What the data folder holds. A site never serves a name that starts with a dot.
const (
	databaseFile = "jobs.db"
	secretFile   = ".fingerprint-key"
	jobsDir      = "jobs"
	// runDir, in a job's folder, holds its artifacts.
	runDir = "run"
)

// Config is how a server is set up.
type Config struct {
	// Root holds every file that a job may name, and Data the server's own.
	Root, Data string
	Token      string
	// Trust lets the task and policy files under Root run their commands.
	Trust bool
	// AllowEnv names the only variables that task and policy files may read.
	AllowEnv []string
	// Workers is how many jobs run at a time, and Queue how many may wait.
	Workers, Queue int
	// Timeout is the longest that a job may run.
	Timeout time.Duration
	// Forge is the program that runs a job.
	Forge string
	Log   *log.Logger
}

// Server takes jobs and runs them.
type Server struct {
	config Config
	root   *root
	store  *store
	lock   *flock.Flock
	// secret keys the fingerprints. It is not the token, so they survive a new one.
	secret []byte

	// wake has a value while a job may be waiting.
	wake chan struct{}
	// site is held by the job that uses sites which forge does not start itself.
	site chan struct{}

	mu     sync.Mutex
	active map[string]*activeJob
}

// Open takes up the jobs in the data folder. The caller must call Close.
func Open(config Config) (_ *Server, err error) {
	config.Token = strings.TrimSpace(config.Token)
	switch {
	case config.Token == "":
		return nil, fmt.Errorf("the server needs a token: set %s, for example to the output of `openssl rand -hex 32`", TokenVariable)
	case config.Workers < 1 || config.Queue < 1 || config.Timeout <= 0:
		return nil, errors.New("--workers, --queue and --job-timeout must be above zero")
	}
	s := &Server{config: config, wake: make(chan struct{}, 1), site: make(chan struct{}, 1), active: map[string]*activeJob{}}
	if s.root, err = openRoot(config); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(config.Data, jobsDir), 0o700); err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	if s.config.Data, err = file.Real(config.Data); err != nil {
		return nil, err
	}
	for _, name := range []string{jobsDir, secretFile, databaseFile, databaseFile + "-wal"} {
		s.root.private = append(s.root.private, s.data(name))
	}
	s.lock = flock.New(s.data(".lock"))
	if got, err := s.lock.TryLock(); !got {
		return nil, cmp.Or(err, fmt.Errorf("another server is using %s; give each its own --data", config.Data))
	}
	if s.secret, err = loadSecret(s.data(secretFile)); err == nil {
		s.store, err = openStore(s.data(databaseFile), migrations)
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if err := s.store.requeue(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close gives up the data folder. Serve must have returned.
func (s *Server) Close() error { return errors.Join(s.store.db.Close(), s.lock.Close()) }

func (s *Server) data(parts ...string) string {
	return filepath.Join(s.config.Data, filepath.Join(parts...))
}

func loadSecret(path string) ([]byte, error) {
	if secret, err := os.ReadFile(path); len(secret) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	secret := []byte(rand.Text() + rand.Text())
	_, err = file.Write(secret)
	return secret, errors.Join(err, file.Sync(), file.Close())
}

// Serve answers requests and runs jobs until the context ends. Jobs that are then
// running keep their finished trials, and resume at the next start.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s.handler(), ErrorLog: s.config.Log, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 30 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	group, ctx := errgroup.WithContext(ctx)
	for range s.config.Workers {
		group.Go(func() error { return s.work(ctx) })
	}
	group.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		graceCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
		if web.Shutdown(graceCtx) != nil {
			return web.Close()
		}
		return nil
	})
	return group.Wait()
}
