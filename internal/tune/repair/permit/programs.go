package permit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/forge/forge/internal/tune/repair/snapshot"
)

var (
	escalating  = words("sudo su doas pkexec runuser setpriv chroot nsenter unshare setcap chown chgrp mount umount passwd useradd usermod docker podman kubectl")
	destructive = words("dd mkfs shred wipefs fdisk parted truncate kill killall pkill shutdown reboot halt poweroff systemctl crontab iptables dropdb")
	sending     = words("ssh scp sftp rsync nc ncat netcat socat telnet ftp gh twine git-push")
	indirect    = words("eval source . xargs parallel watch script alias trap at")
	// A wrapper only runs its command. A launcher also writes, installs or detaches.
	wrappers  = words("env nice time timeout command builtin exec stdbuf busybox")
	launchers = words("npx uvx nohup setsid ionice chrt taskset flock strace ltrace valgrind xvfb-run")
	shells    = words("sh bash dash zsh ksh")
	scripting = words("python node ruby perl php")
	modules   = words("pytest unittest doctest py_compile json.tool mypy pyright flake8 pylint ruff black isort pip")
	builders  = words("git go cargo npm yarn pnpm dotnet mvn mvnw gradle gradlew make uv poetry bundle gem")
	changing  = words("rm cp mv mkdir rmdir touch tee ln chmod patch install tar unzip zip curl wget pip apt apt-get apk brew conda")

	// forbidden flags make a program destroy, send, or run what cannot be judged.
	forbidden = map[string]string{
		"find": "-exec -execdir -ok -okdir -delete", "rg": "--pre --hostname-bin", "sort": "--compress-program",
		"git": "--config-env --exec-path --ext-diff --textconv --open-files-in-pager -O --upload-pack --receive-pack --exec --force --discard-changes -D",
		"go":  "-exec --exec -toolexec --toolexec -vettool --vettool", "cargo": "--config", "pylint": "--init-hook",
		"npm": "--script-shell --node-options", "pnpm": "--script-shell", "npx": "-c --call", "make": "--eval -E",
		"tar": "--to-command --checkpoint-action --use-compress-program -I --remove-files", "zip": "--unzip-command",
		"rm": "-r -R -f --recursive --force", "chmod": "-R --recursive", "pytest": "--basetemp --pastebin",
		"env":    "-S --split-string",
		"curl":   "-T -d -F --upload-file --data --data-ascii --data-binary --data-raw --data-urlencode --json --form --form-string",
		"wget":   "--post-file --post-data --body-file --body-data",
		"python": "-c", "node": "-e -p --eval --print", "ruby": "-e", "perl": "-e -E", "php": "-r",
	}
)

// flagAmong returns the first argument that is one of the flags: with a value, in a
// cluster of short ones, or abbreviated, as most programs permit.
func flagAmong(args []string, flags string) string {
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		for flag := range strings.FieldsSeq(flags) {
			if name == flag || len(flag) == 2 && strings.Contains(attached.FindString(arg), flag[1:]) ||
				len(name) > 3 && name[1] == '-' && strings.HasPrefix(flag, name) {
				return arg
			}
		}
	}
	return ""
}

var (
	setID       = regexp.MustCompile(`(^|,)[ugoa]*[+=][rwx]*s|^0?[2-7][0-7]{3}$|^0?777$`)
	asksVersion = regexp.MustCompile(`^\S+ --version$|^python -V$|^(node|npm|ruby|perl|php) -v$`)
)

// program judges a call, and the paths in it.
func program(name string, args []string) Ruling {
	c := parse(name, args)
	suspect := c.unknown
	if len(suspect) > 0 && scripting[name] && !c.runsModule() {
		suspect = args // where the script's own arguments start is not known
	}
	if flag := flagAmong(suspect, forbidden[name]); flag != "" {
		return block(name + " " + flag + " destroys or sends data, or runs something that cannot be judged")
	}
	r := c.byName()
	if r.Decision == Allow {
		return stricter(r, paths(slices.DeleteFunc(slices.Clone(c.files), func(p string) bool { return p == "/dev/null" })))
	}
	return stricter(r, paths(c.files))
}

func (c call) byName() Ruling {
	switch name := c.name; {
	case escalating[name], (name == "chmod" || name == "install") && slices.ContainsFunc(c.args, setID.MatchString):
		return block(name + " raises privileges or reaches outside the sandbox")
	case destructive[name], name == "rm" && strings.ContainsAny(strings.Join(c.args, ""), "*?"):
		return block(name + " is destructive")
	case sending[name]:
		return block(name + " sends data elsewhere, and nothing is pushed")
	case indirect[name]:
		return block(name + " runs commands that cannot be judged")
	case name == "printenv", name == "env" && len(c.rest) == 0,
		name == "jq" && slices.ContainsFunc(c.patterns, jqEnvironment.MatchString):
		return block("the environment may hold secrets")
	case c.use != nil && asksVersion.MatchString(name+" "+strings.Join(c.args, " ")):
		return allow("it only reads")
	case name == "sed":
		return c.sed()
	case name == "awk":
		return c.awk()
	case c.safe():
		return allow("it only reads or tests")
	case launchers[name], wrappers[name] && len(c.unknown) > 0:
		return anyWord(name, c.args)
	case name == "timeout" && len(c.rest) > 0:
		return judge(c.rest[1:])
	case wrappers[name]:
		return judge(c.rest)
	case (shells[name] || scripting[name]) && c.entry == name:
		return c.interpreter()
	case builders[name]:
		return c.builder()
	}
	return c.unproven()
}

// unproven is the ruling on a call that is neither safe nor forbidden.
func (c call) unproven() Ruling {
	switch {
	case c.use != nil && len(c.unknown) > 0 && !c.use.has("VERB"):
		return ask(c.entry + " " + c.unknown[0] + " is not known to only read or test")
	case changing[c.name], builders[c.name]:
		return ask("this use of " + c.name + " may change files or install software")
	}
	return ask("this use of " + c.name + " is not known to only read or test")
}

// anyWord judges a command that could start at any of the words, by trying each.
func anyWord(name string, args []string) Ruling {
	r := ask(name + " may do more than run its command")
	for i, arg := range args {
		// Not judging the later wrappers keeps this linear; their words come up anyway.
		if base := path.Base(arg); !isFlag(arg) && !wrappers[base] && !launchers[base] && base != "uv" && base != "poetry" {
			r = stricter(r, judge(args[i:]))
		}
	}
	return r
}

func (c call) runsModule() bool {
	return c.name == "python" && len(c.unknown) == 1 && len(c.rest) > 0 &&
		c.args[len(c.args)-len(c.rest)-1] == "-m" && c.unknown[0] == "-m"
}

func (c call) interpreter() Ruling {
	switch {
	case shells[c.name] && len(c.unknown) > 0 && flagAmong(c.args, "-c") != "":
		r := ask("it hides a command in a shell")
		for _, text := range c.rest {
			inner, _ := judgeLine(text)
			r = stricter(r, inner)
		}
		return r
	case c.runsModule():
		if !modules[c.rest[0]] {
			return stricter(ask("the module "+c.rest[0]+" is not known to only read or test"), judge(c.rest))
		}
		return program(c.rest[0], c.rest[1:])
	case len(c.unknown) == 0 && len(c.rest) > 0:
		return script(c.rest)
	}
	return c.unproven()
}

// script judges a file of the copy, with its arguments.
func script(args []string) Ruling {
	r := ask(args[0] + " is not known to only read or test")
	if file := path.Clean(args[0]); snapshot.IsTest(file) || path.Base(file) == "manage.py" && len(args) > 1 && args[1] == "test" {
		r = allow("it runs tests")
	}
	return stricter(r, paths(args))
}

var (
	publishing = regexp.MustCompile(`^(push|publish|upload|deploy|release|login|send-email|send-pack)\b`)
	// These are followed by the word that says what is done.
	takesSubcommand = regexp.MustCompile(`^(\+.*|run|run-script|subtree|lfs|nuget)$`)
	discarding      = regexp.MustCompile(`^(clean|reset|restore|checkout|rebase|filter-branch|gc|prune|reflog|update-ref|config|remote|credential|submodule|bisect|difftool|stash (drop|clear))\b`)
)

func (c call) builder() Ruling {
	verbs := slices.Concat(strings.Fields(c.entry)[1:], c.operands, []string{"", ""})
	// After a flag that is not known, any word could be the subcommand.
	hidden := len(c.unknown) > 0 && c.unknown[0] == c.args[0]
	anywhere := hidden || uses()[c.name].has("TARGETS")
	switch {
	case publishing.MatchString(verbs[0]), takesSubcommand.MatchString(verbs[0]) && publishing.MatchString(verbs[1]),
		anywhere && slices.ContainsFunc(verbs, publishing.MatchString):
		return block("nothing is pushed or published")
	case c.name == "git" && (hidden || flagAmong(c.unknown, "-c") != "" && c.entry == "git" ||
		discarding.MatchString(verbs[0]+" "+verbs[1]) || verbs[0] == "rm" && flagAmong(c.args, "-r -f") != ""):
		return block("this use of git discards work, changes its settings or runs other programs")
	case verbs[0] == "exec", verbs[0] == "run" && (c.name == "uv" || c.name == "poetry"):
		return anyWord(c.name, slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return arg == c.name }))
	}
	return c.unproven()
}

// The text tools take small programs, which can write and run too.
var (
	jqEnvironment = regexp.MustCompile(`(^|[^.\w"])env\b|\$ENV`)

	awkEffects = regexp.MustCompile(`\b(system|getline|ENVIRON|ARGV)\b|@|printf?\b[^;}]*[>|]`)
	// A string or a pattern can hide where the statement ends.
	awkUnclear = regexp.MustCompile(`(?s)print.*[>|]|system|getline`)

	sedPrints  = regexp.MustCompile(`^(\s*(` + sedAddress + `(,(\+\d+|` + sedAddress + `))?)?!?([pdq=]|` + sedReplace("/") + `|` + sedReplace(`\|`) + `|` + sedReplace("#") + `)\s*(;|$))+$`)
	sedEffects = regexp.MustCompile(`(^|[;{\n/|#,$\d])\s*[gpiI]*(e(\s|;|$)|[wWrR](\s|/))`)
	sedAddress = `(\d+|\$|/` + sedPattern("/") + `/)`
)

// sedPattern takes only brackets that hold no delimiter, so it ends where sed's does.
func sedPattern(end string) string {
	plain := `[^` + end + `\\\[\]\n`
	return `(` + plain + `]|\\.|\[\^?` + plain + `^]` + plain + `]*\])*`
}

func sedReplace(end string) string {
	return "s" + end + sedPattern(end) + end + `([^` + end + `\\\n]|\\.)*` + end + `[gpiI\d]*`
}

func (c call) sed() Ruling {
	other := slices.DeleteFunc(slices.Clone(c.patterns), sedPrints.MatchString)
	switch {
	case slices.ContainsFunc(other, sedEffects.MatchString):
		return block("this sed script runs commands or uses other files")
	case len(other) == 0 && c.safe():
		return allow("it only reads")
	}
	return ask("this use of sed may change files")
}

func (c call) awk() Ruling {
	programs := c.patterns
	if len(c.unknown) > 0 {
		programs = c.args
	}
	switch text := strings.Join(programs, "\n"); {
	case awkEffects.MatchString(text):
		return block("this awk program can run commands, use other files or read the environment")
	case c.safe() && !awkUnclear.MatchString(text):
		return allow("it only reads")
	}
	return c.unproven()
}
