package kit

import (
	"bytes"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed web
var shared embed.FS

// Theme is an app's look: the templates, styles, scripts and logo.svg in its
// folder web, on top of the kit's own. A page carries all of them inline, so it
// costs one request.
type Theme struct {
	load func() (*template.Template, error)
}

// NewTheme reads the files on first use. They must define the template
// "layout", which places .Body.
func NewTheme(product string, files fs.FS, funcs template.FuncMap) *Theme {
	return &Theme{load: sync.OnceValues(func() (*template.Template, error) {
		style, styleErr := concatenate("web/*.css", shared, files)
		script, scriptErr := concatenate("web/*.js", shared, files)
		logo, logoErr := fs.ReadFile(files, "web/logo.svg")
		if err := errors.Join(styleErr, scriptErr, logoErr); err != nil {
			return nil, err
		}
		favicon := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(logo)
		// What is marked as safe here is embedded in the binary.
		all := template.FuncMap{
			"product":  func() string { return product },
			"style":    func() template.CSS { return template.CSS(style) },
			"script":   func() template.JS { return template.JS(script) },
			"logo":     func() template.HTML { return template.HTML(logo) },
			"favicon":  func() template.URL { return template.URL(favicon) },
			"icon":     icon,
			"initials": initials,
			"hue":      func(text string) uint64 { return hash(text) % 360 },
			"lower":    strings.ToLower,
			"has":      slices.Contains[[]string],
			"options":  func(all []string, chosen string) any { return map[string]any{"All": all, "Chosen": chosen} },
		}
		maps.Copy(all, funcs)
		set, err := template.New(product).Funcs(all).ParseFS(shared, "web/*.html")
		if err != nil {
			return nil, err
		}
		return set.ParseFS(files, "web/*.html")
	})}
}

// view is what every template gets.
type view struct {
	Title, Notice string
	Data, State   any
	Request       Request
	Body          template.HTML
}

// In says whether the page is at or under one of the paths, for navigation bars.
func (v view) In(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return v.Request.URL.Path == path || strings.HasPrefix(v.Request.URL.Path, path+"/")
	})
}

func (t *Theme) render(name string, page view) ([]byte, error) {
	set, err := t.load()
	if err != nil {
		return nil, fmt.Errorf("loading the app's templates: %w", err)
	}
	var body, document bytes.Buffer
	if err := set.ExecuteTemplate(&body, name, page); err != nil {
		return nil, err
	}
	page.Body = template.HTML(body.String()) // html/template has just escaped it
	err = set.ExecuteTemplate(&document, "document", page)
	return document.Bytes(), err
}

func concatenate(pattern string, folders ...fs.FS) (string, error) {
	var all strings.Builder
	for _, folder := range folders {
		names, _ := fs.Glob(folder, pattern) // only a malformed pattern fails
		for _, name := range names {
			content, err := fs.ReadFile(folder, name)
			if err != nil {
				return "", err
			}
			all.Write(content)
		}
	}
	return all.String(), nil
}

func initials(name string) string {
	var letters []rune
	for word := range strings.FieldsSeq(strings.ToUpper(name)) {
		letters = append(letters, []rune(word)[0])
	}
	return string(letters[:min(2, len(letters))])
}

// icons are strokes on a grid of 24 by 24.
var icons = map[string]string{
	"archive":  "M3 5h18v4H3zM5 9v10h14V9M10 13h4",
	"bell":     "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4",
	"calendar": "M4 6h16v14H4zM4 10h16M8 3v5M16 3v5",
	"card":     "M3 6h18v12H3zM3 10h18M6 14.5h4",
	"cart":     "M3 4h3l2 11h10l2-8H7M9 19.5h.1M17 19.5h.1",
	"clip":     "M16 7v9a4 4 0 0 1-8 0V6a2.5 2.5 0 0 1 5 0v10",
	"download": "M12 4v11M7 10l5 5 5-5M5 20h14",
	"file":     "M6 3h8l5 5v13H6zM14 3v5h5M9 13h7M9 17h5",
	"flag":     "M6 21V4h13l-3 4 3 4H6",
	"folder":   "M3 5h6l2 3h10v11H3z",
	"heart":    "M12 20l-7-7a4.5 4.5 0 0 1 7-6 4.5 4.5 0 0 1 7 6z",
	"home":     "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
	"inbox":    "M3 13l3-8h12l3 8v6H3zM3 13h5l2 3h4l2-3h5",
	"key":      "M4 16a4 4 0 1 0 8 0 4 4 0 0 0-8 0M11 13l9-9M16 8l3 3",
	"list":     "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
	"mail":     "M3 6h18v13H3zM3 7l9 7 9-7",
	"pen":      "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
	"plus":     "M12 5v14M5 12h14",
	"search":   "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 0 0-13 0M15.5 15.5L20 20",
	"send":     "M4 5l17 7-17 7 3-7zM7 12h6",
	"shield":   "M12 3l8 3v6c0 4-4 8-8 9-4-1-8-5-8-9V6z",
	"sliders":  "M4 7h16M4 17h16M9 4v6M15 14v6",
	"star":     "M12 3l2.7 6 6.3.7-4.7 4.3 1.3 6.5-5.6-3.3-5.6 3.3L7.7 14 3 9.7 9.3 9z",
	"swap":     "M4 8h15l-4-4M20 16H5l4 4",
	"trash":    "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
	"upload":   "M12 16V5M7 10l5-5 5 5M5 20h14",
	"user":     "M8 8a4 4 0 1 0 8 0 4 4 0 0 0-8 0M4 21c1-8 15-8 16 0",
	"warning":  "M12 4l9 16H3zM12 10v4M12 17h.1",
}

func icon(name string) (template.HTML, error) {
	path, ok := icons[name]
	if !ok {
		return "", fmt.Errorf("no icon is called %q", name)
	}
	// The path is one of the constants above.
	return template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + path + `"/></svg>`), nil
}
