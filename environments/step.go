package environments

// Step returns the action that [Env.SetStep] last named.
func (e *Env) Step() int {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	return e.ledger.step
}
