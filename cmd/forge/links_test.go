package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|(?m:^\[[^\]]+\]: +(\S+))|\b(?:src|href)="([^"]+)"`)
	headingLine = regexp.MustCompile(`(?m)^#{1,6} +(.+?) *$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestMarkdownLinksResolve(t *testing.T) {
	for _, broken := range brokenLinks(t, os.DirFS("../..")) {
		t.Error(broken)
	}
}

func TestBrokenMarkdownLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"docs/a.md": {Data: []byte("# The app's `--flag`\n## Limits\n## Limits\n```sh\n# A comment\n```\n[up](../README.md)")},
		"README.md": {Data: []byte(`[a](docs/a.md#the-apps---flag) [b](docs/a.md#limits-1) [c](docs) [d](https://x.test/y)
			[e](docs/a.md#a-comment) ![f](gone.png "A title") [g](#limits) ` + "`[h](code.md)`")},
	}
	want := []string{
		"README.md: docs/a.md#a-comment: no such heading",
		"README.md: gone.png: no such file",
		"README.md: #limits: no such heading",
	}
	if got := brokenLinks(t, files); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIndexLinksEveryReferencePage(t *testing.T) {
	reference := os.DirFS("../../docs/reference")
	index := readMarkdown(t, reference, "README.md")
	pages, err := fs.Glob(reference, "*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		if page != "README.md" && !strings.Contains(index, "]("+page+")") {
			t.Errorf("docs/reference/README.md does not link to %s", page)
		}
	}
}

// brokenLinks describes each relative link that leads to no file, or to no heading in it.
func brokenLinks(t *testing.T, root fs.FS) []string {
	var broken []string
	for _, page := range markdownPages(t, root) {
		text := inlineCode.ReplaceAllString(readMarkdown(t, root, page), "")
		for _, match := range linkTarget.FindAllStringSubmatch(text, -1) {
			target := strings.Join(match[1:], "")
			if fault := linkFault(t, root, page, target); fault != "" {
				broken = append(broken, fmt.Sprintf("%s: %s: %s", page, target, fault))
			}
		}
	}
	return broken
}

// linkFault says what is wrong with a link on a page, or is empty.
func linkFault(t *testing.T, root fs.FS, page, target string) string {
	link, err := url.Parse(target)
	if err != nil {
		return err.Error()
	}
	if link.IsAbs() {
		return ""
	}
	file := page
	if link.Path != "" {
		file = path.Join(path.Dir(page), link.Path)
	}
	if _, err := fs.Stat(root, file); err != nil {
		return "no such file"
	}
	namesHeading := link.Fragment != "" && path.Ext(file) == ".md"
	if namesHeading && !slices.Contains(headingAnchors(readMarkdown(t, root, file)), link.Fragment) {
		return "no such heading"
	}
	return ""
}

// markdownPages leaves out what is installed, built or stored.
func markdownPages(t *testing.T, root fs.FS) []string {
	var pages []string
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || slices.Contains([]string{"node_modules", "dist", "testdata"}, entry.Name())) {
			return fs.SkipDir
		}
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// readMarkdown returns a page without its blocks of code.
func readMarkdown(t *testing.T, root fs.FS, page string) string {
	data, err := fs.ReadFile(root, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(data), "")
}

// headingAnchors names the headings as GitHub does.
func headingAnchors(text string) []string {
	var anchors []string
	seen := map[string]int{}
	for _, heading := range headingLine.FindAllStringSubmatch(text, -1) {
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		if repeats := seen[anchor]; repeats > 0 {
			anchors = append(anchors, fmt.Sprintf("%s-%d", anchor, repeats))
		} else {
			anchors = append(anchors, anchor)
		}
		seen[anchor]++
	}
	return anchors
}
