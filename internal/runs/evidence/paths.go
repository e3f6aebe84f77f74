package evidence

import (
	"slices"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/trial"
)

// withoutPaths takes this machine's absolute paths out of what programs wrote into a record.
// No result rests on those texts. Secrets go first, since one may hold a path.
func withoutPaths(r trial.Record) trial.Record {
	r.Steps, r.Requests, r.Commands = slices.Clone(r.Steps), slices.Clone(r.Requests), slices.Clone(r.Commands)
	r.Error = errorWithoutPaths(r.Error)
	texts := []*string{&r.Report.Message, &r.Report.Output}
	for i, step := range r.Steps {
		if step.Reason != "" {
			texts = append(texts, &r.Steps[i].Message)
		}
	}
	for i := range r.Requests {
		texts = append(texts, &r.Requests[i].Error)
	}
	for i := range r.Commands {
		texts = append(texts, &r.Commands[i].Problem, &r.Commands[i].Output)
	}
	for _, text := range texts {
		*text = file.ShortenPaths(*text)
	}
	return r
}

func errorWithoutPaths(failure *trial.LabError) *trial.LabError {
	if failure == nil {
		return nil
	}
	short := *failure
	short.Message = file.ShortenPaths(short.Message)
	return &short
}
