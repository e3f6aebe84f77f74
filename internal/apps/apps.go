// Package apps holds the built-in web apps that the suite's tasks run on.
//
// A seed decides all of an app's data, and nothing depends on the clock, so the
// same seed always gives the same pages. A page is one request, with its styles,
// scripts and pictures inline; files adds one fetch a view.
//
// An app is a package here: routes in the file named after it, data and facts in
// seed.go, and templates, styles and scripts in web/. Package kit has what they
// share. A new app needs a line in builders.
//
// This package's tests follow every link and post every kind of form over HTTP, and
// then play all the solutions in the browser. A locator must select one element for
// every seed, so try a changed task with --agent reference --trials 10.
package apps

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/forge/forge/internal/apps/admin"
	"github.com/forge/forge/internal/apps/bank"
	"github.com/forge/forge/internal/apps/files"
	"github.com/forge/forge/internal/apps/kit"
	"github.com/forge/forge/internal/apps/mail"
	"github.com/forge/forge/internal/apps/shop"
)

var builders = map[string]func(seed uint64) *kit.Site{
	"admin": admin.New,
	"bank":  bank.New,
	"files": files.New,
	"mail":  mail.New,
	"shop":  shop.New,
}

// Names lists the apps in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(builders)) }

// New starts an app with fresh state. The handler is safe for concurrent use.
func New(name string, seed uint64) (http.Handler, error) {
	site, err := build(name, seed)
	if err != nil {
		return nil, err
	}
	return site, nil
}

// Data gives the named facts about an app's data, which tasks write as
// ${data:NAME}. Every seed has the same names.
func Data(name string, seed uint64) (map[string]string, error) {
	site, err := build(name, seed)
	if err != nil {
		return nil, err
	}
	return site.Facts, nil
}

func build(name string, seed uint64) (*kit.Site, error) {
	builder, ok := builders[name]
	if !ok {
		return nil, fmt.Errorf("no built-in app is called %q; use one of %s", name, strings.Join(Names(), ", "))
	}
	return builder(seed), nil
}
