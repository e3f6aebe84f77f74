package executor

import (
	"context"
	"errors"

	"github.com/forge/forge/agent"
)

// Spot returns where the active tab's top document draws any of the texts, each a
// whole text node. The heading of a canvas stands for the canvas.
func (s *Session) Spot(ctx context.Context, texts []string) (boxes []agent.Box, err error) {
	err = s.attend(ctx, func(ctx context.Context) error {
		_, w, err := s.topWorld(ctx)
		if err == nil {
			boxes, err = call[[]agent.Box](ctx, w, "spot", texts)
		}
		return ignoreRefusal(err)
	})
	if errors.Is(err, errDialog) {
		return nil, nil
	}
	return boxes, labError(ctx, err)
}
