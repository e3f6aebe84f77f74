package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

const (
	speedTrials = 32
	// BrowserGym takes seconds a trial.
	gymTrials = 8
)

// setup plays a number of trials, start-up included.
type setup struct {
	name    string
	trials  int
	command *exec.Cmd
	// against names the peer that it is compared with.
	against string
	// aim is the ratio to that peer that forge should reach, or empty.
	aim string
}

func (b *bench) setups() []setup {
	playwright := func(screenshots string) *exec.Cmd {
		return exec.Command("node", "bench/playwright.mjs", b.browser, b.site.URL, strconv.Itoa(speedTrials),
			strconv.Itoa(jobs), screenshots)
	}
	gym := func(delays string) *exec.Cmd {
		return exec.Command(filepath.Join(b.tools, "venv/bin/python"), "bench/browser_gym.py", b.browser, b.site.URL,
			strconv.Itoa(gymTrials), strconv.Itoa(jobs), delays)
	}
	forge := func(screenshots, isolation string) *exec.Cmd {
		return b.evaluate(speedTrials, "--screenshots", screenshots, "--isolation", isolation)
	}
	const plain, withScreenshots = "Playwright", "Playwright, screenshots"
	setups := []setup{
		{plain, speedTrials, playwright("none"), plain, ""},
		{"forge", speedTrials, forge("none", "context"), plain, "2.2"},
		{"forge, warm tabs", speedTrials, forge("none", "tab"), plain, "4"},
		{withScreenshots, speedTrials, playwright("steps"), withScreenshots, ""},
		{"forge, screenshots", speedTrials, forge("steps", "context"), withScreenshots, "2"},
	}
	if !b.gym {
		return setups
	}
	// BrowserGym takes a screenshot with every observation.
	return append(setups,
		setup{"BrowserGym", gymTrials, gym("default"), withScreenshots, ""},
		setup{"BrowserGym, no delays", gymTrials, gym("zero"), withScreenshots, ""},
	)
}

// speed times each setup in turn, so that each round's ratios come from the same
// load on the machine, and prints the medians.
func (b *bench) speed(rounds int) error {
	rates, ratios := map[string][]float64{}, map[string][]float64{}
	for round := range rounds {
		for _, c := range b.setups() {
			took, _, err := b.timed(c.command, c.trials)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			rates[c.name] = append(rates[c.name], float64(c.trials)/took.Seconds())
			ratios[c.name] = append(ratios[c.name], rates[c.name][round]/rates[c.against][round])
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\ttrials/s\tagainst Playwright\taim")
	for _, c := range b.setups() {
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%s\n", c.name, median(rates[c.name]), median(ratios[c.name]), c.aim)
	}
	return table.Flush()
}

// timed runs a command, and fails unless the server saw every trial done right. peak
// is the most memory that the command itself held, in kilobytes.
func (b *bench) timed(cmd *exec.Cmd, trials int) (took time.Duration, peak int, err error) {
	if err := os.RemoveAll(b.out()); err != nil {
		return 0, 0, err
	}
	b.site.booked.Store(0)
	started := time.Now()
	for ended := start(cmd); ; {
		select {
		case err := <-ended:
			if booked := b.site.booked.Load(); err == nil && booked != int64(trials) {
				err = fmt.Errorf("the server got %d correct bookings, not %d\n%s", booked, trials, cmd.Stdout)
			}
			return time.Since(started), peak, err
		case <-time.After(20 * time.Millisecond):
			// The kernel's own account of a child's peak would include its browser.
			peak = max(peak, kilobytes(cmd.Process.Pid, "status", "VmHWM:"))
		}
	}
}

// start starts a command, and returns how it ends. An error quotes its output.
func start(cmd *exec.Cmd) <-chan error {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	ended := make(chan error, 1)
	if err := cmd.Start(); err != nil {
		ended <- err
		return ended
	}
	go func() {
		if err := cmd.Wait(); err != nil {
			ended <- fmt.Errorf("%w\n%s", err, &output)
		}
		close(ended)
	}()
	return ended
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
