package scripted

import (
	"context"

	"github.com/forge/forge/agent"
)

// WithCodes returns a browser that passes each text through fill as it is typed, for
// the one-time codes of a login.
func WithCodes(browser agent.Browser, fill func(context.Context, string) (string, error)) agent.Browser {
	return codeBrowser{browser, fill}
}

type codeBrowser struct {
	agent.Browser
	fill func(context.Context, string) (string, error)
}

func (b codeBrowser) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	if action.Text != nil {
		text, err := b.fill(ctx, *action.Text)
		if err != nil {
			return agent.Result{}, err
		}
		action.Text = &text
	}
	return b.Browser.Act(ctx, action)
}
