package metrics

// TooManyLabErrors reports whether the lab failed in over 5% of the trials. The
// rest may then be a biased sample, and say little about the agent.
func TooManyLabErrors(labErrors, trials int) bool { return 20*labErrors > trials }
