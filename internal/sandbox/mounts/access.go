package mounts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/sandbox"
	"github.com/forge/forge/internal/text/match"
)

// Denied is the error of a task that reaches for a file or a variable that the
// user has not given it.
type Denied struct{ message string }

func (d *Denied) Error() string { return d.message }

func deny(t benchmarks.Task, format string, args ...any) error {
	return &Denied{cmp.Or(t.Source, t.ID) + ": " + fmt.Sprintf(format, args...)}
}

// kernelFolders show the variables and the memory of processes as files. No task
// reads them, even from a working folder of "/".
var kernelFolders = []string{"/proc", "/sys", "/dev/fd"}

// CheckFiles refuses a task that reads outside both its own folder and root,
// which is the working folder if it is empty. A task with no Source was made by
// the calling program, which chose its paths itself.
func CheckFiles(t benchmarks.Task, root string) error {
	if t.Source == "" {
		return nil
	}
	own := filepath.Dir(t.Source)
	if page := t.Site.MiniWoB; page != "" && filepath.Ext(t.Source) == ".html" && t.Path(page) == filepath.Clean(t.Source) {
		own = miniWoBRoot(t) // the user named the page itself
	}
	return CheckFilesUnder(t, own, cmp.Or(root, "."))
}

// CheckFilesUnder refuses a task that reads outside the folders, by any link.
func CheckFilesUnder(t benchmarks.Task, folders ...string) error {
	type read struct{ key, name, path string }
	reads := []read{
		{"site.dir", t.Site.Dir, t.Path(t.Site.Dir)},
		{"site.ca", t.Site.CA, t.Path(t.Site.CA)},
		{"site.login.state", t.Site.StateFile(), t.Path(t.Site.StateFile())},
		{"site.miniwob, with the folder above its own,", t.Site.MiniWoB, miniWoBRoot(t)},
		{"site.miniwob", t.Site.MiniWoB, t.Path(t.Site.MiniWoB)},
	}
	for _, upload := range t.Files {
		reads = append(reads, read{"files", upload.Path, t.Path(upload.Path)})
	}
	for _, r := range reads {
		if r.name != "" && !staysIn(r.path, folders) {
			return deny(t, `%s reads "%s", which leads outside the task's folder and the working folder; `+
				"move it there, or read the task and pass --trust", r.key, r.name)
		}
	}
	return checkCredentials(t)
}

// checkCredentials refuses a task that could upload a file such as .env to another
// machine, and so send variables that --allow-env does not name.
func checkCredentials(t benchmarks.Task) error {
	// A copy is given the cookies that were saved for any other.
	if t.Site.StateFile() != "" && len(t.Site.Copies) > 0 && slices.ContainsFunc(t.Site.Addresses(), elsewhere) {
		return deny(t, "site.copies could send the session in site.login.state to another machine than its own; "+
			"read the task and pass --trust")
	}
	for _, file := range t.Files {
		path, _ := realPath(t.Path(file.Path)) // what does not exist cannot be read
		isSecret := slices.ContainsFunc(strings.Split(path, string(filepath.Separator)), sandbox.HoldsCredentials)
		if wayOut := OffMachine(t); file.Path != "" && isSecret && wayOut != "" {
			return deny(t, `files could send "%s", a usual place for credentials, off this machine through %s; `+
				"copy it to another name, or read the task and pass --trust", file.Path, wayOut)
		}
	}
	return nil
}

// DenyWithoutFile is the refusal for a stored task that reads outside the working
// folder, and whose file is no longer there to give it a folder of its own.
func DenyWithoutFile(t benchmarks.Task) error {
	return deny(t, "the task's file is gone, and it reads files outside the working folder; "+
		"run forge in the folder that holds them, or pass --trust")
}

// miniWoBRoot is the folder that is served with a MiniWoB++ page.
func miniWoBRoot(t benchmarks.Task) string {
	if t.Site.MiniWoB == "" {
		return ""
	}
	pages, _ := filepath.Abs(filepath.Dir(t.Path(t.Site.MiniWoB))) // without a working folder, nothing is read
	return filepath.Dir(pages)
}

// staysIn reports whether a path leads, by any link, into one of the folders.
func staysIn(path string, folders []string) bool {
	target, err := realPath(path)
	if err != nil {
		// What does not exist cannot be read, and is reported by whoever tries. What
		// exists and has no path is a link of the kernel's, such as to a pipe.
		_, err := os.Stat(path) // file.Exists would shorten ".." first
		return err != nil
	}
	holds := func(folder string) bool {
		folder, err := realPath(folder)
		return err == nil && file.Within(folder, target)
	}
	return slices.ContainsFunc(folders, holds) && !slices.ContainsFunc(kernelFolders, holds)
}

// realPath follows links before it shortens "..", as the system does.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = dir + string(filepath.Separator) + path
	}
	return filepath.EvalSymlinks(path)
}

func elsewhere(address string) bool { return !match.OnThisMachine(address) }

// OffMachine names the key by which a resolved task reaches another machine, or
// is empty. A page can pass on whatever it is given, so one such address is a way
// out for every variable of the task.
func OffMachine(t benchmarks.Task) string {
	switch {
	case t.Site.URL != "" && elsewhere(t.Site.URL):
		return "site.url"
	case slices.ContainsFunc(t.Site.Copies, elsewhere):
		return "site.copies"
	case slices.ContainsFunc(t.Site.Origins, elsewhere):
		return "site.origins"
	}
	return ""
}

// CheckVariables refuses a task that uses variables beyond the allowed ones, if
// wayOut names something that is not on this machine.
func CheckVariables(t benchmarks.Task, wayOut string, used, allowed []string) error {
	denied := slices.DeleteFunc(slices.Clone(used), func(name string) bool { return slices.Contains(allowed, name) })
	if wayOut == "" || len(denied) == 0 {
		return nil
	}
	denied = slices.Compact(slices.Sorted(slices.Values(denied)))
	return deny(t, "the task could send ${env:%s} off this machine, through %s; to let it, pass --allow-env %s",
		strings.Join(denied, "} and ${env:"), wayOut, strings.Join(denied, ","))
}
