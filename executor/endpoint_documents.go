package executor

import (
	"context"
	"slices"

	"github.com/forge/forge/internal/browser/devtools"
)

// documentScript runs at the start of every document while clients drive the session.
type documentScript struct {
	// world is empty for the page's own.
	world, source string
}

// addDocumentScript runs a script in the documents that are open, and in all later ones.
func (e *Endpoint) addDocumentScript(ctx context.Context, script documentScript) error {
	var adding []addedScript
	e.s.update(func() {
		if slices.Contains(e.scripts, script) {
			return
		}
		e.scripts = append(e.scripts, script)
		for _, t := range e.s.tabs {
			for _, session := range append(slices.Clip(t.foreign), t.session) {
				adding = append(adding, addScript(session, script.world, script.source, true))
			}
		}
	})
	return waitAll(ctx, adding)
}

// prepareDocuments gives a new tab or frame the scripts. The caller holds the session's lock.
func (e *Endpoint) prepareDocuments(session devtools.Session) {
	for _, script := range e.scripts {
		addScript(session, script.world, script.source, true)
	}
}
