package lab

import (
	"context"
	"time"
)

// Screenshot returns a JPEG of the viewport to an agent that asks for one now and
// then, so that what it can see does not depend on which screenshots are kept. It
// is nil while a dialog is open.
func (b *guardedBrowser) Screenshot(context.Context) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.over(); err != nil {
		return nil, err
	}
	defer b.timeObservation()()
	begun := time.Now()
	image, err := b.run.session.Screenshot(b.ctx)
	if err != nil {
		return nil, b.fail(err, begun)
	}
	return image, nil
}
