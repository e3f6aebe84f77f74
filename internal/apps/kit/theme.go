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
		names, err := fs.Glob(folder, pattern)
		if err != nil {
			return "", err
		}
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
