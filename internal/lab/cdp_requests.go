package lab

// ServeRequests makes the endpoint's address an HTTP proxy too, for what the agent sends
// beside the browser. It returns the task's origins, in every spelling.
func (e *CDPEndpoint) ServeRequests() (origins []string) {
	env := e.recorder.run.env
	e.Proxy.ServeRequests(env.ProxyHandler())
	_, aliases := env.Aliases()
	return append(env.Origins(), aliases...)
}

// NoteUndivertedRequests says that a Playwright among the clients would send its page.request
// straight to the app. If one may have, the trial cannot pass.
func (e *CDPEndpoint) NoteUndivertedRequests() {
	run := e.recorder.run
	// The other kinds of site have no port.
	reachable := run.task.Site.URL != "" || len(run.task.Site.Command) > 0
	run.out.Record.UnseenRequests = reachable && e.endpoint.PlaywrightReadCookies()
}
