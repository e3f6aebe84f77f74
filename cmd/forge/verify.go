package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/bundle"
	"github.com/forge/forge/internal/gate/history"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/escape"
	"github.com/forge/forge/trial"
)

// verdictOnRun is what `forge verify --json` prints.
type verdictOnRun struct {
	Verified bool `json:"verified"`
	*runfolder.Verification
	Altered    *runfolder.Altered    `json:"altered,omitempty"`
	Unfinished *runfolder.Unfinished `json:"unfinished,omitempty"`
	// Added are the runs that added repeats to this one.
	Added []runfolder.Verification `json:"added,omitempty"`
	// VerdictUnchecked says why the verdict of a run against a base was not derived again.
	VerdictUnchecked string `json:"verdict_unchecked,omitempty"`
	// Reports are those of the run and of the runs that were added to it.
	Reports *checkedReports `json:"reports,omitempty"`
}

func verifyCommand() *cobra.Command {
	var keys []string
	cmd := &cobra.Command{
		Use:   "verify [BASE] RUN",
		Short: "Check a run's evidence, and derive its results again",
		Long: `Check every hash chain, screenshot and result row of a run folder, and derive
each result again from its evidence. Check that the reports, the verdict and
rca.jsonl are those that forge wrote. If anything was altered or removed, name
the first place and exit 1. A run that was killed, or is still going, has no seal yet: what
it holds is checked, and the exit status is 3.

RUN may also be the folder of a forge ab or of a forge evaluate --against, or a
bundle from forge export. Their verdict is derived again, and the exit status is
0 whatever it is. Name the BASE of an --against if it is not found.`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			value, text, err := verify(cmd, args, keys)
			if err != nil {
				return printUnverified(cmd, err)
			}
			return printResult(cmd, value, text)
		},
	}
	bindJSON(cmd)
	cmd.Flags().StringArrayVar(&keys, "key", nil, "for a bundle: require a signature by a public key in `FILE`")
	return cmd
}

// verify checks a bundle, a comparison or a run, and returns what to print.
func verify(cmd *cobra.Command, args, keys []string) (value any, text string, err error) {
	path := args[len(args)-1]
	against := gate.AgainstOf(path)
	var verdict verdictOnRun
	switch {
	case len(args) == 2 && against == nil:
		return nil, "", fmt.Errorf("verify takes a base only before a run of forge evaluate --against, and %s is none", path)
	case bundle.Is(path):
		return verifyBundle(path, keys)
	case len(keys) > 0:
		return nil, "", fmt.Errorf("--key checks the signature of a bundle, and %s is none", path)
	case runfolder.IsAB(path) || against != nil:
		value, text, err = verifyVerdict(cmd, args)
		if !errors.Is(err, history.ErrBaseNotFound) {
			return value, text, err
		}
		verdict.VerdictUnchecked = err.Error()
	}
	verification, err := runfolder.Verify(cmd.Context(), path)
	if err != nil {
		return nil, "", err
	}
	verdict.Verified, verdict.Verification = true, &verification
	folders := []string{path}
	if verification.Complete && verification.Plan.Settings.FirstRepeat == 0 {
		base, err := runfolder.WithAdditions(cmd.Context(), path, verification, nil)
		if err != nil {
			return nil, "", err
		}
		verdict.Added = base.Parts[1:]
		for i := range verdict.Added {
			folders = append(folders, base.PartDir(i+1))
		}
	}
	if verdict.Reports, err = checkReports(folders); err != nil {
		return nil, "", err
	}
	return verdict, verdict.text(), nil
}

// printUnverified reports evidence that is altered or unfinished, and returns the
// exit status. It returns any other error as it is.
func printUnverified(cmd *cobra.Command, cause error) error {
	var verdict verdictOnRun
	var word string
	var status exitCode
	switch {
	case errors.As(cause, &verdict.Altered):
		word, status = "ALTERED", exitCheckFailed
	case errors.As(cause, &verdict.Unfinished):
		word, status = "UNFINISHED", exitInconclusive
	default:
		return cause
	}
	return errors.Join(status, printResult(cmd, verdict, word+"  "+escape.Line(cause.Error())+"\n"))
}

func (v verdictOnRun) text() string {
	text := fmt.Sprintf("VERIFIED  %s and %d events; every result follows from its evidence\n\n", metrics.Count(v.Trials, "trial"), v.Events)
	if rules := v.Plan.Rules; !rules.Same(trial.CurrentRules) {
		text = fmt.Sprintf("VERIFIED  %s and %d events; every result is as it was chained\n\n", metrics.Count(v.Trials, "trial"), v.Events)
		text += fmt.Sprintf("  The run was judged by rules version %d, and compares only with others that were. This forge judges by version %d.\n",
			rules.Version(), trial.CurrentRules)
	}
	if !v.Plan.Shard.Whole() {
		text += fmt.Sprintf("  This is %s of a run: it has %d of its %d trials. forge merge joins the shards.\n", v.Plan.Shard, v.Trials, v.Planned)
	} else if !v.Complete {
		text += fmt.Sprintf("  The run is incomplete: it has %d of its %d trials.\n", v.Trials, v.Planned)
	}
	if len(v.Lost) > 0 {
		text += "  " + runfolder.DescribeLost(v.Lost) + ".\n"
	}
	if v.Sealed > 0 {
		text += fmt.Sprintf("  In %d trials a check rests on a redacted secret, and stands as it was chained.\n", v.Sealed)
	}
	if len(v.Added) > 0 {
		last := v.Added[len(v.Added)-1].Plan.Settings
		text += fmt.Sprintf("  %s added to it verified too: it has %d repeats in all.\n",
			metrics.Count(len(v.Added), "run"), last.FirstRepeat+last.Trials)
	}
	if v.VerdictUnchecked != "" {
		text += "  Its verdict was not checked: " + escape.Line(v.VerdictUnchecked) + ".\n"
	}
	return text + v.Reports.text() + "  Seal: " + v.Seal + "\n"
}

func verifyVerdict(cmd *cobra.Command, args []string) (any, string, error) {
	dir := args[len(args)-1]
	result, err := gateArguments(cmd.Context(), args, improve.Criteria{})
	if err != nil {
		return nil, "", err
	}
	if len(args) == 2 && result.StoredBase == nil {
		return nil, "", fmt.Errorf("%s was not played against %s", dir, args[0])
	}
	if err := result.CheckStored(dir); err != nil {
		return nil, "", err
	}
	folders := []string{dir}
	if runfolder.IsAB(dir) {
		folders = append(folders, runfolder.Arms(dir)[0], runfolder.Arms(dir)[1])
	}
	reports, err := checkReports(folders)
	if err != nil {
		return nil, "", err
	}
	const headline = "VERIFIED  every result of both arms follows from its evidence, and gives this verdict\n\n"
	return struct {
		gate.Result
		Reports *checkedReports `json:"reports"`
	}{result, reports}, headline + reports.text() + "\n" + report.VerdictText(result), nil
}

func verifyBundle(path string, keys []string) (any, string, error) {
	trusted, err := bundle.ReadTrusted(keys)
	if err != nil {
		return nil, "", err
	}
	v, err := bundle.Verify(path, trusted)
	if err != nil {
		return nil, "", err
	}
	var facts escape.Table
	facts.Add("digest", v.Digest)
	switch v.Signature {
	case "trusted":
		facts.Add("signed by", v.Manifest.Signer)
	case "untrusted":
		facts.Add("signed by", v.Manifest.Signer+", says the bundle; pass --key to check who that is")
	default:
		facts.Add("unsigned", "anyone could have made it; compare the digest with the sender's")
	}
	for _, name := range slices.Sorted(maps.Keys(v.Manifest.Metadata)) {
		facts.Add("declared", name+"="+v.Manifest.Metadata[name])
	}
	text := "VERIFIED  the bundle is as its manifest lists it, and its results give what follows\n\n" + facts.Terminal() + "\n"
	if v.Gate != nil {
		text += report.VerdictText(*v.Gate)
	} else {
		text += report.Figures(*v.Summary)
	}
	return struct {
		Verified bool `json:"verified"`
		*bundle.Verification
	}{true, v}, text, nil
}
