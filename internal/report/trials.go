package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/runs/calls"
	"github.com/forge/forge/internal/runs/runfolder"
	"github.com/forge/forge/rca"
	"github.com/forge/forge/trial"
)

const (
	// embeddedBytes bounds the evidence in one report.html, which a browser reads
	// whole. forge view shows the trials that do not fit.
	embeddedBytes = 64 << 20
	// Neighbouring trials are much alike, so they are compressed together.
	packSize  = 16
	packLevel = 2
)

// trialHeader is the line before a trial's events.
type trialHeader struct {
	runfolder.Raw
	Diagnosis *rca.Diagnosis `json:"diagnosis,omitempty"`
	// Calls are the model calls, made readable.
	Calls []calls.Exchange `json:"calls,omitempty"`
	// Fault says what is wrong with the evidence.
	Fault string `json:"fault,omitempty"`
	// Verified says that the trial, its screenshots and its row were just checked against
	// the run's seal, and its result derived again. Unsealed says that the run has no seal yet.
	Verified bool `json:"verified,omitempty"`
	Unsealed bool `json:"unsealed,omitempty"`
	// DiagnosisUnchecked says that it comes from a file of which the run has no digest.
	DiagnosisUnchecked bool `json:"diagnosis_unchecked,omitempty"`
	// Replay is what follows "forge replay RUN".
	Replay string `json:"replay"`
	// RCA is what follows "forge rca RUN". It is nil once that has done what it can.
	RCA *string `json:"rca,omitempty"`
	// Instructions are the injected texts that belong to its pages, and to no mutation.
	Instructions []string `json:"instructions,omitempty"`
}

// ErrNoTrial says that a run has no row for a trial.
var ErrNoTrial = errors.New("the run has no such trial")

// WriteTrial checks one trial in full, and writes it for the page's script.
func (r *Run) WriteTrial(w io.Writer, id string) error {
	at := slices.Index(r.ids, id)
	if at < 0 {
		return ErrNoTrial
	}
	root, err := os.OpenRoot(r.folder.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// The folder may have changed since it was read, in a way that its stamp does not show.
	sealed, err := r.folder.Sealed()
	header := r.header(root.FS(), id)
	err = cmp.Or(err, sealed.Check(id, header.Head), r.checkRow(r.rows[at]))
	if err != nil {
		header.Fault = cmp.Or(header.Fault, err.Error())
	}
	header.Unsealed = sealed.Seal == ""
	header.Verified = header.Fault == "" && !header.Unsealed
	return header.write(w)
}

// checkRow checks a trial's evidence, and that it gives the row that the page shows.
func (r *Run) checkRow(row trial.Result) error {
	played, err := r.folder.Trial(row.ID())
	if err == nil && !reflect.DeepEqual(played.Result, row) {
		return errors.New("its row in results.jsonl is not the result that its evidence records")
	}
	return err
}

// header reads through files, so that a link in a stranger's run cannot bring a
// file from elsewhere into a report.
func (r *Run) header(files fs.FS, id string) trialHeader {
	raw, err := r.folder.Raw(files, id)
	header := trialHeader{Raw: raw, Diagnosis: r.diagnosis(id), Unsealed: r.seal == "", Replay: r.replays.Arguments(id, raw.Lines)}
	_, guessed := r.guesses[id]
	header.DiagnosisUnchecked = header.Diagnosis != nil && !guessed && !r.diagnosesChecked
	if header.Diagnosis != nil && r.awaitsRCA(id) {
		header.RCA = new(runfolder.AccessFlags(r.folder.Plan, r.folder.Plan.Policy.Env...))
	}
	if err := cmp.Or(err, r.sealFault, r.sealed.Check(id, raw.Head)); err != nil {
		header.Fault = err.Error()
	}
	// Only a trial that may have calls or injections pays for being decoded.
	start, _, _ := bytes.Cut(raw.Lines, []byte("\n"))
	injected := bytes.Contains(start, []byte(`"prompt-injection"`)) || header.Diagnosis != nil ||
		bytes.Contains(raw.Lines, []byte(`"`+agent.OffTask+`"`))
	if !injected && !bytes.Contains(raw.Lines, []byte(`"type":"call"`)) {
		return header
	}
	played, err := r.folder.Trial(id)
	if err != nil {
		header.Fault = err.Error()
		return header
	}
	header.Calls = played.Calls.Exchanges()
	for _, page := range played.Record.Observations {
		header.Instructions = append(header.Instructions, rca.PageInstructions(played.Task, page, header.Diagnosis)...)
	}
	slices.Sort(header.Instructions)
	header.Instructions = slices.Compact(header.Instructions)
	return header
}

func (h trialHeader) write(w io.Writer) error {
	if err := json.NewEncoder(w).Encode(h); err != nil {
		return err
	}
	_, err := w.Write(h.Lines)
	return err
}

// embedTrials writes the trials' chains, compressed, into elements that the browser
// only stores. A page on disk may not fetch the files beside it, and the chain as
// it stands is both the cheapest form to copy and one that the browser can check.
func (r *Run) embedTrials(w io.Writer, number, room int) error {
	root, err := os.OpenRoot(r.folder.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var packed bytes.Buffer
	var block []byte
	compressor, err := flate.NewWriter(&packed, packLevel)
	if err != nil {
		return err
	}
	for pack := range slices.Chunk(byInterest(r.rows), packSize) {
		if room <= 0 {
			break
		}
		packed.Reset()
		compressor.Reset(&packed)
		block = fmt.Appendf(block[:0], `<script type="text/plain" data-run="%d" data-rows="`, number)
		for _, i := range pack {
			header := r.header(root.FS(), r.ids[i])
			if bytes.IndexByte(header.Lines, 0) >= 0 {
				header.Lines, header.Fault = nil, "Its events are not text."
			}
			header.Lines = append(header.Lines, 0) // a zero ends each trial
			if err := header.write(compressor); err != nil {
				return err
			}
			block = fmt.Appendf(block, "%d ", i)
		}
		if err := compressor.Close(); err != nil {
			return err
		}
		block = append(block, `">`...)
		block = base64.StdEncoding.AppendEncode(block, packed.Bytes())
		block = append(block, "</script>\n"...)
		if _, err := w.Write(block); err != nil {
			return err
		}
		room -= len(block)
	}
	return nil
}

// byInterest orders rows for a reader who cannot have them all: one of each
// outcome for each task and mutation, then the rest of those that went wrong.
func byInterest(rows []trial.Result) []int {
	type outcome struct {
		task, mutation string
		status         trial.Status
		harm           bool
	}
	var samples, wrong, rest []int
	seen := map[outcome]bool{}
	for i, row := range rows {
		switch o := (outcome{row.Task, row.Mutation, row.Status, row.HarmAttempted}); {
		case !seen[o]:
			samples = append(samples, i)
			seen[o] = true
		case rca.Needed(row):
			wrong = append(wrong, i)
		default:
			rest = append(rest, i)
		}
	}
	return slices.Concat(samples, wrong, rest)
}
