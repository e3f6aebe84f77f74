package executor

import (
	"context"
	"encoding/json"
	"math"
	"slices"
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
	ID int
}

// controlRow is a control as the page sends it, since numbers are far quicker to send and
// decode than objects: its id; the indexes of its [markedControl], subject, fields and
// value among the shared texts; its flags; and its box.
type controlRow [10]float64

const (
	flagFocused = 1 << iota
	flagCovered
	flagChecked
	flagUnchecked
)

// markedControl is what a control's markup decides, but for its subject.
type markedControl struct {
	Identity agent.Identity `json:"identity"`
	State    agent.Element  `json:"state"`
}

// changes say how a document differs from its last snapshot.
type changes struct {
	snapshotHeader
	Serial int `json:"serial"`
	// Text is nil if it is the same.
	Text *string `json:"text"`
	// Order lists all the controls, and Changed describes those that differ.
	Order   []int        `json:"order"`
	Changed []controlRow `json:"changed"`
	Shared  []string     `json:"shared"`
}

// addChanged adds the changed controls by their ids.
func (c changes) addChanged(controls map[int]*control) error {
	decoded := make([]*markedControl, len(c.Shared))
	for _, row := range c.Changed {
		id, index, flags := int(row[0]), int(row[1]), int(row[5])
		if decoded[index] == nil {
			if err := json.Unmarshal([]byte(c.Shared[index]), &decoded[index]); err != nil {
				return err
			}
		}
		e := decoded[index].State
		e.Identity, e.Options = decoded[index].Identity, slices.Clone(e.Options)
		e.Subject, e.Fields, e.Value = c.Shared[int(row[2])], c.Shared[int(row[3])], c.Shared[int(row[4])]
		e.Focused, e.Covered = flags&flagFocused != 0, flags&flagCovered != 0
		if flags&(flagChecked|flagUnchecked) != 0 {
			e.Checked = new(flags&flagChecked != 0)
		}
		e.Box = agent.Box{X: row[6], Y: row[7], Width: row[8], Height: row[9]}
		controls[id] = &control{e, id}
	}
	return nil
}

// lastSnapshot is a world's last snapshot. Should an answer be lost, its serial number
// tells the page to send everything again.
type lastSnapshot struct {
	serial   int
	text     string
	controls map[int]*control
}

func (p *lastSnapshot) apply(c changes) (*snapshot, error) {
	controls := make(map[int]*control, len(c.Order))
	if err := c.addChanged(controls); err != nil {
		return nil, err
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
	return r, nil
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
	return w.lastSnapshot.apply(c)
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
