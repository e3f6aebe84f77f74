package runfolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/forge/forge/internal/runs/plan"
)

// Merge joins the folders of all of a run's shards into a whole run, and returns
// where that is. An empty out is a new folder in .forge/runs. It refuses shards of
// different plans, and any that is altered, unfinished, missing or given twice.
func Merge(ctx context.Context, dirs []string, out string) (dir string, err error) {
	parts, err := openShards(ctx, dirs)
	if err != nil {
		return "", err
	}
	whole := *parts[0].Plan
	whole.Shard, whole.Run, whole.Reports = plan.Shard{}, plan.NewName(), plan.ReportsVersion
	for _, part := range parts {
		whole.Merged = append(whole.Merged, part.manifest.Seal)
		if part.Plan.Created.Before(whole.Created) {
			whole.Created = part.Plan.Created
		}
	}
	if out == "" {
		out = DefaultDir(whole.Run)
		if err := KeepOutOfGit(); err != nil {
			return "", err
		}
	}
	return out, merge(ctx, parts, &whole, out)
}

type shard struct {
	*Folder
	manifest *manifest
}

// openShards checks that the folders hold every trial of one plan, once, and
// returns them in order. Each is a shard, or holds shards as a CI system's download
// step lays them out.
func openShards(ctx context.Context, dirs []string) ([]shard, error) {
	var parts []shard
	for _, dir := range dirs {
		for _, dir := range runsIn(dir) {
			part, err := openShard(ctx, dir)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	slices.SortStableFunc(parts, func(a, b shard) int { return cmp.Compare(a.Plan.Shard.Index, b.Plan.Shard.Index) })
	for i, part := range parts[1:] {
		if err := parts[i].fits(part); err != nil {
			return nil, err
		}
	}
	return parts, requireAll(parts)
}

// runsIn is the runs directly below dir, if it has some and is none itself.
func runsIn(dir string) (runs []string) {
	entries, _ := os.ReadDir(dir) // opening it as a run says what is wrong
	for _, entry := range entries {
		if below := filepath.Join(dir, entry.Name()); Exists(below) {
			runs = append(runs, below)
		}
	}
	if runs == nil || Exists(dir) {
		return []string{dir}
	}
	return runs
}

func openShard(ctx context.Context, dir string) (shard, error) {
	f, m, trials, err := openClosed(ctx, dir)
	_, altered := errors.AsType[*Altered](err)
	if _, unfinished := errors.AsType[*Unfinished](err); altered || unfinished {
		err = fmt.Errorf("%s: %w", dir, err)
	}
	if err != nil {
		return shard{}, err
	}
	p := f.Plan
	if p.Shard.Whole() {
		return shard{}, fmt.Errorf("%s is no shard; only runs of forge evaluate --shard I/N, with N above 1, are merged", dir)
	}
	own := 0
	for t := range p.Share() {
		if _, has := trials[t.Key().ID()]; has {
			own++
		}
	}
	switch {
	case own < len(trials):
		return shard{}, fmt.Errorf("%s holds trials that do not belong to %s", dir, p.Shard)
	case own < p.ShareSize():
		return shard{}, fmt.Errorf("%s is unfinished: it has %d of the %d trials of %s; finish it with --resume", dir, own, p.ShareSize(), p.Shard)
	}
	return shard{f, m}, nil
}

// fits says why next, which follows s in order, is no other shard of its run.
func (s shard) fits(next shard) error {
	a, b := s.Plan, next.Plan
	if !a.Rules.Same(b.Rules) {
		return fmt.Errorf("%s was judged by rules version %d and %s by version %d; run the older shard again with this forge",
			s.Dir, a.Rules.Version(), next.Dir, b.Rules.Version())
	}
	found := slices.Concat(a.Differences(b), a.SiteDifferences(b), a.PolicyDifferences(b))
	if a.Shard.Count != b.Shard.Count {
		found = append(found, fmt.Sprintf("the run is split in %d, not %d", b.Shard.Count, a.Shard.Count))
	}
	if was, now := a.Boundary.String(), b.Boundary.String(); was != now {
		found = append(found, fmt.Sprintf("the boundary is %s, not %s", now, was))
	}
	if a.Forge != b.Forge {
		found = append(found, fmt.Sprintf("forge is %s, not %s", b.Forge, a.Forge))
	}
	if found == nil && a.Fingerprint != b.Fingerprint {
		found = append(found, "the plan has another fingerprint")
	}
	switch {
	case found != nil:
		return fmt.Errorf("%s and %s are shards of different plans. In the second:\n%s", s.Dir, next.Dir, strings.Join(found, "\n"))
	case a.Shard == b.Shard:
		// Picking one of two would let a failure be run again until it passes.
		return fmt.Errorf("%s and %s are both %s; give each shard once", s.Dir, next.Dir, a.Shard)
	}
	return nil
}

func requireAll(parts []shard) error {
	const shown = 10
	count := parts[0].Plan.Shard.Count
	var missing []string
	for index := 1; index <= count && len(missing) < shown; index++ {
		if !slices.ContainsFunc(parts, func(s shard) bool { return s.Plan.Shard.Index == index }) {
			missing = append(missing, fmt.Sprintf("%d/%d", index, count))
		}
	}
	if missing != nil {
		return fmt.Errorf("only %d of the %d shards were given; add %s", len(parts), count, strings.Join(missing, ", "))
	}
	return nil
}

// merge writes the whole run to dir, which must be empty or absent, and which it
// leaves empty if it fails. A chain starts from its plan, so each is made anew.
func merge(ctx context.Context, parts []shard, whole *plan.Plan, dir string) error {
	w, err := Create(dir, whole)
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, part := range parts {
		group.Go(func() error {
			lost, err := ReadLost(part.Dir)
			return errors.Join(err, w.recordLost(lost))
		})
		for id := range part.manifest.Trials {
			group.Go(func() error {
				if err := running.Err(); err != nil {
					return err
				}
				t, _, err := part.read(id, part.manifest.Trials)
				if err != nil {
					return fmt.Errorf("%s: %w", part.Dir, err)
				}
				return w.Add(t)
			})
		}
	}
	err = group.Wait()
	if err = errors.Join(err, w.Close()); err != nil {
		for _, name := range append([]string{manifestFile, trialsDir, lostFile}, coveredFiles...) {
			err = errors.Join(err, os.RemoveAll(w.path(name)))
		}
	}
	return err
}
