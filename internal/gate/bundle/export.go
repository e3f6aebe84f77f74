package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"

	"github.com/forge/forge/improve"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/gate"
	"github.com/forge/forge/internal/runs/runfolder"
	forge "github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/internal/score/metrics"
	"github.com/forge/forge/internal/text/redact"
)

// Request says what to export.
type Request struct {
	// Paths are one run folder, the folder of a comparison, or a base and a candidate.
	Paths    []string
	Criteria improve.Criteria
	Metadata map[string]string
	// Attachments are the only other files that are taken.
	Attachments []string
	// Key is the file of the key to sign with, if any.
	Key string
	// Out must not exist. It becomes a ZIP file if it ends in .zip, else a folder.
	Out string
}

// Exported describes a bundle that was written.
type Exported struct {
	Path string `json:"bundle"`
	Manifest
	Verdict improve.Verdict `json:"verdict,omitempty"`
	// Digest is the SHA-256 of the manifest, which stands for the whole bundle.
	Digest string `json:"digest"`
	// Review says what a person should look at before sharing the bundle.
	Review []string `json:"review"`

	content map[string][]byte
}

// Export verifies the results and writes their bundle. On an error it writes nothing.
func Export(ctx context.Context, r Request) (*Exported, error) {
	if _, err := os.Lstat(r.Out); err == nil {
		return nil, fmt.Errorf("%s already exists; name another with --out", r.Out)
	}
	e := &Exported{Path: r.Out, content: map[string][]byte{}, Manifest: Manifest{
		Version: version, Created: time.Now().UTC().Truncate(time.Second), Forge: forge.String(),
		Metadata: map[string]string{}, Files: map[string]string{},
	}}
	if err := e.addResults(ctx, r); err != nil {
		return nil, err
	}
	if err := errors.Join(e.addMetadata(r.Metadata), e.addAttachments(r.Attachments)); err != nil {
		return nil, err
	}
	if err := e.seal(r.Key); err != nil {
		return nil, err
	}
	return e, store(r.Out, e.content)
}

func (e *Exported) addJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	e.content[name] = append(data, '\n')
	return err
}

func (e *Exported) addResults(ctx context.Context, r Request) error {
	var result gate.Result
	var err error
	switch {
	case len(r.Paths) == 2:
		result, err = gate.Paths(ctx, [2]string(r.Paths), r.Criteria)
	case runfolder.IsAB(r.Paths[0]):
		result, err = gate.AB(ctx, r.Paths[0], r.Criteria)
	default:
		return e.addRun(ctx, r.Paths[0])
	}
	if err != nil {
		return err
	}
	if err := errors.Join(e.addSide("base", result.Sides[0]), e.addSide("candidate", result.Sides[1])); err != nil {
		return err
	}
	// The verdict is derived from the bundle's own files, as its reader will derive
	// it, and so names no path on this machine.
	derived, err := derive(e.Results, e.content, result.Options)
	e.Verdict, e.Plan = derived.Verdict, result.Plan
	return errors.Join(err, e.addJSON(optionsFile, result.Options), e.addJSON(gate.VerdictFile, derived.Comparison))
}

func (e *Exported) addRun(ctx context.Context, path string) error {
	side, err := gate.Load(ctx, path)
	if err != nil {
		return err
	}
	if !side.Verified {
		return fmt.Errorf("%s is a plain result file; export it as one side of a comparison, with the other", path)
	}
	if !side.Evidence.Complete {
		return fmt.Errorf("%s has %d of its %d trials, and alone would pass for the whole run; finish it with --resume", path, side.Evidence.Trials, side.Evidence.Planned)
	}
	return errors.Join(e.addSide("run", side), e.addJSON(summaryFile, metrics.Summarize(side.Evidence.Rows)))
}

// addSide takes a run's rows as they were verified, and a plain file as it is.
func (e *Exported) addSide(role string, side gate.Side) error {
	source := side.Source
	source.PolicyFile = "" // a bundle tells nothing of the sender's folders
	var data []byte
	if side.Verified {
		source.Path = role + "/results.jsonl"
		var lines bytes.Buffer
		for _, row := range side.Evidence.Rows {
			if err := json.NewEncoder(&lines).Encode(row); err != nil {
				return err
			}
		}
		data = lines.Bytes()
		e.Review = append(e.Review, source.Path+" names your tasks, and its checks and errors quote your app and the agent's answers")
	} else {
		source.Path = role + "/results" + plainExtension(side.Path)
		var err error
		if data, err = os.ReadFile(side.Path); err != nil {
			return err
		}
		if chain.Digest(data) != side.Seal {
			return fmt.Errorf("%s changed while it was read; export from a file that stays as it is", side.Path)
		}
		if err := refuseCredentials(side.Path, data); err != nil {
			return err
		}
		e.Review = append(e.Review, fmt.Sprintf("%s is a whole copy of %s, with any columns that the gate ignores", source.Path, side.Path))
	}
	e.content[source.Path] = data
	e.Results = append(e.Results, source)
	return nil
}

func plainExtension(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	if slices.Contains([]string{".jsonl", ".json", ".csv", ".tsv"}, extension) {
		return extension
	}
	return ".txt"
}

func (e *Exported) addMetadata(metadata map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		value := metadata[name]
		if redact.IsSecret(name, value) || refuseCredentials(name, []byte(value)) != nil {
			return fmt.Errorf("the metadata %q looks like a credential, and a bundle never holds one", name)
		}
		e.Metadata[name] = value
	}
	if len(metadata) > 0 {
		e.Review = append(e.Review, "the metadata is in "+manifestFile+" as you gave it")
	}
	return nil
}

func (e *Exported) addAttachments(paths []string) error {
	taken := map[string]bool{}
	for _, path := range paths {
		data, err := readAttachment(path)
		if err != nil {
			return err
		}
		if _, err := runfolder.CheckReport(path); err != nil {
			return fmt.Errorf("%s: %w", filepath.Dir(path), err)
		}
		name := attachmentDir + filepath.Base(path)
		if !portable(name) {
			return fmt.Errorf("%q has a name that not every system can store; rename it", path)
		}
		if taken[strings.ToLower(name)] {
			return fmt.Errorf("two attachments are called %s; rename one", filepath.Base(path))
		}
		taken[strings.ToLower(name)] = true
		e.content[name] = data
		e.Review = append(e.Review, name+" is not redacted, and a picture or an unusual secret gets past the check for credentials")
	}
	return nil
}

func (e *Exported) seal(keyFile string) (err error) {
	size := 0
	for name, data := range e.content {
		e.Files[name] = chain.Digest(data)
		size += len(data)
	}
	if size > maxSize {
		return errors.New("the files come to more than the 2 GiB that a bundle may hold")
	}
	var signer note.Signer
	if keyFile != "" {
		if signer, e.Signer, err = readSigner(keyFile); err != nil {
			return err
		}
	}
	if err := e.addJSON(manifestFile, e.Manifest); err != nil {
		return err
	}
	e.Digest = chain.Digest(e.content[manifestFile])
	if signer != nil {
		e.content[signatureFile], err = note.Sign(&note.Note{Text: signedText(e.content[manifestFile])}, signer)
	}
	return err
}
