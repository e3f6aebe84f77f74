package benchmarks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
)

var (
	reference = regexp.MustCompile(`\$\{(env|data):([\w.-]+)\}`)
	// nearReference is also what was meant as a reference and is none.
	nearReference = regexp.MustCompile(`(?i)\$\{\s*(env|data)\s*:[^}]*\}?`)
	patternPath   = regexp.MustCompile(`/(answer|state|storage|response|address|(where|headers|list)/.+|any/\d+)/matches$`)
)

func hasReference(text string) bool { return reference.MatchString(text) }

// Resolve fills in each ${env:NAME} through lookup, such as [os.LookupEnv].
// secrets maps each NAME to its value, for evidence to be redacted with.
func (t Task) Resolve(lookup func(string) (string, bool)) (resolved Task, secrets map[string]string, err error) {
	secrets = map[string]string{}
	read := func(name string) (string, error) {
		// CI systems hand out a secret that is missing as an empty variable.
		value, _ := lookup(name)
		if value == "" {
			return "", fmt.Errorf("the environment variable %s is not set, or is empty; export it before you run forge", name)
		}
		secrets[name] = value
		return value, nil
	}
	resolved, err = t.fill("env", read)
	// A ${totp:NAME} stays until it is typed, but its variable is the task's like any other.
	for _, name := range t.Site.CodeVariables() {
		if _, unset := read(name); unset != nil && err == nil {
			err = fmt.Errorf("%s: %w", t.place("site/login"), unset)
		}
	}
	if err != nil {
		// A value that makes the task invalid is quoted in the error.
		var known redact.Set
		known.Named(secrets)
		return Task{}, nil, errors.New(known.Text(err.Error()))
	}
	return resolved, secrets, nil
}

// fill returns a copy of the task with the references of one kind filled in. A
// value goes in as plain text, and is not searched for references itself.
func (t Task) fill(kind string, lookup func(name string) (string, error)) (Task, error) {
	text, err := json.Marshal(t)
	if err != nil || !bytes.Contains(text, []byte("${"+kind+":")) {
		return t, err
	}
	c := checker{place: t.place}
	reported := map[string]bool{}
	tree, _ := match.ParseJSON(string(text))
	tree = rewrite(tree, "", func(path, text string) string {
		return reference.ReplaceAllStringFunc(text, func(whole string) string {
			parts := reference.FindStringSubmatch(whole)
			if parts[1] != kind {
				return whole
			}
			value, err := lookup(parts[2])
			c.require(err == nil || reported[whole], path, "%v", err)
			reported[whole] = true
			if patternPath.MatchString(path) {
				return regexp.QuoteMeta(value)
			}
			return value
		})
	})
	if err := c.err(); err != nil {
		return Task{}, err
	}
	filled := Task{Source: t.Source}
	if err := json.Unmarshal([]byte(match.Text(tree)), &filled); err != nil {
		return Task{}, err
	}
	filled.fillDefaults()
	c.task(filled)
	if err := c.err(); err != nil {
		return Task{}, fmt.Errorf("%w (once ${%s:...} is filled in)", err, kind)
	}
	return filled, nil
}

// rewrite passes every string and key of a JSON value through change.
func rewrite(value any, path string, change func(path, text string) string) any {
	below := func(part any) string { return strings.TrimPrefix(fmt.Sprint(path, "/", part), "/") }
	switch value := value.(type) {
	case string:
		return change(path, value)
	case []any:
		for i := range value {
			value[i] = rewrite(value[i], below(i), change)
		}
	case map[string]any:
		changed := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			changed[change(path, key)] = rewrite(value[key], below(key), change)
		}
		return changed
	}
	return value
}

// references reports those that would otherwise be typed into a page as they are.
func (c *checker) references(t Task) {
	text, err := json.Marshal(t)
	if !c.require(err == nil, "", "%v", err) || !nearReference.Match(text) {
		return
	}
	tree, _ := match.ParseJSON(string(text))
	rewrite(tree, "", func(path, text string) string {
		for _, found := range nearReference.FindAllString(text, -1) {
			c.require(reference.FindString(found) == found, path, "%.60q is no reference; write ${env:NAME}", found)
			c.require(t.Site.Builtin != "" || !strings.HasPrefix(found, "${data:"), path,
				"only a built-in app has ${data:...}; write the value itself")
		}
		return text
	})
}
