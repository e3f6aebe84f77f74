package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
)

// route is one operation of the API. Both the router and the OpenAPI description
// are made from these.
type route struct {
	method, path, id, summary string
	// public routes need no token.
	public bool
	// status and a value like answer are what it gives when all is well. Without
	// an answer, handle writes a file itself.
	status int
	answer any
	// parameters are named in [parameters], and refusals in [refusals].
	parameters []string
	refusals   []int
	handle     func(http.ResponseWriter, *http.Request) (any, error)
}

type health struct {
	OK bool `json:"ok"`
}

func (s *Server) routes() []route {
	const one = "/v1/jobs/{id}"
	paged := []string{"id", "limit", "cursor"}
	return []route{
		{"POST", "/v1/jobs", "submitJob", "Queue a job", false, 202, job{}, []string{keyHeader},
			[]int{400, 409, 413, 429}, s.submit},
		{"GET", "/v1/jobs", "listJobs", "List jobs, the newest first", false, 200, jobPage{},
			[]string{"state", "limit", "cursor"}, []int{400}, s.listJobs},
		{"GET", one, "getJob", "Read a job, with its progress and result", false, 200, job{}, []string{"id"}, []int{404}, s.getJob},
		{"DELETE", one, "cancelJob", "Cancel a job and wait for it to end; a finished one stays as it is", false, 200,
			job{}, []string{"id"}, []int{404}, s.cancelJob},
		{"GET", one + "/events", "listEvents", "List a job's events, the oldest first", false, 200, eventPage{}, paged,
			[]int{400, 404}, s.listEvents},
		{"GET", one + "/artifacts", "listArtifacts", "List the files of a job's run folder", false, 200, artifactPage{},
			paged, []int{400, 404}, s.listArtifacts},
		{"GET", one + "/artifacts/{path...}", "getArtifact", "Download a file of a job's run folder", false, 200, nil,
			[]string{"id", "path"}, []int{404}, s.getArtifact},
		{"GET", "/v1/openapi.json", "describe", "This description", true, 200, json.RawMessage{}, nil, nil, s.describe},
		{"GET", "/healthz", "checkHealth", "Check that the server and its database answer", true, 200, health{},
			nil, nil, s.checkHealth},
	}
}

func (s *Server) checkHealth(_ http.ResponseWriter, r *http.Request) (any, error) {
	return health{true}, s.store.db.PingContext(r.Context())
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	methods := map[string][]string{}
	for _, route := range s.routes() {
		mux.Handle(route.method+" "+route.path, s.serve(route))
		methods[route.path] = append(methods[route.path], route.method)
	}
	for path, allowed := range methods {
		mux.Handle(path, s.serve(route{handle: func(w http.ResponseWriter, _ *http.Request) (any, error) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			return nil, &problem{"method-not-allowed", "this path takes " + strings.Join(allowed, " or "),
				http.StatusMethodNotAllowed}
		}}))
	}
	mux.Handle("/", s.serve(route{handle: func(http.ResponseWriter, *http.Request) (any, error) {
		return nil, notFound("there is no such route; /v1/openapi.json lists them")
	}}))
	return mux
}

func notFound(message string) error { return &problem{"not-found", message, http.StatusNotFound} }

type refused struct {
	Error *problem `json:"error"`
}

func (s *Server) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		var answer any
		var err error
		if route.public || s.authorized(r) {
			answer, err = route.handle(w, r)
		} else {
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = &problem{"unauthorized", "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized}
		}
		status := route.status
		if err != nil {
			why, known := errors.AsType[*problem](err)
			if !known {
				// The address is not logged: a client may have put its token there.
				s.config.Log.Printf("%s: %q", route.id, s.root.secrets.Text(err.Error()))
				why = &problem{"internal", "the server failed; its log says why", http.StatusInternalServerError}
			}
			answer, status = refused{why}, why.status
		}
		if answer != nil {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer) // it fails only if the client has gone
		}
	}
}

func (s *Server) authorized(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Digests have one length, so the time taken does not tell the token's.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.config.Token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
