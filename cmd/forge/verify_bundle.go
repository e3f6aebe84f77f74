package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/gate/bundle"
	"github.com/forge/forge/internal/report"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/internal/text/escape"
)

// verifyOther verifies a bundle or the folder of a comparison. For a run folder
// it is not done, and does nothing.
func verifyOther(cmd *cobra.Command, path string, keys []string, asJSON bool) (done bool, err error) {
	var value any
	var text string
	switch {
	case bundle.Is(path):
		value, text, err = verifyBundle(path, keys)
	case len(keys) > 0:
		return true, fmt.Errorf("--key checks the signature of a bundle, and %s is none", path)
	case runfolder.IsAB(path):
		value, text, err = verifyAB(cmd, path)
	default:
		return false, nil
	}
	if err != nil {
		return true, printUnverified(cmd, err, asJSON)
	}
	return true, printVerification(cmd, value, text, asJSON)
}

func verifyAB(cmd *cobra.Command, dir string) (any, string, error) {
	result, err := gate.AB(cmd.Context(), dir, improve.Criteria{})
	if err == nil {
		err = result.CheckStored(dir)
	}
	if err != nil {
		return nil, "", err
	}
	return result, "VERIFIED  every result of both arms follows from its evidence, and gives this verdict\n\n" + report.VerdictText(result), nil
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
