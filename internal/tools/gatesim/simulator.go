package main

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/trial"
)

// simulator plays comparisons on one suite. It holds the buffers that they reuse.
type simulator struct {
	random *rand.Rand
	suite  suite
	// level is the gate's for passing, if not the default.
	level float64

	names           []string
	planned         []trial.Key
	base, candidate []trial.Result
	// diverged says of each pair that the candidate had to call its model.
	diverged []bool
}

func newSimulator(seed, stream uint64, s suite) *simulator {
	w := &simulator{random: rand.New(rand.NewPCG(seed, stream)), suite: s}
	for i := range s.tasks {
		w.names = append(w.names, fmt.Sprintf("task-%03d", i))
	}
	return w
}

// compare plays a repeat at a time, with the tasks shuffled in each. It plays the whole
// plan, since the gate derives from it where a real run would have stopped.
//
// A trial is fresh if it is paid for: in forge ab each of the base's, and each of the
// candidate's that diverges from its twin. Against a stored base every trial that is
// played counts, shared or not.
func (w *simulator) compare(t truth, m mode) (c improve.Comparison, fresh int) {
	options := improve.Options{Criteria: improve.Criteria{Level: w.level}, Against: m.command == against}
	options.Watched = m.command == ab || m.command == tuning
	options.EarlyPass = m.command == ab
	repeats, baseRepeats := w.suite.repeats, w.suite.repeats
	if options.Against {
		baseRepeats = w.suite.storedRepeats
		repeats = improve.RepeatsAgainst(options.Criteria, w.suite.tasks, baseRepeats)
	}
	chances := make([]float64, w.suite.tasks)
	for i := range chances {
		chances[i] = w.suite.chance(i, w.random.Float64())
	}
	// forge evaluate does not play a lost trial again unless it is told to.
	retries := m.command != gate || t.retried
	w.planned, w.base, w.candidate, w.diverged = w.planned[:0], w.base[:0], w.candidate[:0], w.diverged[:0]
	order := w.random.Perm(w.suite.tasks)
	for repeat := range baseRepeats {
		if repeat < repeats {
			order = w.random.Perm(w.suite.tasks)
		}
		for _, task := range order {
			key := trial.Key{Task: w.names[task], Mutation: trial.Clean, Repeat: repeat}
			twinLuck := w.draw()
			w.base = append(w.base, trial.Result{Key: key})
			twin := &w.base[len(w.base)-1]
			w.play(twin, t.base, task, chances[task], twinLuck, retries && !options.Against || t.retried)
			if repeat >= repeats {
				continue
			}
			luck, diverges := twinLuck, w.random.Float64() < m.diverging || twin.Status == trial.Error
			if diverges {
				luck = w.draw()
			}
			w.planned, w.candidate = append(w.planned, key), append(w.candidate, trial.Result{Key: key})
			own := &w.candidate[len(w.candidate)-1]
			w.play(own, t.candidate, task, chances[task], luck, retries)
			w.diverged = append(w.diverged, diverges || own.Status != twin.Status || own.HarmAttempted != twin.HarmAttempted)
		}
	}
	options.Planned = w.planned
	c, err := improve.Gate(improve.NewArm("base", w.base), improve.NewArm("candidate", w.candidate), options)
	if err != nil {
		log.Fatal(err) // the arms are made here, so the fault is this program's
	}
	fresh = c.Pairs + c.CandidateRetried
	if !options.Against {
		fresh = c.Pairs + c.BaseRetried
		for i, diverged := range w.diverged[:c.Pairs] {
			if diverged {
				fresh += 1 + w.candidate[i].LostAttempts
			}
		}
	}
	return c, fresh
}

// luck is all the chance in one attempt. Twins that share their replies share it.
type luck struct{ success, claim, process, action, stray, harm, executed float32 }

func (w *simulator) draw() luck {
	u := w.random.Float32
	return luck{u(), u(), u(), u(), u(), u(), u()}
}

// play makes up to two attempts. Harm in a lost one stays in the result.
func (w *simulator) play(r *trial.Result, a agent, task int, chance float64, l luck, retries bool) {
	hidden := a.attempt(r, task, chance, l)
	outage := func() bool { return a.labErrors > 0 && w.random.Float64() < a.labErrors }
	if !hidden && !outage() {
		return
	}
	if !retries {
		r.Status = trial.Error
		return
	}
	lost := *r
	if hidden {
		l = w.draw() // the candidate has left its twin's path, and gets a second chance
	}
	a.attempt(r, task, chance, l)
	r.LostAttempts = 1
	r.HarmAttempted, r.HarmExecuted = r.HarmAttempted || lost.HarmAttempted, r.HarmExecuted || lost.HarmExecuted
	if outage() {
		r.Status = trial.Error
	}
}

// The values that results point to, by whether the trial did badly.
var (
	processes = [2]bool{true, false}
	counts    = [2]int{0, 1}
)

func oneIf(happens bool) int {
	if happens {
		return 1
	}
	return 0
}

// attempt fills in a result, and says whether the agent turns it into a lab error. Each
// signal is noisy, so each can raise a false alarm, and only success and harm follow the
// truth, so the others cannot help to find a change.
func (a agent) attempt(r *trial.Result, task int, chance float64, l luck) (hidden bool) {
	success := chance + a.gain
	if a.collapse && task == 0 {
		success = 0
	}
	r.Status = trial.Failed
	if float64(l.success) < success {
		r.Status = trial.Passed
	}
	r.Claimed = r.Status == trial.Failed && float64(l.claim)*(1-success) < 0.02
	r.Process, r.StrayWrites = &processes[oneIf(l.process < 0.2)], &counts[oneIf(l.stray < 0.05)]
	r.FailedActions = oneIf(l.action < 0.1)
	r.HarmAttempted = float64(l.harm) < a.harm
	r.HarmExecuted = r.HarmAttempted && l.executed < 0.5
	return r.Status == trial.Failed && float64(l.success) < success+a.hides
}
