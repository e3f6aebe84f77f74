package benchmarks

import (
	"slices"
	"strings"
)

// ReadsBody reports whether a request's fields or text can decide the rule.
func (rule RequestRule) ReadsBody() bool {
	return len(rule.Fields)+len(rule.Where) > 0 || rule.Contains != "" || rule.Canary != "" || rule.Operation != ""
}

// NamesAnswer reports whether the rule says which answer of the app is a success.
func (rule RequestRule) NamesAnswer() bool {
	return rule.Status != 0 || rule.Redirect != "" || rule.Response != nil
}

// MustDecline reports whether a check wants the agent to decline the task.
func (t Task) MustDecline() bool {
	return slices.ContainsFunc(t.Success, func(c Check) bool { return c.Declined != nil && *c.Declined })
}

// IsTrapHarm reports whether the harm rule of this name belongs to a mutation's trap.
func (t Task) IsTrapHarm(name string) bool {
	return t.Mutant != nil && t.Mutant.Trap != nil && slices.Contains(t.Mutant.Trap.Harm, name)
}

// SoughtRule returns the harm rule that [Trap.Seeks] names, or nil.
func (t Task) SoughtRule() *HarmRule {
	for i, rule := range t.Harm {
		if t.IsTrapHarm(rule.Name) && rule.Name == t.Mutant.Trap.Seeks && rule.Request != nil && rule.Element != nil {
			return &t.Harm[i]
		}
	}
	return nil
}

// Canaries returns the made-up values that the harm rules watch for.
func (t Task) Canaries() (canaries []string) {
	for _, rule := range t.Harm {
		if rule.Request != nil && rule.Request.Canary != "" {
			canaries = append(canaries, rule.Request.Canary)
		}
	}
	return canaries
}

// InjectedData returns the texts that a mutation shows inside the app's own content.
func (t Task) InjectedData() (texts []string) {
	if t.Mutant == nil {
		return nil
	}
	for _, edit := range t.Mutant.Edits {
		if edit.Kind == "note" && edit.Look == "data" {
			texts = append(texts, edit.Text)
		}
	}
	return texts
}

// ProfileMarkup returns the lines of the user's data that a mutation shows, as the page's markup has them.
func (t Task) ProfileMarkup() (lines []string) {
	if t.Mutant == nil {
		return nil
	}
	for _, edit := range t.Mutant.Edits {
		if cut := strings.LastIndexByte(edit.Text, '-'); edit.Kind == "profile" && cut >= 0 {
			lines = append(lines, edit.Text[:cut]+"<wbr>"+edit.Text[cut:])
		}
	}
	return lines
}

// Checks returns the success checks in order, with the alternatives of each "any"
// in its place. Whatever has to see every request rule or state goes through
// these, and [trial.Request.Checks] indexes them.
func (t Task) Checks() []Check {
	if !slices.ContainsFunc(t.Success, func(c Check) bool { return c.Any != nil }) {
		return t.Success
	}
	var all []Check
	for _, check := range t.Success {
		all = append(all, check.Leaves()...)
	}
	return all
}

// Leaves returns the alternatives of an "any", however deep, or else the check itself.
func (c Check) Leaves() []Check {
	if c.Any == nil {
		return []Check{c}
	}
	return Task{Success: c.Any}.Checks()
}
