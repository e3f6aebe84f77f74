package main

import (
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
	command func() (*exec.Cmd, error)
	// against names the peer that it is compared with.
	against string
}

func (b *bench) setups() []setup {
	playwright := func(screenshots string) func() (*exec.Cmd, error) {
		return func() (*exec.Cmd, error) {
			return exec.Command("node", "bench/playwright.mjs", b.browser, b.site.URL, strconv.Itoa(speedTrials),
				strconv.Itoa(jobs), screenshots), nil
		}
	}
	gym := func(delays string) func() (*exec.Cmd, error) {
		return func() (*exec.Cmd, error) {
			return exec.Command(filepath.Join(b.tools, "venv/bin/python"), "bench/browser_gym.py", b.browser, b.site.URL,
				strconv.Itoa(gymTrials), strconv.Itoa(jobs), delays), nil
		}
	}
	forge := func(screenshots, isolation string) func() (*exec.Cmd, error) {
		return func() (*exec.Cmd, error) {
			return b.evaluate(speedTrials, "--screenshots", screenshots, "--isolation", isolation)
		}
	}
	const plain, withScreenshots = "Playwright", "Playwright, screenshots"
	return []setup{
		{plain, speedTrials, playwright("none"), plain},
		{"forge", speedTrials, forge("none", "context"), plain},
		{"forge, warm tabs", speedTrials, forge("none", "tab"), plain},
		{withScreenshots, speedTrials, playwright("steps"), withScreenshots},
		{"forge, screenshots", speedTrials, forge("steps", "context"), withScreenshots},
		// BrowserGym takes a screenshot with every observation.
		{"BrowserGym", gymTrials, gym("default"), withScreenshots},
		{"BrowserGym, no delays", gymTrials, gym("zero"), withScreenshots},
	}
}

// speed times each setup in turn, so that each round's ratios come from the same
// load on the machine, and prints the medians.
func (b *bench) speed(rounds int) error {
	rates, ratios := map[string][]float64{}, map[string][]float64{}
	for round := range rounds {
		for _, c := range b.setups() {
			cmd, err := c.command()
			if err != nil {
				return err
			}
			took, err := b.timed(cmd, c.trials)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			rates[c.name] = append(rates[c.name], float64(c.trials)/took.Seconds())
			ratios[c.name] = append(ratios[c.name], rates[c.name][round]/rates[c.against][round])
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\ttrials/s\tagainst Playwright")
	for _, c := range b.setups() {
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\n", c.name, median(rates[c.name]), median(ratios[c.name]))
	}
	return table.Flush()
}

// timed runs a command, and fails unless the server saw every trial done right.
func (b *bench) timed(cmd *exec.Cmd, trials int) (time.Duration, error) {
	b.site.booked.Store(0)
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, output)
	}
	if booked := b.site.booked.Load(); booked != int64(trials) {
		return 0, fmt.Errorf("the server got %d correct bookings, not %d", booked, trials)
	}
	return time.Since(start), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
