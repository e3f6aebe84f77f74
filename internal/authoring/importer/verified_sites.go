package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/match"
)

// verifiedSite is one of WebArena's sites.
type verifiedSite struct {
	name, address string
	// loginHeader signs a request in, on the benchmark's own images.
	loginHeader string
	// loginPage has a form with these names for its user field and its button.
	loginPage, userField, button string
	user, password               string
}

func (s verifiedSite) placeholder() string { return "__" + strings.ToUpper(s.name) + "__" }

// verifiedSites start with those that can only be signed in to as a task's own site.
type verifiedSites []verifiedSite

// readVerifiedSites takes addresses and accounts from the benchmark's configuration, where
// there is one. The default addresses are those of its containers.
func readVerifiedSites(root string) (verifiedSites, error) {
	sites := verifiedSites{
		{name: "shopping_admin", address: "http://localhost:7780/admin", loginHeader: "X-M2-Admin-Auto-Login"},
		{name: "shopping", address: "http://localhost:7770", loginHeader: "X-M2-Customer-Auto-Login"},
		{name: "reddit", address: "http://localhost:9999", loginPage: "/login", userField: "Username", button: "Log in"},
		{name: "gitlab", address: "http://localhost:8023", loginPage: "/users/sign_in", userField: "Username or email", button: "Sign in"},
		{name: "map", address: "http://localhost:3030"},
		{name: "wikipedia", address: "http://localhost:8888"},
	}
	for _, name := range []string{filepath.Join("examples", "configs", "config.example.json"), "config.json"} {
		name = filepath.Join(root, name)
		data, err := file.Read(name, 1)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = sites.configure(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be used: %w", name, err)
		}
	}
	return sites, nil
}

func (sites verifiedSites) configure(data []byte) error {
	var config struct {
		Environments map[string]struct {
			URLs        []string `json:"urls"`
			Active      int      `json:"active_url_idx"`
			Credentials struct{ Username, Password string }
		}
	}
	if err := json.Unmarshal(data, &config); err != nil {
		return err
	}
	for key, given := range config.Environments {
		i := slices.IndexFunc(sites, func(s verifiedSite) bool { return key == s.placeholder() || key == s.name })
		if i < 0 {
			continue
		}
		if given.Credentials.Username != "" {
			sites[i].user, sites[i].password = given.Credentials.Username, given.Credentials.Password
		}
		if len(given.URLs) == 0 {
			continue
		}
		if given.Active < 0 || given.Active >= len(given.URLs) || match.Origin(given.URLs[given.Active]) == "" {
			return fmt.Errorf("the active url of %s is missing, or no web address", key)
		}
		sites[i].address = strings.TrimRight(given.URLs[given.Active], "/")
	}
	return nil
}

// render fills in the address of each site.
func (sites verifiedSites) render(text string) string {
	for _, site := range sites {
		text = strings.ReplaceAll(text, site.placeholder(), site.address)
	}
	return text
}

// cut splits an address after the placeholder that it starts with.
func (sites verifiedSites) cut(address string) (site verifiedSite, rest string, ok bool) {
	for _, site := range sites {
		if rest, ok := strings.CutPrefix(address, site.placeholder()); ok {
			return site, rest, true
		}
	}
	return verifiedSite{}, address, false
}

// siteFor makes one of the named sites the task's own, and signs in to all of them.
func (sites verifiedSites) siteFor(names []string) (benchmarks.Site, error) {
	for _, name := range names {
		if !slices.ContainsFunc(sites, func(s verifiedSite) bool { return s.name == name }) {
			return benchmarks.Site{}, fmt.Errorf("its site %.60q is not known", name)
		}
	}
	var site benchmarks.Site
	var login benchmarks.Login
	for _, s := range sites {
		if !slices.Contains(names, s.name) {
			continue
		}
		isOwn := site.URL == ""
		if isOwn {
			site.URL = s.address
		} else {
			site.Origins = append(site.Origins, match.Origin(s.address))
		}
		switch {
		case s.user == "":
		case s.loginHeader != "" && isOwn:
			login.Headers = map[string]string{s.loginHeader: s.user + ":" + s.password}
			site.Login = &login
		case s.loginHeader != "":
			return site, fmt.Errorf("it needs login headers for two sites, and %s is the second", s.name)
		case s.loginPage != "":
			login.Steps = append(login.Steps, s.loginSteps()...)
			site.Login = &login
		}
	}
	return site, nil
}

func (s verifiedSite) loginSteps() []benchmarks.Step {
	return []benchmarks.Step{
		{Action: agent.Action{Kind: agent.Navigate, URL: s.address + s.loginPage}},
		{Action: agent.Action{Kind: agent.Type, Text: &s.user}, Target: benchmarks.Locator{Name: s.userField}},
		{Action: agent.Action{Kind: agent.Type, Text: &s.password}, Target: benchmarks.Locator{Name: "Password"}},
		{Action: agent.Action{Kind: agent.Click}, Target: benchmarks.Locator{Role: "button", Name: s.button}},
	}
}
