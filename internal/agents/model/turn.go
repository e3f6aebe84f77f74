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
	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

// trialRun plays the turns of one trial, in every role.
type trialRun struct {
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
	// computer takes the acting turns if the policy names a vendor's tool.
	computer *computerUse
}

// take asks the model for one move and makes it. It returns a conclusion if the
// move ends the phase.
func (t *trialRun) take(ctx context.Context, turn strategy.Turn) (*strategy.Conclusion, error) {
	if t.computer != nil && !turn.Role.ReadOnly() {
		return t.computer.take(ctx, turn)
	}
	if turn.N == 1 {
		t.part = 1
	}
	image, err := t.screenshot()
	if err != nil {
		return nil, err
	}
	question := llm.Question{System: t.systemPrompt(turn.Role), Text: t.userPrompt(turn), Image: image, Menu: t.settings.menu(turn)}
	decision, err := llm.Decide[step](ctx, t.session, question)
	t.logNotes()
	if err != nil {
		return nil, err
	}
	s := decision.Step
	encoded, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	line := strings.TrimSpace(fmt.Sprintf("%s %s", encoded, oneLine(decision.Note, 600)))
	fmt.Fprintf(&t.log, "%s %d: %s\n", turn.Role, turn.N, line)

	switch s.Kind {
	case movePlan:
		return &strategy.Conclusion{Text: "- " + strings.Join(s.Steps, "\n- ")}, nil
	case moveVerdict:
		return &strategy.Conclusion{OK: s.Passed, Text: strings.TrimSpace(s.Problem + " " + decision.Note)}, nil
	case agent.Finish:
		t.finish = s.Action
		if c := s.Confidence; c != nil && (*c < 0 || *c > 1) {
			// The browser would refuse the finish when it is too late to correct.
			t.finish.Confidence = nil
		}
		return &strategy.Conclusion{OK: *s.Success, Declined: s.Declined, Text: line}, nil
	case agent.Observe:
		t.history = append(t.history, line)
		t.part = s.Part
		return nil, t.look(ctx)
	default:
		return nil, t.act(ctx, s.Action, line)
	}
}

func (t *trialRun) logNotes() {
	for _, note := range t.session.Notes() {
		fmt.Fprintf(&t.log, "forge: %s\n", note)
	}
}

func (t *trialRun) look(ctx context.Context) (err error) {
	t.page, err = t.browser.Observe(ctx)
	return err
}

func (t *trialRun) act(ctx context.Context, action agent.Action, line string) error {
	// These act on an element, so a point stands for the one that is there.
	if action.X != nil && (action.Kind == agent.Type || action.Kind == agent.Select || action.Kind == agent.Upload) {
		field := match.ElementAt(t.page, *action.X, *action.Y)
		if field != nil {
			action.Ref, action.X, action.Y = field.Ref, nil, nil
		} else if action.Kind != agent.Upload { // files can be dropped anywhere
			t.history = append(t.history, line+" => not done: there is no field at that point")
			return nil
		}
	}
	_, err := t.perform(ctx, action, line)
	return err
}

// perform sends an action to the browser, and adds its line and its result to the history.
func (t *trialRun) perform(ctx context.Context, action agent.Action, line string) (agent.Result, error) {
	// A ref means nothing once its page is gone, so the history keeps the name.
	for _, e := range t.page.Elements {
		if e.Ref == action.Ref && t.settings.seesElements() {
			line += fmt.Sprintf(" (on %s %.60q)", e.Role, e.Name)
		}
	}
	result, err := t.browser.Act(ctx, action)
	if err != nil {
		return result, err
	}
	line += " => " + string(result.Status)
	switch {
	case result.Status != agent.OK:
		line += fmt.Sprintf(" (%s): %s", result.Reason, oneLine(result.Message, 400))
	case action.Kind == agent.Ask:
		t.replies = append(t.replies, fmt.Sprintf("You asked %q. The user replied: %s", action.Question, result.Message))
	case result.Message != "":
		line += ": " + oneLine(result.Message, 400)
	}
	if result.Observation.URL != t.page.URL {
		t.part = 1
	}
	t.page = result.Observation
	t.history = append(t.history, line)
	return result, nil
}

// screenshot returns the picture that the model is to see. A native dialog
// freezes the page, so there is none while one is open.
func (t *trialRun) screenshot() ([]byte, error) {
	if !t.settings.seesPixels() || t.page.Dialog != nil {
		return nil, nil
	}
	image, err := os.ReadFile(t.page.Screenshot)
	if err != nil {
		return nil, &trial.LabError{Code: trial.InternalFailure,
			Message: "the policy's perception needs a screenshot, and the observation has none: " + err.Error()}
	}
	return image, nil
}

func oneLine(text string, limit int) string {
	return fmt.Sprintf("%.*s", limit, strings.Join(strings.Fields(text), " "))
}
