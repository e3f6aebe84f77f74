package experiments

import (
	"github.com/forge/forge/internal/lab"
	"github.com/forge/forge/internal/sandbox/mounts"
)

func (o Options) labConfig() lab.Config {
	return lab.Config{Browser: o.Browser, Trust: o.Trust, AllowEnv: o.AllowEnv, Root: o.Root}
}

// checkAccess refuses tasks that reach for a file or a variable that they were not given.
func (o Options) checkAccess() error {
	for _, task := range o.Tasks {
		var err error
		if o.Delegate == nil {
			_, _, err = o.labConfig().Resolve(task)
		} else if !o.Trust {
			// The variables are those of the machines that play, but the files come from here.
			err = mounts.CheckFiles(task, o.Root)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
