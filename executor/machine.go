package executor

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/text/escape"
)

// machine knows which browsers work on a system, and how to get one.
type machine struct {
	// root is put before the system's paths. It is empty for this machine.
	root string
}

const (
	// googleChrome is where Google's package puts it, as on GitHub's runners. Ubuntu's
	// AppArmor profile for Chrome is bound to this path.
	googleChrome  = "/opt/google/chrome/chrome"
	chromePackage = "google-chrome-stable_current_amd64.deb"
	installChrome = "install Google Chrome (curl -fLO https://dl.google.com/linux/direct/" + chromePackage +
		" && sudo apt-get install ./" + chromePackage + ")"
)

var ubuntuRelease = regexp.MustCompile(`(?m)^ID(_LIKE)?=.*\bubuntu\b`)

// read returns nothing for a file that this kind of system does not have.
func (m machine) read(path string) string {
	data, _ := os.ReadFile(m.root + path)
	return strings.TrimSpace(string(data))
}

// restrictsSandbox reports whether only programs with an AppArmor profile may use the
// user namespaces that Chromium's sandbox needs, as on Ubuntu since 23.10.
func (m machine) restrictsSandbox() bool {
	return m.read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1"
}

// installAdvice says how to get a browser. Ubuntu has no Debian package of Chromium.
func (m machine) installAdvice(debianPackage string) string {
	if ubuntuRelease.MatchString(m.read("/etc/os-release")) {
		return installChrome
	}
	return "install Chrome or Chromium (on Debian, the package " + debianPackage + ")"
}

// sandboxAdvice says what to do about a browser that cannot set up its sandbox.
func (m machine) sandboxAdvice(browser string) string {
	const lastResort = "Or, only if you trust the pages, set " + sandboxVariable + "=off"
	if !m.restrictsSandbox() {
		return "It needs user namespaces, which a container often denies. " +
			"Allow them, or on Debian install the package chromium-sandbox.\n" + lastResort
	}
	if real, err := file.Real(browser); err == nil {
		browser = real
	}
	chrome := installChrome + ", which forge uses unless you name another browser"
	if file.Exists(m.root + googleChrome) {
		chrome = "use Google Chrome, with FORGE_BROWSER=" + googleChrome
	}
	profile := fmt.Sprintf("abi <abi/4.0>, profile forge-browser %q flags=(unconfined) { userns, }", browser)
	return "AppArmor allows that only to browsers that it has a profile for. Either " + chrome + ".\n" +
		"Or give this one a profile: echo " + escape.Shell(profile) + " | sudo tee /etc/apparmor.d/forge-browser" +
		" && sudo apparmor_parser -r /etc/apparmor.d/forge-browser\n" + lastResort
}

// firstInstalled returns the first of the programs that is there and is no snap, or else
// the first snap among them.
func (m machine) firstInstalled(programs []string) (found, snap string) {
	for _, program := range programs {
		if filepath.IsAbs(program) {
			program = m.root + program
		}
		path, err := exec.LookPath(program)
		switch {
		case err != nil:
		case !isSnap(path):
			return path, ""
		case snap == "":
			snap = path
		}
	}
	return "", snap
}

// isSnap reports whether a program starts a snap: it is a link to the snap command, or a
// script that calls such a link, as Ubuntu's chromium-browser is.
func isSnap(path string) bool {
	if real, err := file.Real(path); err == nil && filepath.Base(real) == "snap" {
		return true
	}
	program, err := os.Open(path)
	if err != nil {
		return false
	}
	defer program.Close()
	start, _ := io.ReadAll(io.LimitReader(program, 8<<10))
	return bytes.HasPrefix(start, []byte("#!")) && bytes.Contains(start, []byte("/snap/bin/chromium"))
}

// snapSeesTempDir reports whether a snap would see forge's temporary files. It has a /tmp
// of its own, and may use only the folders of the user's home that are not hidden.
func snapSeesTempDir() bool {
	home, err := os.UserHomeDir()
	if err != nil {
		return false
	}
	relative, below := file.Below(home, os.TempDir())
	return below && !strings.HasPrefix(relative, ".")
}
