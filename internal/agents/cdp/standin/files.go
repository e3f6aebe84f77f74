// Package standin stands in for Chrome's program, so that a script which launches a
// browser gets the trial's.
//
// The stand-in is a shell script that talks to forge through named pipes. forge's own
// program would not do: a sandbox hides it, since it holds the built-in tasks.
package standin

import (
	"cmp"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

var (
	//go:embed chrome.sh
	chromeScript string
	//go:embed selenium-manager.sh
	managerScript string
	//go:embed hook.cjs
	nodeHook string
	//go:embed sitecustomize.py
	pythonHook string
)

// programs are the paths of the stand-in. Each is in a folder named after the variable
// that leads there, so a launch's path tells how it was found.
func programs() []string {
	// browser-use takes any of Playwright's revisions. hook.cjs adds the one that Playwright wants.
	playwright := "chrome-linux/chrome"
	if runtime.GOOS == "darwin" {
		playwright = "chrome-mac/Chromium.app/Contents/MacOS/Chromium"
	}
	return []string{
		"PLAYWRIGHT_BROWSERS_PATH/chromium-0/" + playwright, "PUPPETEER_EXECUTABLE_PATH/chrome", "CHROME_PATH/chrome",
		"SE_MANAGER_PATH/chrome", "NODE_OPTIONS/chrome", "PYTHONPATH/chrome",
		"PATH/chrome", "PATH/google-chrome", "PATH/google-chrome-stable", "PATH/chromium", "PATH/chromium-browser",
		"PATH/chromium-headless-shell", "PATH/chrome-headless-shell", "PATH/headless-shell", "PATH/headless_shell",
	}
}

func (s *StandIn) path(name string) string { return filepath.Join(s.root, name) }

func (s *StandIn) writeFiles() error {
	files := map[string]string{
		"chrome":                           strings.Replace(chromeScript, "@LAUNCHES@", quote(s.path(launchesDir)), 1),
		"SE_MANAGER_PATH/selenium-manager": managerScript,
		"NODE_OPTIONS/hook.cjs":            nodeHook,
		"PYTHONPATH/sitecustomize.py":      pythonHook,
	}
	if driver := findChromeDriver(); driver != "" {
		// The trial's browser need not be the release that the driver was installed for.
		files["SE_MANAGER_PATH/chromedriver"] = "#!/bin/sh\nexec " + quote(driver) + ` --disable-build-check "$@"` + "\n"
	}
	var err error
	place := func(name string) string {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
		return s.path(name)
	}
	var failures []error
	for name, text := range files {
		failures = append(failures, os.WriteFile(place(name), []byte(text), 0o700))
	}
	for _, name := range programs() {
		failures = append(failures, os.Link(s.path("chrome"), place(name)))
	}
	// Playwright records video with an ffmpeg that it keeps among its browsers.
	recorders, _ := filepath.Glob(filepath.Join(playwrightFolder(), "ffmpeg*"))
	for _, folder := range recorders {
		failures = append(failures, os.Symlink(folder, place("PLAYWRIGHT_BROWSERS_PATH/"+filepath.Base(folder))))
	}
	failures = append(failures, syscall.Mkfifo(place(requestsFile), 0o600))
	return errors.Join(append(failures, err)...)
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Variables are those that lead clients to the stand-in, for the command's start.
func (s *StandIn) Variables() []string {
	before := func(name, own, separator string) string {
		return name + "=" + strings.TrimSuffix(own+separator+s.process.Getenv(name), separator)
	}
	return []string{
		"PLAYWRIGHT_BROWSERS_PATH=" + s.path("PLAYWRIGHT_BROWSERS_PATH"),
		"PUPPETEER_EXECUTABLE_PATH=" + s.path("PUPPETEER_EXECUTABLE_PATH/chrome"),
		"CHROME_PATH=" + s.path("CHROME_PATH/chrome"), "CHROME_BIN=" + s.path("CHROME_PATH/chrome"),
		"SE_MANAGER_PATH=" + s.path("SE_MANAGER_PATH/selenium-manager"),
		before("NODE_OPTIONS", "--require "+strconv.Quote(s.path("NODE_OPTIONS/hook.cjs")), " "),
		before("PYTHONPATH", s.path("PYTHONPATH"), ":"),
		before("PATH", s.path("PATH"), ":"),
		// browser-use would download extensions for a browser that never loads them.
		"BROWSER_USE_DISABLE_EXTENSIONS=1",
	}
}

func playwrightFolder() string {
	cache, _ := os.UserCacheDir()
	return cmp.Or(os.Getenv("PLAYWRIGHT_BROWSERS_PATH"), filepath.Join(cache, "ms-playwright"))
}

// findChromeDriver returns the one that is named or installed, or else the latest that
// Selenium has downloaded.
func findChromeDriver() string {
	if found, err := exec.LookPath(cmp.Or(os.Getenv("SE_CHROMEDRIVER"), "chromedriver")); err == nil {
		absolute, _ := filepath.Abs(found)
		return absolute
	}
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("SE_CACHE_PATH"), filepath.Join(home, ".cache", "selenium"))
	downloaded, _ := filepath.Glob(filepath.Join(cache, "chromedriver", "*", "*", "chromedriver"))
	return slices.Max(append(downloaded, ""))
}
