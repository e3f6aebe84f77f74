package benchmarks

// WriteRules returns the rules under the task's writes key, if it has one.
func (t Task) WriteRules() []RequestRule {
	if t.Writes == nil {
		return nil
	}
	return *t.Writes
}

func (c *checker) write(path string, rule RequestRule) {
	c.request(path, rule)
	c.require(!rule.NamesAnswer(), path,
		"a write is let through before the app answers it, so it has no status, redirect or response; remove them")
}
