// Speed measures a forge binary: its speed beside Playwright and
// BrowserGym, and how its time and memory grow. `make bench` runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/forge/forge/executor"
)

const jobs = 4

// bench is what every measurement needs.
type bench struct {
	forge, tools, browser string
	site                  *site
	dir, task             string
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
	rounds := flag.Int("rounds", 3, "for speed: how often each is timed")
	small := flag.Int("trials", 500, "for growth: the smaller run; the larger has ten times as many")
	flag.Parse()

	if b.browser, err = executor.Find(""); err != nil {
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

// evaluate returns the command that plays the task, into a fresh run folder.
func (b *bench) evaluate(trials int, flags ...string) (*exec.Cmd, error) {
	forge, err := filepath.Abs(b.forge)
	if err != nil {
		return nil, err
	}
	args := []string{"evaluate", b.task, "--agent", "reference", "--trials", strconv.Itoa(trials), "--jobs",
		strconv.Itoa(jobs), "--browser", b.browser, "--out", b.out()}
	cmd := exec.Command(forge, append(args, flags...)...)
	cmd.Dir = b.dir
	return cmd, os.RemoveAll(b.out())
}

func (b *bench) out() string { return filepath.Join(b.dir, "run") }
