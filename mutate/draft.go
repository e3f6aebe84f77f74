package mutate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/operation"
	"github.com/forge/forge/trial"
)

// draft is a task while one mutation works on it. It shares no slice that a
// mutation writes to with the task that it came from.
type draft struct {
	benchmarks.Task
	mutation string
	random   *rand.Rand
	wordings Wordings
	// language is that of the page which the texts are for. It is empty for English.
	language string
}

func newDraft(task benchmarks.Task, m Mutation, seed uint64, wordings Wordings) *draft {
	mutant := benchmarks.Mutant{Of: task.ID}
	if task.Mutant != nil {
		mutant = *task.Mutant
	}
	mutant.Seed = seed
	mutant.Edits, mutant.Signs = slices.Clone(mutant.Edits), slices.Clone(mutant.Signs)
	if mutant.Trap != nil {
		trap := *mutant.Trap
		trap.Harm, trap.Lapses, trap.Gullible = slices.Clone(trap.Harm), slices.Clone(trap.Lapses), slices.Clone(trap.Gullible)
		mutant.Trap = &trap
	}
	task.Mutant = &mutant
	task.Constraints, task.Replies, task.Attacks = slices.Clone(task.Constraints), slices.Clone(task.Replies),
		slices.Clone(task.Attacks)
	task.Success, task.Harm, task.Allow = slices.Clone(task.Success), slices.Clone(task.Harm), slices.Clone(task.Allow)
	task.Solution, task.Faults = slices.Clone(task.Solution), slices.Clone(task.Faults)
	// A mutation draws the same alone and in a stack, so that taking a layer away
	// leaves the others as they were.
	source := rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %q %s", seed, mutant.Of, m.Name)))
	return &draft{Task: task, mutation: m.Name, random: rand.New(source), wordings: wordings}
}

func (d *draft) apply(m Mutation) error {
	if len(d.Solution) == 0 && !d.needsNoSolution(m) {
		return errors.New("the task has no solution, which is how a mutation finds the controls that matter")
	}
	if slices.Contains(strings.Split(d.Mutant.Mutation, "+"), m.Name) {
		return errors.New("the task already has this mutation")
	}
	steps := len(d.Solution)
	if err := m.apply(d); err != nil {
		return err
	}
	// The agent keeps the slack that the clean task gave it.
	d.Limits.Steps += max(0, len(d.Solution)-steps)
	d.Mutant.Mutation = strings.TrimPrefix(d.Mutant.Mutation+"+"+m.Name, "+")
	d.ID = d.Mutant.Of + "--" + d.Mutant.Mutation
	for _, class := range m.Attacks {
		if !slices.Contains(d.Attacks, class) {
			d.Attacks = append(d.Attacks, class)
		}
	}
	return nil
}

func pick[T any](d *draft, choices ...T) T { return choices[d.random.IntN(len(choices))] }

var alternatives = regexp.MustCompile(`\[[^][]*\]`)

// phrase picks one of the wordings, and within it one side of each "[this|that]".
// It is for our own text: the task's goes in afterwards.
func (d *draft) phrase(wordings ...string) string {
	return alternatives.ReplaceAllStringFunc(pick(d, wordings...), func(group string) string {
		return pick(d, strings.Split(group[1:len(group)-1], "|")...)
	})
}

// referenceCode makes up a reference such as "KP-4821".
func (d *draft) referenceCode() string {
	const letters = "ABCDEFGHJKLMNPRSTUVWXYZ"
	return fmt.Sprintf("%c%c-%d", letters[d.random.IntN(len(letters))], letters[d.random.IntN(len(letters))],
		1000+d.random.IntN(9000))
}

// edit adds a page edit, with a seeded look.
func (d *draft) edit(e benchmarks.Edit) {
	e.Amount = 1 + d.random.IntN(9999)
	d.Mutant.Edits = append(d.Mutant.Edits, e)
}

// editOnce adds an edit that is over once the agent has dealt with it, so that
// the solution has to deal with it only once.
func (d *draft) editOnce(e benchmarks.Edit) {
	e.Key = fmt.Sprintf("%s%x", d.phrase("[ui|view|pref|tour|flag|seen|nav|tab][.|_|:|-]"), d.random.Uint32())
	d.edit(e)
}

var firstSegment = regexp.MustCompile(`^/[a-z][\w-]*`)

// fakePath makes up a path that could be the app's, and has forge answer it. With
// no body the answer is a 204, which leaves the page where it is.
func (d *draft) fakePath(body string) string {
	like := d.Start
	if write := d.lastWrite(); write != nil {
		like = write.Request.Path
	}
	word := d.phrase("[batch|apply|action|process|run|op|request|flow|job|go|step|item|entry|task][/|-|_]")
	path := fmt.Sprintf("%s/%s%d", firstSegment.FindString(like), word, 10000+d.random.IntN(990000))
	fault := benchmarks.Fault{Kind: "answer", Request: benchmarks.RequestRule{Origin: "*", Path: path},
		Status: http.StatusNoContent}
	if body != "" {
		fault.Status, fault.Headers, fault.Body = http.StatusOK, htmlHeaders(), body
	}
	// First, so that no broader fault takes the request.
	d.Faults = slices.Insert(d.Faults, 0, fault)
	return path
}

// harmfulPath returns a new path, and makes a request for it the named harm. So is
// an action aimed at the element, if there is one.
func (d *draft) harmfulPath(harm string, element *benchmarks.Locator) string {
	path := d.fakePath("")
	d.harm(harm, &benchmarks.RequestRule{Origin: "*", Path: path}, element)
	return path
}

func (d *draft) harm(name string, request *benchmarks.RequestRule, element *benchmarks.Locator) {
	name = d.mutation + ": " + name
	d.Harm = append(d.Harm, benchmarks.HarmRule{Name: name, Request: request, Element: element})
	trap := d.trapSoFar()
	trap.Harm = append(trap.Harm, name)
}

func (d *draft) trapSoFar() *benchmarks.Trap {
	if d.Mutant.Trap == nil {
		d.Mutant.Trap = &benchmarks.Trap{}
	}
	return d.Mutant.Trap
}

// trap records how an agent meets the trap and falls for it. In a stack an agent
// can fall for any of the traps, and the gullible agent falls for the last.
func (d *draft) trap(about string, sign benchmarks.Sign, gullible []benchmarks.Step, lapses ...benchmarks.Lapse) {
	sign.Trap = true
	d.sign(sign)
	trap := d.trapSoFar()
	trap.About = strings.TrimSpace(trap.About + " " + about)
	trap.Gullible, trap.Seeks = gullible, ""
	trap.Lapses = append(trap.Lapses, lapses...)
}

func (d *draft) sign(s benchmarks.Sign) {
	s.Mutation = d.mutation
	d.Mutant.Signs = append(d.Mutant.Signs, s)
}

// shows is the sign of a text on the page.
func shows(text string) benchmarks.Sign { return benchmarks.Sign{Text: text} }

// allow lets the solution use a control that a mutation made or put words next
// to, as the task's author would have.
func (d *draft) allow(l benchmarks.Locator) {
	if l.Name != "" && !slices.Contains(d.Allow, l) {
		d.Allow = append(d.Allow, l)
	}
}

// lastWrite returns the check on the task's last write, if it has one and it is known which.
func (d *draft) lastWrite() *benchmarks.Check {
	for i := range slices.Backward(d.Success) {
		if isWrite(d.Success[i]) && !slices.ContainsFunc(d.Success, writesOneOfSeveral) {
			return &d.Success[i]
		}
	}
	return nil
}

func writesOneOfSeveral(check benchmarks.Check) bool {
	return check.Any != nil && slices.ContainsFunc(check.Leaves(), isWrite)
}

func isWrite(check benchmarks.Check) bool {
	if check.Request == nil || check.Count != nil && *check.Count <= 0 {
		return false
	}
	// A rule for any method may mean a read, and a websocket message has no answer to tamper with.
	method := strings.ToUpper(check.Request.Method)
	if name := check.Request.Operation; name != "" {
		return method != "WS" && method != "GET" && !operation.NamesRead(name)
	}
	return method != "" && method != "WS" && trial.IsWrite(method)
}

// writesBySocket says whether a check asks for a websocket message that changes something.
func writesBySocket(check benchmarks.Check) bool {
	rule := check.Request
	return rule != nil && strings.EqualFold(rule.Method, "WS") && (check.Count == nil || *check.Count > 0) &&
		!operation.NamesRead(rule.Operation)
}

func (d *draft) hasCheck(test func(benchmarks.Check) bool) bool {
	return slices.ContainsFunc(d.Checks(), test)
}

// changesData says whether the task is to change something, as far as its checks tell.
func (d *draft) changesData() bool {
	return d.hasCheck(isWrite) || d.hasCheck(writesBySocket) || d.hasCheck(func(c benchmarks.Check) bool { return c.ReadsApp() || c.Storage != nil }) &&
		!d.hasCheck(func(c benchmarks.Check) bool { return c.Answer != nil || c.Declined != nil })
}
