package evidence

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
)

// observation is the payload of an observation event. The text and the elements
// are split into columns, each stored as an edit of the one before: a scroll
// changes only the boxes, a reload only the refs, and typing one control.
type observation struct {
	agent.Observation
	// Hidden, in favour of the columns.
	Text     *struct{} `json:"text,omitempty"`
	Elements *struct{} `json:"elements,omitempty"`

	ScreenshotSHA256 string      `json:"screenshot_sha256,omitempty"`
	Injected         []agent.Box `json:"injected,omitempty"`
	// NewSubjects and NewControls extend two tables that last for the trial.
	NewSubjects []string          `json:"new_subjects,omitempty"`
	NewControls []json.RawMessage `json:"new_controls,omitempty"`

	Lines    *edit[string]     `json:"lines,omitempty"`
	Refs     *edit[string]     `json:"refs,omitempty"`
	Boxes    *edit[[4]float64] `json:"boxes,omitempty"`
	Controls *edit[int]        `json:"controls,omitempty"`
}

// control is an element without its ref and box, and with its subject's index.
type control struct {
	agent.Element
	Ref       *struct{} `json:"ref,omitempty"`
	Box       *struct{} `json:"box,omitempty"`
	Subject   int       `json:"subject"`
	Text      string    `json:"text,omitempty"`
	AriaLabel string    `json:"aria_label,omitempty"`
	Value     string    `json:"value,omitempty"`
}

// edit replaces Drop items of a list, from index At, with Put.
type edit[T comparable] struct {
	At   int `json:"at"`
	Drop int `json:"drop"`
	Put  []T `json:"put,omitempty"`
}

// diff returns nil for equal lists.
func diff[T comparable](before, after []T) *edit[T] {
	at := 0
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, at = before[1:], after[1:], at+1
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before)+len(after) == 0 {
		return nil
	}
	return &edit[T]{At: at, Drop: len(before), Put: after}
}

func (e *edit[T]) apply(list *[]T) bool {
	if e == nil {
		return true
	}
	if e.At < 0 || e.Drop < 0 || e.At > len(*list) || e.Drop > len(*list)-e.At {
		return false
	}
	*list = slices.Replace(*list, e.At, e.At+e.Drop, e.Put...)
	return true
}

type columns struct {
	lines, refs []string
	boxes       [][4]float64
	controls    []int
}

// packer stores each of a trial's observations against those before it.
type packer struct {
	last               columns
	subjects, controls map[string]int
}

func newPacker() *packer { return &packer{subjects: map[string]int{}, controls: map[string]int{}} }

func intern(table map[string]int, value string) (index int, isNew bool) {
	index, known := table[value]
	if !known {
		index = len(table)
		table[value] = index
	}
	return index, !known
}

func (p *packer) pack(o agent.Observation) (observation, error) {
	packed := observation{Observation: o}
	now := columns{lines: strings.Split(o.Text, "\n")}
	for _, e := range o.Elements {
		subject, isNew := intern(p.subjects, e.Subject)
		if isNew {
			packed.NewSubjects = append(packed.NewSubjects, e.Subject)
		}
		encoded, err := json.Marshal(control{Element: e, Subject: subject, Text: e.Text, AriaLabel: e.AriaLabel, Value: e.Value})
		if err != nil {
			return packed, err
		}
		index, isNew := intern(p.controls, string(encoded))
		if isNew {
			packed.NewControls = append(packed.NewControls, encoded)
		}
		now.refs = append(now.refs, e.Ref)
		now.boxes = append(now.boxes, [4]float64{e.Box.X, e.Box.Y, e.Box.Width, e.Box.Height})
		now.controls = append(now.controls, index)
	}
	packed.Lines, packed.Refs = diff(p.last.lines, now.lines), diff(p.last.refs, now.refs)
	packed.Boxes, packed.Controls = diff(p.last.boxes, now.boxes), diff(p.last.controls, now.controls)
	p.last = now
	return packed, nil
}

// unpacker undoes a packer.
type unpacker struct {
	columns
	subjects []string
	table    []agent.Element
}

var errBadEdit = errors.New("it does not fit the observation before it")

func (u *unpacker) unpack(packed observation) (agent.Observation, error) {
	o := packed.Observation
	u.subjects = append(u.subjects, packed.NewSubjects...)
	for _, encoded := range packed.NewControls {
		var c control
		if err := unmarshal(encoded, &c); err != nil {
			return o, err
		}
		if c.Subject < 0 || c.Subject >= len(u.subjects) {
			return o, errBadEdit
		}
		e := c.Element
		e.Subject, e.Text, e.AriaLabel, e.Value = u.subjects[c.Subject], c.Text, c.AriaLabel, c.Value
		u.table = append(u.table, e)
	}
	applied := packed.Lines.apply(&u.lines) && packed.Refs.apply(&u.refs) &&
		packed.Boxes.apply(&u.boxes) && packed.Controls.apply(&u.controls)
	if !applied || len(u.refs) != len(u.controls) || len(u.boxes) != len(u.controls) {
		return o, errBadEdit
	}
	o.Text = strings.Join(u.lines, "\n")
	o.Elements = make([]agent.Element, len(u.controls))
	for i, index := range u.controls {
		if index < 0 || index >= len(u.table) {
			return o, errBadEdit
		}
		e, box := u.table[index], u.boxes[i]
		e.Ref, e.Box = u.refs[i], agent.Box{X: box[0], Y: box[1], Width: box[2], Height: box[3]}
		o.Elements[i] = e
	}
	return o, nil
}
