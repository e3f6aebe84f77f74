package sandbox

import (
	"fmt"
	"os"
	"strings"
)

// RequireEnv reports the first of the variables that is not set, or is empty, as a
// CI secret is on a fork's pull request. A command would fail for the lack of it,
// and that would count against the agent.
func RequireEnv(names []string) error {
	for _, name := range names {
		if bare, _, hasValue := strings.Cut(name, "="); hasValue {
			return fmt.Errorf("--allow-env takes a name alone; set %s in forge's environment", bare)
		}
		if strings.TrimSpace(os.Getenv(name)) == "" {
			return fmt.Errorf("the environment variable %s is not set, or is empty; "+
				"export it, or take it out of the policy's env and --allow-env", name)
		}
	}
	return nil
}
