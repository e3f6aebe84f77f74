// Package viewer serves the reports of run folders to a browser on this machine,
// and keeps them up to date while the runs go on.
package viewer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/calls"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/sandbox/peer"
)

// Listen opens a port on the loopback interface, any free one for 0, that answers
// this user alone: evidence shows their app from the inside.
func Listen(port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port", err)
	}
	return peer.Only(listener, peer.SameUser), nil
}

// Serve serves until the context ends.
func (v *Viewer) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: v.handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (v *Viewer) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { v.servePage(w, r, "text/html", report.Page.WriteHTML) })
	mux.HandleFunc("GET /data.json", func(w http.ResponseWriter, r *http.Request) {
		v.servePage(w, r, "application/json", report.Page.WriteJSON)
	})
	mux.HandleFunc("GET /runs/{run}/"+report.CSVFile, func(w http.ResponseWriter, r *http.Request) {
		v.serveFromRun(w, r, "text/csv", (*report.Run).WriteCSV)
	})
	mux.HandleFunc("GET /runs/{run}/trials/{trial}/view.jsonl", func(w http.ResponseWriter, r *http.Request) {
		v.serveFromRun(w, r, "text/plain", func(run *report.Run, out io.Writer) error { return run.WriteTrial(out, r.PathValue("trial")) })
	})
	mux.HandleFunc("GET /runs/{run}/trials/{trial}/{picture}", v.serveScreenshot)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		if !local(r.Host) {
			http.Error(w, "forge view answers only as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// local refuses a web site whose own name was made to resolve to this machine.
// The port is free, since a tunnel may change it.
func local(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.EqualFold(host, "localhost") || host == "127.0.0.1" || host == "::1"
}

func (v *Viewer) servePage(w http.ResponseWriter, r *http.Request, mediaType string, write func(report.Page, io.Writer) error) {
	shown := numbered(v.views, cmp.Or(r.URL.Query().Get("show"), "0"))
	if shown == nil {
		http.NotFound(w, r)
		return
	}
	if r.URL.Query().Get("since") == v.stamp(shown) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	respond(w, r, mediaType, func(out io.Writer) error {
		page, err := v.page(r.Context(), shown)
		if err != nil {
			return err
		}
		return write(page, out)
	})
}

// numbered returns the item that a part of an address names by its index, or nil.
func numbered[T any](items []*T, number string) *T {
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= len(items) {
		return nil
	}
	return items[n]
}

func (v *Viewer) serveFromRun(w http.ResponseWriter, r *http.Request, mediaType string, write func(*report.Run, io.Writer) error) {
	s := numbered(v.sources, r.PathValue("run"))
	if s == nil {
		http.NotFound(w, r)
		return
	}
	respond(w, r, mediaType, func(out io.Writer) error {
		run, err := s.read()
		if err != nil {
			return err
		}
		return write(run, out)
	})
}

// serveScreenshot serves the only files that are sent as they are. The root keeps
// both ".." and links from leaving the run's folder.
func (v *Viewer) serveScreenshot(w http.ResponseWriter, r *http.Request) {
	s, name := numbered(v.sources, r.PathValue("run")), r.PathValue("picture")
	n, err := strconv.Atoi(strings.TrimSuffix(name, ".jpg"))
	isScreenshot := err == nil && name == evidence.ScreenshotName(n)
	if s == nil || !isScreenshot && !calls.IsImage(name) {
		http.NotFound(w, r)
		return
	}
	file, err := os.OpenInRoot(s.dir, path.Join("trials", r.PathValue("trial"), name))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	w.Header().Set("Cache-Control", "private, max-age=60")
	http.ServeContent(w, r, "", time.Time{}, file)
}

func respond(w http.ResponseWriter, r *http.Request, mediaType string, write func(io.Writer) error) {
	var body bytes.Buffer
	switch err := write(&body); {
	case errors.Is(err, report.ErrNoTrial):
		http.NotFound(w, r)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		_, _ = body.WriteTo(w) // fails only if the browser has left
	}
}
