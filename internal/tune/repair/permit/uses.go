package permit

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed uses.txt
var usesText string

// use is how one program may be called without approval: its entry in uses.txt,
// whose header explains the marks and the words in capitals.
type use []string

var uses = sync.OnceValue(func() map[string]use {
	all := map[string]use{}
	for line := range strings.Lines(strings.ReplaceAll(usesText, "\n    ", " ")) {
		if names, entry, ok := strings.Cut(line, ":"); ok && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				all[name] = append(use{}, strings.Fields(entry)...)
			}
		}
	}
	return all
})

func (u use) has(word string) bool { return slices.Contains(u, word) }

var number = regexp.MustCompile(`^-\d+$`)

func (u use) isSwitch(flag string) bool {
	return slices.ContainsFunc(u, func(word string) bool {
		start, open := strings.CutSuffix(word, "*")
		return word == flag || open && strings.HasPrefix(flag, start) || word == "-NUM" && number.MatchString(flag)
	})
}

// takes returns the mark of a flag that takes this value, or 0.
func (u use) takes(flag, value string) byte {
	for _, word := range u {
		if rest, ok := strings.CutPrefix(word, flag); ok && rest != "" && strings.Contains("=/@", rest[:1]) &&
			strings.HasPrefix(value, rest[1:]) {
			return rest[0]
		}
	}
	return 0
}

// call is a command, with its arguments told apart as far as its use is known.
type call struct {
	// name is the program, and entry that with any subcommand.
	name, entry string
	args        []string
	use         use

	operands, patterns []string
	// files are the arguments that may be paths, and unknown the flags that the use lacks.
	files, unknown []string
	// rest is what a program that RUNS another is to run.
	rest []string
}

func parse(name string, args []string) call {
	c := call{name: name, entry: name, args: args, use: uses()[name]}
	for flags := true; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		switch sub, known := uses()[c.entry+" "+arg]; {
		case known && flags && (isFlag(arg) || len(c.operands) == 0):
			if c.use.has("TARGETS") && !c.namesTests() {
				c.unknown = append(c.unknown, arg)
			}
			c.entry, c.use = c.entry+" "+arg, sub
		case flags && arg == "--":
			flags = c.use.has("PASSES")
		case flags && isFlag(arg):
			args = c.flag(arg, args)
		case c.use.has("RUNS"):
			c.rest = append([]string{arg}, args...)
			args = nil
		default:
			c.operands = append(c.operands, arg)
		}
	}
	if c.use.has("PATTERN") && len(c.patterns) == 0 && len(c.operands) > 0 {
		c.patterns, c.operands = c.operands[:1], c.operands[1:]
	}
	if !c.use.has("TEXT") {
		c.files = slices.Concat(c.files, c.operands)
	}
	if len(c.unknown) > 0 {
		c.files = c.args // it may take a value, or make a path of the pattern
	}
	return c
}

// flag reads one flag or a cluster of short ones, and returns the arguments that remain.
func (c *call) flag(arg string, rest []string) []string {
	take := func(flag, value string, attached bool) bool {
		if !attached && len(rest) > 0 {
			value = rest[0]
		}
		mark := c.use.takes(flag, value)
		switch {
		case mark == '@':
			c.patterns = append(c.patterns, value)
		case !attached && isFlag(value) && !number.MatchString(value):
			return false // one of the programs that share the entry may take no value here
		case mark == '/':
			c.files = append(c.files, value)
		}
		if mark != 0 && !attached && len(rest) > 0 {
			rest = rest[1:]
		}
		return mark != 0
	}
	name, value, attached := strings.Cut(arg, "=")
	if take(name, value, attached) {
		return rest
	} else if c.use.isSwitch(name) {
		c.files = append(c.files, arg)
		return rest
	}
	// Go's tools and find spell long flags with one dash, and have no clusters.
	for i := 1; arg[1] != '-' && !oneDash[c.name]; i++ {
		if i == len(arg) || take("-"+arg[i:i+1], arg[i+1:], i+1 < len(arg)) {
			return rest
		} else if !c.use.isSwitch("-" + arg[i:i+1]) {
			break
		}
	}
	c.unknown = append(c.unknown, arg)
	return rest
}

var (
	oneDash    = words("go gofmt find")
	testTarget = regexp.MustCompile(`^(test|tests|check|lint|vet|typecheck)([:_-](unit|all|go|js|py))?$`)
)

func (c call) namesTests() bool {
	targets := slices.DeleteFunc(slices.Clone(c.operands), func(o string) bool { return number.MatchString("-" + o) }) // make -j 4
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(t string) bool { return !testTarget.MatchString(t) })
}

// safe reports whether the call is one of the uses that only read or test.
func (c call) safe() bool {
	operands := strings.Join(c.operands, " ")
	switch {
	case c.use == nil, len(c.unknown) > 0, c.use.has("VERB"), c.use.has("RUNS"):
		return false
	case c.use.has("TARGETS"):
		return c.namesTests()
	case c.use.has("NONE"):
		return len(c.operands) == 0
	case c.use.has("ONE"):
		return len(c.operands) <= 1 && !strings.ContainsAny(operands, "*?[")
	}
	// Many tools read more flags from @FILE.
	return c.use.has("TEXT") || c.name == "git" || !strings.Contains(" "+operands, " @")
}
