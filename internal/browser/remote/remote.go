// Package remote obtains browsers that run elsewhere: at any CDP address, or
// rented from Solari.
package remote

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
)

const solariName = "solari"

// Named returns the remote browser that a value of --browser, or else
// FORGE_BROWSER, names. It is empty if they name a program or nothing.
func Named(flag string) string {
	name := cmp.Or(flag, os.Getenv("FORGE_BROWSER"))
	scheme, _, isURL := strings.Cut(name, "://")
	if name == solariName || isURL && slices.Contains([]string{"ws", "wss", "http", "https"}, strings.ToLower(scheme)) {
		return name
	}
	return ""
}

// Describe names a remote browser without any credential.
func Describe(name string) string {
	if name == solariName {
		return "Solari"
	}
	if u, err := url.Parse(name); err == nil {
		return "the remote browser at " + u.Host
	}
	return "a remote browser"
}

// Lease is the use of one remote browser.
type Lease struct {
	// Address is where to connect.
	Address string
	// Secrets are the credentials that came with it, Address among them.
	Secrets []string
	// Release gives the browser back, even after ctx has ended.
	Release func() error
}

// Acquire leases the browser that [Named] returned. No error holds a credential.
func Acquire(ctx context.Context, name string) (Lease, error) {
	if name == solariName {
		return solari{cmp.Or(os.Getenv("SOLARI_BASE_URL"), solariURL), os.Getenv("SOLARI_API_KEY")}.acquire(ctx)
	}
	return Lease{Address: name, Secrets: credentialsIn(name), Release: func() error { return nil }}, nil
}

// credentialsIn returns an address, and each part that is long enough to be a token.
func credentialsIn(address string) []string {
	const shortest = 12
	secrets := []string{address}
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		parts := append(strings.Split(u.Path, "/"), password)
		for _, values := range u.Query() {
			parts = append(parts, values...)
		}
		slices.Sort(parts)
		secrets = append(secrets, slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortest })...)
	}
	return secrets
}
