// Releasescan scans the files that Git tracks for what must not be published, and exits
// 1 if it finds any.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/text/redact"
	"github.com/forge/forge/internal/tune/repair/snapshot"
)

func main() {
	strict := flag.Bool("strict", false, "also refuse commits whose address is a local one")
	flag.Parse()
	findings, err := scan(".", *strict)
	if err != nil {
		fmt.Fprintln(os.Stderr, "release scan:", err)
		os.Exit(2)
	}
	for _, finding := range findings {
		fmt.Println(finding)
	}
	if len(findings) > 0 {
		os.Exit(1)
	}
	fmt.Println("The release scan found nothing.")
}

var (
	privatePath = regexp.MustCompile(`(?:^|[^\w./-])(?:/(?:home|Users)/|[A-Z]:\\+Users\\+)([\w.-]+)[/\\]|(?:^|[^\w./-])/root/\w`)
	// placeholderUsers are the names that documents and tests use for anybody's home.
	placeholderUsers = []string{"user", "you", "me", "name", "example"}
	localAddress     = regexp.MustCompile(`^[^@]*$|@[^.]*$|\.(local|localdomain|lan|internal|home|\(none\))$`)
)

func git(dir string, args ...string) ([]string, error) {
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), nil
}

// scan names each finding's place and kind, and never the secret itself.
func scan(dir string, strict bool) (findings []string, err error) {
	names, err := git(dir, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		found, err := scanFile(dir, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		findings = append(findings, found...)
	}
	if !strict {
		return findings, nil
	}
	addresses, err := git(dir, "log", "-z", "--format=%ae%x00%ce")
	for _, address := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
		if localAddress.MatchString(address) {
			findings = append(findings, "history: the local identity "+address)
		}
	}
	return findings, err
}

func scanFile(dir, name string) (findings []string, err error) {
	for part := range strings.SplitSeq(name, "/") {
		if why := snapshot.ByName(part); why != "" {
			return []string{name + ": " + why}, nil
		}
	}
	info, err := os.Lstat(filepath.Join(dir, name))
	if err != nil || info.IsDir() {
		return nil, err
	} else if why := snapshot.ByKind(info); why != "" {
		return []string{name + ": " + why}, nil
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	text := string(data)
	report := func(offset int, what string) {
		findings = append(findings, fmt.Sprintf("%s:%d: %s", name, 1+strings.Count(text[:offset], "\n"), what))
	}
	for _, secret := range redact.Credentials(text) {
		report(strings.Index(text, secret), "credential")
	}
	for _, m := range privatePath.FindAllStringSubmatchIndex(text, -1) {
		if m[2] < 0 || !slices.Contains(placeholderUsers, text[m[2]:m[3]]) {
			report(m[1], "private path")
		}
	}
	return findings, err
}
