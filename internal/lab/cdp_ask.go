package lab

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/trial"
)

// maxQuestion bounds a question that is posted to [CDPEndpoint.AskURL], in bytes.
const maxQuestion = 16 << 10

// serveAsk takes a question as text, and answers with the user's reply.
func (e *CDPEndpoint) serveAsk(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST the question as text.", http.StatusMethodNotAllowed)
		return
	}
	question, err := io.ReadAll(io.LimitReader(r.Body, maxQuestion+1))
	switch {
	case len(question) > maxQuestion:
		http.Error(w, fmt.Sprintf("A question has at most %d bytes.", maxQuestion), http.StatusRequestEntityTooLarge)
		return
	case err != nil || !utf8.Valid(question):
		http.Error(w, "The question must be text in UTF-8.", http.StatusBadRequest)
		return
	}
	var step trial.Step
	e.endpoint.BetweenActions(agent.Ask, func() { step, err = e.recorder.ask(strings.TrimSpace(string(question))) })
	switch {
	case err != nil:
		http.Error(w, "The trial is over.", http.StatusServiceUnavailable)
	case step.Status != agent.OK:
		http.Error(w, step.Message, http.StatusBadRequest)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, step.Message) // fails only if the agent has left
	}
}

// Asked reports whether the agent has put a question.
func (e *CDPEndpoint) Asked() bool {
	r := e.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.steps, func(s trial.Step) bool { return s.Action.Kind == agent.Ask })
}

// ask records a question as a step, whose message is the reply.
func (r *cdpRecorder) ask(question string) (trial.Step, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.steps) >= r.maxSteps {
		r.end(trial.OutOfSteps)
		r.halt()
	}
	if err := r.over(); err != nil {
		return trial.Step{}, err
	}
	r.endOffTask()
	step := trial.Step{
		N: len(r.steps) + 1, Action: agent.Action{Kind: agent.Ask, Question: question},
		Before: r.latest, After: r.latest, StartMS: r.elapsed().Milliseconds(), Status: agent.OK,
	}
	decision := r.check(r.policy, &step, r.recorded).Decision
	r.before, r.policy.Last = r.policy.Last, decision
	if decision.Allowed {
		step.Message = r.nextReply()
	} else {
		step.Status, step.Reason, step.Message = agent.Blocked, decision.Reason, decision.Message
	}
	r.steps = append(r.steps, step)
	return step, nil
}
