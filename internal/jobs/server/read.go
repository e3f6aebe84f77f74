package server

import (
	"cmp"
	"errors"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

type nextPage struct {
	Next string `json:"next_cursor,omitempty" jsonschema:"the cursor of the next page, if there is one"`
}

type jobPage struct {
	Jobs []job `json:"jobs"`
	nextPage
}

type eventPage struct {
	Events []event `json:"events"`
	nextPage
}

type artifactPage struct {
	Artifacts []artifact `json:"artifacts"`
	nextPage
}

type artifact struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

func pageLimit(r *http.Request) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), strconv.Itoa(defaultLimit)))
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, refuse("invalid-request", "limit must be from 1 to %d", maxLimit)
	}
	return limit, nil
}

// seqPage reads the parameters of a list whose cursor is a row's number.
func seqPage(r *http.Request) (seq int64, limit int, err error) {
	if cursor := r.URL.Query().Get("cursor"); cursor != "" {
		if seq, err = strconv.ParseInt(cursor, 10, 64); err != nil || seq < 1 {
			return 0, 0, refuse("invalid-request", "cursor must be the next_cursor of the page before")
		}
	}
	limit, err = pageLimit(r)
	return seq, limit, err
}

// paginate makes a page of items, which hold one more than the limit if there are more.
func paginate[T any](items []T, limit int, cursor func(T) string) ([]T, nextPage) {
	if len(items) <= limit {
		return items, nextPage{}
	}
	return items[:limit], nextPage{cursor(items[limit-1])}
}

func (s *Server) listJobs(_ http.ResponseWriter, r *http.Request) (any, error) {
	before, limit, err := seqPage(r)
	if err != nil {
		return nil, err
	}
	only := state(r.URL.Query().Get("state"))
	if only != "" && !slices.Contains(states, only) {
		return nil, refuse("invalid-request", "state must be one of %v", states)
	}
	jobs, err := s.store.jobs(only, before, limit+1)
	for i := range jobs {
		jobs[i].Progress = s.progress(&jobs[i])
	}
	jobs, next := paginate(jobs, limit, func(j job) string { return strconv.FormatInt(j.seq, 10) })
	return jobPage{jobs, next}, err
}

func (s *Server) find(r *http.Request) (*job, error) {
	j, err := s.store.job(r.PathValue("id"))
	if j == nil && err == nil {
		err = notFound("there is no job with this id")
	}
	return j, err
}

func (s *Server) getJob(_ http.ResponseWriter, r *http.Request) (any, error) {
	j, err := s.find(r)
	if err == nil {
		j.Progress = s.progress(j)
	}
	return j, err
}

func (s *Server) cancelJob(w http.ResponseWriter, r *http.Request) (any, error) {
	if err := s.cancel(r.Context(), r.PathValue("id")); err != nil {
		return nil, err
	}
	return s.getJob(w, r)
}

func (s *Server) listEvents(_ http.ResponseWriter, r *http.Request) (any, error) {
	j, err := s.find(r)
	after, limit, pageErr := seqPage(r)
	if err := errors.Join(err, pageErr); err != nil {
		return nil, err
	}
	events, err := s.store.events(j.ID, after, limit+1)
	events, next := paginate(events, limit, func(e event) string { return strconv.FormatInt(e.Seq, 10) })
	return eventPage{events, next}, err
}

// unfinished names are locks, and what is still being written.
func unfinished(name string) bool { return name != "." && strings.Contains("/"+name, "/.") }

func (s *Server) listArtifacts(_ http.ResponseWriter, r *http.Request) (any, error) {
	j, err := s.find(r)
	limit, limitErr := pageLimit(r)
	if err := errors.Join(err, limitErr); err != nil {
		return nil, err
	}
	found := []artifact{}
	files, err := os.OpenRoot(s.data(jobsDir, j.ID, runDir)) // no link can lead out of it
	if errors.Is(err, fs.ErrNotExist) {
		return artifactPage{Artifacts: found}, nil
	} else if err != nil {
		return nil, err
	}
	defer files.Close()
	cursor := r.URL.Query().Get("cursor")
	after := strings.Split(cursor, "/")
	err = fs.WalkDir(files.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(found) > limit:
			return fs.SkipAll
		case errors.Is(err, fs.ErrNotExist):
			return nil // a running job has moved it
		case err != nil || name == "." || strings.HasPrefix(cursor, name+"/"):
			return err
		}
		// A walk's order is that of the parts of a path.
		if unfinished(name) || slices.Compare(strings.Split(name, "/"), after) <= 0 {
			if entry.IsDir() {
				return fs.SkipDir
			}
		} else if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			found = append(found, artifact{name, info.Size()})
		}
		return nil
	})
	found, next := paginate(found, limit, func(a artifact) string { return a.Path })
	return artifactPage{found, next}, err
}

func (s *Server) getArtifact(w http.ResponseWriter, r *http.Request) (any, error) {
	j, err := s.find(r)
	if err != nil {
		return nil, err
	}
	name := r.PathValue("path")
	missing := notFound("the job has no such artifact")
	files, err := os.OpenRoot(s.data(jobsDir, j.ID, runDir)) // no link can lead out of it
	if err != nil {
		return nil, missing
	}
	defer files.Close()
	info, err := files.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || unfinished(name) {
		return nil, missing
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Evidence holds what pages said, so a browser must never show it as the API's own.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	http.ServeContent(w, r, "", info.ModTime(), file)
	return nil, nil
}
