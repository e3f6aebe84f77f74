// Package containertest makes images for tests out of this machine's own
// programs, so that no registry is needed. It needs Podman, tar and ldd.
package containertest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

var basics = strings.Fields("sh bash cat chmod cp env grep id ln ls mkdir mkfifo mv rm sed sleep test touch")

// Image returns the name of a Podman image with a shell, the basic file tools and
// the extras. An extra is a program on PATH, or the absolute path of a file or
// folder; the shared libraries of each come along. The image is kept for later
// tests, under a name that changes with its files.
func Image(t testing.TB, extras ...string) string {
	t.Helper()
	paths := withLibraries(t, slices.Concat(basics, extras))
	hash := sha256.New()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
	}
	tag := fmt.Sprintf("%x", hash.Sum(nil)[:8])
	name := "localhost/forge-test:" + tag

	lock := flock.New(filepath.Join(os.TempDir(), "forge-test-image-"+tag+".lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if exec.Command("podman", "image", "exists", name).Run() == nil {
		return name
	}
	archive := filepath.Join(t.TempDir(), "root.tar")
	Output(t, "tar", append([]string{"--create", "--dereference", "--file", archive}, paths...)...)
	Output(t, "podman", "import", "--quiet", "--change", "ENV PATH=/usr/local/bin:/usr/bin:/bin", archive, name)
	return name
}

// Browser lists the extras that make an image able to run Debian's headless shell.
func Browser() []string {
	// NSS opens these by itself, so ldd does not list them.
	extras, _ := filepath.Glob("/usr/lib/*/lib*softokn3.so")
	freebl, _ := filepath.Glob("/usr/lib/*/libfreebl*3.so")
	resources, _ := filepath.Glob("/usr/lib/chromium/*")
	resources = slices.DeleteFunc(resources, func(path string) bool { return filepath.Base(path) == "chromium" })
	return slices.Concat(extras, freebl, resources, []string{"/usr/bin/chromium-headless-shell", "/etc/fonts", "/usr/share/fonts/truetype/dejavu"})
}

var library = regexp.MustCompile(`(/\S+) \(0x`)

func withLibraries(t testing.TB, names []string) []string {
	t.Helper()
	paths := []string{"/bin/sh"}
	for _, name := range names {
		if !filepath.IsAbs(name) {
			var err error
			if name, err = exec.LookPath(name); err != nil {
				t.Fatal(err)
			}
		}
		paths = append(paths, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(paths, Libraries(paths...)...))))
}

// Libraries lists the shared libraries that programs need.
func Libraries(programs ...string) (paths []string) {
	// ldd fails on each path that is no dynamic program, and still lists the rest.
	listing, _ := exec.Command("ldd", programs...).Output()
	for _, found := range library.FindAllSubmatch(listing, -1) {
		paths = append(paths, string(found[1]))
	}
	return paths
}

// Output runs a program on the host, and fails the test unless it succeeds.
func Output(t testing.TB, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}
