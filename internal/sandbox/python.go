package sandbox

import (
	"os"
	"path/filepath"
)

// pythonUserBase is the folder of the user's own Python packages, or empty if there is none.
// pip installs there when it may not write to the system's, as on a CI runner. Python looks
// for it under HOME, so a command with a private home has to be told.
func pythonUserBase() string {
	if base := os.Getenv("PYTHONUSERBASE"); base != "" {
		return base
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	base := filepath.Join(home, ".local")
	// A home whose name is no valid pattern counts as having none.
	if found, _ := filepath.Glob(filepath.Join(base, "lib", "python*", "site-packages")); len(found) == 0 {
		return ""
	}
	return base
}
