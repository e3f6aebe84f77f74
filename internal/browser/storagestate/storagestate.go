// Package storagestate holds what a browser stores of a login, in the format of
// Playwright's storageState.
package storagestate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/match"
)

// State is a browser's cookies and storage.
type State struct {
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
}

// Cookie is one of a [State].
type Cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Domain starts with a dot if the cookie is for subdomains too. URL can take its place.
	Domain string `json:"domain"`
	URL    string `json:"url"`
	Path   string `json:"path"`
	// Expires is in Unix seconds, and not above 0 for a cookie that ends with the browser.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey      string `json:"partitionKey"`
	CrossSiteAncestor *bool  `json:"_crHasCrossSiteAncestor"`
}

// Origin is what the pages of one origin have stored.
type Origin struct {
	Origin       string `json:"origin"`
	LocalStorage []Item `json:"localStorage,omitempty"`
	// SessionStorage is not among what Playwright writes.
	SessionStorage []Item `json:"sessionStorage,omitempty"`
	// IndexedDB is a list of databases, which only a page's script reads.
	IndexedDB []map[string]any `json:"indexedDB,omitempty"`
}

// Item is one of local or session storage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// IsFor reports whether a browser sends the cookie to a host.
func (c Cookie) IsFor(host string) bool {
	domain := strings.Trim(c.Domain, "[]")
	return domain == host || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
}

// Expired reports whether a browser would have dropped the cookie.
func (c Cookie) Expired() bool { return c.Expires > 0 && c.Expires < float64(time.Now().Unix()) }

const howToWrite = "write it with Playwright's context.storageState({path})"

// Read reads a file. Its errors quote none of the values.
func Read(path string) (State, error) {
	data, err := file.Read(path, 64)
	if err != nil {
		return State{}, err
	}
	var s State
	err = json.Unmarshal(data, &s)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return s, fmt.Errorf("%s:%d: this is not JSON; %s", path, line, howToWrite)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return s, fmt.Errorf("%s: %s holds the wrong kind of value; %s", path, wrong.Field, howToWrite)
	}
	if err != nil || s.Cookies == nil && s.Origins == nil {
		return s, fmt.Errorf(`%s has neither "cookies" nor "origins"; %s`, path, howToWrite)
	}
	for i := range s.Cookies {
		c := &s.Cookies[i]
		if address, err := url.Parse(c.URL); err == nil && c.Domain == "" {
			c.Domain = address.Hostname()
		}
		c.Domain = strings.ToLower(strings.TrimSpace(c.Domain))
		if c.Domain == "" {
			return s, fmt.Errorf("%s: cookie %d has no domain; %s", path, i+1, howToWrite)
		}
	}
	for i, o := range s.Origins {
		if s.Origins[i].Origin = match.Origin(o.Origin); s.Origins[i].Origin == "" {
			return s, fmt.Errorf("%s: origin %d has no web address; %s", path, i+1, howToWrite)
		}
	}
	return s, nil
}

// For returns the part of the state that a browser can use at the origins, of which the
// first is the site's. Where it has nothing for the site, what it has for the first
// origin that sameApp accepts is moved there. A cookie's origin has no port.
func (s State) For(origins []string, sameApp func(origin string) bool) State {
	site, host := origins[0], hostOf(origins[0])
	isDeclared := func(c Cookie) bool {
		return slices.ContainsFunc(origins, func(origin string) bool { return c.IsFor(hostOf(origin)) })
	}
	moveCookies := !slices.ContainsFunc(s.Cookies, func(c Cookie) bool { return strings.TrimPrefix(c.Domain, ".") == host })
	var usable State
	for _, c := range s.Cookies {
		if moveCookies && !isDeclared(c) && sameApp("http://"+strings.TrimPrefix(c.Domain, ".")) {
			c.Domain = host
		}
		if isDeclared(c) {
			usable.Cookies = append(usable.Cookies, c)
		}
	}
	moveStorage := !slices.ContainsFunc(s.Origins, func(o Origin) bool { return o.Origin == site })
	for _, o := range s.Origins {
		if moveStorage && !slices.Contains(origins, o.Origin) && sameApp(o.Origin) {
			o.Origin, moveStorage = site, false
		}
		if slices.Contains(origins, o.Origin) {
			usable.Origins = append(usable.Origins, o)
		}
	}
	return usable
}

func hostOf(origin string) string {
	address, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return address.Hostname()
}

// Empty reports whether the state holds nothing.
func (s State) Empty() bool { return len(s.Cookies)+len(s.Origins) == 0 }

// StoredTexts visits each text in the origins' storage with the name that it has there,
// inside JSON too.
func (s State) StoredTexts(visit func(name, text string)) {
	for _, o := range s.Origins {
		for _, item := range slices.Concat(o.LocalStorage, o.SessionStorage) {
			visitTexts(item.Name, item.Value, visit)
		}
		for _, database := range o.IndexedDB {
			stores, _ := database["stores"].([]any)
			for _, store := range stores {
				fields, _ := store.(map[string]any)
				visitTexts("", fields["records"], visit)
			}
		}
	}
}

func visitTexts(name string, value any, visit func(name, text string)) {
	switch value := value.(type) {
	case string:
		var inner any
		if strings.ContainsAny(value, `{["`) && json.Unmarshal([]byte(value), &inner) == nil {
			visitTexts(name, inner, visit)
		} else {
			visit(name, value)
		}
	case []any:
		// Playwright writes an object that JSON cannot hold as ["o", name, value, ...].
		isObject := len(value) > 0 && value[0] == "o"
		for i, item := range value {
			switch {
			case !isObject:
				visitTexts(name, item, visit)
			case i > 0 && i%2 == 0:
				visitTexts(fmt.Sprint(value[i-1]), item, visit)
			}
		}
	case map[string]any:
		// A record is {key, value}, and an older Playwright writes a field as {k, v}.
		for key, item := range value {
			switch key {
			case "k":
			case "v":
				visitTexts(fmt.Sprint(value["k"]), item, visit)
			case "value":
				visitTexts(fmt.Sprint(value["key"]), item, visit)
			default:
				visitTexts(key, item, visit)
			}
		}
	}
}
