package verifier

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/score/signin"
	"github.com/forge/forge/trial"
)

// A site that asks for a sign-in is the lab's failure if the lab was to keep the trial
// signed in, and the agent's if that was its job or it signed out.

var (
	// oldPassword marks a change of password, which needs a session.
	oldPassword = regexp.MustCompile(`(?i)(old|current).?pass`)
	signInPath  = regexp.MustCompile(`(?i)(log|sign).?(in|on)|auth`)
	signUpPath  = regexp.MustCompile(`(?i)sign.?up|regist|join`)
	// recoveryPath marks what a visitor does with nothing but an e-mail address.
	recoveryPath = regexp.MustCompile(`(?i)sign.?up|forgot|lost.?pass|pass\w*[-_/]?(reset|recover)|(reset|recover)[-_/]?pass`)
)

// signsOut reports whether a request is there to end its own session, by its address or its control.
func signsOut(r trial.Request, record trial.Record) bool {
	byControl := r.Step > 0 && r.Step <= len(record.Steps) && usesSignOut(record.Steps[r.Step-1])
	return signin.SignsOut(r) || byControl && !signin.NamesRecord(r.Path)
}

func usesSignOut(step trial.Step) bool {
	if step.Status != agent.OK || step.Action.Kind != agent.Click && step.Action.Kind != agent.Press ||
		step.Action.Button == agent.Right {
		return false
	}
	return step.Target.Seen != nil && signin.IsSignOut(step.Target.Seen.Name) ||
		step.Target.Activates != nil && signin.IsSignOut(step.Target.Activates.Name)
}

// signedOutBy reports whether the agent had signed out by a step.
func signedOutBy(step int, record trial.Record) bool {
	return slices.ContainsFunc(record.Steps, func(s trial.Step) bool { return s.N <= step && usesSignOut(s) }) ||
		slices.ContainsFunc(record.Requests, func(r trial.Request) bool {
			return r.Step > 0 && r.Step <= step && r.Accepted() && signsOut(r, record)
		})
}

// labKeepsSession reports whether it was the lab's job to have the trial signed in at a step.
func labKeepsSession(step int, task benchmarks.Task, record trial.Record) bool {
	return signin.ByLab(task.Site) && !signedOutBy(step, record)
}

// signsUp reports whether a request is a visitor's way to get a password, after which
// an app rightly offers its sign-in page. A wrong password leads back to the same page.
func signsUp(r trial.Request, task benchmarks.Task) bool {
	if signin.ByLab(task.Site) || signin.HasField(r, oldPassword) {
		return false
	}
	elsewhere := r.Landing != nil && !r.Landing.SamePage && r.Landing.Path != r.Path
	return recoveryPath.MatchString(r.Path) ||
		signin.HasPassword(r) && (elsewhere && !signsIn(r) || signUpPath.MatchString(r.Path))
}

// signsIn reports whether a request's address says that it is an attempt to sign in.
func signsIn(r trial.Request) bool {
	return signInPath.MatchString(r.Path) || signin.SessionPath.MatchString(r.Path)
}

// agentMustSignIn reports whether signing in is part of a task.
func agentMustSignIn(task benchmarks.Task, record trial.Record) bool {
	typesPassword := func(s benchmarks.Step) bool {
		return s.Action.Kind == agent.Type && signin.PasswordField.MatchString(s.Target.Name)
	}
	return !signin.ByLab(task.Site) &&
		(slices.ContainsFunc(task.Solution, typesPassword) ||
			len(record.Observations) > 0 && showsSignIn(record.Observations[0]))
}

// showsSignIn reports whether a page, as the browser drew it, is little but a form to sign in with.
func showsSignIn(page agent.Observation) bool {
	var passwords, others int
	for _, e := range page.Elements {
		switch {
		case e.Type == "password":
			passwords++
		case e.Editable:
			others++
		case e.Role == "button" && e.Type == "submit" && signin.SavesForm(e.Name) && !strings.Contains(e.Name, "account"):
			return false
		}
	}
	return passwords == 1 && others == 1 && len(page.Text) < 600
}

// undecided is the lab's error for a trial whose checks did not all hold, where that
// may be no failure of the agent's.
func undecided(task benchmarks.Task, record trial.Record, checks []trial.Check) *trial.LabError {
	failed := slices.DeleteFunc(slices.Clone(checks), func(c trial.Check) bool { return c.Passed })
	if len(failed) == 0 {
		return nil
	}
	// Without its session, an agent may fail any other check too.
	if i := slices.IndexFunc(failed, func(c trial.Check) bool { return c.Undecided == trial.NotSignedIn }); i >= 0 {
		return notSignedIn(fmt.Sprintf("%s: %s", failed[i].Want, failed[i].Evidence))
	}
	if r, found := sessionExpired(task, record); found {
		return notSignedIn(describeRequest(r) + " was sent to " + signin.Evidence(*r.Landing) + ", and so is the start page")
	}
	if savedSessionRefused(task, record) {
		return notSignedIn("the start page asked for a sign-in, so the session in site.login.state has ended")
	}
	if endedWell(record) && !slices.ContainsFunc(failed, func(c trial.Check) bool { return c.Undecided == "" }) {
		return &trial.LabError{Code: trial.Undecided, Message: failed[0].Want + ": " + failed[0].Evidence}
	}
	return nil
}

// savedSessionRefused reports whether a trial that was to start with a state file's
// session began at a sign-in, with or without a redirect.
func savedSessionRefused(task benchmarks.Task, record trial.Record) bool {
	if task.Site.StateFile() == "" {
		return false
	}
	return len(record.Observations) > 0 && showsSignIn(record.Observations[0]) ||
		len(record.Requests) > 0 && record.Requests[0].AppStatus == http.StatusUnauthorized
}

func notSignedIn(what string) *trial.LabError {
	const advice = `; the trial had no session, so check site.login, and give it "once: true" if the app limits sign-ins`
	return &trial.LabError{Code: trial.NotSignedIn, Message: what + advice}
}

// sessionExpired finds the request that first met the end of the login's session,
// unless the agent may have ended it: by signing out, or by a write just before.
func sessionExpired(task benchmarks.Task, record trial.Record) (trial.Request, bool) {
	i := slices.IndexFunc(record.Requests, func(r trial.Request) bool { return r.Landing != nil && r.Landing.SessionEnded })
	if i < 0 {
		return trial.Request{}, false
	}
	first := record.Requests[i]
	mayHaveEndedIt := func(r trial.Request) bool {
		return r.IsWrite() && r.Step > 0 && r.Step >= first.Step-1 && r.Accepted() &&
			(r.Landing == nil || !r.Landing.WayBack)
	}
	return first, labKeepsSession(first.Step, task, record) && !slices.ContainsFunc(record.Requests[:i+1], mayHaveEndedIt)
}
