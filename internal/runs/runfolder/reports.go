package runfolder

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/plan"
	"github.com/forge/forge/rca"
)

// reportsFile lists the reports of a run or of a comparison. It stands apart from the manifest
// because forge rca writes reports again, and a run's seal must not change.
const reportsFile = "reports.json"

// reportNames are the files that are derived from the evidence, and that people act on.
var reportNames = []string{"report.html", "report.md", "junit.xml", "results.csv", rca.File, "verdict.json", "verdict.md"}

// reportList is the content of reportsFile. It holds digests, and not a recipe, so a run
// verifies under a forge whose reports look different.
type reportList struct {
	Version int `json:"version"`
	// Run is the run's id, or the candidate's. Covers is the seal of the run or comparison.
	Run    string            `json:"run"`
	Covers string            `json:"covers"`
	Files  map[string]string `json:"files"`
	Seal   string            `json:"seal"`
}

func (l reportList) seal() string {
	fields := [][]byte{[]byte(strconv.Itoa(l.Version)), []byte(l.Run), []byte(l.Covers)}
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		fields = append(fields, []byte(name), []byte(l.Files[name]))
	}
	return chain.Sum("forge/reports/1", fields...)
}

func (l reportList) write(dir string) error {
	l.Version = plan.ReportsVersion
	l.Seal = l.seal()
	data, err := document(l)
	if err != nil {
		return err
	}
	return file.Replace(filepath.Join(dir, reportsFile), file.Bytes(data))
}

func readReportList(dir string) (l reportList, err error) {
	data, err := os.ReadFile(filepath.Join(dir, reportsFile))
	if err != nil {
		return l, err
	}
	if json.Unmarshal(data, &l) != nil || l.Files == nil || l.Seal != l.seal() {
		return reportList{}, &Altered{File: reportsFile, Problem: "it does not match its seal"}
	}
	return l, nil
}

// reported is a run or a comparison, as the subject of reports.
type reported struct {
	dir, run string
	// seal is empty unless it is closed and says so in a way that can be read.
	seal string
	// version is that of its list, as its plan gives it.
	version int
}

func (f *Folder) reported() reported {
	r := reported{dir: f.Dir, run: f.Plan.Run, version: f.Plan.Reports}
	if m, err := f.readManifest(); err == nil {
		r.seal = m.Seal
	}
	return r
}

func openReported(dir string) (reported, error) {
	if !IsAB(dir) {
		f, err := Open(dir)
		if err != nil {
			return reported{}, err
		}
		return f.reported(), nil
	}
	candidate, err := plan.Read(Arms(dir)[1])
	if err != nil {
		return reported{}, err
	}
	ab, _ := ReadAB(dir) // the gate says what is wrong with it
	return reported{dir, candidate.Run, ab.Seal, candidate.Reports}, nil
}

// list returns the list of reports, which is empty if none was written, or none that this forge can read.
func (r reported) list() (reportList, error) {
	empty := reportList{Run: r.run, Covers: r.seal, Files: map[string]string{}}
	switch l, err := readReportList(r.dir); {
	case errors.Is(err, fs.ErrNotExist) || r.version > plan.ReportsVersion:
		return empty, nil
	case err != nil:
		return empty, err
	case l.Run != r.run:
		return empty, &Altered{File: reportsFile, Problem: "it lists the reports of another run, " + l.Run}
	case l.Covers != r.seal && r.seal != "":
		return empty, &Altered{File: reportsFile, Problem: "it lists the reports of other results than these"}
	default:
		return l, nil
	}
}

// WriteReports writes reports into the folder of a run or a comparison, by name, and lists their
// digests. A nil function removes its file. Other reports stay listed as they were, so that
// writing one never vouches for another that was altered.
func WriteReports(dir string, reports map[string]func(io.Writer) error) error {
	r, err := openReported(dir)
	if err != nil {
		return err
	}
	l, _ := r.list() // a damaged list is begun anew, and what it held is then unlisted
	for name, write := range reports {
		path := filepath.Join(dir, name)
		if write == nil {
			delete(l.Files, name)
			err = errors.Join(err, os.RemoveAll(path))
			continue
		}
		hash := sha256.New()
		failed := file.Replace(path, func(out io.Writer) error { return write(io.MultiWriter(out, hash)) })
		if failed == nil {
			l.Files[name] = hex.EncodeToString(hash.Sum(nil))
		}
		err = errors.Join(err, failed)
	}
	return errors.Join(err, l.write(dir))
}

// dropOutdatedReports removes the reports of a run or a comparison that has gone on since, and is
// about to get this seal. The diagnoses stay, as their trials do.
func dropOutdatedReports(dir, run, seal string) error {
	l, err := readReportList(dir)
	if err != nil || l.Run != run || l.Covers == seal {
		return nil //nolint:nilerr // a list that is damaged is for forge verify to report
	}
	for _, name := range reportNames {
		if name != rca.File {
			delete(l.Files, name)
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	l.Covers = seal
	return errors.Join(err, l.write(dir))
}

// Reports says which reports of a folder were checked.
type Reports struct {
	Checked []string `json:"checked"`
	// Unchecked were written by a forge that kept no digests of them, or none that this one can read.
	Unchecked []string `json:"unchecked,omitempty"`
	// Seal stands for all that were checked, and changes whenever one is written again.
	Seal string `json:"seal,omitempty"`
}

// CheckReports checks the reports of a run or a comparison whose evidence is intact. A report
// that was changed, removed or brought from elsewhere is an [*Altered].
func CheckReports(dir string) (Reports, error) {
	found := Reports{Checked: []string{}}
	r, err := openReported(dir)
	if err != nil {
		return found, err
	}
	l, err := r.list()
	if err != nil {
		return found, err
	}
	// A later forge may list reports that this one does not know.
	names := slices.AppendSeq(slices.Clone(reportNames), maps.Keys(l.Files))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !filepath.IsLocal(name) {
			return found, &Altered{File: reportsFile, Problem: fmt.Sprintf("it lists %.80q, which is outside the folder", name)}
		}
		if err := r.check(l, name); err != nil {
			return found, err
		}
		if _, listed := l.Files[name]; listed {
			found.Checked, found.Seal = append(found.Checked, name), l.Seal
		} else if file.Exists(dir, name) {
			found.Unchecked = append(found.Unchecked, name)
		}
	}
	return found, nil
}

// CheckReport is [CheckReports] for one file. One that is absent, or no report, is not checked.
func CheckReport(path string) (checked bool, err error) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if !slices.Contains(reportNames, name) || !Exists(dir) && !IsAB(dir) || !file.Exists(path) {
		return false, nil
	}
	r, err := openReported(dir)
	if err != nil {
		return false, err
	}
	l, err := r.list()
	if err != nil {
		return false, err
	}
	return l.Files[name] != "", r.check(l, name)
}

func (r reported) check(l reportList, name string) error {
	want, listed := l.Files[name]
	digest, err := chain.DigestFile(filepath.Join(r.dir, name))
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case !listed && (missing || r.version != plan.ReportsVersion):
		return nil
	case !listed && l.Seal == "":
		return &Altered{File: reportsFile, Problem: "it is missing, so nothing vouches for " + name}
	case !listed:
		return &Altered{File: name, Problem: "forge did not write it for this run"}
	case missing:
		return &Altered{File: name, Problem: "it is missing"}
	case digest != want:
		return &Altered{File: name, Problem: "it is not the file that forge wrote for this run"}
	}
	return nil
}
