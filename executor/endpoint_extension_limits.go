package executor

import (
	"net/url"
	"strings"

	"github.com/forge/forge/internal/browser/cdpproxy"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/match"
)

// reportUnsupported is the command by which js/extension/worker.js tells what it has refused.
const reportUnsupported = "Forge.reportUnsupported"

// modelHosts are the hosts at which Stagehand's extension calls its models.
var modelHosts = []string{
	"api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com", "api.groq.com", "api.cerebras.ai",
}

// providerHosts says which of those an extension may reach. Under the gateway a call there
// would escape the limits on cost, and carry a key that no provider knows.
func providerHosts(gateway bool) (open, closed []string) {
	if gateway {
		return []string{}, modelHosts
	}
	return modelHosts, []string{}
}

// extensionFlags let a browser run extensions, and reach only a socket of the endpoint's and
// some hosts. Unlike a proxy setting, these rules are beyond an extension's reach.
func extensionFlags(socketURL, endpointURL string, hosts []string) []string {
	socket, _ := url.Parse(socketURL) // forge made it
	rules := []string{"MAP " + socket.Host + " " + strings.TrimPrefix(endpointURL, "http://")}
	for _, host := range hosts {
		rules = append(rules, "MAP "+host+":443 "+host)
	}
	return []string{
		"--enable-unsafe-extension-debugging", "--disable-component-extensions-with-background-pages",
		"--no-proxy-server", "--host-resolver-rules=" + strings.Join(append(rules, "MAP * ~NOTFOUND"), ", "),
	}
}

// Unsupported says what forge last refused a client's extension for reasons of its own, if anything.
func (e *Endpoint) Unsupported() string { return read(e.s, func() string { return e.unsupported }) }

func (e *Endpoint) noteUnsupported(why string) {
	e.s.update(func() { e.unsupported = match.Cut(why, 300) })
}

func (e *Endpoint) takeUnsupported(c *cdpproxy.Command) {
	type params struct {
		Why string `json:"why"`
	}
	e.noteUnsupported(devtools.DecodeEach[params](c.Params).Why)
	c.Result = cdpproxy.Empty
}
