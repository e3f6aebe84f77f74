package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/internal/agents/llm"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/text/redact"
)

// root is all that a job may use: the files under one folder, some variables, and
// commands if they are trusted.
type root struct {
	dir string
	// private are the server's own files, which may lie under dir.
	private []string
	trust   bool
	allowed []string
	secrets redact.Set
}

// machineVariables are for forge itself, and providerVariables for the models and
// browsers that it rents. A job's process has both, and its files may name neither.
var (
	machineVariables = strings.Fields(`PATH HOME TMPDIR XDG_CACHE_HOME XDG_RUNTIME_DIR FORGE_BROWSER FORGE_BROWSER_SANDBOX
		SSL_CERT_FILE SSL_CERT_DIR HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy`)
	providerVariables = append(llm.Variables(), "SOLARI_API_KEY", "SOLARI_BASE_URL")
)

func openRoot(config Config) (*root, error) {
	dir, err := file.Real(config.Root)
	if err != nil {
		return nil, fmt.Errorf("--root: %w", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--root: %s is not a folder", config.Root)
	}
	r := &root{dir: dir, trust: config.Trust, allowed: config.AllowEnv}
	secrets := map[string]string{TokenVariable: config.Token}
	for _, name := range config.AllowEnv {
		value, set := os.LookupEnv(name)
		switch {
		case name == TokenVariable || strings.TrimSpace(value) == config.Token:
			return nil, fmt.Errorf("--allow-env %s would hand the token to every job", name)
		case !set:
			name, _, _ = strings.Cut(name, "=")
			return nil, fmt.Errorf("--allow-env takes the name of a variable that is set, and %s is not", name)
		case redact.IsSecret(name, value):
			secrets[name] = value
		}
	}
	r.secrets.Named(secrets)
	return r, nil
}

// environ is the whole environment of a job's process.
func (r *root) environ() []string {
	var environ []string
	for _, name := range slices.Concat(machineVariables, providerVariables, r.allowed) {
		if value, set := os.LookupEnv(name); set {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

// forClient makes a message fit for a client: without secrets, and with paths that
// start at the root.
func (r *root) forClient(message string) string {
	if r.dir != "/" {
		message = strings.ReplaceAll(message, r.dir+"/", "")
	}
	return r.secrets.Text(message)
}

func refuse(code, format string, args ...any) error {
	return &problem{code, fmt.Sprintf(format, args...), http.StatusBadRequest}
}

// checkVariables refuses the names that files may not read.
func (r *root) checkVariables(file string, names ...string) error {
	for _, name := range names {
		if !slices.Contains(r.allowed, name) {
			return refuse("variable-not-allowed",
				"%s reads the variable %s, which the server was not started to allow with --allow-env", file, name)
		}
	}
	return nil
}

// checkCommand refuses a file's command, unless files are trusted.
func (r *root) checkCommand(file string, command []string) error {
	if len(command) > 0 && !r.trust {
		return refuse("not-trusted", "%s holds a command, which runs only under forge serve --trust", file)
	}
	return nil
}

// path returns the full path of a name in a request, which with all below it stays
// under the root.
func (r *root) path(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", refuse("outside-root", "%q must be a path that starts at the server's root and does not leave it", name)
	}
	path := filepath.Join(r.dir, name)
	return path, r.checkTree(path, map[string]bool{})
}

// resolveInside refuses a path that leads out of the root. A missing one gets the same
// answer, so that the answer tells nothing about the rest of the machine.
func (r *root) resolveInside(path string) (real string, err error) {
	real, err = filepath.EvalSymlinks(path)
	if err != nil || !file.Within(r.dir, real) {
		return "", refuse("outside-root", "%s is not under the server's root: it is missing, or leads out of it", path)
	}
	below := strings.Split(strings.TrimPrefix(real, r.dir), string(filepath.Separator))
	if slices.ContainsFunc(below, sandbox.HoldsCredentials) ||
		slices.ContainsFunc(r.private, func(own string) bool { return file.Within(own, real) }) {
		return "", refuse("outside-root", "%s is the server's own, or a usual place for credentials, so no job may name it", path)
	}
	return real, nil
}

// checkTree is [root.resolveInside] for a path and every link below it, which forge would follow.
func (r *root) checkTree(path string, seen map[string]bool) error {
	real, err := r.resolveInside(path)
	if err != nil || seen[real] {
		return err
	}
	seen[real] = true
	return filepath.WalkDir(real, func(below string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && below != real &&
			(entry.Name() == ".git" || entry.Name() == ".forge" || slices.Contains(r.private, below)):
			return filepath.SkipDir // no task, site or digest reads these
		case entry.Type() == fs.ModeSymlink:
			return r.checkTree(below, seen)
		case below == real && !entry.IsDir() && !entry.Type().IsRegular():
			return fmt.Errorf("%s is neither a file nor a folder", path)
		}
		return nil
	})
}
