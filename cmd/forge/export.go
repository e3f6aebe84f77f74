package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forge/forge/internal/gate/bundle"
	"github.com/forge/forge/internal/text/escape"
)

func exportCommand() *cobra.Command {
	var request bundle.Request
	var flags criteriaFlags
	var metadata []string
	var newKey string
	cmd := &cobra.Command{
		Use:   "export RUN | BASE CANDIDATE",
		Short: "Write results and their verdict as a bundle to share",
		Long: `Verify a run, a comparison or two sets of results, and write a bundle that
forge verify can check anywhere, offline. It holds the result rows, the verdict,
and the metadata and attachments that you name: no screenshots, requests,
prompts or credentials.`,
		Example: `  forge export --new-key release
  forge export runs/before runs/after --meta commit=4f2a9c --sign release.key --out gate.zip
  forge verify gate.zip --key release.pub`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if (newKey == "") == (len(args) == 0) {
				return errors.New("export takes results, or --new-key alone; see forge export --help")
			}
			if newKey != "" {
				return writeKey(cmd, newKey)
			}
			if request.Criteria, err = flags.criteria(); err != nil {
				return err
			}
			request.Paths, request.Metadata = args, map[string]string{}
			for _, item := range metadata {
				name, value, ok := strings.Cut(item, "=")
				if _, twice := request.Metadata[name]; !ok || name == "" || twice {
					return errors.New("--meta takes NAME=VALUE, and each name once")
				}
				request.Metadata[name] = value
			}
			exported, err := bundle.Export(cmd.Context(), request)
			if err != nil {
				return err
			}
			for _, item := range exported.Review {
				cmd.PrintErrln("warning: review before sharing: " + escape.Line(item))
			}
			return printResult(cmd, exported, exportedText(exported))
		},
	}
	cmd.Flags().StringVar(&request.Out, "out", "forge-bundle.zip", "the bundle to write: a .zip file, or else a folder")
	cmd.Flags().StringArrayVar(&metadata, "meta", nil, "declare `NAME=VALUE`, such as the commit; repeat it for several")
	cmd.Flags().StringArrayVar(&request.Attachments, "attach", nil, "add this `FILE`; repeat it for several")
	cmd.Flags().StringVar(&request.Key, "sign", "", "sign the manifest with the key in `FILE`")
	cmd.Flags().StringVar(&newKey, "new-key", "", "write a key pair as `NAME`.key and NAME.pub, and export nothing")
	bindJSON(cmd)
	flags.bind(cmd)
	return cmd
}

func writeKey(cmd *cobra.Command, stem string) error {
	if err := bundle.NewKey(stem); err != nil {
		return err
	}
	text := fmt.Sprintf("Wrote %[1]s.key, to keep secret, and %[1]s.pub, to hand out\n\n  Next: forge export RUN --sign %s\n",
		escape.Line(stem), escape.Shell(stem+".key"))
	return printResult(cmd, map[string]string{"private": stem + ".key", "public": stem + ".pub"}, text)
}

func exportedText(e *bundle.Exported) string {
	what, signed, key := "one run", "unsigned", ""
	if e.Verdict != "" {
		what = "the verdict " + string(e.Verdict)
	}
	if e.Signer != "" {
		signed, key = "signed", " --key FILE.pub"
	}
	return fmt.Sprintf("EXPORTED  %s holds %s, %s\n\n  Digest: %s\n  Check it: forge verify %s%s\n", escape.Line(e.Path), what, signed, e.Digest, escape.Shell(e.Path), key)
}
