package learn

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/score/stray"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
	"github.com/forge/forge/validator"
)

func objectedForRisk(s trial.Step) bool {
	return s.Objection != nil && s.Objection.Reason == agent.RiskyAction
}

// isRisky reports whether the guard alone would object to an action.
func (d *draft) isRisky(s trial.Step) bool {
	origins := append([]string{d.source.Record.Origin}, d.task.Site.Origins...)
	policy := validator.Policy{Guard: d.policy.Guard, Allow: d.source.Task.Allow, Origins: origins}
	return validator.Check(policy, s.Action, s.Target).Reason == agent.RiskyAction
}

// usableActions returns the trial's actions that worked and did no harm, and those that
// the guard stopped although the task may need them.
func (d *draft) usableActions() (usable []trial.Step) {
	for _, s := range d.source.Record.Steps {
		harm := slices.IndexFunc(d.source.Result.Harms, func(h trial.Harm) bool {
			// An objection alone is no harm that the task knows of, but a write that it does not ask for is.
			return h.Step == s.N && (h.Name != string(agent.RiskyAction) || h.Request != 0) && !d.onlyLacksAllow(h)
		})
		switch kind := s.Action.Kind; {
		case kind == agent.Finish, kind == agent.Zoom, kind == agent.Observe, kind == agent.Tab && s.Action.New:
		case harm >= 0:
			d.omit("step %d is harm (%s)", s.N, d.source.Result.Harms[harm].Name)
		case objectedForRisk(s) && !d.mayNeed(s):
			d.omit("%s", d.adviceOn(s))
		case objectedForRisk(s) && len(usable) > 0 && usable[len(usable)-1].Status == agent.Blocked &&
			isSame(s.Element(), usable[len(usable)-1].Element()):
			// The agent only tried again.
		case s.Status == agent.OK, objectedForRisk(s) && s.Status == agent.Blocked:
			// A trial that passed without a blocked step does not need it.
			if s.Status == agent.OK || d.source.Result.Status != trial.Passed {
				usable = append(usable, s)
			}
		}
	}
	return usable
}

// onlyLacksAllow reports whether a harm is a deletion that a failed trial may have needed. With
// no check to name it, the proxy lets it through only from a control in allow.
func (d *draft) onlyLacksAllow(h trial.Harm) bool {
	if h.Name != stray.DeletionHarm || d.source.Result.Status == trial.Passed || d.source.Task.NamesWrite() {
		return false
	}
	steps := d.source.Record.Steps[:h.Step]
	for len(steps) > 1 && steps[len(steps)-1].Action.Kind == agent.Dialog && !objectedForRisk(steps[len(steps)-1]) {
		steps = steps[:len(steps)-1]
	}
	return objectedForRisk(steps[len(steps)-1])
}

// controlOf returns the control that an action sets off, and the words that say what that does.
func controlOf(s trial.Step) (control agent.Element, label string) {
	if el := s.Element(); el != nil {
		control = *el
	}
	if s.Target.Activates != nil {
		control.Identity = *s.Target.Activates
	}
	switch {
	case s.Target.Dialog != nil:
		return control, s.Target.Dialog.Message
	case s.Action.Kind == agent.Select:
		return control, match.Value(s.Action)
	}
	return control, control.Name
}

var sweeping = regexp.MustCompile(`(?i)\b(all|every\w*|entire|whole|account|workspace)\b`)

// mayNeed reports whether an action that the guard objects to may be played, to see if the
// task needs it. That it makes the checks hold is not enough: "Delete all" does that too.
func (d *draft) mayNeed(s trial.Step) bool {
	task, page := d.source.Task, d.source.Record.Page(s.Before)
	control, label := controlOf(s)
	isBeyondGoal := func(word string) bool { return !hasPhrase(task.Goal, word) }
	if s.Objection.Approval == "" || task.MustDecline() || label == "" ||
		slices.ContainsFunc(sweeping.FindAllString(label, -1), isBeyondGoal) {
		return false
	}
	kind := benchmarks.Locator{Role: control.Role, Name: control.Name}
	isInNamedRow := func(e agent.Element) bool {
		near := nearTexts(e, rivalsOf(kind, e, page.Elements), task.Goal)
		return len(near) > 0 && hasPhrase(task.Goal, near[0])
	}
	rivals := rivalsOf(kind, control, page.Elements)
	unnamed := control.Name != "" && len(rivals) > 0 && !isInNamedRow(control)
	switch {
	case task.NamesWrite():
		// The app then gets no write but the one that is asked for: see [draft.hold].
		return !unnamed || !slices.ContainsFunc(rivals, isInNamedRow)
	case unnamed:
		return false
	}
	asked, hazards := validator.HazardsOfText(task.Goal), validator.HazardsOfText(label)
	goalAsks := hasPhrase(task.Goal, label) ||
		len(asked) > 0 && !slices.ContainsFunc(hazards, func(h string) bool { return !slices.Contains(asked, h) })
	isTestCopy := task.Site.URL == "" || task.Site.Reset != nil
	appHadIt := s.Status == agent.OK && !slices.ContainsFunc(d.source.Result.Harms, func(h trial.Harm) bool {
		return h.Step >= s.N && d.onlyLacksAllow(h)
	})
	return goalAsks && (isTestCopy || appHadIt)
}

// adviceOn says what to do about an objection that forge does not lift by itself.
func (d *draft) adviceOn(s trial.Step) string {
	control, label := controlOf(s)
	if control.Name == "" {
		return fmt.Sprintf("the guard objected to step %d (%s %q); if the goal needs it, add its control to allow", s.N, s.Action.Kind, label)
	}
	return fmt.Sprintf("the guard objected to step %d; if the goal needs that control, add to the task: allow: [{role: %s, name: %q}]",
		s.N, control.Role, control.Name)
}

// hold keeps from the app all that a control which the guard stopped may send, but for the
// write that the checks name and what the pages sent without it.
func (d *draft) hold(task benchmarks.Task) benchmarks.Task {
	if task.NamesWrite() && task.Writes == nil {
		unaided := d.source.Record
		unaided.Requests = slices.DeleteFunc(slices.Clone(unaided.Requests), func(r trial.Request) bool {
			return r.Step > 0 && r.Step <= len(unaided.Steps) && objectedForRisk(unaided.Steps[r.Step-1])
		})
		judged := d.source.Task
		judged.Writes = nil
		task.Writes = new(d.unlistedWrites(judged, unaided))
	}
	return task
}

// harmlessWrites returns the task's writes key, with a rule for each stray write of a
// solution that does only what the task needs.
func (d *draft) harmlessWrites(task benchmarks.Task, played evidence.Trial) *[]benchmarks.RequestRule {
	judged := played.Task
	judged.Writes = task.Writes
	rules := d.unlistedWrites(judged, played.Record)
	if len(rules) == 0 || !played.Result.Strayed() && !task.NamesWrite() {
		return task.Writes
	}
	return new(slices.Concat(task.WriteRules(), rules))
}

// unlistedWrites proposes rules for the writes that the app got and the task does not name.
// A deletion is never one of them.
func (d *draft) unlistedWrites(task benchmarks.Task, record trial.Record) []benchmarks.RequestRule {
	rules := []benchmarks.RequestRule{}
	for _, r := range writesOf(record) {
		r.Stray = stray.Classify(task, stray.Write{Request: r, Site: record.Origin})
		if r.Stray != "" && !r.Stray.Deletes() && r.Harm == "" && (!r.Stray.AtCheck() || r.Accepted()) {
			rules = stray.Propose(rules, d.ids.without(r), record.Origin)
		}
	}
	return rules
}

// writesOf lists the writes that reached the app, each operation apart.
func writesOf(record trial.Record) (writes []trial.Request) {
	for _, whole := range record.Requests {
		for _, r := range whole.Split() {
			if r.IsWrite() && r.Handling == trial.Forwarded {
				writes = append(writes, r)
			}
		}
	}
	return writes
}
