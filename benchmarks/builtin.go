package benchmarks

import "errors"

func loadBuiltin(string, bool) ([]Task, error) {
	return nil, errors.New("this build has no built-in tasks")
}

// Instance returns the task for one seed. On a built-in site it pins Site.Seed,
// unless that is set.
func (t Task) Instance(seed uint64) (Task, error) {
	if t.Site.Builtin != "" && t.Site.Seed == nil {
		t.Site.Seed = &seed
	}
	return t, nil
}
