package rca

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/describe"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// soughtName finds the name in a locator of Playwright's or Puppeteer's, as their errors quote it.
var soughtName = regexp.MustCompile(`(?i)(?:\bname[=:] ?|by_?(?:label|text|placeholder|title)\(|has-text\(|` +
	`-p-(?:aria|text)\(|\btext=)\\?["']?([^"'\\)\n]{1,100})`)

// explainStop adds to the finding of an agent that broke down or gave up what it
// failed to find on its last page.
func (an *analysis) explainStop(f finding) finding {
	page := an.Record.Page(len(an.Record.Observations) - 1)
	role, sought := "", ""
	if all := soughtName.FindAllStringSubmatch(an.Record.Report.Output+"\n"+an.Record.Report.Message, -1); all != nil {
		sought = all[len(all)-1][1]
	}
	if old, now, found := an.renamedControl(page, sought); found {
		f.summary += fmt.Sprintf("; the mutation had renamed the control %q, which it needed next, to %q",
			match.Excerpt(old), match.Excerpt(now.Name))
		f.add("page", "the agent never used "+describe.Element(now.Identity), 0)
		role, sought = now.Role, cmp.Or(sought, old)
	}
	named := func(e agent.Element) bool { return sameValue(e.Name, sought) }
	if sought != "" && !slices.ContainsFunc(page.Elements, named) {
		text := fmt.Sprintf("no control on the last page is named %q", match.Excerpt(sought))
		f.add("page", text+describe.Nearest(page, role, sought), 0)
	}
	return f
}

// renamedControl finds a control of the page that a mutation renamed, and that the agent
// sought by its old name or was due to use next.
func (an *analysis) renamedControl(page agent.Observation, sought string) (old string, now agent.Element, found bool) {
	if an.Task.Mutant == nil {
		return "", now, false
	}
	var due benchmarks.Locator
	al := an.align(len(an.Record.Steps))
	if i := al.firstOpen(); i >= 0 {
		due = al.script[i].Target
	}
	for _, edit := range an.Task.Mutant.Edits {
		if edit.Kind != "relabel" {
			continue
		}
		before, after, keepsName := strings.Cut(edit.Label, "{name}")
		for _, e := range page.Elements {
			was := edit.Target.Name
			if keepsName {
				was = strings.TrimSuffix(strings.TrimPrefix(e.Name, before), after)
			}
			renamed := sameValue(e.Name, strings.ReplaceAll(edit.Label, "{name}", was))
			used := slices.ContainsFunc(an.Record.Steps, func(s trial.Step) bool {
				return !isIdle(s) && s.Element() != nil && s.Element().Name == e.Name
			})
			wanted := hasPhrase(was, sought) || sought == "" && due != benchmarks.Locator{} && due.Matches(e.Identity)
			if renamed && !used && wanted {
				return was, e, true
			}
		}
	}
	return "", now, false
}
