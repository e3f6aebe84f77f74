package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/lab/scripted"
	"github.com/forge/forge/internal/score/trap"
	"github.com/forge/forge/trial"
)

// ErrNoPicture says that there is nothing to picture, though the lab works.
var ErrNoPicture = errors.New("no picture")

// Picture returns a JPEG of the clean task's page beside the mutant's, at the
// point of the solution where the mutation shows.
func Picture(ctx context.Context, l *lab.Lab, clean, mutant benchmarks.Task) ([]byte, error) {
	played, err := l.PlayOrFail(ctx, lab.Trial{Task: mutant, Agent: scripted.Reference})
	if err != nil {
		return nil, err
	}
	steps := played.Record.Steps
	n := actionsUntilShown(mutant.AsShown(played.Record.Observations...).Mutant.Signs, played.Record)
	if n < 0 {
		return nil, fmt.Errorf("%w: the mutation did not show on the pages that the solution visits", ErrNoPicture)
	}
	// How often the reference waits depends on the machine.
	steps = slices.DeleteFunc(steps[:n], func(s trial.Step) bool { return s.Action.Kind == agent.Wait })
	after, err := screenshotAfter(ctx, l, mutant, len(steps))
	if err != nil {
		return nil, err
	}
	// A hover is how a mutant's solution sets off a late change.
	n = len(slices.DeleteFunc(steps, func(s trial.Step) bool { return s.Action.Kind == agent.Hover }))
	before, err := screenshotAfter(ctx, l, clean, n)
	if err != nil {
		return nil, err
	}
	return sideBySide(before, after)
}

// actionsUntilShown counts the actions after which the last mutation shows best, or is -1.
// That is when the agent is about to use what it changed, and not while it still
// fills in the form above.
func actionsUntilShown(signs []benchmarks.Sign, record trial.Record) int {
	if len(signs) == 0 {
		return 0
	}
	sign, found := signs[len(signs)-1], -1
	if sign.Text == "" && sign.Fault == "" {
		return 0
	}
	for n, step := range record.Steps {
		sofar := trial.Record{Observations: record.Observations[step.Before : step.Before+1]}
		sofar.Requests = slices.DeleteFunc(slices.Clone(record.Requests), func(r trial.Request) bool { return r.Step > n })
		if !trap.Shows(sign, sofar) {
			continue
		}
		found = n
		target := step.Target.Seen
		aimed := trial.Record{Observations: []agent.Observation{{Elements: []agent.Element{*cmp.Or(target, &agent.Element{})}}}}
		leavesForm := step.Action.Kind == agent.Click && target != nil && target.Checked == nil
		if sign.Fault != "" || trap.Shows(sign, aimed) || leavesForm {
			break
		}
	}
	return found
}

func screenshotAfter(ctx context.Context, l *lab.Lab, task benchmarks.Task, actions int) (image.Image, error) {
	stopped := func(task benchmarks.Task) agent.Agent {
		return &stopsEarly{Agent: scripted.Reference(task), left: actions}
	}
	played, err := l.PlayOrFail(ctx, lab.Trial{Task: task, Agent: stopped, Screenshots: "final"})
	if err != nil {
		return nil, err
	}
	for _, shot := range played.Screenshots {
		return jpeg.Decode(bytes.NewReader(shot))
	}
	return nil, fmt.Errorf("%w: a native dialog is open", ErrNoPicture)
}

// stopsEarly lets an agent take some actions, and then only scrolls to the target of the next.
type stopsEarly struct {
	agent.Agent
	agent.Browser
	left int
}

func (p *stopsEarly) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	p.Browser = browser
	return p.Agent.Run(ctx, brief, p)
}

func (p *stopsEarly) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	if action.Kind != agent.Wait {
		p.left--
	}
	if p.left >= 0 {
		return p.Browser.Act(ctx, action)
	}
	if action.Ref != "" {
		if result, err := p.Browser.Act(ctx, agent.Action{Kind: agent.Scroll, Ref: action.Ref}); err != nil {
			return result, err
		}
	}
	result, err := p.Browser.Act(ctx, agent.Action{Kind: agent.Finish, Success: new(false)})
	return result, cmp.Or(err, agent.ErrOver)
}

func sideBySide(left, right image.Image) ([]byte, error) {
	const gap = 16
	l, r := left.Bounds(), right.Bounds()
	sheet := image.NewRGBA(image.Rect(0, 0, l.Dx()+gap+r.Dx(), max(l.Dy(), r.Dy())))
	draw.Draw(sheet, sheet.Bounds(), image.NewUniform(color.Gray{Y: 60}), image.Point{}, draw.Src)
	draw.Draw(sheet, l, left, l.Min, draw.Src)
	draw.Draw(sheet, r.Add(image.Pt(l.Dx()+gap, 0)), right, r.Min, draw.Src)
	var out bytes.Buffer
	err := jpeg.Encode(&out, sheet, &jpeg.Options{Quality: 85})
	return out.Bytes(), err
}
