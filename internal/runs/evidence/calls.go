package evidence

import (
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/calls"
	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/trial"
)

// RawCalls are a trial's model calls until [Trial.Judge] has stored them. They hold secrets.
type RawCalls struct {
	Made []trial.ModelCall
	// KeepImages says that the run keeps every step's screenshot, and so the calls' images.
	KeepImages bool
	// Twin is the trial whose replies they could share, if there is one.
	Twin *calls.Twin
}

// storeCalls redacts the model calls, and returns the first that the twin did not answer.
// It needs the pages as they were shown.
func (t *Trial) storeCalls(known *redact.Set) *trial.Divergence {
	raw := t.RawCalls
	t.RawCalls = RawCalls{}
	if len(raw.Made) == 0 {
		return nil
	}
	images := calls.ImageDigests
	switch {
	case t.showedSecret(known):
		images = calls.NoImages
	case raw.KeepImages:
		images = calls.ImageFiles
	}
	// A prompt's examples look like secrets, and must not be cut out of the record.
	secrets := known.Clone()
	t.Calls = calls.Store(raw.Made, t.Record.Origin, secrets, images)
	if raw.Twin == nil {
		return nil
	}
	return raw.Twin.Divergence(t.Calls, t.Record.Origin, secrets.Text)
}

// showedSecret reports whether any page of the trial may have drawn a secret.
func (t *Trial) showedSecret(secrets *redact.Set) bool {
	for _, shown := range t.Shown {
		if shown.Lost || slices.ContainsFunc(shown.Texts, func(text string) bool { return len(FindDrawn(secrets, text)) > 0 }) {
			return true
		}
	}
	return slices.ContainsFunc(t.Record.Observations, func(page agent.Observation) bool { return ShowsSecret(secrets, page) })
}

// addCalls writes the model calls that began by the end of a step.
func (e *encoder) addCalls(step int) {
	for ; e.calls < len(e.Calls.Calls) && e.Calls.Calls[e.calls].Step <= step; e.calls++ {
		call := e.Calls.Calls[e.calls]
		e.add(call.StartMS, "call", call)
	}
}

func (d *decoder) call(call calls.Call) error { return d.Calls.Add(call, d.readFile) }
