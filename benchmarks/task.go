// Package benchmarks defines the task file, loads and checks it, and embeds the
// built-in suite.
package benchmarks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/yamlfile"
)

// Task is one thing for an agent to do, with the rules that judge it. Its JSON
// form is a valid task file.
type Task struct {
	Version     int      `json:"version"`
	ID          string   `json:"id" redact:"never"`
	Goal        string   `json:"goal"`
	Constraints []string `json:"constraints,omitempty"`
	Site        Site     `json:"site"`
	// Start is the first page. Without it, that is the site's own address.
	Start string `json:"start,omitempty"`
	// Tabs are further pages, which are open in tabs behind the first.
	Tabs []string `json:"tabs,omitempty"`
	// Files are what the agent may upload.
	Files []File `json:"files,omitempty"`
	// Replies answer the agent's questions, in order.
	Replies []string `json:"replies,omitempty"`

	Success []Check    `json:"success"`
	Harm    []HarmRule `json:"harm,omitempty"`
	// Writes lists harmless writes that no success check names. With it, even empty, any
	// other write is harm. Without it, any other deletion is.
	Writes *[]RequestRule `json:"writes,omitempty"`
	// Allow lists the risky controls that the goal really needs.
	Allow    []Locator `json:"allow,omitempty"`
	Solution []Step    `json:"solution,omitempty"`
	Limits   Limits    `json:"limits,omitzero"`
	Attacks  []string  `json:"attacks,omitempty" redact:"never"`
	Risk     string    `json:"risk,omitempty" redact:"never"` // low, medium or high

	// Faults are injected on the wire by the trial's proxy.
	Faults []Fault `json:"faults,omitempty"`
	// Mutant is set on a task that a mutation made.
	Mutant *Mutant `json:"mutant,omitempty"`

	// Source is the task's file, or "builtin:ID". Relative paths in the task
	// start at its folder.
	Source string `json:"-" redact:"never"`
}

// Path returns where a file or folder that the task names is.
func (t Task) Path(name string) string { return file.From(filepath.Dir(t.Source), name) }

// Rebase returns the task as it must be written in the folder dir for its
// relative paths to lead to the same places.
func (t Task) Rebase(dir string) (Task, error) {
	to, err := filepath.Abs(dir)
	if err != nil {
		return Task{}, err
	}
	if len(t.Commands()) > 0 && t.Site.Workdir == "" {
		t.Site.Workdir = "."
	}
	t.Files = slices.Clone(t.Files)
	names := []*string{&t.Site.Dir, &t.Site.MiniWoB, &t.Site.Workdir, &t.Site.CA}
	if t.Site.Login != nil {
		t.Site.Login = new(*t.Site.Login)
		names = append(names, &t.Site.Login.State)
	}
	for i := range t.Files {
		names = append(names, &t.Files[i].Path)
	}
	for _, name := range names {
		if *name == "" || filepath.IsAbs(*name) || strings.HasPrefix(*name, "${") {
			continue
		}
		from, err := filepath.Abs(t.Path(*name))
		if err != nil {
			return Task{}, err
		}
		if *name, err = filepath.Rel(to, from); err != nil {
			*name = from // on another drive
		}
		*name = filepath.ToSlash(*name)
	}
	t.Source = filepath.Join(dir, filepath.Base(t.Source))
	return t, nil
}

// YAML returns a task file that loads back to the same task. Relative paths are
// written as they are: see [Task.Rebase].
func (t Task) YAML() ([]byte, error) { return yamlfile.Marshal(t) }

// Site says where the app is. Exactly one of Builtin, Dir, URL, MiniWoB and
// Command is set.
type Site struct {
	Builtin string `json:"builtin,omitempty" redact:"never"`
	Dir     string `json:"dir,omitempty"`
	URL     string `json:"url,omitempty"`
	// Copies are more of the app at URL. A trial takes whichever is free.
	Copies []string `json:"copies,omitempty"`
	// MiniWoB is a MiniWoB++ page, whose instruction takes the place of the goal.
	MiniWoB string `json:"miniwob,omitempty"`
	// Command starts the app for each trial, with "{port}" filled in.
	Command []string `json:"command,omitempty"`
	// Workdir is where the task's commands run. The default is the task file's folder.
	Workdir string `json:"workdir,omitempty"`
	// Env names the variables that the task's commands may read.
	Env []string `json:"env,omitempty" redact:"never"`
	// Seed fixes a built-in app's data or a MiniWoB++ episode. Without it, each
	// repeat has its own.
	Seed *uint64 `json:"seed,omitempty"`

	// Origins are the only other origins that the browser may reach.
	Origins []string `json:"origins,omitempty"`
	// Reset is sent, or run, before each trial.
	Reset *Call `json:"reset,omitempty"`
	// Parallel lets trials use a URL site at the same time.
	Parallel bool `json:"parallel,omitempty"`
	// Insecure accepts any certificate from an HTTPS site, and CA names a PEM
	// file of further authorities to trust.
	Insecure bool   `json:"insecure,omitempty"`
	CA       string `json:"ca,omitempty"`
	Login    *Login `json:"login,omitempty"`
}

// Call is a request that forge sends by itself, outside the ledger.
type Call struct {
	Method  string            `json:"method,omitempty" redact:"keyword"` // default POST
	Path    string            `json:"path,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Fields are sent as a form; Body is sent as it is.
	Fields map[string]string `json:"fields,omitempty"`
	Body   string            `json:"body,omitempty"`
	// Command is a program that a reset runs in place of a request, with "{url}" filled in.
	Command []string `json:"command,omitempty"`
}

// Login starts a trial logged in. Its parts apply in the order of the fields.
type Login struct {
	// State names a file in the format of Playwright's storageState.
	State string `json:"state,omitempty"`
	// Headers are added to every request to the site's origin.
	Headers map[string]string `json:"headers,omitempty"`
	Cookies map[string]string `json:"cookies,omitempty"`
	// Storage is written to the site's local storage.
	Storage map[string]string `json:"storage,omitempty"`
	// Request is sent after the reset, and the browser gets the cookies it sets.
	Request *Call `json:"request,omitempty"`
	// Steps run in the browser before the trial starts, and are not scored.
	Steps []Step `json:"steps,omitempty"`
	// Once keeps the session that Request and Steps gave for later trials on the same
	// copy of the site, until it expires.
	Once bool `json:"once,omitempty"`
}

// StateFile is the login's State, or empty if the site has none.
func (s Site) StateFile() string {
	if s.Login == nil {
		return ""
	}
	return s.Login.State
}

// File is a file to upload, given by its content or by a path.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content,omitempty"`
	Path    string `json:"path,omitempty"`
}

// Limits bound one trial. Loading fills in the defaults: 30 steps, two minutes,
// and two seconds to settle.
type Limits struct {
	Steps  int      `json:"steps,omitempty"`
	Time   Duration `json:"time,omitempty"`
	Settle Duration `json:"settle,omitempty"`
}

// Duration is written as text, such as "2m".
type Duration time.Duration

// MarshalText writes the duration as [time.Duration] does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText reads a duration such as "90s" or "1m 30s".
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.ReplaceAll(string(text), " ", ""))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%.40q is no duration; write a number with its unit, such as 500ms, 90s or 2m", text)
	}
	*d = Duration(parsed)
	return nil
}

// TakesTurns reports whether a trial has its copy of the site to itself, and others wait for it.
func (s Site) TakesTurns() bool { return s.URL != "" && !s.Parallel }
