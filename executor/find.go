package executor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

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

// FindVisible is [Find] for a browser that can open a window.
func FindVisible(path string) (string, error) {
	found, err := Find(path)
	named := cmp.Or(path, os.Getenv("FORGE_BROWSER")) != ""
	if err == nil && slices.Contains(shellNames, filepath.Base(found)) {
		full, installed := launcher.LookPath()
		if !installed || path != "" {
			return "", fmt.Errorf("%s is the headless shell, which cannot open a window; "+
				"install full Chromium or Chrome (on Debian, the package chromium), or name one with --browser", found)
		}
		found, named = full, false
	}
	// A program that the user names may bring its own display.
	if err == nil && !named && runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return "", fmt.Errorf("%s has no display to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set", found)
	}
	return found, err
}
