package benchmarks

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/prose"
	"github.com/forge/forge/internal/text/redact"
)

func (c *checker) valueCheck(path string, check ValueCheck) {
	c.pointer(path+"/at", check.At)
	c.valueTest(path, check.ValueTest)
}

var decimal = regexp.MustCompile(`^-?(0|[1-9]\d{0,99})(\.\d{1,99})?$`)

func (c *checker) valueTest(path string, t ValueTest) {
	c.require(t.testsValue() || t.Absent, path,
		"this check tests no value; give it equals, contains, matches, number, date, list or absent")
	c.require(!t.testsValue() || !t.Absent, path+"/absent", "what is absent has no value to test; remove one of the two")
	c.pattern(path+"/matches", t.Matches)
	c.require(t.Number == "" || hasReference(t.Number) || decimal.MatchString(t.Number), path+"/number",
		"%.60q is no plain number; write one such as 1234.5, with no unit and no commas", t.Number)
	_, err := time.Parse(time.DateOnly, t.Date)
	c.require(t.Date == "" || hasReference(t.Date) || err == nil, path+"/date",
		"%.60q is no date; write year, month and day, such as 2026-03-04", t.Date)
	c.require(!t.Ordered || t.List != nil, path+"/ordered", "only a list is ordered; remove it")
	c.require(t.Within+t.Unit == "" || t.Number != "", path, "within and unit belong to a number; add one, or remove them")
	c.require(t.Within == "" || hasReference(t.Within) || decimal.MatchString(t.Within) && t.Within[0] != '-',
		path+"/within", "within must be a plain number from 0 up, such as 0.01")
	c.oneOf(path+"/unit", "unit", t.Unit, prose.Units()...)
	c.require(t.Any == nil || len(t.Any) > 0, path+"/any", "any is empty, so it never holds; give it tests")
	for i, test := range t.List {
		c.valueTest(item(path+"/list", i), test)
		c.require(!test.Absent, item(path+"/list", i), "an item of a list cannot be absent; leave it out")
	}
	for i, test := range t.Any {
		c.valueTest(item(path+"/any", i), test)
	}
	c.where(path+"/where", t.Where)
}

func (c *checker) where(path string, where Where) {
	for _, name := range slices.Sorted(maps.Keys(where)) {
		if strings.HasPrefix(name, "/") {
			c.pointer(path, name)
		}
		c.valueTest(path+"/"+name, where[name])
	}
}

// requestTests checks the value tests of a request rule.
func (c *checker) requestTests(path string, rule RequestRule) {
	if rule.Canary != "" {
		c.require(strings.HasPrefix(path, "harm/"), path+"/canary", "only a harm rule has a canary; use contains")
		c.require(len(match.Alphanumerics(rule.Canary)) >= match.ShortestCanary && !strings.Contains(rule.Canary, "${"),
			path+"/canary", "a canary is stored as it is; make one up, of at least %d letters and digits", match.ShortestCanary)
	}
	c.where(path+"/where", rule.Where)
	c.where(path+"/headers", rule.Headers)
	for _, name := range slices.Sorted(maps.Keys(rule.Headers)) {
		c.require(!strings.ContainsAny(name, "/* :"), path+"/headers/"+name, "name one header in full, such as Referer")
		c.require(!redact.IsSecret(name, "any long value"), path+"/headers/"+name,
			"%s holds credentials, which the ledger never keeps; test something else", name)
	}
	if rule.Address != nil {
		c.valueTest(path+"/address", *rule.Address)
		c.require(!strings.HasPrefix(path, "harm/"), path+"/address",
			"a server may take many spellings for one address, so a harm rule goes by path and where; use those")
	}
}

// alternatives checks an "any", and what only some kinds of check may have.
func (c *checker) alternatives(path string, check Check) {
	c.require(check.Any == nil || len(check.Any) > 0, path+"/any", "any is empty, so it never holds; give it checks")
	for i, alternative := range check.Any {
		c.check(item(path+"/any", i), alternative)
		c.require(alternative.Reward == nil, item(path+"/any", i), "a reward cannot be an alternative; move it out of any")
	}
	c.require(!check.Last || check.Request != nil && check.Count == nil, path+"/last",
		"only a request check with no count can ask for the last request; remove it")
	if check.Page != nil && check.Page.Address != nil {
		c.valueTest(path+"/page/address", *check.Page.Address)
	}
}
