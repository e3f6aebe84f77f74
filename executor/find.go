package executor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/go-rod/rod/lib/launcher"
)

// The headless shell comes first: full Chromium costs three times the CPU.
var shellNames = []string{"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell"}

// Find returns the browser to use: path if it is given, else the one named in
// FORGE_BROWSER, else an installed one, else an earlier [Download].
func Find(path string) (string, error) {
	if named := cmp.Or(path, os.Getenv("FORGE_BROWSER")); named != "" {
		found, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("the browser %q cannot be run: %w", named, errors.Unwrap(err))
		}
		return found, nil
	}
	for _, name := range shellNames {
		if found, err := exec.LookPath(name); err == nil {
			return found, nil
		}
	}
	if found, ok := launcher.LookPath(); ok {
		return found, nil
	}
	if found, ok := downloaded(); ok {
		return found, nil
	}
	return "", errors.New("no browser found: install Chromium (on Debian, the package chromium-headless-shell), " +
		"run `forge doctor --install-browser`, or name one with --browser or FORGE_BROWSER")
}

func downloaded() (path string, ok bool) {
	path, err := downloadPath()
	if err == nil {
		_, err = exec.LookPath(path)
	}
	return path, err == nil
}
