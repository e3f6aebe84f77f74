package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/experiments"
	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/scratch"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/internal/tune"
	"github.com/forge/forge/internal/tune/diagnose"
	"github.com/forge/forge/internal/tune/repair"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

// codeFlags are what forge improve needs to change an agent's code.
type codeFlags struct {
	repo, tool string
	repair     repairFlags
}

func (c *codeFlags) bind(cmd *cobra.Command) {
	flags, r := cmd.Flags(), &c.repair
	flags.StringVar(&c.repo, "repo", "", "repair the agent's code in the folder `DIR`, and not its policy")
	flags.StringVar(&c.tool, "repair-command", "", "with --repo: a coding tool's shell `COMMAND`, in the place of a --proposer model")
	flags.StringVar(&r.Check, "repair-check", "", "with --repo: a `COMMAND` that the patch must make pass (default: the diagnosed trial)")
	flags.StringVar(&r.Setup, "repair-setup", "", "with --repo: a `COMMAND` that prepares each copy")
	flags.StringVar(&r.sandbox, "repair-sandbox", "container", "with --repo: container, or local, which is weaker")
	flags.StringVar(&r.container.image, "repair-image", "", "with --repo: the container's `IMAGE`")
	flags.BoolVar(&r.container.network, "repair-network", false, "with --repo: give the container a network")
	flags.StringSliceVar(&r.Sandbox.Env, "repair-env", nil, "with --repo: pass the variable `NAME` to the repair's commands")
	r.strategy, r.Limits, r.Sandbox.Limits.Time = "plan-and-verify", repair.DefaultLimits(), 10*time.Minute
}

func (c *codeFlags) validate(cmd *cobra.Command, proposer string) error {
	if c.repo == "" {
		for _, name := range []string{"command", "check", "setup", "sandbox", "image", "network", "env"} {
			if cmd.Flags().Changed("repair-" + name) {
				return fmt.Errorf("--repair-%s needs --repo", name)
			}
		}
		return nil
	}
	if (proposer == "rules") == (c.tool == "") {
		return errors.New("--repo needs one of --proposer MODEL and --repair-command COMMAND to write the patch")
	}
	return repair.Options{Repo: c.repo}.Admit()
}

// patching runs the agent of a run from copies of its repository.
type patching struct {
	flags *runFlags
	rerun
	// home is the agent's folder, and answers are the tasks' files, within the repository.
	home    string
	answers []string
	mounts  []string
	cause   rca.Group
}

func (p *patching) locate(repo string) error {
	inside := func(path string) (string, bool) {
		real, err := file.Real(cmp.Or(path, "."))
		rel, _ := filepath.Rel(repo, real)
		return rel, err == nil && file.Within(repo, real)
	}
	var found bool
	if p.home, found = inside(p.policy.Dir); !found || len(p.policy.Command) == 0 {
		return errors.New("--repo needs an agent that is a command, with its policy file, or else the working folder, inside the repository")
	}
	for _, task := range p.suite.Tasks {
		if rel, ok := inside(task.Source); ok {
			p.answers = append(p.answers, rel)
		}
		if rel, ok := inside(task.Path(task.Site.Dir)); ok && task.Site.Dir != "" && !file.Within("/"+rel, "/"+p.home) && rel != "." {
			p.answers = append(p.answers, rel)
		}
	}
	return nil
}

// agentIn is the agent as a copy has it. The copy loses the tasks, which hold the answers.
func (p *patching) agentIn(dir string, changed []string) (experiments.Agent, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return experiments.Agent{}, err
	}
	defer root.Close()
	for _, name := range p.answers {
		if err := root.RemoveAll(name); err != nil {
			return experiments.Agent{}, err
		}
	}
	policy := p.policy
	policy.Dir, policy.Files = filepath.Join(dir, p.home), slices.Clone(policy.Files)
	// Listing them makes the patch a part of the candidate's digest.
	for _, name := range changed {
		rel, err := filepath.Rel(p.home, name)
		if _, gone := root.Stat(name); gone == nil && err == nil && !slices.Contains(policy.Files, rel) {
			policy.Files = append(policy.Files, rel)
		}
	}
	p.flags.mounts = append(slices.Clone(p.mounts), dir)
	return p.make(policy)
}

// probe plays the diagnosed trial with the agent in a copy.
func (p *patching) probe(ctx context.Context, dir string) (r repair.Run, err error) {
	out, err := scratch.New()
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, out.Remove()) }()
	d, suite := p.cause.Example, p.suite
	suite.Tasks = slices.DeleteFunc(slices.Clone(suite.Tasks), func(t benchmarks.Task) bool { return t.ID != d.Task })
	suite.Mutations = slices.DeleteFunc(slices.Clone(suite.Mutations), func(m string) bool { return m != d.Mutation })
	suite.Trials, suite.Out, suite.Screenshots = d.Repeat+1, filepath.Join(out.Path, "run"), "none"
	if suite.Agent, err = p.agentIn(dir, nil); err != nil {
		return r, err
	}
	if _, err := experiments.Run(ctx, suite); err != nil {
		return r, err
	}
	run, err := diagnose.Open(ctx, suite.Out)
	if err != nil {
		return r, err
	}
	at := slices.IndexFunc(run.Rows, func(row trial.Result) bool { return row.Key == d.Key })
	if at < 0 {
		return r, fmt.Errorf("the trial %s is not among those of these settings; leave out --mutations", d.Trial)
	}
	row := run.Rows[at]
	if row.Error != nil {
		return r, row.Error
	} else if !rca.Needed(row) {
		return repair.Run{Output: "The trial passes."}, nil
	}
	r = repair.Run{Exit: 1, Output: fmt.Sprintf("The trial fails, and ends by %s.\nGoal: %s\nThe diagnosis of the original: %s", row.Ending, suite.Tasks[0].Goal, d.Summary)}
	for _, e := range d.Evidence {
		r.Output += "\n- " + e.Text
	}
	return r, nil
}

// codeImprovement is what `forge improve --repo --json` prints.
type codeImprovement struct {
	improvement
	Repair repair.Result `json:"repair"`
}

// repairAgent turns the costliest confirmed cause into a repair, and tries the patched agent.
func (f *improveFlags) repairAgent(cmd *cobra.Command, again rerun, loop tune.Loop) error {
	i := codeImprovement{improvement: improvement{Version: 1, Causes: loop.Findings.Groups, Result: tune.Result{Proposals: []tune.Outcome{}}}}
	at := slices.IndexFunc(i.Causes, func(g rca.Group) bool { return g.Party == rca.Agent && g.Example.Confirmed })
	if at < 0 {
		return printEither(cmd, f.run.json, i.improvement, "Nothing to repair: no confirmed cause lies with the agent\n")
	}
	repo, err := file.Real(f.code.repo)
	if err != nil {
		return err
	}
	p := &patching{flags: &f.run, rerun: again, mounts: f.run.mounts, cause: i.Causes[at]}
	if err := p.locate(repo); err != nil {
		return err
	}
	title := "Repair " + string(p.cause.Cause) + " in the agent's code"
	if f.dryRun {
		i.Proposals = append(i.Proposals, tune.Outcome{Title: title})
		return f.conclude(cmd, i.improvement)
	}
	// Both arms get the same boundary, and the same view of their repository.
	if !cmd.Flags().Changed("sandbox") {
		f.run.sandbox = trial.InBubblewrap
	} else if f.run.sandbox != trial.InBubblewrap {
		return errors.New("--repo runs code that nobody has read yet, so it needs --sandbox bubblewrap")
	}
	f.run.mounts = append(slices.Clone(p.mounts), repo)
	if loop.Tryout.Suite.Agent, err = again.make(again.policy); err != nil {
		return err
	}
	loop.Tryout.Suite.Agent.Source = again.file
	o, err := f.repairOptions(cmd, p)
	if err != nil {
		return err
	}
	cmd.PrintErrln(title)
	if i.Repair, err = repair.Do(cmd.Context(), o); err != nil {
		return err
	} else if i.Repair.Status != repair.Passed {
		return concludeRepair(cmd, f.run.json, i.Repair, i.Repair.Text())
	}
	outcome, err := p.try(cmd.Context(), loop.Tryout, o, i.Repair, title)
	if err != nil {
		return err
	}
	i.Verdict, i.Proposals = outcome.Verdict, append(i.Proposals, outcome)
	headline, next := string(i.Verdict)+"  the patch was not accepted, so it is not offered", "Details: "+filepath.Join(o.Out, "report.md")
	if i.Verdict == improve.Accept {
		if err := i.Repair.WritePatch(); err != nil {
			return err
		}
		i.Written = i.Repair.Patch
		headline, next = "ACCEPT  confirmed on the holdout, and written to "+i.Written, "Read it, then apply it: patch -p1 -d "+escape.Shell(f.code.repo)+" < "+escape.Shell(i.Written)
	}
	if err := printEither(cmd, f.run.json, i, escape.Line(headline)+"\n\n"+outcomeText(outcome)+"\n  "+escape.Line(next)+"\n"); err != nil {
		return err
	}
	return new(verdictFlags).exit(i.Verdict)
}

func (f *improveFlags) repairOptions(cmd *cobra.Command, p *patching) (repair.Options, error) {
	r := f.code.repair
	tool := []string{"sh", "-c", f.code.tool}
	if f.code.tool == "" {
		r.agent, tool = f.model, nil
	}
	o, err := r.options(cmd, tool)
	o.Repo, o.Protect, o.Withhold = f.code.repo, p.answers, true
	// What pages said reaches the backend as the check's output, which is fenced as data.
	o.Task = fmt.Sprintf("The browser agent in the folder %q fails, and the confirmed cause is %s. Fix its code, for any page and any goal.", p.home, p.cause.Cause)
	if o.Check == "" {
		o.Check, o.Probe = "(forge plays the trial "+p.cause.Example.Trial+")", p.probe
	}
	return o, err
}

// try compares the patched agent with the original.
func (p *patching) try(ctx context.Context, t tune.Tryout, o repair.Options, r repair.Result, title string) (outcome tune.Outcome, err error) {
	dir, err := scratch.New()
	if err != nil {
		return outcome, err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	copied := filepath.Join(dir.Path, "repo")
	if err := o.Prepare(ctx, r.Patched, copied); err != nil {
		return outcome, err
	}
	candidate, err := p.agentIn(copied, r.Changed)
	if err != nil {
		return outcome, err
	}
	return t.Try(ctx, tune.Candidate{Title: title, Diff: r.Diff, Agent: candidate})
}
