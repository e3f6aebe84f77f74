package match

import (
	"strings"
	"testing"
)

func TestOriginIsSpeltAsABrowserDoes(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Example.com:443/a?b":   "https://example.com",
		"ws://example.com:/":            "http://example.com",
		"http://my_host:03000":          "http://my_host:3000",
		"http://example.com:443":        "http://example.com:443",
		"http://bücher.example":         "http://xn--bcher-kva.example",
		"http://[0:0:0:0:0:0:0:1]:8080": "http://[::1]:8080",
		"ftp://example.com":             "",
		"/orders":                       "",
	} {
		if got := Origin(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestPath(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"/a", "/a", true}, {"/a", "/ab", false}, {"/a/*", "/a/b/c", true}, {"*/c", "/a/b/c", true},
		{"/a*a", "/a", false}, {"/*/b/*/b", "/a/b/b", false}, {"/a.b", "/axb", false},
		{"/caf%C3%A9", "/café", true}, {"/100%", "/100%", true},
	} {
		if got := Path(c.pattern, c.path); got != c.want {
			t.Errorf("Path(%q, %q) = %v", c.pattern, c.path, got)
		}
	}
}

func TestExcerptKeepsWordsWhole(t *testing.T) {
	if got := Excerpt("key " + strings.Repeat("s", 300)); got != "key …" {
		t.Errorf("got %q", got)
	}
}
