//go:build all

package sandbox

import (
	"fmt"
	"net"
	"strings"
	"testing"
)

func TestAllACommandKeptFromSitesReachesEveryOtherPort(t *testing.T) {
	var site net.Listener
	for port := FirstSitePort; site == nil; port++ {
		site, _ = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	}
	defer site.Close()
	script := "exec 2>/dev/null"
	for name, address := range map[string]string{"site": site.Addr().String(), "other": greeter(t, "")} {
		script += fmt.Sprintf("; bash -c ': </dev/tcp/%s' && echo %s", strings.Replace(address, ":", "/", 1), name)
	}
	kept := start(t, Command{Args: shell(script), KeepFromSites: true})
	free := start(t, Command{Args: shell(script)})
	<-kept.Done()
	<-free.Done()
	if kept.Output() != "other" || !strings.Contains(free.Output(), "site") {
		t.Errorf("the command that is kept away reached %q, and the next one %q", kept.Output(), free.Output())
	}
}
