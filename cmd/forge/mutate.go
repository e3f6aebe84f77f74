package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/authoring/audit"
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

type mutateFlags struct {
	out, mutations, wordings string
	seed                     uint64
	list, pictures, force    bool
	lab                      lab.Config
}

// writtenMutant is one entry of what `forge mutate --json` prints.
type writtenMutant struct {
	Task     string `json:"task"`
	Mutation string `json:"mutation"`
	File     string `json:"file"`
	Picture  string `json:"picture,omitempty"`

	clean, mutant benchmarks.Task
	text          []byte
}

func mutateCommand() *cobra.Command {
	var f mutateFlags
	cmd := &cobra.Command{
		Use:   "mutate TASK... --out DIR",
		Short: "Write mutants of tasks as task files",
		Long: `Write each task under each mutation as an ordinary task file that runs alone.
With the same seed, it is the mutant of the first repeat of "forge evaluate".`,
		Example: `  forge mutate --list
  forge mutate tasks/ --out mutants
  forge mutate tasks/refund.yaml --mutations add-decoy+change-label --pictures --out mutants`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.list {
				return printResult(cmd, mutate.List(), mutationsText())
			}
			if len(args) == 0 || f.out == "" {
				return errors.New("name the tasks, and a folder for their mutants: forge mutate TASK... --out DIR")
			}
			return f.run(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "name the mutations")
	flags.StringVar(&f.out, "out", "", "the folder for the mutants")
	flags.StringVar(&f.mutations, "mutations", "all", "all, core, or a list such as add-decoy,change-label; a+b stacks two")
	flags.StringVar(&f.wordings, "wordings", "", "a `FILE` of your own wordings for injected instructions")
	flags.Uint64Var(&f.seed, "seed", 1, "fixes data, wordings and looks")
	flags.BoolVar(&f.pictures, "pictures", false, "also write a before-and-after picture of each; this plays the solution on the site")
	flags.BoolVar(&f.force, "force", false, "replace files that hold something else")
	flags.BoolVar(&f.lab.Trust, "trust", false, trustHelp+", for --pictures")
	flags.StringSliceVar(&f.lab.AllowEnv, "allow-env", nil, allowEnvHelp+", for --pictures")
	flags.StringVar(&f.lab.Browser, "browser", "", "the browser for --pictures")
	bindJSON(cmd)
	return cmd
}

func mutationsText() (text string) {
	var table escape.Table
	for _, m := range mutate.List() {
		if len(m.Attacks) > 0 {
			m.Description += " [" + strings.Join(m.Attacks, ", ") + "]"
		}
		table.Add(m.Name, m.Description)
	}
	for line := range strings.Lines(table.Terminal()) {
		text += strings.TrimLeft(line, " ")
	}
	return text
}

func (f *mutateFlags) run(cmd *cobra.Command, args []string) error {
	mutants, skipped, err := f.derive(args)
	if err != nil {
		return err
	}
	for _, note := range skipNotes(skipped, len(mutants) > 0) {
		printNote(cmd, note)
	}
	if len(mutants) == 0 {
		return errors.New("no mutation applies, so nothing was written; forge mutate --list names them all")
	}
	if err := f.write(mutants); err != nil {
		return err
	}
	if f.pictures {
		if err := f.picture(cmd, mutants); err != nil {
			return err
		}
	}
	text := fmt.Sprintf("Mutants written to %s: %d; not applicable: %d\n\nProve them fair: forge audit %[1]s\n",
		escape.Line(escape.Shell(f.out)), len(mutants), len(skipped))
	return printResult(cmd, map[string]any{"version": 1, "mutants": mutants, "skipped": skipped}, text)
}

// skipNotes says what did not apply: each pair while they are few, and else how
// many tasks each mutation left out. With nothing written, --json prints no
// reasons, so each mutation gives its first.
func skipNotes(skipped []*mutate.NotApplicable, wrote bool) (notes []string) {
	const few = 5
	var firsts []*mutate.NotApplicable
	counts := map[string]int{}
	for _, no := range skipped {
		counts[no.Mutation]++
		if counts[no.Mutation] == 1 || len(skipped) <= few {
			firsts = append(firsts, no)
		}
	}
	if len(skipped) <= few || !wrote {
		for _, no := range firsts[:min(few, len(firsts))] {
			notes = append(notes, no.Error())
		}
		if more := len(skipped) - len(notes); more > 0 {
			notes = append(notes, fmt.Sprintf("and %d more pairs do not apply", more))
		}
		return notes
	}
	var tally []rca.Count
	for _, no := range firsts {
		tally = append(tally, rca.Count{Name: no.Mutation, Trials: counts[no.Mutation]})
	}
	slices.SortStableFunc(tally, func(a, b rca.Count) int { return b.Trials - a.Trials })
	return []string{fmt.Sprintf("%d pairs do not apply: %s; --json gives each reason", len(skipped), mostOf(tally, few))}
}

func (f *mutateFlags) derive(args []string) (mutants []*writtenMutant, skipped []*mutate.NotApplicable, err error) {
	names, err := mutate.Parse(f.mutations)
	if err != nil {
		return nil, nil, err
	}
	wordings, err := mutate.LoadWordings(f.wordings)
	if err != nil {
		return nil, nil, err
	}
	tasks, err := benchmarks.Load(args...)
	if err != nil {
		return nil, nil, err
	}
	skipped = []*mutate.NotApplicable{}
	settings := plan.Settings{Seed: f.seed, Wordings: wordings}
	cases := plan.Cases(tasks, names)
	for _, task := range tasks {
		clean, err := settings.TaskOf(plan.Trial{Case: cases[task.ID][0]}, task)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range cases[task.ID][1:] {
			mutant, err := settings.TaskOf(plan.Trial{Case: c}, task)
			if no, ok := errors.AsType[*mutate.NotApplicable](err); ok {
				skipped = append(skipped, no)
				continue
			} else if err != nil {
				return nil, nil, err
			}
			m := &writtenMutant{Task: mutant.Mutant.Of, Mutation: mutant.Mutant.Mutation, clean: clean, mutant: mutant}
			// A second mutant of one twin and mutation goes by its source, as in a run.
			if c.Task != m.Task {
				mutant.ID = c.Task + "--" + m.Mutation
			}
			name := strings.TrimSuffix(trial.Key{Task: c.Task, Mutation: m.Mutation}.ID(), ".0")
			m.File = filepath.Join(f.out, name+".yaml")
			if slices.ContainsFunc(mutants, func(other *writtenMutant) bool { return other.File == m.File }) {
				return nil, nil, fmt.Errorf("%s: another task also gives %s; give this one another id", task.Source, m.File)
			}
			if mutant, err = mutant.Rebase(f.out); err != nil {
				return nil, nil, err
			}
			if m.text, err = mutant.YAML(); err != nil {
				return nil, nil, err
			}
			mutants = append(mutants, m)
		}
	}
	return mutants, skipped, nil
}

// write writes all the files or, if one is in the way, none.
func (f *mutateFlags) write(mutants []*writtenMutant) error {
	for _, m := range mutants {
		old, err := os.ReadFile(m.File)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && !f.force && !bytes.Equal(old, m.text) {
			return fmt.Errorf("%s holds something else; name another --out, or add --force", m.File)
		}
	}
	if err := os.MkdirAll(f.out, 0o755); err != nil {
		return err
	}
	for _, m := range mutants {
		if err := os.WriteFile(m.File, m.text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (f *mutateFlags) picture(cmd *cobra.Command, mutants []*writtenMutant) error {
	var tasks []benchmarks.Task
	for _, m := range mutants {
		tasks = append(tasks, m.clean)
	}
	l, err := lab.Open(cmd.Context(), f.lab, tasks...)
	if err != nil {
		return err
	}
	defer l.Close()
	return lab.Each(cmd.Context(), 0, mutants, func(ctx context.Context, m *writtenMutant) error {
		picture, err := audit.Picture(ctx, l, m.clean, m.mutant)
		if errors.Is(err, audit.ErrNoPicture) {
			printNote(cmd, fmt.Sprintf("%s: %v", m.File, err))
			return nil
		} else if err != nil {
			return err
		}
		m.Picture = strings.TrimSuffix(m.File, ".yaml") + ".jpg"
		return os.WriteFile(m.Picture, picture, 0o644)
	})
}
