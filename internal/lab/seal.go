package lab

// Seal is [executor.Endpoint.Seal], for an agent whose command is confined.
func (h *Handover) Seal(files string) { h.endpoint.Seal(files) }
