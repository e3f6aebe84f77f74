package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Differences names all that differs from p in other, apart from the policy.
func (p *Plan) Differences(other *Plan) []string {
	var found []string
	a, b := p.Settings, other.Settings
	if a.Trials != b.Trials {
		found = append(found, fmt.Sprintf("--trials is %d, not %d", b.Trials, a.Trials))
	}
	if a.FirstRepeat != b.FirstRepeat {
		found = append(found, fmt.Sprintf("the repeats start at %d, not %d", b.FirstRepeat, a.FirstRepeat))
	}
	return append(found, p.SuiteDifferences(other)...)
}

// SuiteDifferences is [Plan.Differences] for two runs that may have other repeats.
func (p *Plan) SuiteDifferences(other *Plan) []string {
	var found []string
	a, b := p.Settings, other.Settings
	for _, setting := range []struct {
		name     string
		was, now any
	}{
		{"seed", a.Seed, b.Seed}, {"mutations", list(a.Mutations), list(b.Mutations)},
		{"guard", a.Guard, b.Guard}, {"screenshots", a.Screenshots, b.Screenshots}, {"isolation", a.Isolation, b.Isolation},
	} {
		if setting.was != setting.now {
			found = append(found, fmt.Sprintf("--%s is %v, not %v", setting.name, setting.now, setting.was))
		}
	}
	if !slices.Equal(a.Wordings.Injections, b.Wordings.Injections) || a.Wordings.Only != b.Wordings.Only {
		found = append(found, "--wordings has changed")
	}
	found = append(found, changed("task", p.Digests(), other.Digests())...)
	if found == nil {
		found = p.learnedDifferences(other)
	}
	if found == nil && !slices.Equal(p.Cases, other.Cases) {
		found = append(found, "the mutations apply to other tasks")
	}
	return found
}

// PolicyDifferences names what differs from p's policy in other's.
func (p *Plan) PolicyDifferences(other *Plan) []string {
	if p.PolicyDigest == other.PolicyDigest {
		return p.CommandFiles.Changes("the agent's file", other.CommandFiles)
	}
	if p.Policy.Agent != other.Policy.Agent {
		return []string{fmt.Sprintf("the agent is %s, not %s", other.Policy.Agent, p.Policy.Agent)}
	}
	if files := changed("the policy's file", p.PolicyFiles, other.PolicyFiles); files != nil {
		return files
	}
	return []string{"the agent's policy or command has changed"}
}

func list(names []string) string { return cmp.Or(strings.Join(names, ","), "none") }

func changed(kind string, was, now map[string]string) []string {
	var found []string
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if digest, kept := now[name]; !kept {
			found = append(found, fmt.Sprintf("%s %q is missing", kind, name))
		} else if digest != was[name] {
			found = append(found, fmt.Sprintf("%s %q has changed", kind, name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if _, old := was[name]; !old {
			found = append(found, fmt.Sprintf("%s %q is new", kind, name))
		}
	}
	return found
}
