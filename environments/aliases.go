package environments

import (
	"net"
	"slices"
	"strings"
)

// localNames are the names by which a script may call an app on this machine.
var localNames = []string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}

// Aliases returns the site's origin in this trial, and the others that a script may know
// it by: those of its copies, and each with the other names of this machine.
func (e *Env) Aliases() (origin string, others []string) {
	addresses := []string{e.origin}
	if e.task.Site.URL != "" {
		addresses = e.task.Site.Addresses()
	}
	for _, address := range addresses {
		site, err := parseAddress(address)
		if err != nil {
			continue // Open has refused it
		}
		others = append(others, originOf(site))
		if !slices.Contains(localNames, site.Hostname()) {
			continue
		}
		for _, name := range localNames {
			host := strings.TrimSuffix(net.JoinHostPort(name, site.Port()), ":")
			others = append(others, site.Scheme+"://"+host)
		}
	}
	return e.origin, slices.DeleteFunc(others, e.declared)
}
