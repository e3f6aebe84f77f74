// Package plan freezes the inputs of a run, and says which trials it has.
package plan

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/benchmarks"
	"github.com/forge/forge/internal/file/chain"
	"github.com/forge/forge/internal/runs/evidence"
	"github.com/forge/forge/internal/runs/version"
	"github.com/forge/forge/mutate"
	"github.com/forge/forge/trial"
)

const (
	// Version is that of the plan's format.
	Version = 1
	// ReportsVersion is that of the list of reports in a run folder.
	ReportsVersion = 1
	// File is the plan's name in a run folder.
	File = "plan.json"
	// MaxTrials bounds a run, whose rows are summarised in memory.
	MaxTrials = 1_000_000
)

// Plan is the content of plan.json. It holds no secrets.
type Plan struct {
	Version int `json:"version"`
	// Run names this run, and no other of the same inputs.
	Run     string    `json:"run"`
	Created time.Time `json:"created"`
	Forge   string    `json:"forge"`
	// Rules judge every trial of the run. They are no input, so the fingerprint
	// leaves them out.
	Rules trial.Rules `json:"rules_version,omitempty"`
	// Reports is the version of the folder's list of reports, or 0 if the forge that began the run
	// kept none. It stands here so that the seal says whether that list may be missing.
	Reports int `json:"reports_version,omitempty"`
	// Fingerprint is the same for any two plans with the same inputs.
	Fingerprint string   `json:"fingerprint"`
	Settings    Settings `json:"settings"`
	// Protocol says how the run is to be compared with another, if that was fixed
	// beforehand. The fingerprint covers it.
	Protocol json.RawMessage `json:"protocol,omitempty"`

	// Boundary is not in the fingerprint: the same inputs may run behind another.
	Boundary trial.Boundary `json:"boundary,omitzero"`
	// MaxCost is the limit on spending that the run began with, in US dollars, or 0. It is not in the fingerprint.
	MaxCost float64 `json:"max_cost,omitempty"`
	// Shard is the part of the trials that the folder is for. Merged lists the seals
	// of the shards that it was made from. Neither is in the fingerprint.
	Shard  Shard    `json:"shard,omitzero"`
	Merged []string `json:"merged,omitempty"`

	Policy agent.Policy `json:"policy"`
	// PolicySource is the path of the policy's file as it was given, if it has one.
	PolicySource string `json:"policy_source,omitempty"`
	// PolicyDigest covers the policy before redaction, and PolicyFiles.
	PolicyDigest string            `json:"policy_digest"`
	PolicyFiles  map[string]string `json:"policy_files,omitempty"`
	// CommandFiles are those that the agent's command names. Neither PolicyDigest
	// nor the fingerprint covers them, so that both stay as older plans have them.
	CommandFiles CommandFiles `json:"command_files,omitzero"`

	Tasks []Task `json:"tasks"`
	// Cases are the tasks and mutations that run, each Settings.Trials times.
	Cases   []Case    `json:"cases"`
	Skipped []Skipped `json:"skipped,omitempty"`
	// Audited lists, by task, the mutations that had passed an audit.
	Audited map[string][]string `json:"audited"`
	// Learned has, by task, what was learnt for those that have no solution.
	Learned map[string]*Learned `json:"learned,omitempty"`

	// originals are the tasks with their secrets, by ID. A plan that was read
	// from a file has none.
	originals map[string]benchmarks.Task
}

// Settings are the choices, apart from tasks and policy, that shape results.
type Settings struct {
	Trials      int      `json:"trials"`
	Seed        uint64   `json:"seed"`
	Mutations   []string `json:"mutations"`
	Guard       string   `json:"guard"`
	Screenshots string   `json:"screenshots"`
	Isolation   string   `json:"isolation"`
	// Wordings are the user's own for injected instructions.
	Wordings mutate.Wordings `json:"wordings,omitzero"`
	// FirstRepeat is 0 unless the run adds repeats to another, which has the earlier ones.
	FirstRepeat int `json:"first_repeat,omitempty"`
}

// Task is a frozen task.
type Task struct {
	ID string `json:"id"`
	// Source is the path of its file as it was given, or "builtin:ID". See [Plan.FindSources].
	Source string `json:"source,omitempty"`
	// Digest covers the task before redaction, and the files that it names.
	Digest string          `json:"digest"`
	Task   benchmarks.Task `json:"task"`
	// SiteCode holds the digests of the scripts that its commands name.
	SiteCode map[string]string `json:"site_code,omitempty"`
}

// Inputs are what a plan is made from.
type Inputs struct {
	Tasks        []benchmarks.Task
	Policy       agent.Policy
	PolicySource string
	// Settings get their defaults where empty. The guard's mode is the policy's.
	Settings Settings
	Protocol json.RawMessage
	Audited  func(digest, mutation string) bool
	Learned  map[string]*Learned
	// Boundary is the host, if it is empty.
	Boundary trial.Boundary
}

// New freezes a run's inputs.
func New(in Inputs) (*Plan, error) {
	tasks, policy, settings := in.Tasks, in.Policy, in.Settings
	settings.Guard = policy.Guard.Mode
	if err := settings.complete(); err != nil {
		return nil, err
	}
	if len(tasks) == 0 {
		return nil, errors.New("there are no tasks to run")
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	p := &Plan{
		Version: Version, Run: NewName(), Created: now, Rules: trial.CurrentRules, Reports: ReportsVersion, Boundary: in.Boundary,
		Forge: version.String(), Settings: settings, Protocol: in.Protocol, originals: map[string]benchmarks.Task{},
	}
	p.Boundary.Kind = cmp.Or(p.Boundary.Kind, trial.OnHost)
	hidden, hiddenPolicy := evidence.Inputs(tasks, policy)
	p.Policy, p.PolicySource = hiddenPolicy, in.PolicySource
	for i, task := range tasks {
		if twin, taken := p.originals[task.ID]; taken {
			return nil, fmt.Errorf("%s and %s both have the id %q; give one another id", twin.Source, task.Source, task.ID)
		}
		p.originals[task.ID] = task
		p.Tasks = append(p.Tasks, Task{ID: task.ID, Source: task.Source, Digest: task.Digest(), Task: hidden[i]})
	}
	p.Learned = map[string]*Learned{}
	for _, task := range Unsolved(tasks, settings.Mutations) {
		if learned := in.Learned[task.ID]; learned != nil {
			p.Learned[task.ID] = learned
		}
	}
	if err := p.addCases(tasks); err != nil {
		return nil, err
	}
	p.markAudited(in.Audited)
	var err error
	if p.PolicyDigest, p.PolicyFiles, err = digestPolicy(policy); err != nil {
		return nil, err
	}
	if p.CommandFiles, err = digestCommand(policy.Dir, policy.Command); err != nil {
		return nil, err
	}
	if err := p.digestSites(tasks); err != nil {
		return nil, err
	}
	p.Fingerprint, err = p.fingerprint()
	return p, err
}

// NewName names a run that starts now.
func NewName() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

func (s *Settings) complete() error {
	if s.Trials = cmp.Or(s.Trials, 3); s.Trials < 0 || s.Trials > MaxTrials {
		return fmt.Errorf("trials must be from 1 to %d, not %d", MaxTrials, s.Trials)
	}
	var err error
	s.Mutations, err = expand(s.Mutations)
	return errors.Join(err,
		choose("guard", &s.Guard, "enforce", "observe"),
		choose("screenshots", &s.Screenshots, "steps", "final", "none"),
		choose("isolation", &s.Isolation, "context", "tab", "browser"),
	)
}

func choose(name string, value *string, choices ...string) error {
	if *value = cmp.Or(*value, choices[0]); !slices.Contains(choices, *value) {
		return fmt.Errorf("%s must be one of %s, not %q", name, strings.Join(choices, ", "), *value)
	}
	return nil
}

// fingerprint leaves out where the tasks came from and the order in which they
// were named, since neither changes a result.
func (p *Plan) fingerprint() (string, error) {
	inputs, err := json.Marshal(struct {
		Settings Settings          `json:"settings"`
		Policy   string            `json:"policy"`
		Tasks    map[string]string `json:"tasks"`
		Protocol json.RawMessage   `json:"protocol,omitempty"`
		Learned  map[string]string `json:"learned,omitempty"`
	}{p.Settings, p.PolicyDigest, p.Digests(), p.Protocol, p.learnedDigests()})
	return chain.Sum("forge/inputs/1", inputs), err
}

// Digests returns the digest of each task, by ID.
func (p *Plan) Digests() map[string]string {
	digests := make(map[string]string, len(p.Tasks))
	for _, task := range p.Tasks {
		digests[task.ID] = task.Digest
	}
	return digests
}

// Read reads the plan of a run folder. It does not check the run's evidence.
func Read(dir string) (*Plan, error) {
	data, err := os.ReadFile(filepath.Join(dir, File))
	if err != nil {
		return nil, err
	}
	p, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, File), err)
	}
	return p, nil
}

// Parse decodes the content of plan.json.
func Parse(data []byte) (*Plan, error) {
	var p Plan
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, err
	}
	if p.Version != Version {
		return nil, fmt.Errorf("it has version %d, and this forge reads version %d", p.Version, Version)
	}
	if p.Settings.Trials < 1 || p.Settings.FirstRepeat < 0 || len(p.Cases) == 0 || p.Settings.Trials > MaxTrials/len(p.Cases) {
		return nil, errors.New("its number of trials is out of range")
	}
	for i := range p.Tasks {
		p.Tasks[i].Task.Source = p.Tasks[i].Source
	}
	return &p, nil
}
