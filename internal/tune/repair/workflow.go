package repair

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/agents/strategy"
	"github.com/forge/forge/internal/sandbox"
)

// Backend does the work. Exactly one of Model, Tool and Script is set.
type Backend struct {
	Name string
	// Secrets are its keys, by variable.
	Secrets map[string]string
	Model   *llm.Client
	// Tool is an outside program, which runs once for each phase but the verifier's.
	Tool []string
	// Script answers in a model's place, and is held to the same rules.
	Script func(strategy.Turn) Step
}

// decision is a row of verifier_decisions.json.
type decision struct {
	// Model is the verifier's own verdict, and absent where the gates judged alone.
	Model   *bool  `json:"model_passed,omitempty"`
	Finding string `json:"finding,omitempty"`
	Gates   bool   `json:"gates_passed"`
	Passed  bool   `json:"passed"`
	Code    string `json:"code,omitempty"`
}

func (j *job) play(ctx context.Context) error {
	flow := strategy.Workflow{Strategy: j.Strategy, Limits: j.Limits, Take: j.take}
	if j.Backend.Model != nil {
		j.model = j.Backend.Model.Session(agent.Budget{})
		flow.Usage = j.model.Usage
		defer func() { j.result.Usage = j.model.Usage() }()
	}
	played, err := flow.Run(ctx)
	j.timeline = played.Timeline
	j.result.Claimed = played.Work != nil && played.Work.OK
	modelFailure, modelFailed := errors.AsType[*llm.Failure](err)
	if err != nil && !modelFailed {
		return err
	}
	notJudged := j.verdict == nil
	v, err := j.judge(ctx)
	if err != nil {
		return err
	}
	if notJudged || len(j.decisions) == 0 {
		j.decide(v, nil, "")
	}
	j.result.Changed, j.result.Objections, j.result.After = v.changed, v.objections, v.replay
	last := j.decisions[len(j.decisions)-1]
	code, message := v.problem()
	// A gate's objection is the cause, unless it only says that there is no patch.
	noObjection := v.replay != nil || len(v.changed) == 0 && len(v.objections) == 1
	switch {
	case last.Passed:
		j.end(Passed, Repaired, "the patch turns the check from failing to passing in a fresh copy")
	case v.passed():
		j.end(Failed, VerifierRejected, "the check passes, but the verifier objects: "+last.Finding)
	case noObjection && modelFailed:
		j.end(Failed, BackendFailed, modelFailure.Error())
	case noObjection && len(j.result.Pending) > 0:
		j.end(Failed, ApprovalRequired, message+", and a command needed approval")
	case noObjection && played.Work == nil:
		j.end(Failed, TurnLimit, message+", and the turns ran out; --max-turns gives more")
	case noObjection && j.Backend.Tool != nil && !played.Work.OK:
		j.end(Failed, BackendFailed, "the tool failed: "+tail(played.Work.Text, 500))
	default:
		j.end(Failed, code, message)
	}
	return nil
}

// decide joins a verifier's verdict, if there is one, with the gates'.
func (j *job) decide(v *verdict, model *bool, finding string) *strategy.Conclusion {
	d := decision{Model: model, Finding: finding, Gates: v.passed(), Passed: v.passed() && (model == nil || *model)}
	if !d.Gates {
		d.Code, _ = v.problem()
		finding = strings.TrimSpace(v.String() + "\n" + finding)
	}
	j.decisions = append(j.decisions, d)
	return &strategy.Conclusion{OK: d.Passed, Text: finding}
}

func (v *verdict) String() string {
	if v.replay != nil {
		return "The check, on a fresh copy with the patch: " + tail(v.replay.String(), maxShown)
	}
	var b strings.Builder
	for _, o := range v.objections {
		fmt.Fprintf(&b, "Not acceptable (%s): %s\n", o.Code, o.Message)
	}
	return b.String()
}

// take plays one turn. No read-only role works in a copy that a patch is made from,
// so even a test that writes cannot make it an author.
func (j *job) take(ctx context.Context, t strategy.Turn) (*strategy.Conclusion, error) {
	if t.N == 1 {
		j.recent = nil
	}
	if err := j.countTurn(t); err != nil {
		return nil, err
	}
	if !t.Role.ReadOnly() {
		j.verdict = nil
		if j.work.usedByReadOnlyRole {
			if _, err := j.newWorkspace(ctx); err != nil {
				return nil, err
			}
		}
	}
	dir := j.work.dir
	if t.Role == strategy.Verifier {
		v, err := j.judge(ctx)
		if err != nil {
			return nil, err
		} else if v.replay == nil || j.Backend.Tool != nil {
			return j.decide(v, nil, ""), nil
		}
		dir = v.dir
	}
	if j.Backend.Tool != nil {
		return j.runTool(ctx, t)
	}
	step, err := j.ask(ctx, t)
	if err != nil {
		return nil, err
	}
	if step.Action == "conclude" {
		j.record(string(t.Role), step.Action, fmt.Sprint("ok: ", step.OK), step.Text)
		if t.Role == strategy.Verifier {
			return j.decide(j.verdict, &step.OK, step.Text), nil
		}
		return &strategy.Conclusion{Text: step.Text, OK: step.OK}, nil
	}
	shown, err := j.move(ctx, t.Role, dir, step)
	j.record(string(t.Role), step.Action, step.Path+step.Command, shown)
	j.recent = append(j.recent, fmt.Sprintf("%d. %s %s\n%s", t.N, step.Action, step.Path+step.Command, shown))
	return nil, err
}

func (j *job) runTool(ctx context.Context, t strategy.Turn) (*strategy.Conclusion, error) {
	j.work.keepNewFiles = true
	j.work.usedByReadOnlyRole = t.Role.ReadOnly()
	prompt := strings.ReplaceAll(j.secrets.Text(rolePrompts[t.Role]+"\n"+rules+"\n\n"+j.taskPrompt(t)), "\x00", "")
	args := sandbox.Command{Args: j.Backend.Tool}.Fill(map[string]string{"task": j.Task, "prompt": prompt}).Args
	r, err := j.Sandbox.run(ctx, j.work.dir, args, "FORGE_ROLE="+string(t.Role), "FORGE_TASK="+j.Task,
		"FORGE_CHECK="+j.Check, "FORGE_PROMPT="+prompt)
	j.record(string(t.Role), "tool", strings.Join(j.Backend.Tool, " "), r.String())
	return &strategy.Conclusion{Text: tail(r.String(), maxShown), OK: r.Passed()}, err
}
