package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
)

func main() {
	runs := flag.Int("runs", 10000, "comparisons for each figure")
	seed := flag.Uint64("seed", 1, "seed of the random numbers")
	suiteName := flag.String("suite", suites[0].name, "the suite in scenario.go; on others only the error rates are measured")
	only := flag.String("only", "", "simulate only the rows that match this `REGEXP`")
	proposals := flag.Bool("proposals", false, "measure false accepts when many proposals are tried")
	table := flag.String("attack", "", "measure the attack search on the outcomes in a results.jsonl `FILE`")
	flag.Parse()
	if *runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	debug.SetGCPercent(1000) // nearly all of the heap is garbage
	switch {
	case *proposals:
		printProposals(*runs, *seed)
	case *table != "":
		if err := printSearches(*table, *runs, *seed); err != nil {
			log.Fatal(err)
		}
	default:
		printGate(*suiteName, *only, *runs, *seed)
	}
}

func printGate(suiteName, only string, runs int, seed uint64) {
	i := slices.IndexFunc(suites, func(s suite) bool { return s.name == suiteName })
	if i < 0 {
		log.Fatalf("scenario.go has no suite %q", suiteName)
	}
	wanted, err := regexp.Compile(only)
	if err != nil {
		log.Fatal(err)
	}
	rows := slices.DeleteFunc(slices.Clone(truths), func(t truth) bool { return !wanted.MatchString(t.name) })
	results := simulate(suites[i], rows, runs, seed)
	fmt.Print(results)
	if misses := results.misses(0); len(misses) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(misses, "\n"))
		os.Exit(1)
	}
}
