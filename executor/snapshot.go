package executor

import (
	"context"
	"math"
	"strings"

	"github.com/chromedp/cdproto/cdp"

	"github.com/forge/forge/agent"
)

// snapshot is one document, as js/observe.js reads it.
type snapshot struct {
	snapshotHeader
	Text     string
	Elements []*control

	tab   *tab
	frame *frame
	world *world
	place placement
}

// snapshotHeader is the part of a snapshot that the page sends whole every time.
type snapshotHeader struct {
	URL       string    `json:"url"`
	Title     string    `json:"title"`
	Truncated bool      `json:"truncated"`
	Viewport  agent.Box `json:"viewport"`
	LastID    int       `json:"lastId"`
	Frames    []struct {
		ID cdp.FrameID `json:"id"`
		placement
	} `json:"frames"`
}

type control struct {
	agent.Element
	ID int `json:"id"`
	// Shares index the subject and the fields in Shared.
	Shares [2]int `json:"shares"`
}

// changes say how a document differs from its last snapshot.
type changes struct {
	snapshotHeader
	Serial int `json:"serial"`
	// Text is nil if it is the same.
	Text *string `json:"text"`
	// Order lists all the controls, and Changed describes those that differ.
	Order   []int      `json:"order"`
	Changed []*control `json:"changed"`
	Shared  []string   `json:"shared"`
}

// lastSnapshot is a world's last snapshot. Should an answer be lost, its serial number
// tells the page to send everything again.
type lastSnapshot struct {
	serial   int
	text     string
	controls map[int]*control
}

func (p *lastSnapshot) apply(c changes) *snapshot {
	controls := make(map[int]*control, len(c.Order))
	for _, changed := range c.Changed {
		changed.Subject, changed.Fields = c.Shared[changed.Shares[0]], c.Shared[changed.Shares[1]]
		controls[changed.ID] = changed
	}
	if c.Text != nil {
		p.text = *c.Text
	}
	r := &snapshot{snapshotHeader: c.snapshotHeader, Text: p.text, Elements: make([]*control, len(c.Order))}
	for i, id := range c.Order {
		if controls[id] == nil {
			controls[id] = p.controls[id]
		}
		r.Elements[i] = controls[id]
	}
	p.serial, p.controls = c.Serial, controls
	return r
}

// read reads the world's document. After the first time there is seldom anything
// to discover, so the page is asked for both at once, and again if there was.
func (w *world) read(ctx context.Context, salt string) (*snapshot, error) {
	discovery, err := w.discovery(ctx)
	if err != nil {
		return nil, err
	}
	var asked answer[changes]
	early := w.lastSnapshot.serial > 0
	if early {
		asked = ask[changes](w, "observe", salt, w.lastSnapshot.serial)
	}
	registered, err := w.discover(ctx, discovery)
	if err != nil {
		return nil, err
	}
	if registered || !early {
		asked = ask[changes](w, "observe", salt, w.lastSnapshot.serial)
	}
	c, err := asked.Wait(ctx)
	if err != nil {
		return nil, err
	}
	return w.lastSnapshot.apply(c), nil
}

// placement maps a frame's coordinates to those of a document around it.
type placement struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	ScaleX float64 `json:"scaleX"`
	ScaleY float64 `json:"scaleY"`
}

var noOffset = placement{ScaleX: 1, ScaleY: 1}

func (p placement) around(inner placement) placement {
	return placement{p.X + inner.X*p.ScaleX, p.Y + inner.Y*p.ScaleY, p.ScaleX * inner.ScaleX, p.ScaleY * inner.ScaleY}
}

func (p placement) box(b agent.Box) agent.Box {
	return agent.Box{
		X: math.Round(p.X + b.X*p.ScaleX), Y: math.Round(p.Y + b.Y*p.ScaleY),
		Width: math.Round(b.Width * p.ScaleX), Height: math.Round(b.Height * p.ScaleY),
	}
}

// snapshots are a tab's documents, the top one first.
type snapshots []*snapshot

func (rs snapshots) text() string {
	var texts []string
	for _, r := range rs {
		if r.Text != "" {
			texts = append(texts, r.Text)
		}
	}
	return strings.Join(texts, "\n")
}
