package executor

import (
	"context"
	"errors"
	"unicode/utf16"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
)

// Located is where the active tab draws some parts of its text.
type Located struct {
	Boxes []agent.Box `json:"boxes"`
	// View places a screenshot: the point of the viewport at its top left corner, and
	// its pixels for each CSS pixel. It is cropped, not scaled, if a client has set
	// another viewport.
	View struct{ X, Y, Zoom float64 } `json:"view"`
	// Lost says that some part has no known place, as when the page changed meanwhile.
	Lost bool `json:"lost"`
}

// Locate gives find the text that each document of the active tab draws, field
// values included, and returns where the byte ranges that it picks are. The page
// is not changed, and is told only those offsets.
func (s *Session) Locate(ctx context.Context, find func(text string) [][2]int) (Located, error) {
	var located Located
	err := s.interruptibly(ctx, func(ctx context.Context) error {
		documents, err := s.readTab(ctx)
		if err != nil {
			return err
		}
		for i, r := range documents {
			text, err := call[string](ctx, r.world, "drawnText")
			if err != nil {
				return err
			}
			drawn, err := call[Located](ctx, r.world, "drawnBoxes", inUTF16(text, find(text)))
			if err != nil {
				return err
			}
			if i == 0 {
				located.View = drawn.View
			}
			for _, box := range drawn.Boxes {
				located.Boxes = append(located.Boxes, r.place.box(box))
			}
			located.Lost = located.Lost || drawn.Lost
		}
		return nil
	})
	if errors.Is(err, errDialog) || devtools.Refused(err) {
		return Located{Lost: true}, nil
	}
	return located, labError(ctx, err)
}

// inUTF16 turns byte ranges into those of a JavaScript string.
func inUTF16(text string, ranges [][2]int) [][2]int {
	converted := make([][2]int, len(ranges))
	if len(ranges) == 0 {
		return converted
	}
	offsets, units := make([]int, len(text)+1), 0
	for at, r := range text {
		offsets[at] = units
		units += utf16.RuneLen(r)
	}
	offsets[len(text)] = units
	for i, r := range ranges {
		converted[i] = [2]int{offsets[r[0]], offsets[r[1]]}
	}
	return converted
}

// TextIfChanged asks each document of the last observation for the text that it
// draws, if its markup has changed since, and otherwise for what only its style
// sheets draw. It does not wait: collect does, and leaves out a document that has
// gone by then. ok is false if one has been replaced already.
func (s *Session) TextIfChanged() (collect func(context.Context) []string, ok bool) {
	var answers []answer[string]
	for _, r := range s.history.documents {
		if read(s, func() bool { return s.active != r.tab || r.frame.world != r.world }) {
			return nil, false
		}
		answers = append(answers, ask[string](r.world, "textIfChanged"))
	}
	return func(ctx context.Context) (texts []string) {
		for _, a := range answers {
			if text, err := a.Wait(ctx); err == nil && text != "" {
				texts = append(texts, text)
			}
		}
		return texts
	}, true
}
