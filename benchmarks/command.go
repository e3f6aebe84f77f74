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
	for _, check := range t.Success {
		add("command check", check.Command)
	}
	return commands
}

func (c *checker) command(path string, args []string) {
	c.require(len(args) == 0 || args[0] != "", path, "the command's first item is empty; name the program")
}

// commands checks those of the reset and of the checks.
func (c *checker) commands(t Task) {
	check := func(path string, args []string) {
		c.require(args == nil || len(args) > 0, path, "the command is empty; write one such as [python3, check.py]")
		c.command(path, args)
	}
	c.require(t.Site.Workdir == "" || len(t.Commands()) > 0, "site/workdir", "only a command has a workdir; remove it")
	if reset := t.Site.Reset; reset != nil && reset.Command != nil {
		check("site/reset/command", reset.Command)
		c.require(reflect.DeepEqual(*reset, Call{Command: reset.Command}), "site/reset",
			"a reset is a command or a request; remove one")
	}
	for i, success := range t.Success {
		check(item("success", i)+"/command", success.Command)
	}
}
