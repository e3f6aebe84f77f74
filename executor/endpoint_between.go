package executor

import "github.com/forge/forge/agent"

// BetweenActions runs a step that is not the browser's, such as a question to the user.
// The page is recorded first, and no later input counts as part of an earlier action.
// Like [ClientHooks.Check], step must not use the session.
func (e *Endpoint) BetweenActions(kind agent.Kind, step func()) {
	e.recordPage(read(e.s, func() *tab { return e.s.active }))
	e.s.update(func() {
		e.latest, e.shown = clientAction{action: agent.Action{Kind: kind}}, nil
		step()
	})
}
