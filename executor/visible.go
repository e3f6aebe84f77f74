package executor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/go-rod/rod/lib/launcher"
)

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
