package environments

import (
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/forge/forge/trial"
)

func (e *Env) openFolder() (string, error) {
	root, err := os.OpenRoot(e.task.Path(e.task.Site.Dir))
	if err != nil {
		return "", unavailable("site.dir: %v", err)
	}
	e.onClose(func() { _ = root.Close() })
	taskFile, _ := os.Stat(e.task.Source) // a task made in code has none
	return e.serveInProcess("site", folder{root: root, taskFile: taskFile}), nil
}

// openMiniWoB serves the folder above the page's, where its scripts are.
func (e *Env) openMiniWoB() (string, error) {
	pages, page := filepath.Split(e.task.Path(e.task.Site.MiniWoB))
	pages, err := filepath.Abs(pages)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(filepath.Dir(pages))
	if err != nil {
		return "", unavailable("site.miniwob: %v", err)
	}
	e.onClose(func() { _ = root.Close() })
	address := url.URL{Path: path.Join("/", filepath.Base(pages), page)}
	return e.serveInProcess("miniwob", folder{root: root}) + address.EscapedPath(), nil
}

// folder serves static files, and accepts every write, so that a request check
// can pass on a page with no server behind it.
type folder struct {
	root *os.Root
	// taskFile is never served: it holds the checks and the solution.
	taskFile fs.FileInfo
}

func (f folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	asked := path.Join("/", r.URL.Path)
	for _, name := range []string{asked, path.Join(asked, "index.html"), asked + ".html"} {
		file := f.open(name)
		if file == nil {
			continue
		}
		defer func() { _ = file.Close() }()
		if path.Dir(name) == asked && !strings.HasSuffix(r.URL.Path, "/") && !trial.IsWrite(r.Method) {
			// The relative links of an index page need the slash.
			target := url.URL{Path: asked + "/", RawQuery: r.URL.RawQuery}
			http.Redirect(w, r, target.String(), http.StatusMovedPermanently)
			return
		}
		if path.Ext(name) == ".html" && !isUTF8(file) {
			w.Header().Set("Content-Type", "text/html") // the page names its own encoding
		}
		http.ServeContent(w, r, name, time.Time{}, file)
		return
	}
	if !trial.IsWrite(r.Method) {
		http.NotFound(w, r)
		return
	}
	kind, body := successBody(r, "")
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write([]byte(body))
}

func isUTF8(file io.ReaderAt) bool {
	_, err := io.Copy(io.Discard, transform.NewReader(io.NewSectionReader(file, 0, math.MaxInt64), encoding.UTF8Validator))
	return err == nil
}

// open returns nil for anything but a regular file inside the folder. Names that
// start with a dot, such as .env and .git, are not part of a site.
func (f folder) open(name string) *os.File {
	if strings.Contains(strings.TrimPrefix(name, "/.well-known"), "/.") {
		return nil
	}
	info, err := f.root.Stat("." + name)
	if err != nil || !info.Mode().IsRegular() || os.SameFile(info, f.taskFile) {
		return nil
	}
	file, _ := f.root.Open("." + name)
	return file
}
