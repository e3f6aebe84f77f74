package recorder

import (
	"net/url"
	"slices"
	"sync"

	"github.com/forge/forge/trial"
)

// maxStepsOfOneClick counts the click, and the change of tab and the hover that it may imply.
const maxStepsOfOneClick = 3

// sentWrites are the browser's writes, each with the action that it followed.
// The ledger's own steps can fall short: the page does not wait for forge to
// hear of a click, and on a busy machine its request gets there first.
type sentWrites struct {
	mu   sync.Mutex
	list []trial.Request
}

func (d *sentWrites) add(method, address string, step int) {
	to, err := url.Parse(address)
	if err != nil {
		return
	}
	if r := (trial.Request{Method: method, Path: to.Path, Step: step}); r.IsWrite() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.list = append(d.list, r)
	}
}

// attribute gives each write of a ledger the step in which it left the browser.
func (d *sentWrites) attribute(ledger []trial.Request) []trial.Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, r := range ledger {
		at := slices.IndexFunc(d.list, func(left trial.Request) bool {
			return left.Method == r.Method && left.Path == r.Path && left.Step >= r.Step && left.Step <= r.Step+maxStepsOfOneClick
		})
		if at >= 0 {
			ledger[i].Step = d.list[at].Step
			d.list = slices.Delete(d.list, at, at+1)
		}
	}
	return ledger
}
