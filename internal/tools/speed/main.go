// Speed measures a forge binary: its speed beside Playwright and
// BrowserGym, and how its time and memory grow. `make bench` runs it.
package main

import (
	"bytes"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"github.com/forge/forge/executor"
)

const jobs = 4

// bench is what every measurement needs.
type bench struct {
	forge, tools, browser string
	site                  *site
	dir, task             string
	gym                   bool
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	flag.StringVar(&b.forge, "forge", "bin/forge", "the binary to measure")
	flag.StringVar(&b.tools, "tools", ".tools/bench", "where BrowserGym is installed")
	flag.BoolVar(&b.gym, "gym", true, "for speed: also time BrowserGym, which takes most of the time")
	rounds := flag.Int("rounds", 5, "for speed: how often each is timed")
	small := flag.Int("trials", 500, "for growth: the smaller run; the larger has ten times as many")
	flag.Parse()

	if b.browser, err = executor.Find(""); err != nil {
		return err
	}
	if b.forge, err = filepath.Abs(b.forge); err != nil {
		return err
	}
	if b.tools, err = filepath.Abs(b.tools); err != nil {
		return err
	}
	if b.site, err = newSite(); err != nil {
		return err
	}
	defer b.site.Close()
	if b.dir, err = os.MkdirTemp("", "bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.task, err = b.site.writeTask(b.dir); err != nil {
		return err
	}
	switch flag.Arg(0) {
	case "speed":
		return b.speed(*rounds)
	case "growth":
		return b.growth(*small)
	case "crowd":
		return b.waitingMemory()
	}
	return errors.New("say what to measure: speed, growth or crowd")
}

// evaluate returns the command that plays the task, into a run folder that must not exist.
func (b *bench) evaluate(trials int, flags ...string) *exec.Cmd {
	args := []string{"evaluate", b.task, "--agent", "reference", "--trials", strconv.Itoa(trials), "--jobs",
		strconv.Itoa(jobs), "--browser", b.browser, "--out", b.out()}
	cmd := exec.Command(b.forge, append(args, flags...)...)
	cmd.Dir = b.dir
	return cmd
}

func (b *bench) out() string { return filepath.Join(b.dir, "run") }

//go:embed parcels.html
var parcels string

const booking = "Mira Okafor;12 Harbour Row;4;9"

// site serves the page of 57 controls, and counts the trials that got it right.
type site struct {
	*httptest.Server
	booked atomic.Int64
}

func newSite() (*site, error) {
	var rows []int
	for n := 1; n <= 18; n++ {
		rows = append(rows, n)
	}
	var page bytes.Buffer
	if err := template.Must(template.New("").Parse(parcels)).Execute(&page, rows); err != nil {
		return nil, err
	}
	s := &site{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page.Bytes()) })
	routes.HandleFunc("POST /book", func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) == booking {
			s.booked.Add(1)
		}
	})
	s.Server = httptest.NewServer(routes)
	return s, nil
}

// writeTask writes the five-step task into dir, and returns its path.
func (s *site) writeTask(dir string) (string, error) {
	path := filepath.Join(dir, "parcels.yaml")
	return path, os.WriteFile(path, fmt.Appendf(nil, `
goal: Book parcel 4 for Mira Okafor at 12 Harbour Row, and insure parcel 9.
site: {url: %q, parallel: true}
limits: {time: 10m}
success:
  - request: {method: POST, path: /book, contains: %q}
    count: 1
solution:
  - type: {role: textbox, name: Recipient, text: Mira Okafor}
  - type: {role: textbox, name: Street, text: 12 Harbour Row}
  - click: {role: checkbox, name: Include parcel 4}
  - click: {role: button, name: Insure parcel 9}
  - click: {role: button, name: Book}
`, s.URL, booking), 0o600)
}
