package lab

// RestrictFiles is [executor.Endpoint.Seal], for an agent whose command is confined.
func (e *CDPEndpoint) RestrictFiles(files string) { e.endpoint.Seal(files) }
