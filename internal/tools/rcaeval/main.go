// Command rcaeval measures forge rca and forge replay. It plants failures whose
// cause it knows, has them diagnosed from the run folder alone, and counts how
// often the diagnosis is right.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"

	"github.com/forge/forge/internal/file/scratch"
)

func main() {
	failures := flag.Int("failures", 0, "plant at least this many failures, and diagnose them")
	replays := flag.Bool("replays", false, "run the baseline on the built-in suite, and replay every trial")
	seed := flag.Uint64("seed", 1, "fixes what is planted")
	jobs := flag.Int("jobs", 4, "trials at a time")
	keep := flag.String("keep", "", "leave the runs in this folder")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: rcaeval [flags] [folder of tasks, whose commands are run]...")
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx, os.Stdout, *failures, *replays, *seed, *jobs, *keep, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rcaeval:", err)
		os.Exit(1)
	}
}

func measure(
	ctx context.Context, w io.Writer, failures int, replays bool, seed uint64, jobs int, dir string, folders []string,
) error {
	if dir == "" {
		temporary, err := scratch.New()
		if err != nil {
			return err
		}
		defer func() { _ = temporary.Remove() }() // else the next sweep takes it
		dir = temporary.Path
	}
	if replays {
		return measureReplays(ctx, w, seed, jobs, filepath.Join(dir, "replays"))
	}
	g, err := newGenerator(seed, folders...)
	if err != nil {
		return err
	}
	s := score{ownTasks: len(folders) > 0}
	for round := 1; s.failures < failures; round++ {
		if round > 3 && s.failures == 0 {
			return errors.New("no planted failure comes off in these tasks; see whether they pass forge audit")
		}
		if err := s.round(ctx, w, g.round(), jobs, filepath.Join(dir, strconv.Itoa(round))); err != nil {
			fmt.Fprint(w, s.table()) // of the rounds that were finished
			return err
		}
		fmt.Fprintf(w, "round %d: %s\n", round, s.headline())
	}
	fmt.Fprint(w, s.table())
	return s.shortfall()
}
