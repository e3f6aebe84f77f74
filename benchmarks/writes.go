package benchmarks

import (
	"slices"

	"github.com/forge/forge/internal/file/yamlfile"
	"github.com/forge/forge/trial"
)

// WriteRules returns the rules under the task's writes key, if it has one.
func (t Task) WriteRules() []RequestRule {
	if t.Writes == nil {
		return nil
	}
	return *t.Writes
}

// NamesWrite reports whether a request check asks for a write.
func (t Task) NamesWrite() bool {
	return slices.ContainsFunc(t.Checks(), func(c Check) bool {
		return c.Request != nil && trial.IsWrite(c.Request.Method) && (c.Count == nil || *c.Count > 0)
	})
}

// decodeWrites reads a key with nothing under it as an empty list, which is not the same as no key.
func decodeWrites(v yamlfile.Value, out **[]RequestRule) error {
	rules := []RequestRule{}
	*out = &rules
	return v.Decode(&rules)
}

func (c *checker) write(path string, rule RequestRule) {
	c.request(path, rule)
	c.require(!rule.NamesAnswer(), path,
		"a write is let through before the app answers it, so it has no status, redirect or response; remove them")
}
