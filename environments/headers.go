package environments

import (
	"net/http"
	"strings"
)

// testedHeaders picks the headers that the ledger keeps: those that a rule of the task tests.
func (e *Env) testedHeaders(header http.Header) map[string]string {
	var kept map[string]string
	for _, name := range e.task.TestedHeaders() {
		if values := header.Values(name); len(values) > 0 {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[name] = clip(strings.Join(values, ", "), maxKeptAddress)
		}
	}
	return kept
}
