package cdp

import (
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox"
)

//go:embed requests.cjs
var requestsHook []byte

// requestsDir, in a process's folder, holds requests.cjs and the files that it reads and writes.
const requestsDir = "requests"

// divertRequests has every Playwright that the process starts send its page.request to the trial's proxy.
func divertRequests(process *sandbox.Process, endpoint *lab.CDPEndpoint) error {
	dir := filepath.Join(process.Dir, requestsDir)
	hook := filepath.Join(dir, "requests.cjs")
	options := "--require " + strconv.Quote(hook) + " " + process.Getenv("NODE_OPTIONS")
	process.Setenv("NODE_OPTIONS", strings.TrimSpace(options))
	settings, err := json.Marshal(map[string]any{"proxy": endpoint.URL, "origins": endpoint.ServeRequests()})
	return errors.Join(err, os.Mkdir(dir, 0o700),
		os.WriteFile(hook, requestsHook, 0o600), os.WriteFile(filepath.Join(dir, "trial.json"), settings, 0o600))
}

// noteUndivertedRequests tells the lab if no Playwright has run with requests.cjs.
func noteUndivertedRequests(process *sandbox.Process, endpoint *lab.CDPEndpoint) {
	if !file.Exists(process.Dir, requestsDir, "loaded") {
		endpoint.NoteUndivertedRequests()
	}
}
