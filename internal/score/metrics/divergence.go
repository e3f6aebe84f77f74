package metrics

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/forge/forge/trial"
)

// Divergences says where the trials of a comparison stopped sharing their twins' replies.
type Divergences struct {
	// Trials counts those that did, and Alike those that did so as Commonest did.
	Trials    int              `json:"trials"`
	Alike     int              `json:"alike"`
	Commonest trial.Divergence `json:"commonest"`
}

// divergences is nil if no row diverged.
func divergences(rows []trial.Result) *Divergences {
	var all Divergences
	counts := map[trial.Divergence]int{}
	first := map[trial.Divergence]trial.Divergence{}
	for _, row := range rows {
		if row.Diverged == nil {
			continue
		}
		kind := kindOf(*row.Diverged)
		if counts[kind] == 0 {
			first[kind] = *row.Diverged
		}
		counts[kind]++
		all.Trials++
		if counts[kind] > all.Alike {
			all.Alike, all.Commonest = counts[kind], first[kind]
		}
	}
	if all.Trials == 0 {
		return nil
	}
	return &all
}

// kindOf keeps of a divergence its place and the letters that lead up to it, since a
// timestamp or an id differs in another way each time.
func kindOf(d trial.Divergence) trial.Divergence {
	const leadingLetters = 8
	twin, own := []rune(d.Twin), []rune(d.Own)
	same := 0
	for same < min(len(twin), len(own)) && twin[same] == own[same] {
		same++
	}
	lead := slices.DeleteFunc(twin[:same], func(r rune) bool { return !unicode.IsLetter(r) })
	place := strings.Join(strings.FieldsFunc(d.Where, unicode.IsDigit), "")
	return trial.Divergence{Where: place, Twin: string(lead[max(0, len(lead)-leadingLetters):]), Why: d.Why}
}

func (d Divergences) String() string {
	c := d.Commonest
	what := c.Why
	if what == "" {
		what = fmt.Sprintf("%s had %q for the twin's %q", c.Where, c.Own, c.Twin)
	}
	return fmt.Sprintf("%s diverged. The commonest first difference, in %d: at call %d, %s.",
		Count(d.Trials, "pair"), d.Alike, c.Call, what)
}
