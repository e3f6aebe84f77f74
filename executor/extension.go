package executor

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed js/extension/worker.js
var extensionWorkerScript string

const maxExtensionSize = 64 << 20

// extensionPermissions are those that an extension may ask for. They reach no further
// than its own browser; others, such as proxy and nativeMessaging, would.
var extensionPermissions = []string{
	"activeTab", "alarms", "debugger", "declarativeNetRequest", "offscreen", "scripting", "storage", "tabs",
}

// contentScriptStart gives a content script the one function of chrome that a page can serve.
const contentScriptStart = "(globalThis.chrome ??= {}).dom = {openOrClosedShadowRoot: (element) => element.shadowRoot};\n"

// extension is an unpacked extension that a client wants loaded.
type extension struct {
	Name        string   `json:"name"`
	Permissions []string `json:"permissions"`
	Background  struct {
		Worker string `json:"service_worker"`
	} `json:"background"`
	ContentScripts []struct {
		Matches []string `json:"matches"`
		Files   []string `json:"js"`
	} `json:"content_scripts"`

	files map[string][]byte
}

// readExtension reads an extension's folder, but for any links in it.
func readExtension(dir string) (*extension, error) {
	x := &extension{files: map[string][]byte{}}
	folder := os.DirFS(dir)
	manifest, err := fs.ReadFile(folder, "manifest.json")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(manifest, x); err != nil {
		return nil, fmt.Errorf("manifest.json: %w", err)
	}
	for _, permission := range x.Permissions {
		if !slices.Contains(extensionPermissions, permission) {
			return nil, fmt.Errorf("it asks for the permission %q", permission)
		}
	}
	var size int64
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxExtensionSize {
			return fmt.Errorf("it has more than %d MB", maxExtensionSize>>20)
		}
		x.files[name], err = fs.ReadFile(folder, name)
		return err
	})
	if err == nil && x.file(x.Background.Worker) == nil {
		err = errors.New("it has no service worker")
	}
	return x, err
}

func (x *extension) file(name string) []byte { return x.files[inExtension(name)] }

// inExtension spells a path of the manifest as the keys of files do.
func inExtension(name string) string { return filepath.Clean("/" + name)[1:] }

// contentScript returns all that the extension runs on every site.
func (x *extension) contentScript() string {
	source := contentScriptStart
	for _, script := range x.ContentScripts {
		if slices.Contains(script.Matches, "<all_urls>") || slices.Contains(script.Matches, "*://*/*") {
			for _, name := range script.Files {
				source += string(x.file(name)) + "\n;"
			}
		}
	}
	return source
}

// write copies the extension to a folder, with a worker that finds its tabs at a socket
// and says why it cannot reach some hosts.
func (x *extension) write(dir, socketURL string, closedHosts []string) error {
	start := strings.NewReplacer(
		"'FORGE_SOCKET'", string(encode(socketURL)), "['FORGE_CLOSED_HOSTS']", string(encode(closedHosts)),
	).Replace(extensionWorkerScript)
	for name, content := range x.files {
		if name == inExtension(x.Background.Worker) {
			content = append([]byte(start), content...)
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
