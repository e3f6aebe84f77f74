package sandbox

// PID is the id of the process that all of the started command's descend from.
func (p *Process) PID() int { return p.tree.PID() }
