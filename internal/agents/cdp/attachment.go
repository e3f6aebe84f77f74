package cdp

import "context"

const howToAttach = `a command gets the trial's browser if it launches Chromium with Playwright, Puppeteer, Selenium ` +
	`or browser-use, or as $CHROME_PATH; otherwise have it connect to FORGE_CDP_URL, or pass {cdp_url} as an argument`

type probeKey struct{}

// WithProbe returns a context under which a command is ended as soon as it has reached
// the browser. reached is told how it did.
func WithProbe(ctx context.Context, reached func(how string)) context.Context {
	return context.WithValue(ctx, probeKey{}, reached)
}

func probeOf(ctx context.Context) func(how string) {
	reached, _ := ctx.Value(probeKey{}).(func(string))
	return reached
}

func (r *run) attached() bool {
	select {
	case <-r.endpoint.Attached:
		return true
	default:
		return false
	}
}

// howAttached describes a command of which whyNotAttached has nothing to say.
func (r *run) howAttached() string {
	switch launched, _ := r.standIn.Launched(); {
	case !r.attached():
		return "asked a question at FORGE_ASK_URL, and never attached"
	case launched != "":
		return launched
	case r.endpoint.Proxy.Discovered():
		return "attached over CDP by the http address, as in FORGE_CDP_URL"
	}
	return "attached over CDP by the websocket, as in FORGE_CDP_WS"
}

// whyNotAttached says what the command did instead of working in the trial's browser,
// and what to do about that. It is empty if the command did work there, or in a browser of its own.
func (r *run) whyNotAttached() string {
	if r.stoppedByForge() {
		return "the agent could not go on: " + r.endpoint.Unsupported()
	}
	// An agent may ask, and decline, without a look at the page.
	if r.attached() || r.endpoint.Asked() || r.ownBrowser != "" {
		return ""
	}
	why := "launched no browser, and never attached to the trial's; " + howToAttach
	if launched, refusal := r.standIn.Launched(); refusal != nil {
		why = "could not launch the trial's browser: " + refusal.Error()
	} else if launched != "" {
		why = launched + ", but never connected to it"
	}
	if r.failure != nil {
		return "the agent ended with " + r.process.Explain(r.failure) + "; it " + why
	}
	return "the agent " + why
}

// stoppedByForge reports whether a command crashed, or did nothing, once forge had refused
// its extension something.
func (r *run) stoppedByForge() bool {
	if r.endpoint.Unsupported() == "" || r.ownBrowser != "" {
		return false
	}
	written, _ := readResult(r.process.Dir) // a malformed one is none
	return !r.endpoint.Acted() && (written == nil || written.Answer == nil) || r.failure != nil && written == nil
}

func ownBrowserMessage(program string) string {
	return "the agent started a browser of its own, " + program + ", where forge can neither see nor stop harm; " + howToAttach
}
