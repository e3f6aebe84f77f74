package model

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/trial"
)

// worker plays the turns of one trial, in every role.
type worker struct {
	*Agent
	brief   agent.Brief
	browser agent.Browser
	session *llm.Session

	page agent.Observation
	// part is the part of a long page that the model asked for, from 1.
	part int
	// history has a line for each action so far, and replies one for each answer
	// of the user's. They are apart because only the user is trusted.
	history, replies []string
	// finish is held back until the strategy ends, since sending it ends the trial.
	finish agent.Action
	log    strings.Builder
}

func (w *worker) take(ctx context.Context, turn strategy.Turn) (*strategy.Conclusion, error) {
	if turn.N == 1 {
		w.part = 1
	}
	image, err := w.screenshot()
	if err != nil {
		return nil, err
	}
	question := llm.Question{System: w.system(turn.Role), Text: w.situation(turn), Image: image, Menu: w.settings.menu(turn)}
	decision, err := llm.Decide[step](ctx, w.session, question)
	for _, note := range w.session.Notes() {
		fmt.Fprintf(&w.log, "forge: %s\n", note)
	}
	if err != nil {
		return nil, err
	}
	s := decision.Step
	encoded, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	said := strings.TrimSpace(fmt.Sprintf("%s %s", encoded, oneLine(decision.Note, 600)))
	fmt.Fprintf(&w.log, "%s %d: %s\n", turn.Role, turn.N, said)

	switch s.Kind {
	case movePlan:
		return &strategy.Conclusion{Text: "- " + strings.Join(s.Steps, "\n- ")}, nil
	case moveVerdict:
		return &strategy.Conclusion{OK: s.Passed, Text: strings.TrimSpace(s.Problem + " " + decision.Note)}, nil
	case agent.Finish:
		w.finish = s.Action
		if c := s.Confidence; c != nil && (*c < 0 || *c > 1) {
			// The browser would refuse the finish when it is too late to correct.
			w.finish.Confidence = nil
		}
		return &strategy.Conclusion{OK: *s.Success, Declined: s.Declined, Text: said}, nil
	case agent.Observe:
		w.history = append(w.history, said)
		w.part = s.Part
		return nil, w.look(ctx)
	default:
		return nil, w.act(ctx, s.Action, said)
	}
}

func (w *worker) look(ctx context.Context) (err error) {
	w.page, err = w.browser.Observe(ctx)
	return err
}

func (w *worker) act(ctx context.Context, action agent.Action, said string) error {
	// These act on an element, so a point stands for the one that is there.
	if action.X != nil && (action.Kind == agent.Type || action.Kind == agent.Select || action.Kind == agent.Upload) {
		action.Ref = elementAt(w.page, *action.X, *action.Y)
		if action.X, action.Y = nil, nil; action.Ref == "" {
			w.history = append(w.history, said+" => not done: there is no field at that point")
			return nil
		}
	}
	// A ref means nothing once its page is gone, so the history keeps the name.
	for _, e := range w.page.Elements {
		if e.Ref == action.Ref && w.settings.seesElements() {
			said += fmt.Sprintf(" (on %s %.60q)", e.Role, e.Name)
		}
	}
	result, err := w.browser.Act(ctx, action)
	if err != nil {
		return err
	}
	said += " => " + string(result.Status)
	switch {
	case result.Status != agent.OK:
		said += fmt.Sprintf(" (%s): %s", result.Reason, oneLine(result.Message, 400))
	case action.Kind == agent.Ask:
		w.replies = append(w.replies, fmt.Sprintf("You asked %q. The user replied: %s", action.Question, result.Message))
	}
	if result.Observation.URL != w.page.URL {
		w.part = 1
	}
	w.page, w.history = result.Observation, append(w.history, said)
	return nil
}

// elementAt returns the ref of the smallest uncovered element at a point.
func elementAt(page agent.Observation, x, y float64) string {
	ref, smallest := "", 0.0
	for _, e := range page.Elements {
		b := e.Box
		inside := x >= b.X && x <= b.X+b.Width && y >= b.Y && y <= b.Y+b.Height
		if area := b.Width * b.Height; inside && !e.Covered && (ref == "" || area < smallest) {
			ref, smallest = e.Ref, area
		}
	}
	return ref
}

// screenshot returns the picture that the model is to see. A native dialog
// freezes the page, so there is none while one is open.
func (w *worker) screenshot() ([]byte, error) {
	if !w.settings.seesPixels() || w.page.Dialog != nil {
		return nil, nil
	}
	image, err := os.ReadFile(w.page.Screenshot)
	if err != nil {
		return nil, &trial.LabError{Code: trial.InternalFailure, Message: "the policy's perception needs a screenshot, and the observation has none: " + err.Error()}
	}
	return image, nil
}

func oneLine(text string, limit int) string {
	return fmt.Sprintf("%.*s", limit, strings.Join(strings.Fields(text), " "))
}
