package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox/mounts"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

// Setup is what the user says of a task before recording it.
type Setup struct {
	// Address is the start page. With Like it may be a path, or empty.
	Address string
	// Like names a task whose site and login to take.
	Like        string
	Goal, Reset string
	// Out is the file to write. Without it, the goal gives the name.
	Out string
}

// Base returns the task to record on. It fails now if that could not be saved.
func (s Setup) Base() (benchmarks.Task, error) {
	base := benchmarks.Task{Goal: strings.TrimSpace(s.Goal), Source: filepath.Join(s.folder(), "recording.yaml")}
	if _, err := os.Lstat(s.Out); s.Out != "" && !errors.Is(err, fs.ErrNotExist) {
		return base, fmt.Errorf("%s exists already or cannot be written, and forge record never overwrites; name another file with --out", s.Out)
	}
	var err error
	if s.Like != "" {
		err = s.copySite(&base)
	} else {
		err = s.parseAddress(&base)
	}
	if s.Reset != "" {
		base.Site.Reset = &benchmarks.Call{Method: "POST", Path: s.Reset}
	}
	if len(base.Commands()) == 0 {
		base.Site.Workdir = "" // it was for the other task's checks
	}
	if err != nil {
		return base, err
	}
	return base, os.MkdirAll(s.folder(), 0o755)
}

func (s Setup) folder() string {
	if s.Out != "" {
		return filepath.Dir(s.Out)
	}
	if info, err := os.Stat("tasks"); err == nil && info.IsDir() {
		return "tasks"
	}
	return "."
}

func (s Setup) parseAddress(base *benchmarks.Task) error {
	address := s.Address
	if localAddress.MatchString(address) {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || match.Origin(address) == "":
		return errors.New("name the page to start on by its web address, such as http://127.0.0.1:3000/orders")
	case u.User != nil:
		return errors.New("the address holds a user and a password, which a task file must not; put them in site.login.headers of a task, and name that with --like")
	}
	base.Site.URL = match.Origin(address)
	u.Scheme, u.Host = "", ""
	if u.String() != "/" {
		base.Start = u.String()
	}
	return nil
}

var localAddress = regexp.MustCompile(`^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?([/?#]|$)`)

func (s Setup) copySite(base *benchmarks.Task) error {
	tasks, err := benchmarks.Load(s.Like)
	if err != nil {
		return err
	}
	if len(tasks) != 1 || tasks[0].Site.MiniWoB != "" {
		return errors.New("--like takes one task, on a site other than MiniWoB++")
	}
	// What is recorded on a built-in app holds for that one set of data.
	like, err := tasks[0].Instance(1)
	if err != nil {
		return err
	}
	if like, err = like.Rebase(s.folder()); err != nil {
		return err
	}
	base.Site, base.Start = like.Site, cmp.Or(s.Address, like.Start)
	return nil
}

var notInName = regexp.MustCompile(`\$\{[^}]*\}|[^a-z0-9]+`)

// Save writes the task to a new file, and returns its path.
func (s Setup) Save(p Proposal) (string, error) {
	path := s.Out
	if path == "" {
		// A password that the goal states is no part of a file's name.
		var secrets redact.Set
		secrets.Prose(p.Task.Goal)
		words := strings.Fields(notInName.ReplaceAllString(strings.ToLower(secrets.Text(p.Task.Goal)), " "))
		path = filepath.Join(s.folder(), fmt.Sprintf("%.60s.yaml",
			cmp.Or(strings.Join(words[:min(5, len(words))], "-"), "recorded")))
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			path = fmt.Sprintf("%s-%d%s", stem, n, filepath.Ext(path))
			continue
		} else if err != nil {
			return "", err
		}
		p.Task.ID = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		text, err := p.File()
		if err == nil {
			_, err = file.Write(text)
		}
		return path, errors.Join(err, file.Close())
	}
}

// String names the action for a progress line. It leaves out what was typed.
func (g Action) String() string {
	words := []string{string(g.Action.Kind), g.Action.Key}
	if on := g.Target.Now; on != nil {
		words = append(words, on.Role, fmt.Sprintf("%.60q", on.Name))
	}
	return match.Fold(strings.Join(words, " "))
}

// NeedsDeclaredOnly reports whether a task must be recorded with [Options.DeclaredOnly].
// A page that may reach every origin can send any of the task's variables there, so
// each must be named by --allow-env.
func NeedsDeclaredOnly(task benchmarks.Task, trust bool, allowEnv []string) (bool, error) {
	access := lab.Config{Trust: trust, AllowEnv: allowEnv}
	_, named, err := access.Resolve(Playable(task))
	if err != nil || trust {
		return false, err
	}
	return mounts.CheckVariables(task, "any origin", slices.Collect(maps.Keys(named)), allowEnv) != nil, nil
}
