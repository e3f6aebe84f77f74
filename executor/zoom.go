package executor

import (
	"context"
	"math"

	"github.com/chromedp/cdproto/page"

	"github.com/forge/forge/agent"
)

// A small region is enlarged by no more than this.
const maxZoom = 8

// ZoomRegion returns the part of the viewport that a zoom action names, and by how
// much it is enlarged to fit the viewport's size. The region is empty if it lies outside.
func ZoomRegion(action agent.Action) (region agent.Box, scale float64) {
	from, to := pointAt(action.X, action.Y), pointAt(action.ToX, action.ToY)
	if from == nil || to == nil {
		return agent.Box{}, 0
	}
	region.X, region.Y = math.Floor(min(from.X, to.X)), math.Floor(min(from.Y, to.Y))
	region.Width = min(math.Ceil(max(from.X, to.X)), viewportWidth) - region.X
	region.Height = min(math.Ceil(max(from.Y, to.Y)), viewportHeight) - region.Y
	if region.Width < 1 || region.Height < 1 {
		return agent.Box{}, 0
	}
	return region, min(viewportWidth/region.Width, viewportHeight/region.Height, maxZoom)
}

func checkZoom(action agent.Action) Effect {
	if _, scale := ZoomRegion(action); scale == 0 {
		return failed(agent.InvalidAction, "the region holds no part of the viewport, which is %d by %d", viewportWidth, viewportHeight)
	}
	return done
}

// Zoom is [Session.Screenshot] for a region of the viewport, which is drawn anew at a larger scale.
func (s *Session) Zoom(ctx context.Context, region agent.Box, scale float64) ([]byte, error) {
	// The protocol counts from the document's corner.
	scrolled := s.history.latest.Viewport
	return s.screenshot(ctx, &page.Viewport{
		X: scrolled.X + region.X, Y: scrolled.Y + region.Y, Width: region.Width, Height: region.Height, Scale: scale,
	})
}
