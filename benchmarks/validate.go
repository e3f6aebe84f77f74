package benchmarks

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/apps"
	"github.com/forge/forge/internal/file/taskgrammar"
	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/internal/text/match"
)

// checker collects the mistakes in a file that decoded well. A value that holds
// a reference is passed over, and checked once that is filled in.
type checker struct {
	place    func(path string) string
	mistakes []error
}

// maxMistakes keeps the list on one screen.
const maxMistakes = 10

func (c *checker) require(ok bool, path, format string, args ...any) bool {
	if !ok && len(c.mistakes) < maxMistakes {
		c.mistakes = append(c.mistakes, fmt.Errorf("%s: %s", c.place(path), fmt.Sprintf(format, args...)))
	}
	return ok
}

func (c *checker) err() error { return errors.Join(c.mistakes...) }

func (c *checker) oneOf(path, what, value string, known ...string) {
	if value != "" && !hasReference(value) && !slices.Contains(known, value) {
		c.require(false, path, "unknown %s %.60q; %s", what, value, yamlfile.Suggest(value, known))
	}
}

func item(list string, i int) string { return fmt.Sprintf("%s/%d", list, i) }

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func (c *checker) task(t Task) {
	c.require(len(t.ID) <= 200 && !hasReference(t.ID) && !strings.ContainsFunc(t.ID, unicode.IsControl),
		"id", "the id must be one short line with no ${...}; write a name such as cancel-order")
	c.require(t.Goal != "", "goal", `"goal" is missing or empty; say what the agent is to do`)
	c.site(t.Site)
	c.commands(t)
	c.login(t)
	c.require(isAddress(t.Start), "start", "start must be a path such as /orders, or a web address")
	c.require(t.Start == "" || t.Site.MiniWoB == "", "start", "an episode starts on its MiniWoB++ page; remove start")
	c.tabs(t)
	c.require(len(t.Success) > 0, "success",
		`"success" is missing or empty; add a check, such as "- request: {method: POST, path: /orders}"`)
	for i, check := range t.Success {
		c.check(item("success", i), check)
		c.require(check.Reward == nil || t.Site.MiniWoB != "", item("success", i), "only a MiniWoB++ page gives a reward; name one in site.miniwob")
	}
	for i, rule := range t.WriteRules() {
		c.write(item("writes", i), rule)
	}
	for i, rule := range t.Harm {
		c.harm(item("harm", i), rule)
	}
	for i, locator := range t.Allow {
		c.locator(item("allow", i), locator)
	}
	for i, step := range t.Solution {
		c.require(step.Action.Kind != agent.Finish || i == len(t.Solution)-1,
			item("solution", i), "the steps after finish would never run; make it the last")
		if step.Sends != nil {
			path := item("solution", i) + "/" + string(step.Action.Kind) + "/sends"
			c.write(path, *step.Sends)
			c.require(step.Sends.Method != "" || step.Sends.Operation != "", path, "name the write's method, such as POST")
		}
	}
	for i, fault := range t.Faults {
		c.fault(item("faults", i), fault)
	}
	c.uploads(t.Files)
	c.mutant(t)
	c.require(t.Limits.Steps > 0, "limits/steps", "steps must be 1 or more")
	c.oneOf("risk", "risk", t.Risk, taskgrammar.RiskLevels...)
}

func (c *checker) tabs(t Task) {
	const most = 10
	c.require(len(t.Tabs) <= most, "tabs", "a task opens at most %d further tabs", most)
	c.require(len(t.Tabs) == 0 || t.Site.MiniWoB == "", "tabs", "an episode has only its MiniWoB++ page; remove tabs")
	for i, tab := range t.Tabs {
		c.require(tab != "" && isAddress(tab), item("tabs", i), "a tab must be a path such as /orders, or a web address")
	}
}

func (c *checker) site(s Site) {
	kinds := count(s.Builtin != "", s.Dir != "", s.URL != "", s.MiniWoB != "", len(s.Command) > 0)
	c.require(kinds > 0, "site", `"site" is missing or names no app; give it one of url, dir, command and builtin`)
	c.require(kinds < 2, "site", "a site has just one of url, dir, command, builtin and miniwob; remove the others")
	c.oneOf("site/builtin", "built-in app", s.Builtin, apps.Names()...)
	c.require(s.URL == "" || hasReference(s.URL) || isWebAddress(s.URL),
		"site/url", "url must be a web address with its scheme, such as http://127.0.0.1:3000")
	if len(s.Command) > 0 {
		c.command("site/command", s.Command)
	}
	c.copies(s)
	c.require(s.Seed == nil || s.seeded(), "site/seed", "only a built-in app or a MiniWoB++ page takes a seed; remove it")
	c.variables("site/env", s.Env)
	for i, origin := range s.Origins {
		c.origin(item("site/origins", i), origin)
	}
	if s.Reset != nil && s.Reset.Command == nil {
		c.call("site/reset", s.Reset)
	}
}

func (c *checker) call(path string, call *Call) {
	if call == nil {
		return
	}
	c.method(path+"/method", call.Method)
	c.require(call.Path != "" && isAddress(call.Path), path+"/path", "the request needs a path, such as /test/reset")
	c.require(call.Body == "" || len(call.Fields) == 0, path+"/body", "a request has fields or a body; remove one")
}

func (c *checker) origin(path, origin string) {
	c.require(hasReference(origin) || isOrigin(origin), path,
		"an origin is a scheme and one host, with no path, such as https://cdn.example.com")
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// variables does not quote a bad name, which may well hold its secret value.
func (c *checker) variables(path string, names []string) {
	for i, name := range names {
		c.require(variableName.MatchString(name), item(path, i), "env lists the names of variables, such as API_KEY, without values")
	}
}

func (c *checker) uploads(files []File) {
	for i, file := range files {
		path := item("files", i)
		c.require(file.Name != "" && file.Name != "." && file.Name != ".." && !strings.ContainsAny(file.Name, `/\`),
			path+"/name", "a file needs a name with no folder in it, such as report.pdf")
		c.require(file.Content == "" || file.Path == "", path, "a file has content or a path; remove one")
		c.require(!slices.ContainsFunc(files[:i], func(other File) bool { return other.Name == file.Name }),
			path, "two files are called %q; rename one", file.Name)
	}
}

// namedFiles looks on disk for what the task names.
func (c *checker) namedFiles(t Task) {
	exists := func(path, name, kind string) {
		if name != "" && !hasReference(name) {
			info, err := os.Stat(t.Path(name))
			c.require(err == nil && info.IsDir() == (kind == "folder"), path,
				"there is no %s %q; paths start at the task file's folder", kind, t.Path(name))
		}
	}
	exists("site/dir", t.Site.Dir, "folder")
	exists("site/workdir", t.Site.Workdir, "folder")
	exists("site/miniwob", t.Site.MiniWoB, "file")
	exists("site/ca", t.Site.CA, "file")
	exists("site/login/state", t.Site.StateFile(), "file")
	for i, file := range t.Files {
		exists(item("files", i)+"/path", file.Path, "file")
	}
}

func isWebAddress(text string) bool {
	return match.Origin(text) != "" && strings.HasPrefix(strings.ToLower(text), "http")
}

// isAddress takes a web address, or one relative to the site.
func isAddress(text string) bool {
	u, err := url.Parse(text)
	return hasReference(text) || err == nil && u.Scheme == "" || isWebAddress(text)
}

func isOrigin(text string) bool {
	u, err := url.Parse(text)
	return err == nil && match.Origin(text) != "" && !strings.Contains(u.Host, "*") &&
		(u.Path == "" || u.Path == "/") && u.RawQuery == "" && u.Fragment == "" && u.User == nil
}
