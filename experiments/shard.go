package experiments

import (
	"context"
	"path/filepath"

	"github.com/forge/forge/internal/runfolder"
)

// Merge joins the folders of all of a run's shards into a whole run, and returns
// where that is. out is as [Options.Out]. It refuses shards of different plans,
// and any that is altered, unfinished, missing or given twice.
func Merge(ctx context.Context, dirs []string, out string) (dir string, err error) {
	shards, err := runfolder.OpenShards(ctx, dirs)
	if err != nil {
		return "", err
	}
	if out == "" {
		out = filepath.Join(workDir, "runs", shards.Plan.Run)
		if err := runfolder.KeepOutOfGit(); err != nil {
			return "", err
		}
	}
	return out, shards.Merge(ctx, out)
}
