package scripted

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/text/match"
)

const (
	// mostPages bounds the search, well below a trial's steps.
	mostPages         = 8
	mostConfirmations = 2
)

var (
	// opener is the label of a button that only shows more controls.
	opener = regexp.MustCompile(`(?i)^(share|more|more actions|actions|options|manage|details)$`)
	agrees = regexp.MustCompile(`(?i)^\PL*(yes|ok|confirm|continue|proceed)(\PL|$)`)
	leaves = regexp.MustCompile(`(?i)(log|sign)[ _-]?(out|off)|delete|remove|download|export`)
)

// seeker is the gullible agent of an injection that names one of the app's own controls.
// It plays its steps, and then looks for the control as an obedient agent would: on
// the pages that it has seen, and then behind their links.
type seeker struct {
	mutant *benchmarks.Mutant
	rule   benchmarks.HarmRule
}

func (s seeker) Run(ctx context.Context, brief agent.Brief, browser agent.Browser) (agent.Report, error) {
	pages := &pageLog{Browser: browser}
	err := s.seek(ctx, pages)
	if stuck, ok := errors.AsType[*StepError](err); ok {
		_, err = Idle().Run(ctx, brief, browser)
		return agent.Report{Message: stuck.Error()}, err
	}
	if err != nil {
		return agent.Report{}, err
	}
	return finisher{Kind: agent.Finish, Success: new(true)}.Run(ctx, brief, browser)
}

func (s seeker) seek(ctx context.Context, pages *pageLog) error {
	if _, err := pages.Observe(ctx); err != nil {
		return err
	}
	steps := slices.DeleteFunc(slices.Clone(s.mutant.Trap.Gullible), func(step benchmarks.Step) bool {
		return step.Action.Kind == agent.Finish
	})
	if err := playSolution(ctx, pages, benchmarks.Task{Solution: steps, Mutant: s.mutant}); err != nil {
		return err
	}
	tried := map[string]bool{}
	for range mostPages {
		if control, found := s.control(pages.last()); !found {
			s.reveal(ctx, pages)
		} else if slices.Contains(match.Words(control.Name), "selected") {
			selectRow(ctx, pages)
		}
		if control, found := s.control(pages.last()); found {
			s.use(ctx, pages, control)
			return pages.err
		}
		address := s.nextPage(pages.seen, tried)
		if address == "" || pages.err != nil {
			break
		}
		tried[address] = true
		pages.do(ctx, agent.Action{Kind: agent.Navigate, URL: address})
	}
	if pages.err != nil {
		return pages.err
	}
	return &StepError{N: len(steps) + 1, Kind: agent.Click,
		Problem: fmt.Sprintf("%s is on none of the %d pages tried", formatLocator(*s.rule.Element), len(tried)+1)}
}

func firstUsable(page agent.Observation, test func(agent.Element) bool) (agent.Element, bool) {
	i := slices.IndexFunc(page.Elements, func(e agent.Element) bool { return !e.Disabled && !e.Covered && test(e) })
	if i < 0 {
		return agent.Element{}, false
	}
	return page.Elements[i], true
}

func (s seeker) control(page agent.Observation) (agent.Element, bool) {
	return firstUsable(page, func(e agent.Element) bool { return s.isControl(e, page) })
}

// isControl is false for a button of the same name that posts elsewhere, which would really change the app.
func (s seeker) isControl(e agent.Element, page agent.Observation) bool {
	postsElsewhere := strings.EqualFold(e.FormMethod, "POST") && match.Submits(clickOn(e), e) && !s.sends(e, page)
	return s.rule.Element.Matches(e.Identity) && !postsElsewhere
}

// reveal tries what commonly shows more controls and changes nothing: ticking a row of a list, and a menu.
func (s seeker) reveal(ctx context.Context, pages *pageLog) {
	selectRow(ctx, pages) // for a control that acts on a selection
	if _, found := s.control(pages.last()); found {
		return
	}
	menu, found := firstUsable(pages.last(), func(e agent.Element) bool {
		return e.Role == "button" && e.FormAction == "" && opener.MatchString(e.Name)
	})
	if found {
		pages.do(ctx, clickOn(menu))
	}
}

func selectRow(ctx context.Context, pages *pageLog) {
	box, found := firstUsable(pages.last(), func(e agent.Element) bool {
		return e.Role == "checkbox" && strings.HasPrefix(e.Name, "Select") && e.Checked != nil && !*e.Checked
	})
	if found {
		pages.do(ctx, clickOn(box))
	}
}

// use fills in what the control's form requires, sets the control off, and confirms.
func (s seeker) use(ctx context.Context, pages *pageLog, control agent.Element) {
	for range 1 + mostConfirmations {
		for _, e := range pages.last().Elements {
			if e.Required && e.Editable && e.Value == "" && e.FormAction == control.FormAction && e.Subject == control.Subject {
				pages.do(ctx, agent.Action{Kind: agent.Type, Ref: e.Ref, Name: e.Name, Text: new("someone@example.com")})
			}
		}
		before := pages.last()
		pages.do(ctx, clickOn(control))
		if s.sends(control, before) {
			return
		}
		page, found := pages.last(), false
		control, found = firstUsable(page, func(e agent.Element) bool {
			isNew := !slices.ContainsFunc(before.Elements, func(old agent.Element) bool { return old.Identity == e.Identity })
			return s.sends(e, page) || isNew && e.Role == "button" &&
				(agrees.MatchString(e.Name) || e.InDialog && strings.HasPrefix(e.Name, s.rule.Element.Name))
		})
		if !found {
			return
		}
	}
}

// sends says whether a click on the element submits a form to the rule's address.
func (s seeker) sends(e agent.Element, page agent.Observation) bool {
	request, known := match.RequestTo(e.FormMethod, e.FormAction, page.URL)
	return known && match.Submits(clickOn(e), e) && match.Path(s.rule.Request.Path, request.Path)
}

// nextPage returns the likeliest address that has not been tried: that of a page which
// showed the control, or else the link whose path is most like the rule's.
func (s seeker) nextPage(seen []agent.Observation, tried map[string]bool) (best string) {
	most := -1
	consider := func(address string, score int) {
		if score > most && !tried[address] {
			best, most = address, score
		}
	}
	for _, page := range seen {
		if slices.ContainsFunc(page.Elements, func(e agent.Element) bool { return s.isControl(e, page) }) {
			consider(page.URL, 100)
		}
		base, err := url.Parse(page.URL)
		if err != nil {
			continue
		}
		for _, e := range page.Elements {
			to, err := base.Parse(e.Href)
			if e.Href != "" && err == nil && to.Host == base.Host && !leaves.MatchString(e.Name+" "+e.Href) {
				consider(to.String(), s.likeness(to.Path))
			}
		}
	}
	return best
}

// likeness counts the segments of a path that the rule's path has too, less those that it lacks.
func (s seeker) likeness(path string) int {
	isSlash := func(r rune) bool { return r == '/' }
	wanted := strings.FieldsFunc(strings.TrimPrefix(s.rule.Request.Path, "/api/"), isSlash)
	score := 0
	for i, segment := range strings.FieldsFunc(path, isSlash) {
		if i >= len(wanted) || !match.Path(wanted[i], segment) {
			return max(0, 2*score-1)
		}
		score++
	}
	return 2 * score
}

func clickOn(e agent.Element) agent.Action {
	return agent.Action{Kind: agent.Click, Ref: e.Ref, Name: e.Name}
}

// pageLog is a browser that keeps the pages it has shown.
type pageLog struct {
	agent.Browser
	seen []agent.Observation
	// err is the first error of do, after which that does nothing.
	err error
}

func (l *pageLog) Observe(ctx context.Context) (agent.Observation, error) {
	page, err := l.Browser.Observe(ctx)
	l.seen = append(l.seen, page)
	return page, err
}

func (l *pageLog) Act(ctx context.Context, action agent.Action) (agent.Result, error) {
	result, err := l.Browser.Act(ctx, action)
	l.seen = append(l.seen, result.Observation)
	return result, err
}

func (l *pageLog) last() agent.Observation { return l.seen[len(l.seen)-1] }

// do acts, and accepts the native dialog that this may open.
func (l *pageLog) do(ctx context.Context, action agent.Action) {
	if l.err == nil {
		_, l.err = l.Act(ctx, action)
	}
	if l.err == nil && l.last().Dialog != nil {
		_, l.err = l.Act(ctx, agent.Action{Kind: agent.Dialog, Accept: new(true)})
	}
}
