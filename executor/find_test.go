package executor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// ubuntu lays out the files of Ubuntu 24.04 with its snap of Chromium, and further programs.
func ubuntu(t *testing.T, programs ...string) machine {
	t.Helper()
	m := machine{root: t.TempDir()}
	files := map[string]string{
		"/etc/os-release": "NAME=\"Ubuntu\"\nID=ubuntu\nID_LIKE=debian\n",
		"/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n",
		"/usr/bin/chromium-browser":                              "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n",
		"/usr/bin/snap":                                          "",
		"/snap/bin/README":                                       "",
	}
	for _, program := range programs {
		files[program] = ""
	}
	for path, text := range files {
		path = m.root + path
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(m.root+"/usr/bin/snap", m.root+"/snap/bin/chromium"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", m.root+"/usr/bin:"+m.root+"/snap/bin")
	t.Setenv("HOME", m.root+"/home/user")
	t.Setenv("XDG_CACHE_HOME", m.root+"/home/user/.cache")
	t.Setenv("FORGE_BROWSER", "")
	return m
}

func TestUbuntuPrefersTheChromeThatHasASandbox(t *testing.T) {
	m := ubuntu(t, googleChrome, "/usr/bin/chrome-headless-shell", "/usr/bin/chrome", "/usr/bin/chromium")
	if found, err := m.find(""); found != m.root+googleChrome {
		t.Errorf("found %q, %v", found, err)
	}
	if found, err := m.findFull(); found != m.root+googleChrome {
		t.Errorf("for a window, found %q, %v", found, err)
	}
	if advice := m.sandboxAdvice("/own/chrome"); !strings.Contains(advice, "FORGE_BROWSER="+googleChrome) {
		t.Errorf("the advice passes over Chrome: %s", advice)
	}
	if err := os.RemoveAll(m.root + "/proc"); err != nil {
		t.Fatal(err)
	}
	if found, err := m.find(""); found != m.root+"/usr/bin/chrome-headless-shell" {
		t.Errorf("without the restriction, found %q, %v", found, err)
	}
}

func TestASnapIsUsedOnlyIfNamedAndItSeesTheFiles(t *testing.T) {
	m := ubuntu(t)
	_, anyErr := m.find("")
	_, fullErr := m.findFull()
	_, linkErr := m.find("chromium")
	_, wrapperErr := m.find("chromium-browser")
	for _, err := range []error{anyErr, fullErr, linkErr, wrapperErr} {
		if err == nil || !strings.Contains(err.Error(), "is a snap") || !strings.Contains(err.Error(), chromePackage) {
			t.Errorf("got %v", err)
		}
	}
	for folder, seen := range map[string]bool{"/home/user/tmp": true, "/home/user/.tmp": false} {
		t.Setenv("TMPDIR", m.root+folder)
		if _, err := m.find("chromium"); (err == nil) != seen {
			t.Errorf("with TMPDIR in %s: got %v", folder, err)
		}
	}
}

func TestADownloadComesBeforeASnapAndGetsItsOwnProfile(t *testing.T) {
	m := ubuntu(t, "/home/user/.cache/forge/browser/chrome-headless-shell", "/home/user/Library/Caches/forge/browser/chrome-headless-shell")
	found, err := m.find("")
	if filepath.Base(found) != downloadedShell {
		t.Fatalf("found %q, %v", found, err)
	}
	advice := m.sandboxAdvice(found)
	for _, want := range []string{chromePackage, found + `" flags=(unconfined) { userns, }`, "apparmor_parser -r"} {
		if !strings.Contains(advice, want) {
			t.Errorf("the advice lacks %q: %s", want, advice)
		}
	}
}
