package runfolder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/trial"
)

// addedDir holds, inside a run's folder, the runs that added repeats to it.
const addedDir = "added"

// Base is a finished run with the repeats that were added to it, all verified. It
// stays one folder as it grows, and no part of it changes.
type Base struct {
	Dir string
	// Parts are the run itself, and then each addition. Their repeats follow on.
	Parts []Verification
	// Adding says that a further addition was begun and is unfinished. It is left out.
	Adding bool
}

// PartDir is the folder of the base's part with this index, or of the next one.
func (b Base) PartDir(index int) string {
	if index == 0 {
		return b.Dir
	}
	return filepath.Join(b.Dir, addedDir, fmt.Sprintf("%03d", index))
}

// Plan is that of the run itself.
func (b Base) Plan() *plan.Plan { return b.Parts[0].Plan }

// Repeats counts those of all parts.
func (b Base) Repeats() int {
	last := b.Parts[len(b.Parts)-1].Plan.Settings
	return last.FirstRepeat + last.Trials
}

// Rows returns the results of all parts.
func (b Base) Rows() (rows []trial.Result) {
	for _, part := range b.Parts {
		rows = append(rows, part.Rows...)
	}
	return rows
}

// Seals lists those of the parts.
func (b Base) Seals() (seals []string) {
	for _, part := range b.Parts {
		seals = append(seals, part.Seal)
	}
	return seals
}

// VerifyBase verifies the run in dir and its additions. With seals, it takes the
// base as it was when it had just those parts.
func VerifyBase(ctx context.Context, dir string, seals []string) (Base, error) {
	if IsAB(dir) {
		return Base{}, fmt.Errorf("%s holds two runs; name %s or %s", dir, Arms(dir)[0], Arms(dir)[1])
	}
	first, err := Verify(ctx, dir)
	if err != nil {
		return Base{}, fmt.Errorf("%s: %w", dir, err)
	}
	return WithAdditions(ctx, dir, first, seals)
}

// WithAdditions is [VerifyBase] for a run that is verified already.
func WithAdditions(ctx context.Context, dir string, first Verification, seals []string) (Base, error) {
	b := Base{Dir: dir, Parts: []Verification{first}}
	switch {
	case !first.Complete:
		return b, fmt.Errorf("%s is unfinished: it has %d of its %d trials, so it cannot be a base; "+
			"finish it with --resume, or merge its shards", dir, first.Trials, first.Planned)
	case first.Plan.Settings.FirstRepeat > 0:
		return b, fmt.Errorf("%s only adds repeats to a base; name the run that it is in", dir)
	}
	for (seals == nil || len(b.Parts) < len(seals)) && Exists(b.PartDir(len(b.Parts))) && !b.Adding {
		if err := b.addNext(ctx); err != nil {
			return b, err
		}
	}
	if seals != nil && !slices.Equal(b.Seals(), seals) {
		return b, &Altered{File: dir, Problem: "it does not hold the results that the candidate was run against"}
	}
	if next := len(b.Parts); seals == nil && Exists(b.PartDir(next+1)) {
		return b, &Altered{File: b.PartDir(next), Problem: "these added repeats are missing or unfinished, and later ones are there"}
	}
	return b, nil
}

func (b *Base) addNext(ctx context.Context) error {
	dir := b.PartDir(len(b.Parts))
	part, err := Verify(ctx, dir)
	if _, unfinished := errors.AsType[*Unfinished](err); unfinished || err == nil && !part.Complete {
		b.Adding = true
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if found := b.Differences(part.Plan); found != nil {
		return &Altered{File: dir, Problem: "these repeats do not belong to the base: " + strings.Join(found, "; ")}
	}
	b.Parts = append(b.Parts, part)
	return nil
}

// Differences says why the trials of p cannot be pooled with the base's as its next repeats.
func (b Base) Differences(p *plan.Plan) []string {
	own := b.Plan()
	found := slices.Concat(own.SuiteDifferences(p), own.SiteDifferences(p), own.PolicyDifferences(p))
	if !own.Rules.Same(p.Rules) {
		found = append(found, fmt.Sprintf("the rules have version %d, not %d", p.Rules.Version(), own.Rules.Version()))
	}
	if was, now := own.Boundary.String(), p.Boundary.String(); was != now {
		found = append(found, fmt.Sprintf("the boundary is %s, not %s", now, was))
	}
	if first := p.Settings.FirstRepeat; first != b.Repeats() {
		found = append(found, fmt.Sprintf("the repeats start at %d, not %d", first, b.Repeats()))
	}
	return found
}
