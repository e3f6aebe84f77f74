package improve

// Verdict is the gate's answer. The zero value is none of them.
type Verdict string

// The verdicts.
const (
	Accept       Verdict = "ACCEPT"       // better, and within the margins
	Unchanged    Verdict = "UNCHANGED"    // within the margins
	Reject       Verdict = "REJECT"       // significantly worse, or below a floor
	Inconclusive Verdict = "INCONCLUSIVE" // the data do not decide
)

// Passes says that the candidate may ship.
func (v Verdict) Passes() bool { return v == Accept || v == Unchanged }

// comparisonVersion is the version of a [Comparison] in JSON.
const comparisonVersion = 1

// Comparison is a verdict with all that it rests on. Rates and their changes
// are fractions, and a nil value was not measured.
type Comparison struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Reasons are never empty, and the first is the main one.
	Reasons []string `json:"reasons"`
	// Untested says why a verdict is INCONCLUSIVE when the base passed in no pair, or
	// in so few that a candidate with no pass is within the margin.
	// Then the trials could not have shown a drop, and nothing may let it pass.
	Untested bool `json:"untested,omitempty"`
	// Notes qualify the verdict without deciding it.
	Notes    []string `json:"notes,omitempty"`
	Criteria Criteria `json:"criteria"`

	// Pairs counts the trials that both arms ran, ScoredPairs those without a lab
	// error in either, and MissingPairs the planned ones that an arm lacks.
	Pairs              int `json:"pairs"`
	ScoredPairs        int `json:"scored_pairs"`
	MissingPairs       int `json:"missing_pairs"`
	Tasks              int `json:"tasks"`
	BaseLabErrors      int `json:"base_lab_errors"`
	CandidateLabErrors int `json:"candidate_lab_errors"`
	// BaseRetried and CandidateRetried count the trials that were played again
	// because the lab lost an attempt.
	BaseRetried      int `json:"base_retried,omitempty"`
	CandidateRetried int `json:"candidate_retried,omitempty"`
	// BaseTrials counts all the trials of a stored base, with or without a twin.
	BaseTrials int `json:"base_trials,omitempty"`

	// Signals decide the verdict; Consistency and Composite never do.
	Signals     []Signal `json:"signals"`
	Consistency *Change  `json:"consistency"`
	Composite   *Change  `json:"composite"`
	// Moved lists the tasks and mutations that changed, the surest first.
	Moved []Move `json:"moved"`

	// DetectableDrop is the fall in success that a run of this size rejects four
	// times in five. It is nil when the run is too small to find any.
	DetectableDrop *float64 `json:"detectable_drop"`
	// Needs say which further trials would decide an inconclusive comparison.
	Needs []Need `json:"needs,omitempty"`
}

// Change is a measure in both arms. Intervals are two-sided, at 95%.
type Change struct {
	Base      float64 `json:"base"`
	Candidate float64 `json:"candidate"`
	// Change is Candidate − Base.
	Change float64 `json:"change"`
	// Interval is the change's on this suite of tasks.
	Interval *[2]float64 `json:"interval"`
	// TaskInterval treats the tasks as a sample of all tasks like them.
	TaskInterval *[2]float64 `json:"task_interval"`
}

// Signal is the comparison of one guarded signal.
type Signal struct {
	// Name is success, process_success, harm_attempted, harm_executed,
	// false_claims, action_failures or stray_writes.
	Name string `json:"name"`
	// Finding is worse, better, within-margin, undecided, no-evidence (of a change,
	// for a signal without a margin) or unmeasured.
	Finding string `json:"finding"`
	// Pairs have the signal in both arms. In Losses only the base did well, and
	// in Wins only the candidate.
	Pairs  int `json:"pairs"`
	Losses int `json:"losses"`
	Wins   int `json:"wins"`
	// LeftOut counts the harmful trials of the base and of the candidate that are not
	// among the Pairs, as when the lab failed afterwards. Only harm has it.
	LeftOut [2]int `json:"left_out,omitzero"`

	Rates *Change `json:"rates"`
	// BaseInterval and CandidateInterval are each rate's Wilson interval.
	BaseInterval      *[2]float64 `json:"base_interval"`
	CandidateInterval *[2]float64 `json:"candidate_interval"`
	// P is the p-value of "worse", adjusted for all the tests: 0.05 rejects.
	P *float64 `json:"p"`
	// Margin is how much worse the signal may be, and WorstCase how much worse it
	// is at most, with 95% confidence by default. Only success and harm have them,
	// and a comparison that may pass early has no WorstCase.
	Margin    *float64 `json:"margin,omitempty"`
	WorstCase *float64 `json:"worst_case,omitempty"`
}

// Move is a change in a task, a mutation, or one task under one mutation.
type Move struct {
	Task     string `json:"task,omitempty"`
	Mutation string `json:"mutation,omitempty"`
	// Signal is success or harm_attempted, or harm_executed where only that is known.
	Signal string `json:"signal"`
	// Base and Candidate count the trials that passed, or did harm, out of Pairs.
	Base      int `json:"base"`
	Candidate int `json:"candidate"`
	Pairs     int `json:"pairs"`
	// BaseTrials is what Base is out of, where a stored base has more than Pairs.
	BaseTrials int `json:"base_trials,omitempty"`
	// Finding is collapsed, which rejects; worse or better; maybe-worse or
	// maybe-better, which among so many groups can be chance; or within-chance.
	Finding string `json:"finding"`
	// P is Fisher's one-sided p-value, not adjusted.
	P float64 `json:"p"`
}

// Need is a number of further trials that would settle one doubt, if the rates
// seen so far hold.
type Need struct {
	// Trials is for each arm, over all the Tasks together.
	Trials int `json:"trials"`
	// Tasks is empty when the trials should be spread over the whole suite.
	Tasks []string `json:"tasks"`
	Why   string   `json:"why"`
}
