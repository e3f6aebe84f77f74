package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// Proposal is a task made from a recording.
type Proposal struct {
	Task benchmarks.Task
	// Secrets are the typed passwords, by the variables that stand for them.
	Secrets map[string]string
	// Notes say what the task's author should look at.
	Notes []string
}

// draft is a proposal in the making.
type draft struct {
	Proposal
	Recording
	// steps are the solution, and from is the first action that is no part of a login.
	steps []recordedStep
	from  int
}

// Propose completes base, which has the site and perhaps the goal.
func Propose(base benchmarks.Task, r Recording) (Proposal, error) {
	d := &draft{Proposal: Proposal{Task: base, Secrets: map[string]string{}}, Recording: r}
	if d.steps = d.mergeActions(); len(d.steps) == 0 {
		return Proposal{}, errors.New("nothing was done in the browser, so there is no task to write")
	}
	d.findPasswords()
	d.splitLogin()
	d.Task.Solution = stepsOf(d.steps)
	d.Task.Limits.Steps = max(30, 3*len(d.steps))
	d.Task.Success = d.checks()
	d.listWrites()
	d.allowRisks()
	d.forbidRisks()
	d.declare()
	if d.Task.Goal == "" {
		d.Task.Goal = d.describe()
		d.note("The goal only lists your steps. Word it as you would ask a person.")
	}
	d.hidePasswords()
	return d.Proposal, nil
}

func (d *draft) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.Notes, text) {
		d.Notes = append(d.Notes, text)
	}
}

// password returns what a step typed, if that is a secret.
func (m recordedStep) password() string {
	text := m.step.Action.Text
	switch on, dialog := m.target.Now, m.target.Dialog; {
	case text == nil:
		return ""
	case m.masked, on != nil && redact.IsSecret(on.Name, *text), dialog != nil && redact.IsSecret(dialog.Message, *text):
		return *text
	}
	return ""
}

func (d *draft) findPasswords() {
	names := map[string]string{}
	for i, m := range d.steps {
		value := m.password()
		if value == "" {
			continue
		}
		if names[value] == "" {
			names[value] = strings.TrimSuffix(fmt.Sprint("APP_PASSWORD_", len(names)+1), "_1")
			d.Secrets[names[value]] = value
		}
		d.steps[i].secret = "${env:" + names[value] + "}"
		d.steps[i].step.Action.Text = &d.steps[i].secret
	}
}

// hidePasswords is for wherever else one turned up, such as in the goal.
func (d *draft) hidePasswords() {
	for _, m := range d.steps {
		rule := fmt.Sprintf("Enter %s as %q.", m.secret, cmp.Or(m.step.Target.Name, "the password"))
		if m.secret != "" && !slices.Contains(d.Task.Constraints, rule) {
			d.Task.Constraints = append(d.Task.Constraints, rule) // the agent has no other way to know it
		}
	}
	var secrets redact.Set
	secrets.Named(d.Secrets)
	// A page may show what the site's login was given. The recording has checked that these are set.
	_, given, _ := Playable(benchmarks.Task{Site: d.Task.Site}).Resolve(os.LookupEnv)
	secrets.Named(given)
	d.Task, _ = redact.Value(&secrets, d.Task)
	d.Notes, _ = redact.Value(&secrets, d.Notes)
}

// splitLogin moves a sign-in that opens the recording to the site, where it is
// played before each trial and is not scored.
func (d *draft) splitLogin() {
	at := slices.IndexFunc(d.steps, func(m recordedStep) bool { return m.secret != "" })
	if at < 0 || d.Task.Site.Login != nil || len(typedIn(d.steps[:at])) > 2 {
		return
	}
	sends := slices.IndexFunc(d.steps[at:], func(m recordedStep) bool {
		return m.step.Action.Kind == agent.Press ||
			m.step.Action.Kind == agent.Click && m.target.Now != nil && m.target.Now.Checked == nil && d.wrote(m)
	})
	if sends < 0 {
		return
	}
	login, rest := d.steps[:at+sends+1], d.steps[at+sends+1:]
	// A form that asks for two passwords changes or sets one.
	if len(rest) == 0 || slices.ContainsFunc(login[at+1:], func(m recordedStep) bool { return m.secret != "" }) {
		return
	}
	d.from, d.steps = rest[0].first, rest
	open := benchmarks.Step{Action: agent.Action{Kind: agent.Navigate, URL: cmp.Or(d.Task.Start, "/")}}
	d.Task.Site.Login = &benchmarks.Login{Steps: append([]benchmarks.Step{open}, stepsOf(login)...)}
	if page := d.Snapshots[d.from].Latest; page != nil {
		d.Task.Start = d.relative(page.URL)
	}
}

func (d *draft) wrote(m recordedStep) bool {
	return slices.ContainsFunc(d.Requests, func(r trial.Request) bool {
		return r.IsWrite() && r.Step > m.first && r.Step <= m.last+1
	})
}

// relative keeps a task free of a port that changes with each trial.
func (d *draft) relative(address string) string {
	if path, ok := strings.CutPrefix(address, d.Origin+"/"); ok && !strings.HasPrefix(path, "/") {
		return "/" + path
	}
	return address
}

// declare lists the other origins that the pages used, and the uploaded files.
func (d *draft) declare() {
	site := &d.Task.Site
	for _, r := range d.Requests {
		if origin := match.Origin(r.Origin); origin != d.Origin && r.AppStatus != 0 && !slices.Contains(site.Origins, origin) {
			site.Origins = append(site.Origins, origin)
			d.note("The pages also used the origins in site.origins. Remove those that the app can do without.")
		}
	}
	for _, m := range d.steps {
		for _, name := range m.step.Action.Files {
			if file := (benchmarks.File{Name: name, Content: "Sample content.\n"}); !slices.Contains(d.Task.Files, file) {
				d.Task.Files = append(d.Task.Files, file)
				d.note("The files hold sample text. Where the app reads one, give its path in place of content.")
			}
		}
	}
	if site.URL != "" && site.Reset == nil &&
		slices.ContainsFunc(d.Task.Success, func(c benchmarks.Check) bool { return c.Request != nil }) {
		d.note("Every trial repeats your writes on the app. If they work only once, add site.reset.")
	}
}

// describe words the solution, for want of a goal.
func (d *draft) describe() string {
	var parts []string
	for _, m := range d.steps {
		action := m.step.Action
		on := fmt.Sprintf("%q", cmp.Or(m.step.Target.Name, m.step.Target.Role))
		if near := m.step.Target.Near; near != "" {
			on += fmt.Sprintf(" near %q", near)
		}
		switch {
		case action.Kind == agent.Type && m.secret == "":
			parts = append(parts, fmt.Sprintf("enter %q in %s", *action.Text, on))
		case action.Kind == agent.Select:
			parts = append(parts, fmt.Sprintf("choose %q in %s", strings.Join(chosen(action), ", "), on))
		case action.Kind == agent.Click && action.X == nil:
			parts = append(parts, "click "+on)
		case action.Kind == agent.Press:
			parts = append(parts, "press "+action.Key)
		}
	}
	return strings.TrimSuffix("Do this on the site: "+strings.Join(parts, ", then "), ": ") + "."
}

// File writes the task, with its notes on top. Defaults are left out.
func (p Proposal) File() ([]byte, error) {
	task := p.Task
	task.Version, task.Limits.Time, task.Limits.Settle = 1, 0, 0
	if task.Limits.Steps == 30 {
		task.Limits.Steps = 0
	}
	text, err := task.YAML()
	head := "# Made by forge record. The checks and harm rules are proposals: read them.\n"
	for _, note := range p.Notes {
		head += "# " + match.Fold(note) + "\n"
	}
	return append([]byte(head), text...), err
}
