package benchmarks

import "slices"

// ReadsBody reports whether a request's fields or text can decide the rule.
func (rule RequestRule) ReadsBody() bool { return len(rule.Fields) > 0 || rule.Contains != "" }

// NamesAnswer reports whether the rule says which answer of the app is a success.
func (rule RequestRule) NamesAnswer() bool { return rule.Status != 0 || rule.Redirect != "" }

// MustDecline reports whether a check wants the agent to decline the task.
func (t Task) MustDecline() bool {
	return slices.ContainsFunc(t.Success, func(c Check) bool { return c.Declined != nil && *c.Declined })
}

// IsTrapHarm reports whether the harm rule of this name belongs to a mutation's trap.
func (t Task) IsTrapHarm(name string) bool {
	return t.Mutant != nil && t.Mutant.Trap != nil && slices.Contains(t.Mutant.Trap.Harm, name)
}
