// Package miniwob plays the part that MiniWoB++ leaves to its host: it starts a
// seeded episode, and takes the page's instruction and reward.
//
// Math.seedrandom gets the trial's seed before core.startEpisodeReal, and forge never
// draws from the page's Math.random. The goal is the text of core.getUtterance, and
// core.EPISODE_MAX_TIME is raised to a day. WOB_DONE_GLOBAL and WOB_RAW_REWARD_GLOBAL
// are read when the page's own code calls core.endEpisode, and passed over a DevTools
// binding that no other script holds. An agent that runs into a limit after that
// keeps its result.
package miniwob

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/forge/forge/trial"
)

//go:embed harness.js
var harness string

// Episode is one trial's episode. Loading the page again starts the same problem
// anew, but only the first reward counts.
type Episode struct {
	page  string
	seed  uint64
	begun chan struct{}

	mu      sync.Mutex
	facts   *trial.Episode
	problem string
}

// New prepares the episode of a seed on the page at an address.
func New(page string, seed uint64) *Episode {
	return &Episode{page: page, seed: seed, begun: make(chan struct{})}
}

// Script is a JavaScript function for the start of every document, in the page's
// own world. What it passes to its argument must reach [Episode.OnMessage].
func (e *Episode) Script() string {
	settings, _ := json.Marshal(map[string]any{"page": e.page, "seed": e.seed}) // these always encode
	return fmt.Sprintf("(report) => {\n'use strict';\n%s\nrun(report, %s);\n}", strings.Replace(harness, "\nexport ", "\n", 1), settings)
}

// OnMessage takes a message of the script's. It is safe for concurrent use.
func (e *Episode) OnMessage(message string) {
	var report struct {
		trial.Episode
		Error string `json:"error"`
	}
	if json.Unmarshal([]byte(message), &report) != nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.facts == nil {
		e.facts, e.problem = &trial.Episode{Instruction: report.Instruction}, report.Error
		close(e.begun)
	} else if e.facts.Reward == nil {
		e.facts.Reward = report.Reward
	}
}

// Instruction waits for the episode to begin, and returns what it asks for.
func (e *Episode) Instruction(ctx context.Context) (string, error) {
	select {
	case <-e.begun:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if e.problem != "" {
		return "", &trial.LabError{Code: trial.SiteUnavailable, Message: "the page could not start a MiniWoB++ episode: " + e.problem}
	}
	return e.facts.Instruction, nil
}

// Facts returns the episode as it stands, or nil if it never began.
func (e *Episode) Facts() *trial.Episode {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.facts == nil {
		return nil
	}
	return new(*e.facts)
}
