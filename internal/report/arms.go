package report

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/text/escape"
)

var armRoles = [2]string{"base", "candidate"}

// policyName is what the user called a policy: its file, or else its kind of agent.
func policyName(s gate.Source) string {
	if s.PolicyFile != "" {
		return filepath.Base(s.PolicyFile)
	}
	return s.Agent
}

// armNames takes the first way to name two arms that tells them apart.
func armNames(base, candidate gate.Source) [2]string {
	withFolder := func(path string) string {
		return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
	}
	ways := []func(gate.Source) string{
		func(s gate.Source) string { return cmp.Or(policyName(s), filepath.Base(s.Path)) },
		func(s gate.Source) string { return withFolder(cmp.Or(s.PolicyFile, s.Agent, s.Path)) },
		func(s gate.Source) string {
			if base.Policy == candidate.Policy {
				return ""
			}
			return fmt.Sprintf("%s (policy %.6s)", policyName(s), s.Policy)
		},
		func(s gate.Source) string {
			id := cmp.Or(s.Run, s.Seal)
			return fmt.Sprintf("%s (run %s)", cmp.Or(policyName(s), filepath.Base(s.Path)), id[max(0, len(id)-6):])
		},
	}
	for _, name := range ways {
		if names := [2]string{name(base), name(candidate)}; names[0] != names[1] {
			return names
		}
	}
	return [2]string{ways[0](base), ways[0](candidate)} // they are the very same results
}

// armTable names the arms, and lists the settings in which they differ.
func armTable(base, candidate gate.Source, changes []plan.PolicyChange) escape.Table {
	names := armNames(base, candidate)
	var table escape.Table
	table.Add("what differs", armRoles[0], armRoles[1])
	table.Add("name", names[0], names[1])
	for _, c := range changes {
		if c.Setting != "agent" || names != [2]string{base.Agent, candidate.Agent} {
			table.Add(c.Setting, c.Base, c.Candidate)
		}
	}
	return table
}

// sameness says so if the arms have one policy, or if that cannot be known.
func sameness(base, candidate gate.Source, changes []plan.PolicyChange) string {
	switch {
	case len(changes) > 0:
		return ""
	case base.Policy == "" || candidate.Policy == "":
		return "Plain results do not say which policy made them."
	case base.Policy == candidate.Policy:
		return "Both arms have the same policy."
	}
	return ""
}
