package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/trial"
)

// Verification describes a bundle that is intact.
type Verification struct {
	Manifest Manifest `json:"manifest"`
	// Digest is the SHA-256 of the manifest, which stands for the whole bundle.
	Digest string `json:"digest"`
	// Signature is none, trusted, or untrusted: valid, by a key that was not named.
	Signature string `json:"signature"`
	// Gate is the verdict, derived again. A bundle of one run has a Summary instead.
	Gate    *gate.Result     `json:"gate,omitempty"`
	Summary *metrics.Summary `json:"summary,omitempty"`
}

// Verify checks a bundle and derives its verdict again. With trusted keys, one of
// them must have signed it. A fault is a *runfolder.Altered.
func Verify(path string, trusted []string) (*Verification, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	s := &contents{files: map[string]func() (io.ReadCloser, error){}, bytesLeft: maxSize}
	if info.IsDir() {
		err = s.addFolder(path)
	} else if archive, openErr := zip.OpenReader(path); openErr == nil {
		defer archive.Close()
		for _, file := range archive.File {
			err = cmp.Or(err, s.add(strings.TrimSuffix(file.Name, "/"), file.Mode(), file.Open))
		}
	} else if isZip(path) {
		err = altered(path, "it is not a whole ZIP file")
	} else {
		err = fmt.Errorf("%s is neither a run folder nor a bundle", path)
	}
	if err != nil {
		return nil, err
	}
	v := &Verification{}
	if err := v.checkManifest(s, trusted); err != nil {
		return nil, err
	}
	content, err := v.checkFiles(s)
	if err != nil {
		return nil, err
	}
	return v, v.checkResults(content)
}

func (v *Verification) checkManifest(s *contents, trusted []string) error {
	data, err := s.read(manifestFile)
	if err != nil {
		return err
	}
	m := &v.Manifest
	err = json.Unmarshal(data, m)
	if m.Version > version {
		return fmt.Errorf("the bundle has version %d, and this forge reads version %d; upgrade forge", m.Version, version)
	}
	if err != nil || m.Version != version {
		return altered(manifestFile, "it is damaged")
	}
	v.Digest, v.Signature = chain.Digest(data), "none"
	if m.Signer == "" {
		if len(trusted) > 0 {
			return altered(signatureFile, "the bundle is not signed, and a key was named")
		}
		return nil
	}
	signature, err := s.read(signatureFile)
	switch {
	case err != nil:
		return err
	case !signedBy(m.Signer, signature, data):
		return altered(signatureFile, "it is not a signature of this manifest")
	case slices.Contains(trusted, m.Signer):
		v.Signature = "trusted"
	case len(trusted) > 0:
		return altered(signatureFile, "the signer, %s, is not among the keys that were named", m.Signer)
	default:
		v.Signature = "untrusted"
	}
	return nil
}

func (v *Verification) checkFiles(s *contents) (map[string][]byte, error) {
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		_, listed := v.Manifest.Files[name]
		if !listed && name != manifestFile && (name != signatureFile || v.Manifest.Signer == "") {
			return nil, altered(name, "it is not listed in the manifest")
		}
	}
	content := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(v.Manifest.Files)) {
		data, err := s.read(name)
		if err != nil {
			return nil, err
		}
		content[name] = data
		if chain.Digest(data) != v.Manifest.Files[name] {
			return nil, altered(name, "it does not match its checksum")
		}
	}
	return content, nil
}

func (v *Verification) checkResults(content map[string][]byte) error {
	switch results := v.Manifest.Results; len(results) {
	case 1:
		rows, err := decodeRows(content[results[0].Path])
		if err != nil || len(rows) == 0 {
			return altered(results[0].Path, "it does not hold result rows")
		}
		v.Summary = new(metrics.Summarize(rows))
		return gate.Check(summaryFile, content[summaryFile], v.Summary)
	case 2:
		options := improve.Options{Method: improve.FirstMethod} // which bundles did not name
		if json.Unmarshal(content[optionsFile], &options) != nil {
			return altered(optionsFile, "it is missing or damaged")
		}
		result, err := derive(results, content, options)
		if err != nil {
			return altered(gate.VerdictFile, "it cannot be derived again: %v", err)
		}
		v.Gate = &result
		return result.CheckVerdict(content[gate.VerdictFile])
	}
	return altered(manifestFile, "it lists neither one run nor two")
}

func decodeRows(data []byte) (rows []trial.Result, err error) {
	for line := range bytes.Lines(data) {
		var row trial.Result
		if err := json.Unmarshal(line, &row); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func derive(sources []gate.Source, content map[string][]byte, options improve.Options) (gate.Result, error) {
	var arms [2]improve.Arm
	for i, source := range sources {
		var err error
		data := content[source.Path]
		if data == nil {
			err = errors.New(source.Path + " is missing")
		} else if source.Verified {
			var rows []trial.Result
			rows, err = decodeRows(data)
			arms[i] = improve.NewArm(source.Path, rows)
		} else {
			arms[i], err = improve.ReadArm(source.Path, bytes.NewReader(data))
		}
		if err != nil {
			return gate.Result{}, err
		}
	}
	comparison, err := improve.Gate(arms[0], arms[1], options)
	verified := sources[0].Verified && sources[1].Verified
	return gate.Result{Comparison: comparison, Verified: verified, Base: sources[0], Candidate: sources[1]}, err
}
