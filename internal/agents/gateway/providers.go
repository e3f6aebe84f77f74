package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/modelapi"
)

// vendor is a provider as the gateway serves it.
type vendor struct {
	modelapi.Vendor
	name string
	// mount is the path of its base URL at the gateway.
	mount string
	// version starts its paths. Some clients take it to be a part of the base URL.
	version string
}

var vendors = []vendor{
	{modelapi.Vendors[modelapi.OpenAI], modelapi.OpenAI, "/openai/v1", ""},
	{modelapi.Vendors[modelapi.Anthropic], modelapi.Anthropic, "/anthropic", "/v1"},
	{modelapi.Vendors[modelapi.Gemini], modelapi.Gemini, "/gemini", "/v1beta"},
}

// upstream is where one provider's calls really go.
type upstream struct {
	vendor
	base *url.URL
	key  string
	// digestKey is set behind a relay, where key is only the relay's. See [relayed].
	digestKey string
	// transport reaches base.
	transport http.RoundTripper
}

// Providers are those that forge's environment sets up.
type Providers struct {
	upstreams map[string]upstream
	// keys holds every real key, by its variable.
	keys map[string]string
}

// direct keeps a connection for each of many trials, so that no call waits for a handshake.
var direct = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 256, 256
	return t
}()

// FindProviders reads the addresses and keys. A provider is set up if it has either,
// since a local server needs no key.
func FindProviders(getenv func(string) string) (*Providers, error) {
	if socket := getenv(RelayVariable); socket != "" {
		return joinRelay(socket)
	}
	p := &Providers{upstreams: map[string]upstream{}, keys: map[string]string{}}
	for _, v := range vendors {
		u := upstream{vendor: v, transport: direct}
		for _, name := range v.KeyEnvs {
			key := strings.TrimSpace(getenv(name))
			if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
				return nil, fmt.Errorf("%s holds a character that no key has; set it again", name)
			}
			if key != "" {
				p.keys[name], u.key = key, key
			}
		}
		address := strings.TrimRight(strings.TrimSpace(getenv(v.BaseURLEnv)), "/")
		if address == "" && u.key == "" {
			continue
		}
		var err error
		u.base, err = url.Parse(cmp.Or(address, v.BaseURL))
		if err != nil || u.base.Host == "" || u.base.Scheme != "http" && u.base.Scheme != "https" || u.base.User != nil || u.base.RawQuery != "" {
			// The value is not shown: it may be a key in the wrong variable.
			return nil, fmt.Errorf("%s must be an address such as %s, with no password or query", v.BaseURLEnv, v.BaseURL)
		}
		p.upstreams[v.name] = u
	}
	if len(p.upstreams) == 0 {
		return nil, errors.New("the gateway has no provider to call; set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, " +
			"or a local server's address in OPENAI_BASE_URL (forge never reads .env by itself)")
	}
	return p, nil
}

// Secrets maps the variables that hold real keys to the keys, for redaction.
func (p *Providers) Secrets() map[string]string { return p.keys }

// minKey is the length from which a key is looked for inside other text. Local servers
// are given keys such as "x".
const minKey = 8

func (p *Providers) holdsKey(text string) bool {
	for _, key := range p.keys {
		if len(key) >= minKey && strings.Contains(text, key) {
			return true
		}
	}
	return false
}

// SplitEnv parts the variables that a command is to get into those that it may have as they
// are, and those that hold a real key under a name of their own. It leaves out those that
// the gateway sets itself.
func (p *Providers) SplitEnv(names []string, getenv func(string) string) (plain, withKey []string) {
	for _, name := range names {
		sets := func(v vendor) bool { return name == v.BaseURLEnv || slices.Contains(v.KeyEnvs, name) }
		switch {
		case slices.ContainsFunc(vendors, sets):
		case name == anthropicToken || p.holdsKey(getenv(name)):
			withKey = append(withKey, name)
		default:
			plain = append(plain, name)
		}
	}
	return plain, withKey
}

// anthropicToken is a credential that Anthropic's SDKs send beside the key.
const anthropicToken = "ANTHROPIC_AUTH_TOKEN"

// CheckCommand refuses a command that would be given a real key as an argument.
func (p *Providers) CheckCommand(args []string) error {
	if slices.ContainsFunc(args, p.holdsKey) {
		return errors.New("the agent's command holds a real API key, which the gateway is to keep from it; " +
			"have it read OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY")
	}
	return nil
}

// variables point the official SDKs at an endpoint. Those of a provider that is not set up
// do too, so that its SDK is told so and does not turn to the vendor. In the variables
// withKey, the stand-in takes the place of the real key.
func (p *Providers) variables(address, standIn string, withKey []string) (all []string) {
	for _, v := range vendors {
		all = append(all, v.BaseURLEnv+"=http://"+address+v.mount)
		for _, name := range v.KeyEnvs {
			all = append(all, name+"="+standIn)
		}
	}
	for _, name := range withKey {
		value := os.Getenv(name)
		if name == anthropicToken {
			value = standIn
		}
		for _, key := range p.keys {
			if len(key) >= minKey {
				value = strings.ReplaceAll(value, key, standIn)
			}
		}
		all = append(all, name+"="+value)
	}
	return all
}
