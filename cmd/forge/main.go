// Command forge evaluates browser agents, and says whether a change made one less
// safe or less reliable.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// The first signal winds the work down, and a later one ends forge at once. One
	// Ctrl-C can arrive twice, from the terminal and from a parent that passes it on.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, stop) })
	// A reader of the progress that goes away must not take the run with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(execute(ctx, rootCommand()))
}
