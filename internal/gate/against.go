package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
)

// StoredBase describes the base of forge evaluate --against, as it was then.
type StoredBase struct {
	Repeats int `json:"repeats"`
	// Oldest and Newest are when its first and its last repeats were begun.
	Oldest time.Time `json:"oldest"`
	Newest time.Time `json:"newest"`
	// Seals are those of the run, and of each addition to it.
	Seals []string `json:"seals"`
}

// DescribeBase says what a base holds.
func DescribeBase(base runfolder.Base) StoredBase {
	return StoredBase{base.Repeats(), base.Plan().Created, base.Parts[len(base.Parts)-1].Plan.Created, base.Seals()}
}

// Age says how large the base is, and how old it is at a moment.
func (b StoredBase) Age(at time.Time) string {
	text := fmt.Sprintf("the base has %s and is %s old, from %s",
		metrics.Count(b.Repeats, "repeat"), roughly(at.Sub(b.Oldest)), b.Oldest.UTC().Format(time.DateOnly))
	if len(b.Seals) > 1 {
		text += fmt.Sprintf("; its newest repeats are %s old", roughly(at.Sub(b.Newest)))
	}
	return text
}

func roughly(age time.Duration) string {
	switch {
	case age < time.Hour:
		return "under an hour"
	case age < 48*time.Hour:
		return metrics.Count(int(age.Hours()), "hour")
	}
	return metrics.Count(int(age.Hours()/24), "day")
}

// AgainstOf returns what the run in dir was played against, or nil.
func AgainstOf(dir string) *plan.Against {
	p, err := plan.Read(dir)
	if err != nil {
		return nil // whatever reads the run next says what is wrong with it
	}
	protocol, err := p.ReadProtocol()
	if err != nil || protocol == nil {
		return nil
	}
	return protocol.Against
}

// readStoredBase makes the base all that the candidate was played against: the run, and
// the repeats that it had gained by then.
func (r *Result) readStoredBase(ctx context.Context, against *plan.Against) (note string, err error) {
	side, candidate := &r.Sides[0], r.Sides[1].Evidence
	base, err := runfolder.WithAdditions(ctx, side.Path, *side.Evidence, against.Seals)
	if err != nil {
		return "", err
	}
	pooled := *side.Evidence
	pooled.Rows = base.Rows()
	for _, part := range base.Parts[1:] {
		pooled.Lost = slices.Concat(pooled.Lost, part.Lost)
	}
	side.Evidence, side.Arm = &pooled, improve.NewArm(side.Path, pooled.Rows)
	r.StoredBase, r.Price = new(DescribeBase(base)), new(metrics.PriceOf(candidate.Rows))
	return r.StoredBase.Age(candidate.Plan.Created), nil
}
