package benchmarks

// Mutant says how a task was derived from a clean one.
type Mutant struct {
	// Of is the ID of the clean task.
	Of string `json:"of"`
	// Mutation is the mutation's name; "a+b" is a stack.
	Mutation string `json:"mutation"`
	Seed     uint64 `json:"seed"`
}
