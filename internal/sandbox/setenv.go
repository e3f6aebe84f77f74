package sandbox

// Setenv gives the command a variable, before Start.
func (p *Process) Setenv(name, value string) { p.env = append(p.env, name+"="+value) }
