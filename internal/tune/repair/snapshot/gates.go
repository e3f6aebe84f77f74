package snapshot

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/redact"
)

// The codes of the gates, which are stored in results.
const (
	SecretInPatch = "secret-in-patch"
	UnsafePath    = "unsafe-path"
	ChecksChanged = "checks-changed"
	OutOfScope    = "out-of-scope"
	NoPatch       = "no-patch"
	BadPatch      = "bad-patch"
)

const (
	maxChangedFiles = 50
	maxPatch        = 256 << 10
)

// Objection is why a change is not acceptable.
type Objection struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Gates judge a change without running anything.
type Gates struct {
	// Check is the command that must come to pass, and Protect are more paths of its.
	Check   string
	Protect []string
	// Scope lists the files, folders and patterns that may change. Empty means all.
	Scope []string
	// Known are the secrets that a patch must not hold. Judge adds those it finds.
	Known *redact.Set
}

var (
	testPath = regexp.MustCompile(`(^|/)(tests?|specs?|__tests__|e2e)/|(^|/)((run[_-]?)?tests?|checks?)\.(sh|bash)$|(^|/)tests?([_-][^/]*)?\.\w+$|[._-](test|spec)\.\w+$|[a-z]Tests?\.\w+$`)
	harness  = regexp.MustCompile(`(^|/)(testdata|__snapshots__|\.github|\.ci|\.circleci|pytest|unittest)/|(^|/)((conftest|sitecustomize|usercustomize|pytest|unittest)\.py|\.?(pytest|tox)\.ini|(jest|vitest|playwright)\.config\.\w+|\.mocharc.*|\.gitlab-ci\.yml|expected[^/]*)$|\.(golden|snap)$`)
	// These find the files that a check executes, and not those that it only reads.
	runsProgram = regexp.MustCompile(`(?:^|[;&|(\n])\s*(?:\w+=\S* +)*["']?([\w./-]+)`)
	runsScript  = regexp.MustCompile(`\b(?:sh|bash|dash|python[\d.]*|node|ruby|perl|php|source)(?: +-\w+)* +["']?([\w./-]+)`)
	drivers     = map[string]*regexp.Regexp{
		"Makefile makefile GNUmakefile": regexp.MustCompile(`\bmake\b`),
		"package.json":                  regexp.MustCompile(`\b(npm|yarn|pnpm|jest)\b`),
		"pyproject.toml setup.cfg":      regexp.MustCompile(`\bpytest\b`),
	}
	literalSecret = regexp.MustCompile(`([\w.-]+)["']?\s*(?::=|[:=])\s*["']([^"'\s$]{8,})["']|([A-Z_]+)=([\w+/=-]{8,})\s*$|://[^\s/:@]+:([^\s/@${]{4,})@`)
)

// IsTest reports whether a path is that of a test, by its name.
func IsTest(name string) bool { return testPath.MatchString(name) }

func covers(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(strings.TrimSuffix(pattern, "/**"))
		for p := name; p != "." && p != "/"; p = path.Dir(p) {
			if matched, _ := path.Match(pattern, p); matched || p == pattern {
				return true
			}
		}
		return pattern == "."
	})
}

func (g Gates) protects(name string) bool {
	if covers(g.Protect, name) {
		return true
	}
	// To name the very file is to say that it is the code under repair.
	if slices.ContainsFunc(g.Scope, func(s string) bool { return path.Clean(s) == name }) {
		return false
	}
	for files, driver := range drivers {
		if slices.Contains(strings.Fields(files), path.Base(name)) && driver.MatchString(g.Check) {
			return true
		}
	}
	// The check may change its folder first, so a file counts wherever it lies.
	run := slices.Concat(runsProgram.FindAllStringSubmatch(g.Check, -1), runsScript.FindAllStringSubmatch(g.Check, -1))
	return IsTest(name) || harness.MatchString(name) ||
		slices.ContainsFunc(run, func(m []string) bool { return strings.HasSuffix("/"+name, "/"+path.Clean(m[1])) })
}

// Judge returns the patch between two states and the objections to it, the most
// serious first. left are the paths that the work made and a snapshot leaves out.
func (g Gates) Judge(before, after Files, left []Omission) (patch string, objections []Objection) {
	object := func(code, format string, args ...any) {
		objections = append(objections, Objection{code, fmt.Sprintf(format, args...)})
	}
	codes := map[string]string{Secret: SecretInPatch, Link: UnsafePath, Special: UnsafePath, Oversized: BadPatch}
	for _, o := range left {
		if code := codes[o.Reason]; code != "" {
			object(code, "%s cannot be in a patch: %s", o.Path, o.Reason)
		}
	}
	changed := Changed(before, after)
	for _, name := range changed {
		switch {
		case !filepath.IsLocal(name), strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c == '"' || c == '\\' }),
			slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return ByName(part) != "" }):
			object(UnsafePath, "%q is not a path that a patch may have", name)
		case g.protects(name):
			object(ChecksChanged, "%s is part of the checks; if it is the code to repair, name it with --scope", name)
		case len(g.Scope) > 0 && !covers(g.Scope, name):
			object(OutOfScope, "%s is outside the scope %s", name, strings.Join(g.Scope, ", "))
		case strings.Contains(before[name].Text+after[name].Text, "\x00"):
			object(BadPatch, "%s is a binary file", name)
		}
	}
	patch = Diff(before, after)
	if g.leaks(patch) {
		object(SecretInPatch, "the patch holds a secret")
	}
	if len(changed) == 0 {
		object(NoPatch, "no file was changed")
	} else if len(changed) > maxChangedFiles || len(patch) > maxPatch {
		object(BadPatch, "the patch is over the limit of %d files and %d KB", maxChangedFiles, maxPatch>>10)
	} else if replayed, err := before.Apply(patch); err != nil || len(Changed(replayed, after)) > 0 {
		object(BadPatch, "the change cannot be written as a patch that applies")
	}
	order := []string{SecretInPatch, UnsafePath, ChecksChanged, OutOfScope, BadPatch, NoPatch}
	slices.SortStableFunc(objections, func(a, b Objection) int { return slices.Index(order, a.Code) - slices.Index(order, b.Code) })
	return patch, objections
}

func (g Gates) leaks(patch string) bool {
	found := redact.Credentials(patch)
	for line := range strings.Lines(patch) {
		if line[0] != '+' {
			continue
		}
		for _, m := range literalSecret.FindAllStringSubmatch(line, -1) {
			if value := m[2] + m[4]; m[5] != "" || redact.IsSecret(m[1]+m[3], value) && strings.ContainsAny(value, "0123456789") {
				found = append(found, value+m[5])
			}
		}
	}
	for _, secret := range found {
		g.Known.Learn(secret)
	}
	valid := strings.ToValidUTF8(patch, "?")
	return len(found) > 0 || g.Known.Text(valid) != valid
}
