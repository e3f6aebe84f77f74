package model

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/text/match"
)

const (
	// notch is the pixels of one click of a mouse wheel.
	notch = 100
	// maxWait is in seconds.
	maxWait = 30
)

// do takes the steps of a call in order, and returns what the browser had to say about them.
func (c *computerUse) do(ctx context.Context, actions ...agent.Action) (llm.ToolResult, error) {
	var remarks []string
	for _, action := range actions {
		steps, err := c.throughNativeUI(action)
		if err != nil {
			return llm.ToolResult{}, err
		}
		for _, step := range steps {
			result, err := c.step(ctx, step)
			if err != nil {
				return llm.ToolResult{}, err
			}
			if result.Message != "" {
				remarks = append(remarks, llm.Untrusted(oneLine(result.Message, 400)))
			}
		}
	}
	return llm.ToolResult{Text: strings.Join(remarks, "\n")}, nil
}

// step sends one action to the guarded browser. Its error is a [*notDone] if that refuses it or it fails.
func (c *computerUse) step(ctx context.Context, action agent.Action) (agent.Result, error) {
	line, err := json.Marshal(c.inModelsUnits(action))
	if err != nil {
		return agent.Result{}, err
	}
	action.Unseen = c.unseen
	result, err := c.perform(ctx, action, string(line))
	if err != nil {
		return result, err
	}
	c.unseen = true
	c.tabs.follow(action, result)
	if result.Status != agent.OK {
		return result, refuse("%s %s (%s):\n%s", action.Kind, result.Status, result.Reason,
			llm.Untrusted(oneLine(result.Message, 600)))
	}
	switch {
	case action.Kind == agent.Zoom:
	case action.ToX != nil:
		c.pointer = [2]float64{*action.ToX, *action.ToY}
	case action.X != nil:
		c.pointer = [2]float64{*action.X, *action.Y}
	}
	return result, nil
}

// toPixels converts a point of the model's.
func (c *computerUse) toPixels(x, y float64) (*float64, *float64) {
	if grid := c.vendor.grid; grid > 0 {
		x, y = math.Floor(x*float64(c.screen.size.X)/grid), math.Floor(y*float64(c.screen.size.Y)/grid)
	}
	return &x, &y
}

// inModelsUnits returns an action as the model's history is to show it.
func (c *computerUse) inModelsUnits(a agent.Action) agent.Action {
	convert := func(pixel *float64, size int) *float64 {
		if pixel == nil || c.vendor.grid == 0 {
			return pixel
		}
		return new(math.Round(*pixel * c.vendor.grid / float64(size)))
	}
	size := c.screen.size
	a.X, a.Y, a.ToX, a.ToY = convert(a.X, size.X), convert(a.Y, size.Y), convert(a.ToX, size.X), convert(a.ToY, size.Y)
	return a
}

// at aims an action at a point of the model's. Without one, the guard says what is missing.
func (c *computerUse) at(a agent.Action, x, y *float64) agent.Action {
	if x != nil && y != nil {
		a.X, a.Y = c.toPixels(*x, *y)
	}
	return a
}

// lookAgain observes the page, unless more of the reply follows: an action there must be
// checked against the page that the model saw.
func (c *computerUse) lookAgain(ctx context.Context) error {
	if c.moreFollows {
		return nil
	}
	if err := c.look(ctx); err != nil {
		return err
	}
	c.tabs.follow(agent.Action{}, agent.Result{Observation: c.page})
	return nil
}

func (c *computerUse) zoom(ctx context.Context, region []float64) (llm.ToolResult, error) {
	if len(region) != 4 {
		return llm.ToolResult{}, refuse("a region is [x0, y0, x1, y1].")
	}
	result, err := c.step(ctx, agent.Action{Kind: agent.Zoom, X: &region[0], Y: &region[1], ToX: &region[2], ToY: &region[3]})
	if err != nil {
		return llm.ToolResult{}, err
	}
	enlarged, err := os.ReadFile(result.Observation.Screenshot)
	if err != nil {
		return llm.ToolResult{}, fmt.Errorf("reading the enlarged screenshot: %w", err)
	}
	return llm.ToolResult{Image: enlarged}, c.look(ctx)
}

func typeText(text string) agent.Action { return agent.Action{Kind: agent.Type, Text: &text} }

func wait(seconds float64) agent.Action {
	return agent.Action{Kind: agent.Wait, Seconds: min(max(seconds, 0.1), maxWait)}
}

// scroll is an action that scrolls some pixels in a direction.
func scroll(direction string, pixels float64) (agent.Action, error) {
	way, known := map[string][2]float64{"up": {0, -1}, "down": {0, 1}, "left": {-1, 0}, "right": {1, 0}}[direction]
	if !known || pixels <= 0 {
		return agent.Action{}, refuse("scrolling needs an amount above 0, and one of up, down, left and right.")
	}
	return agent.Action{Kind: agent.Scroll, DX: way[0] * pixels, DY: way[1] * pixels}, nil
}

// hasScheme matches "https:" and "mailto:", and not a host with its port.
var hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+-]*:(\D|$)`)

// navigate opens an address as an address bar does, where the scheme may be left out.
func (c *computerUse) navigate(address string) agent.Action {
	address = strings.TrimSpace(address)
	if address != "" && !hasScheme.MatchString(address) && !strings.HasPrefix(address, "/") {
		scheme := "https"
		host, _, _ := strings.Cut(address, "/")
		if page, err := url.Parse(c.page.URL); err == nil && page.Host == host {
			scheme = page.Scheme
		}
		address = scheme + "://" + address
	}
	return agent.Action{Kind: agent.Navigate, URL: address}
}

// pressKeys presses key combinations in order. It does what a browser's window would for
// those that are its shortcuts, since the page alone gets a press.
func (c *computerUse) pressKeys(ctx context.Context, combinations ...string) (result llm.ToolResult, err error) {
	for _, keys := range combinations {
		held, key := match.Key(keys)
		// In "CTRL+A" the capital is only how the key is labelled.
		if len(held) > 0 && len(key) == 1 && !slices.Contains(held, "Shift") {
			key = strings.ToLower(key)
			keys = strings.Join(append(held, key), "+")
		}
		action := agent.Action{Kind: agent.Press, Key: keys}
		switch strings.Replace(strings.Join(append(held, strings.ToLower(key)), "+"), "Meta", "Control", 1) {
		case "Alt+arrowleft", "browserback":
			action = agent.Action{Kind: agent.Back}
		case "Alt+arrowright", "browserforward":
			action = agent.Action{Kind: agent.Forward}
		case "f5", "Control+f5", "Control+r", "Control+Shift+r":
			action = agent.Action{Kind: agent.Reload}
		case "Control+w":
			action = agent.Action{Kind: agent.Tab, Close: true}
		case "Control+tab":
			action = agent.Action{Kind: agent.Tab, Tab: new((activeTab(c.page) + 1) % max(1, len(c.page.Tabs)))}
		case "Control+l", "Control+t", "Alt+d", "f6":
			return result, refuse("there is no address bar; open an address with the tool for that.")
		}
		if result, err = c.do(ctx, action); err != nil {
			break
		}
	}
	return result, err
}

func activeTab(page agent.Observation) int {
	return slices.IndexFunc(page.Tabs, func(t agent.TabInfo) bool { return t.Active })
}
