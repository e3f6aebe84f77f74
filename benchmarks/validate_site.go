package benchmarks

import (
	"net/url"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

func (c *checker) copies(s Site) {
	c.require(len(s.Copies) == 0 || s.URL != "", "site/copies", "only a url site has copies; remove them")
	c.require(len(s.Copies) == 0 || !s.Parallel, "site/copies",
		"a trial has a copy to itself, while parallel shares the site; remove one of the two")
	origins := []string{match.Origin(s.URL)}
	for i, address := range s.Copies {
		if hasReference(address) {
			continue
		}
		path, origin := item("site/copies", i), match.Origin(address)
		if c.require(isWebAddress(address), path, "a copy is a web address with its scheme, such as http://127.0.0.1:3001") {
			c.require(!slices.Contains(origins, origin), path, "%s is listed twice; each copy needs its own host or port", origin)
			c.require(hasReference(s.URL) || pathOf(address) == pathOf(s.URL), path,
				"a copy needs the same path as url, since rules match whole paths")
		}
		origins = append(origins, origin)
	}
}

func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(u.Path, "/")
}

func (c *checker) login(t Task) {
	c.codes(t)
	login := t.Site.Login
	if login == nil {
		return
	}
	c.call("site/login/request", login.Request)
	c.require(login.Request == nil || login.Request.Command == nil, "site/login/request/command",
		"only a reset runs a command; log in with a request, steps or a state file")
}
