// Package files is Cirrus, a file manager. The server sends one shell page, and
// the browser renders everything from a JSON API.
package files

import (
	"embed"

	"github.com/forge/forge/internal/apps/kit"
)

//go:embed web
var web embed.FS

var theme = kit.NewTheme("Cirrus", web, nil)

type drive struct {
	Items kit.Table[item] `json:"items"`

	Me string `json:"-"`
}

// New opens a drive with a seed's data.
func New(seed uint64) *kit.Site {
	d, facts := generate(kit.NewRand("files", seed))
	site := kit.NewSite(theme, d, facts)

	for _, path := range []string{"/{$}", "/items/{id}", "/shared", "/trash", "/search"} {
		site.Show(path, "shell", "My files")
	}
	site.Handle("GET /download/{id}", kit.With(&d.Items, download))
	site.Handle("GET /api/items/{id}", kit.With(&d.Items, d.open))
	site.Handle("GET /api/shared", d.list(func(_ kit.Request, i *item) bool {
		return d.live(i) && (len(i.Shares) > 0 || i.Public)
	}))
	site.Handle("GET /api/trash", d.list(func(_ kit.Request, i *item) bool { return i.Trashed }))
	site.Handle("GET /api/search", d.list(func(r kit.Request, i *item) bool { return d.live(i) && r.MatchesSearch(i.Name) }))

	site.Handle("POST /api/folders", d.createFolder)
	site.Handle("POST /api/uploads", d.upload)
	site.Handle("DELETE /api/trash", d.emptyTrash)
	for pattern, change := range map[string]func(kit.Request, *item) kit.Reply{
		"PATCH /api/items/{id}":                 d.rename,
		"POST /api/items/{id}/move":             d.move,
		"POST /api/items/{id}/trash":            setTrashed(true),
		"POST /api/items/{id}/restore":          setTrashed(false),
		"DELETE /api/items/{id}":                d.erase,
		"POST /api/items/{id}/shares":           share,
		"DELETE /api/items/{id}/shares/{email}": unshare,
		"PUT /api/items/{id}/link":              setLink,
		"POST /api/items/{id}/comments":         d.comment,
	} {
		site.Handle(pattern, kit.With(&d.Items, func(r kit.Request, i *item) kit.Reply {
			if i.ID == rootID {
				return kit.Reject("My files itself cannot be changed.")
			}
			return change(r, i)
		}))
	}
	return site
}
