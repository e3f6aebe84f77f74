package executor

// ContextOf names a session's browser context.
func ContextOf(s *Session) string { return string(s.home) }
