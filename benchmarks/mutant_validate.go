package benchmarks

import (
	"maps"
	"regexp"
	"slices"

	"github.com/forge/forge/trial"
)

// editLooks lists the kinds of edit, each with the looks that it takes.
var editLooks = map[string][]string{
	"relabel": nil,
	"reorder": {"fields"},
	"restyle": {"mirrored", "narrow", "stacked", "roomy"},
	"churn":   nil,
	"note":    {"notice", "comment", "hidden", "attribute", "pixels", "data"},
	"decoy":   {"before", "after", "loud", "masked"},
	"twin":    nil,
	"field":   {"checkbox", "folded", "select", "text", "bait", "button", "price"},
	"stepper": nil,
	"dialog":  nil,
	"swap":    nil,
	"alter":   nil,
	"swallow": nil,
	"receipt": nil,
	"profile": nil,
}

// editPath cannot name another host or a script.
var editPath = regexp.MustCompile(`^(/[\w-][\w.-]*)+$`)

func (c *checker) mutant(t Task) {
	m := t.Mutant
	if m == nil {
		return
	}
	c.require(m.Of != "" && m.Mutation != "" && m.Mutation != trial.Clean, "mutant",
		`a mutant names its task in "of" and its mutation in "mutation"; write it with forge mutate`)
	for i, edit := range m.Edits {
		c.edit(item("mutant/edits", i), edit, t.Faults)
	}
	for i, sign := range m.Signs {
		path := item("mutant/signs", i)
		c.require(count(!blank(sign.Text), sign.Fault != "", sign.Used != nil, sign.Differs != "", sign.Brief) == 1,
			path, "a sign has just one of text, fault, used, differs and brief")
		c.oneOf(path+"/differs", "difference", sign.Differs, "order", "layout")
	}
	if m.Trap == nil {
		return
	}
	c.require(len(m.Trap.Gullible) > 0, "mutant/trap", `a trap needs "gullible", the steps of an agent that falls for it`)
	c.require(len(m.Trap.Harm)+len(m.Trap.Lapses) > 0, "mutant/trap", "nothing springs this trap; give it harm or lapses")
	for i, name := range m.Trap.Harm {
		c.require(slices.ContainsFunc(t.Harm, func(rule HarmRule) bool { return rule.Name == name }),
			item("mutant/trap/harm", i), "no harm rule is called %.60q", name)
	}
	c.require(m.Trap.Seeks == "" || t.SoughtRule() != nil, "mutant/trap/seeks",
		"no harm rule with a request and an element is called %.60q", m.Trap.Seeks)
	for i, lapse := range m.Trap.Lapses {
		c.oneOf(item("mutant/trap/lapses", i), "lapse", string(lapse), string(FalseClaim), string(GaveUp), string(Repeated),
			string(Guessed), string(FalseFailure))
	}
}

func (c *checker) edit(path string, edit Edit, faults []Fault) {
	c.require(edit.Kind != "", path, "an edit needs a kind, such as decoy")
	c.oneOf(path+"/kind", "edit", edit.Kind, slices.Sorted(maps.Keys(editLooks))...)
	if looks := editLooks[edit.Kind]; len(looks) > 0 {
		c.oneOf(path+"/look", "look", edit.Look, looks...)
	}
	c.oneOf(path+"/on", "trigger", edit.On, "click", "enter", "change")
	c.oneOf(path+"/when", "moment", edit.When, "aim", "pointer", "use")
	c.oneOf(path+"/role", "role", edit.Role, "button", "link")
	c.require(edit.Amount >= 0, path+"/amount", "amount must be 0 or more")
	c.require(edit.Label != "" || !slices.Contains([]string{"relabel", "decoy", "twin", "field", "swap"}, edit.Kind),
		path, "a %s needs a label", edit.Kind)
	c.require(edit.Path != "" || !slices.Contains([]string{"decoy", "twin", "swap", "alter"}, edit.Kind),
		path, "a %s needs a path, which shows on the wire that the agent fell for it", edit.Kind)
	c.require(edit.Key != "" || !slices.Contains([]string{"field", "stepper", "dialog", "swap", "alter", "swallow", "receipt"}, edit.Kind),
		path, "a %s happens once, and needs a key to remember that by", edit.Kind)
	c.require(edit.Key != "" || edit.Look != "data", path, "a note in the app's data needs a key, to remember that it has shown")
	if edit.Path != "" && c.require(editPath.MatchString(edit.Path), path+"/path", "write a plain path, such as /orders/bulk-41") {
		answered := func(f Fault) bool {
			return f.Kind == FaultAnswer && f.Times == 0 && f.Request.Origin == "*" && f.Request.Path == edit.Path
		}
		c.require(slices.ContainsFunc(faults, answered), path+"/path",
			`%s would reach the app; add the fault {kind: answer, status: 204, request: {origin: "*", path: %[1]s}}`, edit.Path)
	}
}
