package environments

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/forge/forge/internal/text/match"
)

// URL gives the address of a path in the task. One that starts with "/" starts
// at the site's origin, and any other is under the site's base path.
func (e *Env) URL(ref string) (string, error) {
	base := *e.base
	if ref == "" {
		return base.String(), nil
	}
	if ref[0] != '#' && ref[0] != '?' && !strings.HasSuffix(base.Path, "/") && path.Ext(base.Path) == "" {
		base.Path, base.RawPath = base.Path+"/", base.EscapedPath()+"/"
	}
	u, err := base.Parse(ref)
	if err != nil {
		return "", err
	}
	if origin := originOf(u); !e.declared(origin) {
		return "", fmt.Errorf("%s is not the site's origin; add it to site.origins", origin)
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u.String(), nil
}

// parseAddress reads the address of a site or origin, and spells it as a browser does.
func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	u.Scheme, u.Host, _ = strings.Cut(originOf(u), "://")
	if u.Host == "" {
		return nil, fmt.Errorf("%q is not an http or https address", address)
	}
	if u.Path == "" {
		u.Path = "/"
	}
	return u, nil
}

func originOf(u *url.URL) string { return match.Origin(u.Scheme + "://" + u.Host) }

// plainPath is the decoded path without empty and dot segments. An encoded slash
// is data, so it makes no such segments.
func plainPath(u *url.URL) string {
	var kept []string
	folder := false
	for escaped := range strings.SplitSeq(u.EscapedPath(), "/") {
		segment, _ := url.PathUnescape(escaped) // EscapedPath is well formed
		folder = segment == "" || segment == "." || segment == ".."
		if !folder {
			kept = append(kept, segment)
		} else if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
	}
	if folder {
		kept = append(kept, "")
	}
	return "/" + strings.Join(kept, "/")
}
