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
)

// The headless shell comes first: full Chromium costs three times the CPU.
var shellNames = []string{"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell"}

var fullBrowsers = []string{
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
	"/Applications/Google Chrome Canary.app/Contents/MacOS/Google Chrome Canary",
	"chrome", "google-chrome", "/usr/bin/google-chrome", "/usr/bin/google-chrome-stable", googleChrome,
	"microsoft-edge", "/usr/bin/microsoft-edge",
	"chromium", "chromium-browser", "/usr/bin/chromium", "/usr/bin/chromium-browser", "/snap/bin/chromium",
}

const snapProblem = "is a snap, whose private /tmp breaks uploads and downloads"

// Find returns the browser to use: path if it is given, else the one named in
// FORGE_BROWSER, else an installed one that is no snap, else an earlier [Download].
func Find(path string) (string, error) { return machine{}.find(path) }

func (m machine) find(path string) (string, error) {
	if named := cmp.Or(path, os.Getenv("FORGE_BROWSER")); named != "" {
		found, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("the browser %q cannot be run: %w", named, errors.Unwrap(err))
		}
		if isSnap(found) && !snapSeesTempDir() {
			return "", fmt.Errorf("%s %s; %s and use that, or set TMPDIR to a folder in your home that is not hidden",
				found, snapProblem, m.installAdvice("chromium-headless-shell"))
		}
		return found, nil
	}
	found, snap := m.firstInstalled(m.byPreference(slices.Concat(shellNames, fullBrowsers)))
	if found != "" {
		return found, nil
	}
	if found, ok := downloaded(); ok {
		return found, nil
	}
	advice := m.installAdvice("chromium-headless-shell")
	if !m.restrictsSandbox() { // or else the download would have no sandbox
		advice += ", run `forge doctor --install-browser`"
	}
	return "", fmt.Errorf("no browser found%s: %s, or name one with --browser or FORGE_BROWSER", passedOver(snap), advice)
}

// byPreference puts Google Chrome first where the others would have no sandbox.
func (m machine) byPreference(browsers []string) []string {
	if m.restrictsSandbox() {
		return slices.Concat([]string{googleChrome}, browsers)
	}
	return browsers
}

func passedOver(snap string) string {
	if snap == "" {
		return ""
	}
	return fmt.Sprintf(" (%s %s)", snap, snapProblem)
}

// findFull returns an installed browser that is more than the headless shell.
func (m machine) findFull() (string, error) {
	found, snap := m.firstInstalled(m.byPreference(fullBrowsers))
	if found == "" {
		return "", fmt.Errorf("no full browser found%s: %s, or name one with --browser", passedOver(snap), m.installAdvice("chromium"))
	}
	return found, nil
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
	if err != nil {
		return "", err
	}
	named := cmp.Or(path, os.Getenv("FORGE_BROWSER")) != ""
	if slices.Contains(shellNames, filepath.Base(found)) {
		problem := found + " is the headless shell, which cannot open a window"
		if path != "" {
			return "", fmt.Errorf("%s; %s, or name one with --browser", problem, machine{}.installAdvice("chromium"))
		}
		if found, err = (machine{}).findFull(); err != nil {
			return "", fmt.Errorf("%s; %w", problem, err)
		}
		named = false
	}
	// A program that the user names may bring its own display.
	if !named && runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return "", fmt.Errorf("%s has no display to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set", found)
	}
	return found, nil
}
