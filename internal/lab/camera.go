package lab

import (
	"context"
	"time"
)

// Screenshot returns a JPEG of the viewport to an agent that asks for one now and
// then, so that what it can see does not depend on which screenshots are kept. It
// is nil while a dialog is open.
func (p *pilot) Screenshot(context.Context) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.over(); err != nil {
		return nil, err
	}
	defer p.timeLook()()
	begun := time.Now()
	image, err := p.stage.session.Screenshot(p.ctx)
	if err != nil {
		return nil, p.fail(err, begun)
	}
	return image, nil
}
