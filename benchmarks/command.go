package benchmarks

import "reflect"

// Command is a program that a task runs on the host, and so only with trust.
type Command struct {
	// Key says where the task has it, such as "site.reset.command".
	Key  string
	Args []string
}

// Commands lists all that the task would run: its site's command, its reset, and its checks.
func (t Task) Commands() []Command {
	var commands []Command
	add := func(key string, args []string) {
		if len(args) > 0 {
			commands = append(commands, Command{key, args})
		}
	}
	add("site.command", t.Site.Command)
	if t.Site.Reset != nil {
		add("site.reset.command", t.Site.Reset.Command)
	}
	for _, check := range t.Checks() {
		add("command check", check.Command)
	}
	return commands
}

// ReadsApp reports whether the check looks at what the app holds when the trial ends.
// A command is taken to, since forge cannot see what it does.
func (c Check) ReadsApp() bool { return c.State != nil || c.Command != nil }

func (c *checker) command(path string, args []string) {
	c.require(len(args) == 0 || args[0] != "", path, "the command's first item is empty; name the program")
}

// commands checks the reset's, and where they all run.
func (c *checker) commands(t Task) {
	c.require(t.Site.Workdir == "" || len(t.Commands()) > 0, "site/workdir", "only a command has a workdir; remove it")
	if reset := t.Site.Reset; reset != nil && reset.Command != nil {
		c.command("site/reset/command", reset.Command)
		c.require(reflect.DeepEqual(*reset, Call{Command: reset.Command}), "site/reset",
			"a reset is a command or a request; remove one")
	}
}
