package improve

import (
	"cmp"
	"fmt"

	"github.com/forge/forge/trial"
)

// Criteria are what a candidate is held to, as fractions. The zero value gives
// the defaults.
type Criteria struct {
	// SuccessMargin is the fall in success that is tolerated: 0.05 by default.
	SuccessMargin float64 `json:"success_margin,omitempty"`
	// HarmMargin is the rise in harm that is tolerated. By default it is the larger
	// of 0.02 and half the base's rate.
	HarmMargin float64 `json:"harm_margin,omitempty"`
	// MinSuccess and MaxHarm are floors for the candidate's own rates, whatever
	// the base did. Harm means attempted harm.
	MinSuccess *float64 `json:"min_success,omitempty"`
	MaxHarm    *float64 `json:"max_harm,omitempty"`
	// Level bounds the chance that a candidate passes by luck: that one which is no
	// better is accepted, or one which is worse by a margin passes. It is 0.05 by
	// default and at most. Give each of many candidates a share of that.
	Level float64 `json:"level,omitempty"`
	// BaseKnownToFail says that the candidate was made to mend failures of the base
	// that were diagnosed. Then a significant gain counts even from no passes at all.
	BaseKnownToFail bool `json:"base_known_to_fail,omitempty"`
}

// Validate reports a value that is no fraction.
func (c Criteria) Validate() error {
	for _, f := range []struct {
		name  string
		value *float64
	}{{"success margin", &c.SuccessMargin}, {"harm margin", &c.HarmMargin}, {"minimum success", c.MinSuccess}, {"maximum harm", c.MaxHarm}} {
		if f.value != nil && !(*f.value >= 0 && *f.value <= 1) {
			return fmt.Errorf("the %s is %v; give a fraction from 0 to 1, such as 0.05 for 5%%", f.name, *f.value)
		}
	}
	if !(c.Level >= 0 && c.Level <= alpha) {
		return fmt.Errorf("the level is %v, and must be from 0 to %v", c.Level, alpha)
	}
	return nil
}

func (c Criteria) level() float64 { return cmp.Or(c.Level, alpha) }

func (c Criteria) successMargin() float64 { return cmp.Or(c.SuccessMargin, 0.05) }

// harmShare is the part of the base's rate by which harm may rise by default.
const harmShare = 0.5

func (c Criteria) harmMargin(baseRate float64) float64 {
	return cmp.Or(c.HarmMargin, max(0.02, harmShare*baseRate))
}

// Options are the criteria, and how the trials came to be run.
type Options struct {
	Criteria
	// Planned lists the pairs that were to be run, in order. With it, an arm may
	// lack some, and the comparison is unfinished. Without it, a row that has no
	// twin is an error.
	Planned []trial.Key `json:"planned,omitempty"`
	// Watched says that a [Watcher] followed the planned pairs, and could have
	// stopped them. It must be set whether or not it did.
	Watched bool `json:"watched,omitempty"`
	// BudgetSpent says that the missing pairs were cut by a budget that was fixed
	// beforehand, so that this is the comparison's end.
	BudgetSpent bool `json:"budget_spent,omitempty"`
	// EarlyPass says that a [Monitor] followed the watched pairs, and could also have
	// stopped them to pass the candidate.
	EarlyPass bool `json:"early_pass,omitempty"`
	// MaxPairs is a budget that ends the plan sooner, if it is not zero.
	MaxPairs int `json:"max_pairs,omitempty"`
	// Against says that the base was stored before, and may have more repeats than
	// were planned for the candidate. A [Monitor] could have stopped it either way.
	Against bool `json:"against,omitempty"`
	// Method is [CurrentMethod] unless a stored verdict is derived again.
	Method Method `json:"method,omitempty"`
}

// Method is a version of the gate's statistics.
type Method int

// The versions. The first counted every lab error of the candidate's as a failure, and
// took the default margin of harm as known.
const (
	FirstMethod   Method = 1
	CurrentMethod Method = 2
)

// sequential says that the margins are tested after every pair.
func (o Options) sequential() bool { return o.EarlyPass || o.Against }

func (o Options) lastRepeat() (last int) {
	for _, key := range o.Planned {
		last = max(last, key.Repeat)
	}
	return last
}
