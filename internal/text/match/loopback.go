package match

import (
	"net/netip"
	"net/url"
	"strings"
)

// Loopback reports whether a host is this machine. It resolves no name, since a
// look-up would already send the name elsewhere.
func Loopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// OnThisMachine reports whether a web address has a [Loopback] host.
func OnThisMachine(address string) bool {
	u, err := url.Parse(Origin(address))
	return err == nil && Loopback(u.Hostname())
}
