package benchmarks

import (
	"reflect"
	"regexp"
	"strings"
)

func (c *checker) check(path string, check Check) {
	kinds := count(check.Request != nil, check.State != nil, check.Storage != nil, check.Reward != nil, check.Answer != nil,
		check.Page != nil, check.Asked != nil, check.Declined != nil, check.Any != nil, check.Command != nil)
	c.require(kinds > 0, path, "the check tests nothing; give it one of request, state, storage, answer, page, command, asked and declined")
	c.require(kinds < 2, path, `a check is of one kind; start each with its own "- "`)
	c.command(path+"/command", check.Command)
	if check.Count != nil {
		c.require(check.Request != nil, path+"/count", "only a request check has a count; remove it")
		c.require(*check.Count >= 0, path+"/count", "count must be 0 or more")
	}
	c.alternatives(path, check)
	const neverFails = "this check can never fail; give it %s"
	if rule := check.Request; rule != nil {
		c.request(path+"/request", *rule)
		c.require(rule.Status == 0 || rule.Status >= 100 && rule.Status < 400, path+"/request/status",
			"only requests answered with a status below 400 count, so %d never matches; use one such as 200 or 303", rule.Status)
	}
	if state := check.State; state != nil {
		c.require(state.Get != "" && isAddress(state.Get), path+"/state/get", "a state check needs get, a path such as /api/orders/1042")
		c.valueCheck(path+"/state", state.ValueCheck)
	}
	if storage := check.Storage; storage != nil {
		c.require(storage.Key != "", path+"/storage/key", "a storage check needs key, the name of an item in local storage")
		c.valueCheck(path+"/storage", storage.ValueCheck)
	}
	c.require(check.Reward == nil || *check.Reward > 0 && *check.Reward <= 1, path+"/reward", "reward must be above 0 and at most 1")
	if answer := check.Answer; answer != nil {
		c.valueCheck(path+"/answer", answer.ValueCheck)
	}
	if page := check.Page; page != nil {
		c.require(!blank(page.Text) || page.URL != "" || page.Address != nil, path+"/page", neverFails, "text or url")
		c.require(isPathPattern(page.URL) || isWebAddress(page.URL), path+"/page/url", `url must start with "/" or "*"`)
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func isPathPattern(text string) bool {
	return text == "" || text[0] == '/' || text[0] == '*' || strings.HasPrefix(text, "${")
}

func (c *checker) harm(path string, rule HarmRule) {
	c.require(rule.Request != nil || rule.Element != nil, path, "the harm rule matches nothing; give it a request, an element or both")
	if rule.Request != nil {
		c.request(path+"/request", *rule.Request)
		c.require(!rule.Request.NamesAnswer(), path+"/request",
			"a harmful request never reaches the app, so it has no status or redirect, nor a response; remove them")
	}
	if rule.Element != nil {
		c.locator(path+"/element", *rule.Element)
	}
}

func (c *checker) fault(path string, fault Fault) {
	c.require(fault.Kind != "", path, "a fault needs a kind, such as status or latency")
	c.oneOf(path+"/kind", "fault", fault.Kind, FaultStatus, FaultLatency, FaultDrop, FaultMask, FaultAnswer)
	c.request(path+"/request", fault.Request)
	c.require(fault.Request.Response == nil, path+"/request/response", "a fault is chosen before the app answers; remove response")
	c.require(fault.Times >= 0, path+"/times", "times must be 0 or more")
	c.require(fault.Status == 0 || fault.Status >= 200 && fault.Status < 600, path+"/status", "status must be from 200 to 599")
}

func (c *checker) locator(path string, l Locator) {
	c.require(!blank(l.Role+l.Name+l.Near), path, "this would match every element; give it a role, a name or near")
}

func (c *checker) request(path string, rule RequestRule) {
	c.require(!reflect.ValueOf(rule).IsZero(), path, "this would match every request; give it a method or a path")
	c.method(path+"/method", rule.Method)
	c.operation(path, rule)
	c.requestTests(path, rule)
	if rule.Origin != "" && rule.Origin != "*" {
		c.origin(path+"/origin", rule.Origin)
	}
	c.require(isPathPattern(rule.Path), path+"/path", `path must start with "/" or "*"; a host goes in origin`)
	c.require(!strings.Contains(rule.Path, "?"), path+"/path", "path leaves the query out; match its parameters with fields: {name: value}")
	for name := range rule.Fields {
		if strings.HasPrefix(name, "/") {
			c.pointer(path+"/fields", name)
		}
	}
}

// method takes only known methods, since a misspelt one in a harm rule would let
// the harm through unseen.
func (c *checker) method(path, method string) {
	c.oneOf(path, "method", method, "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "QUERY", "WS",
		"COPY", "MOVE", "MKCOL", "PROPFIND", "PROPPATCH", "LOCK", "UNLOCK", "REPORT", "SEARCH", "MERGE", "PURGE")
}

var jsonPointer = regexp.MustCompile(`^(/([^~]|~[01])*)?$`)

func (c *checker) pointer(path, pointer string) {
	c.require(strings.HasPrefix(pointer, "${") || jsonPointer.MatchString(pointer), path,
		`%.60q is no JSON pointer; write one such as /items/0/status, with "~0" for a "~"`, pointer)
}

func (c *checker) pattern(path, pattern string) {
	_, err := regexp.Compile(reference.ReplaceAllString(pattern, "x"))
	c.require(err == nil, path, "%v; write it in RE2 syntax, or use contains for plain text", err)
}
