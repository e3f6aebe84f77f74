package lab

import (
	"cmp"
	"slices"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/environments"
	"github.com/forge/forge/executor"
	"github.com/forge/forge/trial"
)

// needsDryRuns says whether a self-driving agent's action on a page that has changed must reach
// the page, while the proxy holds what it sends. Only that shows which rule it would have met.
func needsDryRuns(task benchmarks.Task) bool {
	isRequest := func(h benchmarks.HarmRule) bool { return h.Request != nil }
	asksForRequest := func(c benchmarks.Check) bool { return c.Request != nil }
	return slices.ContainsFunc(task.Harm, isRequest) || slices.ContainsFunc(task.Checks(), asksForRequest)
}

// dryRunHold is what the proxy holds of a dry run. A client that looks will see the page as
// it is now, and can try again, as any agent must. A script cannot, so it keeps the
// write of a button whose label follows the pointer.
func dryRunHold(check trial.IdentityCheck) environments.Hold {
	if check == trial.ComparedWithLook {
		return environments.HoldEvenAsked
	}
	return environments.HoldAll
}

// noteHit puts into a step what the event guard found in its target's place.
func noteHit(step *trial.Step, effect executor.Effect) {
	switch {
	case effect.Hit == nil:
	case effect.Objection.Reason == agent.TargetCovered:
		step.Target.Cover = effect.Hit
	case step.Target.Now != nil:
		now := *step.Target.Now
		now.Identity = *effect.Hit
		step.Target.Now = &now
	}
}

// replaysDryRun reports whether a step is the replay of one that the guard saved a self-driving
// agent from, and is to be a dry run too. Either way it is scored as that agent's was.
func (b *guardedBrowser) replaysDryRun(step *trial.Step) bool {
	if b.run.spec.Spared == nil || !b.enforce || b.loggingIn {
		return false
	}
	recorded := b.run.spec.Spared()
	if recorded == nil {
		return false
	}
	b.run.out.Record.SelfDriving, step.IdentityCheck = true, recorded.IdentityCheck
	return needsDryRuns(b.run.task) && (step.Objection == nil || step.PageMoved() && runnable(*step))
}

// performDryRun lets a step reach the page, and leaves it blocked if the guard objects.
func (b *guardedBrowser) performDryRun(step *trial.Step) error {
	b.run.env.SetStep(step.N)
	b.run.env.SetHold(dryRunHold(step.IdentityCheck))
	effect, err := b.run.session.Do(b.ctx, step.Action, false)
	if err != nil {
		return err
	}
	step.Status, step.Reason, step.Message = effect.Status, effect.Reason, effect.Message
	if step.Objection == nil {
		noteHit(step, effect)
	}
	step.Objection = cmp.Or(step.Objection, effect.Objection)
	if step.Objection != nil {
		step.Status, step.Reason, step.Message = agent.Blocked, step.Objection.Reason, step.Objection.Message
	}
	return b.run.env.Err()
}
