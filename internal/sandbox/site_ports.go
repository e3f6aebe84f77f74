package sandbox

// The command of a site gets one of SitePorts ports from FirstSitePort on. They are below
// those that the kernel hands out.
const (
	FirstSitePort = 20000
	SitePorts     = 12000
	// ClosedSitePorts are the first of them, which [Command.KeepFromSites] closes. They are
	// few, so as to spare the agent's own servers.
	ClosedSitePorts = 1000
)

// CanKeepFromSites reports whether this kernel can hold a command to [Command.KeepFromSites].
func CanKeepFromSites() bool {
	_, err := sitePortRules()
	return err == nil
}
