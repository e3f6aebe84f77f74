package lab

import (
	"context"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/trial"
)

// recordZoom takes the picture that a zoom step asks for, of the page that has just been
// observed, and returns the path of the agent's copy. Where the steps' screenshots are
// evidence, it is this step's.
func (l *observationLog) recordZoom(ctx context.Context, step *trial.Step) (path string, err error) {
	region, scale := executor.ZoomRegion(step.Action)
	page := l.pages[len(l.pages)-1]
	image, shown, err := l.capture(ctx, page, func(ctx context.Context) ([]byte, error) {
		return l.run.session.Zoom(ctx, region, scale)
	})
	if err != nil {
		return "", err
	}
	if image == nil {
		step.Status, step.Reason, step.Message = agent.Failed, agent.NotDelivered, "the page could not be drawn; try again"
		return l.path, nil
	}
	name := evidence.ScreenshotName(l.shots)
	l.shots++
	if l.keep == "steps" {
		shown.View.X, shown.View.Y, shown.View.Zoom = region.X, region.Y, scale
		l.images[name] = image
		l.locations.noteScreenshot(name, shown)
		zoomed := page
		zoomed.Screenshot = name
		// The next step starts from the whole page again.
		l.pages = append(l.pages, zoomed, page)
		step.After = l.pin() - 1
	}
	return l.run.write(name, image)
}
