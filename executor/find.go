package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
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
	if found, err := exec.LookPath(launcher.NewBrowser().BinPath()); err == nil {
		return found, nil
	}
	return "", errors.New("no browser found: install Chromium (on Debian, the package chromium-headless-shell), " +
		"run `forge doctor --install-browser`, or name one with --browser or FORGE_BROWSER")
}

// Download fetches a build of Chromium into the user's cache, and returns its path.
func Download(ctx context.Context, progress io.Writer) (string, error) {
	download := launcher.NewBrowser()
	download.Context = ctx
	download.Logger = log.New(progress, "", 0)
	path, err := download.Get()
	if err != nil {
		return "", fmt.Errorf("downloading Chromium: %w; install it with the system's package manager instead", err)
	}
	return path, nil
}
