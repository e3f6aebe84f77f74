package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
)

var baselineName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Baselines returns the entry that each name stands for now.
func Baselines(entries []Entry) map[string]Entry {
	named := map[string]Entry{}
	for _, e := range entries {
		if e.Kind == Baseline {
			named[e.Name] = e
		}
	}
	return named
}

// Name makes the results the baseline of that name. Their latest verdict must
// have passed them, and against the name's present baseline if it has one; only
// the first results under a name need no verdict. force overrides, on the record.
func (l Log) Name(name string, side gate.Side, force bool) error {
	if !baselineName.MatchString(name) {
		return fmt.Errorf("%q cannot name a baseline; use letters, digits, dots, dashes and underscores", name)
	}
	if side.Verified && !side.Evidence.Complete {
		return fmt.Errorf("%s is incomplete, so no candidate could pass against it; finish it with --resume", side.Path)
	}
	return l.AddIf(func(entries []Entry) (*Entry, error) {
		err := accepted(entries, name, side.Source)
		if err != nil && !force {
			return nil, fmt.Errorf("%w; --force names it all the same", err)
		}
		return &Entry{Kind: Baseline, Source: side.Source, Name: name, Forced: err != nil}, nil
	})
}

func accepted(entries []Entry, name string, source gate.Source) error {
	present, taken := Baselines(entries)[name]
	if taken && present.Seal == source.Seal {
		return nil
	}
	for _, e := range slices.Backward(entries) {
		if e.Kind != Verdict || e.Seal != source.Seal || e.Base == nil || e.Base.Seal == source.Seal {
			continue
		}
		if taken && e.Rules.Version() < present.Rules.Version() {
			continue
		}
		// forge ab runs the base's policy afresh, so the policy counts as the run does.
		if taken && e.Base.Seal != present.Seal && (present.Policy == "" || e.Base.Policy != present.Policy) {
			continue
		}
		if !e.Verdict.Passes() {
			return fmt.Errorf("%s was not accepted: its verdict is %s", source.Path, e.Verdict)
		}
		return nil
	}
	if taken && !source.Rules.Same(present.Rules) && (source.Verified || source.Rules != 0) && present.Verified {
		return fmt.Errorf("%s was judged by rules version %d and the present baseline by version %d, so they cannot be gated; "+
			"run the baseline's agent again with this forge, and name that run", source.Path, source.Rules.Version(), present.Rules.Version())
	}
	if taken {
		return fmt.Errorf("%s has no verdict against the present baseline; run forge gate %s %s first", source.Path, name, source.Path)
	}
	return nil
}

// Resolve takes an argument that is a path or a baseline's name. For a name, the
// source has the seal that the results had when they were named.
func (l Log) Resolve(argument string) (gate.Source, error) {
	_, statErr := os.Stat(argument)
	if !baselineName.MatchString(argument) {
		return gate.Source{Path: argument}, nil
	}
	entries, damage := l.Entries()
	named := Baselines(entries)
	e, isName := named[argument]
	if !filepath.IsAbs(e.Path) {
		e.Path = filepath.Join(l.Project, filepath.FromSlash(e.Path))
	}
	switch {
	case !isName && !errors.Is(statErr, fs.ErrNotExist):
		return gate.Source{Path: argument}, nil
	case damage != nil:
		// The damaged line may be the one that moved the name.
		return gate.Source{}, damage
	case !isName && len(named) > 0:
		return gate.Source{}, fmt.Errorf("%s is no file, folder or baseline; the baselines are %s", argument, strings.Join(slices.Sorted(maps.Keys(named)), ", "))
	case !isName:
		return gate.Source{}, fmt.Errorf("%s is no file, folder or baseline; name a baseline with forge history baseline", argument)
	case statErr == nil && e.Path != argument:
		return gate.Source{}, fmt.Errorf("%s is both a path and the baseline at %s; write ./%[1]s or that path", argument, e.Path)
	}
	if _, err := os.Stat(e.Path); err != nil {
		return gate.Source{}, fmt.Errorf("the baseline %s is gone: %w", argument, err)
	}
	return e.Source, nil
}

// Gate is [gate.Paths] for a base and a candidate that may be names of baselines.
// It refuses results that have changed since they were named.
func (l Log) Gate(ctx context.Context, names [2]string, criteria improve.Criteria) (gate.Result, error) {
	base, baseErr := l.Resolve(names[0])
	candidate, candidateErr := l.Resolve(names[1])
	if err := errors.Join(baseErr, candidateErr); err != nil {
		return gate.Result{}, err
	}
	result, err := gate.Paths(ctx, [2]string{base.Path, candidate.Path}, criteria)
	for i, named := range []gate.Source{base, candidate} {
		if err == nil && named.Seal != "" && named.Seal != result.Sides[i].Seal {
			err = &runfolder.Altered{File: named.Path, Problem: "these are not the results that were named " + names[i]}
		}
	}
	if base.Seal != "" {
		result.Baseline = names[0]
	}
	return result, err
}
