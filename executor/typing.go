package executor

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/browser/devtools"
	"github.com/forge/forge/internal/text/match"
)

const (
	// A text is typed key by key for at most this many characters at its end.
	maxStrokes = 200
	// What a mask formats or boxes share out is at most this long.
	maxCode = 40
)

// How slow a timer is waited for between two keys. A slower one puts off a search or a
// save until the typing pauses, and must not get to fire.
const (
	betweenKeys  = 50 * time.Millisecond
	betweenBoxes = 250 * time.Millisecond
	// A person who sees that a field is full, or has lost the focus, waits.
	forTheFocus = time.Second
)

// dialogOpening is how long a dialog may take to open, after which many move the focus by a timer.
const dialogOpening = 500 * time.Millisecond

// fieldState is what fieldState in js/typing.js returns.
type fieldState struct {
	Value string `json:"value"`
	// Place tells a field that was rendered again from the one beside it.
	Place     string `json:"place"`
	TakesText bool   `json:"takesText"`
	Multiline bool   `json:"multiline"`
	// Limit is its maxlength, or 0.
	Limit    int  `json:"limit"`
	Selected bool `json:"selected"`
	Box      bool `json:"box"`
	Gone     bool `json:"gone"`
	// Moved says that the focus has left it: for nothing if Lost, or else for a neighbour if Related.
	Moved   bool `json:"moved"`
	Lost    bool `json:"lost"`
	Related bool `json:"related"`
	// Back says that what has the focus now comes before it in the page.
	Back bool `json:"back"`
}

// interrupted says that the focus was taken from a field that was being filled in, as by a
// dialog that focuses its first field once it has opened. A page that passes it on goes forward.
func (f fieldState) interrupted() bool { return f.Back && f.TakesText && f.Value != "" && !f.Box }

func (f fieldState) full() bool { return f.Limit > 0 && utf8.RuneCountInString(f.Value) >= f.Limit }

// typist enters one text, in as many fields as the page passes the focus to.
type typist struct {
	*actionRun
	text []rune
	// replaces says that the text takes the place of what the fields held.
	replaces bool
	// world holds field, the one that gets the keys now, which was at place when it got the focus.
	world *world
	field fieldState
	place string
	// earlier is what the fields before it hold.
	earlier string
}

func (a *actionRun) typeText(ctx context.Context) (Effect, error) {
	if a.action.Text == nil {
		return failed(agent.MissingInput, "type needs a text"), nil
	}
	text := strings.ReplaceAll(*a.action.Text, "\r\n", "\n")
	t := &typist{actionRun: a, text: []rune(text), replaces: a.action.Ref != "", world: a.aim.world}
	if err := t.awaitDialog(ctx); err != nil {
		return Effect{}, err
	}
	var focusing answer[focusState]
	if t.replaces {
		focusing = ask[focusState](t.world, "focus", true)
	}
	before, err := call[fieldState](ctx, t.world, "fieldState", -1, 0)
	if err != nil {
		return Effect{}, err
	}
	if t.replaces {
		if focus, err := focusing.Wait(ctx); err != nil || !focus.Focused {
			return a.unfocusable(), err
		} else if focus.Picked {
			return a.pick(ctx, text)
		}
	}
	t.field, t.place = before, before.Place
	if text == "" && !t.replaces && !before.Selected {
		return done, nil
	}

	typed, err := t.enter(ctx)
	switch {
	case a.guardObjected():
		return done, err
	case typed < len(t.text):
		return failed(agent.NotDelivered, "only %d of the %d characters were typed, since the field then lost the focus",
			typed, len(t.text)), err
	case err != nil:
		return done, err
	}
	return t.outcome(before), nil
}

// awaitDialog lets a dialog that has just opened place the focus, which it would otherwise take in mid-word.
func (t *typist) awaitDialog(ctx context.Context) error {
	if !t.replaces || t.aim.Now == nil || !t.aim.Now.InDialog {
		return nil
	}
	waitMS := t.timersLeft(t.aim.tab, time.Now().Add(-dialogOpening), dialogOpening)
	if waitMS < 0 {
		return nil
	}
	_, err := call[fieldState](ctx, t.world, "fieldState", waitMS, 0)
	return err
}

func (a *actionRun) pick(ctx context.Context, text string) (Effect, error) {
	if taken, err := call[bool](ctx, a.aim.world, "pick", text); err != nil || !taken {
		return failed(agent.NotDelivered, "the %s field does not take %q; dates are written as 2031-04-27 and times as 16:05",
			a.aim.Now.Type, text), err
	}
	return done, nil
}

// holdsText says whether the fields hold the text, when both are put in the same form.
func (t *typist) holdsText(form func(string) string) bool {
	held, text := form(t.earlier+t.field.Value), form(string(t.text))
	return held == text || !t.replaces && strings.Contains(held, text)
}

// outcome compares what the fields hold with the text. It quotes neither, as they may be secret.
func (t *typist) outcome(before fieldState) Effect {
	held := t.earlier + t.field.Value
	unchanged := held == before.Value
	note := func(message string) Effect { return Effect{Status: agent.OK, Message: message} }
	switch {
	case t.aim.Now == nil && !t.field.TakesText:
		return note("no field has the focus, so the page got the keys and nothing was entered")
	case !t.field.TakesText, t.holdsText(match.Fold) && (t.replaces || before.Selected || !unchanged):
		return done
	case t.holdsText(lettersAndDigits) && (t.replaces || !unchanged):
		return note("the page formatted the text as it was typed")
	case unchanged && held != "", held == "" && t.aim.Now != nil && t.aim.Now.Type == "number":
		return failed(agent.NotDelivered, "the field did not take the text")
	case held == "":
		return note("the field is empty: the page refused the text, or took it and cleared the field")
	case t.field.full():
		return note(fmt.Sprintf("the field holds at most %d characters, so not all of the text is in it", t.field.Limit))
	}
	return note("the page changed the text as it was typed; look at what the field holds")
}

// lettersAndDigits drops a text's formatting.
func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// atOnce says how much of the text goes in as from an input method, which is faster
// than keys. The last character never does, so that the page hears of a key.
func (t *typist) atOnce(ctx context.Context) (int, error) {
	length := len(t.text)
	switch {
	case !t.field.TakesText:
		return 0, nil
	case t.world.listensForKeys:
		return max(length-maxStrokes, 0), nil
	case length > maxCode || length == 1:
		return length - 1, nil
	case t.world.listensForInput, t.field.Box, t.field.Limit > 0 && t.field.Limit < length:
		return 0, nil
	}
	if listens, err := t.world.windowListensForTyping(ctx); listens || err != nil {
		return 0, err
	}
	return length - 1, nil
}

// enter replaces the selection with the text, and says how many characters it has sent.
func (t *typist) enter(ctx context.Context) (typed int, err error) {
	if len(t.text) == 0 {
		if _, err = t.sendNamedKey("backspace").Wait(ctx); err == nil {
			err = t.awaitReaction(ctx, time.Now(), true)
		}
		return 0, err
	}
	if typed, err = t.atOnce(ctx); err != nil {
		return 0, err
	}
	t.guarded = true
	if typed > 0 {
		// The next character is waited for, and arrives after this.
		devtools.Send(t.aim.tab.session, input.InsertText, input.InsertTextParams{Text: string(t.text[:typed])})
	}
	for typed < len(t.text) {
		sent := time.Now()
		err := t.send(ctx, t.text[typed])
		typed++
		last := typed == len(t.text)
		if err == nil {
			err = t.awaitReaction(ctx, sent, last)
		}
		if err != nil || t.enforce && t.guardObjected() {
			return typed, err
		}
		if t.field.interrupted() && t.field.Value == string(t.text[:typed-1]) {
			return typed - 1, nil
		}
		// A page that moves the focus as a key goes down has its character land in the next field.
		if t.field.Moved && (!last || !t.holdsText(lettersAndDigits)) {
			if ok, err := t.followFocus(ctx, last); !ok {
				return typed, err
			}
		}
	}
	return typed, nil
}

// send types one character. As keys, a line break would submit the form and a tab would
// leave the field. Only at the focus, and in an editor of several lines, is Enter pressed.
func (t *typist) send(ctx context.Context, r rune) (err error) {
	enter := r == '\n' && !t.replaces && t.field.Multiline
	if enter || unicode.IsPrint(r) && r <= 0xFFFF {
		_, err = t.sendKey(strokeOf(r)).Wait(ctx)
	} else {
		_, err = devtools.Call(ctx, t.aim.tab.session, input.InsertText, input.InsertTextParams{Text: string(r)})
	}
	return err
}

// awaitReaction reads the field once the page has done what it would between two keys of a person's.
func (t *typist) awaitReaction(ctx context.Context, since time.Time, last bool) error {
	const maxRounds = 3
	was := t.field
	waitMS, frames := int64(-1), 0
	for round := 0; ; round++ {
		now, err := call[fieldState](ctx, t.world, "fieldState", waitMS, frames)
		if err != nil {
			return err
		}
		t.field = now
		slowest, draws := betweenKeys, true
		switch {
		case last, now.Moved && !now.Lost:
			draws = false
		case now.Lost, now.full() && (now.Value != was.Value || was.Selected):
			slowest = forTheFocus
		case now.Box:
			slowest = betweenBoxes
		default:
			// A mask may put the caret right in the next frame.
			draws = was.Value != now.Value && !was.Selected && utf8.RuneCountInString(now.Value) != utf8.RuneCountInString(was.Value)+1
		}
		waitMS, frames = t.timersLeft(t.aim.tab, since, slowest), 0
		if draws && round == 0 {
			frames = 2
		}
		if waitMS < 0 && frames == 0 || round == maxRounds {
			return nil
		}
		since = time.Now()
	}
}

// followFocus goes on in the field that has the focus now, if the page passed it on. It
// does not if something unrelated took the focus, or a control that a key would set off.
func (t *typist) followFocus(ctx context.Context, last bool) (bool, error) {
	left := t.field
	if left.interrupted() || left.TakesText && !left.Gone && !left.Related && !left.Box && !left.full() {
		return false, nil
	}
	_, w, there, _, err := t.probe(ctx, nil, inputMethod{Until: "keydown"})
	if err != nil || there.Now == nil || !there.Now.Editable {
		return false, err
	}
	ask[any](w, "allowAllInput")
	// A box that still holds an earlier entry is typed over.
	seen := t.history.seen[t.history.refs[nodeKey{w, there.ID}]]
	if t.replaces && !last && seen != nil && seen.Value != "" && seen.Value == there.Now.Value {
		ask[any](w, "focus", true)
	}
	next, err := call[fieldState](ctx, w, "fieldState", -1, 0)
	if err != nil {
		return false, err
	}
	if !left.Gone || next.Place != t.place {
		t.earlier += left.Value
	}
	t.world, t.field, t.place = w, next, next.Place
	return true, nil
}
