package executor

import (
	"context"
	"errors"
	"unicode/utf16"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/devtools"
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
	err := s.attend(ctx, func(ctx context.Context) error {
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

// Unchanged reports whether the active tab has the documents and the markup that
// it had at the last observation. It costs far less than another one.
func (s *Session) Unchanged(ctx context.Context) (bool, error) {
	documents := s.sight.documents
	same := len(documents) > 0
	err := s.attend(ctx, func(ctx context.Context) (err error) {
		for _, r := range documents {
			if same = read(s, func() bool { return s.active == r.tab && r.frame.world == r.world }); same {
				same, err = call[bool](ctx, r.world, "isMarkupUnchanged")
			}
			if !same {
				break
			}
		}
		return ignoreRefusal(err)
	})
	if errors.Is(err, errDialog) {
		return false, nil
	}
	return same, labError(ctx, err)
}
