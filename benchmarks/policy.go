package benchmarks

import (
	"path/filepath"
	"strings"

	"github.com/forge/forge/agent"
	"github.com/forge/forge/internal/file"
	"github.com/forge/forge/internal/file/taskgrammar"
	"github.com/forge/forge/internal/file/yamlfile"
)

// LoadPolicy reads a policy file. The agent's name, strategy and options are
// checked when the agent is made, since only its kind knows them.
func LoadPolicy(path string) (agent.Policy, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return agent.Policy{}, err
	}
	if err := doc.CheckVersion(version); err != nil {
		return agent.Policy{}, err
	}
	if doc.Has("goal") && !doc.Has("agent") {
		return agent.Policy{}, doc.Errorf("goal", "this is a task, not a policy file; pass it without --agent")
	}
	p := agent.Policy{Dir: filepath.Dir(path)}
	if err := doc.Decode(&p); err != nil {
		return agent.Policy{}, err
	}
	p.Version = version
	p.Agent = agentName(p.Agent)
	p.Guard.Mode = strings.ToLower(p.Guard.Mode)

	c := checker{place: doc.Place}
	c.policy(p)
	if err := c.err(); err != nil {
		return agent.Policy{}, err
	}
	return p, nil
}

// agentName puts the kind of agent in lower case, and leaves a model's name as it is.
func agentName(text string) string {
	text = strings.TrimSpace(text)
	kind, _, _ := strings.Cut(text, "/")
	return strings.ToLower(kind) + text[len(kind):]
}

func (c *checker) policy(p agent.Policy) {
	c.require(p.Agent != "", "agent", `"agent" is missing or empty; name one, such as baseline, openai/MODEL or stdio`)
	c.require(len(p.Command) == 0 || p.Command[0] != "", "command", "the command's first item is empty; name the program")
	c.variables("env", p.Env)
	c.require(p.Budget.Tokens >= 0 && p.Budget.Requests >= 0 && p.Budget.Cost >= 0, "budget", "a budget cannot be negative; 0 means no limit")
	c.oneOf("guard/mode", "guard mode", p.Guard.Mode, taskgrammar.GuardModes...)
	for i, phrase := range p.Guard.Risky {
		c.require(!blank(phrase), item("guard/risky", i), "the phrase is empty; remove it")
	}
	for i, name := range p.Files {
		name = file.From(p.Dir, name)
		c.require(file.Exists(name), item("files", i), "there is no file or folder %q; paths start at the policy file's folder", name)
	}
}
