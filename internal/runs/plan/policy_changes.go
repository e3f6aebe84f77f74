package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/redact"
)

// PolicyChange is a setting in which two policies differ. A long value is cut down to
// where it differs.
type PolicyChange struct {
	Setting   string `json:"setting"`
	Base      string `json:"base"`
	Candidate string `json:"candidate"`
}

// PolicyChanges lists the settings in which the candidate's policy differs from p's.
func (p *Plan) PolicyChanges(candidate *Plan) []PolicyChange {
	// An agent of another kind has other options, whose defaults would all be listed.
	withDefaults := p.Policy.Agent == candidate.Policy.Agent
	was, now := p.policySettings(withDefaults), candidate.policySettings(withDefaults)
	both := maps.Clone(was)
	maps.Copy(both, now)
	var changes []PolicyChange
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if was[name] != now[name] {
			a, b := excerpts(was[name], now[name])
			changes = append(changes, PolicyChange{name, cmp.Or(a, "not set"), cmp.Or(b, "not set")})
		}
	}
	if changes == nil && p.PolicyDigest != candidate.PolicyDigest && p.holdsSecret() {
		return []PolicyChange{{"a secret", shortDigest(p.PolicyDigest), shortDigest(candidate.PolicyDigest)}}
	}
	return changes
}

func (p *Plan) holdsSecret() bool {
	data, _ := json.Marshal(p.Policy) // it was read from JSON, or is about to be written as JSON
	return redact.Markers(string(data)) != nil
}

// policySettings flattens the policy by its JSON, so that a new field needs no line here.
func (p *Plan) policySettings(withDefaults bool) map[string]string {
	settings := map[string]string{}
	if withDefaults && p.Policy.Agent == "baseline" {
		for _, option := range agent.BaselineOptions() {
			settings[option.Name] = fmt.Sprint(option.Default)
		}
	}
	policy := p.Policy
	policy.Version, policy.Options, policy.Command, policy.Files = 0, nil, nil, nil
	policy.Guard.Mode = p.Settings.Guard
	var fields map[string]any
	data, _ := json.Marshal(policy)   // without its options, it holds only strings and numbers
	_ = json.Unmarshal(data, &fields) // it was just encoded
	flatten(settings, "", p.Policy.Options)
	flatten(settings, "", fields)
	settings["command"] = strings.Join(p.Policy.Command, " ")
	for _, files := range []map[string]string{p.PolicyFiles, p.CommandFiles.Code, p.CommandFiles.Data} {
		for name, digest := range files {
			settings["file "+name] = shortDigest(digest)
		}
	}
	for name, value := range settings {
		// A secret's number depends on the plan's other secrets, and a line break would show as a space.
		settings[name] = strings.ReplaceAll(numberedSecret.ReplaceAllString(value, redact.Hidden), "\n", `\n`)
	}
	return settings
}

var numberedSecret = regexp.MustCompile(`\[redacted:\d+\]`)

func shortDigest(digest string) string { return fmt.Sprintf("digest %.8s", digest) }

func flatten(into map[string]string, prefix string, fields map[string]any) {
	for name, value := range fields {
		switch value := value.(type) {
		case map[string]any:
			flatten(into, prefix+name+".", value)
		case string:
			into[prefix+name] = value
		default:
			data, _ := json.Marshal(value) // options are JSON values
			into[prefix+name] = string(data)
		}
	}
}

// excerpts cuts two texts down to the words around their first difference.
func excerpts(a, b string) (string, string) {
	const length, lead = 60, 12
	first, second := []rune(a), []rune(b)
	start := 0
	for start < min(len(first), len(second)) && first[start] == second[start] {
		start++
	}
	before := first[max(0, start-lead):start]
	start -= len(before)
	if start > 0 {
		start += slices.IndexFunc(before, unicode.IsSpace) + 1 // a whole word, if one begins here
	}
	if max(len(first), len(second)) <= length {
		start = 0
	}
	cut := func(text []rune) string {
		part := string(text[start:min(len(text), start+length)])
		if start > 0 {
			part = "…" + part
		}
		if len(text) > start+length {
			part += "…"
		}
		return part
	}
	return cut(first), cut(second)
}
