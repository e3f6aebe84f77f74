package rca

import (
	"context"
	"strings"
	"testing"
)

func TestADepartureThatDoesNoDamageIsCleared(t *testing.T) {
	s := newShop()
	// The check takes any reason, so only the order is wrong.
	s.task.Success[0].Request.Fields = nil
	taken := steps{reason("lost"), cancel8, finish}
	d, _ := Diagnose(t.Context(), s.caseOf(s.play(taken...), taken))
	if stepOf(d) != 2 || !d.Confirmed || d.Counterfactual.Kept != 1 {
		t.Errorf("%+v, %+v", d, d.Counterfactual)
	}
}

func TestOfTwoMistakesTheEarlierDecides(t *testing.T) {
	s, taken := newShop(), steps{reason("lost"), cancel8, finish}
	d, _ := Diagnose(t.Context(), s.caseOf(s.play(taken...), taken))
	if stepOf(d) != 1 || !d.Confirmed {
		t.Errorf("%+v", d)
	}
}

func TestACounterfactualWithTheSameActionConfirmsNothing(t *testing.T) {
	s, taken := newShop(), steps{late, cancel7, finish}
	// In the trial and its replay, the page sends another reason than was typed.
	record := s.play(taken...)
	record.Requests[0].Body = "reason=other"
	c := s.caseOf(record, taken)
	play := c.Play
	c.Play = func(ctx context.Context, e Experiment) (Outcome, error) {
		o, err := play(ctx, e)
		if e.Keep == len(taken) {
			o.Record, o.Result = c.Record, c.Result
		}
		return o, err
	}
	d, _ := Diagnose(t.Context(), c)
	if d.Confirmed || !strings.Contains(d.Unconfirmed, "the very same action") {
		t.Errorf("%+v", d)
	}
}

func TestAnOptionalStepInPlaceOfTheFinishIsAnotherAction(t *testing.T) {
	s, taken := newShop(), steps{late, finish}
	s.task.Solution[1].Optional = true
	if d, _ := Diagnose(t.Context(), s.caseOf(s.play(taken...), taken)); stepOf(d) != 2 || !d.Confirmed {
		t.Errorf("%+v", d)
	}
}
