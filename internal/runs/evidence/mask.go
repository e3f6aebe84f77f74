package evidence

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/text/redact"
)

const (
	// maskMargin, in CSS pixels, takes in the edges of letters and of rounded boxes.
	maskMargin  = 3
	maskQuality = 60
)

var maskColour = image.NewUniform(color.Gray{Y: 0x30})

// Shown is what is known of the page in a screenshot.
type Shown struct {
	// Page was observed just before it.
	Page agent.Observation
	// Texts are what the documents drew, if they were asked for more than that.
	Texts []string
	// Located are the secrets that were found in Texts, and Boxes their places.
	Located map[string]bool
	Boxes   []agent.Box
	// View is the point of the viewport at the picture's top left corner, and its
	// pixels for each CSS pixel. It is zero if the page was not asked.
	View struct{ X, Y, Zoom float64 }
	// Lost says that a secret was on the page at no known place.
	Lost bool
}

// FindDrawn finds the secrets in text that a page draws. A page may put each group
// of a key's letters in a box of its own, so the text is also read without spaces.
func FindDrawn(secrets *redact.Set, text string) []redact.Match {
	if secrets.Empty() {
		return nil
	}
	tight := secrets.Find(strings.Join(strings.Fields(text), ""))
	if len(tight) > 0 {
		var offsets []int
		for at, r := range text {
			for i := 0; i < utf8.RuneLen(r) && !unicode.IsSpace(r); i++ {
				offsets = append(offsets, at+i)
			}
		}
		for i, m := range tight {
			tight[i].Start, tight[i].End = offsets[m.Start], offsets[m.End-1]+1
		}
	}
	return append(secrets.Find(text), tight...)
}

// ShowsSecret reports whether an observed page may draw one of the secrets.
func ShowsSecret(secrets *redact.Set, page agent.Observation) bool {
	return len(FindDrawn(secrets, page.Text)) > 0 || len(controlBoxes(secrets, page)) > 0
}

// controlBoxes are those of the controls that may draw a secret which is no part of
// the page's text, such as a field with its value.
func controlBoxes(secrets *redact.Set, page agent.Observation) (boxes []agent.Box) {
	for _, e := range page.Elements {
		shows := slices.ContainsFunc(append([]string{e.Value, e.Description}, e.Options...), func(text string) bool {
			return text != "" && len(secrets.Find(text)) > 0
		})
		// A name is drawn by itself on an input button, and in place of a missing picture.
		if shows || e.Name != e.Text && len(secrets.Find(e.Name)) > 0 && !strings.Contains(page.Text, e.Name) {
			boxes = append(boxes, e.Box)
		}
	}
	return boxes
}

// mask paints over the secrets in the trial's screenshots. A picture is painted over
// whole if its page held a secret whose place is not known, as when that was learnt
// only later.
func (t *Trial) mask(secrets *redact.Set) {
	shown := t.Shown
	t.Shown = nil
	if secrets.Empty() || shown == nil {
		return
	}
	for name, picture := range t.Screenshots {
		s, known := shown[name]
		unplaced := slices.ContainsFunc(append([]string{s.Page.Text}, s.Texts...), func(text string) bool {
			return slices.ContainsFunc(FindDrawn(secrets, text), func(m redact.Match) bool { return !s.Located[m.Secret] })
		})
		whole := !known || s.Lost || unplaced
		boxes := slices.Concat(s.Boxes, controlBoxes(secrets, s.Page))
		if whole || len(boxes) > 0 {
			t.Screenshots[name] = s.paintOver(picture, boxes, whole)
		}
	}
}

// paintOver returns the JPEG with the boxes, or the whole of it, filled in.
func (s Shown) paintOver(picture []byte, boxes []agent.Box, whole bool) []byte {
	source, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		source, whole = image.NewGray(image.Rect(0, 0, 1, 1)), true
	}
	bounds := source.Bounds()
	view := s.View
	// A viewport of another size than the picture may be zoomed, as on a phone.
	if size := s.Page.Viewport; view.Zoom == 0 && bounds.Size() == image.Pt(int(size.Width), int(size.Height)) {
		view.Zoom = 1
	}
	areas := []image.Rectangle{bounds}
	if !whole && view.Zoom > 0 {
		areas = areas[:0]
		pixel := func(css float64) int { return int(math.Round(css * view.Zoom)) }
		for _, b := range boxes {
			x, y := b.X-view.X, b.Y-view.Y
			area := image.Rect(pixel(x-maskMargin), pixel(y-maskMargin), pixel(x+b.Width+maskMargin), pixel(y+b.Height+maskMargin))
			if area.Overlaps(bounds) {
				areas = append(areas, area)
			}
		}
	}
	if len(areas) == 0 {
		return picture
	}
	canvas := image.NewRGBA(bounds)
	draw.Draw(canvas, bounds, source, bounds.Min, draw.Src)
	for _, area := range areas {
		draw.Draw(canvas, area, maskColour, image.Point{}, draw.Src)
	}
	var masked bytes.Buffer
	_ = jpeg.Encode(&masked, canvas, &jpeg.Options{Quality: maskQuality}) // it has the size of a JPEG, and a buffer takes all
	return masked.Bytes()
}
