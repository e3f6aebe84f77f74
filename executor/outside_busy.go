package executor

// Busy says whether the clients have waited for the browser since the last call: for
// the answer to a command, or for a page that is loading.
func (e *Endpoint) Busy() bool {
	return e.proxy.Busy() || read(e.s, func() bool { return len(e.s.traffic.loading) > 0 })
}
