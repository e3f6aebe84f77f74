// Package llm asks a language model for typed decisions, whoever serves it.
//
// A [Client] belongs to a run and a [Session] to one trial or repair. Errors
// are of three kinds: a [*Failure] is the model's own, a [*trial.LabError] is
// the provider's, and anything else is the context's.
package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/forge/forge/internal/text/modelapi"
)

// Settings tune a client. They are the options of a policy file.
type Settings struct {
	Temperature     *float64 `json:"temperature"`
	MaxOutputTokens int      `json:"max_output_tokens"`
	ReasoningEffort string   `json:"reasoning_effort"`
	// Format is how the endpoint is asked for JSON: json_schema, json_object,
	// text, or auto for the first of these that it accepts.
	Format string `json:"format"`
	// Corrections is how often a malformed decision is sent back.
	Corrections int `json:"corrections"`
	// Retries is how often a rate limit or an outage is waited out.
	Retries        int     `json:"retries"`
	TimeoutSeconds float64 `json:"timeout_seconds"`
	modelapi.Prices
	// BaseURLEnv and APIKeyEnv name other variables than the provider's usual
	// ones. The address is never in the file itself, so that a policy from a
	// stranger cannot send a key elsewhere.
	BaseURLEnv string `json:"base_url_env"`
	APIKeyEnv  string `json:"api_key_env"`
}

// DefaultSettings are the settings of a policy without options.
func DefaultSettings() Settings {
	return Settings{Format: "auto", Corrections: 2, Retries: 4, TimeoutSeconds: 60}
}

// Config is all that [New] needs.
type Config struct {
	// Model is "anthropic/NAME", "gemini/NAME" or "openai/NAME".
	Model    string
	Settings Settings
	Getenv   func(string) string
	// MaxCost is what all sessions together may spend, in US dollars. Zero is no limit.
	MaxCost float64
}

// Client talks to one model. It is safe for concurrent use.
type Client struct {
	service  service
	model    string
	settings Settings
	endpoint endpoint
	maxCost  float64
	// firstDelay is the first back-off, which tests shorten.
	firstDelay time.Duration

	mu      sync.Mutex
	spent   float64
	accepts accepts
}

// request is what a service's encoder reads.
type request struct {
	Conversation
	// menu is what the reply must choose from, in JSON. It is nil with a tool.
	menu     Menu
	model    string
	settings Settings
	accepts  accepts
}

func (r request) format() string {
	if r.menu == nil {
		return formatText
	}
	return r.accepts.format
}

func (r request) temperature() *float64 {
	if r.accepts.fixedTemperature {
		return nil
	}
	return r.settings.Temperature
}

// AddSpent counts dollars against the spending limit.
func (c *Client) AddSpent(cost float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent += cost
}

// New checks the configuration and returns a client. It sends nothing, and its
// errors are mistakes of the user's.
func New(c Config) (*Client, error) {
	service, model, _ := strings.Cut(c.Model, "/")
	if !Handles(c.Model) || strings.TrimSpace(model) == "" {
		return nil, fmt.Errorf("%q names no model; write anthropic/MODEL, gemini/MODEL or openai/MODEL", c.Model)
	}
	if err := c.Settings.check(services[service].formats); err != nil {
		return nil, err
	}
	if !(c.MaxCost >= 0) {
		return nil, fmt.Errorf("the spending limit is %v; it must be a number of dollars, or 0 for none", c.MaxCost)
	}
	if c.MaxCost > 0 && !c.Settings.Known() {
		return nil, modelapi.ErrNoPrices
	}
	a := findEndpoint(service, c.Settings, c.Getenv)
	if err := a.check(c); err != nil {
		return nil, err
	}
	client := &Client{
		service: services[service], model: model, settings: c.Settings, endpoint: a, maxCost: c.MaxCost, firstDelay: time.Second,
		// OpenAI's own address takes the new name from every model.
		accepts: accepts{format: c.Settings.Format, newLimitName: a.baseURL == ""},
	}
	if c.Settings.Format == "auto" {
		client.accepts.format = formatSchema
	}
	return client, nil
}

func (s Settings) check(formats []string) error {
	switch {
	case s.Format != "auto" && !slices.Contains(formats, s.Format):
		return fmt.Errorf("the option format is %q; use auto, %s", s.Format, strings.Join(formats, ", "))
	case s.Temperature != nil && (*s.Temperature < 0 || *s.Temperature > 2):
		return errors.New("the option temperature must be from 0 to 2")
	case s.Corrections < 0 || s.Retries < 0 || s.MaxOutputTokens < 0 || s.MaxOutputTokens > 1<<30:
		return errors.New("the options corrections, retries and max_output_tokens must be counts from 0")
	case s.TimeoutSeconds <= 0 || s.TimeoutSeconds > 86400:
		return errors.New("the option timeout_seconds must be above 0 and at most a day")
	}
	return s.Check()
}

// endpoint is where a model is served, with the variables that said so.
type endpoint struct {
	baseURL, baseURLEnv string
	key, keyEnv         string
}

func findEndpoint(service string, s Settings, getenv func(string) string) endpoint {
	a := endpoint{baseURLEnv: services[service].BaseURLEnv}
	for _, name := range services[service].KeyEnvs {
		if a.keyEnv == "" || getenv(name) != "" {
			a.keyEnv = name
		}
	}
	if s.BaseURLEnv != "" && s.BaseURLEnv != a.baseURLEnv {
		// The usual key is not for another endpoint to see.
		a = endpoint{baseURLEnv: s.BaseURLEnv}
	}
	a.keyEnv = cmp.Or(s.APIKeyEnv, a.keyEnv)
	if a.keyEnv != "" {
		a.key = strings.TrimSpace(getenv(a.keyEnv))
	}
	a.baseURL = strings.TrimRight(strings.TrimSpace(getenv(a.baseURLEnv)), "/")
	return a
}

func (a endpoint) check(c Config) error {
	if a.baseURL == "" && c.Settings.BaseURLEnv != "" {
		return fmt.Errorf("%s needs the endpoint's address in the variable %s, which is not set", c.Model, a.baseURLEnv)
	}
	if a.baseURL != "" {
		// The value is not shown: it may be a key in the wrong variable.
		u, err := url.Parse(a.baseURL)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
			return fmt.Errorf("%s must be an address such as http://127.0.0.1:8080/v1, with no password or query", a.baseURLEnv)
		}
	}
	// Local servers speak plain HTTP and take no key.
	local := strings.HasPrefix(c.Model, "openai/") && strings.HasPrefix(a.baseURL, "http://")
	switch {
	case a.key != "" || local && c.Settings.APIKeyEnv == "":
		return nil
	case a.keyEnv == "":
		return fmt.Errorf("%s needs a key; name the variable that holds it with the option api_key_env", c.Model)
	default:
		return fmt.Errorf("%s needs a key: set the variable %s (forge never reads .env by itself)", c.Model, a.keyEnv)
	}
}

// Secrets maps the variable that holds a configuration's key to the key, for
// redaction.
func Secrets(c Config) map[string]string {
	service, _, _ := strings.Cut(c.Model, "/")
	a := findEndpoint(service, c.Settings, c.Getenv)
	if a.key == "" {
		return nil
	}
	return map[string]string{a.keyEnv: a.key}
}
